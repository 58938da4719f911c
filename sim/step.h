// The observed run: one bundle at a time, with what each slot read and wrote.
//
//     Stepper stepper = stepper_start(program, machine, &run);
//     for (const Step *step; (step = stepper_next(&stepper));)
//         ...
//     stepper_free(&stepper);
#ifndef VLIW_SIM_STEP_H
#define VLIW_SIM_STEP_H

#include "sim/fetch.h"
#include "sim/run.h"

typedef struct {
    const Slot *slot;
    uint32_t index;                          // in the program's slots
    uint32_t position;                       // among its engine's slots in the bundle
    Access access;                           // empty for a debug slot that reaches outside scratch
    uint32_t inputs[MAX_OPERANDS - 1][VLEN]; // the words of access.reads at the start of the cycle
    uint32_t output[VLEN];                   // the words for access.write, or for a store's memory
    Span memory;                             // loaded or stored; of length 0 for other slots
} Effect;

typedef struct {
    uint32_t pc;
    uint64_t cycle;        // when it ran; a free bundle has the number of the cycle that follows
    bool costs_cycle;      // false for a free bundle
    bool paused;           // it held a pause; the next call simply goes on
    bool jumped;           // it took a jump
    uint64_t stalls;       // cycles lost to fetch, charged after the last bundle of each region
    const Effect *effects; // one for each slot, debug slots included, in the bundle's order
    uint32_t effect_count;
} Step;

typedef struct {
    const Program *program;
    Machine machine;
    SlotBounds bounds;
    Run *run;
    Step step;
    ARRAY(Effect) effects;
    CodeLayout layout;
    uint32_t region_pc;    // where the last taken jump landed
    uint64_t region_cycle; // and when
} Stepper;

// `run` must be at its start, or where a taken jump left it.
Stepper stepper_start(const Program *program, const Machine *machine, Run *run);
// Runs one bundle and lands its writes in the run. Null when the run has ended; if it faulted, the
// run has the fault and the state from before the faulting bundle.
const Step *stepper_next(Stepper *stepper);
void stepper_free(Stepper *stepper);

// Sets the run's fault to the one that a slot at its pc meets in its present state.
void slot_diagnose(const Program *program, uint32_t slot_index, Run *run);

#endif
