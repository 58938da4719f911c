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

bool gather_match(const Dag *dag, DagId id, Gather *gather) {
    const DagNode *pack = node_at(dag, id);
    if (pack->op != NODE_PACK)
        return false;
    *gather = (Gather){.pack = id, .table = node_at(dag, pack->args[0])->memory};
    for (unsigned lane = 0; lane < VLEN; lane++) {
        const DagNode *load = node_at(dag, pack->args[lane]);
        uint32_t offset = 0;
        DagId vector = load->op == OP_LOAD ? address_vector(dag, load, lane, &offset) : 0;
        if (!vector || (lane && (vector != gather->addresses || offset != gather->offset)))
            return false;
        gather->addresses = vector;
        gather->offset = offset;
        gather->table = memory_hull(gather->table, load->memory);
    }
    return true;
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
