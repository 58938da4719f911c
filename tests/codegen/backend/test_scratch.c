// What the allocator and the search know of scratch, against plain counts.
#include "codegen/backend/occupancy.h"
#include "codegen/backend/pressure.h"
#include "tests/codegen/backend/random_ir.h"
#include "tests/suite.h"

enum { WORDS = 700, CYCLES = 600, RUNS = 60 };

static WordRun draw_run(Random *random) {
    uint32_t start = random_below(random, CYCLES);
    uint32_t length = random_below(random, CYCLES - start) >> random_below(random, 6);
    return (WordRun){
        random_below(random, 100), 1 + random_below(random, VLEN), {start, start + 1 + length}};
}

// With each run's offset as its address.
static bool runs_meet(const WordRun *a, const WordRun *b) {
    return a->offset < b->offset + b->width && b->offset < a->offset + a->width &&
           a->lifetime.start < b->lifetime.end && b->lifetime.start < a->lifetime.end;
}

START_TEST(an_address_is_blocked_just_where_runs_would_meet) {
    for (uint32_t seed = 0; seed < test_cases(10); seed++) {
        Random random = {seed};
        Occupancy occupancy;
        occupancy_init(&occupancy, WORDS, CYCLES);
        WordRun placed[RUNS];
        for (size_t count = 0; count < RUNS; count++) {
            WordRun run = draw_run(&random);
            uint64_t *blocked = NEW(uint64_t, occupancy.row_size);
            occupancy_mark_blocked(&occupancy, &run, blocked);
            uint32_t addresses = WORDS - run.offset - run.width, wrong = 0;
            for (uint32_t address = 0; address < addresses; address++) {
                WordRun moved = {address + run.offset, run.width, run.lifetime};
                bool meets = false;
                for (size_t other = 0; other < count; other++)
                    meets |= runs_meet(&moved, &placed[other]);
                wrong += meets != (blocked[address / 64] >> address % 64 & 1);
            }
            ck_assert_uint_eq(wrong, 0);
            memory_free(blocked);
            uint32_t address = random_below(&random, addresses);
            occupancy_take(&occupancy, &run, address);
            placed[count] = (WordRun){address + run.offset, run.width, run.lifetime};
        }
        occupancy_free(&occupancy);
    }
}
END_TEST

// Five vectors are made from one scalar and then folded into one, an operation a cycle.
START_TEST(pressure_sums_the_live_words_beyond_its_limit) {
    Ir ir = {.vectors_stay_whole = true};
    Word scalar = ir_value(&ir, OP_CONST, 0, 0, 0), vectors[5];
    for (size_t i = 0; i < COUNT_OF(vectors); i++)
        vectors[i] = ir_value(&ir, OP_VBROADCAST, scalar, 0, 0);
    for (size_t i = 1; i < COUNT_OF(vectors); i++)
        vectors[0] = ir_value(&ir, OP_VADD, vectors[0], vectors[i], 0);
    ir_add(&ir, OP_VSTORE, scalar, vectors[0], 0, 0)->memory = (MemoryRange){0, VLEN};
    Machine machine = machine_default();
    Graph graph;
    graph_build(&graph, &ir);
    Scheduler *scheduler = scheduler_new(&graph, &machine);
    NodeId *order = graph_hinted_order(&graph);
    Schedule schedule = {0};
    scheduler_run(scheduler, order, FORWARD, graph.count, &schedule);

    // The cycles start with 0, 1, 41, 33, 25, 17 and 9 words.
    Pressure pressure = pressure_of(&graph, &schedule, 20);
    ck_assert_uint_eq(pressure_excess(&pressure, &schedule), 21 + 13 + 5);
    Lifetime *lifetimes = lifetimes_find(&graph, &schedule);
    ck_assert_uint_eq(lifetimes_peak(lifetimes, ir.block_of.count, schedule.cycles), 41);

    Suffix suffix;
    Schedule end = {0};
    suffix_cut(&suffix, &graph, &schedule, 5, &end);
    Pressure part = pressure_of_suffix(&pressure, &suffix);
    ck_assert_uint_eq(pressure_excess(&part, &end), 13 + 5);

    pressure_free(&part);
    pressure_free(&pressure);
    suffix_free(&suffix);
    schedule_free(&end);
    schedule_free(&schedule);
    memory_free(lifetimes);
    memory_free(order);
    scheduler_free(scheduler);
    graph_free(&graph);
    ir_free(&ir);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, an_address_is_blocked_just_where_runs_would_meet);
    tcase_add_test(tests, pressure_sums_the_live_words_beyond_its_limit);
}
