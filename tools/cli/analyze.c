// vliw analyze: the summary first, then the pressure on each resource, then what to do about it.
#include "judge/diagnosis/diagnosis.h"
#include "sim/analysis/analysis.h"
#include "sim/analysis/lint.h"
#include "sim/analysis/placement.h"
#include "support/terminal.h"
#include "tools/cli/command.h"

#include <inttypes.h>

enum { BAR_WIDTH = 20, OPS_SHOWN = 4, STAGES_SHOWN = 10, FINDINGS_SHOWN = 2 };

typedef struct {
    const Invocation *invocation;
    const Recording *recording;
    Diagnosis diagnosis;
    Analysis analysis;
    Lint lint;
    uint64_t *placements; // null unless asked for
    Style style;
    Text out;
} Report;

static double share(double part, double whole) {
    return whole > 0 ? part / whole : 0;
}

static double utilisation(const Report *report, Bound bound) {
    return share((double)bound_demand(bound, &report->analysis.work),
                 (double)bound_supply(bound, &report->recording->machine) *
                     report->recording->cycles);
}

static const char *contract_name(const Report *report) {
    return contract_names[report->invocation->score.contract];
}

static void heading(Report *report, const char *title) {
    text_printf(&report->out, "\n%s%s%s\n", report->style.bold, title, report->style.reset);
}

static bool took_branches(const Analysis *analysis) {
    const uint32_t *counts = analysis->op_counts;
    return counts[OP_COND_JUMP] || counts[OP_COND_JUMP_REL] || counts[OP_JUMP_INDIRECT];
}

static void print_summary(Report *report) {
    const Recording *recording = report->recording;
    Verdict verdict = report->diagnosis.verdict;
    text_printf(&report->out, "%s%s cycles%s, ", report->style.bold,
                grouped(recording->run.cycles).chars, report->style.reset);
    if (verdict == VERDICT_CORRECT)
        text_printf(&report->out, "correct under the %s contract\n", contract_name(report));
    else
        text_printf(&report->out, "%s%s%s under the %s contract; `vliw score` says why\n",
                    report->style.red, verdict == VERDICT_FAULT ? "then a fault" : "but wrong",
                    report->style.reset, contract_name(report));
    if (took_branches(&report->analysis))
        text_printf(&report->out,
                    "It branches, so its time may depend on the input: this is --seed %" PRIu64
                    ".\n",
                    report->invocation->score.seed);
    if (recording->truncated || recording->first_cycle)
        text_printf(&report->out, "The run is too long to record: what follows covers %s cycles.\n",
                    grouped(recording->cycles).chars);
    text_printf(&report->out, "%s\n", report->analysis.bottleneck);
}

// The engine's commonest operations, as shares of its slots.
static void print_operations(Report *report, Engine engine) {
    const uint32_t *counts = report->analysis.op_counts;
    bool shown[OP_COUNT] = {0};
    for (int rank = 0; rank < OPS_SHOWN; rank++) {
        Op top = OP_INVALID;
        for (Op op = 0; op < OP_NOTE; op++)
            if (op_table[op].engine == engine && !shown[op] && counts[op] > counts[top])
                top = op;
        double part = share(counts[top], (double)report->analysis.work.slots[engine]);
        if (part < 0.005)
            return;
        shown[top] = true;
        text_printf(&report->out, "%s%s %.0f%%", rank ? ", " : "  ", op_table[top].name,
                    100 * part);
    }
}

static void print_bounds(Report *report) {
    const Analysis *analysis = &report->analysis;
    Text *out = &report->out;
    heading(report, "Resource            Work    Bound  Busy");
    for (Bound bound = 0; bound < BOUND_COUNT; bound++) {
        bool binds = bound == analysis->binding;
        text_printf(out, "%s%-14s%10s%9s%c%4.0f%% ", binds ? report->style.yellow : "",
                    bound_name(bound), grouped(bound_demand(bound, &analysis->work)).chars,
                    grouped(analysis->bounds[bound]).chars, binds ? '*' : ' ',
                    100 * utilisation(report, bound));
        terminal_bar(out, utilisation(report, bound), BAR_WIDTH);
        text_add(out, report->style.reset);
        if (bound < BOUND_ARITHMETIC)
            print_operations(report, (Engine)bound);
        else if (bound == BOUND_ARITHMETIC)
            text_add(out, "  lanes of alu and valu together");
        text_add_char(out, '\n');
    }
    text_printf(out, "\nScratch: at most %s of %s words are live, at cycle %u.\n",
                grouped(analysis->peak_live_words).chars,
                grouped(report->recording->machine.scratch_words).chars, analysis->peak_cycle);
    if (report->recording->machine.fetch.block_bytes)
        text_printf(out, "Fetch stalls: %s cycles.\n", grouped(analysis->stall_cycles).chars);
}

static void print_idle(Report *report) {
    const Analysis *analysis = &report->analysis;
    if (!analysis->idle_count)
        return;
    text_printf(&report->out, "Idlest for %s: cycles", bound_name(analysis->watched));
    for (uint32_t i = 0; i < analysis->idle_count; i++)
        text_printf(&report->out, "%s %u-%u (%.1f lost)", i ? "," : "",
                    analysis->idle[i].first_cycle, analysis->idle[i].last_cycle,
                    analysis->idle[i].lost);
    text_add(&report->out, ".\n");
}

static const char *stage_name(const Report *report, const Stage *stage) {
    return stage->purpose ? program_string(report->recording->program, stage->purpose) : "other";
}

static int by_falling_cycles(const void *left, const void *right) {
    const Stage *a = left, *b = right;
    if (a->cycles != b->cycles)
        return a->cycles < b->cycles ? 1 : -1;
    return a->purpose < b->purpose ? -1 : 1;
}

static void print_stages(Report *report) {
    size_t count = report->analysis.stages.count;
    if (!count)
        return;
    Stage *stages = memory_copy(report->analysis.stages.items, count, sizeof *stages);
    if (count > STAGES_SHOWN)
        qsort(stages, count, sizeof *stages, by_falling_cycles);
    heading(report, "Stage              Slots   Cycles Share  Runs in cycles");
    for (const Stage *stage = stages; stage < stages + MIN(count, STAGES_SHOWN); stage++)
        text_printf(&report->out, "%-14s%10s%9s %4.0f%%  %u-%u\n", stage_name(report, stage),
                    grouped(stage->slots).chars, grouped((uint64_t)(stage->cycles + 0.5)).chars,
                    100 * share(stage->cycles, report->recording->cycles), stage->first_cycle,
                    stage->last_cycle);
    if (count > STAGES_SHOWN)
        text_printf(&report->out, "and %zu smaller ones, which --json lists\n",
                    count - STAGES_SHOWN);
    memory_free(stages);
}

static void print_advice(Report *report) {
    if (report->analysis.advice.count)
        heading(report, "Advice, in order, and the cycles that each could save");
    ARRAY_EACH (const Advice, advice, report->analysis.advice)
        text_printf(&report->out, "%9s  %s\n", grouped(advice->worth).chars, advice->text);
}

static void print_lint(Report *report) {
    size_t shown = flag_value(report->invocation, "lint") ? MAX_LINT_EXAMPLES : FINDINGS_SHOWN;
    heading(report, "Lint");
    size_t length = report->out.length;
    for (int kind = 0; kind < LINT_KIND_COUNT; kind++) {
        uint32_t count = report->lint.counts[kind];
        for (size_t i = 0; i < MIN(count, shown); i++)
            text_printf(&report->out, "  %s\n", report->lint.examples[kind].items[i].message);
        if (count > shown)
            text_printf(&report->out, "  and %s more of that kind%s\n",
                        grouped(count - shown).chars,
                        shown == FINDINGS_SHOWN ? "; --lint shows more" : "");
    }
    if (report->out.length == length)
        text_add(&report->out, "  nothing found\n");
}

static void print_placements(Report *report) {
    const Fetch *fetch = &report->recording->machine.fetch;
    const uint64_t *cycles = report->placements;
    uint32_t current = fetch->offset % fetch->block_bytes;
    uint64_t best = UINT64_MAX;
    for (uint32_t offset = 0; offset < fetch->block_bytes; offset++)
        best = MIN(best, cycles[offset]);

    heading(report, "Start offset      Cycles");
    for (uint32_t first = 0, last = 0; first < fetch->block_bytes; first = ++last) {
        while (last + 1 < fetch->block_bytes && cycles[last + 1] == cycles[first])
            last++;
        char range[24];
        snprintf(range, sizeof range, first == last ? "%u" : "%u-%u", first, last);
        text_printf(&report->out, "%-14s%10s%s%s\n", range, grouped(cycles[first]).chars,
                    cycles[first] == best ? "  best" : "",
                    first <= current && current <= last ? "  (this machine)" : "");
    }
}

static void print_text(Report *report) {
    report->style = terminal_style(stdout);
    print_summary(report);
    print_bounds(report);
    print_idle(report);
    print_stages(report);
    print_advice(report);
    print_lint(report);
    if (report->placements)
        print_placements(report);
    fputs(text_string(&report->out), stdout);
    text_free(&report->out);
}

static void json_resources(Json *json, const Report *report) {
    const Analysis *analysis = &report->analysis;
    json_open_object(json, "bounds");
    for (Bound bound = 0; bound < BOUND_COUNT; bound++)
        json_integer(json, bound_name(bound), (int64_t)analysis->bounds[bound]);
    json_close_object(json);
    json_open_object(json, "engines");
    for (Bound engine = 0; engine < BOUND_ARITHMETIC; engine++) {
        json_open_object(json, engine_names[engine]);
        json_integer(json, "slots", (int64_t)analysis->work.slots[engine]);
        json_number(json, "utilisation", utilisation(report, engine));
        json_open_object(json, "operations");
        for (Op op = 0; op < OP_NOTE; op++)
            if (op_table[op].engine == (Engine)engine && analysis->op_counts[op])
                json_integer(json, op_table[op].name, analysis->op_counts[op]);
        json_close_object(json);
        json_close_object(json);
    }
    json_close_object(json);
    json_integer(json, "peak_live_words", analysis->peak_live_words);
    json_integer(json, "fetch_stalls", analysis->stall_cycles);
}

static void json_timeline(Json *json, const Report *report) {
    const Analysis *analysis = &report->analysis;
    json_open_array(json, "idle");
    for (uint32_t i = 0; i < analysis->idle_count; i++) {
        json_open_object(json, NULL);
        json_integer(json, "first_cycle", analysis->idle[i].first_cycle);
        json_integer(json, "last_cycle", analysis->idle[i].last_cycle);
        json_number(json, "lost", analysis->idle[i].lost);
        json_close_object(json);
    }
    json_close_array(json);
    json_open_array(json, "stages");
    ARRAY_EACH (const Stage, stage, analysis->stages) {
        json_open_object(json, NULL);
        json_string(json, "name", stage_name(report, stage));
        json_number(json, "cycles", stage->cycles);
        json_integer(json, "slots", stage->slots);
        json_integer(json, "first_cycle", stage->first_cycle);
        json_integer(json, "last_cycle", stage->last_cycle);
        json_close_object(json);
    }
    json_close_array(json);
}

static void json_findings(Json *json, const Report *report) {
    json_open_array(json, "advice");
    ARRAY_EACH (const Advice, advice, report->analysis.advice) {
        json_open_object(json, NULL);
        json_integer(json, "worth", (int64_t)advice->worth);
        json_string(json, "text", advice->text);
        json_close_object(json);
    }
    json_close_array(json);
    json_open_object(json, "lint_counts");
    for (int kind = 0; kind < LINT_KIND_COUNT; kind++)
        json_integer(json, lint_names[kind], report->lint.counts[kind]);
    json_close_object(json);
    json_open_array(json, "lint");
    for (int kind = 0; kind < LINT_KIND_COUNT; kind++) {
        ARRAY_EACH (const Finding, finding, report->lint.examples[kind]) {
            json_open_object(json, NULL);
            json_string(json, "kind", lint_names[kind]);
            json_integer(json, "pc", finding->pc);
            json_string(json, "message", finding->message);
            json_close_object(json);
        }
    }
    json_close_array(json);
}

static void print_json(const Report *report) {
    const Analysis *analysis = &report->analysis;
    Json *json = json_to_stream(stdout);
    json_open_object(json, NULL);
    json_integer(json, "cycles", (int64_t)report->recording->run.cycles);
    json_integer(json, "analyzed_cycles", report->recording->cycles);
    json_string(json, "contract", contract_name(report));
    json_integer(json, "seed", (int64_t)report->invocation->score.seed);
    json_bool(json, "correct", report->diagnosis.verdict == VERDICT_CORRECT);
    json_integer(json, "bound", (int64_t)analysis->bounds[analysis->binding]);
    json_integer(json, "floor", (int64_t)analysis->floor);
    json_string(json, "binding", bound_name(analysis->binding));
    json_string(json, "bottleneck", analysis->bottleneck);
    json_resources(json, report);
    json_timeline(json, report);
    json_findings(json, report);
    if (report->placements) {
        json_open_array(json, "placements");
        for (uint32_t offset = 0; offset < report->recording->machine.fetch.block_bytes; offset++)
            json_integer(json, NULL, (int64_t)report->placements[offset]);
        json_close_array(json);
    }
    json_close_object(json);
    json_finish(json);
}

static Status analyze(const Invocation *invocation, const Kernel *kernel) {
    Error error;
    Report report = {.invocation = invocation};
    report.recording = &report.diagnosis.recording;
    if (!diagnosis_make(&report.diagnosis, kernel, invocation->score.contract,
                        invocation_input(invocation), invocation->score.max_cycles, &error))
        return fail(&error);
    analysis_make(&report.analysis, report.recording);
    lint_make(&report.lint, report.recording);
    if (flag_value(invocation, "placements")) {
        Trial trial = {&kernel->program, kernel->machine, report.diagnosis.start,
                       kernel->workload->memory_words, invocation->score.max_cycles};
        report.placements = placement_cycles(&trial, invocation->score.jobs);
    }
    if (invocation->json)
        print_json(&report);
    else
        print_text(&report);
    Status status = report.diagnosis.verdict == VERDICT_CORRECT ? STATUS_OK : STATUS_WRONG;
    memory_free(report.placements);
    lint_free(&report.lint);
    analysis_free(&report.analysis);
    diagnosis_free(&report.diagnosis);
    return status;
}

static Status run(const Invocation *invocation) {
    if (flag_value(invocation, "placements") && !invocation->load.machine.fetch.block_bytes)
        return fail_with("--placements needs a --machine file with a fetch model, such as\n"
                         "  fetch: {block_bytes: 64, slot_bytes: 4}");
    return with_kernel(invocation, analyze);
}

const Command analyze_command = {
    .name = "analyze",
    .arguments = "PROGRAM",
    .summary = "Show where the cycles go: utilisation, lower bounds, advice and lint",
    .description = "Runs the program on one input. A bound is the fewest cycles in which the same\n"
                   "work could pass through that resource; the one that binds is marked *.",
    .example = "vliw analyze perf_takehome.py\n"
               "vliw analyze loop.vk --machine fetch.yaml --placements",
    .min_arguments = 1,
    .max_arguments = 1,
    .takes = TAKES_PROGRAM | TAKES_INPUT | TAKES_JOBS | TAKES_JSON,
    .contract = CONTRACT_VALUES,
    .flags =
        (const Flag[]){
            {"lint", NULL, "list up to 100 lint findings of each kind"},
            {"placements", NULL, "under a fetch model, give the cycles at every start offset"},
            {0},
        },
    .run = run,
};
