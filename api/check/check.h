// The check job: measuring the entries of a regression list against their figures.
#ifndef VLIW_API_CHECK_CHECK_H
#define VLIW_API_CHECK_CHECK_H

#include "api/check/list.h"
#include "api/report.h"

typedef enum {
    OUTCOME_SKIPPED,
    OUTCOME_SAME,
    OUTCOME_FASTER,
    OUTCOME_NEW, // right, but the list has no figure for it
    OUTCOME_SLOWER,
    OUTCOME_WRONG,
    OUTCOME_ERROR, // it could not be loaded or generated
    OUTCOME_COUNT,
} CheckOutcome;

extern const char *const outcome_names[OUTCOME_COUNT];

static inline bool has_cycles(CheckOutcome outcome) {
    return outcome != OUTCOME_WRONG && outcome != OUTCOME_ERROR;
}

typedef struct {
    CheckOutcome outcome;
    Contract contract;
    uint64_t cycles;   // only for a kernel that is right
    const char *proof; // as judgement_proof_name has it
    bool is_proved;
    Text grounds;     // "proved for all inputs"
    Text reason;      // for a wrong kernel or an error
    bool lacks_shape; // the file chose a shape that its entry does not name
    Shape shape;
} Measurement;

typedef struct {
    Report base;
    const RegressionList *list;
    Measurement *measurements; // by entry
    size_t counts[OUTCOME_COUNT], measured;
    bool is_updated;
} CheckReport;

// Measures, in parallel, each entry whose name matches the shell pattern. Of the settings, it takes
// the jobs, and a reference for the programs that name none. The report borrows the list.
CheckReport *check_job(const RegressionList *list, const char *pattern, const Settings *settings,
                       Error *error);
// Records lower and missing figures in the list's file, each with its shape.
bool check_update(CheckReport *report, Error *error);

// An entry without a figure guards nothing, so it fails until it is given one.
static inline bool check_passes(const CheckReport *report, CheckOutcome outcome) {
    return outcome <= OUTCOME_FASTER || (outcome == OUTCOME_NEW && report->is_updated);
}

// How it is printed; the last is the Test Anything Protocol.
void check_report_text(Text *text, const Report *base, Style style);
void check_report_json(Json *json, const Report *base);
void check_report_tap(Text *text, const CheckReport *report);

#endif
