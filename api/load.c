#include "api/load.h"

#include "api/load_source.h"
#include "api/takehome/builder.h"
#include "isa/formats/formats.h"
#include "judge/workloads/walk.h"

LoadOptions load_defaults(void) {
    return (LoadOptions){.machine = machine_default(), .shape = SCORED_SHAPE};
}

static bool read_program(Program *program, const char *path, Format format,
                         const LoadOptions *options, Error *error) {
    const Machine *machine = &options->machine;
    if (format == FORMAT_PYTHON)
        return program_build_python(program, path, options->shape, machine,
                                    options->builder_seconds, error);
    Source source;
    bool ok = source_read(&source, path, MAX_PROGRAM_BYTES, error) &&
              (format == FORMAT_JSON ? program_parse_json(program, &source, machine, error)
                                     : program_parse_assembly(program, &source, machine, error));
    source_free(&source);
    return ok;
}

// What the options give, and otherwise what the program was made for.
static Shape settle_shape(const Program *program, const LoadOptions *options) {
    Shape shape = program->has_shape ? program->shape : options->shape;
    if (options->given & GIVEN_HEIGHT)
        shape.height = options->shape.height;
    if (options->given & GIVEN_ROUNDS)
        shape.rounds = options->shape.rounds;
    if (options->given & GIVEN_BATCH)
        shape.batch = options->shape.batch;
    return shape;
}

static bool load_walk(Kernel *kernel, const char *path, Format format, const LoadOptions *options,
                      Error *error) {
    if (options->define_count)
        return error_set(error, "%s: only a .vk source has parameters to set", path);
    if (!shape_check(options->shape, error) ||
        !read_program(&kernel->program, path, format, options, error))
        return false;
    kernel->workload = walk_workload(settle_shape(&kernel->program, options));
    return true;
}

bool kernel_load(Kernel *kernel, const char *path, const LoadOptions *options, Error *error) {
    *kernel = (Kernel){.machine = options->machine};
    Format format;
    bool ok = format_of_path(path, &format, error) &&
              (format == FORMAT_SOURCE ? source_kernel_load(kernel, path, options, NULL, error)
                                       : load_walk(kernel, path, format, options, error));
    if (!ok)
        kernel_free(kernel);
    return ok;
}
