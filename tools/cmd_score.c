#include "tools/command.h"
#include "tools/report.h"

static Status score_kernel(const Invocation *invocation, const Kernel *kernel) {
    Error error;
    Score score;
    if (!score_program(&kernel->program, &kernel->machine, kernel->workload, &invocation->score,
                       &score, &error))
        return fail(&error);
    Text explanation = {0};
    if (!score.correct)
        score_format_failure(&explanation, &kernel->program, kernel->workload, &score);
    if (invocation->json) {
        Json *json = json_to_stream(stdout);
        json_open_object(json, NULL);
        report_score_json(json, kernel, &invocation->score, &score);
        if (explanation.length)
            json_string(json, "explanation", explanation.chars);
        json_close_object(json);
        json_finish(json);
    } else {
        report_score(stdout, invocation->arguments[0], kernel, &invocation->score, &score);
        if (explanation.length)
            printf("\n%s\n", explanation.chars);
    }
    text_free(&explanation);
    return score.correct ? STATUS_OK : STATUS_WRONG;
}

static Status score(const Invocation *invocation) {
    return with_kernel(invocation, score_kernel);
}

const Command score_command = {
    .name = "score",
    .arguments = "PROGRAM",
    .summary = "Run a program on fresh inputs, and print its cycles and whether it is right",
    .description = "Reports the worst of several inputs, and explains a wrong result or a fault.\n"
                   "Reading a .py file runs its code; take .json from people you do not trust.",
    .example = "vliw score perf_takehome.py\n"
               "vliw score kernel.json --contract exact --wide --runs 100000",
    .min_arguments = 1,
    .max_arguments = 1,
    .takes = TAKES_PROGRAM | TAKES_INPUT | TAKES_RUNS | TAKES_JOBS | TAKES_JSON,
    .contract = CONTRACT_VALUES,
    .run = score,
};
