// The checker against schedules and allocations that are broken on purpose.
#include "codegen/backend/emit.h"
#include "codegen/backend/search.h"
#include "tests/codegen/backend/random_ir.h"
#include "tests/suite.h"

typedef struct {
    Ir ir;
    Machine machine;
    Graph graph;
    Solution solution;
    Error error;
} CheckCase;

static void solve(CheckCase *test) {
    graph_build(&test->graph, &test->ir);
    SearchOptions options = {0};
    ASSERT_OK(search(&test->solution, &test->graph, &test->machine, &options, 0, &test->error),
              test->error);
}

static void case_free(CheckCase *test) {
    solution_free(&test->solution);
    graph_free(&test->graph);
    ir_free(&test->ir);
}

static Claims emit_case(CheckCase *test, Program *program) {
    Claims claims = {0};
    ASSERT_OK(emit(program, &claims, &test->graph, &test->solution.schedule,
                   &test->solution.allocation, &test->error),
              test->error);
    return claims;
}

static bool emit_and_check(CheckCase *test, Program *program) {
    Claims claims = emit_case(test, program);
    bool accepted = check_emitted(&test->ir, &test->machine, program, 0, &claims, &test->error);
    ARRAY_FREE(claims);
    return accepted;
}

static void assert_rejected(CheckCase *test, const char *reason) {
    Program program = {0};
    ck_assert(!emit_and_check(test, &program));
    ASSERT_CONTAINS(test->error.message, reason);
    program_free(&program);
    case_free(test);
}

// Runs the operations in the cycles given, whatever their dependences.
static void force_schedule(CheckCase *test, const OpId *ops, const uint32_t *cycles, size_t count) {
    Schedule *schedule = &test->solution.schedule;
    schedule->issues.count = 0;
    schedule->direction = FORWARD;
    schedule->cycles = cycles[count - 1] + 1;
    for (size_t i = 0; i < count; i++) {
        const IrOp *op = &test->ir.ops.items[ops[i]];
        Issue issue = {ops[i], cycles[i], op->lanes, op_table[op->op].engine, true};
        ARRAY_PUSH(schedule->issues, issue);
    }
    for (BlockId block = 0; block < test->ir.blocks.count; block++)
        test->solution.allocation.addresses[block] = block;
}

// 0, 1: constants; 2: their sum; 3: a store of it; 4: a load of the same word.
static void small_case(CheckCase *test) {
    *test = (CheckCase){.machine = machine_default()};
    Word a = ir_value(&test->ir, OP_CONST, 3, 0, 0);
    Word b = ir_value(&test->ir, OP_CONST, 4, 0, 0);
    Word sum = ir_value(&test->ir, OP_ADD, a, b, 0);
    ir_add(&test->ir, OP_STORE, a, sum, 0, 0);
    ir_value(&test->ir, OP_LOAD, a, 0, 0);
    solve(test);
}

START_TEST(each_kind_of_broken_schedule_is_named) {
    static const struct {
        OpId ops[6];
        uint32_t cycles[6];
        size_t count;
        const char *reason;
    } broken[] = {
        {{0, 1, 2, 3, 4}, {0, 0, 0, 1, 2}, 5, "holds another value"},
        {{0, 1, 2, 3, 4}, {0, 0, 1, 2, 2}, 5, "overtakes"},
        {{0, 1, 4, 2, 3}, {0, 0, 1, 1, 2}, 5, "overtakes"},
        {{0, 1, 2, 3}, {0, 0, 1, 2}, 4, "not wholly issued"},
        {{0, 1, 2, 3, 4, 4}, {0, 0, 1, 2, 3, 4}, 6, "issued twice"},
    };
    for (size_t i = 0; i < COUNT_OF(broken); i++) {
        CheckCase test;
        small_case(&test);
        force_schedule(&test, broken[i].ops, broken[i].cycles, broken[i].count);
        assert_rejected(&test, broken[i].reason);
    }
}
END_TEST

START_TEST(each_kind_of_broken_allocation_is_named) {
    static const struct {
        uint32_t block, address, load_slots;
        const char *reason;
    } broken[] = {
        {1, 0, 2, "written twice"},
        {2, 0, 2, "holds another value"},
        {2, 1536, 2, "outside scratch"},
        {0, 0, 1, "too many load slots"},
    };
    for (size_t i = 0; i < COUNT_OF(broken); i++) {
        CheckCase test;
        small_case(&test);
        force_schedule(&test, (OpId[]){0, 1, 2, 3, 4}, (uint32_t[]){0, 0, 1, 2, 3}, 5);
        test.solution.allocation.addresses[broken[i].block] = broken[i].address;
        test.machine.slots[ENGINE_LOAD] = broken[i].load_slots;
        assert_rejected(&test, broken[i].reason);
    }
}
END_TEST

enum { FIRST_PC = 100, CHOSEN_CASE = 13 };

// Stores at address 0 the square of its case's low digit.
static void table_case(CheckCase *test) {
    *test = (CheckCase){.machine = machine_default()};
    Ir *ir = &test->ir;
    OperandChoice choice = {.operand = 1};
    for (uint32_t digit = 0; digit < CHOICE_WORDS; digit++)
        choice.words[digit] = ir_value(ir, OP_CONST, digit * digit, 0, 0);
    ARRAY_PUSH(ir->choices, choice);
    CasePcs targets;
    for (uint32_t which = 0; which < JUMP_CASES; which++)
        targets.pcs[which] = FIRST_PC + which;
    ARRAY_PUSH(ir->targets, targets);
    Word pc = ir_value(ir, OP_CONST, FIRST_PC + CHOSEN_CASE, 0, 0);
    OpId first = (OpId)ir->ops.count;
    ir_add(ir, OP_JUMP_INDIRECT, pc, 0, 0, 0)->variant = 1;
    ir_add(ir, OP_STORE, choice.words[0], choice.words[0], 0, 0)->variant = 1;
    ir_add(ir, OP_JUMP, 0, 0, 0, 0);
    for (OpId id = first; id < ir->ops.count; id++)
        ir->ops.items[id].is_in_table = true;
    solve(test);
}

START_TEST(every_target_of_a_table_is_checked) {
    static const struct {
        unsigned slot, operand; // of the last target: its store, and then its jump
        const char *reason;
    } broken[] = {{0, 0, "other slots"}, {0, 1, "holds another value"}, {1, 0, "other slots"}};
    CheckCase test;
    table_case(&test);
    Program program = {0};
    Claims claims = emit_case(&test, &program);
    ASSERT_OK(check_emitted(&test.ir, &test.machine, &program, 0, &claims, &test.error),
              test.error);
    uint32_t memory[1] = {0}, digit = CHOSEN_CASE % CHOICE_WORDS;
    simulate(&program, &test.machine, memory, COUNT_OF(memory));
    ck_assert_uint_eq(memory[0], (uint64_t)digit * digit);

    Slot *last = program.slots.items + program.bundles.items[FIRST_PC + JUMP_CASES - 1].first_slot;
    for (size_t i = 0; i < COUNT_OF(broken); i++) {
        uint32_t *operand = &last[broken[i].slot].operands[broken[i].operand];
        *operand ^= 1;
        ck_assert(!check_emitted(&test.ir, &test.machine, &program, 0, &claims, &test.error));
        ASSERT_CONTAINS(test.error.message, "case 63");
        ASSERT_CONTAINS(test.error.message, broken[i].reason);
        *operand ^= 1;
    }
    ARRAY_FREE(claims);
    program_free(&program);
    case_free(&test);
}
END_TEST

static void damage(CheckCase *test, Random *random) {
    Schedule *schedule = &test->solution.schedule;
    if (random_one_in(random, 2)) {
        BlockId block = random_below(random, test->ir.blocks.count);
        test->solution.allocation.addresses[block] = random_below(random, 40);
        return;
    }
    Issue *a = &schedule->issues.items[random_below(random, schedule->issues.count)];
    Issue *b = &schedule->issues.items[random_below(random, schedule->issues.count)];
    Issue was_a = *a;
    *a = (Issue){b->node, was_a.cycle, b->lanes, b->engine, true};
    *b = (Issue){was_a.node, b->cycle, was_a.lanes, was_a.engine, true};
}

START_TEST(damage_that_the_checker_accepts_is_harmless) {
    uint32_t rejected = 0;
    uint32_t cases = test_cases(600);
    for (uint32_t seed = 0; seed < cases; seed++) {
        Random random = {seed};
        CheckCase test = {.machine = machine_default()};
        random_ir(&test.ir, &random, 25);
        solve(&test);
        damage(&test, &random);
        Program program = {0};
        if (emit_and_check(&test, &program)) {
            uint32_t expected[RANDOM_MEMORY_WORDS];
            uint32_t memory[RANDOM_MEMORY_WORDS];
            random_memory(expected, &random);
            memcpy(memory, expected, sizeof memory);
            ir_evaluate(&test.ir, expected);
            simulate(&program, &test.machine, memory, RANDOM_MEMORY_WORDS);
            ck_assert_mem_eq(memory, expected, sizeof memory);
        } else {
            rejected++;
        }
        program_free(&program);
        case_free(&test);
    }
    ck_assert_uint_gt(rejected, cases / 2);
    ck_assert_uint_lt(rejected, cases);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, each_kind_of_broken_schedule_is_named);
    tcase_add_test(tests, each_kind_of_broken_allocation_is_named);
    tcase_add_test(tests, every_target_of_a_table_is_checked);
    tcase_add_test(tests, damage_that_the_checker_accepts_is_harmless);
}
