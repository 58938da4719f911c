// What the symbolic runs of a program and of a source have in common: inputs, memory whose
// addresses depend on them, and the demand that nothing faults. Memory is the first cells of a
// path.
#ifndef VLIW_JUDGE_PROOF_SYMBOLIC_H
#define VLIW_JUDGE_PROOF_SYMBOLIC_H

#include "judge/proof/paths.h"

// An input that this run takes to have one value.
typedef struct {
    uint32_t number, value;
} FixedInput;

typedef struct {
    Forms forms;
    Terms terms;
    Paths paths;
    uint32_t memory_words;

    uint32_t input_count;
    const FixedInput *fixed;
    size_t fixed_count;

    // After giving up at a possible fault: flags that are all 1 on an input that causes it.
    ARRAY(Form) doubt;

    // While this is set, what is required is taken to hold, and may be relied on later.
    bool is_assuming;
    ARRAY(Form) assumed; // flags that are all 1 on the inputs that are left
} Symbolic;

// It must stay where it is. All zeros may be freed too.
void symbolic_init(Symbolic *symbolic, ProofWork *work, uint32_t memory_words, bool is_thorough);
void symbolic_free(Symbolic *symbolic);

// A new input, which may be any word up to `highest`.
LazyWord symbolic_input(Symbolic *symbolic, uint32_t highest);

// These give up, with that reason, unless it holds on every input that takes the path.
void require_at_most(Symbolic *symbolic, const RunPath *path, LazyWord word, uint32_t highest,
                     const char *reason);
void require_nonzero(Symbolic *symbolic, const RunPath *path, LazyWord word, const char *reason);

// Gives up, for a fault that every input on the path meets.
_Noreturn void symbolic_fault(Symbolic *symbolic, const RunPath *path, const char *reason);

// The cells that an address can name. Unless there is only one, one of the forms is not NO_FORM.
typedef struct {
    Form cases;  // the address, as a choice among constants
    Form sides;  // the address, as a choice among a few others that are each followed alone
    Form offset; // the address less `first`, which is a multiple of `stride`
    uint32_t first, last, stride;
} CellReach;

// On this path the address must have been required to lie from `first` to `last`.
CellReach reach_of(Symbolic *symbolic, const RunPath *path, LazyWord address, uint32_t first,
                   uint32_t last);
// The cell `lane` further on than the address.
LazyWord reach_load(Symbolic *symbolic, const RunPath *path, const CellReach *reach, uint32_t lane);
void reach_store(Symbolic *symbolic, RunPath *path, const CellReach *reach, uint32_t lane,
                 LazyWord value);

#endif
