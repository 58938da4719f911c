// What is reported of a program before and after it is packed.
#ifndef VLIW_PROGRAMS_PACK_FIGURES_H
#define VLIW_PROGRAMS_PACK_FIGURES_H

#include "sim/run.h"

typedef struct {
    uint64_t cycles;
    uint32_t scratch_words; // up to the last that is written
    uint64_t bound;         // that the slots which ran set on the target
    const char *binding;    // the name of that bound
} PackFigures;

// Takes a run from its start to its end on `machine`, which may be larger than the target.
PackFigures pack_figures(const Program *program, const Machine *machine, Run *run,
                         const Machine *target);

#endif
