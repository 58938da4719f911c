// A reduction lets a loop start an iteration only every cycle or two. Split among k variables that
// take turns, it waits for the iteration k before. The variables rotate, which costs no copies once
// the loop is pipelined, since that renames them.
#include "codegen/passes/loops/dependences.h"
#include "codegen/passes/loops/loops.h"

enum { MAX_TURNS = 4 }; // enough for a maximum, of two steps, at two iterations a cycle

typedef struct {
    Reduction kind;
    bool is_vector;
    VariableId variables[MAX_TURNS]; // the first is the loop's own
    unsigned turns;
} SplitReduction;
typedef ARRAY(SplitReduction) SplitReductions;

static SplitReductions find_splits(Compilation *compilation, CfgId loop, const LoopBody *body) {
    SplitReductions splits = {0};
    uint32_t room = loop_scratch(compilation, loop) / 8;
    double busy = body_busy_cycles(body);
    EACH_NODE (id, &body->dag) {
        const DagNode *output = node_at(&body->dag, id);
        BodyReduction found =
            output->op == NODE_OUTPUT ? body_reduction(body, id) : (BodyReduction){0};
        SplitReduction split = {found.kind, output->is_vector, {output->number}, 1};
        // A least or greatest keeps flow busy now, but may yet become three steps of arithmetic.
        while (split.turns < MAX_TURNS && 2 * split.turns * node_width(output) <= room &&
               (found.steps > busy * split.turns || found.kind >= REDUCE_MIN))
            split.turns *= 2;
        for (unsigned turn = 1; turn < split.turns; turn++)
            split.variables[turn] = add_variables(compilation, node_width(output));
        room -= MIN(room, (split.turns - 1) * node_width(output));
        if (split.turns > 1)
            ARRAY_PUSH(splits, split);
    }
    return splits;
}

static void read_all(Stitcher *code, const SplitReduction *split, DagId values[MAX_TURNS]) {
    for (unsigned turn = 0; turn < split->turns; turn++)
        values[turn] = stitch_read(code, split->variables[turn], split->is_vector);
}

static void write_split_loop(LoopWriter *writer, const Dag *body, const SplitReductions *splits) {
    Stitcher *code = &writer->code;
    DagId values[MAX_TURNS];
    ARRAY_EACH (const SplitReduction, split, *splits)
        for (unsigned turn = 1; turn < split->turns; turn++)
            stitch_write(
                code, split->variables[turn],
                build_constant(&code->builder, reduction_identity(split->kind), split->is_vector));
    writer_end_region(writer, 0);
    DagId test = stitch_graph(code, body);
    ARRAY_EACH (const SplitReduction, split, *splits) {
        read_all(code, split, values);
        for (unsigned turn = 0; turn < split->turns; turn++)
            stitch_write(code, split->variables[turn], values[(turn + 1) % split->turns]);
    }
    writer_end_loop(writer, test);
    ARRAY_EACH (const SplitReduction, split, *splits) {
        read_all(code, split, values);
        stitch_write(code, split->variables[0],
                     build_reduction(&code->builder, split->kind, values, split->turns));
    }
}

bool split_reductions(Compilation *compilation, CfgId loop) {
    LoopBody body = body_analyse(&compilation->regions.items[loop].dag);
    SplitReductions splits =
        body.test.kind ? find_splits(compilation, loop, &body) : (SplitReductions){0};
    bool has_changed = splits.count > 0;
    if (has_changed) {
        LoopWriter writer = writer_start(compilation, loop);
        write_split_loop(&writer, &body.dag, &splits);
        writer_finish(&writer);
    }
    ARRAY_FREE(splits);
    body_free(&body);
    return has_changed;
}

bool split_extremes(Compilation *compilation, CfgId loop) {
    const CodeRegion *region = &compilation->regions.items[loop];
    bool has_extreme = false;
    DagId terms[2];
    ARRAY_EACH (const DagNode, node, region->dag.nodes)
        has_extreme |= node->op == NODE_OUTPUT &&
                       node_reduction(&region->dag, node->args[0], terms) >= REDUCE_MIN;
    return region->loop.is_widened && has_extreme && split_reductions(compilation, loop);
}
