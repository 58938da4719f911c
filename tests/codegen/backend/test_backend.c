#include "codegen/backend/backend.h"
#include "codegen/backend/constants.h"
#include "tests/codegen/backend/random_ir.h"
#include "tests/suite.h"

static const SearchOptions quick = {.effort = 2000};

static void assert_computes_ir(const Program *program, const Ir *ir, const Machine *machine,
                               Random *random) {
    uint32_t expected[RANDOM_MEMORY_WORDS];
    uint32_t memory[RANDOM_MEMORY_WORDS];
    random_memory(expected, random);
    memcpy(memory, expected, sizeof memory);
    ir_evaluate(ir, expected);
    simulate(program, machine, memory, RANDOM_MEMORY_WORDS);
    ck_assert_mem_eq(memory, expected, sizeof memory);
}

START_TEST(random_ir_computes_what_direct_evaluation_does) {
    for (uint32_t seed = 0; seed < test_cases(300); seed++) {
        Random random = {seed};
        Ir ir = {.vectors_stay_whole = seed % 7 == 0};
        random_ir(&ir, &random, 1 + random_below(&random, 120));
        Machine machine = random_machine(&random);
        Program program = {0};
        Error error;
        ASSERT_OK(backend_compile(&ir, &machine, &quick, &program, &error), error);
        assert_computes_ir(&program, &ir, &machine, &random);
        ck_assert_uint_ge(program.bundles.count, work_bound(&ir, &machine).cycles);
        program_free(&program);
        ir_free(&ir);
    }
}
END_TEST

// Independent chains, each of which holds its first vector until its end.
static void add_chains(Ir *ir, unsigned count) {
    for (unsigned chain = 0; chain < count; chain++) {
        uint32_t start = chain % (RANDOM_MEMORY_WORDS / VLEN) * VLEN;
        Word address = ir_value(ir, OP_CONST, start, 0, 0);
        Word first = ir_value(ir, OP_VLOAD, address, 0, 0);
        ARRAY_LAST(ir->ops).memory = (MemoryRange){start, start + VLEN};
        Word value = first;
        for (unsigned i = 0; i < 20; i++)
            value = ir_value(ir, OP_MULTIPLY_ADD, value, value, first);
        ir_add(ir, OP_VSTORE, address, value, 0, 0)->memory = (MemoryRange){start, start + VLEN};
    }
}

START_TEST(less_scratch_costs_cycles_until_nothing_fits) {
    Ir ir = {0};
    add_chains(&ir, 16);
    Machine machine = machine_default();
    Random random = {1};
    Error error;
    size_t cycles = 0;
    for (machine.scratch_words = 256; machine.scratch_words >= 32; machine.scratch_words /= 2) {
        Program program = {0};
        ASSERT_OK(backend_compile(&ir, &machine, &quick, &program, &error), error);
        assert_computes_ir(&program, &ir, &machine, &random);
        ck_assert_uint_ge(program.bundles.count, cycles);
        cycles = program.bundles.count;
        program_free(&program);
    }
    Program program = {0};
    ck_assert(!backend_compile(&ir, &machine, &quick, &program, &error));
    ASSERT_CONTAINS(error.message, "do not fit in 16");
    ck_assert(error.kind == ERROR_NO_FIT);
    ir_free(&ir);
}
END_TEST

START_TEST(plain_vector_work_fills_alu_too) {
    Ir ir = {0};
    Word zeros = ir_block(&ir, VLEN);
    for (unsigned i = 0; i < 75; i++)
        ir_value(&ir, OP_VADD, zeros, zeros, 0);
    Machine machine = machine_default();
    Program program = {0};
    Error error;
    ASSERT_OK(backend_compile(&ir, &machine, &quick, &program, &error), error);
    ck_assert_uint_eq(program.bundles.count, 10);
    program_free(&program);
    ir_free(&ir);
}
END_TEST

START_TEST(derived_pointers_keep_up_with_the_stores) {
    enum { COUNT = 4000 };
    Ir ir = {0};
    Word one = ir_value(&ir, OP_CONST, 1, 0, 0);
    for (uint32_t address = COUNT; address < 2 * COUNT; address++) {
        Word pointer = ir_value(&ir, OP_CONST, address, 0, 0);
        ir_add(&ir, OP_STORE, pointer, one, 0, 0)->memory = (MemoryRange){address, address + 1};
    }
    constants_derive(&ir, NULL, 0, 0);
    ck_assert_double_lt(demand_of(&ir).units[UNIT_CONSTANT], COUNT / 20.0);
    Machine machine = machine_default();
    uint32_t cycles;
    Error error;
    ASSERT_OK(backend_measure(&ir, &machine, &quick, &cycles, &error), error);
    ck_assert_uint_le(cycles, COUNT / 2 + COUNT / 20);
    ir_free(&ir);
}
END_TEST

START_TEST(a_missing_engine_is_named) {
    Ir ir = {0};
    add_chains(&ir, 1);
    Machine machine = machine_default();
    machine.slots[ENGINE_STORE] = 0;
    Program program = {0};
    Error error;
    ck_assert(!backend_compile(&ir, &machine, &quick, &program, &error));
    ASSERT_CONTAINS(error.message, "needs store slots");
    ck_assert(error.kind != ERROR_NO_FIT);
    ir_free(&ir);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, random_ir_computes_what_direct_evaluation_does);
    tcase_add_test(tests, less_scratch_costs_cycles_until_nothing_fits);
    tcase_add_test(tests, plain_vector_work_fills_alu_too);
    tcase_add_test(tests, derived_pointers_keep_up_with_the_stores);
    tcase_add_test(tests, a_missing_engine_is_named);
}
