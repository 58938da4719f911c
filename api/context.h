// The settings of a context, in the forms that the rest of the library takes.
#ifndef VLIW_API_CONTEXT_H
#define VLIW_API_CONTEXT_H

#include "api/vliw.h"
#include "programs/generate/generate.h"
#include "programs/load.h"
#include "programs/score.h"

struct VliwContext {
    LoadOptions load;
    ScoreOptions score;
    SearchOptions search;
    bool has_seed;
    ARRAY(Define) defines;
    Arena names; // of the defines
    Error error;
};

#endif
