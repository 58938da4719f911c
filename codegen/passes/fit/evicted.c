#include "codegen/passes/fit/evicted.h"

#include "codegen/passes/flow/stitch.h"

// A load or a store of an evicted variable, and the node of the region that it goes beside.
typedef struct {
    const Evictee *evictee;
    DagId beside, value;
} Transfer;
typedef ARRAY(Transfer) Transfers;

typedef struct {
    Compilation *compilation;
    Evictee *const *by_variable;
    const Dag *dag;
    Stitcher code;
    VariableValues fetched; // by an evictee's first variable
} Eviction;

static MemoryRange words_of(const Evictee *evictee) {
    return (MemoryRange){evictee->address, evictee->address + evictee->width};
}

static DagId remake(Eviction *self, const Dag *dag, DagId id) {
    DagNode node = *node_at(dag, id);
    for (unsigned i = 0; i < node.arg_count; i++)
        node.args[i] = remake(self, dag, node.args[i]);
    self->code.builder.origin = node.origin;
    return build(&self->code.builder, node);
}

static DagId fetch(Eviction *self, const Evictee *evictee) {
    const VariableValue *known = values_find(&self->fetched, evictee->first);
    if (known)
        return known->value;
    DagId value =
        evictee->recipe
            ? remake(self, &self->compilation->regions.items[evictee->writer].dag, evictee->recipe)
            : build_load_at(&self->code.builder, evictee->address, evictee->width > 1);
    values_set(&self->fetched, (VariableValue){.variable = evictee->first, .value = value});
    return value;
}

static int compare_transfers(const void *first, const void *second) {
    const Transfer *a = first, *b = second;
    if (a->beside != b->beside)
        return a->beside < b->beside ? -1 : 1;
    return (a->evictee->first > b->evictee->first) - (a->evictee->first < b->evictee->first);
}

// A load comes no later than the first store to its words, and a store once its value is made and
// its words have been used for the last time.
static void list_transfers(const Eviction *self, Transfers *loads, Transfers *stores) {
    DagId end = (DagId)self->dag->nodes.count;
    Stamps last_touched = {0}, first_stored = {0}; // the second counted from the end
    EACH_NODE (id, self->dag) {
        const DagNode *node = node_at(self->dag, id);
        if (node_touches_memory(node))
            stamps_raise(&last_touched, node->memory, id);
        if (node->op == OP_STORE)
            stamps_raise(&first_stored, node->memory, end - id);
    }
    EACH_NODE (id, self->dag) {
        const DagNode *node = node_at(self->dag, id);
        bool is_named = node->op == NODE_INPUT || node->op == NODE_OUTPUT;
        const Evictee *evictee = is_named ? self->by_variable[node->number] : NULL;
        if (!evictee || evictee->recipe)
            continue;
        DagId touched = stamps_highest(&last_touched, words_of(evictee));
        if (node->op == NODE_INPUT)
            ARRAY_PUSH(
                *loads,
                (Transfer){evictee, end - stamps_highest(&first_stored, words_of(evictee)), 0});
        else
            ARRAY_PUSH(*stores, (Transfer){evictee, MAX(touched, node->args[0]), node->args[0]});
    }
    for (Transfers *list = loads; list; list = list == loads ? stores : NULL)
        if (list->count)
            qsort(list->items, list->count, sizeof(Transfer), compare_transfers);
    stamps_free(&last_touched);
    stamps_free(&first_stored);
}

static Dag rewritten_region(Compilation *compilation, Evictee *const *by_variable, CfgId region) {
    const Dag *dag = &compilation->regions.items[region].dag;
    Eviction self = {compilation, by_variable, dag, stitch_start(compilation, region, false), {0}};
    Transfers loads = {0}, stores = {0};
    list_transfers(&self, &loads, &stores);
    DagId *ids = NEW(DagId, dag->nodes.count);
    size_t loaded = 0, stored = 0;
    EACH_NODE (id, dag) {
        const DagNode *node = node_at(dag, id);
        const Evictee *read = node->op == NODE_INPUT ? by_variable[node->number] : NULL;
        for (; loaded < loads.count && loads.items[loaded].beside == id; loaded++)
            fetch(&self, loads.items[loaded].evictee);
        ids[id] = read ? fetch(&self, read) : stitch_copy(&self.code, node, ids);
        if (read && read->width > 1)
            ids[id] = build_lane(&self.code.builder, ids[id], node->number - read->first);
        for (; stored < stores.count && stores.items[stored].beside == id; stored++) {
            const Transfer *store = &stores.items[stored];
            fetch(&self, store->evictee); // in case the old value is still to be read
            build_store_at(&self.code.builder, store->evictee->address, ids[store->value]);
        }
    }
    DagId test = stitch_ending(&self.code, dag, ids);
    memory_free(ids);
    ARRAY_FREE(loads);
    ARRAY_FREE(stores);
    ARRAY_FREE(self.fetched);
    return stitch_finish(&self.code, test);
}

// The outputs are left for settle_regions() to drop, since nothing reads them now.
void rewrite_without_evicted(Compilation *compilation, Evictee *const *by_variable) {
    Cfg *regions = &compilation->regions;
    Dag *dags = NEW(Dag, regions->count);
    for (CfgId id = 0; id < regions->count; id++)
        dags[id] = rewritten_region(compilation, by_variable, id);
    for (CfgId id = 0; id < regions->count; id++) {
        dag_free(&regions->items[id].dag);
        regions->items[id].dag = dags[id];
    }
    memory_free(dags);
    settle_regions(compilation);
}
