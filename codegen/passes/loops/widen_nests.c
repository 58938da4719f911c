// Vectorising a loop that holds others. Each lane runs one of its iterations, inner loops and all,
// which suits an inner loop that is serial, short, or goes down a column:
//
//     count the iterations; if they are too few, go to the nest as it was
//     a loop that does up to 64 at a time (nest_lanes.h)
//     if any are left, go to the nest as it was
#include "codegen/passes/demand.h"
#include "codegen/passes/loops/loops.h"
#include "codegen/passes/loops/nest_lanes.h"
#include "codegen/passes/loops/wide_body.h"

#include <math.h>

enum {
    UNKNOWN_TRIPS = 16, // of an inner loop whose arrays say nothing
    MOST_TRIPS = 64,    // assumed of any loop whose count is not known
    START_CYCLES = 20,  // of a pipelined loop: to count, fill and drain
};
// How much longer a loop goes on for the slowest of many lanes than for one.
#define PARTED_TRIPS_FACTOR 2.0
// Of the cycles that the nest would otherwise take, what its lanes may take.
#define WORTHWHILE_SHARE 0.8

typedef struct {
    Compilation *compilation;
    Nest nest;
    uint32_t count;                 // or 0 if it is known only at run time
    double trips[MAX_NEST_REGIONS]; // by inner loop's head
} NestWidening;

static bool is_simple_loop(const Nest *nest, unsigned at) {
    return at && nest->regions[at].loop_end == at;
}

// The cycles of a region, or of all of a loop that is one region.
static double graph_cycles(const NestWidening *self, unsigned at, const Dag *dag, double trips) {
    if (!is_simple_loop(&self->nest, at) || !dag_jump(dag))
        return dag_cost(dag);
    Dag later = graph_after_passes(self->compilation, dag);
    LoopBody body = body_analyse(&later);
    double bound = body_bound(&body);
    double cycles = body.test.kind ? START_CYCLES + trips * bound
                                   : trips * fmax(bound, dag_latency(&later) / 2.0);
    body_free(&body);
    dag_free(&later);
    return cycles;
}

// How often a region runs in one iteration of the nest, besides going round itself.
static double region_runs(const NestWidening *self, unsigned at, bool is_in_lanes) {
    double runs = 1;
    for (unsigned head = 1; head <= at; head++)
        if (self->nest.regions[head].loop_end >= at && !is_simple_loop(&self->nest, head))
            runs *= self->trips[head];
    bool is_parted = is_in_lanes && self->nest.regions[at].is_masked;
    return is_parted ? PARTED_TRIPS_FACTOR * runs : runs;
}

// Of one iteration, if the inner loops are vectorised where they can be.
static double plain_cycles(const NestWidening *self) {
    double all = 0;
    for (unsigned at = 0; at < self->nest.region_count; at++) {
        double cycles = graph_cycles(self, at, &self->nest.regions[at].code->dag, self->trips[at]);
        if (is_simple_loop(&self->nest, at) && pass_runs(self->compilation, PASS_WIDEN))
            cycles = fmin(cycles, START_CYCLES +
                                      self->trips[at] * widened_bound(self->compilation,
                                                                      self->nest.loop.head + at));
        all += region_runs(self, at, false) * cycles;
    }
    return all;
}

// Of one turn. Infinite if its variables would crowd scratch.
static double turn_cycles(const NestWidening *self, const NestLanes *lanes) {
    double all = 0;
    for (unsigned at = 0; at < self->nest.region_count; at++) {
        const Dag *dag = &lanes->regions[at].dag;
        size_t words = lanes->groups * VLEN; // for the work under way
        ARRAY_EACH (const DagNode, node, dag->nodes)
            words += node->op == NODE_INPUT;
        if (2 * words > loop_scratch(self->compilation, self->nest.loop.head))
            return INFINITY;
        all += region_runs(self, at, true) * graph_cycles(self, at, dag, self->trips[at]);
    }
    return all;
}

static uint32_t likely_count(const NestWidening *self) {
    uint32_t likely = 4 * MOST_TRIPS;
    for (unsigned at = 0; at < self->nest.region_count; at++) {
        const NestRegion *region = &self->nest.regions[at];
        ScalarSum *forms = dag_scalar_sums(&region->code->dag);
        ARRAY_EACH (const DagNode, node, region->code->dag.nodes)
            if (node_accesses_memory(node))
                likely = MIN(likely, access_likely_steps(node, &forms[node->args[0]],
                                                         region->shapes[node->args[0]].stride));
        memory_free(forms);
    }
    return likely;
}

static bool groups_overlap(const NestWidening *self, unsigned groups) {
    return !self->nest.ends_serially && groups > 1 &&
           (!self->count || self->count % (groups * VLEN));
}

// The number of groups that promises the fewest cycles, or 0.
static unsigned choose_groups(const NestWidening *self) {
    uint32_t count = self->count ? self->count : likely_count(self);
    double plain = plain_cycles(self), fewest = WORTHWHILE_SHARE * count * plain;
    unsigned best = 0;
    for (unsigned groups = 1; groups <= MIN(self->nest.most_groups, CEIL_DIV(count, VLEN));
         groups++) {
        VariableId first_new = (VariableId)self->compilation->ranges.count;
        NestLanes lanes =
            nest_lanes_build(self->compilation, &self->nest, groups, groups_overlap(self, groups));
        uint32_t full = groups * VLEN, left = self->count ? count % full : full / 2;
        uint32_t turns = lanes.groups_overlap ? CEIL_DIV(count, full) : count / full;
        double cycles =
            turns * turn_cycles(self, &lanes) + (lanes.groups_overlap ? 0 : left * plain);
        if (cycles < fewest && count >= nest_lanes_fewest(&lanes)) {
            fewest = cycles;
            best = groups;
        }
        nest_lanes_free(&lanes);
        drop_variables_from(self->compilation, first_new);
    }
    return best;
}

// Returns the graph that counts the iterations, and jumps if the lanes cannot take them. What it
// loads, the first iteration would load too.
static Dag build_count(const NestWidening *self, const NestLanes *lanes) {
    Stitcher code = stitch_before_loop(self->compilation, self->nest.loop.head);
    DagId *steady = stitch_steady_values(&code, &self->nest.ending);
    LoopCount count = stitch_count(&code, &self->nest.ending, steady);
    memory_free(steady);
    stitch_write(&code, lanes->left, count.iterations);
    DagId too_few =
        build_with_constant(&code.builder, OP_LT, count.iterations, nest_lanes_fewest(lanes));
    return stitch_finish(&code, build_binary(&code.builder, OP_OR, too_few, count.is_wrong));
}

// The new regions come between the head, which now counts, and the nest as it was.
static void replace_nest(const NestWidening *self, NestLanes *lanes) {
    Compilation *compilation = self->compilation;
    CfgLoop loop = self->nest.loop;
    unsigned count = self->nest.region_count;
    Dag counting = build_count(self, lanes);
    CfgId first = (CfgId)compilation->regions.count, after = first + count;
    for (unsigned at = 0; at <= count; at++)
        add_region(compilation, loop.head);
    CfgId old_head = vacate_head(compilation, loop);
    CodeRegion *all = compilation->regions.items;
    for (unsigned at = 0; at < count; at++) {
        LaneRegion *region = &lanes->regions[at];
        CodeRegion *old = &all[at ? loop.head + at : old_head];
        set_region(compilation, first + at, region->dag, first + region->taken,
                   first + region->next);
        region->dag = (Dag){0};
        all[first + at].jump_origin = old->jump_origin;
        all[first + at].loop = (LoopNotes){.lanes = lanes->groups * VLEN, .is_widened = true};
        old->loop.is_fallback = true;
    }
    set_region(compilation, loop.head, counting, old_head, first);
    Stitcher code = stitch_start(compilation, after, true);
    bool leaves_none =
        lanes->groups_overlap || (self->count && self->count % (lanes->groups * VLEN) == 0);
    set_region(compilation, after,
               stitch_finish(&code, leaves_none ? 0 : stitch_read(&code, lanes->left, false)),
               old_head, all[loop.last].next);
}

static void estimate_trips(NestWidening *self) {
    for (unsigned at = 1; at < self->nest.region_count; at++) {
        uint32_t likely = UINT32_MAX;
        if (is_simple_loop(&self->nest, at) && self->nest.regions[at].code->branches) {
            LoopBody body = body_analyse(&self->nest.regions[at].code->dag);
            likely = body_likely_iterations(&body);
            body_free(&body);
        }
        self->trips[at] = likely == UINT32_MAX ? UNKNOWN_TRIPS : MIN(likely, MOST_TRIPS);
    }
}

static bool widen_nest(Compilation *compilation, CfgLoop loop, const CfgId *ends) {
    (void)ends;
    NestWidening self = {.compilation = compilation};
    const char *why;
    unsigned groups = 0;
    if (nest_analyse(compilation, loop, &self.nest, &why)) {
        self.count = constant_count(compilation, loop.head, &self.nest.ending);
        estimate_trips(&self);
        groups = choose_groups(&self);
    } else if (why) {
        LOOP_REMARK(compilation, loop.last, PASS_NESTS, "not vectorised: %s", why);
    }
    if (groups) {
        LOOP_REMARK(compilation, loop.last, PASS_NESTS,
                    "vectorised with the loops that it holds, %u iterations at a time",
                    groups * VLEN);
        NestLanes lanes =
            nest_lanes_build(compilation, &self.nest, groups, groups_overlap(&self, groups));
        replace_nest(&self, &lanes);
    }
    nest_free(&self.nest);
    return groups > 0;
}

// From the innermost outward, since inner counters more often step through adjacent words.
void widen_nests(Compilation *compilation) {
    if (vectors_fit(compilation))
        change_each_nest(compilation, widen_nest);
}
