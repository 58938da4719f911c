#include "codegen/constants.h"
#include "codegen/treewalk/builder.h"

#include <uthash.h>

typedef enum { POOLED_CONSTANT, POOLED_NODE, POOLED_ENCODED_NODE, POOLED_DIFFERENCE } PooledKind;

enum { SMALL = 32 };

struct Pooled {
    uint64_t key;
    Word scalar, vector; // IR_NONE until they are made
    UT_hash_handle hh;
};

Context setup_begin(Builder *builder, const char *purpose) {
    Ir *ir = builder->ir;
    Context outer = {ir->origin, ir->hint};
    ir->origin = NO_ORIGIN;
    ir->hint = IR_WHEN_NEEDED;
    ir_set_purpose(ir, purpose);
    return outer;
}

void setup_end(Builder *builder, Context context) {
    builder->ir->origin = context.origin;
    builder->ir->hint = context.hint;
}

static Word setup_op(Builder *builder, const char *purpose, Op op, uint32_t a, uint32_t b) {
    Context outer = setup_begin(builder, purpose);
    Word result = ir_value(builder->ir, op, a, b, 0);
    setup_end(builder, outer);
    return result;
}

static Pooled *pooled(Builder *builder, PooledKind kind, uint32_t value) {
    uint64_t key = (uint64_t)kind << 32 | value;
    Pooled *entry;
    HASH_FIND(hh, builder->pool, &key, sizeof key, entry);
    if (!entry) {
        entry = ARENA_NEW(&builder->arena, Pooled, 1);
        *entry = (Pooled){.key = key, .scalar = IR_NONE, .vector = IR_NONE};
        HASH_ADD(hh, builder->pool, key, sizeof key, entry);
    }
    return entry;
}

Word constant(Builder *builder, uint32_t value) {
    Pooled *entry = pooled(builder, POOLED_CONSTANT, value);
    if (entry->scalar == IR_NONE)
        entry->scalar = setup_op(builder, "constant", OP_CONST, value, 0);
    return entry->scalar;
}

// Scratch starts at zero, so the very first cycle can load the header: seven constants and the
// root.
void shared_start(Builder *builder) {
    Word zero = pooled(builder, POOLED_CONSTANT, 0)->scalar = ir_block(builder->ir, 1);
    builder->header = setup_op(builder, "constant", OP_VLOAD, zero, 0);
    ARRAY_LAST(builder->ir->ops).memory = (MemoryRange){0, VLEN};
    uint32_t header[HEADER_WORDS];
    shape_header(builder->target->shape, header);
    for (unsigned i = 0; i < HEADER_WORDS; i++)
        if (header[i])
            pooled(builder, POOLED_CONSTANT, header[i])->scalar = builder->header + i;
}

void shared_finish(Builder *builder) {
    uint32_t header[HEADER_WORDS];
    shape_header(builder->target->shape, header);
    Known known[HEADER_WORDS + 1] = {{0, constant(builder, 0), 0}};
    for (unsigned i = 0; i < HEADER_WORDS; i++)
        known[i + 1] = (Known){header[i], builder->header + i, 1};
    constants_derive(builder->ir, known, COUNT_OF(known), builder->plan->immediates);
    constants_keep_off_load(builder->ir, known[0].word, builder->plan->load_immediates);
    HASH_CLEAR(hh, builder->pool);
}

// Through memory, a broadcast costs one load and no arithmetic; stores are idle anyway.
static Word broadcast(Builder *builder, Word scalar, bool is_direct) {
    Context outer = setup_begin(builder, "broadcast");
    Word vector;
    if (is_direct || builder->broadcasts++ < builder->direct_broadcasts) {
        vector = ir_value(builder->ir, OP_VBROADCAST, scalar, 0, 0);
    } else {
        for (unsigned lane = 0; lane < VLEN; lane++)
            buffer_put(builder, lane, scalar);
        vector = buffer_take(builder, ALL_LANES);
    }
    setup_end(builder, outer);
    return vector;
}

Word splat(Builder *builder, uint32_t value) {
    Pooled *entry = pooled(builder, POOLED_CONSTANT, value);
    // A small one follows from the header at once, and so finds valu still idle.
    bool is_small = value + SMALL <= 2 * SMALL;
    if (entry->vector == IR_NONE)
        entry->vector = value ? broadcast(builder, constant(builder, value), is_small)
                              : ir_block(builder->ir, VLEN);
    return entry->vector;
}

static Pooled *pooled_node(Builder *builder, uint32_t node, bool is_encoded) {
    Pooled *entry = pooled(builder, is_encoded ? POOLED_ENCODED_NODE : POOLED_NODE, node);
    if (entry->scalar == IR_NONE) {
        entry->scalar = node_word(builder, node);
        if (is_encoded)
            entry->scalar = setup_op(builder, "encode", OP_XOR, entry->scalar,
                                     constant(builder, LAST_CONSTANT));
    }
    return entry;
}

Word node_splat(Builder *builder, uint32_t node, bool is_encoded) {
    Pooled *entry = pooled_node(builder, node, is_encoded);
    if (entry->vector == IR_NONE)
        entry->vector = broadcast(builder, entry->scalar, false);
    return entry->vector;
}

Word node_difference_splat(Builder *builder, uint32_t node, uint32_t minus, bool is_encoded) {
    Pooled *entry = pooled(builder, POOLED_DIFFERENCE, node); // a node has only one partner
    if (entry->vector == IR_NONE) {
        Word left = pooled_node(builder, node, is_encoded)->scalar;
        Word right = pooled_node(builder, minus, is_encoded)->scalar;
        entry->vector = broadcast(builder, setup_op(builder, "encode", OP_SUB, left, right), false);
    }
    return entry->vector;
}
