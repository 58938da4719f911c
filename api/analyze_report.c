// How an analysis is printed: the summary first, then the pressure on each resource, then what to
// do about it.
#include "api/analyze.h"

#include "isa/origin.h"

#include <inttypes.h>

enum { BAR_WIDTH = 20, OPS_SHOWN = 4, STAGES_SHOWN = 10, FINDINGS_SHOWN = 2 };
enum { LINES_SHOWN = 6, CALLERS_SHOWN = 3 };
// Of the run. No line of straight assembly reaches it, and a table of those would say nothing.
#define LEAST_LINE_SHARE 0.02

static double share(double part, double whole) {
    return whole > 0 ? part / whole : 0;
}

static double utilisation(const AnalyzeReport *report, Bound bound) {
    return share((double)bound_demand(bound, &report->analysis.work),
                 (double)bound_supply(bound, &report->recording->machine) *
                     (double)report->analysis.profile.cycles);
}

static const char *contract_name(const AnalyzeReport *report) {
    return contract_names[report->terms.contract];
}

static void heading(Text *out, Style style, const char *title) {
    text_printf(out, "\n%s%s%s\n", style.bold, title, style.reset);
}

static bool took_branches(const Analysis *analysis) {
    const uint32_t *counts = analysis->op_counts;
    return counts[OP_COND_JUMP] || counts[OP_COND_JUMP_REL] || counts[OP_JUMP_INDIRECT];
}

static void add_summary(Text *out, const AnalyzeReport *report, Style style) {
    const Recording *recording = report->recording;
    Verdict verdict = report->diagnosis.verdict;
    text_printf(out, "%s%s cycles%s, ", style.bold, grouped(recording->run.cycles).chars,
                style.reset);
    if (verdict == VERDICT_CORRECT)
        text_add(out, "correct");
    else
        text_printf(out, "%s%s%s", style.red,
                    verdict == VERDICT_FAULT ? "then a fault" : "but wrong", style.reset);
    text_printf(out, " under the %s contract", contract_name(report));
    loaded_format_shape(out, report->loaded);
    text_add(out, verdict == VERDICT_CORRECT ? "\n" : "; `vliw score` says why\n");
    if (took_branches(&report->analysis))
        text_printf(
            out, "It branches, so its time may depend on the input: this is --seed %" PRIu64 ".\n",
            report->input.seed);
    if (recording->truncated || recording->first_cycle)
        text_printf(out,
                    "The run is too long to record: the critical path, scratch, idle "
                    "stretches and lint cover %s cycles of it.\n",
                    grouped(recording->cycles).chars);
    text_printf(out, "%s\n", report->analysis.bottleneck);
}

// The engine's commonest operations, as shares of its slots.
static void add_operations(Text *out, const AnalyzeReport *report, Engine engine) {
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
        text_printf(out, "%s%s %.0f%%", rank ? ", " : "  ", op_table[top].name, 100 * part);
    }
}

static void add_bounds(Text *out, const AnalyzeReport *report, Style style) {
    const Analysis *analysis = &report->analysis;
    heading(out, style, "Resource            Work    Bound  Busy");
    for (Bound bound = 0; bound < BOUND_COUNT; bound++) {
        bool binds = bound == analysis->binding;
        text_printf(out, "%s%-14s%10s%9s%c%4.0f%% ", binds ? style.yellow : "", bound_name(bound),
                    grouped(bound_demand(bound, &analysis->work)).chars,
                    grouped(analysis->bounds[bound]).chars, binds ? '*' : ' ',
                    100 * utilisation(report, bound));
        terminal_bar(out, utilisation(report, bound), BAR_WIDTH);
        text_add(out, style.reset);
        if (bound < BOUND_ARITHMETIC)
            add_operations(out, report, (Engine)bound);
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

static void add_idle(Text *out, const AnalyzeReport *report) {
    const Analysis *analysis = &report->analysis;
    if (!analysis->idle_count)
        return;
    text_printf(out, "Idlest for %s: cycles", bound_name(analysis->watched));
    for (uint32_t i = 0; i < analysis->idle_count; i++)
        text_printf(out, "%s %u-%u (%.1f lost)", i ? "," : "", analysis->idle[i].first_cycle,
                    analysis->idle[i].last_cycle, analysis->idle[i].lost);
    text_add(out, ".\n");
}

static const char *stage_name(const AnalyzeReport *report, const Stage *stage) {
    return stage->purpose ? program_string(report->recording->program, stage->purpose) : "other";
}

static int by_falling_cycles(const void *left, const void *right) {
    const Stage *a = left, *b = right;
    if (a->cycles != b->cycles)
        return a->cycles < b->cycles ? 1 : -1;
    return a->purpose < b->purpose ? -1 : 1;
}

static void add_stages(Text *out, const AnalyzeReport *report, Style style) {
    size_t count = report->analysis.stages.count;
    if (!count)
        return;
    Stage *stages = memory_copy(report->analysis.stages.items, count, sizeof *stages);
    if (count > STAGES_SHOWN)
        qsort(stages, count, sizeof *stages, by_falling_cycles);
    heading(out, style, "Stage              Slots   Cycles Share  Runs in cycles");
    for (const Stage *stage = stages; stage < stages + MIN(count, STAGES_SHOWN); stage++)
        text_printf(out, "%-14s%10s%9s %4.0f%%  %u-%u\n", stage_name(report, stage),
                    grouped(stage->slots).chars, grouped((uint64_t)(stage->cycles + 0.5)).chars,
                    100 * share(stage->cycles, (double)report->analysis.profile.cycles),
                    stage->first_cycle, stage->last_cycle);
    if (count > STAGES_SHOWN)
        text_printf(out, "and %zu smaller ones, which --json lists\n", count - STAGES_SHOWN);
    memory_free(stages);
}

static double line_cycles(const LineCost *cost, bool as_caller) {
    return as_caller ? cost->called_cycles : cost->cycles;
}

// Adds the costliest lines under a heading, and clears their cycles.
static void add_line_table(Text *out, const AnalyzeReport *report, LineCosts *lines, bool as_caller,
                           Style style) {
    const Program *program = report->recording->program;
    double all = (double)report->analysis.profile.cycles;
    for (int rank = 0; rank < (as_caller ? CALLERS_SHOWN : LINES_SHOWN); rank++) {
        uint32_t top = 0;
        double cycles = LEAST_LINE_SHARE * all;
        for (uint32_t line = 1; line < lines->count; line++)
            if (line_cycles(&lines->items[line], as_caller) > cycles)
                cycles = line_cycles(&lines->items[top = line], as_caller);
        if (!top)
            return;
        if (!rank)
            heading(out, style,
                    as_caller ? "   Cycles Share  In calls from" : "   Cycles Share  Line");
        text_printf(out, "%9s %4.0f%%  ", grouped((uint64_t)(cycles + 0.5)).chars,
                    100 * share(cycles, all));
        line_format(out, program, top);
        SourceLine source = program_line(program, top);
        text_printf(out, "%s%.*s\n", source.length ? "  " : "", source.length, source.text);
        *(as_caller ? &lines->items[top].called_cycles : &lines->items[top].cycles) = 0;
    }
}

static void add_lines(Text *out, const AnalyzeReport *report, Style style) {
    LineCosts lines = profile_lines(&report->analysis.profile);
    add_line_table(out, report, &lines, false, style);
    add_line_table(out, report, &lines, true, style);
    ARRAY_FREE(lines);
}

static void add_lint(Text *out, const AnalyzeReport *report, Style style) {
    size_t shown = report->shows_all_lint ? MAX_LINT_EXAMPLES : FINDINGS_SHOWN;
    heading(out, style, "Lint");
    size_t length = out->length;
    for (int kind = 0; kind < LINT_KIND_COUNT; kind++) {
        uint32_t count = report->lint.counts[kind];
        for (size_t i = 0; i < MIN(count, shown); i++) {
            const Finding *finding = &report->lint.examples[kind].items[i];
            text_printf(out, "  %s", finding->message);
            origin_format_block(out, report->recording->program, finding->origin, "    ");
            text_add_char(out, '\n');
        }
        if (count > shown)
            text_printf(out, "  and %s more of that kind%s\n", grouped(count - shown).chars,
                        shown == FINDINGS_SHOWN ? "; --lint shows more" : "");
    }
    if (out->length == length)
        text_add(out, "  nothing found\n");
}

static void add_placements(Text *out, const AnalyzeReport *report, Style style) {
    const Fetch *fetch = &report->recording->machine.fetch;
    const uint64_t *cycles = report->placements;
    uint32_t current = fetch->offset % fetch->block_bytes;
    uint64_t best = UINT64_MAX;
    for (uint32_t offset = 0; offset < fetch->block_bytes; offset++)
        best = MIN(best, cycles[offset]);

    heading(out, style, "Start offset      Cycles");
    for (uint32_t first = 0, last = 0; first < fetch->block_bytes; first = ++last) {
        while (last + 1 < fetch->block_bytes && cycles[last + 1] == cycles[first])
            last++;
        char range[24];
        snprintf(range, sizeof range, first == last ? "%u" : "%u-%u", first, last);
        text_printf(out, "%-14s%10s%s%s\n", range, grouped(cycles[first]).chars,
                    cycles[first] == best ? "  best" : "",
                    first <= current && current <= last ? "  (this machine)" : "");
    }
}

void analyze_report_text(Text *out, const Report *base, Style style) {
    const AnalyzeReport *report = (const AnalyzeReport *)base;
    add_summary(out, report, style);
    add_bounds(out, report, style);
    add_idle(out, report);
    add_stages(out, report, style);
    add_lines(out, report, style);
    remarks_text(out, &report->loaded->remarks, report->loaded->name, style);
    add_lint(out, report, style);
    if (report->placements)
        add_placements(out, report, style);
    if (report->advice)
        priced_advice_text(out, report->advice, report->loaded->name, style);
}

static void json_resources(Json *json, const AnalyzeReport *report) {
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

static void json_timeline(Json *json, const AnalyzeReport *report) {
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

static void json_lines(Json *json, const AnalyzeReport *report) {
    LineCosts lines = profile_lines(&report->analysis.profile);
    json_open_array(json, "lines");
    for (uint32_t line = 1; line < lines.count; line++) {
        const LineCost *cost = &lines.items[line];
        if (!cost->slots && cost->called_cycles == 0)
            continue;
        json_open_object(json, NULL);
        line_print_json(json, report->recording->program, line);
        json_integer(json, "slots", (int64_t)cost->slots);
        json_number(json, "cycles", cost->cycles);
        json_number(json, "called_cycles", cost->called_cycles);
        json_close_object(json);
    }
    json_close_array(json);
    if (lines.count)
        json_number(json, "cycles_without_line", lines.items[0].cycles);
    ARRAY_FREE(lines);
}

static void json_findings(Json *json, const AnalyzeReport *report) {
    if (report->advice)
        priced_advice_json(json, report->advice);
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
            origin_print_json(json, report->recording->program, finding->origin);
            json_close_object(json);
        }
    }
    json_close_array(json);
}

void analyze_report_json(Json *json, const Report *base) {
    const AnalyzeReport *report = (const AnalyzeReport *)base;
    const Analysis *analysis = &report->analysis;
    json_integer(json, "cycles", (int64_t)report->recording->run.cycles);
    json_integer(json, "analyzed_cycles", (int64_t)analysis->profile.cycles);
    json_string(json, "contract", contract_name(report));
    shape_json(json, report->loaded->kernel.workload);
    json_integer(json, "seed", (int64_t)report->input.seed);
    json_bool(json, "correct", report->diagnosis.verdict == VERDICT_CORRECT);
    json_integer(json, "bound", (int64_t)analysis->bounds[analysis->binding]);
    json_integer(json, "floor", (int64_t)analysis->floor);
    json_string(json, "binding", bound_name(analysis->binding));
    json_string(json, "bottleneck", analysis->bottleneck);
    json_resources(json, report);
    json_timeline(json, report);
    json_lines(json, report);
    json_findings(json, report);
    remarks_json(json, &report->loaded->remarks);
    if (report->placements) {
        json_open_array(json, "placements");
        for (uint32_t offset = 0; offset < report->recording->machine.fetch.block_bytes; offset++)
            json_integer(json, NULL, (int64_t)report->placements[offset]);
        json_close_array(json);
    }
}
