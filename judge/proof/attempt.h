// One attempt at a claim: both sides run on symbols, and their words are compared.
#ifndef VLIW_JUDGE_PROOF_ATTEMPT_H
#define VLIW_JUDGE_PROOF_ATTEMPT_H

#include "judge/proof/claim.h"
#include "judge/proof/execute.h"
#include "judge/proof/forms/search.h"
#include "language/module.h"

typedef struct {
    bool is_thorough; // with the dearer rules, and sweeping
    bool is_loose;    // from more start images than a source's setup can make
    const FixedInput *fixed;
    size_t fixed_count;
} Method;

typedef enum {
    PHASE_INPUTS,
    PHASE_REFERENCE,
    PHASE_PROGRAM,
    PHASE_COMPARISON,
    PHASE_PROVED,
} Phase;

// A cell that the two sides do not leave with one form.
typedef struct {
    uint32_t cell;
    LazyWord got, expected;
} Mismatch;

typedef struct {
    const ProofClaim *claim;
    ProofWork *work;
    Method method;

    Symbolic symbolic;
    Sweep sweep;
    Execution executions[2];         // of the program, and of the other
    RunPath *start, *expected, *got; // the last two at the ends of the runs
    Form known;                      // the forms below this were made for the reference
    Place place;                     // in a source

    Phase phase; // how far it came
    uint64_t fewest_cycles, most_cycles;
    bool gave_up, out_of_budget;
    char why[sizeof(((ProofWork *)NULL)->why)];
    ARRAY(Mismatch) mismatches; // the first few
    uint32_t cell;              // that it was comparing

    Sample sample;
    Random random;
} ProofAttempt;

// The attempt must stay where it is. Returns whether it proved the claim.
bool attempt_run(ProofAttempt *attempt, const ProofClaim *claim, ProofWork *work, Method method);
// After one that did not: spends up to so much on finding an input that shows why. Returns what
// tester_run does.
bool attempt_search(ProofAttempt *attempt, Tester *tester, uint64_t units);
// Fills in the reason and the place of an unknown verdict.
void attempt_explain(ProofAttempt *attempt, Proof *proof);
void attempt_free(ProofAttempt *attempt);

#endif
