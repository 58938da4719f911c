// Finds forms that are equal although the rules left them apart. A new form that agrees with one of
// the reference's on a few inputs is compared with it case by case, over the choices in which they
// differ. If it passes, it is replaced, so all that is built on it agrees again. Hardware
// equivalence checkers call this sweeping.
#ifndef VLIW_JUDGE_PROOF_FORMS_SWEEP_H
#define VLIW_JUDGE_PROOF_FORMS_SWEEP_H

#include "judge/proof/forms/sample.h"

// A flag shows one bit of each sample, so it needs more of them than a word does.
enum { WORD_SAMPLES = 4, FLAG_SAMPLES = 32 };

typedef struct {
    Forms *forms;
    Form known; // the forms below this are the reference's
    Sample samples[FLAG_SAMPLES];
    bool knows_flags;
    Pool signatures;
    uint64_t wasted; // on comparisons that failed
    uint32_t units;  // that the next comparison may take
    uint32_t cases_left;
} Sweep;

// Takes all the forms that there are now as the reference's. All zeros may be freed too.
void sweep_init(Sweep *sweep, Forms *forms);
void sweep_free(Sweep *sweep);

// An equal form that is built on the reference's, or the form itself.
Form sweep_match(Sweep *sweep, Form form);
// True only if they are equal on every input.
bool sweep_equal(Sweep *sweep, Form a, Form b);

#endif
