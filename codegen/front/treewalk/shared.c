#include "codegen/backend/constants.h"
#include "codegen/front/treewalk/builder.h"

#include "support/hash_table.h"

typedef enum {
    POOLED_CONSTANT,
    POOLED_NODE,
    POOLED_ENCODED_NODE,
    POOLED_DIFFERENCE,
    POOLED_NODE_PAIR,
    POOLED_ODD_LANES,
    POOLED_CONSTANT_PAIR, // plus the second constant
} PooledKind;

enum { SMALL = 32 };

typedef struct {
    uint64_t kind, value;
} PoolKey;

struct PoolEntry {
    PoolKey key;
    Word scalar, vector; // IR_NONE until they are made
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

static PoolEntry *pooled(WalkBuilder *builder, uint64_t kind, uint32_t value) {
    PoolKey key = {kind, value};
    PoolEntry *entry;
    // NOLINTNEXTLINE(clang-analyzer-core.UndefinedBinaryOperatorResult): the key has no padding
    HASH_FIND(hh, builder->pool, &key, sizeof key, entry);
    if (!entry) {
        entry = ARENA_NEW(&builder->arena, PoolEntry, 1);
        *entry = (PoolEntry){.key = key, .scalar = IR_NONE, .vector = IR_NONE};
        HASH_ADD(hh, builder->pool, key, sizeof key, entry);
    }
    return entry;
}

Word constant(WalkBuilder *builder, uint32_t value) {
    PoolEntry *entry = pooled(builder, POOLED_CONSTANT, value);
    if (entry->scalar == IR_NONE)
        entry->scalar = setup_op(builder, "constant", OP_CONST, value, 0);
    return entry->scalar;
}

// Scratch starts at zero, so the very first cycle can load the header: seven constants and the
// root.
void shared_start(WalkBuilder *builder) {
    Word zero = pooled(builder, POOLED_CONSTANT, 0)->scalar = ir_block(builder->ir, 1);
    builder->header = setup_op(builder, "constant", OP_VLOAD, zero, 0);
    ARRAY_LAST(builder->ir->ops).memory = (MemoryRange){0, VLEN};
    // Arithmetic has nothing else to do in the first two cycles.
    PoolEntry *one = pooled(builder, POOLED_CONSTANT, 1);
    Word zeros = splat(builder, 0);
    one->scalar = one->vector = setup_op(builder, "broadcast", OP_VEQ, zeros, zeros);
    uint32_t header[HEADER_WORDS];
    shape_header(builder->target->shape, header);
    for (unsigned i = 0; i < HEADER_WORDS; i++)
        if (header[i])
            pooled(builder, POOLED_CONSTANT, header[i])->scalar = builder->header + i;
}

void shared_finish(WalkBuilder *builder) {
    uint32_t header[HEADER_WORDS];
    shape_header(builder->target->shape, header);
    KnownWord known[HEADER_WORDS + 2] = {{0, constant(builder, 0), 0}, {1, splat(builder, 1), 1}};
    for (unsigned i = 0; i < HEADER_WORDS; i++)
        known[i + 2] = (KnownWord){header[i], builder->header + i, 1};
    constants_derive(builder->ir, known, COUNT_OF(known), builder->plan->immediates);
    constants_keep_off_load(builder->ir, known[0].word, builder->plan->load_immediates);
    HASH_CLEAR(hh, builder->pool);
}

// Through memory, a broadcast costs one load and no arithmetic; stores are idle anyway.
static bool goes_through_memory(WalkBuilder *builder) {
    return builder->broadcasts++ >= builder->direct_broadcasts;
}

static void fill_through_memory(WalkBuilder *builder, Word vector, Word even, Word odd) {
    for (unsigned lane = 0; lane < VLEN; lane++)
        buffer_put(builder, lane, lane % 2 ? odd : even);
    buffer_take(builder, vector, ALL_LANES);
}

static Word broadcast(WalkBuilder *builder, Word scalar, bool is_direct) {
    OpLabels outer = setup_begin(builder, "broadcast");
    Word vector = ir_block(builder->ir, VLEN);
    if (!is_direct && goes_through_memory(builder))
        fill_through_memory(builder, vector, scalar, scalar);
    else
        ir_add(builder->ir, OP_VBROADCAST, vector, scalar, 0, 0);
    setup_end(builder, outer);
    return vector;
}

Word splat(WalkBuilder *builder, uint32_t value) {
    PoolEntry *entry = pooled(builder, POOLED_CONSTANT, value);
    // A small one follows from the header at once, and so finds valu still idle.
    bool is_small = value + SMALL <= 2 * SMALL;
    if (entry->vector == IR_NONE && value == 2) // a cycle sooner than a broadcast
        entry->vector =
            setup_op(builder, "broadcast", OP_VADD, splat(builder, 1), splat(builder, 1));
    if (entry->vector == IR_NONE)
        entry->vector = value ? broadcast(builder, constant(builder, value), is_small)
                              : ir_block(builder->ir, VLEN);
    return entry->vector;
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

Word node_splat(WalkBuilder *builder, uint32_t node, bool is_encoded) {
    PoolEntry *entry = pooled_node(builder, node, is_encoded);
    if (entry->vector == IR_NONE)
        entry->vector = broadcast(builder, entry->scalar, false);
    return entry->vector;
}

Word node_difference_splat(WalkBuilder *builder, uint32_t node, uint32_t minus, bool is_encoded) {
    PoolEntry *entry = pooled(builder, POOLED_DIFFERENCE, node); // a node has only one partner
    if (entry->vector == IR_NONE) {
        Word left = pooled_node(builder, node, is_encoded)->scalar;
        Word right = pooled_node(builder, minus, is_encoded)->scalar;
        entry->vector = broadcast(builder, setup_op(builder, "encode", OP_SUB, left, right), false);
    }
    return entry->vector;
}

// Fills a pair whose last word holds its first value already.
static void fill_pair(WalkBuilder *builder, Word pair, Word second) {
    ir_set_purpose(builder->ir, "broadcast");
    Word first = pair + VLEN;
    if (goes_through_memory(builder)) {
        fill_through_memory(builder, pair, first, second);
        return;
    }
    for (unsigned lane = 0; lane < VLEN; lane++) {
        Word source = lane % 2 ? second : first;
        ir_add(builder->ir, OP_OR, pair + lane, source, source, 0);
    }
}

Word constant_pair(WalkBuilder *builder, uint32_t first, uint32_t second) {
    PoolEntry *entry = pooled(builder, POOLED_CONSTANT_PAIR + (uint64_t)second, first);
    if (entry->vector == IR_NONE) {
        OpLabels outer = setup_begin(builder, "constant");
        entry->vector = ir_block(builder->ir, VLEN + 1);
        ir_add(builder->ir, OP_CONST, entry->vector + VLEN, first, 0, 0);
        fill_pair(builder, entry->vector, constant(builder, second));
        setup_end(builder, outer);
    }
    return entry->vector;
}

Word node_pair(WalkBuilder *builder, uint32_t first, uint32_t second, bool is_encoded) {
    PoolEntry *entry = pooled(builder, POOLED_NODE_PAIR, first); // a node has only one partner
    if (entry->vector == IR_NONE) {
        OpLabels outer = setup_begin(builder, "encode");
        entry->vector = ir_block(builder->ir, VLEN + 1);
        copy_node(builder, entry->vector + VLEN, first, is_encoded);
        fill_pair(builder, entry->vector, pooled_node(builder, second, is_encoded)->scalar);
        setup_end(builder, outer);
    }
    return entry->vector;
}

Word odd_top_bits(WalkBuilder *builder) {
    PoolEntry *entry = pooled(builder, POOLED_ODD_LANES, TOP_BIT);
    if (entry->vector == IR_NONE) {
        OpLabels outer = setup_begin(builder, "constant");
        entry->vector = ir_block(builder->ir, VLEN);
        Word top = constant(builder, TOP_BIT);
        for (unsigned lane = 1; lane < VLEN; lane += 2)
            ir_add(builder->ir, OP_OR, entry->vector + lane, top, top, 0);
        setup_end(builder, outer);
    }
    return entry->vector;
}
