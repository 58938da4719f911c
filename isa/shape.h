// The take-home's tree walk, as far as a program refers to it: its shape, memory layout,
// contracts and debug keys.
#ifndef VLIW_ISA_SHAPE_H
#define VLIW_ISA_SHAPE_H

#include "isa/ops.h"
#include "support/error.h"

typedef struct {
    uint32_t height, rounds, batch;
} Shape;

#define SCORED_SHAPE ((Shape){.height = 10, .rounds = 16, .batch = 256})
enum { MAX_HEIGHT = 20, MAX_ROUNDS = 256, MAX_BATCH = 65536 };

bool shape_check(Shape shape, Error *error);

static inline bool shape_equal(Shape a, Shape b) {
    return a.height == b.height && a.rounds == b.rounds && a.batch == b.batch;
}

// Memory is the header, the tree in heap order, the walkers' indices, then their values.
enum {
    HEADER_ROUNDS,
    HEADER_NODES,
    HEADER_BATCH,
    HEADER_HEIGHT,
    HEADER_TREE,
    HEADER_INDICES,
    HEADER_VALUES,
    HEADER_WORDS,
};

typedef struct {
    uint32_t nodes;
    uint32_t tree, indices, values; // addresses
    uint32_t words;
} Layout;

Layout shape_layout(Shape shape);
void shape_header(Shape shape, uint32_t header[HEADER_WORDS]);

// What must equal the reference's final memory. Each asks for all that the one before does.
typedef enum { CONTRACT_VALUES, CONTRACT_INDICES, CONTRACT_EXACT } Contract;
extern const char *const contract_names[]; // ends with null

enum { HASH_STAGE_COUNT = 6 };

// The values that one walker passes through in one round, in order.
typedef enum {
    WALK_IDX,
    WALK_VAL,
    WALK_NODE_VAL,
    WALK_HASH_STAGE, // plus the stage's number
    WALK_HASHED_VAL = WALK_HASH_STAGE + HASH_STAGE_COUNT,
    WALK_NEXT_IDX,
    WALK_WRAPPED_IDX,
    WALK_VALUE_COUNT,
} WalkValue;

// The name in a debug key; "hash_stage" for all six stages.
const char *walk_value_name(WalkValue value);

static inline bool walk_value_is_stage(WalkValue value) {
    return value >= WALK_HASH_STAGE && value < WALK_HASHED_VAL;
}

// Names one of the reference's values. Round and walker may lie outside the shape.
typedef struct {
    uint32_t round, walker;
    WalkValue value;
} DebugKey;

#endif
