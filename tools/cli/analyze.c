#include "api/analyze.h"
#include "tools/cli/command.h"

// The rest of the report is there to read while the advice is tried out.
static Status print_then_advise(AnalyzeReport *report, const Settings *settings) {
    Style style = terminal_style(stdout);
    Text text = {0};
    report_text(&text, &report->base, style);
    print_text(stdout, &text);
    fflush(stdout);
    Error error;
    if (!analyze_advise(report, settings, &error))
        return abandon(&report->base, &error);
    priced_advice_text(&text, report->advice, report->loaded->name, style);
    print_text(stdout, &text);
    Status status = report->base.status;
    report_free(&report->base);
    return status;
}

static Status analyze(Invocation *invocation, Loaded *loaded) {
    const Settings *settings = &invocation->settings;
    Error error;
    AnalyzeReport *report = analyze_job(loaded, settings, &error);
    if (!report || flag_value(invocation, "no-advice"))
        return DELIVER(invocation, report, &error);
    if (!invocation->json)
        return print_then_advise(report, settings);
    return analyze_advise(report, settings, &error) ? DELIVER(invocation, report, &error)
                                                    : abandon(&report->base, &error);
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
                   "work could pass through that resource; the one that binds is marked *.\n"
                   "Each line of advice has been tried, by packing the program up to that step.",
    .example = "vliw analyze perf_takehome.py\n"
               "vliw analyze loop.vk --machine fetch.yaml --placements",
    .min_arguments = 1,
    .max_arguments = 1,
    .takes = TAKES_PROGRAM | TAKES_INPUT | TAKES_JOBS | TAKES_JSON,
    .contract = CLAIMED_CONTRACT,
    .flags =
        (const Flag[]){
            {"no-advice", NULL, "leave out the advice, which takes a second or two"},
            {"lint", NULL, "list up to 100 lint findings of each kind"},
            {"placements", NULL, "under a fetch model, give the cycles at every start offset"},
            {0},
        },
    .run = run,
};
