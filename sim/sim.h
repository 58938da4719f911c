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

#endif
