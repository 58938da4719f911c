// The opening and the mix, on work that has nothing to do with trees.
#include "codegen/backend/backend.h"
#include "codegen/backend/mix.h"
#include "codegen/backend/opening.h"
#include "tests/codegen/backend/random_ir.h"
#include "tests/suite.h"

enum { MEMORY_WORDS = 128 };

static const SearchOptions brief = {.effort = 20000, .jobs = 1};

static Word constant(Ir *ir, uint32_t value) {
    return ir_value(ir, OP_CONST, value, 0, 0);
}

static void move_vector(Ir *ir, Op op, uint32_t address, Word vector) {
    Word pointer = constant(ir, address);
    IrOp *added = op == OP_VLOAD ? ir_add(ir, op, vector, pointer, 0, 0)
                                 : ir_add(ir, op, pointer, vector, 0, 0);
    added->memory = (MemoryRange){address, address + VLEN};
}

// Returns the program's first cycles' lanes of arithmetic.
static uint32_t run(Ir *ir, uint32_t *memory) {
    Machine machine = machine_default();
    Program program = {0};
    Error error;
    ASSERT_OK(backend_compile(ir, &machine, &brief, &program, &error), error);
    simulate(&program, &machine, memory, MEMORY_WORDS);
    uint32_t lanes = 0;
    for (uint32_t pc = 0; pc < MIN(OPENING_CYCLES, program.bundles.count); pc++)
        BUNDLE_EACH (slot, &program, &program.bundles.items[pc])
            lanes += slot->engine == ENGINE_VALU ? VLEN : slot->engine == ENGINE_ALU;
    program_free(&program);
    ir_free(ir);
    return lanes;
}

// Stores rows of constants, each the row before plus 16, and vectors that follow from one another.
static uint32_t run_constants(bool fills, uint32_t *memory) {
    static const uint32_t header[VLEN] = {16, 3, 5, 7, 100, 200, 300, 400};
    static const uint32_t broadcast[] = {16, 2, 33, 35, 0xDEADBEEF};
    memcpy(memory, header, sizeof header);
    Ir ir = {0};
    KnownScratch known = {0};
    Word zeros = ir_block(&ir, VLEN);
    Word words = ir_value(&ir, OP_VLOAD, zeros, 0, 0);
    ARRAY_LAST(ir.ops).memory = (MemoryRange){0, VLEN};
    KnownWord ones = {1, ir_value(&ir, OP_VEQ, zeros, zeros, 0), 1};
    ARRAY_PUSH(known.vectors, ones);
    ARRAY_PUSH(known.words, ones);
    for (unsigned lane = 0; lane < VLEN; lane++)
        ARRAY_PUSH(known.words, (KnownWord){header[lane], words + lane, 1});
    uint32_t address = VLEN;
    for (uint32_t row = 0; row < 8; row++, address += VLEN) {
        Word vector = ir_block(&ir, VLEN);
        for (unsigned lane = 0; lane < VLEN; lane++)
            ir_add(&ir, OP_CONST, vector + lane, header[lane] + 1 + 16 * row, 0, 0);
        move_vector(&ir, OP_VSTORE, address, vector);
    }
    for (size_t i = 0; i < COUNT_OF(broadcast); i++, address += VLEN)
        move_vector(&ir, OP_VSTORE, address,
                    ir_value(&ir, OP_VBROADCAST, i ? constant(&ir, broadcast[i]) : words, 0, 0));
    Machine machine = machine_default();
    if (fills)
        opening_fill(&ir, &machine, &known);
    constants_derive(&ir, known.words.items, known.words.count, 0);
    known_scratch_free(&known);
    return run(&ir, memory);
}

START_TEST(the_opening_does_more_and_changes_no_result) {
    uint32_t plain[MEMORY_WORDS] = {0};
    uint32_t filled[MEMORY_WORDS] = {0};
    ck_assert_uint_ge(run_constants(true, filled), run_constants(false, plain) + 2 * VLEN);
    ck_assert_uint_eq(plain[VLEN + 2 * VLEN + 1], 3 + 1 + 2 * 16);
    ck_assert_mem_eq(filled, plain, sizeof plain);
}
END_TEST

START_TEST(a_mix_takes_a_method_that_pays_only_with_another) {
    Machine machine = machine_default();
    MixProblem problem = {&machine, .demand.units = {[UNIT_LANES] = 60000, [UNIT_LOAD] = 2000}};
    // The first saves arithmetic but needs loads, which bind too. The second only frees loads.
    MixMethod methods[] = {{.each.units = {[UNIT_LANES] = -120, [UNIT_LOAD] = 4}, .most = 50},
                           {.each.units = {[UNIT_LOAD] = -8, [UNIT_STORE] = 10}, .most = 80}};
    double cycles = mix_choose(&problem, methods, COUNT_OF(methods));
    ck_assert_uint_eq(methods[0].count, 50);
    ck_assert_uint_ge(methods[1].count, 50);
    ck_assert_double_lt(cycles, 901);

    methods[0].rivalry = methods[1].rivalry = 1;
    mix_choose(&problem, methods, COUNT_OF(methods));
    ck_assert_uint_le(methods[0].count + methods[1].count, 80);

    methods[0].setup.units[UNIT_LANES] = 6001;
    mix_choose(&problem, methods, COUNT_OF(methods));
    ck_assert_uint_eq(methods[0].count, 0);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, the_opening_does_more_and_changes_no_result);
    tcase_add_test(tests, a_mix_takes_a_method_that_pays_only_with_another);
}
