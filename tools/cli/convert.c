#include "api/convert.h"
#include "api/save.h"
#include "tools/cli/command.h"

static Status convert(Invocation *invocation, Loaded *loaded) {
    const Settings *settings = &invocation->settings;
    Error error;
    return convert_job(loaded, settings, &error) &&
                   save_program(invocation->output, &loaded->kernel.program, settings, &error)
               ? STATUS_OK
               : fail(&error);
}

static Status run(Invocation *invocation) {
    return output_is_ready(invocation, "convert") ? with_kernel(invocation, convert) : STATUS_ERROR;
}

const Command convert_command = {
    .name = "convert",
    .arguments = "PROGRAM -o FILE",
    .summary = "Change a program's format",
    .description = "Reads .json, .vasm, .py or .vk, and writes .json, .vasm or .py. A shape or\n"
                   "contract that is given is recorded; the contract only if the program meets it.",
    .example = "vliw convert perf_takehome.py -o kernel.vasm",
    .min_arguments = 1,
    .max_arguments = 1,
    .takes = TAKES_PROGRAM | TAKES_OUTPUT | TAKES_FORCE,
    .contract = "exact",
    .run = run,
};
