// First fit over a bitmap of scratch for each cycle. Vectors go first, the longest-lived first,
// so that those which stay lie close together; scalars then fill what is left.
//
// If that does not fit, a second attempt goes by the mean life of each block's words, and minds
// remnants: the few words of a block that long outlive the rest, such as the pointers in a record.
// Remnants that lie less than a vector apart would waste all the words between them.
#include "codegen/backend/allocate.h"

#include "support/simd.h"
#include "support/sort.h"

#include <string.h>

// The cycles at whose start a word must be ours, from `start` up to `end`. A result that nobody
// reads still takes the cycle after its write.
typedef struct {
    uint32_t start, end;
} Lifetime;

// Neighbouring words of a block that live at much the same time, and are placed as one.
typedef struct {
    uint32_t offset, width;
    Lifetime lifetime;
} WordRun;
enum { RUN_TOLERANCE = 2 }; // cycles

typedef struct {
    Word first;
    uint32_t width;
    Lifetime lifetime; // of all its words together
    uint32_t *address;
    uint32_t turn; // the least goes first, and of two the same, the one that starts first
} ScratchRequest;

typedef enum { ATTEMPT_PLAIN, ATTEMPT_WITH_REMNANTS, ATTEMPT_COUNT } Attempt;
enum {
    LONGEST_LIFE = 1 << 28, // cycles; more than any program has
    LEAST_REMNANT_CYCLES = 256,
    LEAST_HOLES_PART = 16, // of the live words, that the second attempt has been seen to waste
};

// Bitmaps of scratch for spans of 1, 16 and 256 cycles, so that a long lifetime takes few of them.
enum { SPAN_LEVELS = 3, SPAN_BITS = 4 };
// A row is a whole number of these, each of which is a cache line.
enum { STRIP_WORDS = 8 };
typedef struct {
    uint64_t *sometime;   // by span, the words that are taken in any of its cycles
    uint64_t *throughout; // those that were taken for the whole span, and not noted in shorter ones
} SpanRows;

typedef struct {
    Lifetime *lifetimes; // by word, and one more for the zero
    uint32_t capacity;   // words of scratch
    uint32_t row_size;
    Attempt attempt;
    uint32_t after_remnants; // a vector past the last of them, or 0
    SpanRows levels[SPAN_LEVELS];
    const uint64_t **listed; // rows
    uint64_t *busy, *blocked;
    ARRAY(WordRun) runs;
} Allocator;

// Issues and requests come in an order that the processor cannot foresee, so each is fetched this
// many turns early.
enum { FETCH_AHEAD = 16 };

static inline void extend(Lifetime *lifetime, uint32_t cycle_if_first, uint32_t cycle) {
    lifetime->start |= lifetime->end ? 0 : cycle_if_first;
    lifetime->end = MAX(lifetime->end, cycle + 1);
}

static inline void extend_lanes(Lifetime *first, unsigned lanes, uint32_t cycle_if_first,
                                uint32_t cycle) {
    if (lanes == ALL_LANES)
        for (unsigned lane = 0; lane < VLEN; lane++)
            extend(&first[lane], cycle_if_first, cycle);
    else
        EACH_LANE (lane, lanes)
            extend(&first[lane], cycle_if_first, cycle);
}

static inline void extend_reads(Lifetime *lifetimes, const IrOp *op, LaneMask lanes,
                                uint32_t cycle) {
    const OpInfo *info = &op_table[op->op];
    for (unsigned i = 0; i < info->operand_count; i++)
        if (info->roles[i] == ROLE_READ || info->roles[i] == ROLE_VREAD)
            extend_lanes(&lifetimes[op->operands[i]], info->roles[i] == ROLE_READ ? 1 : lanes, 0,
                         cycle);
}

ALWAYS_INLINE void fetch_op(const Graph *graph, const Schedule *schedule, size_t nth) {
    if (nth >= schedule->issues.count)
        return;
    OpId op = graph->nodes[schedule_issue(schedule, nth)->node].op;
    if (op != IR_NONE)
        __builtin_prefetch(graph->ir->ops.items[op].operands);
}

static Lifetime *find_lifetimes(const Graph *graph, const Schedule *schedule) {
    const Ir *ir = graph->ir;
    Lifetime *lifetimes = NEW(Lifetime, ir->block_of.count + 1);
    for (size_t nth = 0; nth < schedule->issues.count; nth++) {
        fetch_op(graph, schedule, nth + FETCH_AHEAD);
        const Issue *issue = schedule_issue(schedule, nth);
        if (graph->nodes[issue->node].op == IR_NONE)
            continue;
        const IrOp *op = &ir->ops.items[graph->nodes[issue->node].op];
        uint32_t cycle = issue_cycle(schedule, issue);
        extend_reads(lifetimes, op, issue->lanes, cycle);
        EACH_FORM(which, op) {
            if (!which)
                continue;
            IrOp form = ir_in_case(ir, op, which);
            extend_reads(lifetimes, &form, issue->lanes, cycle);
        }
        if (op->op == OP_CONST && issue->engine == ENGINE_FLOW)
            extend(&lifetimes[ir->block_of.count], 0, cycle);
        unsigned whole = (1U << ir_write_width(op)) - 1;
        extend_lanes(&lifetimes[op->operands[0]],
                     issue->engine == ENGINE_ALU ? issue->lanes : whole, cycle + 1, cycle + 1);
    }
    ARRAY_EACH (const Block, block, ir->blocks)
        for (uint32_t i = 0; block->pinned_at != IR_NONE && i < block->width; i++)
            lifetimes[block->first + i] = (Lifetime){0, schedule->cycles + 1};
    return lifetimes;
}

static uint32_t peak_live(const Lifetime *lifetimes, size_t count, uint32_t cycles) {
    int32_t *change = NEW(int32_t, cycles + 2);
    for (size_t word = 0; word < count; word++) {
        change[lifetimes[word].start]++;
        change[lifetimes[word].end]--;
    }
    int32_t live = 0;
    int32_t peak = 0;
    for (uint32_t cycle = 0; cycle <= cycles; cycle++) {
        live += change[cycle];
        peak = MAX(peak, live);
    }
    memory_free(change);
    return (uint32_t)peak;
}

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

// The level of the longest span that starts at `cycle` and ends by `end`.
static unsigned span_level(uint32_t cycle, uint32_t end) {
    unsigned level = 0;
    for (uint32_t span = 1 << SPAN_BITS;
         level + 1 < SPAN_LEVELS && cycle % span == 0 && span <= end - cycle; span <<= SPAN_BITS)
        level++;
    return level;
}

static uint64_t *row_of(const Allocator *allocator, uint64_t *rows, unsigned level,
                        uint32_t cycle) {
    // No strip straddles cache lines.
    rows += -(uintptr_t)rows % (STRIP_WORDS * sizeof *rows) / sizeof *rows;
    return rows + (size_t)(cycle >> level * SPAN_BITS) * allocator->row_size;
}

// Lists the rows that together say which words are taken during the lifetime. Returns how many.
static size_t list_rows(Allocator *allocator, Lifetime lifetime) {
    const uint64_t **row = allocator->listed;
    for (uint32_t cycle = lifetime.start; cycle < lifetime.end;) {
        unsigned level = span_level(cycle, lifetime.end);
        *row++ = row_of(allocator, allocator->levels[level].sometime, level, cycle);
        cycle += 1U << level * SPAN_BITS;
    }
    for (unsigned level = 1; level < SPAN_LEVELS; level++) {
        uint64_t *rows = allocator->levels[level].throughout;
        *row++ = row_of(allocator, rows, level, lifetime.start);
        *row++ = row_of(allocator, rows, level, lifetime.end - 1);
    }
    return (size_t)(row - allocator->listed);
}

// The 64 bits from `shift` on, of one word followed by another.
ALWAYS_INLINE uint64_t bits_from(uint64_t low, uint64_t high, uint32_t shift) {
    return low >> shift | high << 1 << (63 - shift);
}

// Marks the addresses at which the block cannot start because of this run.
VECTORIZED static void block_addresses(Allocator *allocator, const WordRun *run) {
    size_t rows = list_rows(allocator, run->lifetime), size = allocator->row_size;
    for (size_t at = 0; at < size; at += STRIP_WORDS) {
        uint64_t strip[STRIP_WORDS] = {0};
        for (size_t row = 0; row < rows; row++)
            for (size_t i = 0; i < STRIP_WORDS; i++)
                strip[i] |= allocator->listed[row][at + i];
        memcpy(allocator->busy + at, strip, sizeof strip);
    }
    // Three doublings spread a busy word over the VLEN addresses that end at it, or over fewer.
    uint32_t width = run->width, offset = run->offset % 64;
    uint32_t first = width > 1, second = MIN(width, 4) - 1 - first, third = width - MIN(width, 4);
    const uint64_t *restrict busy = allocator->busy + run->offset / 64;
    uint64_t *restrict blocked = allocator->blocked;
    for (size_t i = 0, end = size - MIN(size, run->offset / 64); i < end; i++) {
        uint64_t low = bits_from(busy[i], busy[i + 1], offset);
        uint64_t high = bits_from(busy[i + 1], busy[i + 2], offset);
        low |= bits_from(low, high, first);
        high |= high >> first;
        low |= bits_from(low, high, second);
        high |= high >> second;
        blocked[i] |= low | bits_from(low, high, third);
    }
}

static uint32_t first_fit(Allocator *allocator, uint32_t lowest) {
    memset(allocator->blocked, 0, allocator->row_size * sizeof(uint64_t));
    for (uint32_t address = 0; address < MIN(lowest, allocator->capacity); address++)
        allocator->blocked[address / 64] |= UINT64_C(1) << address % 64;
    ARRAY_EACH (const WordRun, run, allocator->runs)
        block_addresses(allocator, run);
    uint32_t word = 0;
    while (word < allocator->row_size && allocator->blocked[word] == UINT64_MAX)
        word++;
    bool found = word < allocator->row_size;
    return word * 64 + (found ? (uint32_t)__builtin_ctzll(~allocator->blocked[word]) : 0);
}

static void set_bits(uint64_t *row, uint32_t address, uint32_t width) {
    uint64_t bits = (UINT64_C(1) << width) - 1;
    row[address / 64] |= bits << address % 64;
    row[address / 64 + 1] |= bits >> 1 >> (63 - address % 64);
}

static void occupy(Allocator *allocator, const WordRun *run, uint32_t address) {
    Lifetime life = run->lifetime;
    for (uint32_t cycle = life.start; cycle < life.end;) {
        unsigned level = span_level(cycle, life.end);
        SpanRows rows = allocator->levels[level];
        set_bits(row_of(allocator, level ? rows.throughout : rows.sometime, level, cycle), address,
                 run->width);
        cycle += 1U << level * SPAN_BITS;
    }
    for (unsigned level = 1; level < SPAN_LEVELS; level++)
        for (uint32_t span = 1U << level * SPAN_BITS, cycle = life.start - life.start % span;
             cycle < life.end; cycle += span)
            set_bits(row_of(allocator, allocator->levels[level].sometime, level, cycle), address,
                     run->width);
}

static uint32_t length_of(Lifetime lifetime) {
    return lifetime.end - lifetime.start;
}

// The span of the runs that live for most of the block's life, if it is at most half of the block's
// words; or else no words.
static WordRun find_remnant(const Allocator *allocator, const ScratchRequest *request) {
    WordRun remnant = {0};
    uint32_t length = length_of(request->lifetime), words = 0;
    if (allocator->attempt != ATTEMPT_WITH_REMNANTS || length < LEAST_REMNANT_CYCLES)
        return remnant;
    ARRAY_EACH (const WordRun, run, allocator->runs) {
        words += run->width;
        if (2 * length_of(run->lifetime) > length) {
            remnant.offset = remnant.width ? remnant.offset : run->offset;
            remnant.width = run->offset + run->width - remnant.offset;
        }
    }
    return 2 * remnant.width <= words && words > VLEN / 2 ? remnant : (WordRun){0};
}

static bool place(Allocator *allocator, const ScratchRequest *request) {
    find_runs(allocator, request);
    WordRun remnant = find_remnant(allocator, request);
    uint32_t lowest = remnant.width ? allocator->after_remnants : 0;
    if (*request->address == IR_NONE)
        *request->address = first_fit(allocator, lowest - MIN(lowest, remnant.offset));
    if (*request->address + request->width > allocator->capacity)
        return false;
    if (remnant.width)
        allocator->after_remnants = *request->address + remnant.offset + remnant.width + VLEN;
    ARRAY_EACH (const WordRun, run, allocator->runs)
        occupy(allocator, run, *request->address + run->offset);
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
        lengths += length_of(part);
        words += part.end > 0;
    }
    bool is_plain = allocator->attempt == ATTEMPT_PLAIN;
    uint64_t length = is_plain ? length_of(whole) : lengths / MAX(words, 1);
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
    allocator.row_size = CEIL_DIV(allocator.capacity, 64 * STRIP_WORDS) * STRIP_WORDS;
    for (unsigned level = 0; level < SPAN_LEVELS; level++) {
        size_t size = ((size_t)(cycles >> level * SPAN_BITS) + 1) * allocator.row_size;
        size += STRIP_WORDS + 1;
        allocator.levels[level] =
            (SpanRows){NEW(uint64_t, size), level ? NEW(uint64_t, size) : NULL};
    }
    allocator.busy = NEW(uint64_t, allocator.row_size + 2);
    allocator.listed = NEW(const uint64_t *, cycles + 2 * SPAN_LEVELS);
    allocator.blocked = NEW(uint64_t, allocator.row_size);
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
    for (unsigned level = 0; level < SPAN_LEVELS; level++) {
        memory_free(allocator.levels[level].sometime);
        memory_free(allocator.levels[level].throughout);
    }
    memory_free((void *)allocator.listed);
    memory_free(allocator.busy);
    memory_free(allocator.blocked);
    ARRAY_FREE(allocator.runs);
    return fits;
}

bool allocate(Allocation *allocation, const Graph *graph, const Schedule *schedule,
              uint32_t scratch_words) {
    const Ir *ir = graph->ir;
    Allocator allocator = {.lifetimes = find_lifetimes(graph, schedule)};
    uint32_t peak = peak_live(allocator.lifetimes, ir->block_of.count + 1, schedule->cycles);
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
