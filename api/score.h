// The score job: a kernel's cycles, whether it is right, and if not why.
#ifndef VLIW_API_SCORE_H
#define VLIW_API_SCORE_H

#include "api/load.h"
#include "api/report.h"
#include "judge/judgement.h"

// The reasons for a wrong result and the engines' utilisation are worked out only when it is
// printed, so a search that wants just the figures does not pay for them.
typedef struct {
    Report base;
    const Loaded *loaded;
    Judgement judgement;
    uint64_t max_cycles;
    bool has_debug_checks, debug_checks_passed;
    Text debug_report;
    bool omits_diagnosis; // for a caller to set, to save the half second that it can take
} ScoreReport;

// Tries a proof unless the settings give a number of runs.
ScoreReport *score_job(const Loaded *loaded, const Settings *settings, Error *error);
// The same with other means, for the jobs that are built on this one.
ScoreReport *score_with_rigour(const Loaded *loaded, const Settings *settings, Rigour rigour,
                               Error *error);

// "correct", "wrong" or "fault".
const char *score_verdict(const ScoreReport *report);
// Why it is not correct, in a line or two.
void score_format_reason(Text *text, const ScoreReport *report);

#endif
