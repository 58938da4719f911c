// Reading a take-home file, by running its KernelBuilder in a separate Python process.
//
// That process is told the shape and nothing else, and it and its children are gone before this
// returns. What it prints, a traceback included, goes to stderr. It is not a sandbox.
#ifndef VLIW_API_TAKEHOME_BUILDER_H
#define VLIW_API_TAKEHOME_BUILDER_H

#include "isa/program.h"

enum { DEFAULT_BUILDER_SECONDS = 120 };

// $VLIW_PYTHON, or python3.
const char *python_interpreter(void);

// Fills an empty program, which the caller frees even after a failure. A `seconds` of 0 means the
// default.
bool program_build_python(Program *program, const char *path, Shape shape, const Machine *machine,
                          unsigned seconds, Error *error);

#endif
