// What is reported of a program before and after it is packed.
#ifndef VLIW_API_PACK_FIGURES_H
#define VLIW_API_PACK_FIGURES_H

#include "sim/analysis/recording.h"

typedef struct {
    uint64_t cycles;
    uint32_t scratch_words; // up to the last that is used
    uint64_t bound;         // that the slots which ran set on the target
    const char *binding;    // the name of that bound
} PackFigures;

// The trial's machine may be larger than the target.
PackFigures pack_figures(const Trial *trial, const Machine *target);

#endif
