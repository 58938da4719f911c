// Each innermost loop's figures, once it has its code.
#include "codegen/passes/demand.h"
#include "codegen/passes/flow/loops.h"
#include "codegen/passes/loops/dependences.h"

#include <math.h>
#include <stdio.h>

static void report_simple_loop(Remarks *remarks, const CodeRegion *region) {
    static const char *const forms[] = {"", "; vectorised", "; pipelined",
                                        "; vectorised and pipelined"};
    const LoopNotes *notes = &region->loop;
    double bound = fmax(notes->recurrence, dag_busy_cycles(&region->dag, NULL)),
           iterations = MAX(notes->iterations, 1) * MAX(notes->lanes, 1);
    if (!notes->is_pipelined) {
        LoopBody body = body_analyse(&region->dag);
        bound = body_bound(&body);
        body_free(&body);
    }
    double cycles = (double)region->code.bundles.count / iterations;
    Remark *remark = remark_add(
        remarks, region->jump_origin.line, "loop",
        "%.4g cycles an iteration, against a bound of %.4g%s", cycles, bound / iterations,
        forms[notes->is_widened + 2 * (notes->is_pipelined || notes->is_rotated)]);
    if (remark) {
        remark->cycles = cycles;
        remark->bound = bound / iterations;
    }
}

static void report_branching_loop(Remarks *remarks, const Cfg *regions, CfgLoop loop) {
    const CodeRegion *branch = &regions->items[loop.head];
    while (!branch->branches && branch < &regions->items[loop.last])
        branch++;
    size_t cycles = 0;
    for (CfgId id = loop.head; id <= loop.last; id++)
        cycles += regions->items[id].code.bundles.count;
    bool leaves = branch->taken > loop.last;
    char place[32] = "";
    if (branch->jump_origin.line)
        snprintf(place, sizeof place, " at line %u", branch->jump_origin.line);
    Remark *remark = remark_add(
        remarks, regions->items[loop.last].jump_origin.line, "loop",
        "up to %zu cycles an iteration; not vectorised or pipelined: a branch%s %s", cycles, place,
        leaves ? "can leave the loop"
               : "is around work that is too long, or unsafe, to do every time");
    if (remark)
        remark->cycles = (double)cycles;
}

void report_loops(const Compilation *compilation) {
    Remarks *remarks = compilation->options->passes.remarks;
    const Cfg *regions = &compilation->regions;
    CfgLoops loops = remarks ? innermost_loops(regions) : (CfgLoops){0};
    ARRAY_EACH (const CfgLoop, loop, loops) {
        if (regions->items[loop->head].loop.is_fallback)
            continue;
        if (loop->head != loop->last)
            report_branching_loop(remarks, regions, *loop);
        else if (region_is_loop(regions, loop->head))
            report_simple_loop(remarks, &regions->items[loop->head]);
    }
    ARRAY_FREE(loops);
}
