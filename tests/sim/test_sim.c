// The fast loop, the lockstep and the stepper against the plain model, and the fetch model.
#include "isa/formats/formats.h"
#include "sim/sim.h"
#include "sim/step.h"
#include "tests/sim/model.h"
#include "tests/suite.h"

// Unlike ck_assert, this costs nothing while it holds.
#define AGREE(condition, seed)                                                                     \
    do {                                                                                           \
        if (!(condition))                                                                          \
            ck_abort_msg("seed %u: %s", seed, #condition);                                         \
    } while (0)

typedef struct {
    uint32_t seed;
    ModelProgram model;
    Machine machine;
    Program program;
} Case;

static void draw_case(Case *c, uint32_t seed) {
    c->seed = seed;
    model_draw_program(&c->model, seed);
    c->machine = (Machine){.scratch_words = MODEL_SCRATCH,
                           .fetch = {c->model.block_bytes, c->model.slot_bytes, c->model.offset}};
    for (int engine = 0; engine < ENGINE_COUNT; engine++)
        c->machine.slots[engine] = c->model.limits[engine];
    char *json = model_json(&c->model);
    c->program = (Program){0};
    Error error;
    ASSERT_OK(
        program_parse_json(&c->program, &(Source){"", json, strlen(json)}, &c->machine, &error),
        error);
    free(json);
}

static void compare(const Run *run, const ModelState *expected, uint32_t seed) {
    AGREE(!run->fault.kind == !expected->faulted, seed);
    AGREE(run->cycles == (uint64_t)expected->cycles, seed);
    if (expected->faulted) {
        AGREE(run->fault.cycle == run->cycles && run->fault.pc == expected->pc, seed);
        return;
    }
    AGREE(!memcmp(run->memory, expected->memory, sizeof expected->memory), seed);
    AGREE(!memcmp(run->scratch, expected->scratch, sizeof expected->scratch), seed);
    AGREE(run->trace.count == (size_t)expected->trace_count, seed);
    for (size_t i = 0; i < run->trace.count; i++)
        AGREE(run->trace.items[i] == expected->trace[i], seed);
}

// Returns the kind of fault.
static FaultKind check_alone(const Case *c, const Sim *sim) {
    ModelState start, expected;
    model_draw_memory(&start, c->seed);
    expected = start;
    model_run(&c->model, &expected);
    Run run;
    run_init(&run, &c->machine, MODEL_MEMORY, MODEL_MAX_CYCLES);
    run_start(&run, start.memory);
    sim_run(sim, &run);
    compare(&run, &expected, c->seed);
    run_start(&run, start.memory);
    Stepper stepper = stepper_start(&c->program, &c->machine, &run);
    while (stepper_next(&stepper))
        continue;
    stepper_free(&stepper);
    compare(&run, &expected, c->seed);
    FaultKind kind = run.fault.kind;
    run_free(&run);
    return kind;
}

// Returns whether the lockstep held together.
static bool check_lockstep(const Case *c, const Sim *sim) {
    ModelState expected;
    Lockstep lockstep;
    AGREE(lockstep_init(&lockstep, sim, MODEL_MEMORY, MODEL_MAX_CYCLES), c->seed);
    for (size_t i = 0; i < LOCKSTEP_RUNS; i++) {
        model_draw_memory(&expected, c->seed + i);
        memcpy(lockstep.memory + i * MODEL_MEMORY, expected.memory, sizeof expected.memory);
    }
    bool held = lockstep_run(&lockstep);
    for (size_t i = 0; held && i < LOCKSTEP_RUNS; i++) {
        model_draw_memory(&expected, c->seed + i);
        model_run(&c->model, &expected);
        AGREE(!expected.faulted && lockstep.cycles == (uint64_t)expected.cycles, c->seed);
        AGREE(!memcmp(lockstep.memory + i * MODEL_MEMORY, expected.memory, sizeof expected.memory),
              c->seed);
        for (size_t word = 0; word < MODEL_SCRATCH; word++)
            AGREE(lockstep.scratch[word * LOCKSTEP_RUNS + i] == expected.scratch[word], c->seed);
    }
    lockstep_free(&lockstep);
    return held;
}

START_TEST(random_programs_end_as_in_the_model) {
    uint32_t cases = test_cases(2000), endings[FAULT_LIMIT + 1] = {0}, locksteps = 0;
    Case *c = NEW(Case, 1);
    for (uint32_t seed = 0; seed < cases; seed++) {
        draw_case(c, seed);
        Sim *sim = sim_new(&c->program, &c->machine);
        endings[check_alone(c, sim)]++;
        locksteps += check_lockstep(c, sim);
        sim_free(sim);
        program_free(&c->program);
    }
    memory_free(c);
    // The programs must not be so wild, or so tame, that they prove little.
    ck_assert_uint_gt(endings[FAULT_NONE], cases / 2);
    ck_assert_uint_gt(locksteps, cases / 4);
    for (int kind = 0; cases >= 2000 && kind <= FAULT_LIMIT; kind++)
        ck_assert_msg(endings[kind], "no program ended with fault %d", kind);
}
END_TEST

START_TEST(random_programs_survive_assembly) {
    Case *c = NEW(Case, 1);
    for (uint32_t seed = 0; seed < test_cases(300); seed++) {
        draw_case(c, seed);
        Text assembly = {0}, before = {0}, after = {0};
        Program copy = {0};
        Error error;
        program_print_assembly(&assembly, &c->program);
        ASSERT_OK(program_parse_assembly(&copy, &(Source){"", assembly.chars, assembly.length},
                                         &c->machine, &error),
                  error);
        program_print_json(&before, &c->program);
        program_print_json(&after, &copy);
        AGREE(strcmp(before.chars, after.chars) == 0, seed);
        text_free(&assembly);
        text_free(&before);
        text_free(&after);
        program_free(&copy);
        program_free(&c->program);
    }
    memory_free(c);
}
END_TEST

START_TEST(blocks_are_counted_for_each_region) {
    int offsets_with[5] = {0};
    for (uint32_t offset = 0; offset < 64; offset++) {
        Fetch fetch = {.block_bytes = 64, .slot_bytes = 4, .offset = offset};
        uint64_t blocks = fetch_blocks(&fetch, 0xC6, 0xCF) + fetch_blocks(&fetch, 0xFD, 0x118);
        ck_assert(blocks < COUNT_OF(offsets_with) && (offset || blocks == 3));
        offsets_with[blocks]++;
    }
    ck_assert_int_eq(offsets_with[2], 38);
    ck_assert_int_eq(offsets_with[3], 18);
    ck_assert_int_eq(offsets_with[4], 8);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, random_programs_end_as_in_the_model);
    tcase_add_test(tests, random_programs_survive_assembly);
    tcase_add_test(tests, blocks_are_counted_for_each_region);
}
