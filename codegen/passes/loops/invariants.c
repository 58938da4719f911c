// Invariant motion. What is the same in every iteration is made once, before the loop, and kept in
// a variable, for as long as a share of scratch lasts. Constants are left to the hoist pass, since
// the passes between need to see them.
#include "codegen/passes/flow/harmless.h"
#include "codegen/passes/flow/loops.h"
#include "codegen/passes/loops/loops.h"

enum {
    // Of scratch. A loop of several regions gets less, since much of what it would keep is for
    // branches that are seldom taken, and it may hold a loop that wants its own share.
    SINGLE_REGION_SHARE = 2,
    SEVERAL_REGIONS_SHARE = 16,
    MAX_LEVELS = 2, // from the innermost; little time is spent further out
};

typedef struct {
    Compilation *compilation;
    CfgLoop loop;
    VariableValues written; // anywhere in the loop
    Stamps stored;
    Stitcher before;
    uint32_t room;
} Mover;

// Only the head is certain to run, so elsewhere nothing that could fault may move.
static bool can_move(const Mover *mover, const Dag *dag, const DagNode *node, bool is_head) {
    if (node->op == NODE_INPUT)
        return !values_find(&mover->written, node->number);
    return (is_head ? !node_has_effect(node) : node_is_harmless(dag, node)) &&
           (node->op != OP_LOAD || !stamps_highest(&mover->stored, node->memory));
}

static bool *find_invariants(const Mover *mover, const Dag *dag, bool is_head) {
    bool *is_invariant = NEW(bool, dag->nodes.count);
    EACH_NODE (id, dag) {
        is_invariant[id] = can_move(mover, dag, node_at(dag, id), is_head);
        EACH_ARG (arg, node_at(dag, id))
            is_invariant[id] &= is_invariant[arg];
    }
    return is_invariant;
}

// Whether making it takes any work but that of constants.
static bool is_work(const Dag *dag, const DagNode *node) {
    if (node->op != NODE_PACK)
        return !node_is_view(node) && node->range.span;
    bool is_constant = true;
    EACH_ARG (arg, node)
        is_constant &= !node_at(dag, arg)->range.span;
    return !is_constant && !node_is_input_window(dag, node);
}

// By node: whether it gets a variable. Where there is no room for a value, there may be for those
// that it is made from.
static bool *choose_kept(Mover *mover, const Dag *dag, const bool *is_invariant) {
    bool *is_kept = NEW(bool, dag->nodes.count), *is_wanted = NEW(bool, dag->nodes.count);
    EACH_NODE_BACKWARD (id, dag) {
        const DagNode *node = node_at(dag, id);
        is_kept[id] = is_wanted[id] && is_invariant[id] && is_work(dag, node) &&
                      node_width(node) <= mover->room;
        mover->room -= is_kept[id] ? node_width(node) : 0;
        // To copy a value into a variable takes as long as to make it there.
        bool is_last_step = node->op == NODE_OUTPUT && is_invariant[node->args[0]];
        if (is_kept[id] || (is_invariant[id] && !is_wanted[id]))
            continue;
        const DagNode *user = is_last_step && is_work(dag, node_at(dag, node->args[0]))
                                  ? node_at(dag, node->args[0])
                                  : node;
        EACH_ARG (arg, user)
            is_wanted[arg] = true;
    }
    memory_free(is_wanted);
    return is_kept;
}

// Returns whether anything has moved.
static bool move_from(Mover *mover, CfgId region) {
    Compilation *compilation = mover->compilation;
    Dag *dag = &compilation->regions.items[region].dag;
    bool *is_invariant = find_invariants(mover, dag, region == mover->loop.head);
    bool *is_kept = choose_kept(mover, dag, is_invariant), has_moved = false;
    DagId *early = NEW(DagId, dag->nodes.count), *late = NEW(DagId, dag->nodes.count);
    Stitcher rest = stitch_start(compilation, region, true);
    EACH_NODE (id, dag) {
        const DagNode *node = node_at(dag, id);
        mover->before.builder.origin = rest.builder.origin = node->origin;
        if (is_invariant[id])
            early[id] = stitch_copy(&mover->before, node, early);
        late[id] = is_kept[id]
                       ? stitch_read(&rest, stitch_keep(&mover->before, early[id]), node->is_vector)
                       : stitch_copy(&rest, node, late);
        has_moved |= is_kept[id];
    }
    Dag remaining = stitch_finish(&rest, stitch_ending(&rest, dag, late));
    dag_free(dag);
    *dag = remaining;
    memory_free(early);
    memory_free(late);
    memory_free(is_kept);
    memory_free(is_invariant);
    return has_moved;
}

static void move_from_loop(Compilation *compilation, CfgLoop loop) {
    uint32_t scratch = compilation->machine->scratch_words;
    uint32_t share =
        scratch / (loop.head == loop.last ? SINGLE_REGION_SHARE : SEVERAL_REGIONS_SHARE);
    Mover mover = {
        .compilation = compilation,
        .loop = loop,
        .before = stitch_start(compilation, loop.head, true),
        .room = share - MIN(share, (uint32_t)compilation->regions.items[loop.head].held.count / 2)};
    for (CfgId id = loop.head; id <= loop.last; id++) {
        note_outputs(&compilation->regions.items[id].dag, &mover.written);
        note_stores(&compilation->regions.items[id].dag, &mover.stored);
    }
    bool has_moved = false;
    for (CfgId id = loop.head; id <= loop.last; id++)
        if (compilation->regions.items[id].loop_depth ==
            compilation->regions.items[loop.head].loop_depth)
            has_moved |= move_from(&mover, id);
    if (has_moved) {
        CfgId moved = vacate_head(compilation, loop);
        set_region(compilation, loop.head, stitch_finish(&mover.before, 0), 0, moved);
    } else {
        stitch_abandon(&mover.before);
    }
    ARRAY_FREE(mover.written);
    stamps_free(&mover.stored);
}

// Takes the loops that are entered only at their heads, and hold loops `level` deep.
void move_invariants_at(Compilation *compilation, uint32_t level) {
    const Cfg *regions = &compilation->regions;
    CfgId *ends = find_loop_ends(regions);
    CfgSources *sources = find_sources(regions);
    for (CfgId head = 1, count = (CfgId)regions->count; head < count; head++) {
        CfgLoop loop = {head, ends[head]};
        bool is_proper = loop.last != 0;
        uint32_t depth = regions->items[head].loop_depth, deepest = depth;
        for (CfgId id = head + 1; id <= loop.last && is_proper && deepest <= depth + level; id++) {
            is_proper = sources[id].first >= head && sources[id].last <= loop.last;
            deepest = MAX(deepest, regions->items[id].loop_depth);
        }
        if (is_proper && deepest == depth + level) {
            move_from_loop(compilation, loop);
            head = loop.last;
        }
    }
    memory_free(sources);
    memory_free(ends);
    join_regions(compilation, false);
}

void move_invariants(Compilation *compilation) {
    for (uint32_t level = 0; level < MAX_LEVELS && compilation->regions.count > 1; level++)
        move_invariants_at(compilation, level);
}
