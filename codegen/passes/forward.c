// Store forwarding: a load of what was certainly stored earlier is the stored value.
// Needs: the load's `number` is the last store that may have changed what it reads.
#include "codegen/ir/dag_builder.h"

static DagId stored_lane(DagBuilder *builder, const DagNode *store, unsigned lane) {
    return store->is_vector ? build_lane(builder, store->args[1], lane) : store->args[1];
}

static DagId stored_at(DagBuilder *builder, uint32_t address) {
    DagId id = stamps_highest(&builder->stores, one_word(address));
    const DagNode *store = node_at(&builder->dag, id);
    uint32_t start;
    if (!id || !node_constant(&builder->dag, store->args[0], &start) ||
        address - start >= node_width(store))
        return 0;
    return stored_lane(builder, store, address - start);
}

DagId forward_store(DagBuilder *builder, const DagNode *load) {
    const Dag *dag = &builder->dag;
    if (!load->number || !dag_has_had(dag, PASS_FORWARD))
        return 0;
    const DagNode *store = node_at(dag, load->number);
    if (store->args[0] == load->args[0] && node_width(store) >= node_width(load))
        return load->is_vector ? store->args[1] : stored_lane(builder, store, 0);

    uint32_t address;
    if (!node_constant(dag, load->args[0], &address))
        return 0;
    DagId lanes[VLEN] = {0};
    for (unsigned lane = 0; lane < node_width(load); lane++) {
        lanes[lane] = stored_at(builder, address + lane);
        if (!lanes[lane])
            return 0;
    }
    return load->is_vector ? build_pack(builder, lanes) : lanes[0];
}
