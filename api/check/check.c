#include "api/check/check.h"

#include "judge/workloads/walk.h"
#include "support/parallel.h"

#include <fnmatch.h>
#include <inttypes.h>

const char *const outcome_names[OUTCOME_COUNT] = {
    "skipped", "ok", "faster", "new", "slower", "wrong", "error",
};

typedef struct {
    const RegressionList *list;
    ARRAY(size_t) chosen;
    Measurement *measurements;
    unsigned jobs_each;
} Batch;

static bool generate(Kernel *kernel, const Entry *entry, unsigned jobs, Error *error) {
    Target target = {entry->load.shape, entry->score.contract, entry->load.machine};
    SearchOptions search = entry->search;
    search.jobs = jobs;

    Generated generated;
    if (!generate_kernel(&generated, &target, &entry->plan, &search, error))
        return false;
    *kernel = (Kernel){.program = generated.program,
                       .machine = target.machine,
                       .workload = walk_workload(target.shape)};
    return true;
}

static bool obtain(Kernel *kernel, const Entry *entry, unsigned jobs, Error *error) {
    LoadOptions load = entry->load;
    load.jobs = jobs;
    return entry->program ? kernel_load(kernel, entry->program, &load, error)
                          : generate(kernel, entry, jobs, error);
}

static Outcome compare(const Entry *entry, uint64_t cycles) {
    if (!entry->figure)
        return OUTCOME_NEW;
    if (cycles == entry->cycles)
        return OUTCOME_SAME;
    return cycles < entry->cycles ? OUTCOME_FASTER : OUTCOME_SLOWER;
}

static bool measure(Measurement *measurement, const Entry *entry, unsigned jobs, Error *error) {
    Kernel kernel;
    if (!obtain(&kernel, entry, jobs, error))
        return false;
    ScoreOptions options = entry->score;
    options.jobs = jobs;
    Score score;
    bool ok =
        score_program(&kernel.program, &kernel.machine, kernel.workload, &options, &score, error);
    if (ok && score.correct) {
        measurement->cycles = score.cycles;
        measurement->outcome = compare(entry, score.cycles);
    } else if (ok) {
        measurement->outcome = OUTCOME_WRONG;
        text_printf(&measurement->reason, "with --seed %" PRIu64 "%s: ", score.worst.seed,
                    score.worst.wide ? " --wide" : "");
        score_format_failure(&measurement->reason, &kernel.program, kernel.workload, &score);
    }
    kernel_free(&kernel);
    return ok;
}

static void measure_chosen(void *context, size_t index, unsigned worker) {
    (void)worker;
    const Batch *batch = context;
    size_t number = batch->chosen.items[index];
    Measurement *measurement = &batch->measurements[number];
    Error error;
    if (!measure(measurement, &batch->list->entries.items[number], batch->jobs_each, &error)) {
        measurement->outcome = OUTCOME_ERROR;
        text_add(&measurement->reason, error.message);
    }
}

Measurement *regression_measure(const RegressionList *list, const char *pattern, unsigned jobs) {
    Batch batch = {.list = list, .measurements = NEW(Measurement, list->entries.count)};
    for (size_t i = 0; i < list->entries.count; i++)
        if (fnmatch(pattern, list->entries.items[i].name, 0) == 0)
            ARRAY_PUSH(batch.chosen, i);
    batch.jobs_each = batch.chosen.count == 1 ? jobs : 1;
    parallel_for(batch.chosen.count, jobs, measure_chosen, &batch);
    ARRAY_FREE(batch.chosen);
    return batch.measurements;
}

void measurements_free(Measurement *measurements, size_t count) {
    for (size_t i = 0; i < count; i++)
        text_free(&measurements[i].reason);
    memory_free(measurements);
}
