#include "codegen/passes/place.h"

static LaneMask lanes_that_matter(const Dag *dag, DagId id) {
    const DagNode *node = node_at(dag, id);
    if (node->op == NODE_CHOICE)
        return lanes_that_matter(dag, node->args[0]);
    unsigned lanes = ALL_LANES;
    for (unsigned lane = 0; node->op == NODE_PACK && lane < VLEN; lane++)
        lanes ^= (node_at(dag, node->args[lane])->op == NODE_ANY) << lane;
    return (LaneMask)lanes;
}

NodePlace *dag_needed_lanes(const Dag *dag) {
    NodePlace *places = NEW(NodePlace, dag->nodes.count);
    EACH_NODE_BACKWARD (id, dag) {
        const DagNode *node = node_at(dag, id);
        // A junk divisor could fault, so a division is done in all its lanes or in none.
        if (node_has_effect(node) || (places[id].needed && op_divides(node->op)) ||
            (places[id].needed && node_is_input_window(dag, node)))
            places[id].needed = node->is_vector ? ALL_LANES : 1;
        places[id].needed &= lanes_that_matter(dag, node->op == OP_STORE ? node->args[1] : id);
        LaneMask needed = places[id].needed;
        for (unsigned i = 0; i < node->arg_count && needed; i++) {
            LaneMask *of_arg = &places[node->args[i]].needed;
            if (node->op == NODE_PACK)
                *of_arg |= needed >> i & 1;
            else if (node->op == NODE_LANE)
                *of_arg |= 1U << node->number;
            else
                *of_arg |= node_at(dag, node->args[i])->is_vector ? needed : 1;
        }
    }
    return places;
}

BlockPosition position_of(const NodePlace *places, DagId id) {
    uint32_t offset = 0;
    for (; places[id].parent; id = places[id].parent)
        offset += places[id].offset;
    return (BlockPosition){id, offset};
}

static bool positions_equal(BlockPosition a, BlockPosition b) {
    return a.root == b.root && a.offset == b.offset;
}

BlockPosition lane_position(const NodePlace *places, DagId vector, unsigned lane) {
    BlockPosition at = position_of(places, vector);
    at.offset += lane;
    return at;
}

// Whether it stays where it is made, as no window lands on it.
static bool lasts(const Dag *dag, const NodePlace *places, DagId scalar) {
    DagId window = overlapped_window(dag, places, scalar);
    return !window || places[window].surviving >> node_at(dag, scalar)->number & 1;
}

// Whether the scalar is made there, or has been copied there.
static bool lies_at(const Dag *dag, const NodePlace *places, DagId scalar, BlockPosition at) {
    const NodePlace *place = &places[scalar];
    return (positions_equal(position_of(places, scalar), at) && lasts(dag, places, scalar)) ||
           (place->copier &&
            positions_equal(lane_position(places, place->copier, place->copy_lane), at));
}

// Whether the block that holds one lane's value has nothing but the right values under the others.
static bool suits_pack(const Dag *dag, const NodePlace *places, DagId pack, unsigned lane) {
    const DagId *args = node_at(dag, pack)->args;
    BlockPosition source = position_of(places, args[lane]);
    EACH_LANE (other, places[pack].needed) {
        uint32_t offset = source.offset + other - lane;
        if (offset < MAX_BLOCK_WIDTH && places[source.root].written >> offset & 1 &&
            !lies_at(dag, places, args[other], (BlockPosition){source.root, offset}))
            return false;
    }
    return true;
}

bool blocks_join(NodePlace *places, BlockPosition a, BlockPosition b) {
    if (a.offset < b.offset)
        return blocks_join(places, b, a);
    NodePlace *lower = &places[a.root], *upper = &places[b.root];
    uint32_t shift = a.offset - b.offset;
    if (shift + upper->width > MAX_BLOCK_WIDTH || (lower->written & upper->written << shift))
        return false;
    lower->written |= upper->written << shift;
    lower->width = MAX(lower->width, shift + upper->width);
    upper->parent = a.root;
    upper->offset = shift;
    return true;
}

DagId overlapped_window(const Dag *dag, const NodePlace *places, DagId scalar) {
    const DagNode *node = node_at(dag, scalar);
    return node->op == NODE_LANE && places[node->args[0]].is_overlapped ? node->args[0] : 0;
}

static void join_lane(const Dag *dag, NodePlace *places, DagId pack, unsigned lane) {
    DagId value = node_at(dag, pack)->args[lane];
    unsigned op = node_at(dag, value)->op;
    // A constant is mostly better made again than tied, with its long life, to this block.
    if (op == NODE_INPUT || (op == OP_CONST && !dag->facts.is_laid_tightly) ||
        !lasts(dag, places, value))
        return;
    BlockPosition source = position_of(places, value), target = lane_position(places, pack, lane);
    if (source.root != target.root && suits_pack(dag, places, pack, lane))
        blocks_join(places, source, target);
}

static void place_pack(const Dag *dag, NodePlace *places, DagId pack) {
    EACH_LANE (lane, places[pack].needed)
        join_lane(dag, places, pack, lane);
    EACH_LANE (lane, places[pack].needed) {
        DagId value = node_at(dag, pack)->args[lane];
        BlockPosition at = lane_position(places, pack, lane);
        places[pack].holds |= positions_equal(position_of(places, value), at) << lane;
        if (lies_at(dag, places, value, at))
            continue;
        places[at.root].written |= (uint64_t)1 << at.offset;
        places[pack].copied |= 1U << lane;
        places[value].copier = pack;
        places[value].copy_lane = (uint8_t)lane;
    }
}

NodePlace *dag_place(const Dag *dag) {
    NodePlace *places = dag_needed_lanes(dag);
    EACH_NODE (id, dag) {
        const DagNode *node = node_at(dag, id);
        places[id].width = node_width(node);
        if (node->op == NODE_LANE) {
            places[id].parent = node->args[0];
            places[id].offset = node->number;
        } else if (node->op != NODE_PACK) {
            places[id].written = node->is_vector ? ALL_LANES : 1;
        }
    }
    overlap_windows(dag, places);
    EACH_NODE (id, dag) {
        const DagNode *node = node_at(dag, id);
        if (node->op == NODE_PACK && !node_is_input_window(dag, node))
            place_pack(dag, places, id);
    }
    return places;
}
