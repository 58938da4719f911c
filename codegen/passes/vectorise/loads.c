// Loads of adjacent words, as the starting points for vectors. The work on them is followed forward
// for as long as all VLEN are treated alike. That finds the first stages of a butterfly network,
// which the later ones hide from the stores.
#include "codegen/passes/vectorise/groups.h"
#include "support/platform.h"

typedef struct {
    Vectoriser vectoriser;
    ARRAY(DagId) sorted; // the scalar loads by address, or else the scalar work by content
    ARRAY(ScalarGroup) groups;
    uint32_t *group_of; // by node, from 1
} LoadFollower;

static const ScalarSum *address_of(const Vectoriser *self, DagId load) {
    return &self->forms[node_at(self->rewrite.old, load)->args[0]];
}

static int compare_loads(const void *first, const void *second, void *vectoriser) {
    DagId a = *(const DagId *)first, b = *(const DagId *)second;
    int order = sums_compare(address_of(vectoriser, a), address_of(vectoriser, b));
    return order ? order : (a > b) - (a < b);
}

static int compare_contents(const DagNode *a, const DagNode *b) {
    int order = (a->op > b->op) - (a->op < b->op);
    for (unsigned i = 0; i < a->arg_count && !order; i++)
        order = (a->args[i] > b->args[i]) - (a->args[i] < b->args[i]);
    return order;
}

static int compare_work(const void *first, const void *second, void *dag) {
    DagId a = *(const DagId *)first, b = *(const DagId *)second;
    int order = compare_contents(node_at(dag, a), node_at(dag, b));
    return order ? order : (a > b) - (a < b);
}

static void add_group(LoadFollower *self, ScalarGroup group) {
    ARRAY_PUSH(self->groups, group);
    for (unsigned lane = 0; lane < VLEN; lane++)
        self->group_of[group.lanes[lane]] = (uint32_t)self->groups.count;
}

static void group_loads(LoadFollower *self) {
    Vectoriser *vectoriser = &self->vectoriser;
    platform_sort(self->sorted.items, self->sorted.count, sizeof(DagId), compare_loads, vectoriser);
    ScalarGroup group;
    unsigned size = 0;
    ARRAY_EACH (const DagId, load, self->sorted) {
        if (size && !sum_is_at(address_of(vectoriser, load[-1]), address_of(vectoriser, *load), 1))
            size = 0;
        group.lanes[size++] = *load;
        if (size == VLEN)
            add_group(self, group);
        size %= VLEN;
    }
}

// The node that does just that work, or 0.
static DagId find_work(const LoadFollower *self, const DagNode *wanted) {
    for (size_t low = 0, high = self->sorted.count; low < high;) {
        size_t middle = (low + high) / 2;
        DagId id = self->sorted.items[middle];
        int order = compare_contents(node_at(self->vectoriser.rewrite.old, id), wanted);
        if (!order)
            return id;
        *(order < 0 ? &low : &high) = middle + (order < 0);
    }
    return 0;
}

// Groups a node with those that do the same to the other lanes of the arguments that `stepped`
// marks. The other arguments are the same for all. Returns whether there are such nodes.
static bool group_with_peers(LoadFollower *self, DagId id, unsigned stepped) {
    const DagNode *node = node_at(self->vectoriser.rewrite.old, id);
    ScalarGroup group = {{id}};
    for (unsigned lane = 1; lane < VLEN; lane++) {
        DagNode peer = *node;
        for (unsigned i = 0; i < node->arg_count; i++)
            if (stepped >> i & 1)
                peer.args[i] = self->groups.items[self->group_of[node->args[i]] - 1].lanes[lane];
        group.lanes[lane] = find_work(self, &peer);
        if (!group.lanes[lane] || self->group_of[group.lanes[lane]])
            return false;
    }
    add_group(self, group);
    return true;
}

static void group_work(LoadFollower *self, DagId id) {
    const DagNode *node = node_at(self->vectoriser.rewrite.old, id);
    unsigned firsts = 0; // the arguments that are the first lanes of groups
    for (unsigned i = 0; i < node->arg_count; i++) {
        uint32_t group = self->group_of[node->args[i]];
        firsts |= (group && self->groups.items[group - 1].lanes[0] == node->args[i]) << i;
    }
    for (unsigned some = firsts; some && !group_with_peers(self, id, some);)
        some = (some - 1) & firsts;
}

static bool is_scalar_work(const DagNode *node) {
    return !node->is_vector && node_is_lanewise(node);
}

// Returns whether any holds more than loads.
static bool find_groups(LoadFollower *self, const Dag *dag) {
    EACH_NODE (id, dag)
        if (node_at(dag, id)->op == OP_LOAD && !node_at(dag, id)->is_vector)
            ARRAY_PUSH(self->sorted, id);
    if (self->sorted.count >= VLEN)
        group_loads(self);
    size_t load_groups = self->groups.count;
    self->sorted.count = 0;
    EACH_NODE (id, dag)
        if (load_groups && is_scalar_work(node_at(dag, id)))
            ARRAY_PUSH(self->sorted, id);
    if (!self->sorted.count)
        return false;
    platform_sort(self->sorted.items, self->sorted.count, sizeof(DagId), compare_work, (void *)dag);
    EACH_NODE (id, dag)
        if (is_scalar_work(node_at(dag, id)) && !self->group_of[id])
            group_work(self, id);
    return self->groups.count > load_groups;
}

Dag vectorise_from_loads(const Dag *dag) {
    LoadFollower self = {.vectoriser = vectoriser_start(dag),
                         .group_of = NEW(uint32_t, dag->nodes.count)};
    bool has_any = find_groups(&self, dag);
    uint8_t *copied = NEW(uint8_t, self.groups.count + 1); // lanes, by group
    for (DagId id = 1; id < dag->nodes.count && has_any; id++) {
        vectoriser_copy(&self.vectoriser, id);
        if (self.group_of[id] && ++copied[self.group_of[id]] == VLEN)
            vectoriser_build(&self.vectoriser, self.groups.items[self.group_of[id] - 1]);
    }
    Dag result = vectoriser_finish(&self.vectoriser);
    if (!has_any)
        dag_free(&result);
    memory_free(copied);
    memory_free(self.group_of);
    ARRAY_FREE(self.groups);
    ARRAY_FREE(self.sorted);
    return result;
}
