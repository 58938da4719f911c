#include "api/advice/footprint.h"

#include "sim/step.h"

#include <math.h>

static void count_loaded(Footprint *footprint, Span span) {
    while (footprint->loads.count < (size_t)span.address + span.length)
        ARRAY_PUSH(footprint->loads, 0);
    for (uint32_t i = 0; i < span.length; i++)
        footprint->loads.items[span.address + i]++;
}

static void count_work(uint64_t work[WORK_KIND_COUNT], const Slot *slot) {
    Op op = slot->op;
    work[WORK_LANES] += slot->engine == ENGINE_VALU ? VLEN : slot->engine == ENGINE_ALU;
    work[WORK_ALU] += slot->engine == ENGINE_ALU;
    work[WORK_VALU] += slot->engine == ENGINE_VALU;
    work[WORK_LOADS] += op_reads_memory(op);
    work[WORK_STORES] += op_writes_memory(op);
    work[WORK_CHOICES] += op == OP_SELECT || op == OP_VSELECT || op_jumps(op);
    work[WORK_JUMPS] += op_jumps(op);
    work[WORK_CONSTANTS] += op == OP_CONST || op == OP_ADD_IMM;
    work[WORK_CONST] += op == OP_CONST;
    work[WORK_ADD_IMM] += op == OP_ADD_IMM;
}

static void count_step(Footprint *footprint, const Program *program, const Step *step) {
    const Effect *end = step->effects + step->effect_count;
    uint32_t working = 0;
    for (const Effect *effect = step->effects; effect < end; effect++)
        working += effect->slot->engine != ENGINE_DEBUG;
    for (const Effect *effect = step->effects; effect < end; effect++) {
        Engine engine = effect->slot->engine;
        if (engine == ENGINE_DEBUG)
            continue;
        SiteCost *site = &footprint->sites[site_of_slot(program, effect->index)];
        footprint->counts.slots[engine]++;
        site->slots++;
        count_work(site->work, effect->slot);
        site->cycles += 1.0 / working;
        if (op_reads_memory(effect->slot->op))
            count_loaded(footprint, effect->memory);
    }
}

static bool step_has(const Step *step, bool (*is_wanted)(Op op)) {
    for (uint32_t i = 0; i < step->effect_count; i++)
        if (is_wanted(step->effects[i].slot->op))
            return true;
    return false;
}

void footprint_take(Footprint *footprint, const Trial *trial, const Sites *sites) {
    *footprint = (Footprint){.sites = NEW(SiteCost, sites->by_id.count)};
    bool *has_run = NEW(bool, trial->program->bundles.count);
    bool has_stored = false;
    Run run;
    run_init(&run, &trial->machine, trial->memory_words, trial->max_cycles);
    run_start(&run, trial->memory);
    Stepper stepper = stepper_start(trial->program, &trial->machine, &run);
    for (const Step *step; (step = stepper_next(&stepper));) {
        footprint->has_loop |= has_run[step->pc];
        has_run[step->pc] = true;
        count_step(footprint, trial->program, step);
        if (!step->costs_cycle)
            continue;
        bool stores = step_has(step, op_writes_memory);
        footprint->turnabouts += has_stored && !stores && step_has(step, op_reads_memory);
        has_stored = stores;
    }
    for (SiteId site = 0; site < sites->by_id.count; site++)
        for (WorkKind kind = 0; kind < WORK_KIND_COUNT; kind++)
            footprint->work[kind] += footprint->sites[site].work[kind];
    footprint->cycles = run.cycles;
    footprint->stall_cycles = run.stalls;
    stepper_free(&stepper);
    run_free(&run);
    memory_free(has_run);
}

void footprint_free(Footprint *footprint) {
    memory_free(footprint->sites);
    ARRAY_FREE(footprint->loads);
}

static const Engine engine_of_work[WORK_KIND_COUNT] = {
    [WORK_ALU] = ENGINE_ALU,      [WORK_VALU] = ENGINE_VALU,    [WORK_LOADS] = ENGINE_LOAD,
    [WORK_STORES] = ENGINE_STORE, [WORK_CHOICES] = ENGINE_FLOW, [WORK_CONSTANTS] = ENGINE_LOAD,
    [WORK_CONST] = ENGINE_LOAD,   [WORK_ADD_IMM] = ENGINE_FLOW, [WORK_JUMPS] = ENGINE_FLOW};

static double engine_cycles(Engine engine, uint64_t slots, const Machine *machine) {
    return (double)slots / MAX(machine->slots[engine], 1);
}

static double engine_busy(const Footprint *footprint, Engine engine, const Machine *machine) {
    return engine_cycles(engine, footprint->counts.slots[engine], machine);
}

double footprint_busy(const Footprint *footprint, WorkKind kind, const Machine *machine) {
    if (kind != WORK_LANES)
        return engine_busy(footprint, engine_of_work[kind], machine);
    return fmax(engine_busy(footprint, ENGINE_ALU, machine),
                engine_busy(footprint, ENGINE_VALU, machine));
}

// Lanes are taken to be shared between alu and valu as the program's own are.
double footprint_cost(const Footprint *footprint, WorkKind kind, uint64_t amount,
                      const Machine *machine) {
    if (kind != WORK_LANES)
        return engine_cycles(engine_of_work[kind], amount, machine);
    uint64_t lanes = footprint->work[WORK_LANES];
    return lanes ? footprint_busy(footprint, kind, machine) * (double)amount / (double)lanes
                 : (double)amount / MAX(machine_lanes(machine), 1);
}
