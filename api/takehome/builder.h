// Reading a take-home file, by running its KernelBuilder in a separate Python process.
//
// That process is told the shape and nothing else, and it and its children are gone before this
// returns. What it prints, a traceback included, goes to stderr. It is not a sandbox.
#ifndef VLIW_API_TAKEHOME_BUILDER_H
#define VLIW_API_TAKEHOME_BUILDER_H

#include "isa/program.h"
#include "support/monitor.h"

enum { DEFAULT_BUILDER_SECONDS = 120 };

typedef struct {
    Shape shape;            // what build_kernel is asked for
    unsigned seconds;       // 0 for the default
    const char *class_name; // null for KernelBuilder, or else the file's only builder
    const char *python;     // in place of python3, or null; VLIW_PYTHON still comes first
    bool wants_lines;       // the Python line behind each slot, which slows the builder
    bool is_quiet;          // what it prints is thrown away
    Monitor monitor;
} BuilderOptions;

typedef ARRAY(const char *) NameList;

// What was learnt in reading a file. All zeros says nothing.
typedef struct {
    const char *class_name; // the one that was used; null if Python was not run
    NameList other_classes; // the file's other builders
    bool drew_random;       // from the `random` module, whose state is fixed
    // Why upstream's tests would fail whatever the program computes, or null. It is a clause:
    // "its KernelBuilder has no debug_info".
    const char *upstream_failure;
    // Absolute paths: the file itself, then what the build imported or read. Python's own files and
    // those that the builder also wrote are left out.
    NameList files;
    Arena arena;
} BuilderReport;

// Reads a .py file. One that holds only a literal, or that we wrote, is not run, and the latter
// keeps its own shape whatever the options say. Fills an empty program and an empty report, which
// the caller frees even after a failure. The user's code fails with ERROR_BUILDER or ERROR_TIMEOUT.
bool builder_read(Program *program, BuilderReport *report, const char *path, const Machine *machine,
                  const BuilderOptions *options, Error *error);
void builder_report_free(BuilderReport *report);

// Gives the slots their lines, from what Finder.origins in _lines.py returns.
void builder_set_origins(Program *program, const uint32_t *numbers, size_t count);

// $VLIW_PYTHON, or python3.
const char *python_interpreter(void);

#endif
