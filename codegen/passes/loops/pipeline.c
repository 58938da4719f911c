// Software pipelining. A loop that can be counted starts each iteration before the last has ended:
//
//     count the iterations; if they are too few for one turn of the kernel, go to the remainder
//     prologue, kernel and epilogue (sections.h)
//     remainder: blocks of ..., 4, 2 and 1 iterations, unless the epilogue has done it
//
// It does no work for an iteration that the loop would not have reached, so it adds no fault.
// Kernels of several lengths go through the back end, and the one that promises most is kept.
#include "codegen/passes/demand.h"
#include "codegen/passes/flow/trial.h"
#include "codegen/passes/loops/loops.h"
#include "codegen/passes/loops/sections.h"

#include <math.h>

enum {
    MAX_KERNEL_NODES = 4096,       // a body as long as this has little time to gain at its ends
    UNBOUNDED_ITERATIONS = 64,     // assumed of a loop whose arrays do not limit it
    MAX_ASSUMED_ITERATIONS = 4096, // beyond this, a longer kernel gains under a percent
    MAX_STEPS = 16,
    MAX_EPILOGUE_NODES = 8192, // the kernel's, times the number of epilogues
    COUNTING_CYCLES = 4,       // to work out a count that is not known, and test it
};

typedef struct {
    Compilation *compilation;
    CfgId id;
    LoopBody body;
    LoopDependences dependences;
    uint32_t count;    // or 0 if it is known only at run time
    double iterations; // that are expected
    double bound, latency;
    uint32_t scratch_words; // that other variables leave
    ModuloSchedule best;
    double best_cycles; // for all the iterations; at first, of the loop as it is
} Pipeliner;

// Whether each number of iterations that may be left over gets an epilogue that does them too.
// Where fetch is modelled, the user cares how large the code is.
static bool has_epilogue_for_each(const Pipeliner *self, uint32_t steps) {
    return (size_t)steps * steps * self->body.dag.nodes.count <= MAX_EPILOGUE_NODES &&
           !self->compilation->regions.items[self->id].loop.is_fallback &&
           !self->compilation->machine->fetch.block_bytes;
}

// What a pipeline costs besides its iterations: it starts and ends half empty, and sets up its
// variables. About half of the remainder's blocks run, each as long as one iteration's chain.
static double overhead(const Pipeliner *self, uint32_t steps, size_t variables) {
    double cycles = self->latency + (double)variables / VLEN;
    if (self->count)
        return cycles;
    double block = has_epilogue_for_each(self, steps) ? 0 : self->latency / 2;
    return cycles + COUNTING_CYCLES + remainder_blocks(steps - 1) * (1 + block);
}

// Returns the kernel's cycles.
static double try_schedule(Pipeliner *self, uint32_t steps, uint32_t cycles, Timing timing) {
    ModuloSchedule schedule;
    if (!modulo_schedule(&self->body, &self->dependences, steps, cycles, timing, &schedule))
        return INFINITY;
    double taken = INFINITY;
    if (schedule.fill + steps <= self->iterations) {
        VariableId first_new = (VariableId)self->compilation->ranges.count;
        Epilogue epilogue = {stitch_start(self->compilation, self->id, true), 0};
        PipelineSections sections = sections_build(self->id, &self->body, &schedule, &epilogue, 1);
        taken = measure_loop(self->compilation, &sections.kernel, self->scratch_words);
        double total =
            self->iterations * taken / steps + overhead(self, steps, sections.held.count);
        if (total < self->best_cycles) {
            ModuloSchedule worse = self->best;
            self->best = schedule;
            schedule = worse;
            self->best_cycles = total;
        }
        stitch_abandon(&epilogue.code);
        sections_free(&sections);
        drop_variables_from(self->compilation, first_new);
    }
    modulo_free(&schedule);
    return taken;
}

static void find_best_schedule(Pipeliner *self) {
    static const uint32_t lengths[] = {1, 2, 3, 4, 5, 6, 7, 8, 12, MAX_STEPS};
    enum { MIN_KERNEL_CYCLES = 2 }; // to count down and then jump
    for (const uint32_t *steps = lengths; steps < lengths + COUNT_OF(lengths); steps++) {
        uint32_t cycles = MAX((uint32_t)ceil(*steps * self->bound - 1e-6), MIN_KERNEL_CYCLES);
        if (*steps * self->body.dag.nodes.count > MAX_KERNEL_NODES)
            return;
        if (self->iterations * cycles / *steps + overhead(self, *steps, 0) >= self->best_cycles)
            continue;
        for (Timing timing = 0; timing < TIMING_COUNT; timing++)
            if (try_schedule(self, *steps, cycles, timing) <= cycles)
                break;
    }
}

// Writes the prologue and the kernel, and fills in the epilogues: that many, from `extra` up.
static void write_pipeline(Pipeliner *self, LoopWriter *writer, DagId turns, Epilogue *epilogues,
                           uint32_t extra, uint32_t count) {
    Compilation *compilation = self->compilation;
    for (uint32_t i = 0; i < count; i++)
        epilogues[i] = (Epilogue){stitch_start(compilation, self->id, true), extra + i};
    PipelineSections sections =
        sections_build(self->id, &self->body, &self->best, epilogues, count);
    sections_write_prologue(&sections, &writer->code, turns);
    writer_end_region(writer, 0);
    LoopNotes *notes = writer_end_loop(writer, stitch_graph(&writer->code, &sections.kernel));
    notes->iterations = MAX(notes->iterations, 1) * self->best.steps;
    notes->recurrence =
        dependences_bound(&self->dependences, self->body.dag.nodes.count) * self->best.steps;
    notes->is_pipelined = true;
    sections_free(&sections);
}

static void open_epilogue(LoopWriter *writer, Epilogue *epilogue) {
    stitch_abandon(&writer->code);
    writer->code = epilogue->code;
}

// Picks among the epilogues by the bits below `bit` of what is left. Each ends the loop.
static void write_epilogues(LoopWriter *writer, Remainder remainder, Epilogue *epilogues,
                            uint32_t count, unsigned bit) {
    while (bit && count <= 1U << (bit - 1))
        bit--;
    if (!bit--) {
        open_epilogue(writer, epilogues);
        CfgId ended = writer_end_region(writer, 0);
        writer->code.compilation->regions.items[ended].next = writer->exit;
        return;
    }
    CfgId is_clear =
        writer_end_region(writer, stitch_read(&writer->code, remainder.first_skip + bit, false));
    write_epilogues(writer, remainder, epilogues + (1U << bit), count - (1U << bit), bit);
    writer->code.compilation->regions.items[is_clear].taken = writer->open;
    write_epilogues(writer, remainder, epilogues, 1U << bit, bit);
}

static void write_counted_at_run_time(Pipeliner *self, LoopWriter *writer, DagId iterations) {
    Stitcher *code = &writer->code;
    uint32_t steps = self->best.steps, fewest = self->best.fill + steps;
    Remainder remainder = remainder_new(self->compilation, fewest - 1);
    DagId spare = stitch_offset(code, iterations, -self->best.fill);
    VariableId turns = stitch_keep(code, build_with_constant(&code->builder, OP_DIV, spare, steps));
    VariableId left = stitch_keep(code, build_with_constant(&code->builder, OP_MOD, spare, steps));
    VariableId all = stitch_keep(code, iterations);
    CfgId too_few =
        writer_end_region(writer, build_with_constant(&code->builder, OP_LT, iterations, fewest));

    bool has_many = has_epilogue_for_each(self, steps);
    unsigned bits = remainder_blocks(steps - 1), blocks_after = has_many ? 0 : bits;
    Epilogue epilogues[MAX_STEPS];
    remainder_choose(code, remainder, bits, stitch_read(code, left, false));
    write_pipeline(self, writer, stitch_read(code, turns, false), epilogues, 0,
                   has_many ? steps : 1);
    write_epilogues(writer, remainder, epilogues, has_many ? steps : 1, bits);
    CfgId last_epilogue = writer->open - 1;
    self->compilation->regions.items[too_few].taken = writer->open;
    remainder_choose(code, remainder, remainder.blocks, stitch_read(code, all, false));
    for (unsigned block = remainder.blocks; block-- > blocks_after;)
        writer_add_block(writer, remainder, block, &self->body.dag);
    writer_end_region(writer, 0);
    self->compilation->regions.items[last_epilogue].next = writer->open;
    for (unsigned block = blocks_after; block--;)
        writer_add_block(writer, remainder, block, &self->body.dag);
}

static void replace_loop(Pipeliner *self) {
    LoopWriter writer = writer_start(self->compilation, self->id);
    if (self->count) {
        uint32_t spare = self->count - self->best.fill;
        Epilogue epilogue;
        write_pipeline(self, &writer,
                       build_constant(&writer.code.builder, spare / self->best.steps, false),
                       &epilogue, spare % self->best.steps, 1);
        open_epilogue(&writer, &epilogue);
    } else {
        write_counted_at_run_time(self, &writer, writer_count(&writer, &self->body));
    }
    writer_finish(&writer);
}

static void prepare(Pipeliner *self) {
    const Dag *dag = &self->body.dag;
    self->count = constant_count(self->compilation, self->id, &self->body);
    uint32_t most = body_most_iterations(&self->body);
    const LoopNotes *notes = &self->compilation->regions.items[self->id].loop;
    if (notes->likely_iterations && notes->likely_iterations != UINT32_MAX)
        most = MIN(most, notes->likely_iterations / MAX(notes->iterations, 1));
    // A loop that its arrays limit is taken to go three quarters of the way.
    self->iterations = self->count          ? self->count
                       : most == UINT32_MAX ? UNBOUNDED_ITERATIONS
                                            : MIN(most - most / 4, MAX_ASSUMED_ITERATIONS);
    self->bound = fmax(body_busy_cycles(&self->body),
                       dependences_bound(&self->dependences, dag->nodes.count));
    self->latency = dag_latency(dag);
    self->scratch_words = loop_scratch(self->compilation, self->id);
    self->best_cycles = self->iterations * measure_loop(self->compilation, dag,
                                                        self->compilation->machine->scratch_words);
}

static bool pipeline_loop(Compilation *compilation, CfgId id) {
    Pipeliner self = {.compilation = compilation,
                      .id = id,
                      .body = body_analyse(&compilation->regions.items[id].dag)};
    self.body.test.starts_short =
        self.body.test.kind == TEST_SHORT_OF && compilation->regions.items[id].loop.starts_short;
    const char *why_not = NULL;
    if (!self.body.test.kind) {
        if (!compilation->regions.items[id].loop.is_widened)
            LOOP_REMARK(compilation, id, PASS_WIDEN,
                        "not vectorised: its iterations cannot be counted before they run");
    } else if (self.body.dag.nodes.count > MAX_KERNEL_NODES ||
               !dependences_find(&self.body, &self.dependences)) {
        why_not = "its body is too long";
    } else {
        prepare(&self);
        find_best_schedule(&self);
        why_not = "overlap would save less than it costs to start";
    }
    if (self.best.lags)
        replace_loop(&self);
    bool is_pipelined = self.best.lags || rotate_loop(compilation, id, self.iterations);
    if (!is_pipelined && why_not)
        LOOP_REMARK(compilation, id, PASS_PIPELINE, "not pipelined: %s", why_not);
    modulo_free(&self.best);
    ARRAY_FREE(self.dependences);
    body_free(&self.body);
    return is_pipelined;
}

void pipeline_loops(Compilation *compilation) {
    change_each_loop(compilation, split_reductions);
    if (pass_runs(compilation, PASS_SELECTS))
        change_each_loop(compilation, relieve_flow);
    change_each_loop(compilation, pipeline_loop);
    // An inner loop is often counted the same way each time that it starts.
    if (pass_runs(compilation, PASS_INVARIANTS) && compilation->regions.count > 1)
        move_invariants_at(compilation, 1);
}
