#include "codegen/treewalk/builder.h"

static uint32_t record_place(const Builder *builder, const RecordLevel *level, uint32_t position) {
    if (level->order == ORDER_HEAP)
        return level->base + RECORD_WORDS * position;
    uint32_t first_flag = (position >> 1 & 1) ^ bit_is_inverted(builder, level->depth - 2);
    uint32_t second_flag = (position & 1) ^ bit_is_inverted(builder, level->depth - 1);
    return level->base + RECORD_WORDS * (position >> 2) +
           (uint32_t)level->shift[first_flag] * (2 - second_flag);
}

// The xor that encodes a node also moves it into place, so the rearranging is free.
static void set_field(Builder *builder, Word field, uint32_t node) {
    uint32_t key = builder->plan->deferred_constant ? LAST_CONSTANT : 0;
    Word source = node_word(builder, node);
    ir_add(builder->ir, OP_XOR, field, source, constant(builder, key), 0);
}

static void set_record(Builder *builder, Word record, uint32_t index, uint32_t position) {
    const RecordLevel *level = &builder->rooms.levels[index];
    uint32_t node = (1U << level->depth) - 1 + position;
    set_field(builder, record + FIELD_NODE, node);
    set_field(builder, record + FIELD_LEFT, 2 * node + 1);
    set_field(builder, record + FIELD_RIGHT, 2 * node + 2);
    if (level->has_pointers)
        ir_add(builder->ir, OP_CONST, record + FIELD_SPARE,
               record_pointer(builder, index, position), 0, 0);
}

// Two neighbouring records go out in one store.
static void build_level(Builder *builder, uint32_t index) {
    const RecordLevel *level = &builder->rooms.levels[index];
    uint32_t neighbour = level->order == ORDER_HEAP ? 1 : 4;
    const LaneMask spares = 1 << FIELD_SPARE | 1 << (RECORD_WORDS + FIELD_SPARE);
    for (uint32_t position = 0; position < 1U << level->depth; position++) {
        if (position & neighbour)
            continue;
        Word pair = ir_block(builder->ir, VLEN);
        set_record(builder, pair, index, position);
        set_record(builder, pair + RECORD_WORDS, index, position + neighbour);
        uint32_t address = record_place(builder, level, position);
        borrow(builder, address);
        IrOp *store = ir_add(builder->ir, OP_VSTORE, constant(builder, address), pair, 0, 0);
        store->lanes = level->has_pointers ? ALL_LANES : (LaneMask)~spares;
        store->memory = (MemoryRange){address, address + VLEN};
    }
}

void records_build(Builder *builder, uint32_t level) {
    Context outer = setup_begin(builder, "build records");
    while (builder->levels_built <= level)
        build_level(builder, builder->levels_built++);
    setup_end(builder, outer);
}
