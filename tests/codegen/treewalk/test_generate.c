// The generator on shapes, contracts, machines and plans that nobody tuned it for. generate_kernel
// scores what it makes, but the test does not take its word for that.
#include "api/generate/generate.h"
#include "judge/score.h"
#include "judge/workloads/walk.h"
#include "tests/codegen/backend/random_ir.h"
#include "tests/suite.h"

static const SearchOptions brief = {.jobs = 1};

// Mostly small, sometimes up to `most`.
static uint32_t draw_size(Random *random, uint32_t most) {
    return random_below(random, (most >> random_below(random, 4)) + 1);
}

static Target draw_target(Random *random) {
    Target target = {
        .shape = {draw_size(random, 14), draw_size(random, 40), draw_size(random, 300)},
        .contract = random_below(random, CONTRACT_EXACT + 1),
        .machine = machine_default()};
    if (random_one_in(random, 3)) {
        target.shape.height = 7 + random_below(random, 5);
        target.shape.rounds = 7 + random_below(random, 14);
    }
    if (random_one_in(random, 4)) // so that it ends on the children of the first records
        target.shape.rounds = target.shape.height + 5 + random_below(random, 2);
    target.shape.batch += 1;
    if (random_one_in(random, 2)) {
        target.machine = random_machine(random);
        target.machine.scratch_words = 300 + random_below(random, 3000);
    }
    return target;
}

static Plan draw_plan(Random *random) {
    Plan plan = {.hash = random_below(random, HASH_FUSED + 1),
                 .deferred_constant = !random_one_in(random, 3),
                 .select_depths = 1 + random_below(random, 4),
                 .record_levels = random_below(random, 4),
                 .deepest_records_in = random_below(random, AREA_COUNT),
                 .other_records_in = random_below(random, AREA_COUNT),
                 .address_shortcuts = !random_one_in(random, 3),
                 .paired_broadcasts = random_one_in(random, 2),
                 .picked_pointers = random_one_in(random, 2) ? draw_size(random, 60) : 0,
                 .picked_children = draw_size(random, 20),
                 .scattered_records = draw_size(random, 12),
                 .early_records = draw_size(random, 12),
                 .shifted_pointers = draw_size(random, 40),
                 .jump_tables = draw_size(random, 10),
                 .summed_positions = draw_size(random, 20),
                 .merged_lanes = random_one_in(random, 4),
                 .arithmetic_steps = draw_size(random, 150),
                 .scalar_offload = !random_one_in(random, 4),
                 .groups_in_flight = 1 + draw_size(random, 40),
                 .stagger = draw_size(random, 400),
                 .immediates = draw_size(random, 100),
                 .load_immediates = draw_size(random, 30),
                 .memory_broadcasts = draw_size(random, 30),
                 .select_broadcasts = draw_size(random, 20),
                 .scalar_constants = random_one_in(random, 2),
                 .constant_search = random_one_in(random, 2),
                 .early_parities = draw_size(random, 10),
                 .saves_scratch = random_one_in(random, 3)};
    return plan;
}

// Few targets and plans that are drawn apart have three levels of records, which pointers need.
static void suit_to_pointers(Target *target, Plan *plan, Random *random) {
    plan->select_depths = 1 + random_below(random, 3);
    plan->record_levels = 3;
    plan->address_shortcuts = true;
    plan->picked_pointers = 1 + random_below(random, 40);
    plan->deepest_records_in = random_one_in(random, 2) ? AREA_TREE : AREA_VALUES;
    plan->other_records_in = plan->deepest_records_in == AREA_TREE ? AREA_VALUES : AREA_TREE;
    target->shape.height = plan->select_depths + 5 + random_below(random, 3);
    uint32_t beyond = random_one_in(random, 2) ? plan->select_depths + 2 : random_below(random, 10);
    target->shape.rounds = target->shape.height + 1 + beyond;
    target->shape.batch = (32U << plan->select_depths) + random_below(random, 30);
    target->machine.scratch_words = 4000;
}

static void assert_right(Generated *generated, const Target *target, uint64_t seed) {
    Workload *workload = walk_workload(target->shape);
    ScoreOptions options = {target->contract, seed, .runs = 4, .inputs = INPUTS_MIXED, .jobs = 1};
    Score score;
    Error error;
    ASSERT_OK(
        score_program(&generated->program, &target->machine, workload, &options, &score, &error),
        error);
    ck_assert_msg(score.correct, "case %lu is wrong", (unsigned long)seed);
    ck_assert_uint_eq(score.cycles, generated->cycles);
    ck_assert_uint_ge(score.cycles, generated->bound.cycles);
    workload_free(workload);
    program_free(&generated->program);
}

static void fail_case(uint32_t seed, const Target *target, const Plan *plan, const Error *error) {
    Text text = {0};
    plan_format(&text, plan, ", ");
    ck_abort_msg("case %u, --height %u --rounds %u --batch %u --contract %s --plan '{%s}': %s",
                 seed, target->shape.height, target->shape.rounds, target->shape.batch,
                 contract_names[target->contract], text_string(&text), error->message);
}

START_TEST(every_target_gets_a_right_kernel) {
    Plan open = plan_open();
    for (uint32_t seed = 0; seed < test_cases(25); seed++) {
        Random random = {seed};
        Target target = draw_target(&random);
        Generated generated;
        Error error;
        if (!generate_kernel(&generated, &target, &open, &brief, &error))
            fail_case(seed, &target, &open, &error);
        assert_right(&generated, &target, seed);
    }
}
END_TEST

START_TEST(every_plan_is_right_or_refused_with_its_reason) {
    uint32_t cases = 6 * test_cases(25);
    uint32_t generated_count = 0;
    for (uint32_t seed = 0; seed < cases; seed++) {
        Random random = {seed};
        Target target = draw_target(&random);
        Plan plan = draw_plan(&random);
        if (random_one_in(&random, 6))
            suit_to_pointers(&target, &plan, &random);
        Generated generated;
        Error error;
        if (generate_kernel(&generated, &target, &plan, &brief, &error)) {
            assert_right(&generated, &target, seed);
            generated_count++;
        } else if (!strstr(error.message, "no plan suits") &&
                   !strstr(error.message, "do not fit")) {
            fail_case(seed, &target, &plan, &error);
        }
    }
    ck_assert_uint_gt(generated_count, cases / 4);
}
END_TEST

START_TEST(jump_tables_are_right_beside_the_other_endings) {
    for (uint32_t seed = 0; seed < test_cases(4); seed++) {
        Random random = {seed};
        uint32_t height = 5 + random_below(&random, 6);
        Target target = {{height, height + 6, 160 + random_below(&random, 160)},
                         CONTRACT_VALUES,
                         machine_default()};
        target.machine.scratch_words = 4000;
        Plan plan = draw_plan(&random);
        plan.select_depths = 3;
        plan.record_levels = 1;
        plan.deepest_records_in = plan.other_records_in = AREA_VALUES; // which has room
        plan.jump_tables = 1 + random_below(&random, 12);
        Generated generated;
        Error error;
        if (!generate_kernel(&generated, &target, &plan, &brief, &error))
            fail_case(seed, &target, &plan, &error);
        ck_assert_uint_gt(generated.program.bundles.count, generated.cycles + VLEN * JUMP_CASES);
        assert_right(&generated, &target, seed);
    }
}
END_TEST

// Broadcasts through memory share their buffer with the picks, and must not come between the stores
// of one.
START_TEST(broadcasts_through_memory_spoil_no_pick) {
    Target target = {{4, 10, 128}, CONTRACT_VALUES, machine_default()};
    Plan plan = plan_open();
    plan.select_depths = 3;
    plan.record_levels = 1;
    plan.early_records = 8;
    plan.constant_search = true;
    for (plan.memory_broadcasts = 0; plan.memory_broadcasts <= 16; plan.memory_broadcasts += 4) {
        Generated generated;
        Error error;
        if (!generate_kernel(&generated, &target, &plan, &brief, &error))
            fail_case(0, &target, &plan, &error);
        assert_right(&generated, &target, 0);
    }
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, every_target_gets_a_right_kernel);
    tcase_add_test(tests, every_plan_is_right_or_refused_with_its_reason);
    tcase_add_test(tests, jump_tables_are_right_beside_the_other_endings);
    tcase_add_test(tests, broadcasts_through_memory_spoil_no_pick);
}
