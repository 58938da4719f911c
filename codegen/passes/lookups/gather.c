#include "codegen/passes/lookups/gather.h"

// The vector whose lane is a load's address, but for a constant offset.
static DagId address_vector(const Dag *dag, const DagNode *load, unsigned lane, uint32_t *offset) {
    const DagNode *address = node_at(dag, load->args[0]);
    if (address->op == OP_ADD && node_constant(dag, address->args[1], offset))
        address = node_at(dag, address->args[0]);
    else
        *offset = 0;
    return address->op == NODE_LANE && address->number == lane ? address->args[0] : 0;
}

// The load that a lane of the pack comes from, and which of its words; or null.
static const DagNode *load_of(const Dag *dag, DagId scalar, bool is_window, uint32_t *word) {
    const DagNode *node = node_at(dag, scalar);
    *word = 0;
    if (is_window) {
        *word = node->number;
        node = node->op == NODE_LANE ? node_at(dag, node->args[0]) : NULL;
    }
    return node && node->op == OP_LOAD ? node : NULL;
}

static bool match(const Dag *dag, DagId id, bool is_window, Gather *gather) {
    const DagNode *pack = node_at(dag, id);
    if (pack->op != NODE_PACK)
        return false;
    for (unsigned lane = 0; lane < VLEN; lane++) {
        uint32_t word, offset = 0;
        const DagNode *load = load_of(dag, pack->args[lane], is_window, &word);
        DagId vector = load ? address_vector(dag, load, lane, &offset) : 0;
        if (!vector)
            return false;
        if (!lane)
            *gather = (Gather){id, vector, offset + word, load->memory};
        if (vector != gather->addresses || offset + word != gather->offset)
            return false;
        gather->table = memory_hull(gather->table, load->memory);
    }
    return true;
}

bool gather_match(const Dag *dag, DagId id, Gather *gather) {
    return match(dag, id, false, gather);
}

bool gather_match_windows(const Dag *dag, DagId id, Gather *gather) {
    return match(dag, id, true, gather);
}

DagId build_gather(DagBuilder *builder, DagId addresses, MemoryRange table) {
    DagId lanes[VLEN];
    for (unsigned lane = 0; lane < VLEN; lane++)
        lanes[lane] = build_load(builder, build_lane(builder, addresses, lane), false, table);
    return build_pack(builder, lanes);
}

DagId build_table_word(DagBuilder *builder, uint32_t address) {
    uint32_t start = address - address % VLEN;
    if (start + VLEN > builder->dag.facts.memory.words)
        return build_load_at(builder, address, false);
    return build_lane(builder, build_load_at(builder, start, true), address - start);
}
