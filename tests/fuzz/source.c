// A kernel source. If it compiles, and its interpreter accepts an input, the two must agree.
#include "api/load_source.h"
#include "judge/score.h"
#include "tests/fuzz/fuzz.h"

static void require_agreement(const Kernel *kernel) {
    ScoreOptions options = {.contract = CONTRACT_EXACT, .runs = 1, .max_cycles = 50000, .jobs = 1};
    Score score;
    Error error;
    if (!score_program(&kernel->program, &kernel->machine, kernel->workload, &options, &score,
                       &error) ||
        score.correct || score.fault.kind == FAULT_LIMIT)
        return;
    Text failure = {0};
    score_format_failure(&failure, &kernel->program, kernel->workload, &score);
    require(false, failure.chars);
}

void fuzz_target(void) {
    Settings options = settings_default();
    FlowOptions quick = {.search = {.effort = 1, .jobs = 1}};
    Kernel kernel = {0};
    Source source;
    Error error;
    if (load_read(&source, INPUT_FILE, FORMAT_SOURCE, &options, &error) &&
        source_compile(&kernel, &source, &options, &quick, &error))
        require_agreement(&kernel);
    else
        require_fair_refusal(&error);
    kernel_free(&kernel);
    source_free(&source);
}
