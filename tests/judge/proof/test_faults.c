// Each kind of fault, at its edge: the program that just avoids it is proved, and the one that just
// meets it, on very few inputs, is refuted.
#include "isa/formats/formats.h"
#include "tests/judge/proof/audit.h"
#include "tests/suite.h"

enum { MEMORY_WORDS = 1000, MAX_CYCLES = 100, RUNS = 50 };

// Leaves the first word of memory in s0, and in s1 whether it is one particular word.
#define START "load load 0, 99\nload const 1, 0x12345678\nalu == 1, 0, 1\n"

typedef struct {
    const char *text; // with a place for a number
    int safe, unsafe;
} Edge;

static const Edge edges[] = {
    {"flow add_imm 2, 1, %d\nload load 2, 2\n", 998, 999},
    {"flow add_imm 2, 1, %d\nload vload 8, 2\n", 991, 992},
    {"flow add_imm 2, 1, %d\nstore vstore 2, 8\n", 991, 992},
    {"flow add_imm 2, 1, %d\nload load_offset 9, 3, -1\n", 998, 999},
    {"load const 2, %d\nalu - 2, 2, 1\nstore store 2, 0\n", 1, 0},
    {"load const 2, %d\nalu %% 2, 0, 2\nload load 2, 2\n", 1000, 1001},
    {"load const 2, %d\nalu < 3, 0, 2\nflow select 3, 3, 0, 99\nstore store 3, 0\n", 1000, 1001},
    {"load const 2, %d\nalu < 2, 2, 0\nflow cond_jump_rel 2, 1\nload load 2, 0\n", 999, 1000},
    {"load const 2, %d\nalu - 2, 2, 1\nalu // 2, 0, 2\n", 2, 1},
    {"load const 2, %d\nvalu vbroadcast 8, 2\nalu - 15, 15, 1\nvalu cdiv 8, 0, 8\n", 2, 1},
    {"load const 2, %d\nalu | 2, 0, 2\nalu %% 2, 0, 2\n", 256, 0},
    {"flow cond_jump_rel 1, %d\n", 5, -5},
    {"flow cond_jump 1, 5\nflow halt\nvalu + %d, 0, 0\n", 1528, 1529},
    {"flow add_imm 2, 1, %d\nflow add_imm 2, 2, -1\nflow cond_jump 2, 4\n", 47, 48},
};

static Program assemble(const Machine *machine, const char *format, int number) {
    Text text = {0};
    text_add(&text, START);
    const char *place = strstr(format, "%d");
    for (const char *c = format; *c; c += 1 + (*c == '%')) {
        if (c == place)
            text_add_integer(&text, number);
        else
            text_add_char(&text, *c);
    }
    Program program = {0};
    Error error;
    ASSERT_OK(program_parse_assembly(&program, &(Source){"edge", text.chars, text.length}, machine,
                                     &error),
              error);
    text_free(&text);
    return program;
}

START_TEST(a_fault_at_its_edge) {
    Machine machine = machine_default();
    for (unsigned is_safe = 0; is_safe < 2; is_safe++) {
        Program program =
            assemble(&machine, edges[_i].text, is_safe ? edges[_i].safe : edges[_i].unsafe);
        ProofClaim claim = {&program, &program, &machine, .memory_words = MEMORY_WORDS,
                            .max_cycles = MAX_CYCLES};
        ck_assert_int_eq(audit_verdict(&claim, PROOF_QUICK_BUDGET, RUNS, "edge"),
                         is_safe ? PROOF_PROVED : PROOF_REFUTED);
        program_free(&program);
    }
}

static Proof compare(const char *first, const char *second, ProofOptions options) {
    Machine machine = machine_default();
    Program a = assemble(&machine, first, 0), b = assemble(&machine, second, 0);
    Proof proof;
    Error error;
    ASSERT_OK(proof_compare_on_any_memory(&proof, &a, &b, &machine, MEMORY_WORDS, &options, &error),
              error);
    program_free(&a);
    program_free(&b);
    proof_free(&proof);
    return proof;
}

START_TEST(faults_of_the_first_program_may_be_left_out) {
    const char *gather = "load load 2, 0\nstore store 99, 2\n";
    const char *slower = "alu + 3, 0, 99\nload load 2, 3\nstore store 99, 2\n";
    const char *further =
        "flow add_imm 3, 0, 1\nload load 3, 3\nload load 2, 0\nstore store 99, 2\n";
    ProofOptions lenient = {.first_may_fault = true};
    ck_assert_int_eq(compare(gather, slower, (ProofOptions){0}).verdict, PROOF_REFUTED);
    ck_assert_int_eq(compare(gather, slower, lenient).verdict, PROOF_PROVED);
    ck_assert_uint_eq(compare(gather, slower, lenient).most_cycles, 5);
    ck_assert_int_eq(compare(gather, further, lenient).verdict, PROOF_REFUTED);
    ck_assert_int_eq(compare(further, gather, lenient).verdict, PROOF_PROVED);
    // One that always faults promises nothing, but nor is anything proved of it.
    ck_assert_int_eq(compare("alu // 2, 0, 99\n", gather, lenient).verdict, PROOF_UNKNOWN);
}

START_TEST(traces_are_compared) {
    const char *both = "flow trace_write 0\nflow trace_write 1\n";
    ck_assert_int_eq(compare(both, both, (ProofOptions){0}).verdict, PROOF_PROVED);
    ck_assert_int_eq(
        compare(both, "flow trace_write 0\nflow trace_write 99\n", (ProofOptions){0}).verdict,
        PROOF_REFUTED);
}

// Wherever the budget runs out, the verdict is unknown, and nothing leaks.
START_TEST(any_budget_is_safe) {
    const char *text = "flow cond_jump_rel 1, 1\nalu * 0, 0, 0\nstore store 99, 0\n";
    Proof proof = {.verdict = PROOF_UNKNOWN};
    for (uint64_t budget = 1; proof.verdict == PROOF_UNKNOWN; budget += 1 + budget / 16) {
        proof = compare(text, text, (ProofOptions){.budget = budget});
        ck_assert(proof.verdict == PROOF_PROVED ||
                  (proof.verdict == PROOF_UNKNOWN && proof.out_of_budget));
    }
}

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, a_fault_at_its_edge, 0, COUNT_OF(edges));
    tcase_add_test(tests, faults_of_the_first_program_may_be_left_out);
    tcase_add_test(tests, traces_are_compared);
    tcase_add_test(tests, any_budget_is_safe);
}
