#include "judge/judgement.h"

enum {
    FALLBACK_RUNS = 1000,
    // Slots and memory words over all those runs: about a second's worth. A larger kernel gets
    // fewer runs.
    FALLBACK_WORK = 1000000000,
    INTERPRETER_SLOWNESS = 16, // a source's reference, against the tree walk's
    REQUIRED_RUNS = 16,        // one set in lockstep
};

static uint64_t fallback_runs(const Kernel *kernel, const Score *score) {
    const Program *program = &kernel->program;
    double slots_a_cycle = (double)program->slots.count / (double)MAX(program->bundles.count, 1);
    double work = (double)score->cycles * MAX(slots_a_cycle, 1) + kernel->workload->memory_words;
    if (!kernel->workload->is_tree_walk)
        work *= INTERPRETER_SLOWNESS;
    return (uint64_t)MIN(FALLBACK_WORK / MAX(work, 1), FALLBACK_RUNS);
}

static bool sample(Judgement *judgement, const Kernel *kernel, const ScoreOptions *options,
                   Error *error) {
    return score_program(&kernel->program, &kernel->machine, kernel->workload, options,
                         &judgement->score, error);
}

static bool prove(Judgement *judgement, const Kernel *kernel, const ScoreOptions *sampling,
                  Rigour rigour, Error *error) {
    ProofOptions options = {.contract = sampling->contract,
                            .wide = judgement->is_wide,
                            .max_cycles = sampling->max_cycles,
                            .budget = rigour.proof_budget,
                            .was_sampled = true,
                            .monitor = sampling->monitor};
    Proof *proof = &judgement->proof;
    if (!proof_make(proof, &kernel->program, &kernel->machine, kernel->workload, &options, error))
        return false;
    judgement->tried_proof = true;
    ScoreOptions more = *sampling;
    more.image = proof->counterexample;
    more.runs = rigour.falls_back ? fallback_runs(kernel, &judgement->score) : 0;
    bool has_more = proof->verdict == PROOF_REFUTED ||
                    (proof->verdict == PROOF_UNKNOWN && more.runs > judgement->score.runs);
    return !has_more || sample(judgement, kernel, &more, error);
}

bool judgement_make(Judgement *judgement, const Kernel *kernel, const ScoreOptions *sampling,
                    Rigour rigour, Error *error) {
    *judgement =
        (Judgement){.contract = sampling->contract, .is_wide = sampling->inputs != INPUTS_NARROW};
    if (!sample(judgement, kernel, sampling, error))
        return false;
    judgement->first_cycles = judgement->score.cycles;
    if (!judgement->score.correct || !rigour.proof_budget ||
        prove(judgement, kernel, sampling, rigour, error))
        return true;
    judgement_free(judgement);
    return false;
}

bool judgement_require(Judgement *judgement, const Kernel *kernel, Contract contract,
                       const Monitor *monitor, Error *error) {
    ScoreOptions sampling = {
        .contract = contract, .runs = REQUIRED_RUNS, .inputs = INPUTS_MIXED, .monitor = *monitor};
    if (!judgement_make(judgement, kernel, &sampling, (Rigour){PROOF_QUICK_BUDGET, false}, error))
        return false;
    if (judgement->score.correct)
        return true;
    Text reason = {0};
    judgement_format_failure(&reason, kernel, judgement);
    error_raise(error, ERROR_WRONG, "wrong %s", reason.chars);
    text_free(&reason);
    judgement_free(judgement);
    return false;
}

void judgement_free(Judgement *judgement) {
    if (judgement->tried_proof)
        proof_free(&judgement->proof);
    judgement->tried_proof = false;
}

const char *judgement_proof_name(const Judgement *judgement) {
    if (!judgement->tried_proof)
        return "skipped";
    return proof_verdict_names[judgement->score.correct ? judgement->proof.verdict : PROOF_REFUTED];
}

void judgement_format_grounds(Text *text, const Judgement *judgement) {
    uint64_t runs = judgement->score.runs;
    if (judgement_is_proved(judgement))
        text_add(text, "proved for all inputs");
    else
        text_printf(text, "right on %s input%s", grouped(runs).chars, plural(runs));
}

void judgement_format_failure(Text *text, const Kernel *kernel, const Judgement *judgement) {
    text_add(text, "with ");
    score_format_input(text, judgement->score.worst);
    text_add(text, ": ");
    score_format_failure(text, &kernel->program, kernel->workload, &judgement->score);
}
