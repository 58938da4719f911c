#include "codegen/passes/place.h"

enum { MAX_BLOCK_WIDTH = 64 };

static void find_needed_lanes(const Dag *dag, NodePlace *places) {
    EACH_NODE_BACKWARD (id, dag) {
        const DagNode *node = node_at(dag, id);
        // A junk divisor could fault, so a division is done in all its lanes or in none.
        if (node_has_effect(node) || (places[id].needed && op_divides(node->op)) ||
            (places[id].needed && node_is_input_window(dag, node)))
            places[id].needed = node->is_vector ? ALL_LANES : 1;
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
}

BlockPosition position_of(const NodePlace *places, DagId id) {
    uint32_t offset = 0;
    for (; places[id].parent; id = places[id].parent)
        offset += places[id].offset;
    return (BlockPosition){id, offset};
}

// Whether the block that holds one lane's value has nothing but the right values under the others.
static bool suits_pack(const Dag *dag, const NodePlace *places, DagId pack, unsigned lane) {
    const DagId *args = node_at(dag, pack)->args;
    BlockPosition source = position_of(places, args[lane]);
    EACH_LANE (other, places[pack].needed) {
        uint32_t offset = source.offset + other - lane;
        if (offset >= MAX_BLOCK_WIDTH || !(places[source.root].written >> offset & 1))
            continue;
        BlockPosition wanted = position_of(places, args[other]);
        if (wanted.root != source.root || wanted.offset != offset)
            return false;
    }
    return true;
}

// Makes one block of two, so that the positions coincide. False if values would collide.
static bool join(NodePlace *places, BlockPosition a, BlockPosition b) {
    if (a.offset < b.offset)
        return join(places, b, a);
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

static bool place_lane(const Dag *dag, NodePlace *places, DagId pack, unsigned lane) {
    DagId value = node_at(dag, pack)->args[lane];
    // A constant is better made again than tied, with its long life, to this block.
    if (node_at(dag, value)->op == NODE_INPUT || node_at(dag, value)->op == OP_CONST)
        return false;
    BlockPosition source = position_of(places, value), target = position_of(places, pack);
    target.offset += lane;
    if (source.root == target.root)
        return source.offset == target.offset;
    return suits_pack(dag, places, pack, lane) && join(places, source, target);
}

static void place_pack(const Dag *dag, NodePlace *places, DagId pack) {
    EACH_LANE (lane, places[pack].needed) {
        if (place_lane(dag, places, pack, lane))
            continue;
        BlockPosition at = position_of(places, pack);
        places[at.root].written |= (uint64_t)1 << (at.offset + lane);
        places[pack].copied |= 1U << lane;
    }
}

NodePlace *dag_place(const Dag *dag) {
    NodePlace *places = NEW(NodePlace, dag->nodes.count);
    find_needed_lanes(dag, places);
    EACH_NODE (id, dag) {
        const DagNode *node = node_at(dag, id);
        places[id].width = node_width(node);
        if (node->op == NODE_LANE) {
            places[id].parent = node->args[0];
            places[id].offset = node->number;
        } else if (node->op != NODE_PACK) {
            places[id].written = node->is_vector ? ALL_LANES : 1;
        } else if (!node_is_input_window(dag, node)) {
            place_pack(dag, places, id);
        }
    }
    return places;
}
