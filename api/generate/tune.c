#include "api/generate/tune.h"

#include "codegen/front/treewalk/plans.h"
#include "support/guard.h"
#include "support/parallel.h"
#include "support/random.h"

#include <pthread.h>

enum {
    SCREENING = 16, // a candidate first gets this fraction of the effort
    BASE_PLANS = 3,
    OTHER_BASE_ODDS = 8, // one candidate in so many may start from another than the best
};

typedef struct {
    const TuneJob *job;
    const TuneOptions *options;
    PlanTrials bases;
    pthread_mutex_t lock; // of all below
    TuneState *state;
    size_t unclaimed; // how many of the state's unfinished candidates, from the first
    Generated *best;
    bool has_failed;
    Error *error;
} Tuner;

// Candidate 0 is the planner's own.
static Plan candidate_plan(const Tuner *tuner, uint32_t candidate) {
    Random random = {tuner->job->seed << 32 | candidate};
    if (!candidate)
        return tuner->bases.items[0].plan;
    size_t bases =
        random_one_in(&random, OTHER_BASE_ODDS) ? MIN(tuner->bases.count, BASE_PLANS) : 1;
    return plan_vary(tuner->bases.items[random_below(&random, bases)].plan, &tuner->job->given,
                     &random);
}

static bool is_stopped(const Tuner *tuner) {
    return tuner->options->stop && *tuner->options->stop;
}

// A search that was cut short could not be made again, so it gives no kernel.
static bool make(const Tuner *tuner, Generated *generated, uint32_t candidate, uint64_t effort,
                 bool may_stop, Error *error) {
    SearchOptions search = {effort,
                            tuner->job->seed + candidate,
                            may_stop ? 1 : tuner->options->jobs,
                            {.stop = may_stop ? tuner->options->stop : NULL}};
    const PassSearch *passes = tuner->job->passes;
    Plan plan = candidate_plan(tuner, candidate);
    if (passes ? !pass_search_make(passes, generated, &plan, &search, error)
               : !generate_kernel(generated, &tuner->job->target, &plan, &search, error))
        return false;
    if (!may_stop || !is_stopped(tuner))
        return true;
    program_free(&generated->program);
    return false;
}

static bool claim(Tuner *tuner, uint32_t *candidate) {
    TuneState *state = tuner->state;
    Deferred held;
    guard_lock(&held, &tuner->lock);
    uint64_t fresh = (uint64_t)state->next * tuner->job->shard_count + tuner->job->shard;
    bool is_claimed = !tuner->has_failed && !is_stopped(tuner) &&
                      (tuner->unclaimed || fresh < tuner->options->candidates);
    if (is_claimed && tuner->unclaimed) {
        *candidate = state->unfinished.items[--tuner->unclaimed];
    } else if (is_claimed) {
        *candidate = (uint32_t)fresh;
        state->next++;
        ARRAY_PUSH(state->unfinished, *candidate);
    }
    guard_unlock(&held);
    return is_claimed;
}

// Takes over the kernel. Returns whether a longer search of the same candidate might win.
static bool offer(Tuner *tuner, Generated *generated, uint32_t candidate, uint64_t effort) {
    TuneState *state = tuner->state;
    Deferred held;
    guard_lock(&held, &tuner->lock);
    bool is_promising = generated->cycles <= state->cycles + 1 + state->cycles / 1000 &&
                        generated->bound.cycles < state->cycles;
    if (generated->cycles < state->cycles) {
        program_free(&tuner->best->program);
        *tuner->best = *generated;
        state->cycles = (uint32_t)generated->cycles;
        state->candidate = candidate;
        state->effort = effort;
        TuneEvent event = {state, TUNE_UNFINISHED, tuner->best};
        tuner->has_failed = tuner->has_failed ||
                            !tuner->options->report(tuner->options->context, &event, tuner->error);
    } else {
        program_free(&generated->program);
    }
    guard_unlock(&held);
    return is_promising;
}

static void finish(Tuner *tuner, uint32_t candidate) {
    TuneState *state = tuner->state;
    Deferred held;
    guard_lock(&held, &tuner->lock);
    uint32_t *entry = state->unfinished.items + tuner->unclaimed;
    while (*entry != candidate)
        entry++;
    *entry = state->unfinished.items[--state->unfinished.count];
    TuneEvent event = {state, candidate, NULL};
    tuner->has_failed =
        tuner->has_failed || !tuner->options->report(tuner->options->context, &event, tuner->error);
    guard_unlock(&held);
}

static uint64_t screening_effort(const TuneJob *job) {
    return job->effort / SCREENING / EFFORT_UNIT * EFFORT_UNIT;
}

static void work(void *context, size_t index, unsigned worker) {
    (void)index, (void)worker;
    Tuner *tuner = context;
    const uint64_t efforts[] = {screening_effort(tuner->job), tuner->job->effort};
    for (uint32_t candidate; claim(tuner, &candidate);) {
        Generated generated;
        Error ignored; // a variation need not fit
        for (size_t i = 0; i < COUNT_OF(efforts); i++)
            if (!make(tuner, &generated, candidate, efforts[i], true, &ignored) ||
                !offer(tuner, &generated, candidate, efforts[i]))
                break;
        if (!is_stopped(tuner))
            finish(tuner, candidate);
    }
}

// The saved best, or else the planner's plan with no search to speak of.
static bool make_incumbent(Tuner *tuner) {
    TuneState *state = tuner->state;
    if (!make(tuner, tuner->best, state->candidate, state->effort, false, tuner->error))
        return false;
    state->cycles = (uint32_t)tuner->best->cycles;
    TuneEvent event = {state, TUNE_UNFINISHED, tuner->best};
    return tuner->options->report(tuner->options->context, &event, tuner->error);
}

bool tune(Generated *best, TuneState *state, const TuneJob *job, const TuneOptions *options,
          Error *error) {
    *best = (Generated){0};
    Tuner tuner = {.job = job,
                   .options = options,
                   .lock = PTHREAD_MUTEX_INITIALIZER,
                   .state = state,
                   .unclaimed = state->unfinished.count,
                   .best = best,
                   .error = error};
    if (job->passes)
        ARRAY_PUSH(tuner.bases, (PlanTrial){.plan = job->passes->base});
    bool is_ready =
        (job->passes ||
         (generate_accepts(job->target.shape, error) &&
          rank_walk_plans(&tuner.bases, &job->target, &job->given,
                          &(SearchOptions){job->effort, .jobs = options->jobs}, error))) &&
        make_incumbent(&tuner);
    if (is_ready) {
        unsigned workers = parallel_workers(SIZE_MAX, options->jobs);
        parallel_for(workers, workers, work, &tuner);
    }
    ARRAY_FREE(tuner.bases);
    return is_ready && !tuner.has_failed;
}
