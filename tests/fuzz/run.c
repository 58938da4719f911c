// A program, and after the form feed its machine: load it, run it both ways, and score it.
#include "judge/diagnosis/diagnosis.h"
#include "judge/score.h"
#include "sim/sim.h"
#include "sim/step.h"
#include "tests/fuzz/fuzz.h"

#include <string.h>

enum { CYCLES = 200, MOST_BUNDLES = 200, MOST_SCRATCH = 1 << 16 };

static bool same_words(const uint32_t *a, const uint32_t *b, size_t count) {
    return !count || memcmp(a, b, count * sizeof *a) == 0;
}

static void require_same_runs(const Kernel *kernel) {
    Run fast, slow;
    run_init_input(&fast, &kernel->machine, kernel->workload, (Input){0}, CYCLES);
    run_init_input(&slow, &kernel->machine, kernel->workload, (Input){0}, CYCLES);
    Sim *sim = sim_new(&kernel->program, &kernel->machine);
    bool has_finished = sim_run(sim, &fast);
    Stepper stepper = stepper_start(&kernel->program, &kernel->machine, &slow);
    while (stepper_next(&stepper))
        continue;
    require(fast.cycles == slow.cycles && has_finished == !slow.fault.kind,
            "the two simulators end differently");
    require(!has_finished || (same_words(fast.scratch, slow.scratch, fast.scratch_words) &&
                              same_words(fast.memory, slow.memory, fast.memory_words) &&
                              fast.trace.count == slow.trace.count &&
                              same_words(fast.trace.items, slow.trace.items, fast.trace.count)),
            "the two simulators leave different words");
    stepper_free(&stepper);
    sim_free(sim);
    run_free(&fast);
    run_free(&slow);
}

static void score_and_explain(const Kernel *kernel) {
    ScoreOptions options = {.runs = 4 * LOCKSTEP_RUNS, .max_cycles = CYCLES, .jobs = 1};
    Score score;
    Diagnosis diagnosis;
    Error error;
    require(score_program(&kernel->program, &kernel->machine, kernel->workload, &options, &score,
                          &error),
            error.message);
    require(diagnosis_make(&diagnosis, kernel, options.contract, score.worst, CYCLES, &error),
            error.message);
    Text report = {0};
    if (!score.correct)
        diagnosis_format(&report, &diagnosis);
    text_free(&report);
    diagnosis_free(&diagnosis);
}

void fuzz_target(void) {
    Settings options = small_walk();
    Loaded loaded;
    Error error;
    if (!machine_read(&options.machine, "machine.yaml", &error) ||
        options.machine.scratch_words > MOST_SCRATCH ||
        !(load_file(&loaded, INPUT_FILE ".json", &options, &error) ||
          load_file(&loaded, INPUT_FILE ".vasm", &options, &error)))
        return;
    if (loaded.kernel.program.bundles.count <= MOST_BUNDLES) {
        require_same_runs(&loaded.kernel);
        score_and_explain(&loaded.kernel);
    }
    loaded_free(&loaded);
}
