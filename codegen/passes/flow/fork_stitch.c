#include "codegen/passes/flow/fork.h"

// A way from one region of a fork to another, and what has been written along it.
typedef struct {
    CfgId target;
    PathSet guard;
    VariableValues written;
} ForkEdge;

typedef struct {
    GuardedStitcher *guarded;
    ForkEdge edges[MAX_EDGES];
    unsigned edge_count;
    VariableValues written; // by any side
} ForkWalk;

static void add_edge(ForkWalk *walk, CfgId target, PathSet guard, const VariableValues *written) {
    ForkEdge *edge = &walk->edges[walk->edge_count++];
    *edge = (ForkEdge){.target = target, .guard = guard};
    ARRAY_EACH (const VariableValue, value, *written)
        ARRAY_PUSH(edge->written, *value);
}

// A flag that a branch tests and a side sets is known on each way from that branch. Then a state
// that only the last input decides is no recurrence.
static void note_flag(ForkWalk *walk, DagId test) {
    Stitcher *stitcher = &walk->guarded->stitcher;
    const Dag *dag = &stitcher->builder.dag;
    bool is_negated =
        node_at(dag, test)->op == OP_XOR && node_equals(dag, node_at(dag, test)->args[1], 1);
    DagId flag = is_negated ? node_at(dag, test)->args[0] : test;
    VariableId variable = node_at(dag, flag)->number;
    ForkEdge *edges = &walk->edges[walk->edge_count - 2]; // taken, and not
    if (node_at(dag, flag)->op != NODE_INPUT || !node_is_boolean(dag, flag) ||
        !values_find(&walk->written, variable) || values_find(&stitcher->values, variable) ||
        values_find(&edges->written, variable))
        return;
    for (unsigned i = 0; i < 2; i++)
        values_set(
            &edges[i].written,
            (VariableValue){.variable = variable,
                            .value = build_constant(&stitcher->builder, i == is_negated, false)});
}

static void leave_region(ForkWalk *walk, const CodeRegion *region, DagId test, const ForkEdge *in) {
    if (!region->branches) {
        add_edge(walk, region->next, in->guard, &in->written);
        return;
    }
    PathSet taken = paths_add_branch(&walk->guarded->branches, test);
    add_edge(walk, region->taken, in->guard & taken, &in->written);
    add_edge(walk, region->next, in->guard & ~taken, &in->written);
    note_flag(walk, test);
}

static DagId read_along(Stitcher *stitcher, ForkEdge *edge, VariableId variable, bool is_vector) {
    stitcher->pending = &edge->written;
    return stitch_read(stitcher, variable, is_vector);
}

// Makes one edge of two to the same place.
static void merge_edges(GuardedStitcher *guarded, ForkEdge *into, ForkEdge *other) {
    Stitcher *stitcher = &guarded->stitcher;
    VariableValues either = {0}, merged = {0};
    ARRAY_EACH (const VariableValue, value, into->written)
        values_set(&either, *value);
    ARRAY_EACH (const VariableValue, value, other->written)
        values_set(&either, *value);
    for (size_t at = 0; at < either.count;) {
        VariableId variable = either.items[at].variable;
        bool is_vector = values_hold_vector(&either, at);
        DagId a = read_along(stitcher, other, variable, is_vector);
        DagId b = read_along(stitcher, into, variable, is_vector);
        stitcher->pending = &merged;
        stitch_write(stitcher, variable,
                     build_path_choice(&stitcher->builder, &guarded->branches, other->guard, a,
                                       into->guard, b));
        at += is_vector ? VLEN : 1;
    }
    stitcher->pending = NULL;
    ARRAY_FREE(either);
    ARRAY_FREE(into->written);
    ARRAY_FREE(other->written);
    into->written = merged;
    into->guard |= other->guard;
}

// Finds the two edges to a region that parted last, since one test then chooses between them. False
// if there is only one, which is the first.
static bool find_closest_edges(ForkWalk *walk, CfgId target, ForkEdge *pair[2]) {
    unsigned latest = 0;
    pair[0] = pair[1] = NULL;
    for (ForkEdge *a = walk->edges; a < walk->edges + walk->edge_count; a++) {
        if (a->target != target)
            continue;
        pair[0] = pair[0] ? pair[0] : a;
        for (ForkEdge *b = walk->edges; b < a; b++) {
            if (b->target == target && paths_parting(a->guard, b->guard) >= latest) {
                latest = paths_parting(a->guard, b->guard);
                pair[0] = a;
                pair[1] = b;
            }
        }
    }
    return pair[1];
}

static ForkEdge take_edge(ForkWalk *walk, ForkEdge *edge) {
    ForkEdge taken = *edge;
    *edge = walk->edges[--walk->edge_count];
    return taken;
}

// Takes all the edges that lead to a region, as one.
static ForkEdge enter_region(ForkWalk *walk, CfgId target) {
    ForkEdge *pair[2];
    while (find_closest_edges(walk, target, pair)) {
        merge_edges(walk->guarded, pair[0], pair[1]);
        take_edge(walk, pair[1]);
    }
    return take_edge(walk, pair[0]);
}

void fork_stitch(GuardedStitcher *guarded, const CodeRegion *head, DagId test, const Fork *fork) {
    Stitcher *stitcher = &guarded->stitcher;
    ForkWalk walk = {.guarded = guarded};
    guarded->branches.count = 0;
    for (const CfgId *id = fork->sides; id < fork->sides + fork->side_count; id++)
        note_outputs(&stitcher->compilation->regions.items[*id].dag, &walk.written);
    leave_region(&walk, head, test, &(ForkEdge){.guard = EVERY_PATH});
    for (const CfgId *id = fork->sides; id < fork->sides + fork->side_count; id++) {
        const CodeRegion *side = &stitcher->compilation->regions.items[*id];
        ForkEdge in = enter_region(&walk, *id);
        guarded->guard = in.guard;
        stitcher->pending = &in.written;
        test = stitch_graph(stitcher, &side->dag);
        stitcher->pending = NULL;
        leave_region(&walk, side, test, &in);
        ARRAY_FREE(in.written);
    }
    stitcher->builder.origin = head->jump_origin;
    ForkEdge out = enter_region(&walk, fork->meeting);
    ARRAY_EACH (const VariableValue, value, out.written)
        values_set(&stitcher->values, *value);
    ARRAY_FREE(out.written);
    ARRAY_FREE(walk.written);
    guarded->guard = EVERY_PATH;
    guarded_release(guarded);
}
