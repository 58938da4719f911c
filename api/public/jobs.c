// The jobs, and their reports.
#include "api/analyze.h"
#include "api/generate/job.h"
#include "api/pack/job.h"
#include "api/prove.h"
#include "api/public/context.h"

// A job's arguments and results. The context takes the results only if the job has memory to end.
typedef struct {
    Settings settings; // borrowed from the context
    const VliwKernel *kernel, *other;
    const char *plan;
    Report *report;
    Text printed[2]; // by VliwStyle, for a report that cannot be kept
    VliwKernel *made;
} Job;

static void print_report(Text *text, const Report *report, VliwStyle style) {
    if (style == VLIW_AS_TEXT) {
        report_text(text, report, PLAIN_STYLE);
        return;
    }
    Json *json = json_to_text(text);
    report_json(json, report);
    json_finish(json);
}

// For a report whose kernel is about to be taken from it.
static void print_now(Job *job, const Report *report) {
    print_report(&job->printed[VLIW_AS_TEXT], report, VLIW_AS_TEXT);
    print_report(&job->printed[VLIW_AS_JSON], report, VLIW_AS_JSON);
}

// Work that finds the kernel wrong leaves its report, and returns false with the reason.
static VliwStatus perform(VliwContext *context, GuardedWork *work, Job *job) {
    context_drop_report(context);
    context_set_fault(context, NULL, NULL);
    bool is_done = context_call(context, GUARD_FREES, work, job);
    if (!is_done && (context->error.kind == ERROR_MEMORY || !job->report)) {
        job->report = NULL;
        return VLIW_ERROR;
    }
    context->reports[VLIW_AS_TEXT] = job->printed[VLIW_AS_TEXT];
    context->reports[VLIW_AS_JSON] = job->printed[VLIW_AS_JSON];
    context->report = job->report;
    if (!job->report)
        return VLIW_OK;
    context->subjects[0] = kernel_hold(job->kernel);
    context->subjects[1] = kernel_hold(job->other);
    return (VliwStatus)job->report->status;
}

typedef struct {
    Report *report;
    const Settings *settings;
    VliwStyle style;
    Text text;
} Printing;

static bool print_kept(void *arguments, Error *error) {
    (void)error;
    Printing *printing = arguments;
    print_report(&printing->text, printing->report, printing->style);
    return true;
}

// An analysis gets its advice only when it is first printed.
static bool complete(void *arguments, Error *error) {
    const Printing *printing = arguments;
    AnalyzeReport *report = analyze_report_of(printing->report);
    return !report || analyze_advise(report, printing->settings, error);
}

const char *vliw_report(VliwContext *context, VliwStyle style) {
    Printing printing = {context->report,
                         &context->settings,
                         style == VLIW_AS_JSON ? VLIW_AS_JSON : VLIW_AS_TEXT,
                         {0}};
    Text *text = &context->reports[printing.style];
    if (!text->chars && context->report &&
        context_call(context, GUARD_FREES, complete, &printing) &&
        context_call(context, GUARD_FREES, print_kept, &printing))
        *text = printing.text;
    return text->chars;
}

static bool generate(void *arguments, Error *error) {
    Job *job = arguments;
    if (job->plan && !settings_set_source(&job->settings, SETTING_PLAN,
                                          &(Source){"plan", job->plan, strlen(job->plan)}, error))
        return false;
    GenerateReport *report = generate_job(NULL, &job->settings, error);
    if (!report)
        return false;
    print_now(job, &report->base);
    job->made = kernel_adopt(&report->loaded);
    report_free(&report->base);
    return true;
}

VliwKernel *vliw_generate(VliwContext *context, const char *plan) {
    Job job = {context->settings, .plan = plan};
    return perform(context, generate, &job) == VLIW_OK ? job.made : NULL;
}

static bool pack(void *arguments, Error *error) {
    Job *job = arguments;
    const Loaded *original = &job->kernel->loaded;
    const Image *image = &job->settings.memory;
    if (image->items && !kernel_accepts_memory(job->kernel, image->items, image->count, error))
        return false;
    PackReport *report = pack_job(original, &job->settings, error);
    if (!report)
        return false;
    print_now(job, &report->base);
    if (report->packed.keeps_original) {
        job->made = kernel_hold(job->kernel);
    } else {
        Loaded packed = loaded_start(original->name, &job->settings);
        packed.kernel = original->kernel;
        packed.kernel.program = report->packed.program;
        packed.has_reference = original->has_reference;
        report->packed.program = (Program){0};
        job->made = kernel_adopt(&packed);
        job->made->original = kernel_hold(job->kernel);
    }
    report_free(&report->base);
    return true;
}

VliwKernel *vliw_pack(VliwContext *context, const VliwKernel *kernel, const uint32_t *memory,
                      size_t words) {
    Job job = {context->settings, .kernel = kernel};
    if (memory) {
        job.settings.memory = (Image){(uint32_t *)memory, words, words};
        job.settings.given |= GIVEN(MEMORY);
    }
    return perform(context, pack, &job) == VLIW_OK ? job.made : NULL;
}

// Frees the reason.
static bool fail_as_wrong(Text *reason, Error *error) {
    error_raise(error, ERROR_WRONG, "%s", text_string(reason));
    text_free(reason);
    return false;
}

static bool explain_score(const ScoreReport *report, Error *error) {
    Text reason = {0};
    score_format_reason(&reason, report);
    return fail_as_wrong(&reason, error);
}

static bool score(void *arguments, Error *error) {
    Job *job = arguments;
    ScoreReport *report = score_job(&job->kernel->loaded, &job->settings, error);
    job->report = (Report *)report;
    return report && (report->base.status == STATUS_OK || explain_score(report, error));
}

VliwStatus vliw_score(VliwContext *context, const VliwKernel *kernel, uint64_t *cycles) {
    Job job = {context->settings, .kernel = kernel};
    VliwStatus status = perform(context, score, &job);
    if (!job.report)
        return status;
    const Score *result = &((const ScoreReport *)job.report)->judgement.score;
    context_set_fault(context, &kernel->loaded.kernel.program, &result->fault);
    if (cycles)
        *cycles = result->cycles;
    return status;
}

static bool prove(void *arguments, Error *error) {
    Job *job = arguments;
    job->settings.given &= ~(GIVEN(EFFORT) | GIVEN(RUNS)); // those are for other jobs
    job->settings.runs = 0;
    ProveReport *report = prove_job(&job->kernel->loaded, job->other ? &job->other->loaded : NULL,
                                    &job->settings, error);
    job->report = (Report *)report;
    if (!report || report->verdict == PROOF_PROVED)
        return report;
    if (report->verdict == PROOF_UNKNOWN)
        return error_raise(error, ERROR_LIMIT, "%s", report->proof->reason);
    if (!report->other)
        return explain_score(report->score, error);
    Text reason = {0};
    prove_format_difference(&reason, report);
    return fail_as_wrong(&reason, error);
}

VliwStatus vliw_prove(VliwContext *context, const VliwKernel *kernel, const VliwKernel *other,
                      uint32_t *counterexample) {
    Job job = {context->settings, .kernel = kernel, .other = other};
    VliwStatus status = perform(context, prove, &job);
    if (status != VLIW_WRONG)
        return status;
    const ProveReport *report = (const ProveReport *)job.report;
    const Difference *difference = &report->comparison.difference;
    context_set_fault(context, &(difference->faulty ? other : kernel)->loaded.kernel.program,
                      other ? &difference->fault : &report->score->judgement.score.fault);
    if (counterexample)
        memcpy(counterexample, report->counterexample, report->memory_words * sizeof(uint32_t));
    return status;
}

static bool analyze(void *arguments, Error *error) {
    Job *job = arguments;
    job->report = (Report *)analyze_job(&job->kernel->loaded, &job->settings, error);
    return job->report && (job->report->status == STATUS_OK ||
                           error_raise(error, ERROR_WRONG, "the kernel is wrong on this input"));
}

VliwStatus vliw_analyze(VliwContext *context, const VliwKernel *kernel, VliwAnalysis *analysis) {
    Job job = {context->settings, .kernel = kernel};
    VliwStatus status = perform(context, analyze, &job);
    if (!job.report || !analysis)
        return status;
    const AnalyzeReport *report = (const AnalyzeReport *)job.report;
    const Analysis *own = &report->analysis;
    *analysis = (VliwAnalysis){.cycles = report->recording->run.cycles,
                               .bound = own->bounds[own->binding],
                               .binding = bound_name(own->binding),
                               .arithmetic_bound = own->bounds[BOUND_ARITHMETIC],
                               .critical_path = own->bounds[BOUND_PATH],
                               .peak_live_words = own->peak_live_words};
    for (unsigned engine = 0; engine < ENGINE_COUNT; engine++) {
        analysis->slots[engine] = own->work.slots[engine];
        analysis->engine_bounds[engine] = own->bounds[engine];
    }
    return status;
}
