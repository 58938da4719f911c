// Runs a source both ways, in the interpreter and compiled on the simulator.
#ifndef VLIW_TESTS_LANGUAGE_AGREE_H
#define VLIW_TESTS_LANGUAGE_AGREE_H

#include "codegen/front/source/lower.h"

// The least search, since these tests are about what a program computes.
#define QUICK_COMPILE ((FlowOptions){.search = {.effort = 1, .jobs = 1}})

// False, with the reason, if any step fails or if the two differ on one of `inputs` inputs in an
// array that the contract asks for. `words` gets the start of the last final memory.
bool source_agrees(const char *text, const Machine *machine, Contract contract, unsigned inputs,
                   uint32_t *words, size_t word_count, Error *error);

typedef struct {
    const Machine *machine;
    Contract contract;
    unsigned inputs;
    bool
        counts_inputs; // the first word of memory is 0 in the first input, 1 in the next, and so on
    PassOptions passes;
} Agreement;

bool source_agrees_under(const char *text, const Agreement *terms, uint32_t *words,
                         size_t word_count, Error *error);

#endif
