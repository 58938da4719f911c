// The simulator's check on a symbolic run. It is stronger than checking a verdict: a false rule
// fails it even where nothing would have been wrongly proved.
#ifndef VLIW_TESTS_JUDGE_PROOF_AUDIT_H
#define VLIW_TESTS_JUDGE_PROOF_AUDIT_H

#include "judge/proof/attempt.h"

// Makes one attempt, and returns whether it proved the claim. If both sides were followed to their
// ends, then on each of so many inputs, corners among them, it asserts that neither faults, that
// every word of memory is what its form says, that every form lies within its range, and that the
// cycles lie within their bounds.
bool audit_attempt(const ProofClaim *claim, bool is_thorough, uint32_t inputs, const char *name);

// Whether the simulator refutes the claim on this image.
bool image_refutes(const ProofClaim *claim, const uint32_t *image);
// Whether it does on one of so many inputs: random ones, and some with corner values in the words
// that are free. A source's inputs are only drawn.
bool runs_refute(const ProofClaim *claim, uint32_t runs);

// The verdict, asserted to stand against that many runs, or to come with a true counterexample.
ProofVerdict audit_verdict(const ProofClaim *claim, uint64_t budget, uint32_t runs,
                           const char *name);

#endif
