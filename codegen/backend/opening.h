// The search for constants that fills a program's first cycles. Until the first loads arrive,
// arithmetic has nothing to do but make constants, and it can make only those that follow from the
// few words that it knows. So this looks through all the constants that will ever be needed.
#ifndef VLIW_CODEGEN_BACKEND_OPENING_H
#define VLIW_CODEGEN_BACKEND_OPENING_H

#include "codegen/backend/constants.h"
#include "isa/machine.h"

// By then the first loads keep valu busy.
enum { OPENING_CYCLES = 4 };

typedef ARRAY(KnownWord) KnownWords;

typedef struct {
    KnownWords words;
    KnownWords vectors; // that hold their value in every lane
} KnownScratch;

void known_scratch_free(KnownScratch *known);

// Settles, cycle by cycle, how consts and broadcasts of consts are made, moves them to the front
// and adds their results to what is known. It needs what constants_derive needs, and the loads that
// are to start the real work must have HINT_OPENING.
void opening_fill(Ir *ir, const Machine *machine, KnownScratch *known);

#endif
