#include "judge/comparison.h"

#include "judge/score.h"
#include "sim/sim.h"

static void compare_words(Difference *difference, const Run runs[2], uint32_t start, uint32_t end) {
    for (uint32_t at = start; at < end; at++) {
        uint32_t a = runs[0].memory[at], b = runs[1].memory[at];
        if (a != b && !difference->count++)
            *difference =
                (Difference){DIFFER_IN_MEMORY, .count = 1, .address = at, .words = {a, b}};
    }
}

static Difference compare_ends(const Pair *pair, const Run runs[2]) {
    FaultKind first = runs[0].fault.kind;
    if (pair->options.first_may_fault &&
        (first == FAULT_MEMORY_RANGE || first == FAULT_ZERO_DIVISOR))
        return (Difference){0};
    for (unsigned i = 0; i < 2; i++)
        if (runs[i].fault.kind)
            return (Difference){DIFFER_BY_FAULT, .faulty = i, .fault = runs[i].fault};
    Difference difference = {0};
    const Workload *workload = pair->workload;
    if (!workload)
        compare_words(&difference, runs, 0, runs[0].memory_words);
    for (uint32_t r = 0; workload && r < workload->region_count; r++) {
        const Region *region = &workload->regions[r];
        if (region->required_by <= pair->options.contract)
            compare_words(&difference, runs, region->start, region->start + region->length);
    }
    size_t shared = MIN(runs[0].trace.count, runs[1].trace.count), at = 0;
    while (at < shared && runs[0].trace.items[at] == runs[1].trace.items[at])
        at++;
    if (!difference.kind && at < MAX(runs[0].trace.count, runs[1].trace.count))
        difference = (Difference){DIFFER_IN_TRACE, .address = (uint32_t)at};
    return difference;
}

static Difference run_both(const Pair *pair, Sim *const sims[2], const uint32_t *image,
                           uint32_t words) {
    Run runs[2];
    for (unsigned i = 0; i < 2; i++) {
        run_init(&runs[i], &pair->machine, words, pair->options.max_cycles);
        run_start(&runs[i], image);
        sim_run(sims[i], &runs[i]);
    }
    Difference difference = compare_ends(pair, runs);
    run_free(&runs[0]);
    run_free(&runs[1]);
    return difference;
}

// The inputs are fixed, so that the verdict is repeatable.
static bool is_refuted_by_runs(Comparison *comparison, const Pair *pair, Sim *const sims[2]) {
    uint32_t words = comparison->memory_words, *image = NEW(uint32_t, words);
    for (uint64_t seed = 0; seed < (pair->workload ? DEFAULT_RUNS : 1); seed++) {
        if (pair->workload)
            workload_draw(pair->workload, (Input){.seed = seed, .wide = pair->options.wide}, image);
        else if (words)
            memcpy(image, pair->image, words * sizeof *image);
        comparison->difference = run_both(pair, sims, image, words);
        if (comparison->difference.kind) {
            comparison->proof = (Proof){.verdict = PROOF_REFUTED, .counterexample = image};
            return true;
        }
    }
    memory_free(image);
    return false;
}

static bool prove_same(Comparison *comparison, const Pair *pair, Sim *const sims[2], Error *error) {
    Proof *proof = &comparison->proof;
    const Program *a = pair->programs[0], *b = pair->programs[1];
    if (!(pair->workload
              ? proof_compare(proof, a, b, &pair->machine, pair->workload, &pair->options, error)
              : proof_compare_on_any_memory(proof, a, b, &pair->machine, pair->image_words,
                                            &pair->options, error)))
        return false;
    if (proof->verdict == PROOF_REFUTED)
        comparison->difference =
            run_both(pair, sims, proof->counterexample, comparison->memory_words);
    return true;
}

bool comparison_make(Comparison *comparison, const Pair *pair, Error *error) {
    *comparison = (Comparison){.memory_words = pair->workload ? pair->workload->memory_words
                                                              : pair->image_words};
    Sim *sims[] = {sim_new(pair->programs[0], &pair->machine),
                   sim_new(pair->programs[1], &pair->machine)};
    bool is_made = (!pair->options.was_sampled && is_refuted_by_runs(comparison, pair, sims)) ||
                   prove_same(comparison, pair, sims, error);
    sim_free(sims[0]);
    sim_free(sims[1]);
    return is_made;
}

void comparison_free(Comparison *comparison) {
    proof_free(&comparison->proof);
}

void difference_format(Text *text, const Difference *difference, const Pair *pair,
                       const char *const names[2]) {
    if (difference->kind == DIFFER_BY_FAULT) {
        text_printf(text, "%s faults at ", names[difference->faulty]);
        fault_format(text, pair->programs[difference->faulty], &difference->fault);
    } else if (difference->kind == DIFFER_IN_TRACE) {
        text_printf(text, "their trace buffers differ from word %u on", difference->address);
    } else {
        text_printf(
            text, "%s word%s of memory differ%s; address %u is 0x%08X after %s and 0x%08X after %s",
            grouped(difference->count).chars, plural(difference->count),
            difference->count == 1 ? "s" : "", difference->address, difference->words[0], names[0],
            difference->words[1], names[1]);
    }
}
