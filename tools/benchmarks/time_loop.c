// Prints the best time in seconds of one run of a program in the fast simulator, on one thread.
#include "programs/load.h"
#include "programs/score.h"
#include "sim/sim.h"
#include "support/parallel.h"

#include <stdio.h>

enum { BATCHES = 20, INPUTS = 16 };

// Each run has another input than the last, so that no branch is learned from the data.
static double time_loop(const Kernel *kernel) {
    const Workload *workload = kernel->workload;
    uint32_t *images = NEW(uint32_t, (size_t)INPUTS * workload->memory_words);
    for (size_t i = 0; i < INPUTS; i++)
        workload->draw(workload, (Input){.seed = i}, images + i * workload->memory_words);
    Sim *sim = sim_new(&kernel->program, &kernel->machine);
    Run run;
    run_init(&run, &kernel->machine, workload->memory_words, 0);
    double best = 0;
    for (int batch = 0; batch < BATCHES && run.fault.kind == FAULT_NONE; batch++) {
        double start = clock_seconds();
        for (size_t i = 0; i < INPUTS; i++) {
            run_start(&run, images + i * workload->memory_words);
            sim_run(sim, &run);
        }
        double seconds = (clock_seconds() - start) / INPUTS;
        best = batch ? MIN(best, seconds) : seconds;
    }
    best = run.fault.kind == FAULT_NONE ? best : -1;
    run_free(&run);
    sim_free(sim);
    free(images);
    return best;
}

int main(int argc, char **argv) {
    LoadOptions options = load_defaults();
    Kernel kernel;
    Error error = {"usage: time_loop PROGRAM"};
    if (argc != 2 || !kernel_load(&kernel, argv[1], &options, &error)) {
        fprintf(stderr, "%s\n", error.message);
        return EXIT_FAILURE;
    }
    double seconds = time_loop(&kernel);
    kernel_free(&kernel);
    if (seconds < 0) {
        fputs("the program faults\n", stderr);
        return EXIT_FAILURE;
    }
    printf("%.9f\n", seconds);
    return EXIT_SUCCESS;
}
