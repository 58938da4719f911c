// Programs as files. A reader fills an empty program, which the caller frees even after a failure.
// It needs the machine only to know where negative scratch addresses wrap to.
#ifndef VLIW_ISA_FORMATS_FORMATS_H
#define VLIW_ISA_FORMATS_FORMATS_H

#include "isa/program.h"
#include "support/file.h"

#define MAX_PROGRAM_BYTES MEGABYTES(512)

typedef enum { FORMAT_JSON, FORMAT_ASSEMBLY, FORMAT_PYTHON, FORMAT_SOURCE } Format;

// By the extension. A .txt file is read as a .json file is.
bool format_of_path(const char *path, Format *format, Error *error);
// The same, for the formats that program_print takes.
bool format_of_output(const char *path, Format *format, Error *error);

// FORMAT_JSON, which takes a Python literal too, or FORMAT_ASSEMBLY.
bool program_parse(Program *program, const Source *source, Format format, const Machine *machine,
                   Error *error);
void program_print(Text *text, const Program *program, Format format);
// Whether the program, printed in that many bytes, is within what the readers take.
bool program_check_size(const Program *program, size_t bytes, Error *error);

// JSON, or else a Python literal.
bool program_parse_json(Program *program, const Source *source, const Machine *machine,
                        Error *error);
bool program_parse_assembly(Program *program, const Source *source, const Machine *machine,
                            Error *error);
// Each slot's origin is its own line, unless the file's tags name the lines of another.
bool program_parse_assembly_with_lines(Program *program, const Source *source,
                                       const Machine *machine, Error *error);

typedef enum {
    PYTHON_LITERAL, // the list of bundles, alone or after `NAME =`
    PYTHON_WRITTEN, // by program_print_python, and not edited since
    PYTHON_CODE,    // anything else, which only Python can read; the program stays empty
} PythonKind;
bool program_parse_python(Program *program, const Source *source, const Machine *machine,
                          PythonKind *kind, Error *error);

void slot_print_json(Text *text, const Program *program, const Slot *slot);
void program_print_json(Text *text, const Program *program);
void program_print_assembly(Text *text, const Program *program);
void program_print_python(Text *text, const Program *program);
// Whether the text came from program_print_python and has not been edited since.
bool python_is_ours(const char *text);

// A memory image: a JSON array of words.
typedef ARRAY(uint32_t) Image;
bool image_parse(Image *image, const Source *source, Error *error);

#endif
