#include "judge/proof/claim.h"

#include "judge/proof/forms/sample.h"
#include "judge/workloads/source.h"
#include "support/random.h"

const Module *claim_module(const ProofClaim *claim) {
    return claim->workload ? workload_module(claim->workload) : NULL;
}

const Region *claim_region(const ProofClaim *claim, uint32_t address) {
    const Region *region = claim->workload->regions;
    while (address - region->start >= region->length)
        region++;
    return region;
}

bool claim_requires(const ProofClaim *claim, uint32_t address) {
    return !claim->workload || claim->contract >= claim_region(claim, address)->required_by;
}

void tester_init(Tester *tester, const ProofClaim *claim, Error *error) {
    *tester = (Tester){claim, .image = NEW(uint32_t, claim->memory_words), .error = error};
    for (unsigned i = 0; i < 2; i++)
        run_init(&tester->runs[i], claim->machine, claim->memory_words, claim->max_cycles);
}

void tester_free(Tester *tester) {
    for (unsigned i = 0; i < 2; i++) {
        if (tester->sims[i])
            sim_free(tester->sims[i]);
        run_free(&tester->runs[i]);
    }
    memory_free(tester->image);
}

void tester_draw(Tester *tester, uint64_t seed) {
    const ProofClaim *claim = tester->claim;
    if (claim->workload) {
        workload_draw(claim->workload, (Input){.seed = seed, .wide = claim->wide}, tester->image);
        return;
    }
    // Any word may be an address or an index, so some images hold only small ones.
    Random random = {seed};
    uint32_t small = 1 + (claim->memory_words >> random_below(&random, 4)) / 2;
    for (uint32_t at = 0; at < claim->memory_words; at++)
        tester->image[at] = seed % 3 == 0   ? random_word(&random)
                            : seed % 3 == 1 ? corner_word(random_next(&random), UINT32_MAX)
                                            : random_below(&random, small);
}

static bool have_one_trace(const Run *a, const Run *b) {
    return a->trace.count == b->trace.count &&
           (!a->trace.count ||
            !memcmp(a->trace.items, b->trace.items, a->trace.count * sizeof *a->trace.items));
}

// A program is decoded for its first run, since a proof may need none.
static bool run_program(Tester *tester, bool is_other) {
    const ProofClaim *claim = tester->claim;
    if (!tester->sims[is_other])
        tester->sims[is_other] = sim_new(is_other ? claim->other : claim->program, claim->machine);
    return sim_run(tester->sims[is_other], &tester->runs[is_other]);
}

bool tester_run(Tester *tester) {
    const ProofClaim *claim = tester->claim;
    Run *got = &tester->runs[0], *expected = &tester->runs[1];
    run_start(got, tester->image);
    run_start(expected, tester->image);
    if (!claim->other &&
        !claim->workload->reference(claim->workload, expected->memory, tester->error))
        return tester->reference_failed = true;
    bool is_right = run_program(tester, false);
    bool is_left_out = false;
    if (claim->other) {
        bool ends = run_program(tester, true);
        is_left_out = !ends && claim->other_may_fault;
        is_right = is_right && ends && have_one_trace(got, expected);
    }
    for (uint32_t at = 0; is_right && at < claim->memory_words; at++)
        is_right = got->memory[at] == expected->memory[at] || !claim_requires(claim, at);
    tester->slots +=
        claim->memory_words + claim->machine->scratch_words +
        got->cycles * CEIL_DIV(claim->program->slots.count, MAX(claim->program->bundles.count, 1));
    return tester->is_refuted = !is_right && !is_left_out;
}
