#include "sim/analysis/placement.h"

#include "sim/sim.h"
#include "support/parallel.h"

typedef struct {
    const Trial *trial;
    uint64_t *cycles;
} OffsetRuns;

static void run_at_offset(void *context, size_t offset, unsigned worker) {
    (void)worker;
    const OffsetRuns *runs = context;
    Machine machine = runs->trial->machine;
    machine.fetch.offset = (uint32_t)offset;
    Sim *sim = sim_new(runs->trial->program, &machine);
    Run run;
    run_init(&run, &machine, runs->trial->memory_words, runs->trial->max_cycles);
    run_start(&run, runs->trial->memory);
    sim_run(sim, &run);
    runs->cycles[offset] = run.cycles;
    run_free(&run);
    sim_free(sim);
}

uint64_t *placement_cycles(const Trial *trial, unsigned jobs) {
    uint32_t offsets = trial->machine.fetch.block_bytes;
    OffsetRuns runs = {trial, NEW(uint64_t, offsets)};
    parallel_for(offsets, jobs, run_at_offset, &runs);
    return runs.cycles;
}
