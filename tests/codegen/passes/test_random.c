// Random code must compute the same after the passes as before, whichever of them run.
#include "codegen/front/lift/lift.h"
#include "sim/sim.h"
#include "tests/codegen/backend/random_ir.h"
#include "tests/codegen/passes/program_draw.h"
#include "tests/suite.h"

enum { IMAGES = 3 };

static FlowOptions draw_options(Random *random) {
    static Plan searching;
    searching = plan_open();
    searching.constant_search = true;
    FlowOptions options = {.search.jobs = 1};
    if (random_one_in(random, 2))
        options.passes.given = &searching;
    if (random_one_in(random, 3))
        options.passes.skip = random_next(random);
    return options;
}

START_TEST(random_ir_computes_what_it_does_unoptimised) {
    for (uint32_t seed = 0; seed < test_cases(100); seed++) {
        Random random = {seed};
        Flow flow = {.memory.words = RANDOM_MEMORY_WORDS};
        random_ir(&flow.ir, &random, 1 + random_below(&random, 80));
        Machine machine = random_machine(&random);
        FlowOptions options = draw_options(&random);
        Program program = {0};
        Error error;
        ASSERT_OK(flow_compile(&flow, &machine, &options, &program, &error), error);
        uint32_t expected[RANDOM_MEMORY_WORDS], memory[RANDOM_MEMORY_WORDS];
        random_memory(memory, &random);
        memcpy(expected, memory, sizeof memory);
        ir_evaluate(&flow.ir, expected);
        simulate(&program, &machine, memory, RANDOM_MEMORY_WORDS);
        ck_assert_msg(!memcmp(memory, expected, sizeof memory), "seed %u", seed);
        program_free(&program);
        flow_free(&flow);
    }
}
END_TEST

static MemoryFacts draw_facts(Random *random) {
    MemoryFacts facts = {.words = random_one_in(random, 8) ? 0 : DRAWN_MEMORY_WORDS};
    for (uint32_t start = 0; start < 64; start += 16)
        if (random_one_in(random, 4))
            ARRAY_PUSH(facts.known, (KnownMemory){{start, start + 1 + random_below(random, 16)},
                                                  random_below(random, 3)});
    uint32_t start = TABLE_WORDS + random_below(random, 48);
    if (random_one_in(random, 3))
        ARRAY_PUSH(facts.discarded, (MemoryRange){start, start + random_below(random, 32)});
    return facts;
}

static void draw_image(uint32_t *image, const MemoryFacts *facts, Random *random) {
    for (uint32_t at = 0; at < DRAWN_MEMORY_WORDS; at++) {
        const KnownMemory *known = memory_facts_at(facts, at);
        image[at] =
            known ? known->value : random_word(random) >> (random_one_in(random, 3) ? 30 : 0);
    }
}

static Run run_on(const Program *program, const Machine *machine, const uint32_t *image,
                  const MemoryFacts *facts) {
    Run run;
    run_init(&run, machine, DRAWN_MEMORY_WORDS, 100000);
    run_start(&run, image);
    Sim *sim = sim_new(program, machine);
    sim_run(sim, &run);
    sim_free(sim);
    ARRAY_EACH (const MemoryRange, range, facts->discarded)
        memset(run.memory + range->start, 0, (range->end - range->start) * sizeof *image);
    return run;
}

static bool end_alike(const Run *a, const Run *b) {
    bool is_alike = !a->fault.kind && !b->fault.kind && a->trace.count == b->trace.count &&
                    !memcmp(a->memory, b->memory, DRAWN_MEMORY_WORDS * sizeof *a->memory);
    for (size_t i = 0; is_alike && i < a->trace.count; i++)
        is_alike = a->trace.items[i] == b->trace.items[i];
    return is_alike;
}

static Machine draw_machine(Random *random) {
    Machine machine = random_one_in(random, 2) ? machine_default() : random_machine(random);
    if (random_one_in(random, 3))
        machine.scratch_words = 96 + random_below(random, 64);
    if (random_one_in(random, 3))
        machine.fetch = (Fetch){16 << random_below(random, 3), 4, random_below(random, 64)};
    return machine;
}

// Returns whether it fitted.
static bool check_program(uint32_t seed) {
    Random random = {seed};
    Program program = {0}, packed = {0};
    program_draw(&program, &random);
    Machine machine = draw_machine(&random), roomy = machine_for_program(&program, machine);
    FlowOptions options = draw_options(&random);
    Flow flow = {.memory = draw_facts(&random)};
    Error error;
    if (!random_one_in(&random, 3) || !lift_unrolled(&flow, &program, &roomy))
        ASSERT_OK(lift_program(&flow, &program, &roomy, &error), error);
    bool fits = flow_compile(&flow, &machine, &options, &packed, &error);
    if (!fits && !(error.kind == ERROR_NO_FIT && machine.scratch_words < 200))
        ck_abort_msg("seed %u: %s", seed, error.message);
    for (unsigned i = 0; fits && i < IMAGES; i++) {
        uint32_t image[DRAWN_MEMORY_WORDS];
        draw_image(image, &flow.memory, &random);
        Run before = run_on(&program, &roomy, image, &flow.memory);
        Run after = run_on(&packed, &machine, image, &flow.memory);
        ck_assert_msg(end_alike(&before, &after), "seed %u: %s; %s", seed, before.fault.message,
                      after.fault.message);
        run_free(&before);
        run_free(&after);
    }
    flow_free(&flow);
    program_free(&packed);
    program_free(&program);
    return fits;
}

START_TEST(random_programs_keep_their_final_memory) {
    uint32_t cases = test_cases(400), fitted = 0;
    for (uint32_t seed = 0; seed < cases; seed++)
        fitted += check_program(seed);
    ck_assert_uint_ge(fitted, cases * 9 / 10);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, random_ir_computes_what_it_does_unoptimised);
    tcase_add_test(tests, random_programs_keep_their_final_memory);
}
