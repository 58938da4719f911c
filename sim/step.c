#include "sim/step.h"

#include <string.h>

Stepper stepper_start(const Program *program, const Machine *machine, Run *run) {
    return (Stepper){.program = program,
                     .machine = *machine,
                     .run = run,
                     .layout = code_layout(program, &machine->fetch),
                     .region_pc = run->pc,
                     .region_cycle = run->cycles};
}

void stepper_free(Stepper *stepper) {
    ARRAY_FREE(stepper->effects);
    free(stepper->layout.offsets);
}

// Takes the slot's inputs from scratch, where bundle_check has found all but a debug slot's to be.
static void read_inputs(const Run *run, Effect *effect) {
    effect->access = slot_access(effect->slot);
    for (uint32_t i = 0; i < effect->access.read_count; i++) {
        Span span = effect->access.reads[i];
        if ((uint64_t)span.address + span.length > run->scratch_words)
            effect->access.read_count = 0;
        else
            memcpy(effect->inputs[i], run->scratch + span.address, span.length * sizeof(uint32_t));
    }
}

static bool compute(Run *run, Effect *effect) {
    const Slot *slot = effect->slot;
    const Access *access = &effect->access;
    for (uint32_t lane = 0; lane < access->write.length; lane++) {
        uint32_t values[MAX_OPERANDS - 1];
        for (uint32_t i = 0; i < COUNT_OF(values); i++)
            values[i] = i >= access->read_count ? slot->operands[i + 1]
                                                : effect->inputs[i][lane % access->reads[i].length];
        if (op_divides(slot->op) && !values[1]) {
            fault_set(&run->fault, FAULT_ZERO_DIVISOR, run->pc, (int32_t)effect->index,
                      "division by zero");
            run->fault.lane = access->write.length > 1 ? (int32_t)lane : NOWHERE;
            run->fault.scratch = (int32_t)(access->reads[1].address + lane);
            return false;
        }
        effect->output[lane] = op_evaluate(slot->op, values[0], values[1], values[2]);
    }
    return true;
}

static bool reach_memory(Run *run, Effect *effect) {
    const Access *access = &effect->access;
    bool loads = op_reads_memory(effect->slot->op);
    Span span = {effect->inputs[0][0], loads ? access->write.length : access->reads[1].length};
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
    memcpy(effect->output, loads ? run->memory + span.address : effect->inputs[1],
           span.length * sizeof(uint32_t));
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

static bool evaluate_bundle(Stepper *stepper, const Bundle *bundle) {
    Run *run = stepper->run;
    if (bundle_costs_cycle(bundle) && run->cycles >= run->max_cycles)
        return fault_set(&run->fault, FAULT_LIMIT, run->pc, NOWHERE,
                         "still running after %s cycles; raise --max-cycles if it is not looping",
                         grouped(run->max_cycles).chars);
    if (!bundle_check(stepper->program, run->pc, &stepper->machine, &run->fault))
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
        memcpy(run->scratch + write.address, effect->output, write.length * sizeof(uint32_t));
    } else if (op_writes_memory(op)) {
        memcpy(run->memory + effect->memory.address, effect->output,
               effect->memory.length * sizeof(uint32_t));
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
    if (step->jumped || run_has_ended(run, stepper->program))
        end_region(stepper);
    return step;
}
