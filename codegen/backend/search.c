#include "codegen/backend/search.h"

#include "codegen/backend/pressure.h"
#include "codegen/backend/priority.h"
#include "support/parallel.h"

enum {
    CHAINS = 2,            // fixed, so that the result does not depend on the threads
    WIDEST_WINDOW = 4096,  // of the scheduler; a wider one gains nothing, and holds more scratch
    EPOCH_SWEEPS = 128,    // between meetings of the chains
    LONG_SWEEPS = 1024,    // of each chain, in a search that has time for the last cycles alone
    ALLOCATION_SWEEPS = 6, // what an allocation costs
    MOST_MISFITS = 3,      // in a row, before the window narrows
    LATE_CYCLES = 6,       // before the end of the best schedule, from which work counts as late
    TOLERANCE = 30,        // of lateness, by which a step may lose and still be taken
    LARGE_NODES = 200000,  // of a graph on which trying every window in vain would take seconds
    THREADED_NODES = 1000, // fewer are not worth a thread
    // A long search goes in turns. Whole sweeps settle which groups overlap, and the rest of a turn
    // is for the last cycles alone.
    TURN_EPOCHS = 14,
    WHOLE_EPOCHS = 3,
    // Cycles before an idle one, in which the cause of it mostly lies.
    LEAST_LEAD = 40,
    MOST_LEAD = 200,
    // Under pressure:
    NEAR_BOUND = 4, // cycles, beyond the bound, that the best schedules take
    SPARE_PART = 9, // of scratch: for allocation's holes, and for what the estimate misses
    WEIGHT_UNIT = 64,
    FIRST_WEIGHT = 6,       // so light that time comes first, until a schedule fails to fit
    WEIGHT_GROWTH_PART = 4, // for each epoch in which it does not
};

static const char STAGE[] = "scheduling";

// One line of the search. Chains share nothing between meetings, so their threads take no lock.
typedef struct SearchChain {
    const Graph *graph;
    const Machine *machine;
    Scheduler *scheduler;
    Ranker ranker;
    Schedule base;  // a forward one, from which each step starts
    Schedule trial; // of the last sweep
    uint32_t window, misfits;
    uint32_t peak_live; // of the last allocation
    uint32_t bound;
    uint32_t excess_weight; // of the words beyond the pressure's limit, in lateness
    Pressure pressure;      // if the chain keeps within scratch by that, and not by a narrow window
    const Monitor *monitor; // only asked whether to stop
    int64_t sweeps_left;
    uint32_t shortest; // the cycles of the shortest schedule that any chain is known to have fitted
    Solution best;     // this chain's
    // A chain may search only the end of another's schedule.
    struct SearchChain *whole;
    const Suffix *suffix;
    uint32_t last_cycles; // to which the next epoch keeps, or 0
} SearchChain;

void solution_free(Solution *solution) {
    schedule_free(&solution->schedule);
    allocation_free(&solution->allocation);
}

// Keeps the trial if it is the shortest yet. False if it was, but did not fit.
static bool keep_if_shortest(SearchChain *chain) {
    if (chain->trial.cycles >= chain->shortest)
        return true;
    if (chain->whole) {
        suffix_join(chain->suffix, &chain->trial, &chain->whole->trial);
        bool fits = keep_if_shortest(chain->whole);
        chain->shortest = chain->whole->shortest - chain->suffix->prefix.cycles;
        return fits;
    }
    Allocation allocation;
    bool fits = allocate(&allocation, chain->graph, &chain->trial, chain->machine->scratch_words);
    chain->peak_live = allocation.peak_live;
    chain->sweeps_left -= ALLOCATION_SWEEPS;
    if (!fits) {
        allocation_free(&allocation);
        return false;
    }
    allocation_free(&chain->best.allocation);
    chain->best.allocation = allocation;
    schedule_copy(&chain->best.schedule, &chain->trial);
    chain->shortest = chain->trial.cycles;
    return true;
}

static void run_reversed(SearchChain *chain, const Schedule *from, Nudge nudge) {
    scheduler_run(chain->scheduler, ranker_reverse(&chain->ranker, from, nudge), !from->direction,
                  chain->window, &chain->trial);
    chain->sweeps_left--;
}

// Whether the order of the hints, followed as closely as can be, fits in scratch.
static bool narrowest_fits(SearchChain *chain, const NodeId *hinted) {
    scheduler_run(chain->scheduler, hinted, FORWARD, 1, &chain->trial);
    Allocation allocation;
    bool fits = allocate(&allocation, chain->graph, &chain->trial, chain->machine->scratch_words);
    chain->peak_live = allocation.peak_live;
    allocation_free(&allocation);
    return fits;
}

// Narrows the window until the order of the hints gives a schedule that fits.
static bool start(SearchChain *chain, const Monitor *monitor) {
    NodeId *hinted = graph_hinted_order(chain->graph);
    for (chain->window = MIN(chain->graph->count + 1, WIDEST_WINDOW);; chain->window /= 2) {
        monitor_report(monitor, STAGE, 0);
        scheduler_run(chain->scheduler, hinted, FORWARD, chain->window, &chain->base);
        run_reversed(chain, &chain->base, (Nudge){0});
        run_reversed(chain, &chain->trial, (Nudge){0});
        if (keep_if_shortest(chain))
            break;
        // A backward sweep starts nothing early, and the first sweep keeps closest to the hints.
        run_reversed(chain, &chain->base, (Nudge){0});
        if (keep_if_shortest(chain))
            break;
        schedule_copy(&chain->trial, &chain->base);
        if (keep_if_shortest(chain) || chain->window == 1)
            break;
        if (chain->window == WIDEST_WINDOW && chain->graph->count > LARGE_NODES &&
            !narrowest_fits(chain, hinted))
            break;
        // Each further window would take as long, so a stop goes straight to the narrowest.
        if (monitor_is_stopped(monitor))
            chain->window = 2;
    }
    memory_free(hinted);
    if (chain->trial.direction == FORWARD)
        schedule_copy(&chain->base, &chain->trial);
    return chain->shortest != UINT32_MAX;
}

// A forward sweep pushes all idle slots to the end, so the work that is left near the end shows how
// close a schedule is to losing a cycle. Under pressure, the shortest that has fitted may be far
// off.
static uint64_t lateness(const SearchChain *chain, const Schedule *schedule) {
    uint32_t end = chain->pressure.growth ? chain->bound + NEAR_BOUND : chain->shortest;
    uint32_t from = end - MIN(end, LATE_CYCLES);
    uint64_t sum = pressure_excess(&chain->pressure, schedule) * chain->excess_weight / WEIGHT_UNIT;
    for (size_t i = schedule->issues.count; i-- && schedule->issues.items[i].cycle > from;) {
        const Issue *issue = &schedule->issues.items[i];
        uint64_t weight = issue->engine == ENGINE_ALU ? lane_count(issue->lanes) : VLEN;
        sum += weight * (issue->cycle - from);
    }
    return sum;
}

static void take_unless_later(SearchChain *chain) {
    if (lateness(chain, &chain->trial) >
        lateness(chain, &chain->base) + random_below(&chain->ranker.random, TOLERANCE))
        return;
    Schedule was = chain->base;
    chain->base = chain->trial;
    chain->trial = was;
}

// It goes on whether or not its schedule fits, which is only tried at the end of an epoch.
static void step_under_pressure(SearchChain *chain, Nudge nudges[2]) {
    Random *random = &chain->ranker.random;
    nudges[0].growth = chain->pressure.growth;
    if (pressure_excess(&chain->pressure, &chain->base) && random_one_in(random, 2))
        nudges[0].squeeze = (int32_t)random_below(random, MOST_SQUEEZE);
    run_reversed(chain, &chain->base, nudges[0]);
    run_reversed(chain, &chain->trial, nudges[1]);
    take_unless_later(chain);
}

// A sweep backward and a sweep forward, one of them nudged.
static void step(SearchChain *chain) {
    Random *random = &chain->ranker.random;
    Nudge nudges[2] = {0};
    nudges[random_below(random, 2)] =
        ranker_draw_nudge(&chain->ranker, &chain->base, chain->machine);
    if (chain->pressure.growth) {
        step_under_pressure(chain, nudges);
        return;
    }
    run_reversed(chain, &chain->base, nudges[0]);
    if (!chain->misfits)
        keep_if_shortest(chain);
    run_reversed(chain, &chain->trial, nudges[1]);
    chain->misfits = keep_if_shortest(chain) ? 0 : chain->misfits + 1;
    if (chain->misfits == MOST_MISFITS) {
        chain->window -= chain->window / 4;
        chain->misfits = 0;
    } else if (!chain->misfits) {
        take_unless_later(chain);
    }
}

// Every chain goes on from the most promising one's schedule.
static void meet(SearchChain *chains) {
    uint32_t shortest = UINT32_MAX;
    for (unsigned i = 0; i < CHAINS; i++)
        shortest = MIN(shortest, chains[i].shortest);
    const SearchChain *leader = chains;
    for (SearchChain *chain = chains; chain < chains + CHAINS; chain++)
        chain->shortest = shortest;
    for (const SearchChain *chain = chains; chain < chains + CHAINS; chain++)
        if (chain->window && lateness(chain, &chain->base) < lateness(leader, &leader->base))
            leader = chain;
    for (SearchChain *chain = chains; chain < chains + CHAINS; chain++) {
        if (chain != leader) {
            schedule_copy(&chain->base, &leader->base);
            chain->window = leader->window;
        }
    }
}

static void chain_init(SearchChain *chain, const Graph *graph, const Machine *machine,
                       uint32_t bound, uint64_t seed) {
    *chain = (SearchChain){.graph = graph,
                           .machine = machine,
                           .scheduler = scheduler_new(graph, machine),
                           .bound = bound,
                           .shortest = UINT32_MAX};
    ranker_init(&chain->ranker, graph, seed);
}

// Leaves in `best` the better of it and the chain's own.
static void chain_finish(SearchChain *chain, Solution *best) {
    if (chain->best.allocation.addresses &&
        (!best->allocation.addresses || chain->best.schedule.cycles < best->schedule.cycles)) {
        solution_free(best);
        *best = chain->best;
    } else {
        solution_free(&chain->best);
    }
    scheduler_free(chain->scheduler);
    ranker_free(&chain->ranker);
    pressure_free(&chain->pressure);
    schedule_free(&chain->base);
    schedule_free(&chain->trial);
}

static bool goes_on(const SearchChain *chain) {
    return chain->sweeps_left > 0 && chain->shortest > chain->bound &&
           !monitor_is_stopped(chain->monitor);
}

// Spends what is left of the epoch on the last cycles alone.
static void search_suffix(SearchChain *whole) {
    Suffix suffix;
    Schedule base = {0};
    suffix_cut(&suffix, whole->graph, &whole->base, whole->last_cycles, &base);
    SearchChain part;
    uint32_t bound = whole->bound - MIN(whole->bound, suffix.prefix.cycles);
    chain_init(&part, &suffix.graph, whole->machine, bound, random_next(&whole->ranker.random));
    part.base = base;
    part.whole = whole;
    part.suffix = &suffix;
    part.window = whole->window;
    part.ranker.minds_all_engines = true;
    part.excess_weight = whole->excess_weight;
    part.pressure = pressure_of_suffix(&whole->pressure, &suffix);
    part.shortest = whole->shortest - MIN(whole->shortest, suffix.prefix.cycles);
    uint64_t swept = 0; // nodes
    while (goes_on(whole)) {
        step(&part);
        swept += 2 * (uint64_t)suffix.graph.count;
        whole->sweeps_left -= (int64_t)(swept / whole->graph->count);
        swept %= whole->graph->count;
    }
    suffix_join(&suffix, &part.base, &whole->base);
    chain_finish(&part, &whole->best);
    suffix_free(&suffix);
}

static void run_epoch(void *chains, size_t index, unsigned worker) {
    (void)worker;
    SearchChain *chain = (SearchChain *)chains + index;
    if (chain->last_cycles)
        search_suffix(chain);
    while (goes_on(chain))
        step(chain);
    if (chain->pressure.growth) {
        schedule_copy(&chain->trial, &chain->base);
        keep_if_shortest(chain);
    }
}

// How many of the last cycles an epoch keeps to, or 0 for all. They start some way before a cycle
// that leaves lanes idle.
static uint32_t draw_last_cycles(SearchChain *chain) {
    uint32_t cycles = chain->base.cycles;
    uint32_t length = cycles - ranker_draw_idle_cycle(&chain->ranker, &chain->base, chain->machine);
    length += LEAST_LEAD + random_below(&chain->ranker.random, MOST_LEAD - LEAST_LEAD);
    return length < cycles - cycles / 4 ? length : 0;
}

// Starts again from the widest window.
static void start_under_pressure(SearchChain *chains) {
    NodeId *hinted = graph_hinted_order(chains->graph);
    chains->window = WIDEST_WINDOW;
    scheduler_run(chains->scheduler, hinted, FORWARD, chains->window, &chains->base);
    memory_free(hinted);
    int32_t words = (int32_t)chains->machine->scratch_words;
    for (unsigned i = 0; i < CHAINS; i++) {
        chains[i].pressure = pressure_of(chains->graph, &chains->base, words - words / SPARE_PART);
        chains[i].excess_weight = FIRST_WEIGHT;
    }
}

// Scratch counts for more for as long as the base does not fit.
static void weigh_excess(SearchChain *chain) {
    if (chain->base.cycles < chain->shortest)
        chain->excess_weight += chain->excess_weight / WEIGHT_GROWTH_PART + 1;
    else
        chain->excess_weight = FIRST_WEIGHT;
}

static uint64_t sweeps_of_each(uint64_t effort, uint64_t nodes) {
    return effort / CHAINS / (nodes + 1);
}

bool search_is_long(uint64_t effort, uint64_t operations) {
    return sweeps_of_each(effort, operations) >= LONG_SWEEPS;
}

static void improve(SearchChain *chains, const SearchOptions *options) {
    const Graph *graph = chains->graph;
    uint64_t sweeps = sweeps_of_each(options->effort, graph->count);
    uint64_t all_sweeps = sweeps;
    bool is_long = search_is_long(options->effort, graph->count);
    if (is_long && graph->ir->saves_scratch)
        start_under_pressure(chains);
    meet(chains);
    while (sweeps && chains->shortest > chains->bound && !monitor_is_stopped(&options->monitor)) {
        uint64_t epoch = MIN(sweeps, EPOCH_SWEEPS);
        bool keeps_to_end =
            is_long && (all_sweeps - sweeps) / EPOCH_SWEEPS % TURN_EPOCHS >= WHOLE_EPOCHS;
        sweeps -= epoch;
        for (unsigned i = 0; i < CHAINS; i++) {
            chains[i].last_cycles = keeps_to_end ? draw_last_cycles(&chains[i]) : 0;
            chains[i].ranker.minds_all_engines = is_long;
            chains[i].sweeps_left = (int64_t)epoch;
            chains[i].monitor = &options->monitor;
        }
        parallel_for(CHAINS, graph->count < THREADED_NODES ? 1 : options->jobs, run_epoch, chains);
        monitor_report(&options->monitor, STAGE, 1 - (double)sweeps / (double)all_sweeps);
        meet(chains);
        for (unsigned i = 0; i < CHAINS; i++)
            weigh_excess(&chains[i]);
    }
}

bool search(Solution *best, const Graph *graph, const Machine *machine,
            const SearchOptions *options, uint32_t bound, Error *error) {
    SearchChain chains[CHAINS] = {0};
    Random seeds = {options->seed};
    chain_init(chains, graph, machine, bound, random_next(&seeds));
    bool fits = start(chains, &options->monitor);
    if (!fits) {
        error_raise(error, ERROR_NO_FIT,
                    "scratch is too small: %u words are live at once, which do not fit in %u",
                    chains->peak_live, machine->scratch_words);
    } else if (options->effort / CHAINS > graph->count) {
        for (unsigned i = 1; i < CHAINS; i++)
            chain_init(&chains[i], graph, machine, bound, random_next(&seeds));
        improve(chains, options);
    }
    *best = (Solution){0};
    for (unsigned i = 0; i < CHAINS; i++)
        chain_finish(&chains[i], best);
    return fits;
}
