#include "api/score.h"
#include "api/grade.h"
#include "tools/cli/command.h"

#include <limits.h>

static Status score(Invocation *invocation, Loaded *loaded) {
    Error error;
    ScoreReport *report = score_job(loaded, &invocation->settings, &error);
    if (report && report->base.status == STATUS_WRONG)
        load_lines(loaded, &invocation->settings);
    return DELIVER(invocation, report, &error);
}

static void print_row(void *context, const char *line, const Error *error) {
    (void)context;
    if (line)
        fputs(line, stdout);
    else
        fail(error);
    fflush(stdout);
}

static Status run(Invocation *invocation) {
    if (invocation->argument_count == 1 && !flag_value(invocation, "rows"))
        return with_kernel(invocation, score);
    GradeRequest request = {.paths = (const char *const *)invocation->arguments,
                            .count = (size_t)invocation->argument_count,
                            .as_json = invocation->json,
                            .style = terminal_style(stdout),
                            .on_result = print_row};
    Status status;
    Error error;
    return grade_job(&request, &invocation->settings, &status, &error) ? status : fail(&error);
}

const Command score_command = {
    .name = "score",
    .arguments = "PROGRAM...",
    .summary = "Print a program's cycles, and whether it is right",
    .description =
        "Runs a few fresh inputs, then tries to prove the program right on all of them, and\n"
        "otherwise runs about a thousand. It explains a wrong result or a fault.\n"
        "Several programs are scored in parallel, and each gets one row or one line of JSON.\n"
        "Reading a .py file runs its code; take .json from people you do not trust.",
    .example = "vliw score perf_takehome.py\n"
               "vliw score kernel.json --contract exact --wide --runs 100000\n"
               "vliw score *.py --timeout 10 --json",
    .min_arguments = 1,
    .max_arguments = INT_MAX,
    .takes = TAKES_PROGRAM | TAKES_INPUT | TAKES_RUNS | TAKES_JOBS | TAKES_JSON,
    .contract = CLAIMED_CONTRACT,
    .flags =
        (const Flag[]){
            {"debug", NULL, "check compare slots and pauses as the take-home's own harness does"},
            {"rows", NULL, "print as for several programs, even if there is only one"},
            {0},
        },
    .run = run,
};
