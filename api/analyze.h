// The analyze job: where the cycles of one run go, and what might save some.
#ifndef VLIW_API_ANALYZE_H
#define VLIW_API_ANALYZE_H

#include "api/advice/advice.h"
#include "api/load.h"
#include "api/report.h"
#include "judge/diagnosis/diagnosis.h"
#include "sim/analysis/analysis.h"
#include "sim/analysis/lint.h"

typedef struct {
    Report base;
    const Loaded *loaded;
    AdviceTerms terms;
    Input input;
    Trial trial;
    Diagnosis diagnosis;
    const Recording *recording; // the diagnosis's
    Analysis analysis;
    Lint lint;
    bool shows_all_lint;
    uint64_t *placements; // the cycles at each start offset; null unless asked for
    PricedAdvice *advice; // null until analyze_advise
} AnalyzeReport;

// All but the advice, which takes a hundred times as long. Until it is added, the report is printed
// without it.
AnalyzeReport *analyze_job(const Loaded *loaded, const Settings *settings, Error *error);
// Adds the advice, unless the report has it. Only the settings' jobs and monitor count. After a
// failure, which is a stop or a lack of memory, the report is as it was.
bool analyze_advise(AnalyzeReport *report, const Settings *settings, Error *error);
// Null unless the report is of this job.
AnalyzeReport *analyze_report_of(Report *report);

// How it is printed.
void analyze_report_text(Text *out, const Report *base, Style style);
void analyze_report_json(Json *json, const Report *base);

#endif
