// Soundness at large: on random pairs of programs, mutants and sources, nothing is proved that a
// run can tell apart, and nearly all that a run can tell apart is refuted. VLIW_TEST_CASES sets how
// many of each are tried, and VLIW_TEST_VERBOSE prints the reasons of the unknown ones.
#include "api/generate/generate.h"
#include "codegen/front/source/lower.h"
#include "judge/workloads/source.h"
#include "judge/workloads/walk.h"
#include "tests/judge/proof/audit.h"
#include "tests/judge/proof/pair_draw.h"
#include "tests/language/agree.h"
#include "tests/language/source_draw.h"
#include "tests/suite.h"

#include <stdio.h>

enum { RUNS = 200, AUDITED_INPUTS = 8, SMALL_BUDGET = 5000000, MAX_CYCLES = 20000 };

typedef struct {
    uint32_t verdicts[PROOF_UNKNOWN + 1];
    uint32_t missed; // unknown, though a run refutes it
} Tally;

static void judge(Tally *tally, const ProofClaim *claim, uint32_t seed) {
    char name[32];
    snprintf(name, sizeof name, "seed %u", seed);
    audit_attempt(claim, seed % 2, AUDITED_INPUTS, name);
    ProofVerdict verdict = audit_verdict(claim, SMALL_BUDGET, RUNS, name);
    tally->verdicts[verdict]++;
    tally->missed += verdict == PROOF_UNKNOWN && runs_refute(claim, RUNS);
}

static void report(const char *what, const Tally *tally) {
    printf("%s: %u proved, %u refuted, %u unknown, of which a run refutes %u\n", what,
           tally->verdicts[PROOF_PROVED], tally->verdicts[PROOF_REFUTED],
           tally->verdicts[PROOF_UNKNOWN], tally->missed);
    ck_assert_uint_le(100 * tally->missed, tally->verdicts[PROOF_REFUTED]);
}

static Tally judge_pairs(uint32_t cases, bool mutates) {
    Tally tally = {0};
    for (uint32_t seed = 0; seed < cases; seed++) {
        Program programs[2] = {0};
        for (uint64_t i = 0; i < 2; i++)
            pair_draw(&programs[i], 2 * seed + mutates, seed + (i << 32));
        if (mutates)
            mutate(programs, seed);
        Machine machine = pair_machine(seed / 2);
        judge(&tally,
              &(ProofClaim){&programs[0], &programs[1], &machine, .memory_words = PAIR_MEMORY_WORDS,
                            .max_cycles = MAX_CYCLES},
              seed);
        program_free(&programs[0]);
        program_free(&programs[1]);
    }
    return tally;
}

START_TEST(two_spellings_of_one_program) {
    uint32_t cases = test_cases(120);
    Tally tally = judge_pairs(cases, false);
    report("pairs", &tally);
    ck_assert_uint_ge(tally.verdicts[PROOF_PROVED], cases / 2);
}

START_TEST(mutants_of_random_programs) {
    Tally tally = judge_pairs(test_cases(120), true);
    report("mutants of random programs", &tally);
}

// A few groups on a small tree, by any plan that fits.
static void generate_small_kernel(Generated *generated, Target *target, Random *random) {
    Plan plan;
    Error error;
    do {
        *target = (Target){.machine = machine_default()};
        target->shape.height = 1 + random_below(random, 7);
        target->shape.rounds = 2 + random_below(random, 9);
        target->shape.batch = 1 + random_below(random, 20);
        target->contract = random_below(random, CONTRACT_EXACT + 1);
        plan = plan_open();
        plan.deferred_constant = random_one_in(random, 2) ? OPEN : 0;
        plan.select_depths = random_one_in(random, 2) ? OPEN : 1 + random_below(random, 3);
    } while (!generate_kernel(generated, target, &plan, &(SearchOptions){.jobs = 1}, &error));
}

START_TEST(mutants_of_tree_walks) {
    enum { MUTANTS_PER_KERNEL = 50 };
    Tally tally = {0};
    Random random = {1};
    for (uint32_t seed = 0; seed < test_cases(50);) {
        Generated generated;
        Target target;
        generate_small_kernel(&generated, &target, &random);
        Program *program = &generated.program;
        Workload *workload = walk_workload(target.shape);
        ProofClaim claim = {program,
                            NULL,
                            &target.machine,
                            workload,
                            workload->memory_words,
                            target.contract,
                            random_one_in(&random, 2),
                            .max_cycles = MAX_CYCLES};
        ck_assert(audit_attempt(&claim, false, AUDITED_INPUTS, "the kernel itself"));
        Slot *slots = memory_copy(program->slots.items, program->slots.count, sizeof *slots);
        for (uint32_t i = 0; i < MUTANTS_PER_KERNEL; i++, seed++) {
            mutate(program, seed);
            judge(&tally, &claim, seed);
            memcpy(program->slots.items, slots, program->slots.count * sizeof *slots);
        }
        memory_free(slots);
        program_free(program);
        workload_free(workload);
    }
    report("mutants of tree walks", &tally);
}

START_TEST(random_sources_against_their_compiled_programs) {
    Tally tally = {0};
    uint32_t cases = CEIL_DIV(test_cases(160), 20);
    for (uint32_t seed = 0; seed < cases; seed++) {
        Text text = {0};
        source_draw(&text, seed);
        Error error;
        Workload *workload =
            source_workload(&(Source){"drawn.vk", text.chars, text.length}, NULL, 0, &error);
        ASSERT_OK(workload, error);
        Machine machine = machine_default();
        Program program = {0};
        ASSERT_OK(module_compile(workload_module(workload), CONTRACT_EXACT, &machine,
                                 &QUICK_COMPILE, &program, &error),
                  error);
        judge(&tally,
              &(ProofClaim){&program, NULL, &machine, workload, workload->memory_words,
                            CONTRACT_EXACT, .max_cycles = DEFAULT_MAX_CYCLES},
              seed);
        program_free(&program);
        workload_free(workload);
        text_free(&text);
    }
    report("sources", &tally);
    ck_assert_uint_eq(tally.verdicts[PROOF_REFUTED], 0);
}

void add_tests(TCase *tests) {
    tcase_add_test(tests, two_spellings_of_one_program);
    tcase_add_test(tests, mutants_of_random_programs);
    tcase_add_test(tests, mutants_of_tree_walks);
    tcase_add_test(tests, random_sources_against_their_compiled_programs);
}
