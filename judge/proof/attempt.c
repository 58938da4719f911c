#include "judge/proof/attempt.h"

#include "judge/proof/forms/algebra.h"
#include "judge/proof/source.h"
#include "judge/proof/walk.h"

enum {
    MAX_MISMATCHES = 256,
    FIRST_TRIALS = 32, // for a goal, and that many more on each turn
    NARROWING_UNITS = 4000000,
};

static RunPath *make_start(ProofAttempt *self) {
    const ProofClaim *claim = self->claim;
    Symbolic *symbolic = &self->symbolic;
    const Module *module = claim_module(claim);
    if (module)
        return (self->method.is_loose ? symbolic_loose_setup : symbolic_setup)(symbolic, module,
                                                                               &self->place);
    RunPath *start = path_new(&symbolic->paths);
    if (claim->workload && !claim->workload->is_tree_walk)
        work_give_up(self->work, "this workload cannot be run on symbols");
    if (claim->workload)
        symbolic_walk_start(symbolic, start, claim->workload->shape, claim->wide);
    for (uint32_t at = 0; !claim->workload && at < claim->memory_words; at++)
        path_set(&symbolic->paths, start, at, symbolic_input(symbolic, UINT32_MAX));
    return start;
}

static RunPath *run_program(ProofAttempt *self, bool is_other) {
    const ProofClaim *claim = self->claim;
    Execution *execution = &self->executions[is_other];
    *execution = (Execution){&self->symbolic, is_other ? claim->other : claim->program,
                             claim->machine, .max_cycles = claim->max_cycles};
    return execution_run(execution, path_copy(&self->symbolic.paths, self->start));
}

static RunPath *run_reference(ProofAttempt *self) {
    const ProofClaim *claim = self->claim;
    if (claim->other)
        return run_program(self, true);
    RunPath *path = path_copy(&self->symbolic.paths, self->start);
    if (claim_module(claim))
        return symbolic_main(&self->symbolic, claim_module(claim), path, &self->place);
    symbolic_walk(&self->symbolic, path, claim->workload->shape);
    return path;
}

// The cell after memory holds a program's trace.
static bool is_compared(const ProofClaim *claim, uint32_t cell) {
    return cell < claim->memory_words ? claim_requires(claim, cell) : claim->other != NULL;
}

static void compare_cell(ProofAttempt *self, LazyWord got, LazyWord expected) {
    Terms *terms = &self->symbolic.terms;
    if (got == expected)
        return;
    Form b = form_settle(terms->forms, word_form(terms, expected));
    Form a = form_settle(terms->forms, word_form(terms, got));
    if (a != b && !(terms->sweep && sweep_equal(terms->sweep, a, b)))
        ARRAY_PUSH(self->mismatches, (Mismatch){self->cell, got, expected});
}

static void narrow_cycles(void *context) {
    execution_narrow_cycles(context);
}

// A program that may fault is the one that the caller named first.
static Execution *timed(ProofAttempt *self) {
    return &self->executions[self->claim->other_may_fault];
}

static void prove(void *context) {
    ProofAttempt *self = context;
    const ProofClaim *claim = self->claim;
    Symbolic *symbolic = &self->symbolic;
    symbolic_init(symbolic, self->work, claim->memory_words, self->method.is_thorough);
    symbolic->fixed = self->method.fixed;
    symbolic->fixed_count = self->method.fixed_count;
    self->start = make_start(self);

    self->phase = PHASE_REFERENCE;
    symbolic->is_assuming = claim->other_may_fault;
    const RunPath *expected = self->expected = run_reference(self);
    symbolic->is_assuming = false;
    if (self->method.is_thorough) {
        for (uint32_t cell = 0; cell <= claim->memory_words + CELL_TRACE; cell++)
            if (is_compared(claim, cell))
                word_form(&symbolic->terms, path_get(expected, cell));
        sweep_init(&self->sweep, &symbolic->forms);
        symbolic->terms.sweep = &self->sweep;
    }

    self->known = forms_count(&symbolic->forms);
    self->phase = PHASE_PROGRAM;
    const RunPath *got = self->got = run_program(self, false);

    self->phase = PHASE_COMPARISON;
    work_spend(self->work, claim->memory_words);
    for (;
         self->cell <= claim->memory_words + CELL_TRACE && self->mismatches.count < MAX_MISMATCHES;
         self->cell++)
        if (is_compared(claim, self->cell))
            compare_cell(self, path_get(got, self->cell), path_get(expected, self->cell));
    if (self->mismatches.count)
        return;
    self->phase = PHASE_PROVED;
    symbolic->terms.sweep = NULL;
    work_try(self->work, self->work->spent + NARROWING_UNITS, narrow_cycles, timed(self));
}

bool attempt_run(ProofAttempt *attempt, const ProofClaim *claim, ProofWork *work, Method method) {
    *attempt = (ProofAttempt){claim, work, .method = method};
    attempt->sample.forms = &attempt->symbolic.forms;
    attempt->gave_up = !work_try(work, work->budget, prove, attempt);
    attempt->out_of_budget = attempt->gave_up && work->out_of_budget;
    memcpy(attempt->why, work->why, sizeof attempt->why);
    attempt->fewest_cycles = timed(attempt)->fewest_cycles;
    attempt->most_cycles = timed(attempt)->most_cycles;
    return attempt->phase == PHASE_PROVED;
}

void attempt_free(ProofAttempt *attempt) {
    sample_free(&attempt->sample);
    ARRAY_FREE(attempt->mismatches);
    execution_free(&attempt->executions[0]);
    execution_free(&attempt->executions[1]);
    sweep_free(&attempt->sweep);
    symbolic_free(&attempt->symbolic);
}

typedef struct {
    ProofAttempt *attempt;
    Tester *tester;
    bool is_over;
} Hunt;

static Goal goal_at(ProofAttempt *self, size_t index) {
    Symbolic *symbolic = &self->symbolic;
    if (symbolic->doubt.count)
        return (Goal){symbolic->doubt.items[0], FORM_0, symbolic->doubt.items,
                      symbolic->doubt.count, self->known};
    Mismatch mismatch = self->mismatches.items[index];
    return (Goal){word_form(&symbolic->terms, mismatch.got),
                  word_form(&symbolic->terms, mismatch.expected), symbolic->assumed.items,
                  symbolic->assumed.count, self->known};
}

static bool confirm(ProofAttempt *self, Tester *tester) {
    for (uint32_t at = 0; at < self->claim->memory_words; at++)
        tester->image[at] = sample_value(
            &self->sample, word_form(&self->symbolic.terms, path_get(self->start, at)));
    uint64_t before = tester->slots;
    if (tester_run(tester))
        return true;
    work_spend(self->work, tester->slots - before);
    return false;
}

// The first goal gets every other turn, since the rest often have one cause with it.
static void hunt(void *context) {
    Hunt *hunt = context;
    ProofAttempt *self = hunt->attempt;
    size_t goals = self->symbolic.doubt.count ? 1 : self->mismatches.count;
    self->symbolic.terms.sweep = NULL;
    for (size_t i = 0; self->symbolic.doubt.count && i < self->symbolic.assumed.count; i++)
        ARRAY_PUSH(self->symbolic.doubt, self->symbolic.assumed.items[i]);
    for (uint32_t turn = 0; !hunt->is_over; turn++) {
        Goal goal = goal_at(self, turn % 2 ? random_below(&self->random, (uint32_t)goals) : 0);
        if (search_goal(&self->sample, &self->random, &goal, FIRST_TRIALS * (1 + turn)))
            hunt->is_over = confirm(self, hunt->tester);
    }
}

bool attempt_search(ProofAttempt *attempt, Tester *tester, uint64_t units) {
    // A loose start is not one that the setup can make.
    if (attempt->phase == PHASE_INPUTS || attempt->method.is_loose ||
        (!attempt->symbolic.doubt.count && !attempt->mismatches.count))
        return false;
    Hunt search = {attempt, tester, false};
    work_try(attempt->work, attempt->work->spent + units, hunt, &search);
    return search.is_over;
}
