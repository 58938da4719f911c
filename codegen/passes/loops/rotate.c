// Pipelining for a loop that cannot be counted. The first steps of each iteration are done in the
// one before, ahead of the test that says whether they are wanted:
//
//     do { first; rest; } while (test);    becomes    first; do { rest; first; } while (test);
#include "codegen/passes/flow/early.h"
#include "codegen/passes/flow/trial.h"
#include "codegen/passes/loops/loops.h"

#include <math.h>

enum {
    MAX_ROTATED_NODES = 1024, // a longer body has work enough to hide its chains in
    MAX_ROTATIONS = 3,        // each overlaps one more iteration
    MAX_EARLY_STEPS = 8,      // in one rotation; each number is scheduled
    // The iterations that must repay the steps that are wasted at the end. An outermost loop wastes
    // them only once, and any other may be short.
    INNER_ITERATIONS = 2,
    OUTERMOST_ITERATIONS = 24,
};

static Dag build_rotated(Compilation *compilation, CfgId loop, const EarlySteps *early) {
    Stitcher code = stitch_start(compilation, loop, true);
    DagId test = early_steps_write_rest(early, &code);
    early_steps_write(early, &code);
    return stitch_finish(&code, test);
}

static double rotated_cycles(Compilation *compilation, CfgId loop, uint32_t steps) {
    VariableId first_new = (VariableId)compilation->ranges.count;
    EarlySteps early =
        early_steps_choose(compilation, &compilation->regions.items[loop].dag, steps);
    Dag rotated = build_rotated(compilation, loop, &early);
    double cycles = measure_loop(compilation, &rotated, loop_scratch(compilation, loop));
    dag_free(&rotated);
    early_steps_free(&early);
    drop_variables_from(compilation, first_new);
    return cycles;
}

// The number of steps that is best done early, or 0.
static uint32_t choose_steps(Compilation *compilation, CfgId loop, double iterations) {
    double cycles = measure_loop(compilation, &compilation->regions.items[loop].dag,
                                 loop_scratch(compilation, loop));
    double fewest = iterations * cycles;
    uint32_t best = 0;
    for (uint32_t steps = 1; steps <= MAX_EARLY_STEPS && steps < cycles; steps++) {
        double all = iterations * rotated_cycles(compilation, loop, steps) + steps;
        best = all < fewest ? steps : best;
        fewest = fmin(all, fewest);
    }
    return best;
}

// Returns the new loop.
static CfgId write_rotated(Compilation *compilation, CfgId id, uint32_t steps) {
    EarlySteps early = early_steps_choose(compilation, &compilation->regions.items[id].dag, steps);
    Dag rotated = build_rotated(compilation, id, &early);
    LoopWriter writer = writer_start(compilation, id);
    early_steps_write(&early, &writer.code);
    writer_end_region(&writer, 0);
    CfgId loop = writer.open;
    writer_end_loop(&writer, stitch_graph(&writer.code, &rotated))->is_rotated = true;
    writer_finish(&writer);
    dag_free(&rotated);
    early_steps_free(&early);
    return loop;
}

bool rotate_loop(Compilation *compilation, CfgId loop, double iterations) {
    const CodeRegion *region = &compilation->regions.items[loop];
    bool is_long = region->loop.lanes || (region->loop_depth == 1 && !region->loop.is_fallback);
    if (!iterations)
        iterations = is_long ? OUTERMOST_ITERATIONS : INNER_ITERATIONS;
    unsigned rotations = 0;
    for (; rotations < MAX_ROTATIONS; rotations++) {
        bool is_short = compilation->regions.items[loop].dag.nodes.count <= MAX_ROTATED_NODES;
        uint32_t steps = is_short ? choose_steps(compilation, loop, iterations) : 0;
        if (!steps)
            break;
        loop = write_rotated(compilation, loop, steps);
    }
    return rotations > 0;
}
