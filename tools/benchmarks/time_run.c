// time_run PROGRAM PART: prints the seconds that one run of a loaded program takes, on one thread.
//   repeated  in the fast simulator, at best, once the processor has learnt the program's branches
//   first     the first run of the process, with cold caches
//   decoded   the same, with the decoding that comes before it
//   trace     recorded, and written to perfetto.json with its scratch tracks if it has names
#include "api/load.h"
#include "judge/score.h"
#include "sim/sim.h"
#include "support/file.h"
#include "support/parallel.h"
#include "traces/trace.h"

enum { BATCHES = 20, INPUTS = 16 };

// These return a negative time if they fail. `images` holds INPUTS inputs.
typedef double Timer(const Kernel *kernel, const uint32_t *images);

// Each run has another input than the last, so that no branch is learnt from the data.
static double time_runs(const Kernel *kernel, const uint32_t *images, int batches, size_t inputs) {
    uint32_t words = kernel->workload->memory_words;
    double best = 0;
    Sim *sim = sim_new(&kernel->program, &kernel->machine);
    Run run;
    run_init(&run, &kernel->machine, words, 0);
    for (int batch = 0; batch < batches; batch++) {
        double start = clock_seconds();
        for (size_t i = 0; i < inputs; i++) {
            run_start(&run, images + i * words);
            sim_run(sim, &run);
        }
        double seconds = (clock_seconds() - start) / (double)inputs;
        best = batch ? MIN(best, seconds) : seconds;
    }
    best = run.fault.kind == FAULT_NONE ? best : -1;
    run_free(&run);
    sim_free(sim);
    return best;
}

static double time_repeated(const Kernel *kernel, const uint32_t *images) {
    return time_runs(kernel, images, BATCHES, INPUTS);
}

static double time_first(const Kernel *kernel, const uint32_t *images) {
    return time_runs(kernel, images, 1, 1);
}

static double time_decoded(const Kernel *kernel, const uint32_t *images) {
    double start = clock_seconds();
    return time_first(kernel, images) < 0 ? -1 : clock_seconds() - start;
}

static double time_trace(const Kernel *kernel, const uint32_t *images) {
    double start = clock_seconds();
    Output output;
    Error error;
    if (!output_open(&output, "perfetto.json", &error))
        return -1;
    Trial trial = {&kernel->program, kernel->machine, images, kernel->workload->memory_words, 0};
    Recording recording;
    recording_make(&recording, &trial, 0);
    Trace trace = {.recording = &recording, .name = "kernel", .report = ""};
    trace_write_perfetto(output.stream, &trace, 1,
                         (PerfettoOptions){.scratch = kernel->program.names.count > 0});
    double seconds = output_commit(&output, &error) ? clock_seconds() - start : -1;
    recording_free(&recording);
    return seconds;
}

static Timer *find_timer(const char *part) {
    if (strcmp(part, "repeated") == 0)
        return time_repeated;
    if (strcmp(part, "first") == 0)
        return time_first;
    if (strcmp(part, "decoded") == 0)
        return time_decoded;
    return strcmp(part, "trace") == 0 ? time_trace : NULL;
}

int main(int argc, char **argv) {
    Settings options = settings_default();
    Loaded loaded;
    Error error = {.message = "usage: time_run PROGRAM repeated|first|decoded|trace"};
    Timer *timer = argc == 3 ? find_timer(argv[2]) : NULL;
    if (!timer || !load_file(&loaded, argv[1], &options, &error)) {
        fprintf(stderr, "%s\n", error.message);
        return EXIT_FAILURE;
    }
    const Workload *workload = loaded.kernel.workload;
    uint32_t *images = NEW(uint32_t, (size_t)INPUTS * workload->memory_words);
    for (size_t i = 0; i < INPUTS; i++)
        workload->draw(workload, (Input){.seed = i}, images + i * workload->memory_words);
    double seconds = timer(&loaded.kernel, images);
    memory_free(images);
    loaded_free(&loaded);
    if (seconds < 0) {
        fputs("the program faults, or its trace cannot be written\n", stderr);
        return EXIT_FAILURE;
    }
    printf("%.9f\n", seconds);
    return EXIT_SUCCESS;
}
