// The search for an input on which two forms differ.
//
// A fault that random inputs miss hides behind something that only one side has: a comparison that
// seldom holds, one entry of a table, a word that is seldom zero. So each trial starts from a
// random input, and sets one or two of those on purpose.
#ifndef VLIW_JUDGE_PROOF_FORMS_SEARCH_H
#define VLIW_JUDGE_PROOF_FORMS_SEARCH_H

#include "judge/proof/forms/solve.h"

// That `a` and `b` differ while all the flags are 1.
typedef struct {
    Form a, b;
    const Form *flags;
    size_t flag_count;
    Form known; // the reference has the forms below this, so they are less suspect
} Goal;

// Leaves such an input in the sample, or returns false after that many trials.
bool search_goal(Sample *sample, Random *random, const Goal *goal, uint32_t trials);

#endif
