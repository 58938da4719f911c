#include "api/score.h"
#include "tools/cli/command.h"

static Status score(Invocation *invocation, Loaded *loaded) {
    Error error;
    return DELIVER(invocation, score_job(loaded, &invocation->settings, &error), &error);
}

static Status run(Invocation *invocation) {
    return with_kernel(invocation, score);
}

const Command score_command = {
    .name = "score",
    .arguments = "PROGRAM",
    .summary = "Print a program's cycles, and whether it is right",
    .description =
        "Runs a few fresh inputs, then tries to prove the program right on all of them, and\n"
        "otherwise runs about a thousand. It explains a wrong result or a fault.\n"
        "Reading a .py file runs its code; take .json from people you do not trust.",
    .example = "vliw score perf_takehome.py\n"
               "vliw score kernel.json --contract exact --wide --runs 100000",
    .min_arguments = 1,
    .max_arguments = 1,
    .takes = TAKES_PROGRAM | TAKES_INPUT | TAKES_RUNS | TAKES_JOBS | TAKES_JSON,
    .contract = CLAIMED_CONTRACT,
    .flags =
        (const Flag[]){
            {"debug", NULL, "check compare slots and pauses as the take-home's own harness does"},
            {0},
        },
    .run = run,
};
