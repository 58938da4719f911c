#include "codegen/search.h"

#include "support/parallel.h"
#include "support/random.h"

#include <stdio.h>
#include <string.h>
static int P(const char *n, int d) {
    const char *v = getenv(n);
    return v ? atoi(v) : d;
}

enum { CHAINS = 2, WIDEST_WINDOW = 1 << 14, KEYS_PER_CYCLE = 4, MAX_NOISE = 256 };

typedef struct {
    const Graph *graph;
    const Machine *machine;
    uint32_t bound;
    uint64_t passes;
    struct Chain *chains;
} Search;

// One line of the search. Chains share nothing while they run.
typedef struct Chain {
    Scheduler *scheduler;
    NodeId *order;
    uint32_t *keys;
    Schedule current;
    uint32_t window;
    Random random;
    Solution best; // has no addresses until something fits
} Chain;

void solution_free(Solution *solution) {
    schedule_free(&solution->schedule);
    allocation_free(&solution->allocation);
}

// The order in which a pass from the other end meets the nodes, each moved by up to `noise`.
static void reverse_order(Chain *chain, const Schedule *schedule, uint32_t noise) {
    const Issue *issues = schedule->issues.items;
    uint32_t key_count = schedule->cycles * KEYS_PER_CYCLE + MAX_NOISE;
    uint32_t *first = NEW(uint32_t, key_count + 1);
    for (size_t i = 0; i < schedule->issues.count; i++) {
        uint32_t key = (schedule->cycles - 1 - issues[i].cycle) * KEYS_PER_CYCLE;
        key += random_below(&chain->random, noise + 1);
        chain->keys[issues[i].node] = key;
        first[key + 1] += issues[i].completes;
    }
    for (uint32_t key = 0; key < key_count; key++)
        first[key + 1] += first[key];
    for (size_t i = schedule->issues.count; i--;)
        if (issues[i].completes)
            chain->order[first[chain->keys[issues[i].node]]++] = issues[i].node;
    free(first);
}

static void run_reversed(Chain *chain, uint32_t noise) {
    reverse_order(chain, &chain->current, noise);
    scheduler_run(chain->scheduler, chain->order, !chain->current.direction, chain->window,
                  &chain->current);
}

// Keeps the current schedule if it is the shortest yet. False if it was, but did not fit.
static bool consider(const Search *search, Chain *chain, uint32_t *peak_live) {
    Solution *best = &chain->best;
    if (best->allocation.addresses && best->schedule.cycles <= chain->current.cycles)
        return true;
    Allocation allocation;
    bool fits =
        allocate(&allocation, search->graph, &chain->current, search->machine->scratch_words);
    *peak_live = allocation.peak_live;
    if (P("V", 0))
        fprintf(stderr, "w=%u dir=%d cycles=%u peak=%u fits=%d\n", chain->window,
                chain->current.direction, chain->current.cycles, *peak_live, fits);
    if (!fits) {
        allocation_free(&allocation);
        return false;
    }
    allocation_free(&best->allocation);
    best->allocation = allocation;
    schedule_copy(&best->schedule, &chain->current);
    return true;
}

// Narrows the window until a schedule in the order of the hints fits.
static bool start(const Search *search, Chain *chain, Error *error) {
    NodeId *hinted = graph_hinted_order(search->graph);
    uint32_t peak_live = 0;
    for (chain->window = MIN(search->graph->count + 1, (uint32_t)P("W", 2048));;
         chain->window = chain->window * 2 / 3) {
        scheduler_run(chain->scheduler, hinted, FORWARD, chain->window, &chain->current);
        bool fits = consider(search, chain, &peak_live);
        run_reversed(chain, 0);
        if (consider(search, chain, &peak_live) && (fits || chain->best.allocation.addresses))
            break;
        if (chain->window == 1)
            break;
    }
    free(hinted);
    return chain->best.allocation.addresses ||
           error_set(error, "%u words are live at once, which do not fit in %u words of scratch",
                     peak_live, search->machine->scratch_words);
}

static void improve(void *context, size_t index, unsigned worker) {
    (void)worker;
    const Search *search = context;
    Chain *chain = &search->chains[index];
    uint32_t noise = P("N", 8), every = P("EV", 6);
    for (uint64_t pass = 0; pass < search->passes && chain->best.schedule.cycles > search->bound;
         pass++) {
        run_reversed(chain, random_one_in(&chain->random, every) ? noise : 0);
        uint32_t peak_live;
        if (P("V", 0) > 1)
            fprintf(stderr, "%u ", chain->current.cycles);
        if (!consider(search, chain, &peak_live)) {
            schedule_copy(&chain->current, &chain->best.schedule);
            chain->window -= chain->window / 8;
        }
    }
}

bool search(Solution *best, const Graph *graph, const Machine *machine,
            const SearchOptions *options, uint32_t bound, Error *error) {
    Chain chains[CHAINS] = {0};
    Search search = {graph, machine, bound, MAX(2, options->effort / CHAINS / (graph->count + 1)),
                     chains};
    Random seeds = {options->seed};
    for (unsigned i = 0; i < CHAINS; i++)
        chains[i] = (Chain){.scheduler = scheduler_new(graph, machine),
                            .order = NEW(NodeId, graph->count),
                            .keys = NEW(uint32_t, graph->count),
                            .random = {random_next(&seeds)}};
    bool found = start(&search, &chains[0], error);
    if (found) {
        for (unsigned i = 1; i < CHAINS; i++) {
            uint32_t peak_live;
            chains[i].window = chains[0].window;
            schedule_copy(&chains[i].current, &chains[0].best.schedule);
            consider(&search, &chains[i], &peak_live);
        }
        parallel_for(CHAINS, graph->count < 1000 ? 1 : options->jobs, improve, &search);
    }
    unsigned winner = 0;
    for (unsigned i = 1; found && i < CHAINS; i++)
        if (chains[i].best.schedule.cycles < chains[winner].best.schedule.cycles)
            winner = i;
    *best = chains[winner].best;
    for (unsigned i = 0; i < CHAINS; i++) {
        if (i != winner)
            solution_free(&chains[i].best);
        scheduler_free(chains[i].scheduler);
        free(chains[i].order);
        free(chains[i].keys);
        schedule_free(&chains[i].current);
    }
    return found;
}
