// Whether two programs do the same, by running both and then by proof.
#ifndef VLIW_JUDGE_COMPARISON_H
#define VLIW_JUDGE_COMPARISON_H

#include "judge/proof/proof.h"
#include "sim/run.h"

typedef struct {
    const Program *programs[2];
    Machine machine;
    // Gives the inputs, and the regions that the contract asks for. With none, every word matters,
    // the inputs are all images of `image_words` words, and `image` is the first that is tried.
    const Workload *workload;
    const uint32_t *image;
    uint32_t image_words;
    ProofOptions options;
} Pair;

typedef enum { DIFFER_NOT, DIFFER_BY_FAULT, DIFFER_IN_MEMORY, DIFFER_IN_TRACE } DifferenceKind;

typedef struct {
    DifferenceKind kind;
    unsigned faulty;  // which program, the first if both
    Fault fault;      // its fault
    uint32_t count;   // of memory words
    uint32_t address; // the first, in memory or in the trace
    uint32_t words[2];
} Difference;

typedef struct {
    Proof proof; // refuted, too, if an input that was simply tried tells them apart
    uint32_t memory_words;
    Difference difference; // on the counterexample
} Comparison;

// After a failure there is nothing to free.
bool comparison_make(Comparison *comparison, const Pair *pair, Error *error);
void comparison_free(Comparison *comparison);

// In a line or two. `names` are the programs'.
void difference_format(Text *text, const Difference *difference, const Pair *pair,
                       const char *const names[2]);

#endif
