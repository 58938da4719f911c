#include "api/generate/tune.h"

#include "codegen/front/treewalk/trials.h"
#include "support/guard.h"
#include "support/parallel.h"
#include "support/random.h"

#include <pthread.h>

enum {
    SCREENING = 16, // a candidate first gets this fraction of the effort
    BASE_PLANS = 3,
};

typedef struct {
    const TuneJob *job;
    const TuneOptions *options;
    RankedPlans bases;
    pthread_mutex_t lock; // of all below
    TuneState *state;
    size_t unclaimed; // how many of the state's unfinished candidates, from the first
    Generated *best;
    bool has_failed;
    Error *error;
} Tuner;

static void vary(uint32_t *choice, uint32_t given, uint32_t spread, Random *random) {
    if (given != OPEN)
        return;
    int64_t step = (int64_t)random_below(random, spread + 1) - random_below(random, spread + 1);
    *choice = (uint32_t)MIN(MAX(0, *choice + step), MAX_COUNT);
}

// Candidate 0 is the planner's own.
static Plan candidate_plan(const Tuner *tuner, uint32_t candidate) {
    Random random = {tuner->job->seed << 32 | candidate};
    const Plan *given = &tuner->job->given;
    if (!candidate)
        return tuner->bases.items[0].plan;
    size_t bases = random_one_in(&random, 8) ? MIN(tuner->bases.count, BASE_PLANS) : 1;
    Plan plan = tuner->bases.items[random_below(&random, bases)].plan;
    vary(&plan.stagger, given->stagger, plan.stagger / 8 + 1, &random);
    vary(&plan.immediates, given->immediates, plan.immediates / 3 + 1, &random);
    vary(&plan.load_immediates, given->load_immediates, 2, &random);
    if (plan.flow_relief || random_one_in(&random, 4))
        vary(&plan.flow_relief, given->flow_relief, plan.flow_relief / 4 + 4, &random);
    if (plan.memory_broadcasts)
        vary(&plan.memory_broadcasts, given->memory_broadcasts, 4, &random);
    if (plan.constant_search)
        vary(&plan.select_broadcasts, given->select_broadcasts, 4, &random);
    if (plan.picked_children)
        vary(&plan.picked_children, given->picked_children, plan.picked_children / 4 + 1, &random);
    if (plan.picked_pointers && plan.picked_pointers < shape_groups(tuner->job->target.shape))
        vary(&plan.picked_pointers, given->picked_pointers, 2, &random);
    // The planner leaves the stores a margin, which a long search can do without. The loads that
    // one more scattered record frees then go to broadcasts, and the selects that those free to it.
    if (plan.picked_pointers && plan.scattered_records && given->scattered_records == OPEN &&
        given->memory_broadcasts == OPEN && given->select_broadcasts == OPEN &&
        random_one_in(&random, 2)) {
        uint32_t moved = MIN(plan.select_broadcasts, 1 + random_below(&random, 4));
        plan.scattered_records++;
        plan.memory_broadcasts += moved;
        plan.select_broadcasts -= moved;
    } else if (!plan.picked_pointers && (plan.scattered_records || plan.early_records)) {
        vary(&plan.scattered_records, given->scattered_records, plan.scattered_records / 4 + 1,
             &random);
        vary(&plan.early_records, given->early_records, plan.early_records / 4 + 2, &random);
    }
    if (plan.groups_in_flight < shape_groups(tuner->job->target.shape) && plan.groups_in_flight > 4)
        vary(&plan.groups_in_flight, given->groups_in_flight, plan.groups_in_flight / 4, &random);
    return plan;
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
    Plan plan = passes ? plan_open() : candidate_plan(tuner, candidate);
    if (passes ? !pass_search_make(passes, generated, candidate, &search, error)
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
    bool is_ready =
        (job->passes ||
         (generate_accepts(job->target.shape, error) &&
          rank_by_trials(&tuner.bases, &job->target, &job->given,
                         &(SearchOptions){job->effort, .jobs = options->jobs}, error))) &&
        make_incumbent(&tuner);
    if (is_ready) {
        unsigned workers = parallel_workers(SIZE_MAX, options->jobs);
        parallel_for(workers, workers, work, &tuner);
    }
    ARRAY_FREE(tuner.bases);
    return is_ready && !tuner.has_failed;
}
