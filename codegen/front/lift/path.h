// Runs a program on what is known before its input is, to see whether that fixes its path.
#ifndef VLIW_CODEGEN_FRONT_LIFT_PATH_H
#define VLIW_CODEGEN_FRONT_LIFT_PATH_H

#include "codegen/passes/passes.h"

enum { MAX_UNROLLED_SLOTS = 1 << 19 };

typedef ARRAY(uint32_t) Path; // of pcs

// False if a jump depends on the input, or the path is too long, meets a malformed bundle, or meets
// no conditional or indirect jump. Free the path even then.
bool path_find(Path *path, const Program *program, const Machine *machine,
               const MemoryFacts *memory);

#endif
