#include "api/pack/job.h"

#include "api/pack/plan_report.h"
#include "codegen/front/lift/lift.h"

#include <inttypes.h>

// Two thirds of what `gen` spends, since a program may be compiled in two forms.
#define PACK_SEARCH ((SearchOptions){.effort = UINT64_C(40) * EFFORT_UNIT})

static bool is_wrong(const PackReport *report) {
    return report->is_judged && !report->original.score.correct;
}

static void add_warning(Text *text, const PackReport *report, Style style) {
    const Kernel *kernel = &report->loaded->kernel;
    text_printf(text, "%s is %swrong%s", report->loaded->name, style.red, style.reset);
    if (kernel->workload->is_tree_walk) {
        text_add(text, " as a tree walk of ");
        shape_format(text, kernel->workload->shape);
    }
    text_add(text, ", and packing keeps what it does\n  ");
    judgement_format_failure(text, kernel, &report->original);
    text_add_char(text, '\n');
}

static void add_figures(Text *text, const char *title, const PackFigures *figures,
                        const char *note) {
    text_printf(text, "  %-8s%9s cycles; bound %s (%s); %s words of scratch%s\n", title,
                grouped(figures->cycles).chars, grouped(figures->bound).chars, figures->binding,
                grouped(figures->scratch_words).chars, note);
}

static void add_grounds(Text *text, const PackReport *report) {
    const Packed *packed = &report->packed;
    text_printf(text, "  ends as the original does on %u input%s", packed->inputs,
                plural(packed->inputs));
    if (report->is_proved)
        text_add(text,
                 report->is_judged
                     ? ", and is proved to on all inputs"
                     : ", and is proved to on all images of that size on which it does not fault");
    text_add_char(text, '\n');
    if (packed->program.assumes_start) {
        text_add(text, "  assumes the header and zero indices of ");
        shape_format(text, packed->program.shape);
        text_add_char(text, '\n');
    } else if (report->loaded->kernel.workload->is_tree_walk) {
        text_add(text, "  assumes nothing of memory\n");
    }
}

// Each tenfold effort gains about as much as the last.
static uint64_t suggested_effort(const PackReport *report) {
    return MIN(10 * MAX(report->effort, PACK_SEARCH.effort / EFFORT_UNIT / 10), MAX_EFFORT);
}

static void add_suggestion(Text *text, const PackReport *report) {
    if (report->packed.best_cycles)
        text_printf(text,
                    "  the best that was found takes %s cycles; a longer search, such as "
                    "--effort %" PRIu64 ", may do better\n",
                    grouped(report->packed.best_cycles).chars, suggested_effort(report));
}

static void pack_text(Text *text, const Report *base, Style style) {
    const PackReport *report = (const PackReport *)base;
    const Packed *packed = &report->packed;
    size_t start = text->length;
    if (is_wrong(report))
        add_warning(text, report, style);
    text_printf(text, "%s: %s%s cycles%s, ", report->output ? report->output : "packed", style.bold,
                grouped(packed->after.cycles).chars, style.reset);
    if (packed->keeps_original)
        text_add(text, "unchanged, as nothing faster was found");
    else
        text_printf(text, "%.1fx as fast",
                    (double)packed->before.cycles / (double)MAX(packed->after.cycles, 1));
    text_printf(text, " (contract: %s)", contract_names[report->contract]);
    if (report->is_judged)
        loaded_format_shape(text, report->loaded);
    text_add_char(text, '\n');
    add_figures(text, "before", &packed->before,
                packed->original_fits ? "" : "; too large for the machine");
    add_figures(text, "after", &packed->after, packed->is_unrolled ? "; loops unrolled" : "");
    if (packed->keeps_original)
        add_suggestion(text, report);
    else
        add_grounds(text, report);
    remarks_text(text, &report->remarks, report->loaded->name, style);
    if (report->shows_plan)
        plan_report_text(text, start, &packed->plan);
}

static void pack_json(Json *json, const Report *base) {
    const PackReport *report = (const PackReport *)base;
    const Packed *packed = &report->packed;
    json_integer(json, "before", (int64_t)packed->before.cycles);
    json_integer(json, "cycles", (int64_t)packed->after.cycles);
    json_integer(json, "bound", (int64_t)packed->after.bound);
    json_string(json, "binding", packed->after.binding);
    json_string(json, "contract", contract_names[report->contract]);
    json_integer(json, "scratch_words", packed->after.scratch_words);
    json_bool(json, "changed", !packed->keeps_original);
    json_bool(json, "unrolled", packed->is_unrolled);
    json_bool(json, "assumes_header", packed->knows_header && !packed->keeps_original);
    if (report->is_judged)
        json_bool(json, "correct", !is_wrong(report));
    json_string(json, "proof",
                packed->keeps_original
                    ? "skipped"
                    : proof_verdict_names[report->is_proved ? PROOF_PROVED : PROOF_UNKNOWN]);
    if (packed->keeps_original && packed->best_cycles)
        json_integer(json, "suggested_effort", (int64_t)suggested_effort(report));
    remarks_json(json, &report->remarks);
    plan_json(json, "plan", &packed->plan);
}

static void release(Report *base) {
    PackReport *report = (PackReport *)base;
    program_free(&report->packed.program);
    judgement_free(&report->original);
    ARRAY_FREE(report->remarks);
}

static const ReportType type = {pack_text, pack_json, NULL, release};

// The inputs are fixed, so that the same command writes the same file.
static bool judge_original(PackReport *report, const Machine *roomy, const Settings *settings,
                           Error *error) {
    Kernel kernel = report->loaded->kernel;
    kernel.machine = *roomy;
    ScoreOptions sampling = {.contract = CONTRACT_VALUES,
                             .max_cycles = settings->max_cycles,
                             .jobs = settings->jobs,
                             .monitor = settings->monitor};
    report->is_judged = true;
    return judgement_make(&report->original, &kernel, &sampling,
                          (Rigour){PROOF_QUICK_BUDGET, false}, error);
}

enum { COMPARISON_BUDGETS = 2 }; // quick ones, for two programs

// Whether the comparison's budget would go on following the original alone, at the rate at which
// the original's own proof went through its straight code.
static bool is_too_long_to_prove(const PackReport *report) {
    const Program *program = &report->loaded->kernel.program;
    const Proof *proof = &report->original.proof;
    if (!proof->ran_out_there || proof->pc == NOWHERE)
        return false;
    ARRAY_EACH (const Slot, slot, program->slots)
        if (op_jumps(slot->op))
            return false;
    return COMPARISON_BUDGETS * (size_t)proof->pc < program->bundles.count;
}

// An input on which the original faults says nothing against the packed program.
static bool prove_packed(PackReport *report, const Machine *roomy, const Settings *settings,
                         Error *error) {
    const Kernel *kernel = &report->loaded->kernel;
    Pair pair = {.programs = {&kernel->program, &report->packed.program},
                 .machine = *roomy,
                 .workload = report->is_judged ? kernel->workload : NULL,
                 .image = settings->memory.items,
                 .image_words = (uint32_t)settings->memory.count,
                 .options = {.contract = report->contract,
                             .wide = true,
                             .first_may_fault = true,
                             .was_sampled = true,
                             .max_cycles = settings->max_cycles,
                             .budget = COMPARISON_BUDGETS * (uint64_t)PROOF_QUICK_BUDGET,
                             .monitor = settings->monitor}};
    Comparison comparison;
    if (!comparison_make(&comparison, &pair, error))
        return false;
    const Difference *difference = &comparison.difference;
    report->is_proved = comparison.proof.verdict == PROOF_PROVED;
    bool is_refuted =
        difference->kind && (difference->kind != DIFFER_BY_FAULT ||
                             (difference->faulty && difference->fault.kind != FAULT_LIMIT));
    if (is_refuted) {
        Text reason = {0};
        difference_format(&reason, difference, &pair,
                          (const char *[]){"the original", "the packed program"});
        error_raise(error, ERROR_INTERNAL, "internal error: on one input, %s", reason.chars);
        text_free(&reason);
    }
    comparison_free(&comparison);
    return !is_refuted;
}

static PackOptions pack_options(PackReport *report, const Settings *settings) {
    const Workload *workload = report->loaded->kernel.workload;
    bool is_stepped = settings->given & GIVEN(UP_TO);
    SearchOptions brief = {.effort = pack_step_effort(settings->up_to) * EFFORT_UNIT};
    PackOptions options = {
        .contract = report->contract,
        .image = settings->memory.items,
        .image_words = (uint32_t)settings->memory.count,
        .max_cycles = settings->max_cycles,
        .walks_the_tree = report->is_judged && workload->is_tree_walk && !is_wrong(report),
        .keeps_loops = settings->keeps_loops,
        .flow = {.search = settings_search(settings, is_stepped ? brief : PACK_SEARCH),
                 .passes = settings->passes}};
    options.flow.passes.skip |= (PassSet)options.keeps_loops << PASS_UNROLL;
    if (is_stepped) {
        PackOrder order = pack_order(&report->loaded->kernel.program);
        pack_options_stop_at(&options, &order, settings->up_to);
    }
    options.flow.passes.given = &settings->plan;
    options.flow.passes.remarks = &report->remarks;
    return options;
}

static bool pack(PackReport *report, const Settings *settings, Error *error) {
    const Loaded *loaded = report->loaded;
    Machine roomy = machine_for_program(&loaded->kernel.program, loaded->kernel.machine);
    bool has_image = settings->given & GIVEN(MEMORY);
    if (!settings_check_image_contract(settings, error) ||
        !settings_check_plan(settings, PLAN_FOR_PROGRAMS, error))
        return false;
    if (!(has_image
              ? loaded_accepts_image(loaded, settings->memory.items, settings->memory.count, error)
              : judge_original(report, &roomy, settings, error)))
        return false;
    PackOptions options = pack_options(report, settings);
    report->effort = options.flow.search.effort / EFFORT_UNIT;
    if (!pack_kernel(&loaded->kernel, &options, &report->packed, error))
        return error_prefix(error, "%s: ", loaded->name);
    return report->packed.keeps_original || is_too_long_to_prove(report) ||
           prove_packed(report, &roomy, settings, error);
}

bool pack_job_options(PackOptions *options, const Loaded *loaded, const Settings *settings,
                      Error *error) {
    PackReport report = {.loaded = loaded, .contract = settings_contract(settings, CONTRACT_EXACT)};
    Machine roomy = machine_for_program(&loaded->kernel.program, loaded->kernel.machine);
    bool is_judged = judge_original(&report, &roomy, settings, error);
    *options = pack_options(&report, settings);
    options->flow.passes.remarks = NULL;
    release(&report.base);
    return is_judged;
}

PackReport *pack_job(const Loaded *loaded, const Settings *settings, Error *error) {
    PackReport *report = REPORT_NEW(PackReport, &type);
    report->loaded = loaded;
    report->shows_plan = settings->shows_plan;
    report->contract = settings_contract(settings, CONTRACT_EXACT);
    if (pack(report, settings, error))
        return report;
    report_free(&report->base);
    return NULL;
}
