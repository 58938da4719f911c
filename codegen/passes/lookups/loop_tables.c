// The records pass builds its tables at the start of a region and gives the memory back at the end.
// Where the region is a loop, this moves the one before it and the other after. The words that were
// in that memory wait in variables.
// Needs: to come straight after records, whose first and last stores those still are.
#include "codegen/passes/lookups/records.h"
#include "codegen/passes/loops/writer.h"

typedef struct {
    DagId last_building;   // the nodes up to here only build the tables
    DagId first_returning; // the stores from here on give the memory back
} LoanBounds;

static LoanBounds find_bounds(const Dag *dag) {
    LoanBounds bounds = {0, (DagId)dag->nodes.count};
    for (uint32_t left = dag->facts.table_stores; left;)
        left -= node_at(dag, ++bounds.last_building)->op == OP_STORE;
    for (uint32_t left = dag->facts.table_stores; left;)
        left -= node_at(dag, --bounds.first_returning)->op == OP_STORE;
    return bounds;
}

static bool is_moved_store(const Dag *dag, LoanBounds bounds, DagId id) {
    return node_at(dag, id)->op == OP_STORE &&
           (id <= bounds.last_building || id >= bounds.first_returning);
}

void drop_table_stores(Dag *dag) {
    LoanBounds bounds = find_bounds(dag);
    for (DagId id = 1; id < dag->nodes.count; id++)
        if (is_moved_store(dag, bounds, id))
            dag->nodes.items[id].op = OP_NOTE;
    dag_sweep(dag);
}

// Returns by node the variable that keeps a load of the lent words, or IR_NONE.
static VariableId *write_before(Stitcher *code, const Dag *dag, LoanBounds bounds) {
    DagId *new_ids = NEW(DagId, dag->nodes.count);
    VariableId *kept = NEW(VariableId, dag->nodes.count);
    Stamps lent = {0};
    for (DagId id = 1; id <= bounds.last_building; id++)
        if (node_at(dag, id)->op == OP_STORE)
            stamps_raise(&lent, node_at(dag, id)->memory, 1);
    EACH_NODE (id, dag) {
        const DagNode *node = node_at(dag, id);
        kept[id] = IR_NONE;
        if (id > bounds.last_building)
            continue;
        code->builder.origin = node->origin;
        new_ids[id] = stitch_copy(code, node, new_ids);
        if (node->op == OP_LOAD && stamps_highest(&lent, node->memory))
            kept[id] = stitch_keep(code, new_ids[id]);
    }
    stamps_free(&lent);
    memory_free(new_ids);
    return kept;
}

// Returns the loop's test.
static DagId write_body(Stitcher *code, const Dag *dag, LoanBounds bounds, const VariableId *kept) {
    DagId *new_ids = NEW(DagId, dag->nodes.count);
    EACH_NODE (id, dag) {
        const DagNode *node = node_at(dag, id);
        code->builder.origin = node->origin;
        if (kept[id] != IR_NONE)
            new_ids[id] = stitch_read(code, kept[id], node->is_vector);
        else if (!is_moved_store(dag, bounds, id))
            new_ids[id] = stitch_copy(code, node, new_ids);
    }
    DagId test = stitch_ending(code, dag, new_ids);
    memory_free(new_ids);
    return test;
}

static void write_after(Stitcher *code, const Dag *dag, LoanBounds bounds, const VariableId *kept) {
    for (DagId id = bounds.first_returning; id < dag->nodes.count; id++) {
        const DagNode *store = node_at(dag, id);
        if (store->op == OP_STORE)
            build_store_at(&code->builder, store->memory.start,
                           stitch_read(code, kept[store->args[1]], true));
    }
}

static bool move_tables(Compilation *compilation, CfgId loop) {
    if (!compilation->regions.items[loop].dag.facts.table_stores)
        return false;
    LoopWriter writer = writer_start(compilation, loop);
    const Dag *dag = &writer.original.dag;
    LoanBounds bounds = find_bounds(dag);
    VariableId *kept = write_before(&writer.code, dag, bounds);
    writer_end_region(&writer, 0);
    CfgId body = writer_end_region(&writer, write_body(&writer.code, dag, bounds, kept));
    CodeRegion *region = &compilation->regions.items[body];
    region->loop = writer.original.loop;
    region->dag.facts.plan = dag->facts.plan;
    region->dag.facts.iterations = dag->facts.iterations;
    write_after(&writer.code, dag, bounds, kept);
    writer_finish(&writer);
    memory_free(kept);
    return true;
}

void move_tables_out_of_loops(Compilation *compilation) {
    change_each_loop(compilation, move_tables);
}
