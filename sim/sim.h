// The fast simulator: decode once, run many times. It runs through pauses and ignores debug slots.
#ifndef VLIW_SIM_SIM_H
#define VLIW_SIM_SIM_H

#include "sim/run.h"

// Any number of threads may share one. The program must outlive it.
typedef struct Sim Sim;

Sim *sim_new(const Program *program, const Machine *machine);
void sim_free(Sim *sim);

// Takes a run from its start to its end. False if it faulted; the faulting bundle may then have
// landed some of its writes.
bool sim_run(const Sim *sim, Run *run);

typedef enum {
    SIM_ENDED,
    SIM_PAUSED,
    SIM_BUSY,  // it has passed about as many bundles as were asked for
    SIM_STUCK, // it would fault, and the run is spoilt; the stepper can say where and why
} SimStop;

// Takes a run on from its pc, with no limit on its cycles. For a machine with no fetch model.
SimStop sim_advance(const Sim *sim, Run *run, bool heeds_pauses, uint64_t bundles);

enum { LOCKSTEP_RUNS = 16 };

// Runs that go in lockstep, which is several times faster than one after another.
typedef struct {
    const Sim *sim;
    uint32_t *memory; // LOCKSTEP_RUNS images, one after another, for the caller to fill
    uint32_t memory_words;
    uint32_t *scratch; // on a cache line, within its block
    void *scratch_block;
    uint64_t cycles, stalls, max_cycles;
} Lockstep;

// False if memory or scratch is too large for that.
bool lockstep_pays(const Sim *sim, uint32_t memory_words);
// False if it does not pay. Free it either way.
bool lockstep_init(Lockstep *lockstep, const Sim *sim, uint32_t memory_words, uint64_t max_cycles);
// Takes each image to its end. False, with the images spoilt, if the runs take different paths,
// write a trace or would fault; sim_run must then take them one by one.
bool lockstep_run(Lockstep *lockstep);
void lockstep_free(Lockstep *lockstep);

#endif
