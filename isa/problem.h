// The take-home's tree walk, as far as a program refers to it: its shape, memory layout, hash,
// contracts and debug keys.
#ifndef VLIW_ISA_PROBLEM_H
#define VLIW_ISA_PROBLEM_H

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

// A stage turns a into `(a mix constant) combine (a shift amount)`.
typedef struct {
    Op mix;
    uint32_t constant;
    Op combine, shift;
    uint32_t amount;
} HashStage;

enum { HASH_STAGE_COUNT = 6 };
static const HashStage hash_stages[HASH_STAGE_COUNT] = {
    {OP_ADD, 0x7ED55D16, OP_ADD, OP_SHL, 12}, {OP_XOR, 0xC761C23C, OP_XOR, OP_SHR, 19},
    {OP_ADD, 0x165667B1, OP_ADD, OP_SHL, 5},  {OP_ADD, 0xD3A2646C, OP_XOR, OP_SHL, 9},
    {OP_ADD, 0xFD7046C5, OP_ADD, OP_SHL, 3},  {OP_XOR, 0xB55A4F09, OP_XOR, OP_SHR, 16},
};

static inline __attribute__((always_inline)) uint32_t hash_stage(unsigned index, uint32_t a) {
    const HashStage *stage = &hash_stages[index];
    return op_evaluate(stage->combine, op_evaluate(stage->mix, a, stage->constant, 0),
                       op_evaluate(stage->shift, a, stage->amount, 0), 0);
}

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
