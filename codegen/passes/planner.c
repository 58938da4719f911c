#include "codegen/passes/planner.h"

#include "support/parallel.h"

#include <math.h>

enum {
    // Trials that search; fixed, so that the result does not depend on the threads. Trials that
    // do not search go one by one, as they are few and each says what to try next.
    AT_ONCE = 2,
    // The best few get a longer search, of a tenth of a second at most, to tell them apart.
    FINALISTS = 3,
    FINAL_EFFORT = 2000000,
    LEAST_SWEEPS = 10, // that the back end's fewest attempts cost
};

// By this much, brief schedules of equally good plans differ.
static const double NOISE = 0.005;
// A trial that could gain no more than this is not worth its time, nor are the neighbours of one
// that has.
static const double LEAST_GAIN = 0.002;
// What is left to win back falls with this power of the sweeps: sixteen times as many halve it.
static const double DECAY = 0.25;

typedef struct {
    const PlanSpace *space;
    const SearchOptions *search;
    uint64_t effort; // of the trials at hand
    PlanTrial *batch[FINALISTS];
    Error errors[FINALISTS];
    size_t count;
} TrialBatch;

static bool has_finals(const PlanSpace *space) {
    return space->brief_effort && space->share_tried == 1;
}

static double expected_cycles(const TrialBatch *batch, const PlanTrial *trial, double measured) {
    const PlanSpace *space = batch->space;
    double left = 1;
    if (batch->effort && isfinite(measured)) {
        double operations = fmax(space->operations, 1);
        double tried = LEAST_SWEEPS + (double)batch->effort / (operations * space->share_tried);
        double real = LEAST_SWEEPS + (double)batch->search->effort / operations;
        left = fmin(1, pow(tried / real, DECAY));
    }
    double closable = fmin(fmax(measured - trial->bound, 0), CLOSABLE * trial->bound);
    // Where the finalists will have the real search, that decides.
    bool is_favoured =
        trial->is_favoured && !(has_finals(space) && batch->search->effort <= FINAL_EFFORT);
    return (measured - (1 - left) * closable) * (is_favoured ? 1 - NOISE : 1);
}

static void run_trial(void *context, size_t index, unsigned worker) {
    (void)worker;
    TrialBatch *batch = context;
    PlanTrial *trial = batch->batch[index];
    SearchOptions brief = {
        batch->effort, batch->search->seed, 1, {.stop = batch->search->monitor.stop}};
    trial->schedules = 1;
    double measured =
        batch->space->measure(batch->space->context, trial, &brief, &batch->errors[index]);
    trial->cycles = expected_cycles(batch, trial, measured);
}

static bool was_tried(const PlanTrial *trial) {
    return trial->schedules > 0;
}

// Settles it. Null if none could do better than that.
static PlanTrial *take_most_promising(PlanTrials *trials, double to_beat) {
    PlanTrial *best = NULL;
    ARRAY_EACH (PlanTrial, trial, *trials)
        if (!trial->is_settled && (trial->bound < to_beat || isinf(to_beat)) &&
            (!best || trial->estimate < best->estimate))
            best = trial;
    if (best)
        best->is_settled = true;
    return best;
}

static void try_briefly(TrialBatch *batch, PlanTrials *trials, Error *error) {
    const PlanSpace *space = batch->space;
    const Monitor *monitor = &batch->search->monitor;
    double best = INFINITY;
    for (uint32_t spent = 0;;) {
        monitor_report(monitor, "planning", fmin((double)spent / space->most_schedules, 1));
        for (batch->count = 0; batch->count < (space->brief_effort ? AT_ONCE : 1); batch->count++)
            if (!(batch->batch[batch->count] =
                      take_most_promising(trials, best * (1 - LEAST_GAIN))))
                break;
        if (!batch->count)
            return;
        parallel_for(batch->count, batch->search->jobs, run_trial, batch);
        if (!spent) // why the most promising failed says the most, if all do
            *error = batch->errors[0];
        // Adding neighbours may move the trials.
        PlanTrial tried[AT_ONCE];
        const PlanTrial *winner = NULL;
        for (size_t i = 0; i < batch->count; i++) {
            tried[i] = *batch->batch[i];
            spent += tried[i].schedules;
            winner = tried[i].cycles < best * (1 - LEAST_GAIN) ? &tried[i] : winner;
            best = fmin(best, tried[i].cycles);
        }
        if (isfinite(best) && (spent >= space->most_schedules || monitor_is_stopped(monitor)))
            return;
        for (size_t i = 0; i < batch->count; i++)
            space->add_neighbours(space->context, tried[i], &tried[i] == winner, trials);
    }
}

// Keeps those that fitted, each plan once. Of two as good, the earlier stays ahead.
static void rank(PlanTrials *trials) {
    size_t kept = 0;
    for (size_t i = 0; i < trials->count; i++) {
        PlanTrial trial = trials->items[i];
        bool is_new = was_tried(&trial) && isfinite(trial.cycles);
        for (size_t other = 0; is_new && other < kept; other++)
            is_new = !plans_equal(&trials->items[other].plan, &trial.plan);
        if (!is_new)
            continue;
        size_t at = kept++;
        for (; at && trials->items[at - 1].cycles > trial.cycles; at--)
            trials->items[at] = trials->items[at - 1];
        trials->items[at] = trial;
    }
    trials->count = kept;
}

static void try_finalists(TrialBatch *batch, PlanTrials *trials) {
    const PlanSpace *space = batch->space;
    batch->effort = MIN(batch->search->effort, FINAL_EFFORT);
    if (!has_finals(space) || batch->effort <= space->brief_effort)
        return;
    double within_reach = trials->items[0].cycles * (1 + 3 * NOISE);
    for (batch->count = 0; batch->count < MIN(trials->count, FINALISTS) &&
                           trials->items[batch->count].cycles < within_reach;
         batch->count++)
        batch->batch[batch->count] = &trials->items[batch->count];
    if (batch->count < 2)
        return;
    monitor_report(&batch->search->monitor, "planning", 1);
    parallel_for(batch->count, batch->search->jobs, run_trial, batch);
    // What was only tried briefly stays behind them.
    PlanTrials finalists = {trials->items, batch->count, batch->count};
    rank(&finalists);
}

bool planner_rank(PlanTrials *trials, const PlanSpace *space, const SearchOptions *search,
                  Error *error) {
    TrialBatch batch = {space, search, .effort = space->brief_effort};
    try_briefly(&batch, trials, error);
    rank(trials);
    if (trials->count && !monitor_is_stopped(&search->monitor))
        try_finalists(&batch, trials);
    return trials->count;
}
