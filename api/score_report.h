// How a score is printed.
#ifndef VLIW_API_SCORE_REPORT_H
#define VLIW_API_SCORE_REPORT_H

#include "api/score.h"

void score_report_text(Text *text, const Report *base, Style style);
void score_report_json(Json *json, const Report *base);

// The parts of those that explain a wrong result.
void score_explain_text(Text *text, const ScoreReport *report);
void score_explain_json(Json *json, const ScoreReport *report);

#endif
