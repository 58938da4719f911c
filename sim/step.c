#include "sim/step.h"

#include "support/guard.h"

#include <string.h>

Stepper stepper_start(const Program *program, const Machine *machine, Run *run) {
    return (Stepper){.program = program,
                     .machine = *machine,
                     .bounds = slot_bounds(machine),
                     .run = run,
                     .layout = code_layout(program, &machine->fetch),
                     .region_pc = run->pc,
                     .region_cycle = run->cycles};
}

void stepper_free(Stepper *stepper) {
    ARRAY_FREE(stepper->effects);
    memory_free(stepper->layout.offsets);
}

// Copies of a fixed size need no call.
static void copy_span(uint32_t *to, const uint32_t *from, uint32_t length) {
    if (length == 1)
        *to = *from;
    else
        memcpy(to, from, VLEN * sizeof *to);
}

// Takes the slot's inputs from scratch, where bundle_check has found all but a debug slot's to be.
static void read_inputs(const Run *run, Effect *effect) {
    effect->access = slot_access(effect->slot);
    for (uint32_t i = 0; i < effect->access.read_count; i++) {
        Span span = effect->access.reads[i];
        if ((uint64_t)span.address + span.length > run->scratch_words)
            effect->access.read_count = 0;
        else
            copy_span(effect->inputs[i], run->scratch + span.address, span.length);
    }
}

// An operand after the destination. In a pure slot any immediate comes last.
static uint32_t scalar_input(const Effect *effect, unsigned index) {
    return index < effect->access.read_count ? effect->inputs[index][0]
                                             : effect->slot->operands[index + 1];
}

static bool divide(Run *run, Effect *effect) {
    Span divisors = effect->access.reads[1];
    for (uint32_t lane = 0; lane < divisors.length; lane++) {
        effect->output[lane] = 0;
        if (op_fold(effect->slot->op, effect->inputs[0][lane], effect->inputs[1][lane], 0,
                    &effect->output[lane]) ||
            run->is_lenient)
            continue;
        fault_set(&run->fault, FAULT_ZERO_DIVISOR, run->pc, (int32_t)effect->index,
                  "division by zero");
        run->fault.lane = divisors.length > 1 ? (int32_t)lane : NOWHERE;
        run->fault.scratch = (int32_t)(divisors.address + lane);
        return false;
    }
    return true;
}

// With a case for each operation, the choice is made once and not in every lane.
static void compute_vector(Effect *effect) {
    uint32_t(*in)[VLEN] = effect->inputs;
#define LANES_CASE(op, a, b, c)                                                                    \
    case op:                                                                                       \
        for (uint32_t i = 0; i < VLEN; i++)                                                        \
            effect->output[i] = op_evaluate(op, a, b, c);                                          \
        break;
#define BINARY_CASE(name, ...) LANES_CASE(OP_V##name, in[0][i], in[1][i], 0)
    switch (effect->slot->op) {
        BINARY_OPS(BINARY_CASE)
        LANES_CASE(OP_VBROADCAST, in[0][0], 0, 0)
        LANES_CASE(OP_MULTIPLY_ADD, in[0][i], in[1][i], in[2][i])
    default:
        for (uint32_t i = 0; i < VLEN; i++)
            effect->output[i] = op_evaluate(effect->slot->op, in[0][i], in[1][i], in[2][i]);
    }
}

static bool compute(Run *run, Effect *effect) {
    Op op = effect->slot->op;
    if (op_divides(op))
        return divide(run, effect);
    if (effect->access.write.length == VLEN)
        compute_vector(effect);
    else
        effect->output[0] = op_evaluate(op, scalar_input(effect, 0), scalar_input(effect, 1),
                                        scalar_input(effect, 2));
    return true;
}

static bool reach_memory(Run *run, Effect *effect) {
    const Access *access = &effect->access;
    bool loads = op_reads_memory(effect->slot->op);
    Span span = {effect->inputs[0][0], loads ? access->write.length : access->reads[1].length};
    if (run->is_lenient)
        span.address = MIN(span.address, run->memory_words - span.length);
    if ((uint64_t)span.address + span.length > run->memory_words) {
        uint32_t outside = MAX(span.address, run->memory_words);
        fault_set(&run->fault, FAULT_MEMORY_RANGE, run->pc, (int32_t)effect->index,
                  "memory address %u is outside the %u words of memory", outside,
                  run->memory_words);
        run->fault.lane = span.length > 1 ? (int32_t)(outside - span.address) : NOWHERE;
        run->fault.scratch = (int32_t)access->reads[0].address;
        return false;
    }
    effect->memory = span;
    copy_span(effect->output, loads ? run->memory + span.address : effect->inputs[1], span.length);
    return true;
}

// Whether the slot takes a jump, and where to.
static bool takes_jump(const Effect *effect, uint32_t pc, uint32_t *target) {
    if (effect->slot->op == OP_JUMP_INDIRECT) {
        *target = effect->inputs[0][0];
        return true;
    }
    return slot_target(effect->slot, pc, target) &&
           (effect->slot->op == OP_JUMP || effect->inputs[0][0]);
}

// Works out what the slot does, and changes nothing in the run but its fault.
static bool evaluate(Run *run, Effect *effect) {
    Op op = effect->slot->op;
    read_inputs(run, effect);
    if (op_is_pure(op))
        return compute(run, effect);
    if (op_reads_memory(op) || op_writes_memory(op))
        return reach_memory(run, effect);
    if (op == OP_TRACE_WRITE && run->trace.count >= MAX_TRACE_WORDS)
        return fault_set(&run->fault, FAULT_LIMIT, run->pc, NOWHERE,
                         "the trace buffer is full, at %s words", grouped(MAX_TRACE_WORDS).chars);
    uint32_t target;
    if (op != OP_JUMP_INDIRECT && takes_jump(effect, run->pc, &target) && (int32_t)target < 0)
        return fault_set(&run->fault, FAULT_NEGATIVE_JUMP, run->pc, (int32_t)effect->index,
                         "jump to negative pc %d (upstream tolerates this, counting from the end)",
                         (int32_t)target);
    return true;
}

void slot_diagnose(const Program *program, uint32_t slot_index, Run *run) {
    evaluate(run, &(Effect){.slot = &program->slots.items[slot_index], .index = slot_index});
    run->fault.cycle = run->cycles;
}

static bool check_limit(Run *run, const Bundle *bundle) {
    bool costs = bundle_costs_cycle(bundle);
    uint64_t limit = costs ? run->max_cycles : run_max_free_bundles(run);
    return (costs ? run->cycles : run->free_bundles) < limit ||
           fault_set(&run->fault, FAULT_LIMIT, run->pc, NOWHERE,
                     "still running after %s %s; raise the limit, max-cycles, if it is not looping",
                     grouped(limit).chars, costs ? "cycles" : "free bundles");
}

static bool evaluate_bundle(Stepper *stepper, const Bundle *bundle) {
    Run *run = stepper->run;
    if (!check_limit(run, bundle) ||
        !(bundle_is_within(stepper->program, bundle, &stepper->bounds) ||
          bundle_check(stepper->program, run->pc, &stepper->machine, &run->fault)))
        return false;
    ARRAY_RESERVE(stepper->effects, (size_t)bundle->slot_count);
    stepper->effects.count = bundle->slot_count;
    uint32_t used[ENGINE_KEY_COUNT] = {0};
    for (uint32_t i = 0; i < bundle->slot_count; i++) {
        Effect *effect = &stepper->effects.items[i];
        effect->index = bundle->first_slot + i;
        effect->slot = &stepper->program->slots.items[effect->index];
        effect->position = used[effect->slot->engine]++;
        effect->memory = (Span){0};
        if (!evaluate(run, effect))
            return false;
    }
    return true;
}

static void land(Run *run, Step *step, const Effect *effect) {
    Op op = effect->slot->op;
    Span write = effect->access.write;
    uint32_t target;
    if (write.length) {
        copy_span(run->scratch + write.address, effect->output, write.length);
    } else if (op_writes_memory(op)) {
        copy_span(run->memory + effect->memory.address, effect->output, effect->memory.length);
    } else if (op == OP_TRACE_WRITE) {
        ARRAY_PUSH(run->trace, effect->inputs[0][0]);
    } else if (takes_jump(effect, step->pc, &target)) {
        run->pc = target;
        step->jumped = true;
    }
    run->halted |= op == OP_HALT;
    step->paused |= op == OP_PAUSE;
}

static void end_region(Stepper *stepper) {
    Run *run = stepper->run;
    Step *step = &stepper->step;
    step->stalls = region_stalls(&stepper->layout, stepper->region_pc, step->pc + 1,
                                 run->cycles - stepper->region_cycle);
    run->cycles += step->stalls;
    run->stalls += step->stalls;
    stepper->region_pc = run->pc;
    stepper->region_cycle = run->cycles;
}

const Step *stepper_next(Stepper *stepper) {
    Run *run = stepper->run;
    if (run_has_ended(run, stepper->program))
        return NULL;
    if ((run->cycles + run->free_bundles) % POLL_INTERVAL == 0)
        guard_poll();
    const Bundle *bundle = &stepper->program->bundles.items[run->pc];
    if (!evaluate_bundle(stepper, bundle)) {
        run->fault.cycle = run->cycles;
        return NULL;
    }
    Step *step = &stepper->step;
    *step = (Step){.pc = run->pc++,
                   .cycle = run->cycles,
                   .costs_cycle = bundle_costs_cycle(bundle),
                   .effects = stepper->effects.items,
                   .effect_count = bundle->slot_count};
    ARRAY_EACH (const Effect, effect, stepper->effects)
        land(run, step, effect);
    run->cycles += step->costs_cycle;
    run->free_bundles += !step->costs_cycle;
    if (step->jumped || run_has_ended(run, stepper->program))
        end_region(stepper);
    return step;
}
