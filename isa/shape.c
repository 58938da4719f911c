#include "isa/shape.h"

const char *const contract_names[] = {"values", "indices", "exact", NULL};

bool shape_check(Shape shape, Error *error) {
    if (shape.height > MAX_HEIGHT)
        return error_set(error, "height %u is above the limit of %d", shape.height, MAX_HEIGHT);
    if (shape.rounds > MAX_ROUNDS)
        return error_set(error, "%u rounds is above the limit of %d", shape.rounds, MAX_ROUNDS);
    if (shape.batch < 1 || shape.batch > MAX_BATCH)
        return error_set(error, "batch must be from 1 to %d, not %u", MAX_BATCH, shape.batch);
    return true;
}

Layout shape_layout(Shape shape) {
    Layout layout = {.nodes = (2U << shape.height) - 1, .tree = HEADER_WORDS};
    layout.indices = layout.tree + layout.nodes;
    layout.values = layout.indices + shape.batch;
    layout.words = layout.values + shape.batch;
    return layout;
}

void shape_header(Shape shape, uint32_t header[HEADER_WORDS]) {
    Layout layout = shape_layout(shape);
    header[HEADER_ROUNDS] = shape.rounds;
    header[HEADER_NODES] = layout.nodes;
    header[HEADER_BATCH] = shape.batch;
    header[HEADER_HEIGHT] = shape.height;
    header[HEADER_TREE] = layout.tree;
    header[HEADER_INDICES] = layout.indices;
    header[HEADER_VALUES] = layout.values;
}

const char *walk_value_name(WalkValue value) {
    static const char *const names[WALK_VALUE_COUNT] = {
        [WALK_IDX] = "idx",           [WALK_VAL] = "val",
        [WALK_NODE_VAL] = "node_val", [WALK_HASHED_VAL] = "hashed_val",
        [WALK_NEXT_IDX] = "next_idx", [WALK_WRAPPED_IDX] = "wrapped_idx",
    };
    return walk_value_is_stage(value) ? "hash_stage" : names[value];
}
