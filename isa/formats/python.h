// The fixed text of a written Python file, on which its reader and writer must agree. Files that
// were released with this text must stay readable.
#ifndef VLIW_ISA_FORMATS_PYTHON_H
#define VLIW_ISA_FORMATS_PYTHON_H

#include "isa/program.h"

// The first line signs the rest, so that later edits show.
#define PYTHON_SIGNATURE "# Written by vliw, checksum %08x"
enum { SIGNATURE_LENGTH = sizeof PYTHON_SIGNATURE + 3 };

#define PYTHON_CONTRACT "Contract: " // the last comment
#define PYTHON_CLASS                                                                               \
    "import json\n"                                                                                \
    "from types import SimpleNamespace\n\n\n"                                                      \
    "class KernelBuilder:\n"
#define PYTHON_DIRECTIVE "        "
#define PYTHON_DIRECTIVES_START "    vliw_directives = [\n"
#define PYTHON_DIRECTIVES_END "    ]\n\n"
#define PYTHON_METHODS                                                                             \
    "    def __init__(self):\n"                                                                    \
    "        self.instrs = []\n\n"                                                                 \
    "    def debug_info(self):\n"                                                                  \
    "        return SimpleNamespace(scratch_map=SCRATCH_MAP)\n\n"                                  \
    "    def build_kernel(self, forest_height, n_nodes, batch_size, rounds):\n"
#define PYTHON_SHAPE_TEST "        if (forest_height, rounds, batch_size) != ("
#define PYTHON_NAMES_START "        self.instrs = list(INSTRS)\n\n\nSCRATCH_MAP = {\n"
#define PYTHON_NAMES_END "}\n\nINSTRS = "

// What follows PYTHON_SHAPE_TEST.
void python_print_refusal(Text *text, Shape shape);
// Adds `[{"alu": [("+", 2, 0, 1)]}, ...]`.
void python_print_bundles(Text *text, const Program *program);

#endif
