#include "judge/diagnosis/harness.h"

#include "judge/workloads/walk.h"
#include "sim/analysis/recording.h"
#include "sim/step.h"

#include <inttypes.h>

typedef struct {
    Trial trial;
    Shape shape;
    Text *report;
    WalkRound **walks; // by walker, followed on first use
    uint64_t compared, pauses;
} Harness;

static const WalkRound *walk_of(Harness *harness, uint32_t walker) {
    if (!harness->walks[walker]) {
        harness->walks[walker] = NEW(WalkRound, harness->shape.rounds);
        walk_follow(harness->shape, harness->trial.memory, walker, harness->walks[walker]);
    }
    return (const WalkRound *)harness->walks[walker];
}

static bool expected_value(Harness *harness, DebugKey key, uint32_t *value) {
    if (key.round >= harness->shape.rounds || key.walker >= harness->shape.batch)
        return false;
    *value = walk_of(harness, key.walker)[key.round][key.value];
    return true;
}

static bool lane_is_right(Harness *harness, const Effect *effect, uint32_t lane) {
    uint32_t expected = 0;
    DebugKey key = harness->trial.program->keys.items[effect->slot->operands[1] + lane];
    return expected_value(harness, key, &expected) && effect->inputs[0][lane] == expected;
}

static void add_lane(Harness *harness, const Effect *effect, uint32_t lane) {
    const Program *program = harness->trial.program;
    DebugKey key = program->keys.items[effect->slot->operands[1] + lane];
    Text *report = harness->report;
    uint32_t expected = 0, got = effect->inputs[0][lane];
    text_add(report, lane_is_right(harness, effect, lane) ? "    " : "  ! ");
    if (effect->slot->op == OP_VCOMPARE)
        text_printf(report, "lane %u: ", lane);
    scratch_format(report, program, effect->access.reads[0].address + lane);
    text_printf(report, " is 0x%08X, ", got);
    if (!expected_value(harness, key, &expected))
        text_add(report, "but the reference has no ");
    else if (got != expected)
        text_printf(report, "not 0x%08X, for ", expected);
    else
        text_add(report, "right for ");
    debug_key_format(report, key);
    text_add_char(report, '\n');
}

// Replays the run to find the last write to a word, which may be in the comparing bundle itself.
static void add_writer(const Harness *harness, const Step *step, uint32_t address) {
    Trial trial = harness->trial;
    trial.max_cycles = step->cycle + 1;
    Recording recording;
    recording_make(&recording, &trial, 0);
    uint64_t end = step->cycle + step->costs_cycle;
    for (size_t id = recording.truncated ? 0 : recording.values.count; id--;) {
        const Value *value = &recording.values.items[id];
        if (value->in_memory || value->address != address || value->producer == NO_EVENT ||
            recording.events.items[value->producer].cycle >= end)
            continue;
        bool same = recording.events.items[value->producer].cycle == step->cycle;
        text_add(harness->report, same ? "It is compared in the same cycle as this write, so it "
                                         "still has its old value:\n  "
                                       : "It was written by\n  ");
        event_format(harness->report, &recording, value->producer);
        text_add_char(harness->report, '\n');
        break;
    }
    recording_free(&recording);
}

static bool check_compare(Harness *harness, const Step *step, const Effect *effect) {
    Span span = effect->access.reads[0];
    uint32_t lane = 0;
    while (effect->access.read_count && lane < span.length && lane_is_right(harness, effect, lane))
        lane++;
    harness->compared += lane;
    if (lane && lane == span.length)
        return true;
    text_printf(harness->report, "Failed at cycle %" PRIu64 ", pc %u, debug slot %u: %s\n",
                step->cycle, step->pc, effect->position, op_table[effect->slot->op].name);
    if (!effect->access.read_count) {
        text_add(harness->report, "  its address is outside scratch\n");
        return false;
    }
    for (uint32_t i = 0; i < span.length; i++)
        add_lane(harness, effect, i);
    add_writer(harness, step, span.address + lane);
    return false;
}

static bool check_pause(Harness *harness, const Step *step, const uint32_t *memory) {
    bool first = ++harness->pauses == 1;
    uint32_t values = shape_layout(harness->shape).values, rounds = harness->shape.rounds;
    for (uint32_t walker = 0; walker < harness->shape.batch; walker++) {
        uint32_t expected = first || !rounds
                                ? harness->trial.memory[values + walker]
                                : walk_of(harness, walker)[rounds - 1][WALK_HASHED_VAL];
        if (memory[values + walker] == expected)
            continue;
        text_printf(harness->report,
                    "Failed at cycle %" PRIu64 ", pc %u: at the %s pause the values must %s,\n"
                    "  but walker %u has 0x%08X, not 0x%08X.\n",
                    step->cycle, step->pc, first ? "first" : "second",
                    first ? "still be the inputs" : "be final", walker, memory[values + walker],
                    expected);
        return false;
    }
    return true;
}

static bool check_slot(Harness *harness, const Step *step, const Effect *effect) {
    const Slot *slot = effect->slot;
    if (slot->op == OP_COMPARE || slot->op == OP_VCOMPARE)
        return check_compare(harness, step, effect);
    if (slot->op != OP_INVALID)
        return true;
    const Program *program = harness->trial.program;
    text_printf(harness->report, "Failed at cycle %" PRIu64 ", pc %u, debug slot %u: %s\n  %s\n",
                step->cycle, step->pc, effect->position,
                program_string(program, slot->operands[OPERAND_REASON]),
                program_string(program, slot->operands[OPERAND_JSON]));
    return false;
}

static bool check_run(Harness *harness, Run *run) {
    Stepper stepper = stepper_start(harness->trial.program, &harness->trial.machine, run);
    bool ok = true;
    for (const Step *step; ok && harness->pauses < 2 && (step = stepper_next(&stepper));) {
        for (uint32_t i = 0; ok && i < step->effect_count; i++)
            ok = check_slot(harness, step, &step->effects[i]);
        ok = ok && (!step->paused || check_pause(harness, step, run->memory));
    }
    stepper_free(&stepper);
    return ok;
}

bool harness_run(const Kernel *kernel, const Score *score, uint64_t max_cycles, Text *report) {
    const Workload *workload = kernel->workload;
    if (!workload->is_tree_walk) {
        text_add(report, "Nothing to check: debug keys name values of the tree walk.\n");
        return score->correct;
    }
    Run run;
    run_init_input(&run, &kernel->machine, workload, score->worst, max_cycles);
    uint32_t *start = memory_copy(run.memory, run.memory_words, sizeof *start);
    Harness harness = {
        .trial = {&kernel->program, kernel->machine, start, run.memory_words, max_cycles},
        .shape = workload->shape,
        .report = report,
        .walks = NEW(WalkRound *, workload->shape.batch),
    };
    bool ok = check_run(&harness, &run);
    if (ok)
        text_printf(report, "%s: %s compared words, %" PRIu64 " of 2 pauses.\n",
                    score->correct      ? "Debug checks passed"
                    : score->fault.kind ? "No debug check came in time to catch the fault"
                                        : "No debug check caught the wrong result",
                    grouped(harness.compared).chars, harness.pauses);
    if (ok && !harness.pauses && !score->fault.kind)
        text_add(report, "The take-home's do_kernel_test needs a pause before the first store.\n");
    for (uint32_t walker = 0; walker < workload->shape.batch; walker++)
        memory_free(harness.walks[walker]);
    memory_free((void *)harness.walks);
    memory_free(start);
    run_free(&run);
    return ok && score->correct;
}
