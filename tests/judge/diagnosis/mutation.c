// Changes one operand or operation of a right kernel. Whenever that makes it go wrong, the report
// should name the changed slot's pc. VLIW_TEST_KERNEL tries another file at the scored shape, and
// VLIW_TEST_SEED is the first mutant's seed.
#include "api/generate/generate.h"
#include "api/load.h"
#include "judge/diagnosis/diagnosis.h"
#include "judge/workloads/walk.h"
#include "support/random.h"
#include "tests/suite.h"

#include <stdio.h>

enum {
    REPORT_LINES = 30,
    SHORTLIST = 3,
    MIN_FOR_SHARES = 20, // mutants; with fewer, one miss decides
};

typedef struct {
    uint32_t wrong, named, first, shortlisted;
} Tally;

static void change_operation(Slot *slot, Random *random) {
    const OpInfo *old = &op_table[slot->op];
    Op choices[OP_COUNT];
    uint32_t count = 0;
    for (Op op = 0; op < OP_NOTE; op++)
        if (op != slot->op && op_table[op].engine == old->engine &&
            op_table[op].operand_count == old->operand_count)
            choices[count++] = op;
    if (count)
        slot->op = (uint8_t)choices[random_below(random, count)];
}

// An off-by-one, an off-by-a-vector, or any other word that the program uses.
static void change_operand(Slot *slot, uint32_t used_words, Random *random) {
    static const int32_t slips[] = {1, -1, VLEN, -VLEN};
    uint32_t *operand = &slot->operands[random_below(random, op_table[slot->op].operand_count)];
    if (random_one_in(random, 2))
        *operand += (uint32_t)slips[random_below(random, COUNT_OF(slips))];
    else
        *operand = random_below(random, used_words);
}

static uint32_t scratch_in_use(const Program *program) {
    uint32_t words = 1;
    ARRAY_EACH (const Slot, slot, program->slots) {
        Span write = slot_access(slot).write;
        words = MAX(words, write.address + write.length);
    }
    return words;
}

static Slot *choose_slot(Program *program, Random *random, uint32_t *pc) {
    uint32_t index = 0;
    do
        index = random_below(random, (uint32_t)program->slots.count);
    while (program->slots.items[index].engine == ENGINE_DEBUG ||
           !op_table[program->slots.items[index].op].operand_count);
    const Bundle *bundles = program->bundles.items;
    for (*pc = 0; bundles[*pc].first_slot + bundles[*pc].slot_count <= index;)
        ++*pc;
    return &program->slots.items[index];
}

static void judge(const Diagnosis *diagnosis, uint32_t pc, const Slot *slot, Slot original,
                  Tally *tally) {
    const Recording *recording = &diagnosis->recording;
    Text report = {0};
    diagnosis_format(&report, diagnosis);
    int lines = 0;
    for (const char *c = text_string(&report); *c; c++)
        lines += *c == '\n';
    ck_assert_msg(lines < REPORT_LINES, "%s", report.chars);

    char place[32];
    snprintf(place, sizeof place, "pc %u,", pc);
    bool named = strstr(text_string(&report), place);
    size_t rank = 0;
    int32_t index = (int32_t)(slot - recording->program->slots.items);
    while (rank < diagnosis->suspects.count &&
           diagnosis->suspects.items[rank].slot != (uint32_t)index)
        rank++;
    bool faulted_there = diagnosis->verdict == VERDICT_FAULT && recording->run.fault.slot == index;
    tally->wrong++;
    tally->named += named;
    tally->first += faulted_there || (rank == 0 && diagnosis->suspects.count);
    tally->shortlisted += faulted_there || rank < MIN(SHORTLIST, diagnosis->suspects.count);
    if (!faulted_there && rank >= MIN(SHORTLIST, diagnosis->suspects.count) &&
        getenv("VLIW_TEST_VERBOSE")) {
        text_printf(&report, "Missed%s %s changed from ", named ? "" : " wholly", place);
        slot_format(&report, recording->program, &original);
        text_add(&report, " to ");
        slot_format(&report, recording->program, slot);
        printf("%s\n\n", report.chars);
    }
    text_free(&report);
}

static Verdict try_mutant(Kernel *kernel, uint32_t used_words, uint64_t seed, Tally *tally) {
    Random random = {seed};
    uint32_t pc = 0;
    Slot *slot = choose_slot(&kernel->program, &random, &pc), original = *slot;
    if (seed && random_one_in(&random, 4))
        change_operation(slot, &random);
    else if (seed)
        change_operand(slot, used_words, &random);
    Diagnosis diagnosis;
    Error error;
    ASSERT_OK(diagnosis_make(&diagnosis, kernel, CONTRACT_VALUES, (Input){.seed = seed}, 0, &error),
              error);
    Verdict verdict = diagnosis.verdict;
    if (verdict != VERDICT_CORRECT)
        judge(&diagnosis, pc, slot, original, tally);
    diagnosis_free(&diagnosis);
    *slot = original;
    return verdict;
}

static void test_mutants(Kernel *kernel, const char *name, uint32_t mutants) {
    uint32_t used_words = scratch_in_use(&kernel->program);
    Tally tally = {0};
    ck_assert_int_eq(try_mutant(kernel, used_words, 0, &tally), VERDICT_CORRECT); // unchanged
    const char *asked = getenv("VLIW_TEST_SEED");
    uint64_t first = asked ? strtoull(asked, NULL, 10) : 1;
    for (uint64_t seed = first; seed < first + mutants; seed++)
        try_mutant(kernel, used_words, seed, &tally);
    printf("%s: %u of %u mutants went wrong; pc named %.1f%%, slot in the first %d %.1f%%, "
           "first %.1f%%\n",
           name, tally.wrong, mutants, 100.0 * tally.named / tally.wrong, SHORTLIST,
           100.0 * tally.shortlisted / tally.wrong, 100.0 * tally.first / tally.wrong);
    fflush(stdout);
    ck_assert_uint_ge(tally.wrong, mutants / 2);
    if (mutants >= MIN_FOR_SHARES) {
        ck_assert_uint_ge(10 * (uint64_t)tally.named, 9 * (uint64_t)tally.wrong);
        ck_assert_uint_ge(3 * (uint64_t)tally.first, 2 * (uint64_t)tally.wrong);
    }
    kernel_free(kernel);
}

static void test_file(const char *path, Shape shape, uint32_t mutants) {
    Settings options = settings_default();
    options.shape = shape;
    Loaded loaded;
    Error error;
    ASSERT_OK(load_file(&loaded, path, &options, &error), error);
    test_mutants(&loaded.kernel, strrchr(path, '/') ? strrchr(path, '/') + 1 : path,
                 test_cases(mutants));
    loaded_free(&loaded);
}

START_TEST(unpacked) {
    test_file(test_path("tests/builders/scalar.py"), (Shape){3, 6, 8}, 200);
}
END_TEST

START_TEST(packed) {
    test_file(test_path("tests/builders/vector.py"), (Shape){3, 6, 32}, 200);
}
END_TEST

START_TEST(optimised) {
    Target target = {SCORED_SHAPE, CONTRACT_VALUES, machine_default()};
    Plan plan = plan_open();
    SearchOptions search = {.effort = EFFORT_UNIT, .jobs = 1};
    Generated generated;
    Error error;
    ASSERT_OK(generate_kernel(&generated, &target, &plan, &search, &error), error);
    Kernel kernel = {.program = generated.program,
                     .machine = target.machine,
                     .workload = walk_workload(target.shape)};
    test_mutants(&kernel, "generated", test_cases(60));
}
END_TEST

START_TEST(chosen) {
    test_file(getenv("VLIW_TEST_KERNEL"), SCORED_SHAPE, 200);
}
END_TEST

void add_tests(TCase *tests) {
    if (getenv("VLIW_TEST_KERNEL")) {
        tcase_add_test(tests, chosen);
        return;
    }
    tcase_add_test(tests, unpacked);
    tcase_add_test(tests, packed);
    tcase_add_test(tests, optimised);
}
