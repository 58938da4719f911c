// Picks, pairs, broadcasts and overlapping windows, on work that has nothing to do with trees.
#include "codegen/backend/backend.h"
#include "codegen/ir/verify.h"
#include "codegen/passes/constants/broadcasts.h"
#include "codegen/passes/constants/pairs.h"
#include "codegen/passes/lookups/picks.h"
#include "codegen/passes/lower.h"
#include "tests/codegen/backend/random_ir.h"
#include "tests/suite.h"

enum { FLAGS = 0, TABLE = 32, DUMP = 64, BUFFER = 73, RESULT = 112, MEMORY_WORDS = 128 };

static DagBuilder start(const Machine *machine, Plan plan) {
    RegionFacts facts = {.machine = machine,
                         .memory.words = MEMORY_WORDS,
                         .buffers = {{BUFFER, BUFFER + VLEN}, {DUMP, DUMP + VLEN}, {DUMP, RESULT}},
                         .plan = plan,
                         .is_laid_tightly = true};
    return builder_start(facts, PASS_BIT(PASS_FOLD) | PASS_BIT(PASS_SHARE) | PASS_BIT(PASS_RANGES));
}

// Returns the work that it took.
static Demand run(DagBuilder *builder, uint32_t *memory) {
    Dag dag = builder_finish(builder);
    Ir ir = {0};
    Program program = {0};
    Error error;
    pair_broadcasts(&dag);
    ASSERT_OK(dag_verify(&dag, &error), error);
    make_broadcasts(&dag);
    dag_lower(&dag, &(Pins){0}, &ir);
    ASSERT_OK(ir_verify(&ir, &error), error);
    SearchOptions brief = {.effort = 20000, .jobs = 1};
    ASSERT_OK(backend_compile(&ir, dag.facts.machine, &brief, &program, &error), error);
    simulate(&program, dag.facts.machine, memory, MEMORY_WORDS);
    Demand demand = demand_of(&ir);
    program_free(&program);
    ir_free(&ir);
    dag_free(&dag);
    return demand;
}

static void fill_memory(uint32_t *memory, Random *random) {
    for (uint32_t i = 0; i < MEMORY_WORDS; i++)
        memory[i] = i < TABLE && random_one_in(random, 2) ? 0 : random_word(random) | 1;
}

static DagId table_word(DagBuilder *builder, uint32_t index) {
    return build_lane(builder, build_load_at(builder, TABLE + index - index % VLEN, true),
                      index % VLEN);
}

START_TEST(a_pick_leaves_the_chosen_run_in_each_slot) {
    static const LaneMask inversions[] = {0, ALL_LANES, 0xAA, 0x55};
    Machine machine = machine_default();
    for (uint32_t seed = 0; seed < test_cases(200); seed++) {
        Random random = {seed};
        uint32_t width = random_one_in(&random, 2) ? 1 : 3;
        uint32_t conditions = 1 + random_below(&random, MAX_PICK_CONDITIONS);
        uint32_t memory[MEMORY_WORDS], chosen[VLEN] = {0};
        fill_memory(memory, &random);

        DagBuilder builder = start(&machine, (Plan){0});
        PickBuffer buffer = pick_buffer_build(&builder, BUFFER, width);
        Pick pick = pick_start(&buffer, ALL_LANES, SHIFT_EVEN_LANES);
        for (uint32_t bit = 0; bit < conditions; bit++) {
            LaneMask inverted = inversions[random_below(&random, COUNT_OF(inversions))];
            pick_add_condition(&builder, &pick, build_load_at(&builder, FLAGS + bit * VLEN, true),
                               inverted);
            for (unsigned lane = 0; lane < VLEN; lane++)
                chosen[lane] |= (!!memory[FLAGS + bit * VLEN + lane] ^ (inverted >> lane & 1U))
                                << bit;
        }
        PickSources sources;
        for (unsigned lane = 0; lane < VLEN; lane++)
            for (uint32_t word = 0; word < width << conditions; word++)
                sources.runs[lane][word / width][word % width] = table_word(&builder, lane + word);
        pick_store(&builder, &pick, &sources);
        run(&builder, memory);
        for (unsigned lane = 0; lane < VLEN; lane++)
            for (uint32_t word = 0; word < width; word++)
                ck_assert_uint_eq(memory[pick_slot_address(&buffer, lane) + word],
                                  memory[TABLE + lane + chosen[lane] * width + word]);
    }
}
END_TEST

// Chooses among eight words by the parities of three vectors. Returns the work that it took.
static Demand run_select_tree(Plan plan, Random *random) {
    enum { BITS = 3 };
    Machine machine = machine_default();
    uint32_t memory[MEMORY_WORDS];
    fill_memory(memory, random);
    DagBuilder builder = start(&machine, plan);
    DagId level[1 << BITS];
    for (unsigned leaf = 0; leaf < 1 << BITS; leaf++)
        level[leaf] = build_broadcast(
            &builder, build_with_constant(&builder, OP_ADD, table_word(&builder, leaf), 1));
    for (unsigned bit = 0; bit < BITS; bit++) {
        DagId flag = build_parity(&builder, build_load_at(&builder, FLAGS + bit * VLEN, true),
                                  !bit || random_one_in(random, 2));
        for (size_t i = 0; i < 1U << (BITS - 1 - bit); i++)
            level[i] = build_select(&builder, flag, level[2 * i + 1], level[2 * i]);
    }
    build_store_at(&builder, RESULT, level[0]);
    Demand demand = run(&builder, memory);
    for (unsigned lane = 0; lane < VLEN; lane++) {
        uint32_t leaf = 0;
        for (unsigned bit = 0; bit < BITS; bit++)
            leaf |= (memory[FLAGS + bit * VLEN + lane] & 1) << bit;
        ck_assert_uint_eq(memory[RESULT + lane], memory[TABLE + leaf] + 1);
    }
    return demand;
}

START_TEST(a_tree_of_selects_is_right_however_its_leaves_are_made) {
    for (uint32_t seed = 0; seed < test_cases(100); seed++) {
        Random random = {seed};
        Plan plan = {.paired_broadcasts = seed % 2, .constant_search = seed / 2 % 2};
        plan.memory_broadcasts = random_below(&random, 4);
        plan.select_broadcasts = random_below(&random, 5);
        Demand demand = run_select_tree(plan, &random);
        ck_assert_double_eq(demand.units[UNIT_STORE], 1 + VLEN * plan.memory_broadcasts);
    }
}
END_TEST

START_TEST(pairs_halve_the_broadcasts) {
    Plan plan = {.memory_broadcasts = 100};
    ck_assert_double_eq(run_select_tree(plan, &(Random){0}).units[UNIT_STORE], 1 + 8 * VLEN);
    plan.paired_broadcasts = true; // one is of the top bit, for the parity
    ck_assert_double_eq(run_select_tree(plan, &(Random){0}).units[UNIT_STORE], 1 + 5 * VLEN);
}
END_TEST

// Loads a window for each lane, in either order, and stores two of their columns.
START_TEST(columns_of_windows_are_right_and_mostly_take_no_copying) {
    Machine machine = machine_default();
    for (uint32_t seed = 0; seed < 2 * VLEN * VLEN; seed++) {
        unsigned words[] = {seed % VLEN, seed / VLEN % VLEN};
        bool descends = seed / VLEN / VLEN;
        uint32_t memory[MEMORY_WORDS];
        fill_memory(memory, &(Random){seed});
        for (unsigned lane = 0; lane < VLEN; lane++)
            memory[FLAGS + lane] = TABLE + memory[TABLE + lane] % (DUMP - TABLE - VLEN);

        DagBuilder builder = start(&machine, (Plan){0});
        DagId addresses = build_load_at(&builder, FLAGS, true), columns[2][VLEN];
        for (unsigned nth = 0; nth < VLEN; nth++) {
            unsigned lane = descends ? VLEN - 1 - nth : nth;
            DagId window = build_load(&builder, build_lane(&builder, addresses, lane), true,
                                      (MemoryRange){TABLE, DUMP});
            for (unsigned i = 0; i < 2; i++)
                columns[i][lane] = build_lane(&builder, window, words[i]);
        }
        for (unsigned i = 0; i < 2; i++)
            build_store_at(&builder, RESULT + i * VLEN, build_pack(&builder, columns[i]));
        double copies = run(&builder, memory).units[UNIT_ALU];
        for (unsigned i = 0; i < 2 * VLEN; i++)
            ck_assert_uint_eq(memory[RESULT + i], memory[memory[i % VLEN] + words[i / VLEN]]);
        unsigned lasting = descends ? VLEN - 1 : 0;
        if (words[0] == lasting || words[1] == lasting)
            ck_assert_double_le(copies, words[0] == words[1] ? 0 : VLEN);
    }
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, a_pick_leaves_the_chosen_run_in_each_slot);
    tcase_add_test(tests, a_tree_of_selects_is_right_however_its_leaves_are_made);
    tcase_add_test(tests, pairs_halve_the_broadcasts);
    tcase_add_test(tests, columns_of_windows_are_right_and_mostly_take_no_copying);
}
