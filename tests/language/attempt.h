// A kernel of programs/, compiled, and runs of it whose arrays a test can reach by name.
#ifndef VLIW_TESTS_LANGUAGE_ATTEMPT_H
#define VLIW_TESTS_LANGUAGE_ATTEMPT_H

#include "api/load.h"
#include "sim/sim.h"

typedef struct {
    Kernel *kernel;
    Sim *sim;
    Run run;
} Attempt;

// `defines` is a list such as "k=16 m=3". `machine` may be null for the default one.
Attempt attempt_compile(const char *path, const char *defines, const Machine *machine,
                        uint64_t effort);
// Draws an input, which the test may change before the run.
void attempt_draw(Attempt *attempt, uint64_t seed);
// Returns the cycles.
uint64_t attempt_run(Attempt *attempt);
uint32_t *attempt_array(const Attempt *attempt, const char *name);
void attempt_free(Attempt *attempt);

#endif
