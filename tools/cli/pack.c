#include "api/pack/pack.h"
#include "isa/formats/formats.h"
#include "support/json.h"
#include "support/terminal.h"
#include "tools/cli/generation.h"

enum { DEFAULT_EFFORT = 40 };

static void print_figures(const char *title, const PackFigures *figures, const char *note) {
    printf("  %-8s%9s cycles; bound %s (%s); %s words of scratch%s\n", title,
           grouped(figures->cycles).chars, grouped(figures->bound).chars, figures->binding,
           grouped(figures->scratch_words).chars, note);
}

static void print_assumptions(const Invocation *invocation, const Kernel *kernel,
                              const Packed *packed) {
    Shape shape = kernel->workload->shape;
    if (packed->knows_header)
        printf("  assumes the header and zero indices of height %u, %u rounds, batch %u\n",
               shape.height, shape.rounds, shape.batch);
    else if (kernel->workload->is_tree_walk && !flag_value(invocation, "memory"))
        printf("  assumes nothing of memory, since it is no correct tree walk of height %u, %u "
               "rounds, batch %u\n",
               shape.height, shape.rounds, shape.batch);
}

static void print_report(const Invocation *invocation, const Kernel *kernel, const Packed *packed) {
    Style style = terminal_style(stdout);
    printf("%s: %s%s cycles%s, ", invocation->output, style.bold,
           grouped(packed->after.cycles).chars, style.reset);
    if (packed->keeps_original)
        printf("unchanged, as nothing faster was found");
    else
        printf("%.1fx as fast",
               (double)packed->before.cycles / (double)MAX(packed->after.cycles, 1));
    printf(" (contract: %s)\n", contract_names[invocation->score.contract]);
    print_figures("before", &packed->before,
                  packed->original_fits ? "" : "; too large for the machine");
    print_figures("after", &packed->after, packed->is_unrolled ? "; loops unrolled" : "");
    if (packed->keeps_original)
        return;
    printf("  ends as the original does on %u input%s\n", packed->inputs,
           packed->inputs == 1 ? "" : "s");
    print_assumptions(invocation, kernel, packed);
}

static void print_json(const Invocation *invocation, const Packed *packed) {
    Json *json = json_to_stream(stdout);
    json_open_object(json, NULL);
    json_integer(json, "before", (int64_t)packed->before.cycles);
    json_integer(json, "cycles", (int64_t)packed->after.cycles);
    json_integer(json, "bound", (int64_t)packed->after.bound);
    json_string(json, "binding", packed->after.binding);
    json_string(json, "contract", contract_names[invocation->score.contract]);
    json_integer(json, "scratch_words", packed->after.scratch_words);
    json_bool(json, "changed", !packed->keeps_original);
    json_bool(json, "unrolled", packed->is_unrolled);
    json_bool(json, "assumes_header", packed->knows_header && !packed->keeps_original);
    json_close_object(json);
    json_finish(json);
}

static bool read_options(const Invocation *invocation, Image *image, PackOptions *options,
                         Error *error) {
    options->contract = invocation->score.contract;
    options->max_cycles = invocation->score.max_cycles;
    options->keeps_loops = flag_value(invocation, "keep-loops");
    options->flow.search.effort = (uint64_t)DEFAULT_EFFORT * EFFORT_UNIT;
    if (!invocation_search(invocation, &options->flow.search, error) ||
        !invocation_passes(invocation, &options->flow.passes, error))
        return false;
    options->flow.passes.skip |= (PassSet)options->keeps_loops << PASS_UNROLL;
    const char *path = flag_value(invocation, "memory");
    if (!path)
        return true;
    if (options->contract != CONTRACT_EXACT)
        return error_set(error, "a --memory image has no regions for a weaker --contract to drop");
    if (!image_read(image, path, error))
        return false;
    ARRAY_RESERVE(*image, 1); // an empty image is an image too
    options->image = image->items;
    options->image_words = (uint32_t)image->count;
    return true;
}

static Status pack_and_write(const Invocation *invocation, const Kernel *kernel,
                             const PackOptions *options, Packed *packed) {
    Error error;
    PackResult result = pack_kernel(kernel, options, packed, &error);
    fputs(text_string(options->flow.passes.dump_text), stderr);
    if (result != PACK_DONE) {
        fail_with("%s: %s", invocation->arguments[0], error.message);
        return result == PACK_FAULTED ? STATUS_WRONG : STATUS_USAGE;
    }
    const Program *program = packed->keeps_original ? &kernel->program : &packed->program;
    if (!program_write(program, invocation->output, invocation->force, &error))
        return fail(&error);
    if (invocation->json)
        print_json(invocation, packed);
    else
        print_report(invocation, kernel, packed);
    return STATUS_OK;
}

static Status pack_loaded(const Invocation *invocation, const Kernel *kernel) {
    Error error;
    Text dump = {0};
    Image image = {0};
    Packed packed = {0};
    PackOptions options = {.flow.passes.dump_text = &dump};
    Status status = read_options(invocation, &image, &options, &error)
                        ? pack_and_write(invocation, kernel, &options, &packed)
                        : fail(&error);
    program_free(&packed.program);
    ARRAY_FREE(image);
    text_free(&dump);
    return status;
}

static Status pack(const Invocation *invocation) {
    Error error;
    if (!invocation->output)
        return fail_with("pack needs -o FILE");
    if (!program_can_write(invocation->output, invocation->force, &error))
        return fail(&error);
    return with_kernel(invocation, pack_loaded);
}

static const Flag flags[] = {
    {"memory", "FILE", "check on this memory image, for a program that is no tree walk"},
    {"keep-loops", NULL, "do not unroll loops, even if that would be faster"},
    {"effort", "N", "place about N million operations in the search (default 40)"},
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
                   "--contract needs. It is checked before it is written, and is never slower.",
    .example = "vliw pack perf_takehome.py -o packed.py",
    .min_arguments = 1,
    .max_arguments = 1,
    .takes =
        TAKES_PROGRAM | TAKES_MAX_CYCLES | TAKES_JOBS | TAKES_JSON | TAKES_OUTPUT | TAKES_FORCE,
    .contract = CONTRACT_EXACT,
    .flags = flags,
    .run = pack,
};
