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

static VliwKernel *from_text(const char *text, VliwFormat format) {
    return vliw_load_bytes(vliw, text, strlen(text), format, "k");
}

START_TEST(errors_have_a_kind_and_a_place) {
    ck_assert(!from_text("\xEF\xBB\xBF"
                         "flow halt\r\nalu plus 0, 0, 0",
                         VLIW_FORMAT_ASSEMBLY));
    VliwError error = vliw_error(vliw);
    ck_assert(error.kind == VLIW_ERROR_INVALID && error.line == 2 && error.column == 5);
    ck_assert_str_eq(error.path, "k");
    ck_assert(!vliw_load(vliw, "absent.json"));
    ck_assert(vliw_error(vliw).kind == VLIW_ERROR_FILE && !vliw_error(vliw).path);

    VliwKernel *kernel = from_text("flow halt", VLIW_FORMAT_ASSEMBLY);
    ck_assert(!vliw_save(vliw, kernel, test_path("tests/cli.py")));
    ck_assert_int_eq(vliw_error(vliw).kind, VLIW_ERROR_PROTECTED);
    ck_assert_str_eq(vliw_error(vliw).setting, "force");
    ck_assert_ptr_null(strstr(vliw_message(vliw), "--"));
    vliw_kernel_free(kernel);
}
END_TEST

START_TEST(the_library_takes_as_many_jobs_as_the_program) {
    ck_assert(vliw_set(vliw, VLIW_JOBS, 1024) && !vliw_set(vliw, VLIW_JOBS, 1025));
    ck_assert(vliw_set_text(vliw, "jobs", "2") && !vliw_set_text(vliw, "job", "2"));
}
END_TEST

// Doubles memory[0] into memory[1], pauses, and divides by memory[2].
static VliwKernel *built_kernel(void) {
    static const VliwSlot slots[] = {{VLIW_LOAD, "load", {3, 0}},   {VLIW_LOAD, "const", {1, 1}},
                                     {VLIW_LOAD, "const", {2, 2}},  {VLIW_ALU, "+", {3, 3, 3}},
                                     {VLIW_STORE, "store", {1, 3}}, {VLIW_FLOW, "pause", {0}},
                                     {VLIW_LOAD, "load", {4, 2}},   {VLIW_ALU, "//", {5, 3, 4}}};
    VliwProgram *program = vliw_program_new(vliw);
    ck_assert(!vliw_add_slot(vliw, program, &slots[0]));
    for (size_t i = 0; i < sizeof slots / sizeof *slots; i++)
        ck_assert(vliw_add_bundle(vliw, program) && vliw_add_slot(vliw, program, &slots[i]));
    ck_assert(!vliw_add_slot(vliw, program, &(VliwSlot){VLIW_ALU, "vload", {0}}));
    ASSERT_CONTAINS(vliw_message(vliw), "pc 7: alu has no operation 'vload'");
    ck_assert(vliw_add_name(vliw, program, "divisor", 4, 1));
    return vliw_program_finish(vliw, program);
}

START_TEST(a_run_steps_pauses_and_records_its_fault) {
    VliwKernel *kernel = built_kernel();
    VliwRun *run = vliw_run_new(vliw, kernel, (uint32_t[]){21, 0, 0}, 3);
    vliw_kernel_free(kernel);
    ck_assert_int_eq(vliw_step(vliw, run), VLIW_OK);
    VliwState state = vliw_state(run);
    ck_assert(state.pc == 1 && state.scratch[3] == 21 && !state.is_paused);
    ck_assert_int_eq(vliw_resume(vliw, run), VLIW_OK);
    state = vliw_state(run);
    ck_assert(state.is_paused && !state.has_ended && state.cycles == 6 && state.memory[1] == 42);
    ck_assert_ptr_null(vliw_fault(vliw));

    ck_assert_int_eq(vliw_resume(vliw, run), VLIW_WRONG);
    const VliwFault *fault = vliw_fault(vliw);
    ck_assert(fault->kind == VLIW_FAULT_ZERO_DIVISOR && fault->cycle == 7 && fault->pc == 7);
    ck_assert(fault->engine == VLIW_ALU && fault->slot == 0 && fault->lane == -1);
    ck_assert(fault->scratch == 4 && vliw_state(run).has_ended);
    ASSERT_CONTAINS(vliw_message(vliw), "divisor");
    vliw_run_free(run);
}
END_TEST

START_TEST(a_packed_kernel_outlives_its_original) {
    VliwKernel *kernel = built_kernel();
    uint32_t memory[] = {21, 0, 1};
    VliwKernel *packed = vliw_pack(vliw, kernel, memory, 3);
    ck_assert_msg(packed, "%s", vliw_message(vliw));
    ASSERT_CONTAINS(vliw_report(vliw, VLIW_AS_JSON), "\"before\":8");
    vliw_kernel_free(kernel);
    uint64_t cycles;
    ck_assert_int_eq(vliw_run(vliw, packed, memory, 3, &cycles), VLIW_OK);
    ck_assert(memory[1] == 42 && cycles < 8 && vliw_bundle_count(packed) == cycles);
    VliwSlot slot;
    ck_assert(vliw_get_slot(packed, cycles - 1, 0, &slot) &&
              !vliw_get_slot(packed, cycles, 0, &slot));
    ck_assert_int_eq(vliw_score(vliw, packed, NULL), VLIW_WRONG);
    vliw_kernel_free(packed);
    ASSERT_CONTAINS(vliw_report(vliw, VLIW_AS_TEXT), "wrong after");
}
END_TEST

START_TEST(a_kernel_is_proved_analyzed_and_printed) {
    VliwKernel *kernel = small_kernel(NULL);
    ck_assert_int_eq(vliw_prove(vliw, kernel, NULL, NULL), VLIW_OK);
    VliwAnalysis analysis;
    ck_assert_int_eq(vliw_analyze(vliw, kernel, &analysis), VLIW_OK);
    ck_assert(analysis.cycles == vliw_bundle_count(kernel) && analysis.bound <= analysis.cycles);
    ck_assert_str_eq(analysis.binding, "critical path");
    VliwKernel *copy = from_text(vliw_print(vliw, kernel, VLIW_FORMAT_JSON), VLIW_FORMAT_JSON);
    ck_assert_int_eq(vliw_prove(vliw, kernel, copy, NULL), VLIW_OK);

    VliwKernel *idle = from_text("flow halt", VLIW_FORMAT_ASSEMBLY);
    uint32_t memory[7 + 15 + 8 + 8] = {0};
    ck_assert_int_eq(vliw_run(vliw, kernel, memory, vliw_memory_words(kernel), NULL), VLIW_ERROR);
    ck_assert_int_eq(vliw_prove(vliw, kernel, idle, memory), VLIW_WRONG);
    ck_assert_int_eq(vliw_run(vliw, kernel, memory, vliw_memory_words(kernel), NULL), VLIW_OK);
    vliw_kernel_free(idle);
    vliw_kernel_free(copy);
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
    tcase_add_test(tests, errors_have_a_kind_and_a_place);
    tcase_add_test(tests, the_library_takes_as_many_jobs_as_the_program);
    tcase_add_test(tests, a_run_steps_pauses_and_records_its_fault);
    tcase_add_test(tests, a_packed_kernel_outlives_its_original);
    tcase_add_test(tests, a_kernel_is_proved_analyzed_and_printed);
}
