// Writes the records, from the tree's own words.
#include "codegen/front/treewalk/builder.h"

static uint32_t record_place(const WalkBuilder *builder, const RecordLevel *level,
                             uint32_t position) {
    if (level->order != ORDER_SHIFTED)
        return level->base + record_offset(level, position);
    uint32_t first_flag = (position >> 1 & 1) ^ bit_is_inverted(builder, level->depth - 2);
    uint32_t second_flag = (position & 1) ^ bit_is_inverted(builder, level->depth - 1);
    return level->base + record_offset(level - 1, position >> 2) +
           (uint32_t)level->shift[first_flag] * (2 - second_flag);
}

// The window of the record that a choice among pointers leads to. Its first bit is the upper one.
static uint32_t pointer_to(const WalkBuilder *builder, const RecordLevel *next, uint32_t position,
                           uint32_t choice) {
    uint32_t below = 4 * position + 2 * (choice & 1) + (choice >> 1);
    return record_place(builder, next, below) - RECORD_IN_WINDOW;
}

// Narrow records that are neighbours in memory go out together.
static uint32_t neighbour_of(const RecordLevel *level) {
    if (level->has_pointers)
        return 0;
    return level->order == ORDER_SHIFTED ? 4 : 1;
}

// The xor that encodes a node also moves it, so rearranging nodes is free.
static DagId encoded_node(WalkBuilder *builder, uint32_t node) {
    return build_with_constant(&builder->graph, OP_XOR, node_word(builder, node),
                               builder->statement.mask);
}

DagId record_field(WalkBuilder *builder, uint32_t depth, uint32_t position, unsigned field) {
    uint32_t node = (1U << depth) - 1 + position;
    return encoded_node(builder, field == FIELD_NODE ? node : 2 * node + 1 + field - FIELD_LEFT);
}

static bool holds_parents(const WalkBuilder *builder, const RecordLevel *level) {
    return level->depth == builder->plan->select_depths && builder->tables.has_siblings;
}

static DagId build_seed(WalkBuilder *builder, const RecordLevel *level, uint32_t position) {
    return build_constant(&builder->graph, record_seed(builder, level + 1, position), false);
}

static DagId build_pointer(WalkBuilder *builder, const RecordLevel *level, uint32_t position,
                           uint32_t choice) {
    return build_constant(&builder->graph, pointer_to(builder, level + 1, position, choice), false);
}

// Puts a record in the upper half of `window`, or in all of it, and returns which words it filled.
static unsigned fill_window(WalkBuilder *builder, const RecordLevel *level, uint32_t position,
                            DagId *window) {
    unsigned filled = 0;
    for (unsigned field = FIELD_NODE; field < RECORD_WORDS; field++) {
        window[field_in_window(level, field)] =
            record_field(builder, level->depth, position, field);
        filled |= 1U << field_in_window(level, field);
    }
    bool has_parent = holds_parents(builder, level) && position % 2 == 0;
    if (level->has_seeds || has_parent) {
        window[field_in_window(level, FIELD_SPARE)] =
            has_parent ? record_field(builder, level->depth - 1, position / 2, FIELD_NODE)
                       : build_seed(builder, level, position);
        filled |= 1U << field_in_window(level, FIELD_SPARE);
    }
    for (uint32_t choice = 0; level->has_pointers && choice < POINTERS; choice++) {
        window[FIRST_POINTER + choice] = build_pointer(builder, level, position, choice);
        filled |= 1U << (FIRST_POINTER + choice);
    }
    return filled;
}

// Stores a wide record, or a narrow one with its neighbour.
static void store_record(WalkBuilder *builder, const RecordLevel *level, uint32_t position) {
    DagId room[RECORD_WORDS + VLEN + RECORD_WORDS], *words = room + RECORD_WORDS;
    unsigned filled = fill_window(builder, level, position, words);
    uint32_t before = level->stride - RECORD_WORDS, skipped = RECORD_IN_WINDOW - before;
    if (!before)
        filled |= fill_window(builder, level, position + neighbour_of(level), words + RECORD_WORDS)
                  << RECORD_WORDS;
    else if ((holds_parents(builder, level) || level->order == ORDER_SPLIT) && position % 2)
        filled |=
            fill_window(builder, level, position - 1, words - RECORD_IN_WINDOW) >> RECORD_WORDS;
    DagId vector =
        build_partial_pack(&builder->graph, words + skipped, (LaneMask)(filled >> skipped));
    uint32_t address = record_place(builder, level, position) - before;
    borrow(builder, address);
    store_vector(builder, address, vector, ALL_LANES, IR_WHEN_NEEDED);
}

static void build_level(WalkBuilder *builder, const RecordLevel *level) {
    // Constants are derived in their order, and in this one each is an addition from the last.
    for (uint32_t position = 0; position < 1U << level->depth; position++) {
        if (level->has_seeds)
            build_seed(builder, level, position);
        for (uint32_t choice = 0; level->has_pointers && choice < POINTERS; choice++)
            build_pointer(builder, level, position, choice);
    }
    uint32_t neighbour = neighbour_of(level);
    for (uint32_t position = 0; position < 1U << level->depth; position++) {
        if (position & neighbour)
            continue;
        store_record(builder, level, position);
        if (neighbour && level->stride == VLEN)
            store_record(builder, level, position + neighbour);
    }
}

void records_build(WalkBuilder *builder, uint32_t index) {
    Origin outer = setup_begin(builder, "build records");
    while (builder->levels_built <= index)
        build_level(builder, &builder->tables.levels[builder->levels_built++]);
    builder->graph.origin = outer;
}

const RecordLevel *records_build_last(WalkBuilder *builder) {
    const RecordLevel *level = &builder->tables.last_level;
    records_build(builder, 0);
    const RecordLevel *first = builder->tables.levels;
    if (level->stride != first->stride && first->order != ORDER_SPLIT && !builder->has_last_level) {
        Origin outer = setup_begin(builder, "build records");
        for (uint32_t position = 0; position < 1U << level->depth; position += 2)
            store_record(builder, level, position);
        builder->has_last_level = true;
        builder->graph.origin = outer;
    }
    return level;
}
