#include "api/run.h"
#include "api/save.h"
#include "tools/cli/command.h"

static RunReport *run_logged(const Invocation *invocation, const Loaded *loaded, Error *error) {
    ARRAY(const char *) watches = {0};
    ARRAY_EACH (const GivenFlag, flag, invocation->flags)
        if (strcmp(flag->name, "watch") == 0)
            ARRAY_PUSH(watches, flag->value);
    LogRequest log = {flag_value(invocation, "log"), watches.items, watches.count,
                      invocation->json ? stderr : stdout};
    RunReport *report = run_job(loaded, &log, &invocation->settings, error);
    ARRAY_FREE(watches);
    return report;
}

static Status run_loaded(Invocation *invocation, Loaded *loaded) {
    const char *path = flag_value(invocation, "save");
    Error error;
    if (path && !save_check(path, ".json", &invocation->settings, &error))
        return fail(&error);
    RunReport *report = run_logged(invocation, loaded, &error);
    if (report && path && !report->run.fault.kind &&
        !save_image(path, report->run.memory, report->run.memory_words, &invocation->settings,
                    &error))
        return abandon(&report->base, &error);
    if (report && report->run.fault.kind)
        load_lines(loaded, &invocation->settings);
    return DELIVER(invocation, report, &error);
}

static Status run(Invocation *invocation) {
    invocation->settings.wants_lines =
        flag_value(invocation, "log") || flag_value(invocation, "watch");
    return with_kernel(invocation, run_loaded);
}

const Command run_command = {
    .name = "run",
    .arguments = "PROGRAM",
    .summary = "Run any program on a memory image",
    .description = "Prints the cycles, the memory words that changed and the trace buffer.",
    .example = "vliw run sum.vasm --memory numbers.json\n"
               "vliw run perf_takehome.py --seed 1 --log 100..120 --watch tmp_val",
    .min_arguments = 1,
    .max_arguments = 1,
    .takes = TAKES_PROGRAM | TAKES_INPUT | TAKES_JSON | TAKES_FORCE,
    .contract = "exact",
    .flags =
        (const Flag[]){
            {"memory", "FILE", "a JSON array of words (default: an input of the workload)"},
            {"save", "FILE", "write the final memory in the same form"},
            {"log", "FROM..TO", "print each slot that runs in these cycles"},
            {"watch", "WORD", "print each write to a name, s17 or m2054; may be repeated"},
            {0},
        },
    .run = run,
};
