// libvliw, through its public header alone.
#include "api/vliw.h"
#include "tests/suite.h"

static VliwContext *vliw;

static void set_up(void) {
    vliw = vliw_context_new();
}

static void tear_down(void) {
    vliw_context_free(vliw);
}

static VliwKernel *small_kernel(const char *plan) {
    ck_assert(vliw_set(vliw, VLIW_HEIGHT, 3) && vliw_set(vliw, VLIW_ROUNDS, 3) &&
              vliw_set(vliw, VLIW_BATCH, 8) && vliw_set(vliw, VLIW_EFFORT, 0));
    return vliw_generate(vliw, plan);
}

START_TEST(refusals_have_a_message) {
    ck_assert(!vliw_set(vliw, VLIW_HEIGHT, UINT64_C(1) << 32));
    ASSERT_CONTAINS(vliw_message(vliw), "height must be from 0 to 20");
    ck_assert(!vliw_set(vliw, (VliwSetting)99, 1));
    ASSERT_CONTAINS(vliw_message(vliw), "no setting 99");
    ck_assert(!vliw_set_machine(vliw, "absent.yaml"));
    ASSERT_CONTAINS(vliw_message(vliw), "cannot read absent.yaml");
    ck_assert(!vliw_load(vliw, "absent.json"));
    ASSERT_CONTAINS(vliw_message(vliw), "cannot read absent.json");
    ck_assert(!small_kernel("stager: 3"));
    ASSERT_CONTAINS(vliw_message(vliw), "did you mean 'stagger'");
}
END_TEST

START_TEST(a_kernel_meets_the_contract_that_it_was_made_for) {
    ck_assert(vliw_set(vliw, VLIW_CONTRACT, VLIW_VALUES));
    VliwKernel *kernel = small_kernel(NULL);
    ck_assert_int_eq(vliw_score(vliw, kernel, NULL), VLIW_OK);
    ck_assert(vliw_set(vliw, VLIW_CONTRACT, VLIW_EXACT) && vliw_set(vliw, VLIW_SEED, 7));
    ck_assert_int_eq(vliw_score(vliw, kernel, NULL), VLIW_WRONG);
    ASSERT_CONTAINS(vliw_message(vliw), "with seed 7: ");
    vliw_kernel_free(kernel);
}
END_TEST

START_TEST(a_kernel_is_exact_unless_less_is_asked) {
    VliwKernel *kernel = small_kernel(NULL);
    ck_assert(vliw_set(vliw, VLIW_CONTRACT, VLIW_EXACT));
    ck_assert_int_eq(vliw_score(vliw, kernel, NULL), VLIW_OK);
    vliw_kernel_free(kernel);
}
END_TEST

START_TEST(a_run_changes_memory_unless_it_faults) {
    VliwKernel *kernel = vliw_load(vliw, test_path("tests/traces/squares.vasm"));
    uint32_t memory[16] = {3, [15] = 5};
    uint64_t cycles = 0;
    ck_assert_int_eq(vliw_run(vliw, kernel, memory, 16, &cycles), VLIW_OK);
    ck_assert(memory[0] == 9 && memory[15] == 25 && cycles == 6);
    ck_assert(vliw_set(vliw, VLIW_MAX_CYCLES, 4));
    ck_assert_int_eq(vliw_run(vliw, kernel, memory, 16, NULL), VLIW_WRONG);
    ck_assert_uint_eq(memory[0], 9);
    ck_assert_int_eq(vliw_run(vliw, kernel, NULL, 0, NULL), VLIW_WRONG);
    ASSERT_CONTAINS(vliw_message(vliw), "cycle 0, pc 0, load slot 1");
    ck_assert_int_eq(vliw_run(vliw, kernel, memory, SIZE_MAX, NULL), VLIW_ERROR);
    vliw_kernel_free(kernel);
}
END_TEST

START_TEST(a_source_takes_parameters_and_outlives_its_context) {
    VliwContext *loader = vliw_context_new();
    vliw_define(loader, "height", 2);
    vliw_define(loader, "batch", 8);
    VliwKernel *kernel = vliw_load(loader, test_path("programs/treewalk/walk.vk"));
    ck_assert_msg(kernel, "%s", vliw_message(loader));
    vliw_context_free(loader);
    ck_assert_uint_eq(vliw_memory_words(kernel), 7 + 7 + 8 + 8);
    ck_assert_int_eq(vliw_score(vliw, kernel, NULL), VLIW_OK);
    vliw_kernel_free(kernel);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_test(tests, refusals_have_a_message);
    tcase_add_test(tests, a_kernel_meets_the_contract_that_it_was_made_for);
    tcase_add_test(tests, a_kernel_is_exact_unless_less_is_asked);
    tcase_add_test(tests, a_run_changes_memory_unless_it_faults);
    tcase_add_test(tests, a_source_takes_parameters_and_outlives_its_context);
}
