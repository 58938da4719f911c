// What each step of packing is called in advice, which depends on what it turns out to do.
#ifndef VLIW_API_ADVICE_WORDING_H
#define VLIW_API_ADVICE_WORDING_H

#include "api/advice/footprint.h"
#include "api/pack/steps.h"

typedef struct {
    const char *for_order; // if it saves cycles with much the same work
    // If it removes work of that kind. Null where that could only be a side effect.
    const char *for_work[WORK_KIND_COUNT];
} StepWording;

StepWording step_wording(PackStep step, bool has_records);

#endif
