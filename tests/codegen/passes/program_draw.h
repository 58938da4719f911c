// Seeded random programs, rich in the patterns that the passes look for.
#ifndef VLIW_TESTS_CODEGEN_PASSES_PROGRAM_DRAW_H
#define VLIW_TESTS_CODEGEN_PASSES_PROGRAM_DRAW_H

#include "isa/program.h"
#include "support/random.h"

// The first TABLE_WORDS of memory are seldom stored to.
enum { DRAWN_MEMORY_WORDS = 131, TABLE_WORDS = 48 };

// It ends and never faults. Its bundles may be overfull, and their slots overlap in every way.
void program_draw(Program *program, Random *random);

#endif
