#include "api/check/check.h"

#include "api/generate/job.h"
#include "api/score.h"
#include "judge/workloads/walk.h"
#include "support/parallel.h"

#include <fnmatch.h>

const char *const outcome_names[OUTCOME_COUNT] = {
    "skipped", "ok", "faster", "new", "slower", "wrong", "error",
};

typedef struct {
    CheckReport *report;
    const Settings *settings;
    ARRAY(size_t) chosen;
} Checking;

static bool obtain(Loaded *loaded, const ListEntry *entry, Settings *settings, Error *error) {
    if (entry->program)
        return load_file(loaded, entry->program, settings, error);
    Target target = settings_target(settings);
    SearchOptions search = settings_search(settings, GENERATE_SEARCH);
    search.seed = 0; // the entry's is for its inputs
    Generated generated;
    return generate_kernel(&generated, &target, &settings->plan, &search, error) &&
           load_program(loaded, &generated.program, entry->name, settings, error);
}

static CheckOutcome compare(const ListEntry *entry, uint64_t cycles) {
    if (!entry->figure)
        return OUTCOME_NEW;
    if (cycles == entry->cycles)
        return OUTCOME_SAME;
    return cycles < entry->cycles ? OUTCOME_FASTER : OUTCOME_SLOWER;
}

// A figure is for the shape that its entry names. Only if it is met to the cycle is it taken to be
// for the file's own.
static void check_shape(Measurement *measurement, const ListEntry *entry,
                        const Workload *workload) {
    measurement->shape = workload->shape;
    measurement->lacks_shape =
        workload->is_tree_walk && !shape_equal(workload->shape, entry->settings.shape);
    if (!measurement->lacks_shape)
        return;
    text_add(&measurement->reason, "the file is for ");
    shape_format(&measurement->reason, workload->shape);
    if (measurement->outcome == OUTCOME_SAME || measurement->outcome == OUTCOME_NEW)
        return;
    measurement->outcome = OUTCOME_WRONG;
    measurement->lacks_shape = false;
    text_add(&measurement->reason, ", but the figure is for ");
    shape_format(&measurement->reason, entry->settings.shape);
    text_add(&measurement->reason, "; an entry must name any other shape");
}

static void record(Measurement *measurement, const ListEntry *entry, const ScoreReport *score) {
    const Judgement *judgement = &score->judgement;
    measurement->contract = judgement->contract;
    measurement->proof = judgement_proof_name(judgement);
    if (!judgement->score.correct) {
        measurement->outcome = OUTCOME_WRONG;
        judgement_format_failure(&measurement->reason, &score->loaded->kernel, judgement);
        return;
    }
    measurement->cycles = judgement->first_cycles;
    measurement->outcome = compare(entry, measurement->cycles);
    judgement_format_grounds(&measurement->grounds, judgement);
    check_shape(measurement, entry, score->loaded->kernel.workload);
    measurement->is_proved = has_cycles(measurement->outcome) && judgement_is_proved(judgement);
}

static Settings entry_settings(const Checking *checking, const ListEntry *entry) {
    const Settings *shared = checking->settings;
    Settings settings = entry->settings;
    settings.jobs = checking->chosen.count == 1 ? shared->jobs : 1;
    settings.monitor.stop = shared->monitor.stop;
    if (entry->program && shared->given & ~settings.given & GIVEN(REFERENCE)) {
        settings.reference = shared->reference;
        settings.given |= GIVEN(REFERENCE);
    }
    return settings;
}

static void measure(void *context, size_t index, unsigned worker) {
    (void)worker;
    const Checking *checking = context;
    size_t number = checking->chosen.items[index];
    const ListEntry *entry = &checking->report->list->entries.items[number];
    Measurement *measurement = &checking->report->measurements[number];
    Settings settings = entry_settings(checking, entry);
    Loaded loaded = {0};
    Error error;
    ScoreReport *score =
        obtain(&loaded, entry, &settings, &error) ? score_job(&loaded, &settings, &error) : NULL;
    if (score) {
        record(measurement, entry, score);
        report_free(&score->base);
    } else {
        measurement->outcome = OUTCOME_ERROR;
        measurement->contract =
            settings_contract(&settings, entry->program ? CONTRACT_VALUES : CONTRACT_EXACT);
        error_format(&measurement->reason, &error, "");
    }
    loaded_free(&loaded);
}

static void settle_status(CheckReport *report) {
    report->base.status = STATUS_OK;
    for (CheckOutcome outcome = 0; outcome < OUTCOME_COUNT; outcome++)
        if (report->counts[outcome] && !check_passes(report, outcome))
            report->base.status = outcome == OUTCOME_ERROR ? STATUS_ERROR : STATUS_WRONG;
}

static void release(Report *base) {
    CheckReport *report = (CheckReport *)base;
    for (size_t i = 0; i < report->list->entries.count; i++) {
        text_free(&report->measurements[i].grounds);
        text_free(&report->measurements[i].reason);
    }
    memory_free(report->measurements);
}

static const ReportType type = {check_report_text, check_report_json, NULL, release};

CheckReport *check_job(const RegressionList *list, const char *pattern, const Settings *settings,
                       Error *error) {
    Checking checking = {.settings = settings};
    for (size_t i = 0; i < list->entries.count; i++)
        if (fnmatch(pattern, list->entries.items[i].name, 0) == 0)
            ARRAY_PUSH(checking.chosen, i);
    if (!checking.chosen.count) {
        error_set(error, "no entry's name matches '%s'", pattern);
        return NULL;
    }
    CheckReport *report = checking.report = REPORT_NEW(CheckReport, &type);
    report->list = list;
    report->measurements = NEW(Measurement, list->entries.count);
    report->measured = checking.chosen.count;
    parallel_for(checking.chosen.count, settings->jobs, measure, &checking);
    ARRAY_EACH (const size_t, number, checking.chosen)
        report->counts[report->measurements[*number].outcome]++;
    ARRAY_FREE(checking.chosen);
    settle_status(report);
    return report;
}

bool check_update(CheckReport *report, Error *error) {
    size_t count = report->list->entries.count;
    EntryUpdate *updates = NEW(EntryUpdate, count);
    bool has_news = false;
    for (size_t i = 0; i < count; i++) {
        const Measurement *measurement = &report->measurements[i];
        updates[i] = (EntryUpdate){.has_cycles = measurement->outcome == OUTCOME_FASTER ||
                                                 measurement->outcome == OUTCOME_NEW,
                                   .has_shape = measurement->lacks_shape,
                                   .cycles = measurement->cycles,
                                   .shape = measurement->shape};
        has_news |= updates[i].has_cycles || updates[i].has_shape;
    }
    report->is_updated = has_news && regression_rewrite(report->list, updates, error);
    memory_free(updates);
    settle_status(report);
    return report->is_updated == has_news;
}
