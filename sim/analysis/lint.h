// Lint: things that are legal, or harmless in this run, and probably not meant.
#ifndef VLIW_SIM_ANALYSIS_LINT_H
#define VLIW_SIM_ANALYSIS_LINT_H

#include "sim/analysis/recording.h"

typedef enum {
    LINT_COLLISION,  // two slots of a bundle write one word
    LINT_UNREAD,     // a slot ran, and nothing ever read its result
    LINT_NEGATIVE,   // a scratch address counts from the top
    LINT_BAD_BUNDLE, // a bundle would fault, but the run did not reach it
    LINT_KIND_COUNT,
} LintKind;

extern const char *const lint_names[LINT_KIND_COUNT];

enum { MAX_LINT_EXAMPLES = 100 };

typedef struct {
    uint32_t pc;
    Origin origin;     // of its slot, or else of the bundle's first
    char message[320]; // starts with the place
} Finding;

typedef struct {
    uint32_t counts[LINT_KIND_COUNT];
    ARRAY(Finding) examples[LINT_KIND_COUNT]; // the first few
} Lint;

void lint_make(Lint *lint, const Recording *recording);
void lint_free(Lint *lint);

#endif
