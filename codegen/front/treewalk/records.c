// Writes the records, from the tree's own words.
#include "codegen/front/treewalk/builder.h"

// A block for two records, such that a vector can be stored from any field or from either window.
enum { BLOCK_WORDS = RECORD_IN_WINDOW + RECORD_WORDS + FIELD_NODE + VLEN };

static uint32_t record_place(const WalkBuilder *builder, const RecordLevel *level,
                             uint32_t position) {
    if (level->order == ORDER_HEAP)
        return level->base + level->stride * position;
    uint32_t first_flag = (position >> 1 & 1) ^ bit_is_inverted(builder, level->depth - 2);
    uint32_t second_flag = (position & 1) ^ bit_is_inverted(builder, level->depth - 1);
    return level->base + level->stride * (position >> 2) +
           (uint32_t)level->shift[first_flag] * (2 - second_flag);
}

// The window of the record that a choice among pointers leads to. Its first bit is the upper one.
static uint32_t pointer_to(const WalkBuilder *builder, const RecordLevel *next, uint32_t position,
                           uint32_t choice) {
    uint32_t below = 4 * position + 2 * (choice & 1) + (choice >> 1);
    return record_place(builder, next, below) - RECORD_IN_WINDOW;
}

// Records that are neighbours in memory are so in scratch too, and narrow ones go out together.
static uint32_t neighbour_of(const RecordLevel *level) {
    if (level->has_pointers)
        return 0;
    return level->order == ORDER_HEAP ? 1 : 4;
}

// Half of the pointers also serve to load the tree or to store records, so they need a home first.
void records_start(WalkBuilder *builder) {
    for (uint32_t index = 0; index < builder->plan->record_levels; index++) {
        const RecordLevel *level = &builder->tables.levels[index];
        uint32_t neighbour = neighbour_of(level);
        Word *records = builder->records[index] =
            ARENA_NEW(&builder->arena, Word, 1U << level->depth);
        for (uint32_t position = 0; position < 1U << level->depth; position++) {
            records[position] = position & neighbour
                                    ? records[position - neighbour] + RECORD_WORDS
                                    : ir_block(builder->ir, BLOCK_WORDS) + RECORD_IN_WINDOW;
            for (uint32_t choice = 0; level->has_pointers && choice < POINTERS; choice++)
                constant_reserve(builder,
                                 records[position] - RECORD_IN_WINDOW + FIRST_POINTER + choice,
                                 pointer_to(builder, level + 1, position, choice));
        }
    }
}

static Word field_of(const RecordLevel *level, Word record, unsigned field) {
    return record - RECORD_IN_WINDOW + field_in_window(level, field);
}

static void set_field(WalkBuilder *builder, Word field, uint32_t node) {
    copy_node(builder, field, node, builder->plan->deferred_constant);
}

static bool holds_parents(const WalkBuilder *builder, const RecordLevel *level) {
    return level->depth == builder->plan->select_depths &&
           builder->tables.record_buffer != IR_NONE && builder->plan->early_records;
}

static void set_record(WalkBuilder *builder, const RecordLevel *level, Word record,
                       uint32_t position) {
    uint32_t node = (1U << level->depth) - 1 + position;
    set_field(builder, field_of(level, record, FIELD_NODE), node);
    set_field(builder, record + FIELD_LEFT, 2 * node + 1);
    set_field(builder, record + FIELD_RIGHT, 2 * node + 2);
    if (holds_parents(builder, level) && position % 2 == 0)
        set_field(builder, record + FIELD_SPARE, (node - 1) / 2);
}

// In this order, each is one addition from the last.
static void set_links(WalkBuilder *builder, uint32_t index) {
    const RecordLevel *level = &builder->tables.levels[index];
    for (uint32_t position = 0; position < 1U << level->depth; position++) {
        Word record = builder->records[index][position];
        if (level->has_seeds)
            ir_add(builder->ir, OP_CONST, field_of(level, record, FIELD_SPARE),
                   record_seed(builder, level + 1, position), 0, 0);
        for (uint32_t choice = 0; level->has_pointers && choice < POINTERS; choice++)
            constant_fill(builder, record - RECORD_IN_WINDOW + FIRST_POINTER + choice,
                          pointer_to(builder, level + 1, position, choice));
    }
}

// Stores a wide record, or a narrow one with its neighbour.
static void store_record(WalkBuilder *builder, const RecordLevel *level, Word record,
                         uint32_t position) {
    unsigned fields = 1 << FIELD_NODE | 1 << FIELD_LEFT | 1 << FIELD_RIGHT | level->has_seeds;
    unsigned lanes = fields << RECORD_IN_WINDOW;
    uint32_t before = level->stride - RECORD_WORDS;
    if (level->has_pointers)
        lanes = ALL_LANES ^ !level->has_seeds << FIELD_SPARE;
    else if (!before)
        lanes |= fields | holds_parents(builder, level) << FIELD_SPARE;
    uint32_t address = record_place(builder, level, position) - before;
    borrow(builder, address);
    Word pointer = constant(builder, address);
    IrOp *store = ir_add(builder->ir, OP_VSTORE, pointer, record - before, 0, 0);
    store->lanes = (LaneMask)lanes;
    store->memory = (MemoryRange){address, address + VLEN};
}

static void build_level(WalkBuilder *builder, uint32_t index) {
    const RecordLevel *level = &builder->tables.levels[index];
    const Word *records = builder->records[index];
    uint32_t neighbour = neighbour_of(level);
    set_links(builder, index);
    for (uint32_t position = 0; position < 1U << level->depth; position++) {
        if (position & neighbour)
            continue;
        set_record(builder, level, records[position], position);
        if (neighbour)
            set_record(builder, level, records[position + neighbour], position + neighbour);
        store_record(builder, level, records[position], position);
        if (neighbour && level->stride == VLEN)
            store_record(builder, level, records[position + neighbour], position + neighbour);
    }
}

void records_build(WalkBuilder *builder, uint32_t index) {
    OpLabels outer = setup_begin(builder, "build records");
    while (builder->levels_built <= index)
        build_level(builder, builder->levels_built++);
    setup_end(builder, outer);
}

const RecordLevel *records_build_last(WalkBuilder *builder) {
    const RecordLevel *level = &builder->tables.last_level;
    records_build(builder, 0);
    if (level->stride != builder->tables.levels[0].stride && !builder->has_last_level) {
        OpLabels outer = setup_begin(builder, "build records");
        for (uint32_t position = 0; position < 1U << level->depth; position += 2)
            store_record(builder, level, builder->records[0][position], position);
        builder->has_last_level = true;
        setup_end(builder, outer);
    }
    return level;
}
