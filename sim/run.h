// The state of one run, which the fast loop (sim/sim.h) or the stepper (sim/step.h) advances.
#ifndef VLIW_SIM_RUN_H
#define VLIW_SIM_RUN_H

#include "isa/fault.h"

enum { DEFAULT_MAX_CYCLES = 10000000, MAX_TRACE_WORDS = 1 << 24 };
enum { POLL_INTERVAL = 1 << 10 }; // bundles or regions between calls of guard_poll

typedef struct {
    uint32_t *memory, *scratch;
    uint32_t memory_words, scratch_words;
    ARRAY(uint32_t) trace; // what trace_write wrote
    uint64_t cycles;       // stalls included
    uint64_t stalls;       // cycles spent waiting for fetch
    uint64_t free_bundles; // passed so far
    uint64_t max_cycles;
    uint32_t pc;
    bool halted;
    // For the stepper, to see what follows a fault: an address outside memory stands for its last
    // words, and a division by zero gives zero.
    bool is_lenient;
    Fault fault; // FAULT_NONE unless the run ended in one
} Run;

// Memory and scratch start at zero. A `max_cycles` of 0 means the default.
void run_init(Run *run, const Machine *machine, uint32_t memory_words, uint64_t max_cycles);
// Returns to pc 0 with zeroed scratch and a copy of `memory`.
void run_start(Run *run, const uint32_t *memory);
void run_free(Run *run);

// Free bundles have a limit too, or a loop over many of them could take days.
static inline uint64_t run_max_free_bundles(const Run *run) {
    return run->max_cycles + MAX_BUNDLES;
}

static inline bool run_has_ended(const Run *run, const Program *program) {
    return run->halted || run->fault.kind || run->pc >= program->bundles.count;
}

#endif
