#include "api/check/check.h"
#include "tools/cli/command.h"

static Status deliver_tap(CheckReport *report) {
    Text text = {0};
    check_report_tap(&text, report);
    print_text(stdout, &text);
    Status status = report->base.status;
    report_free(&report->base);
    return status;
}

static Status check(const Invocation *invocation, const RegressionList *list) {
    const char *pattern = flag_value(invocation, "only");
    Error error;
    CheckReport *report = check_job(list, pattern ? pattern : "*", &invocation->settings, &error);
    if (!report)
        return fail(&error);
    bool is_saved = !flag_value(invocation, "update") || check_update(report, &error);
    Status status =
        flag_value(invocation, "tap") ? deliver_tap(report) : DELIVER(invocation, report, &error);
    return is_saved ? status : fail(&error);
}

static Status run(Invocation *invocation) {
    if (invocation->json && flag_value(invocation, "tap"))
        return fail_with("choose one of --json and --tap");
    const char *path = invocation->argument_count ? invocation->arguments[0] : "cycles.yaml";
    RegressionList list;
    Error error;
    if (!regression_read(&list, path, &error))
        return fail(&error);
    Status status = check(invocation, &list);
    regression_free(&list);
    return status;
}

const Command check_command = {
    .name = "check",
    .arguments = "[FILE]",
    .summary = "Fail if any kernel in a list is wrong or has become slower",
    .description = "FILE, by default cycles.yaml, has one entry for each kernel:\n"
                   "  - {name: mine, program: perf_takehome.py, cycles: 1361}",
    .example = "vliw check\n"
               "vliw check programs/cycles.yaml --update",
    .max_arguments = 1,
    .takes = TAKES_REFERENCE | TAKES_JOBS | TAKES_JSON,
    .flags =
        (const Flag[]){
            {"update", NULL, "record lower and missing figures in FILE; never raises one"},
            {"only", "PATTERN", "check only the entries whose names match, such as 'ladder*'"},
            {"tap", NULL, "print the Test Anything Protocol"},
            {0},
        },
    .run = run,
};
