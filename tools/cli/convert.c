#include "isa/formats/formats.h"
#include "tools/cli/command.h"

static Status convert(const Invocation *invocation) {
    if (!invocation->output)
        return fail_with("convert needs -o FILE");
    Error error;
    Kernel kernel;
    if (!program_can_write(invocation->output, invocation->force, &error) ||
        !kernel_load(&kernel, invocation->arguments[0], &invocation->load, &error))
        return fail(&error);
    Program *program = &kernel.program;
    if (kernel.workload->is_tree_walk && invocation->load.given & GIVEN_SHAPE) {
        program->has_shape = true;
        program->shape = kernel.workload->shape;
    }
    if (invocation->load.given & GIVEN_CONTRACT) {
        program->has_contract = true;
        program->contract = invocation->load.contract;
    }
    bool ok = program_write(program, invocation->output, invocation->force, &error);
    kernel_free(&kernel);
    return ok ? STATUS_OK : fail(&error);
}

const Command convert_command = {
    .name = "convert",
    .arguments = "PROGRAM -o FILE",
    .summary = "Change a program's format",
    .description = "Reads .json, .vasm, .py or .vk, and writes .json, .vasm or .py. A shape or\n"
                   "contract that is given is recorded, where the format has room for it.",
    .example = "vliw convert perf_takehome.py -o kernel.vasm",
    .min_arguments = 1,
    .max_arguments = 1,
    .takes = TAKES_PROGRAM | TAKES_OUTPUT | TAKES_FORCE,
    .contract = CONTRACT_EXACT,
    .run = convert,
};
