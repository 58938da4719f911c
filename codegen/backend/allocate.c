// First fit over a bitmap of scratch for each cycle. Vectors go first, the longest-lived first,
// so that those which stay lie close together; scalars then fill what is left.
//
// If that does not fit, a second attempt goes by the mean life of each block's words, and minds
// slivers: gaps too narrow for a vector. First fit leaves many, above all between the few words of
// a block that long outlive the rest, such as the pointers in a record.
#include "codegen/backend/allocate.h"

#include "codegen/backend/occupancy.h"
#include "support/sort.h"

#include <string.h>

typedef struct {
    Word first;
    uint32_t width;
    Lifetime lifetime; // of all its words together
    uint32_t *address;
    uint32_t turn; // the least goes first, and of two the same, the one that starts first
} ScratchRequest;

typedef enum { ATTEMPT_PLAIN, ATTEMPT_TIDY, ATTEMPT_COUNT } Attempt;
enum {
    LONGEST_LIFE = 1 << 28, // cycles; more than any program has
    RUN_TOLERANCE = 2,      // cycles, by which the lifetimes in a run may differ
    FETCH_AHEAD = 16,       // requests, which come in an order that the processor cannot foresee
    LEAST_TIDY_LIFE = 20,   // cycles; blocks that go sooner fill gaps more than they make them
    WIDEST_TIDY = 64 - 2 * VLEN, // so that a block and a vector on each side are one bitmap word
    SAMPLED_CYCLES = 3,          // of a block's life, in which its slivers are counted
    SLIVER_COST = 50,            // of each word, in how much higher a block may go to avoid it
    LEAST_HOLES_PART = 22, // of the live words, that the second attempt has been seen to waste
};

typedef struct {
    Lifetime *lifetimes; // by word, and one more for the zero
    uint32_t capacity;   // words of scratch
    Attempt attempt;
    Occupancy occupancy;
    uint64_t *blocked, *sampled; // rows
    ARRAY(WordRun) runs;
} Allocator;

static bool near(uint32_t a, uint32_t b) {
    return MAX(a, b) - MIN(a, b) <= RUN_TOLERANCE;
}

static void find_runs(Allocator *allocator, const ScratchRequest *request) {
    allocator->runs.count = 0;
    WordRun *run = NULL;
    for (uint32_t offset = 0; offset < request->width; offset++) {
        Lifetime word = allocator->lifetimes[request->first + offset];
        if (!word.end) {
            run = NULL;
        } else if (run && run->width < VLEN && near(run->lifetime.start, word.start) &&
                   near(run->lifetime.end, word.end)) {
            run->width++;
            run->lifetime.start = MIN(run->lifetime.start, word.start);
            run->lifetime.end = MAX(run->lifetime.end, word.end);
        } else {
            ARRAY_PUSH(allocator->runs, (WordRun){offset, 1, word});
            run = &ARRAY_LAST(allocator->runs);
        }
    }
}

static uint32_t first_fit(Allocator *allocator) {
    memset(allocator->blocked, 0, allocator->occupancy.row_size * sizeof(uint64_t));
    ARRAY_EACH (const WordRun, run, allocator->runs)
        occupancy_mark_blocked(&allocator->occupancy, run, allocator->blocked);
    uint32_t word = 0;
    while (word < allocator->occupancy.row_size && allocator->blocked[word] == UINT64_MAX)
        word++;
    bool found = word < allocator->occupancy.row_size;
    return word * 64 + (found ? (uint32_t)__builtin_ctzll(~allocator->blocked[word]) : 0);
}

// The words at which a block is weighed in one cycle: those that others have, and its own.
typedef struct {
    uint64_t *taken; // a row, moved up by VLEN words that count as taken
    uint64_t own;
} CycleSample;

static CycleSample sample_cycle(Allocator *allocator, uint32_t cycle, uint64_t *row) {
    CycleSample sample = {row, 0};
    const uint64_t *taken =
        occupancy_find_taken(&allocator->occupancy, (Lifetime){cycle, cycle + 1});
    uint64_t below = UINT64_MAX;
    for (uint32_t i = 0; i <= allocator->occupancy.row_size; below = taken[i++])
        row[i] = taken[i] << VLEN | below >> (64 - VLEN);
    ARRAY_EACH (const WordRun, run, allocator->runs)
        if (run->lifetime.start <= cycle && cycle < run->lifetime.end)
            sample.own |= (uint64_t)first_lanes(run->width) << (VLEN + run->offset);
    return sample;
}

// How many of the free words are in no free vector.
static int count_slivers(uint64_t taken) {
    uint64_t usable = ~taken;
    for (unsigned step = 1; step < VLEN; step *= 2)
        usable &= usable >> step;
    for (unsigned step = 1; step < VLEN; step *= 2)
        usable |= usable << step;
    return __builtin_popcountll(~taken & ~usable);
}

static int slivers_added(const CycleSample *sample, uint32_t address) {
    const uint64_t *row = sample->taken + address / 64;
    uint64_t taken = bits_from(row[0], row[1], address % 64);
    return count_slivers(taken | sample->own) - count_slivers(taken);
}

// The free address from `first` on that is cheapest in slivers and in height.
static uint32_t tidiest_fit(Allocator *allocator, const ScratchRequest *request, uint32_t first) {
    CycleSample samples[SAMPLED_CYCLES];
    for (uint32_t i = 0; i < SAMPLED_CYCLES; i++)
        samples[i] =
            sample_cycle(allocator,
                         request->lifetime.start + lifetime_length(request->lifetime) *
                                                       (2 * i + 1) / (2 * SAMPLED_CYCLES),
                         allocator->sampled + (size_t)i * (allocator->occupancy.row_size + 1));
    uint32_t best = first, best_cost = UINT32_MAX;
    for (uint32_t address = first;
         address < best_cost && address + request->width <= allocator->capacity; address++) {
        if (allocator->blocked[address / 64] >> address % 64 & 1)
            continue;
        int slivers = 0;
        for (unsigned i = 0; i < SAMPLED_CYCLES; i++)
            slivers += slivers_added(&samples[i], address);
        uint32_t cost = address + (uint32_t)MAX(slivers, 0) * SLIVER_COST / SAMPLED_CYCLES;
        best = cost < best_cost ? address : best;
        best_cost = MIN(best_cost, cost);
    }
    return best;
}

static bool place(Allocator *allocator, const ScratchRequest *request) {
    find_runs(allocator, request);
    if (*request->address == IR_NONE) {
        *request->address = first_fit(allocator);
        if (allocator->attempt == ATTEMPT_TIDY &&
            lifetime_length(request->lifetime) >= LEAST_TIDY_LIFE && request->width > 1 &&
            request->width <= WIDEST_TIDY)
            *request->address = tidiest_fit(allocator, request, *request->address);
    }
    if (*request->address + request->width > allocator->capacity)
        return false;
    ARRAY_EACH (const WordRun, run, allocator->runs)
        occupancy_take(&allocator->occupancy, run, *request->address);
    return true;
}

static ScratchRequest request_for(const Allocator *allocator, Word first, uint32_t width,
                                  uint32_t *address) {
    Lifetime whole = {0};
    uint64_t lengths = 0, words = 0;
    for (Word word = first; word < first + width; word++) {
        Lifetime part = allocator->lifetimes[word];
        if (part.end && (!whole.end || part.start < whole.start))
            whole.start = part.start;
        whole.end = MAX(whole.end, part.end);
        lengths += lifetime_length(part);
        words += part.end > 0;
    }
    bool is_plain = allocator->attempt == ATTEMPT_PLAIN;
    uint64_t length = is_plain ? lifetime_length(whole) : lengths / MAX(words, 1);
    uint32_t kind = *address != IR_NONE ? 0 : is_plain && width < VLEN ? 2 : 1;
    return (ScratchRequest){first, width, whole, address,
                            (kind + 1) * LONGEST_LIFE - (uint32_t)length};
}

// One for each block and one for the zero.
static ScratchRequest *list_requests(const Allocator *allocator, Allocation *allocation,
                                     const Ir *ir) {
    size_t count = ir->blocks.count;
    ScratchRequest *requests = NEW(ScratchRequest, count + 1);
    for (BlockId id = 0; id < count; id++) {
        const Block *block = &ir->blocks.items[id];
        allocation->addresses[id] = block->pinned_at;
        requests[id] =
            request_for(allocator, block->first, block->width, &allocation->addresses[id]);
    }
    allocation->zero = IR_NONE;
    requests[count] = request_for(allocator, ir->block_of.count, 1, &allocation->zero);
    return requests;
}

static uint32_t *order_requests(const ScratchRequest *requests, size_t count) {
    uint32_t *keys = NEW(uint32_t, count);
    for (size_t i = 0; i < count; i++)
        keys[i] = requests[i].lifetime.start;
    uint32_t *order = order_by_keys(keys, count);
    for (size_t i = 0; i < count; i++)
        keys[i] = requests[i].turn;
    reorder_by_keys(order, keys, count);
    memory_free(keys);
    return order;
}

// Far more than first fit needs, yet small, so that a vast scratch does not make vast bitmaps.
static uint64_t ample_scratch(const Ir *ir, uint32_t peak) {
    uint32_t reach = 0;
    ARRAY_EACH (const Block, block, ir->blocks)
        reach = MAX(reach, block->width + (block->pinned_at == IR_NONE ? 0 : block->pinned_at));
    return 4 * ((uint64_t)reach + peak + VLEN);
}

static bool place_all(Allocator allocator, Allocation *allocation, const Ir *ir, uint32_t cycles) {
    occupancy_init(&allocator.occupancy, allocator.capacity, cycles);
    size_t row_size = allocator.occupancy.row_size;
    allocator.blocked = NEW(uint64_t, row_size);
    allocator.sampled = NEW(uint64_t, SAMPLED_CYCLES * (row_size + 1));
    ScratchRequest *requests = list_requests(&allocator, allocation, ir);
    uint32_t *order = order_requests(requests, ir->blocks.count + 1);
    bool fits = true;
    for (size_t i = 0, last = ir->blocks.count; fits && i <= last; i++) {
        const ScratchRequest *soon = &requests[order[MIN(i + FETCH_AHEAD / 2, last)]];
        __builtin_prefetch(&requests[order[MIN(i + FETCH_AHEAD, last)]]);
        __builtin_prefetch(&allocator.lifetimes[soon->first]);
        __builtin_prefetch(soon->address);
        fits = place(&allocator, &requests[order[i]]);
    }
    memory_free(order);
    memory_free(requests);
    occupancy_free(&allocator.occupancy);
    memory_free(allocator.blocked);
    memory_free(allocator.sampled);
    ARRAY_FREE(allocator.runs);
    return fits;
}

bool allocate(Allocation *allocation, const Graph *graph, const Schedule *schedule,
              uint32_t scratch_words) {
    const Ir *ir = graph->ir;
    Allocator allocator = {.lifetimes = lifetimes_find(graph, schedule)};
    uint32_t peak = lifetimes_peak(allocator.lifetimes, ir->block_of.count + 1, schedule->cycles);
    *allocation = (Allocation){
        .addresses = NEW(uint32_t, ir->blocks.count), .zero = IR_NONE, .peak_live = peak};
    allocator.capacity = MIN(scratch_words, ample_scratch(ir, peak));
    Attempt attempts = peak > scratch_words                             ? 0
                       : peak + peak / LEAST_HOLES_PART > scratch_words ? 1
                                                                        : ATTEMPT_COUNT;
    bool fits = false;
    for (; !fits && allocator.attempt < attempts; allocator.attempt++)
        fits = place_all(allocator, allocation, ir, schedule->cycles);
    memory_free(allocator.lifetimes);
    return fits;
}

void allocation_free(Allocation *allocation) {
    memory_free(allocation->addresses);
    allocation->addresses = NULL;
}
