// Changes an input so that a form takes a wanted value.
//
// It picks one input word under the form, and finds the forms through which all of that word's
// influence passes. Each is a function of the next alone, and is inverted by trial: as an affine
// map, from the lowest bit up, or from the highest down. That undoes a hash a stage at a time.
#ifndef VLIW_JUDGE_PROOF_FORMS_SOLVE_H
#define VLIW_JUDGE_PROOF_FORMS_SOLVE_H

#include "judge/proof/forms/sample.h"
#include "support/random.h"

// Tries once, and returns whether the form now has that value. It may have changed the sample even
// if not.
bool solve_value(Sample *sample, Random *random, Form form, uint32_t value);
// The same for those bits of a choice that the mask names, so that they are as in that entry.
bool solve_entry(Sample *sample, Random *random, Form choice, uint32_t entry, uint32_t mask);

#endif
