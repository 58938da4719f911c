#include "codegen/front/treewalk/builder.h"

static void add_access(WalkBuilder *builder, Op op, uint32_t address, Word data, LaneMask lanes) {
    Word pointer = constant(builder, address);
    IrOp *access = op_reads_memory(op) ? ir_add(builder->ir, op, data, pointer, 0, 0)
                                       : ir_add(builder->ir, op, pointer, data, 0, 0);
    access->lanes = lanes;
    access->memory = (MemoryRange){address, address + lane_count(lanes)};
}

// Moves the first lanes of a vector. A part of one goes word by word, as memory may end after it.
static void move_vector(WalkBuilder *builder, Op op, uint32_t address, Word vector,
                        LaneMask lanes) {
    if (lanes == ALL_LANES)
        add_access(builder, op, address, vector, lanes);
    else
        EACH_LANE (lane, lanes)
            add_access(builder, op == OP_VLOAD ? OP_LOAD : OP_STORE, address + lane, vector + lane,
                       1);
}

void load_vector(WalkBuilder *builder, uint32_t address, Word vector, LaneMask lanes) {
    move_vector(builder, OP_VLOAD, address, vector, lanes);
}

static uint32_t chunk_address(uint32_t chunk) {
    return FIRST_CHUNK + chunk * VLEN;
}

static Word chunk_words(WalkBuilder *builder, uint32_t index) {
    TreeChunk *chunk = &builder->chunks[index];
    if (chunk->words == IR_NONE) {
        OpLabels outer = setup_begin(builder, "load tree");
        uint32_t address = chunk_address(index);
        chunk->words = ir_block(builder->ir, VLEN);
        load_vector(builder, address, chunk->words, first_lanes(builder->layout.indices - address));
        setup_end(builder, outer);
    }
    return chunk->words;
}

Word node_word(WalkBuilder *builder, uint32_t node) {
    if (node == 0)
        return builder->header + HEADER_WORDS;
    uint32_t offset = builder->layout.tree + node - FIRST_CHUNK;
    return chunk_words(builder, offset / VLEN) + offset % VLEN;
}

void load_value(WalkBuilder *builder, WalkerGroup *group) {
    if (group->value != IR_NONE)
        return;
    OpLabels outer = setup_begin(builder, "load value");
    builder->ir->origin.group = (int32_t)group->index;
    group->value = ir_block(builder->ir, VLEN);
    load_vector(builder, builder->layout.values + group->index * VLEN, group->value, group->lanes);
    setup_end(builder, outer);
}

static void borrow_word(WalkBuilder *builder, uint32_t address) {
    const Layout *layout = &builder->layout;
    if (address < layout->indices) {
        // Whole records, and all nodes that are not gathered, lie in the chunks.
        uint32_t chunk = (address - FIRST_CHUNK) / VLEN;
        bool must_return = builder->target->contract == CONTRACT_EXACT;
        uint32_t source_depths = plan_first_gather(builder->plan);
        if (must_return || address < FIRST_CHUNK + (1U << source_depths))
            chunk_words(builder, chunk);
        builder->chunks[chunk].is_lent = must_return;
        return;
    }
    uint32_t group = (address - layout->values) / VLEN - builder->first_group;
    if (address >= layout->values && group < builder->group_count)
        load_value(builder, &builder->groups[group]);
}

void borrow(WalkBuilder *builder, uint32_t address) {
    for (uint32_t word = address; word < address + VLEN; word++)
        borrow_word(builder, word);
}

void return_borrowed_tree(WalkBuilder *builder) {
    OpLabels outer = setup_begin(builder, "restore tree");
    builder->ir->hint = 0; // as soon as the last record has been read
    for (uint32_t index = 0; index < builder->chunk_count; index++)
        if (builder->chunks[index].is_lent)
            move_vector(builder, OP_VSTORE, chunk_address(index), builder->chunks[index].words,
                        ALL_LANES);
    setup_end(builder, outer);
}

void buffer_put(WalkBuilder *builder, unsigned lane, Word word) {
    borrow(builder, builder->tables.buffer);
    add_access(builder, OP_STORE, builder->tables.buffer + lane, word, 1);
}

void buffer_take(WalkBuilder *builder, Word vector, LaneMask lanes) {
    add_access(builder, OP_VLOAD, builder->tables.buffer, vector, lanes);
}

ResultStore result_prepare(WalkBuilder *builder, uint32_t address, Word vector, LaneMask lanes) {
    EACH_LANE (lane, lanes == ALL_LANES ? 1 : lanes)
        constant(builder, address + lane);
    ir_set_purpose(builder->ir, "store");
    return (ResultStore){address, vector, lanes, {builder->ir->origin, builder->ir->hint}};
}

void result_store(WalkBuilder *builder, const ResultStore *result) {
    setup_end(builder, result->labels);
    move_vector(builder, OP_VSTORE, result->address, result->vector, result->lanes);
}
