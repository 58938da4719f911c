#include "codegen/passes/flow/paths.h"

static const PathSet where_taken[MAX_PATH_BRANCHES] = {0xAAAAAAAAAAAAAAAA, 0xCCCCCCCCCCCCCCCC,
                                                       0xF0F0F0F0F0F0F0F0, 0xFF00FF00FF00FF00,
                                                       0xFFFF0000FFFF0000, 0xFFFFFFFF00000000};

PathSet paths_add_branch(PathBranches *branches, DagId test) {
    branches->tests[branches->count] = test;
    return where_taken[branches->count++];
}

unsigned paths_parting(PathSet a, PathSet b) {
    for (unsigned branch = MAX_PATH_BRANCHES; branch; branch--) {
        PathSet taken = where_taken[branch - 1];
        if (!(a & taken || b & ~taken) || !(b & taken || a & ~taken))
            return branch;
    }
    return 0;
}

// A node that is 0 or 1, or its opposite. A select takes either, so negation costs nothing.
typedef struct {
    DagId node;
    bool is_negated;
} PathTest;

static PathTest negated(PathTest condition) {
    return (PathTest){condition.node, !condition.is_negated};
}

static PathTest taken_condition(DagBuilder *builder, DagId test) {
    DagNode node = *node_at(&builder->dag, test);
    if (node.op == OP_XOR && node_is_boolean(&builder->dag, node.args[0]) &&
        node_equals(&builder->dag, node.args[1], 1))
        return (PathTest){node.args[0], true};
    if (range_max(node.range) <= 1)
        return (PathTest){test, false};
    return (PathTest){node.op == OP_XOR ? build_binary(builder, OP_EQ, node.args[0], node.args[1])
                                        : build_with_constant(builder, OP_EQ, test, 0),
                      true};
}

// One operation, whichever are negated: `!a && b` is `a < b`.
static PathTest both(DagBuilder *builder, PathTest a, PathTest b) {
    if (a.is_negated == b.is_negated)
        return (PathTest){build_binary(builder, a.is_negated ? OP_OR : OP_AND, a.node, b.node),
                          a.is_negated};
    return a.is_negated ? (PathTest){build_binary(builder, OP_LT, a.node, b.node), false}
                        : both(builder, b, a);
}

static PathTest either(DagBuilder *builder, PathTest a, PathTest b) {
    return negated(both(builder, negated(a), negated(b)));
}

// The set as it is where a branch goes one way, but for both ways.
static PathSet given(PathSet paths, unsigned branch, bool is_taken) {
    PathSet half = (is_taken ? paths >> (1U << branch) : paths) & ~where_taken[branch];
    return half | half << (1U << branch);
}

// Holds on the ways `on`, and fails on the ways `off`; there are some of each, and only the first
// `count` branches tell them apart. Splitting at the last lets nested guards share the outer ones.
static PathTest separate(DagBuilder *builder, const PathBranches *branches, unsigned count,
                         PathSet on, PathSet off) {
    unsigned parting = paths_parting(on, off), branch = (parting ? parting : count) - 1;
    PathSet ons[2] = {given(on, branch, false), given(on, branch, true)};
    PathSet offs[2] = {given(off, branch, false), given(off, branch, true)};
    if (!parting && !((ons[0] | ons[1]) & (offs[0] | offs[1])))
        return separate(builder, branches, branch, ons[0] | ons[1], offs[0] | offs[1]);
    PathTest goes[2];
    goes[1] = taken_condition(builder, branches->tests[branch]);
    goes[0] = negated(goes[1]);
    if (parting)
        return goes[ons[1] != 0];
    for (unsigned way = 0; way < 2; way++) {
        if (!ons[!way])
            return both(builder, separate(builder, branches, branch, ons[way], offs[way]),
                        goes[way]);
        if (!offs[!way])
            return either(builder, separate(builder, branches, branch, ons[way], offs[way]),
                          goes[!way]);
    }
    // The part for one way may hold on the other too, and then needs no test of this branch.
    bool way = !(ons[1] & offs[0]);
    PathSet part = ons[way] & offs[!way] ? on & ~where_taken[branch] : ons[way];
    PathTest first = separate(builder, branches, count, part, off);
    return either(builder, first, separate(builder, branches, count, on & ~part, off));
}

DagId build_path_choice(DagBuilder *builder, const PathBranches *branches, PathSet a_paths, DagId a,
                        PathSet b_paths, DagId b) {
    if (!a_paths || !b_paths || a == b)
        return a_paths ? a : b;
    PathTest is_a = separate(builder, branches, branches->count, a_paths, b_paths);
    DagId test =
        node_at(&builder->dag, a)->is_vector ? build_broadcast(builder, is_a.node) : is_a.node;
    return build_select(builder, test, is_a.is_negated ? b : a, is_a.is_negated ? a : b);
}
