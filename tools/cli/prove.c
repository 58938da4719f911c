#include "api/prove.h"
#include "api/save.h"
#include "tools/cli/command.h"

static Status prove_loaded(Invocation *invocation, Loaded *loaded, const Loaded *other) {
    const Settings *settings = &invocation->settings;
    const char *path = flag_value(invocation, "save");
    Error error;
    if (path && !save_check(path, ".json", settings, &error))
        return fail(&error);
    ProveReport *report = prove_job(loaded, other, settings, &error);
    if (report && path && report->counterexample &&
        !save_image(path, report->counterexample, report->memory_words, settings, &error))
        return abandon(&report->base, &error);
    if (report && report->verdict != PROOF_PROVED)
        load_lines(loaded, settings);
    return DELIVER(invocation, report, &error);
}

static Status prove(Invocation *invocation, Loaded *loaded) {
    const char *against = flag_value(invocation, "against");
    if (!against)
        return prove_loaded(invocation, loaded, NULL);
    // A builder is asked for the shape that the first program was made for.
    if (loaded->kernel.workload->is_tree_walk)
        invocation->settings.shape = loaded->kernel.workload->shape;
    Loaded other;
    if (!load_argument(&other, against, invocation))
        return STATUS_ERROR;
    Status status = prove_loaded(invocation, loaded, &other);
    loaded_free(&other);
    return status;
}

static Status run(Invocation *invocation) {
    return with_kernel(invocation, prove);
}

const Command prove_command = {
    .name = "prove",
    .arguments = "PROGRAM",
    .summary = "Prove a program right on every input, or find one on which it is not",
    .description =
        "The verdict is proved (status 0), refuted (1) or unknown (3). Proved means that on every\n"
        "input the program ends, without a fault, and meets its contract.",
    .example = "vliw prove perf_takehome.py --wide\n"
               "vliw prove perf_takehome.py --against best.json --save input.json",
    .min_arguments = 1,
    .max_arguments = 1,
    .takes = TAKES_PROGRAM | TAKES_WIDE | TAKES_MAX_CYCLES | TAKES_JOBS | TAKES_JSON | TAKES_FORCE,
    .contract = CLAIMED_CONTRACT,
    .flags =
        (const Flag[]){
            {"against", "OTHER", "prove that the two programs always do the same"},
            {"memory", "FILE", "with --against: on all images of this one's size"},
            {"save", "FILE", "write a counterexample as a memory image, for run and view"},
            {"effort", "N", "give up after about N million steps (default 600)"},
            {0},
        },
    .run = run,
};
