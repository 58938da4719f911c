#include "api/analyze.h"
#include "tools/cli/command.h"

static Status analyze(Invocation *invocation, Loaded *loaded) {
    Error error;
    return DELIVER(invocation, analyze_job(loaded, &invocation->settings, &error), &error);
}

static Status run(Invocation *invocation) {
    invocation->settings.wants_lines = true;
    return with_kernel(invocation, analyze);
}

const Command analyze_command = {
    .name = "analyze",
    .arguments = "PROGRAM",
    .summary = "Show where the cycles go: utilisation, lower bounds, advice and lint",
    .description = "Runs the program on one input. A bound is the fewest cycles in which the same\n"
                   "work could pass through that resource; the one that binds is marked *.",
    .example = "vliw analyze perf_takehome.py\n"
               "vliw analyze loop.vk --machine fetch.yaml --placements",
    .min_arguments = 1,
    .max_arguments = 1,
    .takes = TAKES_PROGRAM | TAKES_INPUT | TAKES_JOBS | TAKES_JSON,
    .contract = CLAIMED_CONTRACT,
    .flags =
        (const Flag[]){
            {"lint", NULL, "list up to 100 lint findings of each kind"},
            {"placements", NULL, "under a fetch model, give the cycles at every start offset"},
            {0},
        },
    .run = run,
};
