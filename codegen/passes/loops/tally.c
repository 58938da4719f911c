// The part of the carry pass for `bins[x[i]] += term`, where the bins are few. Each becomes a
// variable that adds the term or nothing, and so a sum that the widen pass can keep in lanes.
#include "codegen/passes/loops/loops.h"
#include "codegen/passes/loops/wide_body.h"

enum { MAX_BINS = 16 }; // each takes two operations; with more, the loads and stores are quicker

// Whether two accesses go to one address, under one guard if the second has any.
static bool are_paired(const Dag *dag, const DagNode *load, const DagNode *store, unsigned arm) {
    const DagNode *a = node_at(dag, load->args[0]), *b = node_at(dag, store->args[0]);
    return load->args[0] == store->args[0] ||
           (arm && (load->args[0] == b->args[arm] ||
                    (access_guarded_arm(dag, load) == arm && a->args[0] == b->args[0] &&
                     a->args[arm] == b->args[arm])));
}

bool body_is_tally(const LoopBody *body, DagId id, Tally *tally) {
    const Dag *dag = &body->dag;
    const DagNode *store = node_at(dag, id), *value = node_at(dag, store->args[1]);
    if (store->op != OP_STORE || store->is_vector)
        return false;
    unsigned arm = access_guarded_arm(dag, store);
    DagId sum = arm ? value->args[arm] : store->args[1];
    DagId unused[2];
    Reduction kind = node_reduction(dag, sum, unused);
    if ((arm &&
         (value->op != OP_SELECT || value->args[0] != node_at(dag, store->args[0])->args[0] ||
          body->nodes[sum].uses != 1)) ||
        (kind != REDUCE_ADD && kind != REDUCE_OR && kind != REDUCE_XOR))
        return false;
    for (unsigned side = 0; side < 2; side++) {
        const DagId *terms = node_at(dag, sum)->args;
        *tally = (Tally){terms[side], sum, id, store->args[0], terms[1 - side], arm != 0, kind};
        const DagNode *load = node_at(dag, tally->load);
        if (load->op == OP_LOAD && are_paired(dag, load, store, arm) &&
            body->nodes[tally->load].uses == 1)
            return true;
    }
    return false;
}

static bool has_few_bins(const Compilation *compilation, const LoopBody *body, const Tally *tally) {
    MemoryRange bins = node_at(&body->dag, tally->store)->memory;
    EACH_NODE (id, &body->dag)
        if (id != tally->load && id != tally->store &&
            node_touches_memory(node_at(&body->dag, id)) &&
            ranges_meet(node_at(&body->dag, id)->memory, bins))
            return false;
    return tally->kind == REDUCE_ADD && body->nodes[tally->address].motion == MOTION_VARIES &&
           body->nodes[tally->sum].uses == 1 && bins.end <= body->dag.facts.memory.words &&
           bins.end - bins.start <= MIN(MAX_BINS, compilation->machine->scratch_words / (8 * VLEN));
}

static void write_tallying_loop(Compilation *compilation, CfgId id, const LoopBody *body,
                                const Tally *tally) {
    MemoryRange bins = node_at(&body->dag, tally->store)->memory;
    uint32_t count = bins.end - bins.start;
    VariableId first = add_variables(compilation, count);
    LoopWriter writer = writer_start(compilation, id);
    Stitcher *code = &writer.code;
    for (uint32_t bin = 0; bin < count; bin++)
        stitch_write(code, first + bin, build_load_at(&code->builder, bins.start + bin, false));
    writer_end_region(&writer, 0);
    DagId *ids = NEW(DagId, body->dag.nodes.count);
    EACH_NODE (node, &body->dag)
        ids[node] = node == tally->store ? 0 : stitch_copy(code, node_at(&body->dag, node), ids);
    code->builder.origin = node_at(&body->dag, tally->sum)->origin;
    for (uint32_t bin = 0; bin < count; bin++) {
        DagId is_chosen =
            build_with_constant(&code->builder, OP_EQ, ids[tally->address], bins.start + bin);
        stitch_write(code, first + bin,
                     build_multiply_add(&code->builder, is_chosen, ids[tally->term],
                                        stitch_read(code, first + bin, false)));
    }
    writer_end_loop(&writer, stitch_ending(code, &body->dag, ids));
    for (uint32_t bin = 0; bin < count; bin++)
        build_store_at(&code->builder, bins.start + bin, stitch_read(code, first + bin, false));
    writer_finish(&writer);
    memory_free(ids);
}

bool tally_in_variables(Compilation *compilation, CfgId loop) {
    enum { MAX_TALLYING_NODES = 256 }; // each store is compared with each node
    if (compilation->regions.items[loop].dag.nodes.count > MAX_TALLYING_NODES)
        return false;
    LoopBody body = body_analyse(&compilation->regions.items[loop].dag);
    bool is_found = false;
    Tally tally;
    for (DagId id = 1; id < body.dag.nodes.count && body.test.kind && !is_found; id++)
        is_found = body_is_tally(&body, id, &tally) && has_few_bins(compilation, &body, &tally);
    if (is_found)
        write_tallying_loop(compilation, loop, &body, &tally);
    body_free(&body);
    return is_found;
}
