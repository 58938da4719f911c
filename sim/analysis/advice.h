// The advice that follows from the bounds alone, each with the most that it could save. It is quick
// to find and needs no compiler, so it serves the viewer and programs that cannot be packed.
// api/advice/ has the advice that is tried out.
#ifndef VLIW_SIM_ANALYSIS_ADVICE_H
#define VLIW_SIM_ANALYSIS_ADVICE_H

#include "sim/analysis/analysis.h"

typedef struct {
    uint64_t worth; // at most this many cycles, once the advice before it has been taken
    char text[240];
} Advice;
typedef ARRAY(Advice) AdviceList;

// Release with ARRAY_FREE.
AdviceList advice_from_bounds(const Analysis *analysis, const Recording *recording);

// Whether any bundle ran more than once.
bool profile_has_loop(const Profile *profile);
// What to do about fetch stalls, and about idle slots that no better schedule can fill.
const char *advice_on_stalls(bool has_loop);
const char *advice_on_chains(bool has_loop);

#endif
