#include "codegen/backend/opening.h"
#include "codegen/front/treewalk/builder.h"

static void add_access(WalkBuilder *builder, Op op, uint32_t address, Word data, LaneMask lanes) {
    Word pointer = constant(builder, address);
    IrOp *access = op_reads_memory(op) ? ir_add(builder->ir, op, data, pointer, 0, 0)
                                       : ir_add(builder->ir, op, pointer, data, 0, 0);
    access->lanes = lanes;
    access->memory = (MemoryRange){address, address + lane_count(lanes)};
}

// No store says that it may hit the dump, so the dump's own words keep their order with all picks.
static void keep_clear_of_picks(WalkBuilder *builder) {
    MemoryRange *range = &ARRAY_LAST(builder->ir->ops).memory;
    MemoryRange buffers = builder->tables.buffers;
    if (ranges_meet(*range, buffers))
        *range = (MemoryRange){MIN(range->start, buffers.start), MAX(range->end, buffers.end)};
}

// Moves the first lanes of a vector. A part of one goes word by word, as memory may end after it.
static void move_vector(WalkBuilder *builder, Op op, uint32_t address, Word vector,
                        LaneMask lanes) {
    bool is_whole = lanes == ALL_LANES;
    Op scalar = op == OP_VLOAD ? OP_LOAD : OP_STORE;
    EACH_LANE (lane, is_whole ? 1 : lanes) {
        add_access(builder, is_whole ? op : scalar, address + lane, vector + lane,
                   is_whole ? lanes : 1);
        keep_clear_of_picks(builder);
    }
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
    // Nothing else that can be loaded gives arithmetic as much to do.
    uint32_t first_loads = (OPENING_CYCLES - 1) * builder->target->machine.slots[ENGINE_LOAD];
    bool opens =
        builder->plan->constant_search && group->index - builder->first_group < first_loads;
    group->value = ir_block(builder->ir, VLEN);
    load_vector(builder, builder->layout.values + group->index * VLEN, group->value, group->lanes);
    if (opens)
        ARRAY_LAST(builder->ir->ops).hint = HINT_OPENING;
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

static void borrow_buffers(WalkBuilder *builder) {
    const TableLayout *tables = &builder->tables;
    if (builder->has_buffers)
        return;
    builder->has_buffers = true;
    for (uint32_t address = tables->buffers.start; address < tables->buffers.end; address += VLEN)
        borrow(builder, address);
    if (tables->word_buffer != IR_NONE)
        borrow(builder, tables->word_buffer);
}

void buffer_put(WalkBuilder *builder, unsigned lane, Word word) {
    borrow_buffers(builder);
    add_access(builder, OP_STORE, builder->tables.word_buffer + lane, word, 1);
}

void buffer_take(WalkBuilder *builder, uint32_t address, Word vector, LaneMask lanes) {
    add_access(builder, OP_VLOAD, address, vector, lanes);
}

// The slots' block has a word before them, for the address before the first.
static PickBuffer start_buffer(WalkBuilder *builder, uint32_t address, uint32_t width) {
    PickBuffer buffer = {address, width, .slots = ir_block(builder->ir, VLEN + 1) + 1};
    for (unsigned lane = 0; lane < VLEN; lane++)
        constant_reserve(builder, buffer.slots + lane, pick_slot_address(&buffer, lane));
    return buffer;
}

void buffers_start(WalkBuilder *builder) {
    const TableLayout *tables = &builder->tables;
    if (tables->word_buffer != IR_NONE && tables->dump != IR_NONE)
        builder->word_picks = start_buffer(builder, tables->word_buffer, 1);
    if (tables->record_buffer != IR_NONE)
        builder->record_picks = start_buffer(builder, tables->record_buffer, PICKED_RECORD_WORDS);
}

const PickBuffer *pick_buffer(WalkBuilder *builder, uint32_t width) {
    PickBuffer *buffer = width == 1 ? &builder->word_picks : &builder->record_picks;
    bool *is_made = width == 1 ? &builder->has_word_picks : &builder->has_record_picks;
    if (*is_made)
        return buffer;
    *is_made = true;
    borrow_buffers(builder);
    buffer->misses = buffer->dump = splat(builder, builder->tables.dump);
    for (unsigned lane = 0; lane < VLEN; lane++)
        constant_fill(builder, buffer->slots + lane, pick_slot_address(buffer, lane));
    if (width == 1) {
        constant_fill(builder, buffer->slots - 1, buffer->address - 1);
        Word odd_lanes = odd_top_bits(builder);
        OpLabels outer = setup_begin(builder, "constant");
        pick_make_misses(builder->ir, buffer, odd_lanes);
        setup_end(builder, outer);
    }
    return buffer;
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
