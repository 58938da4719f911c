// Windows, which are vector loads at computed addresses, may land on the words of earlier ones that
// have been read by then. If each lands a little further on, or further back, the same word of all
// of them ends up side by side, as a vector that took no copying.
#include "codegen/passes/place.h"

// By node and lane: the last node that reads the word where it lies.
typedef DagId (*LastReads)[VLEN];

// The same word of a different window for each lane that is needed.
typedef struct {
    DagId windows[VLEN];
    unsigned word;
    LaneMask lanes;
} WindowColumn;

static bool is_window(const Dag *dag, const DagNode *node) {
    return node->op == OP_LOAD && node->is_vector && node_at(dag, node->args[0])->range.span;
}

static bool match_column(const Dag *dag, const NodePlace *places, DagId pack,
                         WindowColumn *column) {
    *column = (WindowColumn){.lanes = places[pack].needed};
    DagId last = 0;
    bool rises = true, falls = true;
    EACH_LANE (lane, column->lanes) {
        const DagNode *word = node_at(dag, node_at(dag, pack)->args[lane]);
        if (word->op != NODE_LANE || !is_window(dag, node_at(dag, word->args[0])) ||
            (last && word->number != column->word))
            return false;
        rises &= word->args[0] > last;
        falls &= !last || word->args[0] < last;
        last = column->windows[lane] = word->args[0];
        column->word = word->number;
    }
    return lane_count(column->lanes) > 1 && (rises || falls);
}

// Packs do not count, as they copy what does not last.
static LastReads find_last_reads(const Dag *dag, const NodePlace *places) {
    LastReads last_reads = memory_new(dag->nodes.count, sizeof *last_reads);
    EACH_NODE (id, dag) {
        const DagNode *node = node_at(dag, id);
        DagId time = node->op == NODE_OUTPUT || node->op == OP_COND_JUMP ? UINT32_MAX : id;
        if (node_is_view(node) || !places[id].needed)
            continue;
        EACH_ARG (arg, node) {
            const DagNode *read = node_at(dag, arg);
            if (read->op != NODE_LANE && read->op != OP_LOAD)
                continue;
            DagId *of_vector = last_reads[read->op == NODE_LANE ? read->args[0] : arg];
            EACH_LANE (lane, read->op == NODE_LANE ? 1U << read->number : ALL_LANES)
                of_vector[lane] = MAX(of_vector[lane], time);
        }
    }
    return last_reads;
}

// The words of a lane's window that no later one lands on; or none, if one lands too soon.
static LaneMask surviving_words(LastReads last_reads, const WindowColumn *column, unsigned lane) {
    DagId window = column->windows[lane];
    unsigned surviving = ALL_LANES;
    EACH_LANE (other, column->lanes) {
        if (column->windows[other] <= window)
            continue;
        unsigned covered = other > lane ? ALL_LANES << (other - lane) : ALL_LANES >> (lane - other);
        EACH_LANE (word, covered & ALL_LANES)
            if (last_reads[window][word] >= column->windows[other])
                return 0;
        surviving &= ~covered;
    }
    return (LaneMask)surviving;
}

static void land_at(NodePlace *places, DagId window, unsigned word, BlockPosition target) {
    places[window].written = 0;
    blocks_join(places, (BlockPosition){window, word}, target);
    BlockPosition at = position_of(places, window);
    places[at.root].written |= (uint64_t)ALL_LANES << at.offset;
}

static void overlap_column(NodePlace *places, LastReads last_reads, DagId pack,
                           const WindowColumn *column) {
    LaneMask surviving[VLEN] = {0};
    EACH_LANE (lane, column->lanes) {
        surviving[lane] = surviving_words(last_reads, column, lane);
        if (places[column->windows[lane]].is_overlapped || !(surviving[lane] >> column->word & 1))
            return;
    }
    EACH_LANE (lane, column->lanes) {
        DagId window = column->windows[lane];
        land_at(places, window, column->word, lane_position(places, pack, lane));
        places[window].is_overlapped = true;
        places[window].surviving = surviving[lane];
    }
}

// By node: the lanes that packs take from it.
static LaneMask *find_packed_lanes(const Dag *dag) {
    LaneMask *packed = NEW(LaneMask, dag->nodes.count);
    ARRAY_EACH (const DagNode, node, dag->nodes)
        for (unsigned i = 0; node->op == NODE_PACK && i < VLEN; i++)
            if (node_at(dag, node->args[i])->op == NODE_LANE)
                packed[node_at(dag, node->args[i])->args[0]] |=
                    1U << node_at(dag, node->args[i])->number;
    return packed;
}

// Lands a window just below the words of an earlier one that are still needed, if that covers more
// than one of its others.
static void land_below(NodePlace *places, DagId window, DagId earlier, unsigned lasting) {
    unsigned kept = lasting ? VLEN - (unsigned)__builtin_ctz(lasting) : 0;
    if (kept + 1 >= VLEN)
        return;
    land_at(places, window, kept, position_of(places, earlier));
    places[earlier].is_overlapped = true;
    places[earlier].surviving = (LaneMask)~first_lanes(VLEN - kept);
}

// The windows of one vector of addresses take turns in two places, so that the words which are
// needed cannot linger among junk.
static void take_turns(const Dag *dag, NodePlace *places, LastReads last_reads) {
    LaneMask *packed = find_packed_lanes(dag);
    DagId addresses = 0, before[2] = {0};
    EACH_NODE (id, dag) {
        const DagNode *address = node_at(dag, node_at(dag, id)->args[0]);
        if (!is_window(dag, node_at(dag, id)) || places[id].is_overlapped ||
            address->op != NODE_LANE)
            continue;
        if (address->args[0] != addresses)
            before[0] = before[1] = 0;
        unsigned lasting = packed[before[0]];
        for (unsigned word = 0; word < VLEN; word++)
            lasting |= (last_reads[before[0]][word] >= id) << word;
        if (before[0])
            land_below(places, id, before[0], lasting);
        addresses = address->args[0];
        before[0] = before[1];
        before[1] = id;
    }
    memory_free(packed);
}

// Where windows land further and further on, only their first words are sure to last, so those
// columns go first.
void overlap_windows(const Dag *dag, NodePlace *places) {
    ARRAY(DagId) packs = {0};
    WindowColumn column;
    EACH_NODE (id, dag)
        if (node_at(dag, id)->op == NODE_PACK && match_column(dag, places, id, &column))
            ARRAY_PUSH(packs, id);
    if (!packs.count && !dag->facts.is_laid_tightly)
        return;
    LastReads last_reads = find_last_reads(dag, places);
    ARRAY_EACH (const DagId, pack, packs)
        if (match_column(dag, places, *pack, &column) && column.word == 0)
            overlap_column(places, last_reads, *pack, &column);
    ARRAY_EACH (const DagId, pack, packs)
        if (match_column(dag, places, *pack, &column))
            overlap_column(places, last_reads, *pack, &column);
    if (dag->facts.is_laid_tightly)
        take_turns(dag, places, last_reads);
    memory_free(last_reads);
    ARRAY_FREE(packs);
}
