// Whether a kernel is right, by every means that is worth its time: a few inputs first, since most
// wrong kernels fail on any; then a proof; and many more inputs if the proof gives up.
#ifndef VLIW_JUDGE_JUDGEMENT_H
#define VLIW_JUDGE_JUDGEMENT_H

#include "judge/kernel.h"
#include "judge/proof/proof.h"
#include "judge/score.h"

typedef struct {
    uint64_t proof_budget; // 0 to try no proof
    bool falls_back;       // on more inputs, if the proof reaches no verdict
} Rigour;

#define RIGOUR_SAMPLE ((Rigour){0})
#define RIGOUR_USUAL ((Rigour){PROOF_QUICK_BUDGET, true})

typedef struct {
    Contract contract;
    Score score; // of the inputs that were run; a counterexample is its wrong one
    // Of the slowest of the first few inputs. Unlike the score's, it does not depend on how far the
    // proof gets.
    uint64_t first_cycles;
    bool tried_proof; // false if it was not asked for, or an input had already failed
    bool is_wide;     // a proof was to cover inputs of 32 bits
    Proof proof;
} Judgement;

// False only if the reference failed or a stop was asked for, and there is then nothing to free.
bool judgement_make(Judgement *judgement, const Kernel *kernel, const ScoreOptions *sampling,
                    Rigour rigour, Error *error);
// For a kernel that we are about to write: fixed inputs of both widths, then the proof for all 32
// bits. False, with ERROR_WRONG and nothing to free, if it is wrong.
bool judgement_require(Judgement *judgement, const Kernel *kernel, Contract contract,
                       const Monitor *monitor, Error *error);
void judgement_free(Judgement *judgement);

static inline bool judgement_is_proved(const Judgement *judgement) {
    return judgement->tried_proof && judgement->proof.verdict == PROOF_PROVED;
}

// Whether they depend on the input, as far as is known.
static inline bool judgement_cycles_vary(const Judgement *judgement) {
    return judgement_is_proved(judgement)
               ? judgement->proof.fewest_cycles < judgement->proof.most_cycles
               : judgement->score.fewest_cycles < judgement->score.cycles;
}

// "proved", "refuted", "unknown", or "skipped" if none was tried.
const char *judgement_proof_name(const Judgement *judgement);
// Of a kernel that is right: "proved for all inputs" or "right on 1,000 inputs".
void judgement_format_grounds(Text *text, const Judgement *judgement);
// Of one that is not: the input, and what went wrong on it.
void judgement_format_failure(Text *text, const Kernel *kernel, const Judgement *judgement);

#endif
