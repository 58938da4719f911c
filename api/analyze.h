// The analyze job: where the cycles of one run go, and what might save some.
#ifndef VLIW_API_ANALYZE_H
#define VLIW_API_ANALYZE_H

#include "api/load.h"
#include "api/report.h"
#include "judge/diagnosis/diagnosis.h"
#include "sim/analysis/analysis.h"
#include "sim/analysis/lint.h"

typedef struct {
    Report base;
    const Loaded *loaded;
    Contract contract;
    Input input;
    Diagnosis diagnosis;
    const Recording *recording; // the diagnosis's
    Analysis analysis;
    Lint lint;
    bool shows_all_lint;
    uint64_t *placements; // the cycles at each start offset; null unless asked for
} AnalyzeReport;

AnalyzeReport *analyze_job(const Loaded *loaded, const Settings *settings, Error *error);

// How it is printed.
void analyze_report_text(Text *out, const Report *base, Style style);
void analyze_report_json(Json *json, const Report *base);

#endif
