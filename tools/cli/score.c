#include "judge/diagnosis/diagnosis.h"
#include "judge/diagnosis/harness.h"
#include "tools/cli/command.h"
#include "tools/cli/report.h"

typedef struct {
    Score score;
    Diagnosis diagnosis; // if the score is not correct
    bool debug, debug_passed;
    Text debug_report;
} Findings;

static void print_json(const Invocation *invocation, const Kernel *kernel,
                       const Findings *findings) {
    Json *json = json_to_stream(stdout);
    json_open_object(json, NULL);
    report_score_json(json, kernel, &invocation->score, &findings->score);
    if (!findings->score.correct)
        diagnosis_json(json, &findings->diagnosis);
    if (findings->debug) {
        json_open_object(json, "debug");
        json_bool(json, "passed", findings->debug_passed);
        json_string(json, "report", text_string(&findings->debug_report));
        json_close_object(json);
    }
    json_close_object(json);
    json_finish(json);
}

static void print_text(const Invocation *invocation, const Kernel *kernel,
                       const Findings *findings) {
    report_score(stdout, invocation->arguments[0], kernel, &invocation->score, &findings->score);
    if (findings->debug_report.length)
        printf("\n%s", findings->debug_report.chars);
    if (findings->score.correct)
        return;
    Text report = {0};
    diagnosis_format(&report, &findings->diagnosis);
    printf("\n%s", text_string(&report));
    text_free(&report);
}

static Status score_kernel(const Invocation *invocation, const Kernel *kernel) {
    const ScoreOptions *options = &invocation->score;
    Findings findings = {.debug = flag_value(invocation, "debug")};
    Score *score = &findings.score;
    Error error;
    if (!score_program(&kernel->program, &kernel->machine, kernel->workload, options, score,
                       &error) ||
        (!score->correct && !diagnosis_make(&findings.diagnosis, kernel, options->contract,
                                            score->worst, options->max_cycles, &error)))
        return fail(&error);
    findings.debug_passed =
        !findings.debug || harness_run(kernel, score, options->max_cycles, &findings.debug_report);
    (invocation->json ? print_json : print_text)(invocation, kernel, &findings);
    if (!score->correct)
        diagnosis_free(&findings.diagnosis);
    text_free(&findings.debug_report);
    return score->correct && findings.debug_passed ? STATUS_OK : STATUS_WRONG;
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
    .flags =
        (const Flag[]){
            {"debug", NULL, "check compare slots and pauses as the take-home's own harness does"},
            {0},
        },
    .run = score,
};
