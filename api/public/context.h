// The settings of a context, in the forms that the rest of the library takes.
#ifndef VLIW_API_PUBLIC_CONTEXT_H
#define VLIW_API_PUBLIC_CONTEXT_H

#include "api/generate/generate.h"
#include "api/load.h"
#include "api/vliw.h"
#include "judge/score.h"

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
