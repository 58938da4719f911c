// The prove job: whether on every input a kernel ends, without a fault, and meets its contract; or
// whether two programs always do the same.
#ifndef VLIW_API_PROVE_H
#define VLIW_API_PROVE_H

#include "api/score.h"
#include "judge/comparison.h"

typedef struct {
    Report base;
    const Loaded *loaded, *other; // the second is null unless two were compared
    ProofVerdict verdict;
    const Proof *proof;
    Contract contract;
    bool is_wide;
    uint32_t *counterexample; // if refuted
    uint32_t memory_words;

    // Its grounds: the first for one kernel, and the others for two.
    ScoreReport *score;
    Pair pair;
    Comparison comparison;
} ProveReport;

// With `other`, the two are compared on the first one's workload, or on all images of the size of
// the settings' memory. The settings' effort is in millions of steps.
ProveReport *prove_job(const Loaded *loaded, const Loaded *other, const Settings *settings,
                       Error *error);
// Of two programs that were refuted: how they differ.
void prove_format_difference(Text *text, const ProveReport *report);

#endif
