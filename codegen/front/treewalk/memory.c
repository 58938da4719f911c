#include "codegen/backend/opening.h"
#include "codegen/front/treewalk/builder.h"

static DagId with_hint(WalkBuilder *builder, DagId id, int32_t hint) {
    builder->graph.dag.nodes.items[id].hint = hint;
    return id;
}

// Loads the first lanes of a vector. A part of one goes word by word, as memory may end after it.
static DagId load_vector(WalkBuilder *builder, uint32_t address, LaneMask lanes, int32_t hint) {
    DagBuilder *graph = &builder->graph;
    if (lanes == ALL_LANES)
        return with_hint(builder, build_load_at(graph, address, true), hint);
    DagId words[VLEN];
    EACH_LANE (lane, lanes)
        words[lane] = with_hint(builder, build_load_at(graph, address + lane, false),
                                lanes >> lane == 1 ? hint : IR_WHEN_NEEDED);
    return build_partial_pack(graph, words, lanes);
}

void store_vector(WalkBuilder *builder, uint32_t address, DagId vector, LaneMask lanes,
                  int32_t hint) {
    DagBuilder *graph = &builder->graph;
    EACH_LANE (lane, lanes == ALL_LANES ? 1 : lanes) {
        build_store_at(graph, address + lane,
                       lanes == ALL_LANES ? vector : build_lane(graph, vector, lane));
        ARRAY_LAST(graph->dag.nodes).hint = hint;
    }
}

static uint32_t chunk_address(uint32_t chunk) {
    return FIRST_CHUNK + chunk * VLEN;
}

static DagId chunk_words(WalkBuilder *builder, uint32_t index) {
    TreeChunk *chunk = &builder->chunks[index];
    if (!chunk->words) {
        Origin outer = setup_begin(builder, "load tree");
        uint32_t address = chunk_address(index);
        chunk->words = load_vector(builder, address, first_lanes(builder->layout.indices - address),
                                   IR_WHEN_NEEDED);
        builder->graph.origin = outer;
    }
    return chunk->words;
}

DagId node_word(WalkBuilder *builder, uint32_t node) {
    if (node == 0)
        return builder->root;
    uint32_t offset = builder->layout.tree + node - FIRST_CHUNK;
    return build_lane(&builder->graph, chunk_words(builder, offset / VLEN), offset % VLEN);
}

void load_value(WalkBuilder *builder, WalkerGroup *group) {
    if (group->value)
        return;
    Origin outer = setup_begin(builder, "load value");
    builder->graph.origin.group = (int32_t)group->index;
    // Nothing else that can be loaded gives arithmetic as much to do.
    uint32_t first_loads = (OPENING_CYCLES - 1) * builder->target->machine.slots[ENGINE_LOAD];
    bool opens =
        builder->plan->constant_search && group->index - builder->first_group < first_loads;
    group->value = load_vector(builder, builder->layout.values + group->index * VLEN, group->lanes,
                               opens ? HINT_OPENING : IR_WHEN_NEEDED);
    builder->graph.origin = outer;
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
    enum { AT_ONCE = 0 }; // which is as soon as the last record has been read
    Origin outer = setup_begin(builder, "restore tree");
    for (uint32_t index = 0; index < builder->chunk_count; index++)
        if (builder->chunks[index].is_lent)
            store_vector(builder, chunk_address(index), builder->chunks[index].words, ALL_LANES,
                         AT_ONCE);
    builder->graph.origin = outer;
}

void borrow_buffers(WalkBuilder *builder) {
    const TableLayout *tables = &builder->tables;
    for (uint32_t address = tables->buffers.start; address < tables->buffers.end; address += VLEN)
        borrow(builder, address);
    if (tables->word_buffer != IR_NONE)
        borrow(builder, tables->word_buffer);
}

DagId buffer_take(WalkBuilder *builder, uint32_t address, LaneMask lanes) {
    DagBuilder *graph = &builder->graph;
    return build_load(graph, build_constant(graph, address, false), true,
                      (MemoryRange){address, address + lane_count(lanes)});
}

const PickBuffer *pick_buffer(WalkBuilder *builder, uint32_t width) {
    const TableLayout *tables = &builder->tables;
    PickBuffer *buffer = width == 1 ? &builder->word_picks : &builder->record_picks;
    if (!buffer->width) {
        Origin outer = setup_begin(builder, "constant");
        *buffer = pick_buffer_build(
            &builder->graph, width == 1 ? tables->word_buffer : tables->record_buffer, width);
        builder->graph.origin = outer;
    }
    return buffer;
}
