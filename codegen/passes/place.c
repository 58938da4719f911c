#include "codegen/passes/place.h"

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

DagId overlapped_window(const Dag *dag, const NodePlace *places, DagId scalar) {
    const DagNode *node = node_at(dag, scalar);
    return node->op == NODE_LANE && places[node->args[0]].is_overlapped ? node->args[0] : 0;
}

// The same word of a different window for each lane that is needed.
typedef struct {
    DagId windows[VLEN];
    unsigned word;
    LaneMask lanes;
} WindowColumn;

static bool match_column(const Dag *dag, const NodePlace *places, DagId pack,
                         WindowColumn *column) {
    *column = (WindowColumn){.lanes = places[pack].needed};
    DagId last = 0;
    EACH_LANE (lane, column->lanes) {
        const DagNode *word = node_at(dag, node_at(dag, pack)->args[lane]);
        const DagNode *window = node_at(dag, word->args[0]);
        if (word->op != NODE_LANE || window->op != OP_LOAD || word->args[0] <= last ||
            !node_at(dag, window->args[0])->range.span || (last && word->number != column->word))
            return false;
        last = column->windows[lane] = word->args[0];
        column->word = word->number;
    }
    return lane_count(column->lanes) > 1;
}

// By node and lane: the last node that reads the word where it lies. Packs do not count, as they
// copy what does not last.
static DagId (*find_last_reads(const Dag *dag, const NodePlace *places))[VLEN] {
    DagId(*last_reads)[VLEN] = memory_new(dag->nodes.count, sizeof *last_reads);
    EACH_NODE (id, dag) {
        const DagNode *node = node_at(dag, id);
        DagId time = node->op == NODE_OUTPUT || node->op == OP_COND_JUMP ? UINT32_MAX : id;
        if (node_is_view(node) || !places[id].needed)
            continue;
        EACH_ARG (arg, node) {
            const DagNode *read = node_at(dag, arg);
            DagId *of_vector = last_reads[read->op == NODE_LANE ? read->args[0] : arg];
            EACH_LANE (lane, read->op == NODE_LANE ? 1U << read->number : ALL_LANES)
                of_vector[lane] = MAX(of_vector[lane], time);
        }
    }
    return last_reads;
}

// Lets the windows land one after the other so that the column's words end up side by side. Each
// lands on the end of the one before, which must have been read by then.
static void overlap_windows(NodePlace *places, DagId (*last_reads)[VLEN], DagId pack,
                            const WindowColumn *column) {
    LaneMask surviving[VLEN] = {0};
    EACH_LANE (lane, column->lanes) {
        DagId window = column->windows[lane];
        unsigned later = column->lanes >> lane >> 1;
        unsigned kept = later ? 1 + (unsigned)__builtin_ctz(later) : VLEN;
        if (places[window].is_overlapped || column->word >= kept)
            return;
        for (unsigned word = kept; word < VLEN; word++)
            if (last_reads[window][word] >= column->windows[lane + kept])
                return;
        surviving[lane] = first_lanes(kept);
    }
    EACH_LANE (lane, column->lanes) {
        DagId window = column->windows[lane];
        BlockPosition target = position_of(places, pack);
        target.offset += lane;
        places[window].written = 0;
        join(places, (BlockPosition){window, column->word}, target);
        places[window].is_overlapped = true;
        places[window].surviving = surviving[lane];
    }
    places[pack].is_column = true;
}

// Another column of the same windows lies beside the first, if its words last.
static void place_beside(NodePlace *places, DagId pack, const WindowColumn *column) {
    unsigned first = (unsigned)__builtin_ctz(column->lanes);
    BlockPosition start = position_of(places, column->windows[first]);
    EACH_LANE (lane, column->lanes) {
        BlockPosition at = position_of(places, column->windows[lane]);
        if (!(places[column->windows[lane]].surviving >> column->word & 1) ||
            at.root != start.root || at.offset - start.offset != lane - first)
            return;
    }
    start.offset += column->word;
    places[pack].is_column = join(places, start, (BlockPosition){pack, first});
}

// The first word of a window survives in every arrangement, so its columns go first.
static void place_columns(const Dag *dag, NodePlace *places) {
    ARRAY(DagId) packs = {0};
    WindowColumn column;
    EACH_NODE (id, dag)
        if (node_at(dag, id)->op == NODE_PACK && match_column(dag, places, id, &column))
            ARRAY_PUSH(packs, id);
    DagId(*last_reads)[VLEN] = packs.count ? find_last_reads(dag, places) : NULL;
    ARRAY_EACH (const DagId, pack, packs)
        if (match_column(dag, places, *pack, &column) && column.word == 0)
            overlap_windows(places, last_reads, *pack, &column);
    ARRAY_EACH (const DagId, pack, packs)
        if (!places[*pack].is_column && match_column(dag, places, *pack, &column))
            place_beside(places, *pack, &column);
    memory_free(last_reads);
    ARRAY_FREE(packs);
}

static bool place_lane(const Dag *dag, NodePlace *places, DagId pack, unsigned lane) {
    DagId value = node_at(dag, pack)->args[lane];
    // A constant is better made again than tied, with its long life, to this block.
    if (node_at(dag, value)->op == NODE_INPUT || node_at(dag, value)->op == OP_CONST ||
        overlapped_window(dag, places, value))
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
        }
    }
    place_columns(dag, places);
    EACH_NODE (id, dag) {
        const DagNode *node = node_at(dag, id);
        if (node->op == NODE_PACK && !places[id].is_column && !node_is_input_window(dag, node))
            place_pack(dag, places, id);
    }
    return places;
}
