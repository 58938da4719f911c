// The least that packing can do: move a program's own slots into fuller bundles. Every slot keeps
// its engine and its scratch addresses, and none moves across a jump. Only pauses and debug slots
// are dropped.
#ifndef VLIW_API_PACK_REORDER_H
#define VLIW_API_PACK_REORDER_H

#include "codegen/backend/backend.h"

// Fills an empty program. The original's bundles may be overfull, but fails with ERROR_NO_FIT if
// any is otherwise unfit for the machine, or jumps indirectly.
bool reorder_program(Program *program, const Program *original, const Machine *machine,
                     const SearchOptions *search, Error *error);

#endif
