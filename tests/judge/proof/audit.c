#include "tests/judge/proof/audit.h"

#include "judge/proof/forms/range.h"
#include "tests/suite.h"

#include <stdio.h>

enum { AUDIT_BUDGET = 30000000 };

typedef struct {
    ProofAttempt attempt;
    Tester tester;
    uint32_t inputs;
    const char *name;
} Audit;

static uint32_t value_of(ProofAttempt *attempt, const RunPath *path, uint32_t cell) {
    return sample_value(&attempt->sample,
                        word_form(&attempt->symbolic.terms, path_get(path, cell)));
}

static void check_memory(Audit *audit, const RunPath *path, const uint32_t *memory) {
    for (uint32_t at = 0; at < audit->attempt.claim->memory_words; at++) {
        uint32_t value = value_of(&audit->attempt, path, at);
        if (value != memory[at])
            ck_abort_msg("%s: word %u is 0x%X, and its form says 0x%X", audit->name, at, memory[at],
                         value);
    }
}

static void check_ranges(Audit *audit) {
    const Forms *forms = &audit->attempt.symbolic.forms;
    for (Form form = 0; form < forms_count(forms); form++) {
        uint32_t value = sample_value(&audit->attempt.sample, form);
        FormRange range = form_range(forms, form);
        if (!range_holds(range, value) || value < range_lowest(range) ||
            value > range_highest(range))
            ck_abort_msg("%s: 0x%X is outside the range of a form of kind %u", audit->name, value,
                         form_node(forms, form)->kind);
    }
}

static void check_inputs(void *context) {
    Audit *audit = context;
    ProofAttempt *attempt = &audit->attempt;
    const Run *runs = audit->tester.runs;
    for (uint32_t input = 0; input < audit->inputs; input++) {
        sample_draw(&attempt->sample, input, (DrawStyle)(input % DRAW_STYLES));
        for (uint32_t at = 0; at < attempt->claim->memory_words; at++)
            audit->tester.image[at] = value_of(attempt, attempt->start, at);
        bool is_over = tester_run(&audit->tester);
        if (audit->tester.reference_failed || runs[0].fault.kind || runs[1].fault.kind)
            ck_abort_msg("%s: an unforeseen fault: %s%s", audit->name, runs[0].fault.message,
                         audit->tester.error->message);
        if (is_over && attempt->phase == PHASE_PROVED)
            ck_abort_msg("%s: proved, and wrong on input %u", audit->name, input);
        check_memory(audit, attempt->got, runs[0].memory);
        check_memory(audit, attempt->expected, runs[1].memory);
        check_ranges(audit);
        if (runs[0].cycles < attempt->executions[0].fewest_cycles ||
            runs[0].cycles > attempt->executions[0].most_cycles)
            ck_abort_msg("%s: the cycles are outside their bounds", audit->name);
    }
}

bool audit_attempt(const ProofClaim *claim, bool is_thorough, uint32_t inputs, const char *name) {
    ProofWork work = {.budget = AUDIT_BUDGET};
    Audit audit = {.inputs = inputs, .name = name};
    bool is_proved =
        attempt_run(&audit.attempt, claim, &work, (Method){.is_thorough = is_thorough});
    if (audit.attempt.phase >= PHASE_COMPARISON) {
        Error error = {0};
        tester_init(&audit.tester, claim, &error);
        work.budget = work.spent + (uint64_t)AUDIT_BUDGET * inputs;
        work_try(&work, work.budget, check_inputs, &audit);
        tester_free(&audit.tester);
    }
    attempt_free(&audit.attempt);
    work_free(&work);
    return is_proved;
}

bool image_refutes(const ProofClaim *claim, const uint32_t *image) {
    Tester tester;
    Error error;
    tester_init(&tester, claim, &error);
    memcpy(tester.image, image, claim->memory_words * sizeof *image);
    tester_run(&tester);
    tester_free(&tester);
    return tester.is_refuted;
}

static void add_corners(const ProofClaim *claim, uint32_t *image, Random *random) {
    Layout layout = claim->workload ? shape_layout(claim->workload->shape) : (Layout){0};
    uint32_t highest = claim->workload && !claim->wide ? UINT32_MAX >> 2 : UINT32_MAX;
    uint32_t odds = 1 + random_below(random, 4);
    for (uint32_t at = layout.tree; at < claim->memory_words; at++)
        if ((at < layout.indices || at >= layout.values) && random_one_in(random, odds))
            image[at] = corner_word(random_next(random), highest);
}

bool runs_refute(const ProofClaim *claim, uint32_t runs) {
    Tester tester;
    Error error;
    Random random = {runs};
    tester_init(&tester, claim, &error);
    for (uint32_t run = 0; run < runs && !tester.is_refuted; run++) {
        tester_draw(&tester, random_word(&random));
        if (run % 2 && (!claim->workload || claim->workload->is_tree_walk))
            add_corners(claim, tester.image, &random);
        tester_run(&tester);
    }
    tester_free(&tester);
    return tester.is_refuted;
}

ProofVerdict audit_verdict(const ProofClaim *claim, uint64_t budget, uint32_t runs,
                           const char *name) {
    ProofOptions options = {claim->contract, claim->wide, claim->max_cycles, .budget = budget};
    Proof proof;
    Error error;
    ASSERT_OK(claim->workload ? proof_compare(&proof, claim->program, claim->other, claim->machine,
                                              claim->workload, &options, &error)
                              : proof_compare_on_any_memory(&proof, claim->program, claim->other,
                                                            claim->machine, claim->memory_words,
                                                            &options, &error),
              error);
    if (proof.verdict == PROOF_PROVED && runs_refute(claim, runs))
        ck_abort_msg("%s: proved, though a run refutes it", name);
    if (proof.verdict == PROOF_REFUTED && !image_refutes(claim, proof.counterexample))
        ck_abort_msg("%s: the counterexample is none", name);
    if (proof.verdict == PROOF_UNKNOWN && getenv("VLIW_TEST_VERBOSE"))
        fprintf(stderr, "%s: %s\n", name, proof.reason);
    proof_free(&proof);
    return proof.verdict;
}
