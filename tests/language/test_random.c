// Seeded random sources compile to what the interpreter computes, under every contract and on
// several machines.
#include "tests/language/agree.h"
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

void add_tests(TCase *tests) {
    tcase_add_test(tests, compiled_sources_agree_with_the_interpreter);
}
