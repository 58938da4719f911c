// Seeded random sources compile to what the interpreter computes, under every contract and on
// several machines.
#include "support/random.h"
#include "tests/language/agree.h"
#include "tests/language/loop_draw.h"
#include "tests/language/source_draw.h"
#include "tests/suite.h"

#include <stdio.h>

static Machine machine_for(uint32_t seed) {
    Machine machine = machine_default();
    if (seed % 5 == 3) {
        machine.slots[ENGINE_ALU] = 2;
        machine.slots[ENGINE_LOAD] = 1;
        machine.slots[ENGINE_FLOW] = 2;
    } else if (seed % 5 == 4) {
        machine.fetch = (Fetch){.block_bytes = 32, .slot_bytes = 4};
    }
    return machine;
}

START_TEST(compiled_sources_agree_with_the_interpreter) {
    for (uint32_t seed = 0; seed < test_cases(60); seed++) {
        Text text = {0};
        source_draw(&text, seed);
        Machine machine = machine_for(seed);
        Error error;
        if (!source_agrees(text.chars, &machine, (Contract)(seed % 3), 4, NULL, 0, &error)) {
            fputs(text.chars, stderr);
            ck_abort_msg("seed %u: %s", seed, error.message);
        }
        text_free(&text);
    }
}

static bool mentions(const Remarks *remarks, const char *words) {
    ARRAY_EACH (const Remark, remark, *remarks)
        if (strstr(remark->message, words))
            return true;
    return false;
}

// Every count from 0 up is tried, so every remainder is. Some have passes skipped or little
// scratch.
START_TEST(loops_agree_with_the_interpreter_at_every_count) {
    uint32_t cases = test_cases(80), vectorised = 0, pipelined = 0, nests = 0, scans = 0, gaps = 0;
    for (uint32_t seed = 0; seed < cases; seed++) {
        Text text = {0};
        loop_draw(&text, seed);
        Machine machine = machine_for(seed);
        machine.scratch_words = seed % 11 == 10 ? 160 : machine.scratch_words;
        Remarks remarks = {0};
        Random random = {seed};
        Agreement terms = {
            &machine, (Contract)(seed % 3), MAX_DRAWN_COUNT + 1, true, {.remarks = &remarks}};
        for (unsigned i = 0; i < 2 && seed % 4 == 3; i++)
            terms.passes.skip |= PASS_BIT(random_below(&random, PASS_COUNT));
        Error error;
        if (!source_agrees_under(text.chars, &terms, NULL, 0, &error)) {
            fputs(text.chars, stderr);
            ck_abort_msg("seed %u: %s", seed, error.message);
        }
        vectorised += mentions(&remarks, "; vectorised");
        pipelined += mentions(&remarks, "; pipelined") || mentions(&remarks, "and pipelined");
        nests += mentions(&remarks, "with the loops that it holds");
        scans += mentions(&remarks, "passes over");
        gaps += mentions(&remarks, "tested first");
        ARRAY_FREE(remarks);
        text_free(&text);
    }
    ck_assert_uint_ge(vectorised, cases / 5);
    ck_assert_uint_ge(pipelined, cases / 5);
    ck_assert_uint_ge(nests, cases / 20);
    ck_assert_uint_ge(scans, cases / 20);
    ck_assert_uint_ge(gaps, cases / 20);
}

// Most of these sources have no jump, so that the whole of each can be reordered and spilled.
START_TEST(sources_agree_when_scratch_is_short) {
    uint32_t cases = test_cases(40), remade = 0, spilled = 0;
    for (uint32_t seed = 0; seed < cases; seed++) {
        Text text = {0};
        source_draw(&text, seed % 4 ? 2 * seed : seed + 1);
        Machine machine = machine_default();
        machine.scratch_words = 48 + seed % 48;
        Remarks remarks = {0};
        Agreement terms = {&machine, (Contract)(seed % 3), 3, false, {.remarks = &remarks}};
        Error error;
        if (!source_agrees_under(text.chars, &terms, NULL, 0, &error) &&
            error.kind != ERROR_NO_FIT) {
            fputs(text.chars, stderr);
            ck_abort_msg("seed %u: %s", seed, error.message);
        }
        remade += mentions(&remarks, "worked out again");
        spilled += mentions(&remarks, "wait in memory") && !mentions(&remarks, " 0 wait in memory");
        ARRAY_FREE(remarks);
        text_free(&text);
    }
    ck_assert_uint_ge(remade, cases / 10);
    ck_assert_uint_ge(spilled, cases / 40);
}

START_TEST(loops_agree_when_variables_are_spilled) {
    uint32_t cases = test_cases(12), spilled = 0;
    for (uint32_t seed = 0; seed < cases; seed++) {
        Text text = {0};
        crowd_draw(&text, seed);
        Machine machine = machine_default();
        machine.scratch_words = 96 + 8 * (seed % 12);
        Remarks remarks = {0};
        Agreement terms = {&machine, (Contract)(seed % 3), 40, true, {.remarks = &remarks}};
        Error error;
        bool agrees = source_agrees_under(text.chars, &terms, NULL, 0, &error);
        if (!agrees && error.kind != ERROR_NO_FIT) {
            fputs(text.chars, stderr);
            ck_abort_msg("seed %u: %s", seed, error.message);
        }
        spilled += agrees && mentions(&remarks, "live across jumps");
        ARRAY_FREE(remarks);
        text_free(&text);
    }
    ck_assert_uint_ge(spilled, cases / 3);
}

void add_tests(TCase *tests) {
    tcase_add_test(tests, loops_agree_when_variables_are_spilled);
    tcase_add_test(tests, sources_agree_when_scratch_is_short);
    tcase_add_test(tests, loops_agree_with_the_interpreter_at_every_count);
    tcase_add_test(tests, compiled_sources_agree_with_the_interpreter);
}
