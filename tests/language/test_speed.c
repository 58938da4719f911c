// How fast the kernels must be, whatever their exact cycles, which programs/cycles.yaml guards.
#include "isa/cost.h"
#include "judge/score.h"
#include "judge/workloads/walk.h"
#include "tests/language/attempt.h"
#include "tests/suite.h"

enum { EFFORT = 200000 }; // a small part of the default

static uint64_t cycles_of(Attempt *attempt) {
    attempt_draw(attempt, 1);
    return attempt_run(attempt);
}

// On the take-home's own inputs and against its own reference, not the interpreter.
static uint64_t verified_walk(const char *defines, Shape shape) {
    Attempt attempt = attempt_compile("programs/treewalk/walk.vk", defines, NULL, EFFORT);
    Workload *walk = walk_workload(shape);
    uint64_t cycles;
    Error error;
    ASSERT_OK(score_verify(&attempt.kernel->program, &attempt.kernel->machine, walk, CONTRACT_EXACT,
                           &cycles, &error),
              error);
    workload_free(walk);
    attempt_free(&attempt);
    return cycles;
}

START_TEST(the_walk_takes_at_most_1100_cycles) {
    ck_assert_uint_le(verified_walk("", SCORED_SHAPE), 1100);
}

START_TEST(the_walk_is_right_at_other_shapes) {
    verified_walk("height=3 rounds=9 batch=13", (Shape){3, 9, 13});
    verified_walk("height=0 rounds=2 batch=1", (Shape){0, 2, 1});
    verified_walk("height=5 rounds=0 batch=8", (Shape){5, 0, 8});
}

static const struct {
    const char *path, *defines;
} straight_line[] = {
    {"programs/retrieval/score.vk", "step=1 candidates=64"},
    {"programs/retrieval/score.vk", "step=2 candidates=32"},
    {"programs/retrieval/score.vk", "step=3"},
    {"programs/retrieval/score.vk", "step=3 candidates=64 sum_in_memory=1"},
    {"programs/retrieval/score.vk", "step=4"},
    {"programs/retrieval/shard.vk", ""},
};

START_TEST(straight_line_kernels_are_near_their_engine_bound) {
    Attempt attempt =
        attempt_compile(straight_line[_i].path, straight_line[_i].defines, NULL, EFFORT);
    const Machine *machine = &attempt.kernel->machine;
    SlotCounts work = {0};
    ARRAY_EACH (const Slot, slot, attempt.kernel->program.slots)
        work.slots[slot->engine]++;
    uint64_t bound = bound_cycles(bound_binding(&work, machine), &work, machine);
    ck_assert_uint_le(cycles_of(&attempt), bound * 11 / 10);
    attempt_free(&attempt);
}

// Against the least that two passes of word loads could take, however well they were compiled.
START_TEST(wide_scoring_is_four_times_as_fast_as_two_passes) {
    enum { CANDIDATES = 64, WIDTH = 32, PASSES = 2, LOADS_A_CYCLE = 2 };
    Attempt wide = attempt_compile("programs/retrieval/score.vk", "step=3 candidates=64 width=32",
                                   NULL, EFFORT);
    ck_assert_uint_le(4 * cycles_of(&wide), CANDIDATES * WIDTH * PASSES / LOADS_A_CYCLE);
    attempt_free(&wide);
}

enum { BLOCK_BYTES = 64, PASSES_OF_THE_LOOP = 256 };

static Machine fetch_machine(uint32_t offset) {
    Machine machine = machine_default();
    machine.fetch = (Fetch){.block_bytes = BLOCK_BYTES, .slot_bytes = 4, .offset = offset};
    return machine;
}

static void expect_signature(const Attempt *attempt) {
    for (uint32_t bit = 0; bit < 64; bit++) {
        uint32_t votes = 0;
        for (uint32_t i = 0; i < PASSES_OF_THE_LOOP; i++)
            votes +=
                attempt_array(attempt, "feature")[i] * attempt_array(attempt, "multiplier")[bit] >
                INT32_MAX;
        ck_assert_uint_eq(attempt_array(attempt, "signature")[bit], 2 * votes > PASSES_OF_THE_LOOP);
    }
}

START_TEST(a_loop_is_placed_where_it_runs_fastest) {
    static const char path[] = "programs/retrieval/simhash.vk";
    Attempt unplaced = attempt_compile(path, "", NULL, EFFORT);
    uint64_t best = UINT64_MAX;
    uint64_t worst = 0;
    for (uint32_t offset = 0; offset < BLOCK_BYTES; offset++) {
        Machine machine = fetch_machine(offset);
        sim_free(unplaced.sim);
        unplaced.sim = sim_new(&unplaced.kernel->program, &machine);
        uint64_t cycles = cycles_of(&unplaced);
        best = MIN(best, cycles);
        worst = MAX(worst, cycles);
    }
    ck_assert_uint_ge(worst, best + PASSES_OF_THE_LOOP * 9 / 10);
    attempt_free(&unplaced);

    for (uint32_t offset = 0; offset < BLOCK_BYTES; offset += 7) {
        Machine machine = fetch_machine(offset);
        Attempt placed = attempt_compile(path, "", &machine, EFFORT);
        ck_assert_uint_le(cycles_of(&placed), best);
        expect_signature(&placed);
        attempt_free(&placed);
    }
}

void add_tests(TCase *tests) {
    tcase_add_test(tests, the_walk_takes_at_most_1100_cycles);
    tcase_add_test(tests, the_walk_is_right_at_other_shapes);
    tcase_add_loop_test(tests, straight_line_kernels_are_near_their_engine_bound, 0,
                        COUNT_OF(straight_line));
    tcase_add_test(tests, wide_scoring_is_four_times_as_fast_as_two_passes);
    tcase_add_test(tests, a_loop_is_placed_where_it_runs_fastest);
}
