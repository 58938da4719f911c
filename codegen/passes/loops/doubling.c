// In a butterfly network or a merge sort, an outer loop doubles or halves the length of the
// innermost one. Most starts of that loop are then for a few iterations. So the outer loop's body
// is copied for each small power of two, and in the copies the innermost loop can be written out.
#include "codegen/passes/loops/counter.h"
#include "codegen/passes/loops/loops.h"

enum {
    LARGEST_COPIED_VALUE = 16, // the next is four vectors long, and starts a sixteenth as often
    MAX_COPIED_NODES = 256,    // a longer body has work to outweigh the starts
};

typedef ARRAY(VariableConstant) Constants;

static bool is_written_in(const Cfg *regions, CfgId first, CfgId end, VariableId variable) {
    VariableValues written = {0};
    for (CfgId id = first; id < end; id++)
        note_outputs(&regions->items[id].dag, &written);
    bool is_written = values_find(&written, variable);
    ARRAY_FREE(written);
    return is_written;
}

static bool doubles_or_halves(const Dag *dag, const ScalarSum *forms, const DagNode *output) {
    const DagNode *value = node_at(dag, output->args[0]);
    const ScalarSum *form = &forms[output->args[0]];
    bool doubles = form->term_count == 1 && form->terms[0].factor == 2 && !form->offset;
    bool halves = (value->op == OP_SHR && node_equals(dag, value->args[1], 1)) ||
                  (value->op == OP_DIV && node_equals(dag, value->args[1], 2));
    const DagNode *input = node_at(dag, doubles ? form->terms[0].node : value->args[0]);
    return (doubles || halves) && input->op == NODE_INPUT && input->number == output->number;
}

static DagId put_constant(Rewrite *rewrite, DagId id, void *context) {
    const DagNode *node = node_at(rewrite->old, id);
    ARRAY_EACH (const VariableConstant, known, *(const Constants *)context)
        if (node->op == NODE_INPUT && node->number == known->variable)
            return build_constant(&rewrite->builder, known->value, false);
    return 0;
}

// Copies a region of the body, and adds to the constants what it leaves for the rest of the body.
static Dag copy_with_constants(const Cfg *regions, CfgLoop loop, CfgId id, Constants *constants) {
    Dag dag = dag_rewritten(&regions->items[id].dag, put_constant, constants);
    ARRAY_EACH (const DagNode, node, dag.nodes) {
        VariableConstant found = {.variable = node->number};
        if (id == loop.head && node->op == NODE_OUTPUT && !node->is_vector &&
            node_constant(&dag, node->args[0], &found.value) &&
            !is_written_in(regions, id + 1, loop.last, found.variable))
            ARRAY_PUSH(*constants, found);
    }
    return dag;
}

// Whether the constant would reach the test of a loop that is two levels further in.
static bool sets_an_inner_length(const Cfg *regions, CfgLoop loop, VariableId variable) {
    Constants constants = {0};
    ARRAY_PUSH(constants, (VariableConstant){variable, 2});
    bool sets = false;
    for (CfgId id = loop.head; id < loop.last; id++) {
        Dag dag = copy_with_constants(regions, loop, id, &constants);
        if (region_is_loop(regions, id) &&
            regions->items[id].loop_depth >= regions->items[loop.last].loop_depth + 2) {
            LoopBody before = body_analyse(&regions->items[id].dag), after = body_analyse(&dag);
            const ScalarSum *limit = &after.forms[after.test.limit];
            sets |= after.test.kind && before.test.limit &&
                    limit->term_count < before.forms[before.test.limit].term_count;
            body_free(&before);
            body_free(&after);
        }
        dag_free(&dag);
    }
    ARRAY_FREE(constants);
    return sets;
}

// Returns the variable that the loop's last region doubles or halves to that effect, or IR_NONE.
static VariableId find_length(const Cfg *regions, CfgLoop loop) {
    const Dag *dag = &regions->items[loop.last].dag;
    ScalarSum *forms = dag_scalar_sums(dag);
    VariableId length = IR_NONE;
    ARRAY_EACH (const DagNode, node, dag->nodes)
        if (node->op == NODE_OUTPUT && !node->is_vector && doubles_or_halves(dag, forms, node) &&
            !is_written_in(regions, loop.head, loop.last, node->number) &&
            sets_an_inner_length(regions, loop, node->number))
            length = node->number;
    memory_free(forms);
    return length;
}

// Adds a copy of all but the last region after the head and earlier copies.
static void add_copy(Compilation *compilation, CfgLoop loop, Constants *constants) {
    CfgId first = (CfgId)compilation->regions.count;
    for (CfgId id = loop.head; id < loop.last; id++) {
        CfgId copy = add_region(compilation, loop.head);
        const CodeRegion *original = &compilation->regions.items[id];
        CfgId to[2] = {original->taken, original->next};
        for (unsigned i = 0; i < 2; i++)
            to[i] = to[i] > loop.head && to[i] < loop.last ? first + to[i] - loop.head : to[i];
        set_region(compilation, copy,
                   copy_with_constants(&compilation->regions, loop, id, constants), to[0], to[1]);
        compilation->regions.items[copy].jump_origin = original->jump_origin;
    }
}

// Each copy is headed by a test that goes on to the next. The last goes to the body as it was.
static void write_copies(Compilation *compilation, CfgLoop loop, VariableId length) {
    CfgId first_test = (CfgId)compilation->regions.count;
    for (uint32_t value = 1; value <= LARGEST_COPIED_VALUE; value *= 2) {
        CfgId test = add_region(compilation, loop.head);
        Constants constants = {0};
        ARRAY_PUSH(constants, (VariableConstant){length, value});
        add_copy(compilation, loop, &constants);
        ARRAY_FREE(constants);
        Stitcher code = stitch_start(compilation, loop.head, true);
        DagId differs =
            build_with_constant(&code.builder, OP_XOR, stitch_read(&code, length, false), value);
        set_region(compilation, test, stitch_finish(&code, differs),
                   (CfgId)compilation->regions.count, test + 1);
    }
    vacate_head(compilation, loop);
    compilation->regions.items[loop.head].next = first_test;
    compilation->regions.items[loop.last].taken = first_test;
}

static bool copy_for_short_lengths(Compilation *compilation, CfgLoop loop, const CfgId *ends) {
    (void)ends;
    const Cfg *regions = &compilation->regions;
    size_t nodes = 0;
    for (CfgId id = loop.head; id < loop.last && nodes <= MAX_COPIED_NODES; id++)
        nodes += regions->items[id].dag.nodes.count;
    bool has_other_exits = false;
    VariableId length = nodes <= MAX_COPIED_NODES && loop_is_plain(regions, loop, &has_other_exits)
                            ? find_length(regions, loop)
                            : IR_NONE;
    if (length == IR_NONE)
        return false;
    LOOP_REMARK(compilation, loop.last, PASS_UNROLL,
                "its body is copied for each power of two up to %d, to write out the short loops",
                LARGEST_COPIED_VALUE);
    write_copies(compilation, loop, length);
    return true;
}

bool copy_doubling_loops(Compilation *compilation) {
    // Where fetch is modelled, the user cares how large the code is.
    return !compilation->machine->fetch.block_bytes &&
           change_each_nest(compilation, copy_for_short_lengths);
}
