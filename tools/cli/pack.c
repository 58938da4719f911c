#include "api/pack/job.h"
#include "api/save.h"
#include "tools/cli/command.h"

static Status pack(Invocation *invocation, Loaded *loaded) {
    const Settings *settings = &invocation->settings;
    if (!output_is_ready(invocation, "pack")) // again, now that all the inputs are known
        return STATUS_ERROR;
    Error error;
    PackReport *report = pack_job(loaded, settings, &error);
    print_text(stderr, &invocation->dump);
    if (!report)
        return fail(&error);
    report->output = invocation->output;
    if (!save_program(report->output, pack_report_program(report), settings, &error))
        return abandon(&report->base, &error);
    return DELIVER(invocation, report, &error);
}

static Status run(Invocation *invocation) {
    return output_is_ready(invocation, "pack") ? with_kernel(invocation, pack) : STATUS_ERROR;
}

static const Flag flags[] = {
    {"memory", "FILE", "check on this memory image, for a program that is no tree walk"},
    {"keep-loops", NULL, "do not unroll loops, even if that would be faster"},
    {"effort", "N", "place about N million operations in the search (default 40)"},
    {"plan", "FILE", "fix the choices in this YAML file, or in a map such as '{record_steps: 0}'"},
    {"show-plan", NULL, "print the plan as YAML"},
    {"up-to", "STEP", "stop after this step of `analyze`'s advice, with a brief search"},
    {"dump", "PASSES", "print the code after these passes to stderr: fold,lookup or all"},
    {"skip", "PASSES", "leave these passes out"},
    {0},
};

const Command pack_command = {
    .name = "pack",
    .arguments = "PROGRAM -o FILE",
    .summary = "Optimise, reschedule and reallocate a program",
    .description = "The program may use any amount of scratch, and one slot a bundle will do. The\n"
                   "result leaves memory as the original does, or only the regions that a weaker\n"
                   "--contract needs. It is checked before it is written. If it is slower on any\n"
                   "input that was tried, the original is written instead.",
    .example = "vliw pack perf_takehome.py -o packed.py",
    .min_arguments = 1,
    .max_arguments = 1,
    .takes = TAKES_PROGRAM | TAKES_SEED | TAKES_MAX_CYCLES | TAKES_JOBS | TAKES_JSON |
             TAKES_OUTPUT | TAKES_FORCE,
    .contract = "exact",
    .flags = flags,
    .run = run,
};
