#include "api/generate/tune_job.h"

#include "api/generate/tune.h"
#include "api/save.h"
#include "judge/workloads/walk.h"

// For each candidate: eight times what `gen` spends.
#define TUNE_SEARCH ((SearchOptions){.effort = UINT64_C(480) * EFFORT_UNIT})

typedef struct {
    const TuneRequest *request;
    const Settings *settings;
    TuneJob job;
    PassSearch passes;
    TuneReport *report;
    uint32_t bound;
    Judgement judgement; // of the best so far, if there is an output
} Tuning;

static const char *remaking_command(const TuneReport *report) {
    const Program *program = &report->best->loaded.kernel.program;
    return program_string(program, program->comments.items[0]);
}

static void tune_text(Text *text, const Report *base, Style style) {
    const TuneReport *report = (const TuneReport *)base;
    const char *output = report->best->output;
    report_text(text, &report->best->base, style);
    if (report->best->shows_plan)
        return;
    if (output && *report->output.reason)
        text_printf(text, "%s is kept, as %s\n", output, report->output.reason);
    else if (output)
        text_printf(text, "%s holds a kernel of %s cycles\n", output,
                    grouped(report->output.cycles).chars);
    text_printf(text, "the best of %zu candidates; to make it again:\n%s\n", report->finished.count,
                remaking_command(report));
}

static void tune_json(Json *json, const Report *base) {
    const TuneReport *report = (const TuneReport *)base;
    report->best->base.type->json(json, &report->best->base);
    json_string(json, "command", remaking_command(report));
    json_words(json, "candidates", report->finished.items, report->finished.count);
    if (*report->output.reason)
        json_string(json, "output_kept", report->output.reason);
}

static void release(Report *base) {
    TuneReport *report = (TuneReport *)base;
    if (report->best)
        report_free(&report->best->base);
    ARRAY_FREE(report->finished);
}

static const ReportType type = {tune_text, tune_json, NULL, release};

static bool save_best(Tuning *tuning, const Generated *best, Error *error) {
    const Target *target = &tuning->job.target;
    const Loaded *loaded = tuning->request->loaded;
    Kernel kernel = {best->program, target->machine,
                     loaded ? loaded->kernel.workload : walk_workload(target->shape)};
    judgement_free(&tuning->judgement);
    bool is_saved =
        judgement_require(&tuning->judgement, &kernel, target->contract, &(Monitor){0}, error) &&
        keep_best(&tuning->report->output, tuning->request->output, &kernel, best->cycles,
                  tuning->settings, error);
    if (!loaded)
        workload_free(kernel.workload);
    return is_saved;
}

// Everything is saved as it happens, so that not even a kill loses much.
static bool on_event(void *context, const TuneEvent *event, Error *error) {
    Tuning *tuning = context;
    const TuneRequest *request = tuning->request;
    TuneReport *report = tuning->report;
    if (event->finished != TUNE_UNFINISHED)
        ARRAY_PUSH(report->finished, event->finished);
    if (event->best)
        tuning->bound = event->best->bound.cycles;
    bool was_kept = *report->output.reason;
    if ((event->best && request->output && !save_best(tuning, event->best, error)) ||
        (request->state && !tune_state_write(event->state, &tuning->job, request->state, error)))
        return false;
    TuneProgress progress = {report->finished.count, event->state->cycles, tuning->bound,
                             event->best,
                             *report->output.reason && !was_kept ? report->output.reason : NULL};
    if (request->on_progress)
        request->on_progress(request->context, &progress);
    return true;
}

static bool check_outputs(const TuneRequest *request, const Settings *settings, Error *error) {
    return save_check_distinct(request->output, request->state, error) &&
           (!request->output || save_check_program(request->output, settings, error)) &&
           (!request->state || save_check(request->state, ".yaml", settings, error));
}

static int by_number(const void *left, const void *right) {
    uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    return (a > b) - (a < b);
}

static Workload *take_workload(const TuneRequest *request) {
    if (!request->loaded)
        return NULL;
    Workload *workload = request->loaded->kernel.workload;
    request->loaded->kernel.workload = NULL;
    return workload;
}

static bool search(Tuning *tuning, Error *error) {
    const TuneRequest *request = tuning->request;
    Settings settings = *tuning->settings;
    TuneOptions options = {request->candidates, settings.jobs, settings.monitor.stop, on_event,
                           tuning};
    settings.monitor = (Monitor){0}; // a stop ends the search, and not the report on it
    TuneState state = {0};
    Generated best = {0};
    if ((!request->state || tune_state_read(&state, &tuning->job, request->state, error)) &&
        tune(&best, &state, &tuning->job, &options, error))
        tuning->report->best =
            generate_report(&best, take_workload(request),
                            request->output ? &tuning->judgement : NULL, &settings, error);
    if (!tuning->report->best)
        judgement_free(&tuning->judgement);
    program_free(&best.program);
    ARRAY_FREE(state.unfinished);
    return tuning->report->best;
}

TuneReport *tune_job(const TuneRequest *request, const Settings *settings, Error *error) {
    SearchOptions each = settings_search(settings, TUNE_SEARCH);
    TuneReport *report = REPORT_NEW(TuneReport, &type);
    Tuning tuning = {.request = request,
                     .settings = settings,
                     .job = {settings_target(settings), settings->plan, each.seed, each.effort,
                             request->shard, request->shard_count,
                             request->loaded ? &tuning.passes : NULL},
                     .report = report};
    PlanUse use = request->loaded ? PLAN_FOR_PROGRAMS : PLAN_FOR_WALKS;
    if (!settings_check_plan(settings, use, error) || !check_outputs(request, settings, error) ||
        (request->loaded && !pass_search_start(&tuning.passes, request->loaded, settings, error)) ||
        !search(&tuning, error)) {
        report_free(&report->base);
        return NULL;
    }
    report->best->output = request->output;
    if (report->finished.count)
        qsort(report->finished.items, report->finished.count, sizeof(uint32_t), by_number);
    return report;
}
