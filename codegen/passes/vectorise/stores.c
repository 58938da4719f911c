// Stores to adjacent words, as the starting points for vectors. A group of them takes effect where
// its last stood. One of fewer than VLEN is still worked out as a vector.
#include "codegen/passes/vectorise/groups.h"
#include "support/platform.h"

enum {
    COMPARED_DEPTH = 3, // reaches the loads of a sum of products
    // Where rows are shorter than this on average, vectors that straddle them waste less than
    // vectors that stop at their ends.
    MIN_ROW_WORDS = 5,
};

typedef struct {
    DagId id;
    uint32_t version;    // how many stores to its word came before
    DagId next_access;   // of its word
    uint32_t unlikeness; // of its value to that of the word before
} ScalarStore;
typedef ARRAY(ScalarStore) ScalarStores;

static const ScalarSum *address_of(const Vectoriser *self, const ScalarStore *store) {
    return &self->forms[node_at(self->rewrite.old, store->id)->args[0]];
}

static int compare_stores(const void *first, const void *second, void *self) {
    const ScalarStore *a = first, *b = second;
    const ScalarSum *x = address_of(self, a), *y = address_of(self, b);
    int order = sums_compare_terms(x, y);
    if (!order && a->version != b->version)
        order = a->version < b->version ? -1 : 1;
    order = order ? order : sums_compare(x, y);
    return order ? order : (a->id > b->id) - (a->id < b->id);
}

static ScalarStores list_stores(Vectoriser *self) {
    const Dag *dag = self->rewrite.old;
    DagId end = (DagId)dag->nodes.count;
    ScalarStores stores = {0};
    Stamps touched = {0}; // counted from the end
    EACH_NODE_BACKWARD (id, dag) {
        const DagNode *node = node_at(dag, id);
        if (node->op == OP_STORE && !node->is_vector)
            ARRAY_PUSH(
                stores,
                (ScalarStore){.id = id,
                              .next_access = end - stamps_highest(&touched, self->footprints[id])});
        if (node_touches_memory(node))
            stamps_raise(&touched, self->footprints[id], end - id);
    }
    stamps_free(&touched);
    if (!stores.count)
        return stores;
    platform_sort(stores.items, stores.count, sizeof(ScalarStore), compare_stores, self);
    for (ScalarStore *store = stores.items + 1; store < stores.items + stores.count; store++)
        if (sum_is_at(address_of(self, store - 1), address_of(self, store), 0))
            store->version = store[-1].version + 1;
    platform_sort(stores.items, stores.count, sizeof(ScalarStore), compare_stores, self);
    return stores;
}

// In how many places two values could not be neighbouring lanes without a copy.
static uint32_t unlikeness(const Vectoriser *self, DagId a, DagId b, unsigned depth) {
    const DagNode *x = node_at(self->rewrite.old, a), *y = node_at(self->rewrite.old, b);
    if (a == b || x->op != y->op)
        return a != b;
    if (x->op == OP_LOAD)
        return !sum_is_at(&self->forms[x->args[0]], &self->forms[y->args[0]], 1);
    uint32_t sum = 0;
    for (unsigned i = 0; depth && node_is_lanewise(x) && i < x->arg_count; i++)
        sum += unlikeness(self, x->args[i], y->args[i], depth - 1);
    return sum;
}

// Returns the unlikeness above which a word starts a new row of a table.
static uint32_t find_rows(const Vectoriser *self, ScalarStore *run, size_t count) {
    const Dag *dag = self->rewrite.old;
    uint32_t least = UINT32_MAX;
    for (size_t i = 1; i < count; i++) {
        run[i].unlikeness = unlikeness(self, node_at(dag, run[i - 1].id)->args[1],
                                       node_at(dag, run[i].id)->args[1], COMPARED_DEPTH);
        least = MIN(least, run[i].unlikeness);
    }
    size_t rows = 1;
    for (size_t i = 1; i < count; i++)
        rows += run[i].unlikeness > least;
    return rows * MIN_ROW_WORDS <= count ? least : UINT32_MAX;
}

typedef struct {
    ScalarGroup stores;
    DagId last;
    // It is short, but can be stored whole together with the last words of the group before.
    bool overlaps_previous;
} StoreGroup;

typedef struct {
    ARRAY(StoreGroup) groups;
    uint32_t *group_of; // by store, from 1
} StoreGroups;

static void group_run(const Vectoriser *self, ScalarStore *run, size_t count, StoreGroups *found) {
    uint32_t within_row = find_rows(self, run, count);
    DagId previous_last = 0, previous_deadline = 0; // of the group before, if it is whole
    for (size_t first = 0, size; first < count; first += size) {
        StoreGroup group = {0};
        DagId deadline = UINT32_MAX;
        for (size = 0; size < VLEN && first + size < count; size++) {
            const ScalarStore *store = &run[first + size];
            if (size && (MIN(deadline, store->next_access) <= MAX(group.last, store->id) ||
                         store->unlikeness > within_row))
                break;
            group.last = MAX(group.last, store->id);
            deadline = MIN(deadline, store->next_access);
            group.stores.lanes[size] = store->id;
        }
        group.overlaps_previous =
            size < VLEN && previous_last < group.last && group.last < previous_deadline;
        previous_last = group.last;
        previous_deadline = size == VLEN ? deadline : 0;
        if (size < 2)
            continue;
        ARRAY_PUSH(found->groups, group);
        for (size_t i = 0; i < size; i++)
            found->group_of[group.stores.lanes[i]] = (uint32_t)found->groups.count;
    }
}

static StoreGroups group_stores(Vectoriser *self) {
    StoreGroups found = {.group_of = NEW(uint32_t, self->rewrite.old->nodes.count)};
    ScalarStores stores = list_stores(self);
    for (size_t first = 0, end = 0; first < stores.count; first = end) {
        for (end++; end < stores.count; end++)
            if (!sum_is_at(address_of(self, &stores.items[end - 1]),
                           address_of(self, &stores.items[end]), 1))
                break;
        group_run(self, stores.items + first, end - first, &found);
    }
    ARRAY_FREE(stores);
    return found;
}

static DagId build_stored_values(Vectoriser *self, const ScalarGroup *stores) {
    ScalarGroup values = {0};
    for (unsigned lane = 0; lane < VLEN && stores->lanes[lane]; lane++)
        values.lanes[lane] = node_at(self->rewrite.old, stores->lanes[lane])->args[1];
    return vectoriser_build(self, values);
}

static void build_stores(Vectoriser *self, const StoreGroup *group) {
    DagBuilder *builder = &self->rewrite.builder;
    DagId stores[2 * VLEN], words[2 * VLEN];
    unsigned count = 0;
    for (const StoreGroup *part = group - group->overlaps_previous; part <= group; part++) {
        DagId vector = build_stored_values(self, &part->stores);
        for (unsigned lane = 0; lane < VLEN && part->stores.lanes[lane]; lane++, count++) {
            stores[count] = part->stores.lanes[lane];
            words[count] = build_lane(builder, vector, lane);
            stamps_raise(&self->stored, self->footprints[stores[count]], stores[count]);
        }
    }
    for (unsigned i = 0; count < VLEN && i < count; i++) {
        DagNode store = rewrite_args(&self->rewrite, stores[i]);
        store.args[1] = words[i];
        build(builder, store);
    }
    if (count < VLEN)
        return;
    DagNode store = rewrite_args(&self->rewrite, stores[count - VLEN]);
    for (unsigned i = count - VLEN; i < count; i++)
        store.memory = memory_hull(store.memory, node_at(self->rewrite.old, stores[i])->memory);
    store.is_vector = true;
    store.args[1] = build_pack(builder, words + count - VLEN);
    build(builder, store);
}

static bool packs_work(const Dag *dag, const DagNode *node) {
    const DagNode *first = node_at(dag, node->args[0]);
    return node->op == NODE_PACK &&
           (node_is_lanewise(first) ||
            (first->op == OP_LOAD && node_at(dag, first->args[0])->op != NODE_LANE));
}

Dag vectorise_from_stores(const Dag *dag) {
    size_t starts = 0;
    ARRAY_EACH (const DagNode, node, dag->nodes)
        starts += (node->op == OP_STORE && !node->is_vector) + 2 * packs_work(dag, node);
    if (starts < 2)
        return (Dag){0};
    Vectoriser self = vectoriser_start(dag);
    StoreGroups found = group_stores(&self);
    EACH_NODE (id, dag) {
        if (found.group_of[id]) {
            const StoreGroup *group = &found.groups.items[found.group_of[id] - 1];
            if (id == group->last)
                build_stores(&self, group);
        } else if (packs_work(dag, node_at(dag, id))) {
            ScalarGroup group;
            memcpy(group.lanes, node_at(dag, id)->args, sizeof group.lanes);
            self.rewrite.new_ids[id] = vectoriser_build(&self, group);
        } else {
            vectoriser_copy(&self, id);
        }
    }
    ARRAY_FREE(found.groups);
    memory_free(found.group_of);
    return vectoriser_finish(&self);
}
