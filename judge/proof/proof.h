// Proof that a program is right on every input. The program and its reference run on symbols, and
// each word is brought into a canonical form (form.h); words of one form are equal on all inputs.
// Where the forms differ, a search looks for an input that shows it. docs/proof.md has the method.
#ifndef VLIW_JUDGE_PROOF_PROOF_H
#define VLIW_JUDGE_PROOF_PROOF_H

#include "isa/fault.h"
#include "judge/workloads/workload.h"
#include "support/monitor.h"

typedef enum { PROOF_PROVED, PROOF_REFUTED, PROOF_UNKNOWN } ProofVerdict;
extern const char *const proof_verdict_names[]; // ends with null

// Work is counted, not timed, so a verdict is the same on every computer.
enum {
    PROOF_QUICK_BUDGET = 50000000,    // a few tenths of a second; ample at the scored shape
    PROOF_DEFAULT_BUDGET = 600000000, // some seconds, and about a gigabyte at most
};

typedef struct {
    Contract contract;
    bool wide;           // the tree walk's inputs have 32 bits and not 30; no effect on a source
    uint64_t max_cycles; // 0 for the default
    uint64_t budget;     // 0 for PROOF_DEFAULT_BUDGET
    // Of two programs: inputs on which the first has a bad address or divisor are left out, so the
    // second may do anything there. That is what an optimiser promises.
    bool first_may_fault;
    // The caller has found it right on some of the workload's inputs, so more of those are tried
    // only if they may spare a further attempt, or there is budget to spare.
    bool was_sampled;
    Monitor monitor;
} ProofOptions;

typedef struct {
    ProofVerdict verdict;
    uint64_t work; // of the budget

    // Proved: no input takes fewer cycles, or more. Of two programs, these are the first's.
    uint64_t fewest_cycles, most_cycles;

    // Refuted: a start image on which the simulator saw a fault or a wrong word.
    uint32_t *counterexample;

    // Unknown: what could not be followed and why, as a sentence that starts with its place.
    char reason[512];
    bool out_of_budget; // a larger one may decide it
    bool ran_out_there; // that is the reason, and the first attempt had got as far as `pc`
    int32_t pc, slot;   // the slot is an index into the program's; either may be NOWHERE
    bool in_other;      // they are of the second of two programs
} Proof;

// Whether on every input of the workload the program ends, without a fault, and meets the contract.
// These return false only if they are stopped, or the reference fails on an input that was tried.
bool proof_make(Proof *proof, const Program *program, const Machine *machine,
                const Workload *workload, const ProofOptions *options, Error *error);

// Whether on every input of the workload both programs end without a fault, with the same trace and
// the same words in the regions that the contract requires.
bool proof_compare(Proof *proof, const Program *program, const Program *other,
                   const Machine *machine, const Workload *workload, const ProofOptions *options,
                   Error *error);

// The same for every image of `memory_words` words, all of which must end alike.
bool proof_compare_on_any_memory(Proof *proof, const Program *program, const Program *other,
                                 const Machine *machine, uint32_t memory_words,
                                 const ProofOptions *options, Error *error);

void proof_free(Proof *proof);

#endif
