#include "judge/workloads/walk.h"

#include "judge/workloads/hash.h"
#include "judge/workloads/twister.h"
#include "support/memory.h"
#include "support/simd.h"

#include <string.h>

// One walker's round. Inlined where only the results are read, the other values cost nothing.
ALWAYS_INLINE void walk_round(const uint32_t *tree, uint32_t nodes, uint32_t index, uint32_t value,
                              WalkRound round) {
    round[WALK_IDX] = index;
    round[WALK_VAL] = value;
    round[WALK_NODE_VAL] = tree[(int32_t)index]; // signed, as gather instructions need
    value ^= round[WALK_NODE_VAL];
#pragma GCC unroll 6
    for (unsigned stage = 0; stage < HASH_STAGE_COUNT; stage++)
        round[WALK_HASH_STAGE + stage] = value = hash_stage(stage, value);
    round[WALK_HASHED_VAL] = value;
    round[WALK_NEXT_IDX] = index = 2 * index + 1 + (value & 1);
    round[WALK_WRAPPED_IDX] = index < nodes ? index : 0;
}

VECTORIZED static void advance_walkers(const uint32_t *restrict tree, uint32_t nodes,
                                       uint32_t *restrict indices, uint32_t *restrict values,
                                       size_t batch) {
    for (size_t walker = 0; walker < batch; walker++) {
        WalkRound round;
        walk_round(tree, nodes, indices[walker], values[walker], round);
        indices[walker] = round[WALK_WRAPPED_IDX];
        values[walker] = round[WALK_HASHED_VAL];
    }
}

static bool reference(const Workload *workload, uint32_t *memory, Error *error) {
    (void)error;
    Layout layout = shape_layout(workload->shape);
    for (uint32_t round = 0; round < workload->shape.rounds; round++)
        advance_walkers(memory + layout.tree, layout.nodes, memory + layout.indices,
                        memory + layout.values, workload->shape.batch);
    return true;
}

static void draw(const Workload *workload, Input input, uint32_t *memory) {
    Shape shape = workload->shape;
    Layout layout = shape_layout(shape);
    Twister twister;
    twister_seed(&twister, input.seed, input.wide);
    shape_header(shape, memory);
    twister_fill(&twister, memory + layout.tree, layout.nodes);
    memset(memory + layout.indices, 0, shape.batch * sizeof *memory);
    twister_fill(&twister, memory + layout.values, shape.batch);
}

static void destroy(Workload *workload) {
    memory_free(workload);
}

Workload *walk_workload(Shape shape) {
    Layout layout = shape_layout(shape);
    Workload *workload = NEW(Workload, 1);
    *workload = (Workload){
        .name = "tree walk",
        .memory_words = layout.words,
        .regions = {{"header", 0, HEADER_WORDS, CONTRACT_EXACT},
                    {"tree", layout.tree, layout.nodes, CONTRACT_EXACT},
                    {"indices", layout.indices, shape.batch, CONTRACT_INDICES},
                    {"values", layout.values, shape.batch, CONTRACT_VALUES}},
        .region_count = 4,
        .is_tree_walk = true,
        .shape = shape,
        .draw = draw,
        .reference = reference,
        .destroy = destroy,
    };
    return workload;
}

void walk_follow(Shape shape, const uint32_t *start, uint32_t walker, WalkRound *values) {
    Layout layout = shape_layout(shape);
    uint32_t index = start[layout.indices + walker], value = start[layout.values + walker];
    for (uint32_t round = 0; round < shape.rounds; round++) {
        walk_round(start + layout.tree, layout.nodes, index, value, values[round]);
        index = values[round][WALK_WRAPPED_IDX];
        value = values[round][WALK_HASHED_VAL];
    }
}

bool walk_value(Shape shape, const uint32_t *start, DebugKey key, uint32_t *value) {
    if (key.round >= shape.rounds || key.walker >= shape.batch)
        return false;
    WalkRound values[MAX_ROUNDS];
    shape.rounds = key.round + 1;
    walk_follow(shape, start, key.walker, values);
    *value = values[key.round][key.value];
    return true;
}
