#include "codegen/front/treewalk/builder.h"

static uint32_t record_place(const WalkBuilder *builder, const RecordLevel *level,
                             uint32_t position) {
    if (level->order == ORDER_HEAP)
        return level->base + RECORD_WORDS * position;
    uint32_t first_flag = (position >> 1 & 1) ^ bit_is_inverted(builder, level->depth - 2);
    uint32_t second_flag = (position & 1) ^ bit_is_inverted(builder, level->depth - 1);
    return level->base + RECORD_WORDS * (position >> 2) +
           (uint32_t)level->shift[first_flag] * (2 - second_flag);
}

static void set_field(WalkBuilder *builder, Word field, uint32_t node) {
    copy_node(builder, field, node, builder->plan->deferred_constant);
}

static bool holds_parents(const WalkBuilder *builder, uint32_t index) {
    return index == 0 && builder->tables.pick_buffer != IR_NONE && builder->plan->early_records;
}

static void set_record(WalkBuilder *builder, Word record, uint32_t index, uint32_t position) {
    const RecordLevel *level = &builder->tables.levels[index];
    uint32_t node = (1U << level->depth) - 1 + position;
    set_field(builder, record + FIELD_NODE, node);
    set_field(builder, record + FIELD_LEFT, 2 * node + 1);
    set_field(builder, record + FIELD_RIGHT, 2 * node + 2);
    if (holds_parents(builder, index) && position % 2 == 0)
        set_field(builder, record + FIELD_SPARE, (node - 1) / 2);
}

// Two records that are neighbours in memory share a block, and go out in one store.
static void build_level(WalkBuilder *builder, uint32_t index) {
    const RecordLevel *level = &builder->tables.levels[index];
    uint32_t count = 1U << level->depth;
    uint32_t neighbour = level->order == ORDER_HEAP ? 1 : 4;
    Word *records = ARENA_NEW(&builder->arena, Word, count);
    for (uint32_t position = 0; position < count; position++) {
        records[position] = position & neighbour ? records[position - neighbour] + RECORD_WORDS
                                                 : ir_block(builder->ir, RECORD_BLOCK_WORDS);
        // In this order, each pointer is one addition from the last.
        if (level->has_pointers)
            ir_add(builder->ir, OP_CONST, records[position] + FIELD_SPARE,
                   record_pointer(builder, index, position), 0, 0);
    }
    if (index == 0)
        builder->first_records = records;

    unsigned unused =
        !holds_parents(builder, index) << FIELD_SPARE | 1 << (RECORD_WORDS + FIELD_SPARE);
    for (uint32_t position = 0; position < count; position++) {
        if (position & neighbour)
            continue;
        set_record(builder, records[position], index, position);
        set_record(builder, records[position + neighbour], index, position + neighbour);
        uint32_t address = record_place(builder, level, position);
        borrow(builder, address);
        Word pointer = constant(builder, address);
        IrOp *store = ir_add(builder->ir, OP_VSTORE, pointer, records[position], 0, 0);
        store->lanes = level->has_pointers ? ALL_LANES : (LaneMask)~unused;
        store->memory = (MemoryRange){address, address + VLEN};
    }
}

void records_build(WalkBuilder *builder, uint32_t level) {
    OpLabels outer = setup_begin(builder, "build records");
    while (builder->levels_built <= level)
        build_level(builder, builder->levels_built++);
    setup_end(builder, outer);
}
