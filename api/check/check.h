// Measuring the entries of a regression list against their figures.
#ifndef VLIW_API_CHECK_CHECK_H
#define VLIW_API_CHECK_CHECK_H

#include "api/check/list.h"

typedef enum {
    OUTCOME_SKIPPED,
    OUTCOME_SAME,
    OUTCOME_FASTER,
    OUTCOME_NEW, // right, but the list has no figure for it
    OUTCOME_SLOWER,
    OUTCOME_WRONG,
    OUTCOME_ERROR, // it could not be loaded or generated
    OUTCOME_COUNT,
} Outcome;

extern const char *const outcome_names[OUTCOME_COUNT];

typedef struct {
    Outcome outcome;
    uint64_t cycles; // only for a kernel that is right
    Text reason;     // for a wrong kernel or an error
} Measurement;

// One measurement for each entry whose name matches the shell pattern, taken in parallel. The
// others are skipped.
Measurement *regression_measure(const RegressionList *list, const char *pattern, unsigned jobs);
void measurements_free(Measurement *measurements, size_t count);

#endif
