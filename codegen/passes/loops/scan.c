// Scans: loops in which most iterations only find that they have nothing special to do, as in a
// search, or a filter with rare and long work. One test, in vectors, passes over a whole block of
// such iterations (lookahead.h). Nothing says how long the runs are, so the blocks grow and shrink:
//
//     a few iterations as written; if they keep to the path (path.h), then
//     a block of 8, and one of 32, and a loop of blocks of 128, until one fails; then
//     loops of each smaller size, and last the iterations as written, until one leaves the path
//
// So a loop that always leaves the path at once loses nothing.
#include "codegen/passes/demand.h"
#include "codegen/passes/flow/trial.h"
#include "codegen/passes/loops/lookahead.h"
#include "codegen/passes/loops/loops.h"

#include <math.h>

enum {
    MAX_SIZES = 3,
    SIZE_STEP = 4, // so that a smaller loop goes round once or twice
    // The iterations that must keep to the path before a block is tried. An inner loop is often
    // short, and where half of all iterations turn aside, two in a row seldom do not.
    OUTERMOST_LEAD = 2,
    INNER_LEAD = 4,
    MAX_BLOCK_NODES = 1024,
    FEWEST_BLOCKS = 4, // that the arrays must hold, or the largest would mostly fail
};
// How many times as fast as the next smaller a block must go, to repay the tests that fail; and
// the largest as the loop as written, which could itself be pipelined.
#define STEP_GAIN 1.3
#define OUTERMOST_GAIN 3.0
#define INNER_GAIN 5.0 // since it is often too short to gain at all

typedef struct {
    Compilation *compilation;
    CfgLoop loop;
    LoopPath path;
    Lookahead lookahead;
    uint32_t sizes[MAX_SIZES];
    unsigned size_count;
} ScanLoop;

// A block's work and the test of the next. Returns the test that goes round again.
static DagId write_turn(const ScanLoop *self, Stitcher *code, uint32_t size) {
    lookahead_write_work(&self->lookahead, code, size);
    return build_is_zero(&code->builder, lookahead_write_test(&self->lookahead, code, size));
}

// For each iteration. Infinite if the block is too large.
static double block_cycles(const ScanLoop *self, uint32_t size) {
    Stitcher code = stitch_start(self->compilation, self->loop.head, true);
    Dag turn = stitch_finish(&code, write_turn(self, &code, size));
    double cycles = INFINITY;
    if (turn.nodes.count <= MAX_BLOCK_NODES) {
        Dag later = graph_after_passes(self->compilation, &turn);
        cycles = measure_loop(self->compilation, &later,
                              loop_scratch(self->compilation, self->loop.head) / 2);
        dag_free(&later);
    }
    dag_free(&turn);
    return cycles / size;
}

static void choose_sizes(ScanLoop *self) {
    bool is_inner = self->compilation->regions.items[self->loop.head].loop_depth > 1;
    // Only a walk through memory is likely to be long, and a test that gathers is slow to fail.
    if (!self->lookahead.streams.count || (is_inner && self->lookahead.gathers))
        return;
    double plain = 0;
    for (unsigned i = 0; i < self->path.count; i++)
        plain += dag_latency(&self->compilation->regions.items[self->path.regions[i]].dag);
    uint32_t likely = body_likely_iterations(&self->lookahead.body);
    ARRAY_EACH (const PathCondition, condition, self->path.conditions) {
        const LoopBody *body = &self->lookahead.body;
        LoopTest test =
            body_test_of(body, dag_output_value(&body->dag, condition->variable), condition->holds);
        LoopEntry entry = loop_entry(self->compilation, self->loop.head, body, test);
        likely = MIN(likely, entry.most_iterations);
    }
    uint32_t size = MAX(self->lookahead.unit, SIZE_STEP);
    uint32_t most = MIN(self->lookahead.most, MAX(likely / FEWEST_BLOCKS, MIN(size, likely / 2)));
    double cycles = plain;
    for (; size <= most && self->size_count < MAX_SIZES; size *= SIZE_STEP) {
        double faster = block_cycles(self, size);
        if (STEP_GAIN * faster > cycles)
            break;
        cycles = faster;
        self->sizes[self->size_count++] = size;
    }
    if ((is_inner ? INNER_GAIN : OUTERMOST_GAIN) * cycles > plain)
        self->size_count = 0;
}

// Adds a copy of the path's regions, which goes on to `after`, or else round again.
static void copy_path(const ScanLoop *self, CfgId after) {
    Compilation *compilation = self->compilation;
    CfgId first = (CfgId)compilation->regions.count;
    for (unsigned i = 0; i < self->path.count; i++) {
        CfgId id = add_region(compilation, self->loop.head);
        const CodeRegion *model = &compilation->regions.items[self->path.regions[i]];
        CfgId old = self->path.regions[(i + 1) % self->path.count];
        CfgId onward = i + 1 < self->path.count ? id + 1 : after ? after : first;
        set_region(compilation, id, dag_copy(&model->dag),
                   model->taken == old ? onward : model->taken,
                   model->next == old ? onward : model->next);
        compilation->regions.items[id].jump_origin = model->jump_origin;
        compilation->regions.items[id].loop = (LoopNotes){.is_scan = true, .is_fallback = true};
    }
}

// Writes from the open region on, and leaves open the one that follows the last failure.
static void write_blocks(const ScanLoop *self, LoopWriter *writer) {
    Stitcher *code = &writer->code;
    CfgId failures[MAX_SIZES];
    unsigned largest = self->size_count - 1;
    for (unsigned i = 0; i < largest; i++) {
        failures[i] =
            writer_end_region(writer, lookahead_write_test(&self->lookahead, code, self->sizes[i]));
        lookahead_write_work(&self->lookahead, code, self->sizes[i]);
    }
    for (unsigned i = self->size_count; i--;) {
        CfgId skip =
            writer_end_region(writer, lookahead_write_test(&self->lookahead, code, self->sizes[i]));
        CfgId loop = writer_end_region(writer, write_turn(self, code, self->sizes[i]));
        self->compilation->regions.items[loop].loop =
            (LoopNotes){.iterations = self->sizes[i],
                        .is_widened = self->lookahead.unit > 1,
                        .is_scan = true,
                        .is_fallback = i < largest};
        self->compilation->regions.items[skip].taken = writer->open;
        if (i < largest)
            self->compilation->regions.items[failures[i]].taken = writer->open;
    }
}

// The head's number stays at the front, so that all that led to the loop leads to the first copy.
static void write_scan(const ScanLoop *self) {
    Compilation *compilation = self->compilation;
    Cfg *regions = &compilation->regions;
    CfgId head = self->loop.head;
    LOOP_REMARK(compilation, self->loop.last, PASS_SCAN,
                "one test passes over up to %u iterations that take no other branch",
                self->sizes[self->size_count - 1]);
    CfgId first = (CfgId)regions->count;
    for (unsigned i = regions->items[head].loop_depth > 1 ? INNER_LEAD : OUTERMOST_LEAD; i--;)
        copy_path(self, (CfgId)regions->count + self->path.count);
    CfgId blocks = add_region(compilation, head);
    regions->items[blocks].jump_origin = regions->items[self->loop.last].jump_origin;
    LoopWriter writer = writer_start(compilation, blocks);
    write_blocks(self, &writer);
    writer.exit = (CfgId)regions->count;
    writer_finish(&writer);
    copy_path(self, 0);
    Stitcher nothing = stitch_start(compilation, head, true);
    set_region(compilation, head, stitch_finish(&nothing, 0), 0, first);
}

static bool is_counted(const Cfg *regions, CfgLoop loop) {
    if (loop.head != loop.last || !region_is_loop(regions, loop.head))
        return false;
    LoopBody body = body_analyse(&regions->items[loop.head].dag);
    bool has_test = body.test.kind != TEST_UNKNOWN;
    body_free(&body);
    return has_test;
}

// Whether the path is only the way round an inner loop that has no iterations, which is rare.
static bool skips_loop(const Cfg *regions, const LoopPath *path, CfgLoop loop, const CfgId *ends) {
    for (unsigned i = 0; i < path->count; i++) {
        CfgId next = regions->items[path->regions[i]].next;
        if (next > loop.head && next <= loop.last && ends[next])
            return true;
    }
    return false;
}

static bool scan_loop(Compilation *compilation, CfgLoop loop, const CfgId *ends) {
    ScanLoop self = {.compilation = compilation, .loop = loop};
    VariableId first_new = (VariableId)compilation->ranges.count;
    const LoopNotes *notes = &compilation->regions.items[loop.head].loop;
    if (!notes->is_fallback && !notes->lanes && !is_counted(&compilation->regions, loop) &&
        loop_path_find(compilation, loop, ends, &self.path)) {
        if (!skips_loop(&compilation->regions, &self.path, loop, ends) &&
            lookahead_start(compilation, &self.path, &self.lookahead)) {
            choose_sizes(&self);
            if (self.size_count)
                write_scan(&self);
            lookahead_free(&self.lookahead);
        }
        loop_path_free(&self.path);
    }
    if (!self.size_count)
        drop_variables_from(compilation, first_new);
    return self.size_count > 0;
}

void scan_loops(Compilation *compilation) {
    change_each_nest(compilation, scan_loop);
}
