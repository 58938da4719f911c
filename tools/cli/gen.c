#include "api/load_source.h"
#include "isa/formats/formats.h"
#include "tools/cli/generation.h"

#include <string.h>

static Status compile_source(const Invocation *invocation, const SearchOptions *search) {
    const char *path = invocation->arguments[0];
    if (!path_has_extension(path, ".vk"))
        return fail_with("%s: gen compiles .vk sources; name the output with -o", path);
    if (flag_value(invocation, "plan") || flag_value(invocation, "show-plan"))
        return fail_with("plans are for the tree-walk kernel, not for a source");
    Text dumped = {0};
    FlowOptions options = {.search = *search, .passes.dump_text = &dumped};
    Contract contract = invocation->score.contract;
    Kernel kernel = {0};
    uint64_t cycles;
    Error error;
    bool ok = invocation_passes(invocation, &options.passes, &error) &&
              source_kernel_load(&kernel, path, &invocation->load, &options, &error) &&
              score_verify(&kernel.program, &kernel.machine, kernel.workload, contract, &cycles,
                           &error) &&
              write_kernel(invocation, &kernel.program, &error);
    fputs(text_string(&dumped), invocation->json ? stderr : stdout);
    if (ok)
        report_kernel(invocation, cycles, NULL);
    text_free(&dumped);
    kernel_free(&kernel);
    return ok ? STATUS_OK : fail(&error);
}

static Status generate_walk(const Invocation *invocation, const SearchOptions *search) {
    if (flag_value(invocation, "dump") || flag_value(invocation, "skip") ||
        invocation->defines.count)
        return fail_with("--dump, --skip and -D are for a .vk source");
    Target target = invocation_target(invocation);
    Plan plan;
    Generated generated;
    Error error;
    if (!invocation_plan(invocation, &plan, &error) ||
        !generate_kernel(&generated, &target, &plan, search, &error))
        return fail(&error);
    bool is_written = write_kernel(invocation, &generated.program, &error);
    if (is_written)
        report_kernel(invocation, generated.cycles, &generated);
    program_free(&generated.program);
    return is_written ? STATUS_OK : fail(&error);
}

static Status gen(const Invocation *invocation) {
    SearchOptions search = invocation->argument_count ? DEFAULT_SEARCH : GENERATE_SEARCH;
    Error error;
    if (!invocation_search(invocation, &search, &error) ||
        (invocation->output && !program_can_write(invocation->output, invocation->force, &error)))
        return fail(&error);
    return (invocation->argument_count ? compile_source : generate_walk)(invocation, &search);
}

const Command gen_command = {
    .name = "gen",
    .arguments = "[SOURCE.vk] [-o FILE]",
    .summary = "Generate the tree-walk kernel for a shape and a machine, or compile a source",
    .description =
        "The kernel is scored before it is written. The same flags give the same kernel.",
    .example = "vliw gen --contract values -o perf_takehome.py\n"
               "vliw gen --height 12 --batch 1000 --show-plan\n"
               "vliw gen score.vk -D candidates=64 -o score.vasm",
    .max_arguments = 1,
    .takes = TAKES_SHAPE | TAKES_MACHINE | TAKES_CONTRACT | TAKES_DEFINES | TAKES_SEED |
             TAKES_JOBS | TAKES_JSON | TAKES_OUTPUT | TAKES_FORCE,
    .contract = CONTRACT_EXACT,
    .flags =
        (const Flag[]){
            GENERATION_FLAGS,
            {"dump", "PASSES", "print a source's code after these passes, or after all"},
            {"skip", "PASSES", "compile a source without these passes"},
            {0},
        },
    .run = gen,
};
