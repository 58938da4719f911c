// The part of the carry pass that brings a recurrence into the form that the others know.
// Each gives the loop a new variable:
//
//   if (x[i] < x[at]) at = i;            one for `x[at]`, so that no load waits for a comparison
//   if (sgt(x[i], best)) best = x[i];    one for `best` with its top bit flipped, as it is compared
//   if (x[i] != y[n - 1]) y[n++] = x[i];  one for `y[n - 1]`, which is what was last stored
#include "codegen/passes/loops/loops.h"

enum { MAX_RECAST_NODES = 256 }; // each load is compared with each node

// A node that follows from a variable, and so can be kept beside it.
typedef struct {
    DagId node, input;
    DagId twin;   // for a load: the one that reads where it will if the variable changes
    DagId append; // or else the store that writes there
} KeptValue;

// Which argument of the select that sets an input's variable is the input itself, or 0.
static unsigned kept_side(const LoopBody *body, DagId input) {
    unsigned lane;
    const DagNode *select = node_at(&body->dag, body_source(body, input, &lane));
    return select->op != OP_SELECT    ? 0
           : select->args[1] == input ? 1
           : select->args[2] == input ? 2
                                      : 0;
}

static bool is_carried(const LoopBody *body, DagId id) {
    return body->nodes[id].writer && body->nodes[id].motion == MOTION_VARIES &&
           !node_at(&body->dag, body->nodes[id].writer)->is_vector;
}

// Whether `twin` is `address` with `other` in the input's place, and all else in them is fixed.
static bool is_twin(const LoopBody *body, DagId address, DagId twin, DagId input, DagId other) {
    const ScalarSum *sums[] = {&body->forms[address], &body->forms[twin], &body->forms[other]};
    uint32_t factor = 0;
    for (const AffineTerm *term = sums[0]->terms; term < sums[0]->terms + sums[0]->term_count;
         term++)
        if (term->node == input)
            factor = term->factor;
        else if (body->nodes[term->node].motion != MOTION_FIXED)
            return false;
    const uint32_t weights[] = {1, -1U, factor};
    bool cancels = factor && sums[0]->offset - sums[1]->offset + factor * sums[2]->offset == 0;
    for (DagId id = 1; id < body->dag.nodes.count && cancels; id++) {
        uint32_t left = id == input ? -factor : 0;
        for (unsigned i = 0; i < COUNT_OF(sums); i++)
            for (unsigned term = 0; term < sums[i]->term_count; term++)
                left +=
                    sums[i]->terms[term].node == id ? weights[i] * sums[i]->terms[term].factor : 0;
        cancels = !left;
    }
    return cancels;
}

static bool find_twin(const LoopBody *body, const Stamps *stored, KeptValue *found) {
    const DagNode *load = node_at(&body->dag, found->node);
    const ScalarSum *address = &body->forms[load->args[0]];
    if (load->op != OP_LOAD || load->is_vector || stamps_highest(stored, load->memory))
        return false;
    for (const AffineTerm *term = address->terms; term < address->terms + address->term_count;
         term++) {
        unsigned lane, side = is_carried(body, term->node) ? kept_side(body, term->node) : 0;
        for (DagId id = 1; side && id < body->dag.nodes.count; id++) {
            const DagNode *twin = node_at(&body->dag, id);
            DagId other = node_at(&body->dag, body_source(body, term->node, &lane))->args[3 - side];
            *found = (KeptValue){found->node, term->node, id, 0};
            if (twin->op == OP_LOAD && !twin->is_vector &&
                !memcmp(&twin->memory, &load->memory, sizeof load->memory) &&
                is_twin(body, load->args[0], twin->args[0], term->node, other))
                return true;
        }
    }
    return false;
}

// Whether a node is 1 where a guarded store takes effect, and 0 elsewhere.
static bool counts_store(const Dag *dag, DagId id, const DagNode *store) {
    unsigned arm = access_guarded_arm(dag, store);
    DagId test = node_at(dag, store->args[0])->args[0];
    const DagNode *node = node_at(dag, id);
    if (id == test)
        return arm == 1 && node_is_boolean(dag, id);
    return arm && node->op == OP_SELECT && node->args[0] == test &&
           node_equals(dag, node->args[arm], 1) && node_equals(dag, node->args[3 - arm], 0);
}

// Whether the node loads the last word of a list that one later store appends to.
static bool find_append(const LoopBody *body, KeptValue *found) {
    const Dag *dag = &body->dag;
    const DagNode *load = node_at(dag, found->node);
    DagId step, append = 0;
    if (load->op != OP_LOAD || load->is_vector)
        return false;
    DagId input = body_creeping_input(body, load->args[0], &step);
    if (!input)
        return false;
    EACH_NODE (id, dag) {
        const DagNode *store = node_at(dag, id);
        if (store->op != OP_STORE || !ranges_meet(store->memory, load->memory))
            continue;
        if (append || id < found->node || store->is_vector || !counts_store(dag, step, store) ||
            !sum_is_at(&body->forms[load->args[0]], &body->forms[access_address(dag, store)], 1))
            return false;
        append = id;
    }
    *found = (KeptValue){.node = found->node, .input = input, .append = append};
    return append;
}

static bool find_follower(const LoopBody *body, KeptValue *found) {
    Stamps stored = {0};
    note_stores(&body->dag, &stored);
    bool is_found = false;
    for (DagId id = 1; id < body->dag.nodes.count && !is_found; id++) {
        const DagNode *node = node_at(&body->dag, id);
        *found = (KeptValue){id, node->args[0], 0, 0};
        is_found = (node->op == OP_ADD && is_carried(body, node->args[0]) &&
                    node_equals(&body->dag, node->args[1], TOP_BIT) &&
                    node_at(&body->dag, body->nodes[id].users[0])->op == OP_LT) ||
                   find_twin(body, &stored, found) || find_append(body, found);
    }
    stamps_free(&stored);
    return is_found;
}

// The follower's value in the next iteration.
static DagId build_next(const LoopBody *body, const KeptValue *follower, Stitcher *code,
                        const DagId *ids) {
    if (follower->append) {
        const DagNode *store = node_at(&body->dag, follower->append);
        return build_guarded_value(
            &code->builder, ids[node_at(&body->dag, store->args[0])->args[0]],
            access_guarded_arm(&body->dag, store), ids[store->args[1]], ids[follower->node]);
    }
    unsigned lane, side = kept_side(body, follower->input);
    DagId source = body_source(body, follower->input, &lane);
    if (!side)
        return stitch_offset(code, ids[source], TOP_BIT);
    DagNode select = node_renamed(node_at(&body->dag, source), ids);
    select.args[side] = ids[follower->node];
    select.args[3 - side] =
        follower->twin ? ids[follower->twin] : stitch_offset(code, select.args[3 - side], TOP_BIT);
    return build(&code->builder, select);
}

static void write_recast(Compilation *compilation, CfgId id, const LoopBody *body,
                         const KeptValue *follower) {
    const Dag *dag = &body->dag;
    VariableId kept = add_variables(compilation, 1), own = node_at(dag, follower->input)->number;
    LoopWriter writer = writer_start(compilation, id);
    Stitcher *code = &writer.code;
    bool is_flipped = !follower->twin && !follower->append;
    DagId *ids = NEW(DagId, dag->nodes.count);
    // Only what the follower needs outlasts this.
    for (DagId node = 1; node <= follower->node; node++)
        ids[node] =
            node_has_effect(node_at(dag, node)) ? 0 : stitch_copy(code, node_at(dag, node), ids);
    stitch_write(code, kept, ids[follower->node]);
    writer_end_region(&writer, 0);
    if (is_flipped)
        stitch_write(code, own, stitch_offset(code, stitch_read(code, kept, false), TOP_BIT));
    EACH_NODE (node, dag)
        ids[node] = node == follower->node ? stitch_read(code, kept, false)
                                           : stitch_copy(code, node_at(dag, node), ids);
    DagId test = stitch_ending(code, dag, ids);
    stitch_write(code, kept, build_next(body, follower, code, ids));
    writer_end_loop(&writer, test);
    if (is_flipped)
        stitch_write(code, own, stitch_offset(code, stitch_read(code, kept, false), TOP_BIT));
    writer_finish(&writer);
    memory_free(ids);
}

bool recast_recurrence(Compilation *compilation, CfgId loop) {
    CodeRegion *region = &compilation->regions.items[loop];
    if (region->dag.nodes.count > MAX_RECAST_NODES)
        return false;
    LoopBody body = body_analyse(&region->dag);
    KeptValue follower;
    bool is_found = body.test.kind && find_follower(&body, &follower);
    if (is_found)
        write_recast(compilation, loop, &body, &follower);
    body_free(&body);
    return is_found;
}
