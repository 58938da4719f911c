// Vectorises isomorphic scalar work. Stores to eight adjacent words, and packs, are followed back
// through their arguments for as long as all eight lanes do the same thing.
//
// Only nodes of one level are grouped. They cannot depend on each other, so building the graph
// again level by level is always in order. That loses the order of the source, and with it some
// thrift in scratch, so it is done only if most of the scalar work becomes vector work.
#include "codegen/ir/dag_builder.h"
#include "codegen/passes/list.h"

#include <string.h>

typedef struct {
    DagId lanes[VLEN];
} LaneGroup;

typedef struct {
    const Dag *dag;
    uint32_t *levels;
    uint32_t *group_of; // by node, from 1
    ARRAY(LaneGroup) groups;
    ARRAY(LaneGroup) pending;
    size_t copies; // that it will take to put scattered arguments side by side
} Vectoriser;

typedef struct {
    uint64_t key;
    DagId id;
} Keyed;

static int compare_keyed(const void *first, const void *second) {
    const Keyed *a = first, *b = second;
    if (a->key != b->key)
        return a->key < b->key ? -1 : 1;
    return (a->id > b->id) - (a->id < b->id);
}

// A node's level is above those of its arguments and of the memory operations it must follow.
static uint32_t *find_levels(const Dag *dag) {
    uint32_t *levels = NEW(uint32_t, dag->nodes.count);
    Stamps stored = {0}, touched = {0};
    EACH_NODE (id, dag) {
        const DagNode *node = node_at(dag, id);
        bool writes = node->op == OP_STORE || node->op == OP_TRACE_WRITE;
        bool touches = writes || node->op == OP_LOAD;
        uint32_t level = touches ? stamps_highest(writes ? &touched : &stored, node->memory) : 0;
        EACH_ARG (arg, node)
            level = MAX(level, levels[arg]);
        levels[id] = level + 1;
        if (touches)
            stamps_raise(&touched, node->memory, levels[id]);
        if (writes)
            stamps_raise(&stored, node->memory, levels[id]);
    }
    stamps_free(&stored);
    stamps_free(&touched);
    return levels;
}

static LaneGroup args_of(const Dag *dag, const LaneGroup *group, unsigned at) {
    LaneGroup args;
    for (unsigned lane = 0; lane < VLEN; lane++)
        args.lanes[lane] = node_at(dag, group->lanes[lane])->args[at];
    return args;
}

static bool is_isomorphic(const Vectoriser *vectoriser, const LaneGroup *group) {
    DagId first = group->lanes[0];
    for (unsigned lane = 0; lane < VLEN; lane++) {
        DagId id = group->lanes[lane];
        if (node_at(vectoriser->dag, id)->op != node_at(vectoriser->dag, first)->op ||
            vectoriser->levels[id] != vectoriser->levels[first] || vectoriser->group_of[id])
            return false;
        for (unsigned other = 0; other < lane; other++)
            if (group->lanes[other] == id)
                return false;
    }
    return true;
}

static bool has_adjacent_addresses(const Dag *dag, const LaneGroup *group) {
    LaneGroup addresses = args_of(dag, group, 0);
    uint32_t first = node_at(dag, addresses.lanes[0])->range.low;
    for (unsigned lane = 0; lane < VLEN; lane++)
        if (!node_equals(dag, addresses.lanes[lane], first + lane))
            return false;
    return true;
}

static size_t copies_for(const Vectoriser *vectoriser, const LaneGroup *group) {
    uint32_t known = vectoriser->group_of[group->lanes[0]];
    if (known && memcmp(&vectoriser->groups.items[known - 1], group, sizeof *group) == 0)
        return 0;
    // Gathers and lone results land in place; a repeated value is a broadcast.
    size_t copies = 0;
    for (unsigned lane = 1; lane < VLEN; lane++) {
        DagId id = group->lanes[lane];
        unsigned op = node_at(vectoriser->dag, id)->op;
        copies += id != group->lanes[0] && (vectoriser->group_of[id] || op == OP_CONST);
    }
    return copies;
}

static void try_group(Vectoriser *vectoriser, LaneGroup group) {
    const Dag *dag = vectoriser->dag;
    const DagNode *first = node_at(dag, group.lanes[0]);
    bool is_memory = first->op == OP_LOAD || first->op == OP_STORE;
    if (!is_isomorphic(vectoriser, &group) || !(is_memory || node_is_lanewise(first))) {
        vectoriser->copies += copies_for(vectoriser, &group);
        return;
    }
    if (is_memory && !has_adjacent_addresses(dag, &group)) {
        // A gather stays eight loads, but its addresses may be a vector.
        LaneGroup addresses = args_of(dag, &group, 0);
        if (first->op == OP_LOAD && is_isomorphic(vectoriser, &addresses))
            ARRAY_PUSH(vectoriser->pending, addresses);
        return;
    }
    ARRAY_PUSH(vectoriser->groups, group);
    for (unsigned lane = 0; lane < VLEN; lane++)
        vectoriser->group_of[group.lanes[lane]] = (uint32_t)vectoriser->groups.count;
    for (unsigned i = is_memory; i < first->arg_count; i++)
        ARRAY_PUSH(vectoriser->pending, args_of(dag, &group, i));
}

static void grow_from(Vectoriser *vectoriser, LaneGroup seed) {
    try_group(vectoriser, seed);
    while (vectoriser->pending.count)
        try_group(vectoriser, vectoriser->pending.items[--vectoriser->pending.count]);
}

static void find_groups(Vectoriser *vectoriser, Keyed *stores) {
    const Dag *dag = vectoriser->dag;
    size_t count = 0;
    EACH_NODE (id, dag) {
        const DagNode *node = node_at(dag, id);
        uint32_t address;
        if (node->op == OP_STORE && !node->is_vector && node_constant(dag, node->args[0], &address))
            stores[count++] = (Keyed){(uint64_t)vectoriser->levels[id] << 32 | address, id};
    }
    qsort(stores, count, sizeof(Keyed), compare_keyed);
    LaneGroup seed;
    for (size_t i = 0, run = 0; i < count; i++) {
        run = run && stores[i].key == stores[i - 1].key + 1 ? run : 0;
        seed.lanes[run] = stores[i].id;
        run = (run + 1) % VLEN;
        if (run == 0)
            grow_from(vectoriser, seed);
    }
    EACH_NODE (id, dag) {
        if (node_at(dag, id)->op == NODE_PACK) {
            memcpy(seed.lanes, node_at(dag, id)->args, sizeof seed.lanes);
            grow_from(vectoriser, seed);
        }
    }
}

static bool is_worth_it(const Vectoriser *vectoriser) {
    size_t scalars = 0;
    EACH_NODE (id, vectoriser->dag) {
        const DagNode *node = node_at(vectoriser->dag, id);
        scalars += !node->is_vector && node->op < OP_COUNT && node->op != OP_CONST;
    }
    return VLEN * vectoriser->groups.count > vectoriser->copies + scalars / 2;
}

static void build_group(Rewrite *rewrite, const LaneGroup *group) {
    DagBuilder *builder = &rewrite->builder;
    DagNode node = *node_at(rewrite->old, group->lanes[0]);
    bool is_memory = !node_is_lanewise(&node);
    builder->origin = node.origin;
    node.is_vector = true;
    if (is_memory) {
        node.args[0] = rewritten(rewrite, node.args[0]);
        node.memory = ANY_MEMORY; // its address narrows this again
    }
    for (unsigned i = is_memory; i < node.arg_count; i++) {
        LaneGroup args = args_of(rewrite->old, group, i);
        for (unsigned lane = 0; lane < VLEN; lane++)
            args.lanes[lane] = rewritten(rewrite, args.lanes[lane]);
        node.args[i] = build_pack(builder, args.lanes);
    }
    DagId vector = build(builder, node);
    for (unsigned lane = 0; lane < VLEN; lane++)
        rewrite->new_ids[group->lanes[lane]] =
            node.op == OP_STORE ? vector : build_lane(builder, vector, lane);
}

static void build_by_level(Dag *dag, const Vectoriser *vectoriser, Keyed *order) {
    size_t count = 0;
    EACH_NODE (id, dag)
        order[count++] = (Keyed){vectoriser->levels[id], id};
    qsort(order, count, sizeof(Keyed), compare_keyed);
    Rewrite rewrite = rewrite_start(dag);
    for (size_t i = 0; i < count; i++) {
        DagId id = order[i].id;
        if (!vectoriser->group_of[id])
            rewrite.new_ids[id] = rewrite_copy(&rewrite, id);
        else if (!rewrite.new_ids[id])
            build_group(&rewrite, &vectoriser->groups.items[vectoriser->group_of[id] - 1]);
    }
    rewrite_finish(&rewrite, dag);
}

void vectorise(Dag *dag) {
    if (dag->facts.is_short_of_scratch)
        return;
    Vectoriser vectoriser = {
        .dag = dag, .levels = find_levels(dag), .group_of = NEW(uint32_t, dag->nodes.count)};
    Keyed *sorted = NEW(Keyed, dag->nodes.count);
    find_groups(&vectoriser, sorted);
    if (is_worth_it(&vectoriser))
        build_by_level(dag, &vectoriser, sorted);
    memory_free(sorted);
    memory_free(vectoriser.levels);
    memory_free(vectoriser.group_of);
    ARRAY_FREE(vectoriser.groups);
    ARRAY_FREE(vectoriser.pending);
}
