// What the fuzz targets share. A target never sees the disk: the input up to its first form feed
// is the file INPUT_FILE, with any extension, and the rest is every other file.
#ifndef VLIW_TESTS_FUZZ_FUZZ_H
#define VLIW_TESTS_FUZZ_FUZZ_H

#include "api/load.h"

#define INPUT_FILE "input"

// Each target defines this. It aborts if it finds something wrong.
void fuzz_target(void);

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t count);

void require(bool holds, const char *otherwise);
// For a step that may refuse its input, but not because the compiler caught itself out.
void require_fair_refusal(const Error *error);

// Options for a tree walk that is quick to draw and to check.
Settings small_walk(void);

// Reads a program, and requires that every format which it is written in gives it back.
void fuzz_round_trip(const char *path);

#endif
