// What is to be proved, and the simulator's word on one input.
#ifndef VLIW_JUDGE_PROOF_CLAIM_H
#define VLIW_JUDGE_PROOF_CLAIM_H

#include "judge/proof/proof.h"
#include "language/module.h"
#include "sim/sim.h"

// That `program` does what `other` does, or if that is null, what the workload's reference does.
typedef struct {
    const Program *program, *other;
    const Machine *machine;
    const Workload *workload; // null for any image, of which every word is required
    uint32_t memory_words;
    Contract contract;
    bool wide;
    uint64_t max_cycles;
    bool other_may_fault; // and the inputs on which it does are left out
} ProofClaim;

// The source that defines the workload, or null.
const Module *claim_module(const ProofClaim *claim);
// There must be a workload.
const Region *claim_region(const ProofClaim *claim, uint32_t address);
bool claim_requires(const ProofClaim *claim, uint32_t address);

typedef struct {
    const ProofClaim *claim;
    Sim *sims[2];
    Run runs[2];
    uint32_t *image; // for the caller to fill
    uint64_t slots;  // that the runs so far took, roughly

    bool is_refuted;       // by `image`
    bool reference_failed; // on `image`
    Error *error;          // why it did
} Tester;

void tester_init(Tester *tester, const ProofClaim *claim, Error *error);
void tester_free(Tester *tester);
// Fills the image with an input of the claim's.
void tester_draw(Tester *tester, uint64_t seed);
// Runs the image. True if that ends the matter, by refuting the claim or failing the reference.
bool tester_run(Tester *tester);

#endif
