#include "sim/analysis/placement.h"

#include "sim/sim.h"
#include "support/parallel.h"

typedef struct {
    const Trial *trial;
    uint64_t *cycles;
} Sweep;

static void run_at_offset(void *context, size_t offset, unsigned worker) {
    (void)worker;
    const Sweep *sweep = context;
    Machine machine = sweep->trial->machine;
    machine.fetch.offset = (uint32_t)offset;
    Sim *sim = sim_new(sweep->trial->program, &machine);
    Run run;
    run_init(&run, &machine, sweep->trial->memory_words, sweep->trial->max_cycles);
    run_start(&run, sweep->trial->memory);
    sim_run(sim, &run);
    sweep->cycles[offset] = run.cycles;
    run_free(&run);
    sim_free(sim);
}

uint64_t *placement_cycles(const Trial *trial, unsigned jobs) {
    uint32_t offsets = trial->machine.fetch.block_bytes;
    Sweep sweep = {trial, NEW(uint64_t, offsets)};
    parallel_for(offsets, jobs, run_at_offset, &sweep);
    return sweep.cycles;
}
