// The program, packed up to each step in turn, exactly as the pack job would.
#ifndef VLIW_API_ADVICE_TRIALS_H
#define VLIW_API_ADVICE_TRIALS_H

#include "api/advice/advice.h"

typedef struct {
    bool is_made; // false if the step has nothing to work on here, or failed
    Plan plan;
    uint64_t start_cycles; // what pack reports of the original
    uint64_t cycles;       // and of its result, which is the original if that is no slower
    Footprint footprint;   // of the step's own program, even so
} StepTrial;

typedef struct {
    PackOrder order;
    PackStep last_tried; // PACK_SEARCH, unless the program is too large for the later steps
    Footprint original;
    StepTrial steps[PACK_STEP_COUNT];
} StepTrials;

// False, with the last step's error, if no step could be made. Free them whatever the result.
bool step_trials_make(StepTrials *trials, const AdviceSubject *subject, const Sites *sites,
                      const Settings *settings, Error *error);
void step_trials_free(StepTrials *trials);

#endif
