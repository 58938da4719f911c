#include "api/generate/job.h"
#include "api/save.h"
#include "tools/cli/command.h"
#include "tools/cli/plan_flags.h"

static Status generate(Invocation *invocation, const Source *source) {
    const Settings *settings = &invocation->settings;
    if (invocation->output && !output_is_ready(invocation, "gen"))
        return STATUS_ERROR;
    Error error;
    GenerateReport *report = generate_job(source, settings, &error);
    print_text(invocation->json ? stderr : stdout, &invocation->dump);
    if (!report)
        return fail(&error);
    report->output = invocation->output;
    if (report->output &&
        !save_program(report->output, &report->loaded.kernel.program, settings, &error))
        return abandon(&report->base, &error);
    return DELIVER(invocation, report, &error);
}

static Status compile(Invocation *invocation, const char *path) {
    if (!path_has_extension(path, ".vk"))
        return fail_with("%s: gen compiles .vk sources; name the output with -o", path);
    Source source;
    Error error;
    if (!load_read(&source, path, FORMAT_SOURCE, &invocation->settings, &error))
        return fail(&error);
    Status status = generate(invocation, &source);
    source_free(&source);
    return status;
}

static Status run(Invocation *invocation) {
    if (invocation->argument_count)
        return compile(invocation, invocation->arguments[0]);
    if (invocation->settings.given & (GIVEN(DUMP) | GIVEN(SKIP) | GIVEN(DEFINE)))
        return fail_with("--dump, --skip and -D are for a .vk source");
    return generate(invocation, NULL);
}

const Command gen_command = {
    .name = "gen",
    .arguments = "[SOURCE.vk] [-o FILE]",
    .summary = "Generate the tree-walk kernel for a shape and a machine, or compile a source",
    .description = "The kernel is run, and proved if that is quick, before it is written.\nThe "
                   "same flags give the same kernel.",
    .example = "vliw gen --contract values -o perf_takehome.py\n"
               "vliw gen --height 12 --batch 1000 --show-plan\n"
               "vliw gen score.vk -D candidates=64 -o score.vasm",
    .max_arguments = 1,
    .takes = TAKES_SHAPE | TAKES_MACHINE | TAKES_CONTRACT | TAKES_DEFINES | TAKES_SEED |
             TAKES_JOBS | TAKES_JSON | TAKES_OUTPUT | TAKES_FORCE,
    .contract = "exact",
    .flags =
        (const Flag[]){
            GENERATION_FLAGS,
            {"dump", "PASSES", "print a source's code after these passes, or after all"},
            {"skip", "PASSES", "compile a source without these passes"},
            {0},
        },
    .run = run,
};
