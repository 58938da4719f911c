// The order of the attempts, cheapest first. Each may prove the claim; only the simulator refutes.
#include "judge/proof/proof.h"

#include "judge/proof/attempt.h"
#include "judge/proof/forms/combine.h"

const char *const proof_verdict_names[] = {"proved", "refuted", "unknown", NULL};

enum {
    FEW_RUNS = 8,
    MANY_RUNS = 1024,
    RUNS_SHARE = 8,               // runs on random inputs may take the budget divided by this
    SEARCH_SHARE = 2,             // a search may take what is left divided by this
    FIRST_SEARCH_UNITS = 4000000, // before the dearer rules have had their turn
    MAX_SEARCH_UNITS = 100000000,
    THOROUGH_COST = 5, // in plain attempts

    MAX_INPUT_CASES = 256, // for the inputs that steer the branches, all together
    MAX_FIXED_INPUTS = 8,
};

typedef struct {
    const ProofClaim *claim;
    Proof *proof;
    ProofWork work;
    Tester tester;
    bool was_sampled;
    uint64_t next_seed;
    Phase phase; // that the latest attempt reached

    FixedInput steering[MAX_FIXED_INPUTS]; // each with its highest value
    uint32_t steering_count;
} Prover;

// Whether one of so many runs on random inputs ends the matter.
static bool try_inputs(Prover *self, uint32_t runs) {
    if (self->was_sampled && self->work.spent >= self->work.budget)
        return false;
    uint64_t limit = self->tester.slots + self->work.budget / RUNS_SHARE;
    for (uint32_t i = 0; i < runs && self->tester.slots <= limit; i++) {
        tester_draw(&self->tester, self->next_seed++);
        if (tester_run(&self->tester) || monitor_is_stopped(&self->work.monitor))
            return true;
    }
    return false;
}

static void note_cycles(Prover *self, const ProofAttempt *attempt) {
    self->proof->fewest_cycles = MIN(self->proof->fewest_cycles, attempt->fewest_cycles);
    self->proof->most_cycles = MAX(self->proof->most_cycles, attempt->most_cycles);
}

typedef struct {
    Prover *prover;
    Symbolic *symbolic;
} Steering;

// Notes the inputs on which the branches depended, if they have few values together.
static void find_steering(void *context) {
    Prover *self = ((Steering *)context)->prover;
    Symbolic *symbolic = ((Steering *)context)->symbolic;
    Forms *forms = &symbolic->forms;
    uint32_t mark = forms_new_mark(forms), count = 0;
    uint64_t cases = 1;
    self->steering_count = 0;
    PartList open = {0};
    ARRAY_EACH (const Form, selector, symbolic->paths.selectors)
        parts_push(forms->work, &open, (Part){.atom = *selector});
    while (open.count) {
        FormNode *node = form_node(forms, open.items[--open.count].atom);
        if (node->mark == mark)
            continue;
        node->mark = mark;
        if (node->kind == FORM_INPUT) {
            cases *= (uint64_t)node->operands[0] + 1;
            if (cases > MAX_INPUT_CASES || count == MAX_FIXED_INPUTS)
                return;
            self->steering[count++] = (FixedInput){node->value, node->operands[0]};
        }
        for (uint32_t i = 0; i < node_child_count(node); i++)
            parts_push(forms->work, &open, (Part){.atom = node_child(node, i)});
    }
    self->steering_count = count;
}

// The first search is short, unless what it saves would not pay for a thorough attempt.
static uint64_t search_units(const Prover *self, Method method, uint64_t attempt_units) {
    uint64_t left = self->work.budget - MIN(self->work.spent, self->work.budget);
    bool is_last = method.is_thorough || left < THOROUGH_COST * attempt_units;
    return MIN(left / SEARCH_SHARE, is_last ? MAX_SEARCH_UNITS : FIRST_SEARCH_UNITS);
}

// One attempt, and a search if it fails. Returns whether it proved the claim.
static bool try_method(Prover *self, Method method) {
    ProofAttempt attempt;
    uint64_t before = self->work.spent;
    bool is_proved = attempt_run(&attempt, self->claim, &self->work, method);
    self->phase = attempt.phase;
    if (is_proved) {
        note_cycles(self, &attempt);
    } else {
        // The first reason stands, unless this attempt found out more than that its budget ran out.
        if (!self->proof->reason[0] || !attempt.out_of_budget) {
            attempt_explain(&attempt, self->proof);
            self->proof->ran_out_there = attempt.out_of_budget;
        }
        self->proof->out_of_budget |= attempt.out_of_budget;
        if (!method.fixed_count && attempt.phase != PHASE_INPUTS)
            work_try(&self->work, self->work.budget, find_steering,
                     &(Steering){self, &attempt.symbolic});
        attempt_search(&attempt, &self->tester,
                       search_units(self, method, self->work.spent - before));
    }
    attempt_free(&attempt);
    return is_proved;
}

static bool is_decided(const Prover *self) {
    return self->tester.is_refuted || self->tester.reference_failed;
}

static bool is_open(const Prover *self) {
    return !is_decided(self) && self->work.spent < self->work.budget &&
           !monitor_is_stopped(&self->work.monitor);
}

// One proof for each value of the inputs that steer: a count of items, as a rule.
static bool prove_by_cases(Prover *self, Method method) {
    FixedInput fixed[MAX_FIXED_INPUTS];
    for (uint32_t i = 0; i < self->steering_count; i++)
        fixed[i] = (FixedInput){self->steering[i].number, 0};
    method.fixed = fixed;
    method.fixed_count = self->steering_count;
    for (uint32_t digit = 0; digit < self->steering_count;) {
        if (!try_method(self, method)) {
            if (method.is_thorough || !is_open(self))
                return false;
            method.is_thorough = true;
            digit = 0;
            continue;
        }
        for (digit = 0;
             digit < self->steering_count && fixed[digit].value++ == self->steering[digit].value;
             digit++)
            fixed[digit].value = 0;
    }
    return true;
}

static bool prove(Prover *self) {
    if (!self->was_sampled && try_inputs(self, 1))
        return false;
    // Few kernels rely on what a setup ensures, and a sort or a shuffle is dear to follow.
    const Module *module = claim_module(self->claim);
    Method method = {.is_loose = module && module->setup};
    if (try_method(self, method))
        return true;
    if (is_decided(self) || try_inputs(self, FEW_RUNS))
        return false;
    if (method.is_loose && is_open(self)) {
        if (try_method(self, (Method){0}))
            return true;
        method.is_loose = self->phase == PHASE_INPUTS;
    }
    if (self->steering_count && is_open(self) && prove_by_cases(self, method))
        return true;
    self->proof->fewest_cycles = UINT64_MAX;
    self->proof->most_cycles = 0;
    method.is_thorough = true;
    if (is_open(self) && try_method(self, method))
        return true;
    // Beside the simulator, the interpreter of a source is slow.
    if (!is_decided(self) && !claim_module(self->claim))
        try_inputs(self, MANY_RUNS);
    return false;
}

static bool decide(Proof *proof, ProofClaim claim, const ProofOptions *options, Error *error) {
    claim.contract = options->contract;
    claim.wide = options->wide;
    // What is assumed must be known before the program that relies on it runs.
    claim.other_may_fault = claim.other && options->first_may_fault;
    if (claim.other_may_fault) {
        const Program *first = claim.program;
        claim.program = claim.other;
        claim.other = first;
    }
    claim.max_cycles = options->max_cycles ? options->max_cycles : DEFAULT_MAX_CYCLES;
    Proof found = {PROOF_UNKNOWN, .fewest_cycles = UINT64_MAX, .pc = NOWHERE, .slot = NOWHERE};
    Prover self = {&claim, &found,
                   .work = {.budget = options->budget ? options->budget : PROOF_DEFAULT_BUDGET,
                            .monitor = options->monitor},
                   .was_sampled = options->was_sampled && claim.workload};
    tester_init(&self.tester, &claim, error);
    *proof = (Proof){.pc = NOWHERE, .slot = NOWHERE};
    if (prove(&self)) {
        proof->verdict = PROOF_PROVED;
        proof->fewest_cycles = found.fewest_cycles;
        proof->most_cycles = found.most_cycles;
    } else if (self.tester.is_refuted) {
        proof->verdict = PROOF_REFUTED;
        proof->counterexample =
            memory_copy(self.tester.image, claim.memory_words, sizeof(uint32_t));
    } else {
        *proof = found;
        proof->in_other ^= claim.other_may_fault;
        proof->fewest_cycles = proof->most_cycles = 0;
    }
    proof->work = self.work.spent;
    tester_free(&self.tester);
    work_free(&self.work);
    if (proof->verdict == PROOF_UNKNOWN && monitor_is_stopped(&options->monitor))
        return error_raise(error, ERROR_INTERRUPTED, "interrupted");
    return !self.tester.reference_failed;
}

bool proof_make(Proof *proof, const Program *program, const Machine *machine,
                const Workload *workload, const ProofOptions *options, Error *error) {
    return proof_compare(proof, program, NULL, machine, workload, options, error);
}

bool proof_compare(Proof *proof, const Program *program, const Program *other,
                   const Machine *machine, const Workload *workload, const ProofOptions *options,
                   Error *error) {
    return decide(
        proof,
        (ProofClaim){program, other, machine, workload, .memory_words = workload->memory_words},
        options, error);
}

bool proof_compare_on_any_memory(Proof *proof, const Program *program, const Program *other,
                                 const Machine *machine, uint32_t memory_words,
                                 const ProofOptions *options, Error *error) {
    return decide(proof, (ProofClaim){program, other, machine, .memory_words = memory_words},
                  options, error);
}

void proof_free(Proof *proof) {
    memory_free(proof->counterexample);
    proof->counterexample = NULL;
}
