// Generating a tree-walk kernel: plan it, compile it, and score it before anyone sees it.
#ifndef VLIW_API_GENERATE_GENERATE_H
#define VLIW_API_GENERATE_GENERATE_H

#include "api/settings.h"

// Of batch x rounds. Kernels are straight-line code, so their size grows with it.
enum { MAX_WALKER_ROUNDS = 1 << 20 };

#define GENERATE_SEARCH ((SearchOptions){.effort = UINT64_C(60) * EFFORT_UNIT})

typedef struct {
    Program program;
    Plan plan; // with every choice made
    WorkBound bound;
    uint64_t cycles;
} Generated;

bool generate_accepts(Shape shape, Error *error);

// The same arguments give the same kernel, whatever `search->jobs` is. Threads may call it at once.
// After a success the caller frees the program.
bool generate_kernel(Generated *generated, const Target *target, const Plan *given,
                     const SearchOptions *search, Error *error);
// The same, for a caller that will score it itself.
bool generate_unscored(Generated *generated, const Target *target, const Plan *given,
                       const SearchOptions *search, Error *error);

#endif
