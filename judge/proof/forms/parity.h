// Single bits of words: parities, and the rules that see through a word bit by bit.
#ifndef VLIW_JUDGE_PROOF_FORMS_PARITY_H
#define VLIW_JUDGE_PROOF_FORMS_PARITY_H

#include "judge/proof/forms/form.h"

// The parity of (atom & factor) ^ ..., as a word that is 0 or 1. The atoms may be any forms.
Form parity_of(Forms *forms, const Part *parts, size_t count);

// A simpler form for finished parts of a sum or a linear form, or NO_FORM. It finds that
// x - (x >> 1 << 1) and x & 1 are one, and so are (x & 1) ^ (y & 1) and (x ^ y) & 1.
Form parity_combine(Forms *forms, FormKind kind, uint32_t constant, const Part *parts,
                    size_t count);

#endif
