#include "codegen/front/treewalk/builder.h"

#include "codegen/backend/opening.h"
#include "support/hash_table.h"

typedef enum {
    POOLED_CONSTANT,
    POOLED_NODE,
    POOLED_ENCODED_NODE,
    POOLED_DIFFERENCE,
    POOLED_NODE_PAIR,
    POOLED_CONSTANT_PAIR,
    POOLED_ODD_LANES,
} PooledKind;

enum { SMALL = 32 }; // up to which a constant follows from the header at once

typedef struct {
    uint32_t kind, values[2];
} PoolKey;

struct PoolEntry {
    PoolKey key;
    Word scalar, vector; // IR_NONE until they are made
    Word home;           // where the scalar is to be made, or IR_NONE
    UT_hash_handle hh;
};

OpLabels setup_begin(WalkBuilder *builder, const char *purpose) {
    Ir *ir = builder->ir;
    OpLabels outer = {ir->origin, ir->hint};
    ir->origin = NO_ORIGIN;
    ir->hint = IR_WHEN_NEEDED;
    ir_set_purpose(ir, purpose);
    return outer;
}

void setup_end(WalkBuilder *builder, OpLabels labels) {
    builder->ir->origin = labels.origin;
    builder->ir->hint = labels.hint;
}

static Word setup_op(WalkBuilder *builder, const char *purpose, Op op, uint32_t a, uint32_t b) {
    OpLabels outer = setup_begin(builder, purpose);
    Word result = ir_value(builder->ir, op, a, b, 0);
    setup_end(builder, outer);
    return result;
}

static PoolEntry *pooled_pair(WalkBuilder *builder, PooledKind kind, uint32_t first,
                              uint32_t second) {
    PoolKey key = {kind, {first, second}};
    PoolEntry *entry;
    // NOLINTNEXTLINE(clang-analyzer-core.UndefinedBinaryOperatorResult): the key has no padding
    HASH_FIND(hh, builder->pool, &key, sizeof key, entry);
    if (!entry) {
        entry = ARENA_NEW(&builder->arena, PoolEntry, 1);
        *entry = (PoolEntry){.key = key, .scalar = IR_NONE, .vector = IR_NONE, .home = IR_NONE};
        HASH_ADD(hh, builder->pool, key, sizeof key, entry);
    }
    return entry;
}

static PoolEntry *pooled(WalkBuilder *builder, PooledKind kind, uint32_t value) {
    return pooled_pair(builder, kind, value, 0);
}

static void add_constant(WalkBuilder *builder, Word word, uint32_t value) {
    OpLabels outer = setup_begin(builder, "constant");
    ir_add(builder->ir, OP_CONST, word, value, 0, 0);
    setup_end(builder, outer);
}

Word constant(WalkBuilder *builder, uint32_t value) {
    PoolEntry *entry = pooled(builder, POOLED_CONSTANT, value);
    if (entry->scalar == IR_NONE) {
        entry->scalar = entry->home == IR_NONE ? ir_block(builder->ir, 1) : entry->home;
        add_constant(builder, entry->scalar, value);
    }
    return entry->scalar;
}

void constant_reserve(WalkBuilder *builder, Word word, uint32_t value) {
    PoolEntry *entry = pooled(builder, POOLED_CONSTANT, value);
    if (entry->home == IR_NONE)
        entry->home = word;
}

void constant_fill(WalkBuilder *builder, Word word, uint32_t value) {
    constant_reserve(builder, word, value);
    if (constant(builder, value) != word)
        add_constant(builder, word, value);
}

// Scratch starts at zero, so the very first cycle can load the header: seven constants and the
// root.
void shared_start(WalkBuilder *builder) {
    Word zero = pooled(builder, POOLED_CONSTANT, 0)->scalar = ir_block(builder->ir, 1);
    OpLabels outer = setup_begin(builder, "constant");
    builder->header = ir_block(builder->ir, VLEN);
    ir_add(builder->ir, OP_VLOAD, builder->header, zero, 0, 0)->memory = (MemoryRange){0, VLEN};
    // Arithmetic has nothing else to do in the first two cycles.
    PoolEntry *one = pooled(builder, POOLED_CONSTANT, 1);
    Word zeros = splat(builder, 0);
    // The zeros after the ones make a mask of half a vector.
    one->scalar = one->vector = ir_block(builder->ir, VLEN + VLEN / 2);
    ir_set_purpose(builder->ir, "broadcast");
    ir_add(builder->ir, OP_VEQ, one->vector, zeros, zeros, 0);
    setup_end(builder, outer);
    uint32_t header[HEADER_WORDS];
    shape_header(builder->target->shape, header);
    for (unsigned i = 0; i < HEADER_WORDS; i++)
        if (header[i])
            pooled(builder, POOLED_CONSTANT, header[i])->scalar = builder->header + i;
}

static void list_known(WalkBuilder *builder, KnownScratch *known) {
    uint32_t header[HEADER_WORDS];
    shape_header(builder->target->shape, header);
    KnownWord ones = {1, splat(builder, 1), 1};
    ARRAY_PUSH(known->vectors, ones);
    ARRAY_PUSH(known->words, (KnownWord){0, constant(builder, 0), 0});
    ARRAY_PUSH(known->words, ones);
    for (unsigned i = 0; i < HEADER_WORDS; i++)
        ARRAY_PUSH(known->words, (KnownWord){header[i], builder->header + i, 1});
}

void shared_finish(WalkBuilder *builder) {
    const Plan *plan = builder->plan;
    KnownScratch known = {0};
    list_known(builder, &known);
    if (plan->constant_search)
        opening_fill(builder->ir, &builder->target->machine, &known);
    BroadcastCensus *census = builder->census;
    for (size_t i = 0; census && i < MIN(known.vectors.count, COUNT_OF(census->in_opening)); i++)
        census->in_opening[census->opening_count++] = known.vectors.items[i].value;
    if (!census) {
        constants_derive(builder->ir, known.words.items, known.words.count, plan->immediates);
        constants_keep_off_load(builder->ir, constant(builder, 0), plan->load_immediates);
    }
    known_scratch_free(&known);
    HASH_CLEAR(hh, builder->pool);
}

static Word broadcast(WalkBuilder *builder, Word scalar) {
    OpLabels outer = setup_begin(builder, "broadcast");
    Word vector = broadcast_block(builder);
    broadcast_fill(builder, broadcast_method(builder), vector, scalar, scalar);
    setup_end(builder, outer);
    return vector;
}

// Whether the constant's vector can be made while valu is still idle.
static bool is_made_at_start(const WalkBuilder *builder, uint32_t value) {
    if (!builder->plan->constant_search)
        return value + SMALL <= 2 * SMALL;
    for (uint32_t i = 0; i < builder->counted.opening_count; i++)
        if (builder->counted.in_opening[i] == value)
            return true;
    return false;
}

// Every lane that odd_top_bits leaves at zero has a neighbour with the top bit.
static Word top_bits_by_select(WalkBuilder *builder) {
    Word odd = odd_top_bits(builder);
    OpLabels outer = setup_begin(builder, "broadcast");
    Word vector = ir_value(builder->ir, OP_VSELECT, odd, odd, odd + 1);
    setup_end(builder, outer);
    return vector;
}

Word splat(WalkBuilder *builder, uint32_t value) {
    PoolEntry *entry = pooled(builder, POOLED_CONSTANT, value);
    if (entry->vector != IR_NONE)
        return entry->vector;
    if (!value)
        return entry->vector = ir_block(builder->ir, VLEN);
    if (value == 2 && !builder->plan->constant_search) // a cycle sooner than a broadcast
        return entry->vector =
                   setup_op(builder, "broadcast", OP_VADD, splat(builder, 1), splat(builder, 1));
    BroadcastMethod method =
        is_made_at_start(builder, value) ? BY_ARITHMETIC : broadcast_method(builder);
    if (method == BY_SELECT && value == TOP_BIT)
        return entry->vector = top_bits_by_select(builder);
    entry->vector = broadcast_block(builder);
    if (method == BY_SELECT)
        constant_reserve(builder, entry->vector + VLEN, value);
    Word scalar = constant(builder, value);
    OpLabels outer = setup_begin(builder, "broadcast");
    broadcast_fill(builder, method, entry->vector, scalar, scalar);
    setup_end(builder, outer);
    return entry->vector;
}

Word scalar_op(WalkBuilder *builder, const WalkerGroup *group, Op op, Word a, Word scalar) {
    Word result = ir_block(builder->ir, VLEN);
    EACH_LANE (lane, group->lanes)
        ir_add(builder->ir, op, result + lane, a + lane, scalar, 0);
    return result;
}

Word rare_constant_op(WalkBuilder *builder, const WalkerGroup *group, Op op, Word a,
                      uint32_t value) {
    if (builder->plan->scalar_constants)
        return scalar_op(builder, group, op, a, constant(builder, value));
    return group_op(builder, group, op_vector_form(op), a, splat(builder, value), 0);
}

void copy_node(WalkBuilder *builder, Word to, uint32_t node, bool is_encoded) {
    Word source = node_word(builder, node);
    ir_add(builder->ir, OP_XOR, to, source, constant(builder, is_encoded ? LAST_CONSTANT : 0), 0);
}

static PoolEntry *pooled_node(WalkBuilder *builder, uint32_t node, bool is_encoded) {
    PoolEntry *entry = pooled(builder, is_encoded ? POOLED_ENCODED_NODE : POOLED_NODE, node);
    if (entry->scalar == IR_NONE && is_encoded) {
        OpLabels outer = setup_begin(builder, "encode");
        entry->scalar = ir_block(builder->ir, 1);
        copy_node(builder, entry->scalar, node, true);
        setup_end(builder, outer);
    } else if (entry->scalar == IR_NONE) {
        entry->scalar = node_word(builder, node);
    }
    return entry;
}

Word node_scalar(WalkBuilder *builder, uint32_t node, bool is_encoded) {
    return pooled_node(builder, node, is_encoded)->scalar;
}

Word node_splat(WalkBuilder *builder, uint32_t node, bool is_encoded) {
    PoolEntry *entry = pooled_node(builder, node, is_encoded);
    if (entry->vector == IR_NONE)
        entry->vector = broadcast(builder, entry->scalar);
    return entry->vector;
}

Word node_difference_splat(WalkBuilder *builder, uint32_t node, uint32_t minus, bool is_encoded) {
    PoolEntry *entry = pooled(builder, POOLED_DIFFERENCE, node); // a node has only one partner
    if (entry->vector == IR_NONE) {
        Word left = pooled_node(builder, node, is_encoded)->scalar;
        Word right = pooled_node(builder, minus, is_encoded)->scalar;
        entry->vector = broadcast(builder, setup_op(builder, "encode", OP_SUB, left, right));
    }
    return entry->vector;
}

// The pair as it was made, whichever way round that was, or else a new entry.
static PoolEntry *find_pair(WalkBuilder *builder, PooledKind kind, uint32_t even, uint32_t odd) {
    PoolEntry *entry = pooled_pair(builder, kind, even, odd);
    Word swapped = pooled_pair(builder, kind, odd, even)->vector;
    if (entry->vector == IR_NONE && swapped != IR_NONE)
        entry->vector = swapped + 1;
    return entry;
}

Word constant_pair(WalkBuilder *builder, uint32_t even, uint32_t odd) {
    if (even == odd)
        return splat(builder, even);
    PoolEntry *entry = find_pair(builder, POOLED_CONSTANT_PAIR, even, odd);
    if (entry->vector == IR_NONE) {
        Word pair = entry->vector = broadcast_block(builder);
        constant_fill(builder, pair + VLEN, even);
        constant_reserve(builder, pair + VLEN + 1, odd);
        Word second = constant(builder, odd);
        OpLabels outer = setup_begin(builder, "broadcast");
        broadcast_fill(builder, broadcast_method(builder), pair, pair + VLEN, second);
        setup_end(builder, outer);
    }
    return entry->vector;
}

Word node_pair(WalkBuilder *builder, uint32_t even, uint32_t odd, bool is_encoded) {
    // Only the root is ever wanted both plain and encoded, and it is in no pair.
    PoolEntry *entry = find_pair(builder, POOLED_NODE_PAIR, even, odd);
    if (entry->vector == IR_NONE) {
        OpLabels outer = setup_begin(builder, "encode");
        Word pair = entry->vector = broadcast_block(builder);
        copy_node(builder, pair + VLEN, even, is_encoded);
        copy_node(builder, pair + VLEN + 1, odd, is_encoded);
        broadcast_fill(builder, broadcast_method(builder), pair, pair + VLEN, pair + VLEN + 1);
        setup_end(builder, outer);
    }
    return entry->vector;
}

Word odd_top_bits(WalkBuilder *builder) {
    PoolEntry *entry = pooled(builder, POOLED_ODD_LANES, TOP_BIT);
    if (entry->vector == IR_NONE) {
        OpLabels outer = setup_begin(builder, "constant");
        entry->vector = ir_block(builder->ir, VLEN + 1);
        constant_reserve(builder, entry->vector + 1, TOP_BIT);
        EACH_LANE (lane, ODD_LANES)
            copy_word(builder, entry->vector + lane, constant(builder, TOP_BIT));
        setup_end(builder, outer);
    }
    return entry->vector;
}
