#include "sim/sim.h"

#include "sim/step.h"

struct Sim {
    const Program *program;
    Machine machine;
};

Sim *sim_new(const Program *program, const Machine *machine) {
    Sim *sim = NEW(Sim, 1);
    *sim = (Sim){program, *machine};
    return sim;
}

void sim_free(Sim *sim) {
    free(sim);
}

bool sim_run(const Sim *sim, Run *run) {
    Stepper stepper = stepper_start(sim->program, &sim->machine, run);
    while (stepper_next(&stepper))
        continue;
    stepper_free(&stepper);
    return !run->fault.kind;
}
