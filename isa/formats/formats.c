#include "isa/formats/formats.h"

static const struct {
    const char *extension;
    void (*print)(Text *text, const Program *program);
} formats[] = {
    [FORMAT_JSON] = {".json", program_print_json},
    [FORMAT_ASSEMBLY] = {".vasm", program_print_assembly},
    [FORMAT_PYTHON] = {".py", program_print_python},
    [FORMAT_SOURCE] = {".vk", NULL},
};

bool format_of_path(const char *path, Format *format, Error *error) {
    for (*format = 0; *format < COUNT_OF(formats); ++*format)
        if (path_has_extension(path, formats[*format].extension))
            return true;
    *format = FORMAT_JSON;
    return path_has_extension(path, ".txt") ||
           error_set(error, "%s: the name must end in .json, .vasm, .py, .vk or .txt", path);
}

bool format_of_output(const char *path, Format *format, Error *error) {
    for (*format = 0; *format < COUNT_OF(formats); ++*format)
        if (formats[*format].print && path_has_extension(path, formats[*format].extension))
            return true;
    return error_set(error, "cannot write %s: the name must end in .json, .vasm or .py", path);
}

bool program_parse(Program *program, const Source *source, Format format, const Machine *machine,
                   Error *error) {
    return format == FORMAT_ASSEMBLY ? program_parse_assembly(program, source, machine, error)
                                     : program_parse_json(program, source, machine, error);
}

bool program_check_size(const Program *program, size_t bytes, Error *error) {
    const struct {
        size_t count, limit;
        const char *things;
    } sizes[] = {
        {program->slots.count, MAX_SLOTS, "slots"},
        {program->bundles.count, MAX_BUNDLES, "bundles"},
        {bytes, MAX_PROGRAM_BYTES, "bytes"},
    };
    for (size_t i = 0; i < COUNT_OF(sizes); i++)
        if (sizes[i].count > sizes[i].limit)
            return error_raise(error, ERROR_LIMIT,
                               "the program has %s %s, and a file with more than %s cannot be read",
                               grouped(sizes[i].count).chars, sizes[i].things,
                               grouped(sizes[i].limit).chars);
    return true;
}

void program_print(Text *text, const Program *program, Format format) {
    // A text that grew to its size would take twice the pages.
    enum { USUAL_SLOT_BYTES = 40 };
    text_reserve(text, USUAL_SLOT_BYTES * program->slots.count);
    formats[format].print(text, program);
}
