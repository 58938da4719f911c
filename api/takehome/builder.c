#include "api/takehome/builder.h"

#include "api/takehome/reply.h"
#include "isa/formats/formats.h"
#include "support/embed.h"
#include "support/process.h"

#include <limits.h>
#include <string.h>
#include <unistd.h>

extern const EmbeddedFile python_runner_files[]; // the runner's modules, and then runner.py

// Makes modules of the first three arguments, and runs the fourth. With -c the current folder would
// come first on the path, and shadow the runner's own imports.
static const char bootstrap[] =
    "import sys\n"
    "sys.path[:] = filter(None, sys.path)\n"
    "for name in '_bundles', '_lines', '_marks', '__main__':\n"
    "    module = sys.modules.setdefault(name, type(sys)(name))\n"
    "    exec(compile(sys.argv.pop(1), '<vliw>', 'exec'), vars(module))";

static const char *python_interpreter_or(const char *usual) {
    const char *chosen = getenv("VLIW_PYTHON");
    return chosen && *chosen ? chosen : usual && *usual ? usual : "python3";
}

const char *python_interpreter(void) {
    return python_interpreter_or(NULL);
}

static unsigned time_limit(const BuilderOptions *options) {
    return options->seconds ? options->seconds : DEFAULT_BUILDER_SECONDS;
}

static bool run_python(const char *path, const BuilderOptions *options, Text *reply,
                       ProcessResult *result, Error *error) {
    Shape shape = options->shape;
    char sizes[64];
    snprintf(sizes, sizeof sizes, "%u %u %u %u", shape.height, shape_layout(shape).nodes,
             shape.batch, shape.rounds);
    const char *arguments[] = {python_interpreter_or(options->python),
                               "-B",
                               "-c",
                               bootstrap,
                               python_runner_files[0].text,
                               python_runner_files[1].text,
                               options->wants_lines ? python_runner_files[2].text : "",
                               python_runner_files[3].text,
                               path,
                               sizes,
                               options->class_name ? options->class_name : "",
                               options->wants_lines ? "lines" : "",
                               NULL};
    ProcessRequest request = {.arguments = arguments,
                              .variable = "PYTHONHASHSEED=0", // sets of strings keep one order
                              .is_quiet = options->is_quiet,
                              .seconds = time_limit(options),
                              .max_bytes = MAX_PROGRAM_BYTES,
                              .monitor = options->monitor};
    if (process_run(&request, reply, result, error))
        return true;
    return error_raise(error, error->kind, "%s (VLIW_PYTHON names another interpreter)",
                       error->message);
}

// Sets the error for a reply that has no program.
static bool explain(const Reply *reply, ProcessResult result, const BuilderReport *report,
                    const BuilderOptions *options, Error *error) {
    if (result.end == PROCESS_STOPPED)
        return error_raise(error, ERROR_INTERRUPTED, "the builder was stopped");
    if (result.end == PROCESS_LATE) {
        error_raise(error, ERROR_TIMEOUT, "the builder did not finish in %u s",
                    time_limit(options));
        return error_remedy(error, "timeout", "allows it longer");
    }
    if (result.end == PROCESS_TOO_LONG)
        return error_raise(error, ERROR_BUILDER, "the builder's program is over %zu MB as JSON",
                           MAX_PROGRAM_BYTES / MEGABYTES(1));
    if (reply->failure) {
        error_raise(error, ERROR_BUILDER, "%s", reply->failure);
        bool has_choice = !report->class_name && report->other_classes.count;
        return has_choice && error_remedy(error, "builder", "chooses one");
    }
    if (result.signal)
        return error_raise(error, ERROR_BUILDER, "the builder was killed: %s",
                           strsignal(result.signal));
    if (result.status < 0)
        return error_raise(error, ERROR_BUILDER, "Python ended before the builder had finished");
    return error_raise(error, ERROR_BUILDER,
                       "Python exited with status %d before the builder had finished",
                       result.status);
}

static bool parse_reply(Program *program, const Reply *reply, const Machine *machine,
                        Error *error) {
    Source source = {"instrs as JSON", reply->program, strlen(reply->program)};
    if (program_parse_json(program, &source, machine, error)) {
        reply_add_origins(reply, program);
        return true;
    }
    error->path[0] = '\0'; // that is no file
    error->line = error->column = 0;
    return error_kind(error, ERROR_BUILDER);
}

static bool build_once(Program *program, BuilderReport *report, const char *path,
                       const Machine *machine, const BuilderOptions *options, Error *error) {
    Text text = {0};
    ProcessResult result;
    bool has_own_shape = false, ok = run_python(path, options, &text, &result, error);
    if (ok) {
        Reply reply = reply_read(&text, program, report);
        has_own_shape = program->has_shape;
        ok = reply.program ? parse_reply(program, &reply, machine, error)
                           : explain(&reply, result, report, options, error);
    }
    text_free(&text);
    // Bundles that were made for one shape may be built into a program for another.
    if (ok && !has_own_shape && !shape_equal(program->shape, options->shape))
        program->has_shape = program->assumes_start = false;
    return ok || error_prefix(error, "%s: ", path);
}

static void note_file(BuilderReport *report, const char *path) {
    char folder[PATH_MAX];
    Text whole = {0};
    if (*path != '/' && getcwd(folder, sizeof folder))
        text_printf(&whole, "%s/", folder);
    text_add(&whole, path);
    ARRAY_PUSH(report->files, arena_string(&report->arena, whole.chars, whole.length));
    text_free(&whole);
}

static bool build(Program *program, BuilderReport *report, const char *path, const Machine *machine,
                  const BuilderOptions *options, Error *error) {
    if (build_once(program, report, path, machine, options, error))
        return true;
    // A builder that sends its code elsewhere, as to a JIT compiler, may trip over the calls that
    // _marks.py adds. It then goes without lines.
    if (!options->wants_lines || !strstr(error->message, "__vliw_note__"))
        return false;
    BuilderOptions plain = *options;
    plain.wants_lines = false;
    report->files.count = report->other_classes.count = 0;
    note_file(report, path);
    return build_once(program, report, path, machine, &plain, error);
}

bool builder_read(Program *program, BuilderReport *report, const char *path, const Machine *machine,
                  const BuilderOptions *options, Error *error) {
    note_file(report, path);
    Source source;
    PythonKind kind = PYTHON_CODE;
    bool ok = source_read(&source, path, MAX_PROGRAM_BYTES, error) &&
              program_parse_python(program, &source, machine, &kind, error);
    source_free(&source);
    if (!ok)
        return false;
    const char *asked = options->class_name;
    if (kind == PYTHON_CODE)
        return build(program, report, path, machine, options, error);
    if (asked && (kind == PYTHON_LITERAL || strcmp(asked, "KernelBuilder") != 0))
        return error_raise(error, ERROR_BUILDER, "%s: it defines no %s", path, asked);
    if (kind == PYTHON_LITERAL)
        report->upstream_failure = "it holds only a list of bundles, and no KernelBuilder";
    return true;
}

void builder_report_free(BuilderReport *report) {
    ARRAY_FREE(report->other_classes);
    ARRAY_FREE(report->files);
    arena_free(&report->arena);
    *report = (BuilderReport){0};
}
