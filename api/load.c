#include "api/load.h"

#include "api/load_source.h"
#include "api/report.h"
#include "judge/workloads/source.h"
#include "judge/workloads/walk.h"

// What the settings give, and otherwise what the program was made for.
static Shape settle_shape(const Program *program, const Settings *settings) {
    Shape shape = program->has_shape ? program->shape : settings->shape;
    if (settings->given & GIVEN(HEIGHT))
        shape.height = settings->shape.height;
    if (settings->given & GIVEN(ROUNDS))
        shape.rounds = settings->shape.rounds;
    if (settings->given & GIVEN(BATCH))
        shape.batch = settings->shape.batch;
    return shape;
}

Loaded loaded_start(const char *name, const Settings *settings) {
    return (Loaded){.kernel.machine = settings->machine,
                    .name = memory_copy(name, strlen(name) + 1, 1),
                    .has_reference = settings->given & GIVEN(REFERENCE)};
}

static bool loaded_finish(Loaded *loaded, bool is_loaded) {
    if (!is_loaded)
        loaded_free(loaded);
    return is_loaded;
}

// For a program that did not come from a source.
static bool add_workload(Loaded *loaded, const Settings *settings, Error *error) {
    Kernel *kernel = &loaded->kernel;
    if (loaded->has_reference)
        kernel->workload = source_parse(&settings->reference, settings, error);
    else if (settings->define_count)
        error_set(error, "%s: only a .vk source has parameters to set", loaded->name);
    else
        kernel->workload = walk_workload(settle_shape(&kernel->program, settings));
    return kernel->workload;
}

// A source that is judged by another must keep its arrays where that one does.
static bool check_same_layout(const Workload *own, const Workload *reference, Error *error) {
    for (const Region *a = own->regions; a < own->regions + own->region_count; a++)
        for (const Region *b = reference->regions; b < reference->regions + reference->region_count;
             b++)
            if (strcmp(a->name, b->name) == 0 && (a->start != b->start || a->length != b->length))
                return error_set(
                    error, "%s has `%s` in %u words from address %u, but %s in %u from %u",
                    own->name, a->name, a->length, a->start, reference->name, b->length, b->start);
    return own->memory_words <= reference->memory_words ||
           error_set(error, "%s needs %u words of memory, but %s has only %u", own->name,
                     own->memory_words, reference->name, reference->memory_words);
}

static bool compile(Loaded *loaded, const Source *source, const Settings *settings, Error *error) {
    Kernel *kernel = &loaded->kernel;
    FlowOptions options = {.search = DEFAULT_SEARCH, .passes.remarks = &loaded->remarks};
    options.search.jobs = settings->jobs;
    options.search.monitor = settings->monitor;
    if (!source_compile(kernel, source, settings, &options, error))
        return false;
    if (!loaded->has_reference)
        return true;
    Workload *own = kernel->workload;
    bool is_ready =
        add_workload(loaded, settings, error) && check_same_layout(own, kernel->workload, error);
    workload_free(own);
    return is_ready;
}

bool load_text(Loaded *loaded, const Source *source, Format format, const Settings *settings,
               Error *error) {
    *loaded = loaded_start(source->path, settings);
    if (format == FORMAT_SOURCE)
        return loaded_finish(loaded, compile(loaded, source, settings, error));
    Program *program = &loaded->kernel.program;
    bool is_read =
        format == FORMAT_ASSEMBLY && settings->wants_lines
            ? program_parse_assembly_with_lines(program, source, &settings->machine, error)
            : program_parse(program, source, format, &settings->machine, error);
    return loaded_finish(loaded, is_read && add_workload(loaded, settings, error));
}

bool load_program(Loaded *loaded, Program *program, const char *name, const Settings *settings,
                  Error *error) {
    *loaded = loaded_start(name, settings);
    loaded->kernel.program = *program;
    *program = (Program){0};
    return loaded_finish(loaded, add_workload(loaded, settings, error));
}

// As its build_kernel would, if it were run.
static bool check_written_shape(const Loaded *loaded, const Settings *settings, Error *error) {
    const Program *program = &loaded->kernel.program;
    if (!program->has_shape || shape_equal(program->shape, settle_shape(program, settings)))
        return true;
    Text shape = {0};
    shape_format(&shape, program->shape);
    error_set(error, "%s: this kernel is for %s", loaded->name, shape.chars);
    text_free(&shape);
    return false;
}

static BuilderOptions builder_options(const Settings *settings) {
    return (BuilderOptions){.shape = settings->shape,
                            .seconds = settings->builder_seconds,
                            .class_name = settings->builder,
                            .python = settings->python,
                            .wants_lines = settings->wants_lines,
                            .monitor = settings->monitor};
}

static bool load_python(Loaded *loaded, const char *path, const Settings *settings, Error *error) {
    *loaded = loaded_start(path, settings);
    BuilderOptions options = builder_options(settings);
    bool is_built = builder_read(&loaded->kernel.program, &loaded->builder, path,
                                 &settings->machine, &options, error);
    ARRAY_EACH (const char *const, file, loaded->builder.files)
        settings_note_input(settings, *file);
    return loaded_finish(loaded, is_built && check_written_shape(loaded, settings, error) &&
                                     add_workload(loaded, settings, error));
}

size_t load_max_bytes(Format format) {
    return format == FORMAT_SOURCE ? MAX_SOURCE_BYTES : MAX_PROGRAM_BYTES;
}

bool load_read(Source *source, const char *path, Format format, const Settings *settings,
               Error *error) {
    settings_note_input(settings, path);
    return source_read(source, path, load_max_bytes(format), error);
}

bool load_file(Loaded *loaded, const char *path, const Settings *settings, Error *error) {
    Format format;
    if (!format_of_path(path, &format, error))
        return false;
    if (format == FORMAT_PYTHON)
        return load_python(loaded, path, settings, error);
    Source source;
    bool is_loaded = load_read(&source, path, format, settings, error) &&
                     load_text(loaded, &source, format, settings, error);
    source_free(&source);
    return is_loaded;
}

static bool have_same_slots(const Program *a, const Program *b) {
    if (a->slots.count != b->slots.count || a->bundles.count != b->bundles.count)
        return false;
    for (size_t pc = 0; pc < a->bundles.count; pc++)
        if (a->bundles.items[pc].slot_count != b->bundles.items[pc].slot_count)
            return false;
    for (size_t i = 0; i < a->slots.count; i++) {
        const Slot *one = &a->slots.items[i], *other = &b->slots.items[i];
        bool has_text = one->op == OP_NOTE || one->op == OP_INVALID; // numbered among all strings
        if (one->op != other->op || one->engine != other->engine ||
            (!has_text && memcmp(one->operands, other->operands, sizeof one->operands) != 0))
            return false;
    }
    return true;
}

static bool read_with_lines(Program *program, const Loaded *loaded, const Settings *settings) {
    const Machine *machine = &loaded->kernel.machine;
    Error ignored;
    if (loaded->builder.class_name) {
        BuilderOptions options = builder_options(settings);
        options.wants_lines = options.is_quiet = true;
        BuilderReport report = {0};
        bool is_built = builder_read(program, &report, loaded->name, machine, &options, &ignored);
        builder_report_free(&report);
        return is_built;
    }
    Source source = {0};
    bool is_read = path_has_extension(loaded->name, ".vasm") && file_has_contents(loaded->name) &&
                   source_read(&source, loaded->name, MAX_PROGRAM_BYTES, &ignored) &&
                   program_parse_assembly_with_lines(program, &source, machine, &ignored);
    source_free(&source);
    return is_read;
}

void load_lines(Loaded *loaded, const Settings *settings) {
    Program again = {0}, *program = &loaded->kernel.program;
    if (!settings->wants_lines && read_with_lines(&again, loaded, settings) &&
        have_same_slots(&again, program)) {
        Program first = *program;
        *program = again;
        again = first;
    }
    program_free(&again);
}

void loaded_free(Loaded *loaded) {
    kernel_free(&loaded->kernel);
    builder_report_free(&loaded->builder);
    ARRAY_FREE(loaded->remarks);
    memory_free(loaded->name);
    *loaded = (Loaded){0};
}

Contract loaded_contract(const Loaded *loaded, const Settings *settings) {
    const Program *program = &loaded->kernel.program;
    bool claims = program->has_contract && !loaded->has_reference;
    return settings_contract(settings, claims ? program->contract : CONTRACT_VALUES);
}

void loaded_format_shape(Text *text, const Loaded *loaded) {
    const Workload *workload = loaded->kernel.workload;
    if (!workload->is_tree_walk || shape_equal(workload->shape, SCORED_SHAPE))
        return;
    text_add(text, " for ");
    shape_format(text, workload->shape);
}

void loaded_notes(Text *text, const Loaded *loaded) {
    const BuilderReport *builder = &loaded->builder;
    if (builder->other_classes.count) {
        text_printf(text, "%s: built with %s; it also has", loaded->name, builder->class_name);
        for (size_t i = 0; i < builder->other_classes.count; i++)
            text_printf(text, "%s %s", i ? "," : "", builder->other_classes.items[i]);
        text_add_char(text, '\n');
    }
    if (builder->drew_random)
        text_printf(text,
                    "%s: the builder drew from `random`, whose state is fixed here; the "
                    "take-home's tests may get another program\n",
                    loaded->name);
}

bool loaded_accepts_image(const Loaded *loaded, const uint32_t *words, size_t count, Error *error) {
    const Program *program = &loaded->kernel.program;
    if (!program->assumes_start)
        return true;
    Layout layout = shape_layout(program->shape);
    uint32_t header[HEADER_WORDS];
    shape_header(program->shape, header);
    Text reason = {0};
    for (uint32_t at = 0; at < MIN(count, HEADER_WORDS) && !reason.length; at++)
        if (words[at] != header[at])
            text_printf(&reason, "word %u of the header is %u, not %u", at, words[at], header[at]);
    if (count < layout.words && !reason.length)
        text_printf(&reason, "memory has %zu words, not %u", count, layout.words);
    for (uint32_t at = layout.indices; at < layout.values && !reason.length; at++)
        if (words[at])
            text_printf(&reason, "the index of walker %u (address %u) is %u, not 0",
                        at - layout.indices, at, words[at]);
    if (!reason.length)
        return true;
    Text shape = {0};
    shape_format(&shape, program->shape);
    error_set(error, "%s assumes the header and zero indices of %s, but %s", loaded->name,
              shape.chars, reason.chars);
    text_free(&shape);
    text_free(&reason);
    return false;
}
