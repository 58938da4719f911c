// A plan for the passes, in the report of a job that ran them.
#ifndef VLIW_API_PACK_PLAN_REPORT_H
#define VLIW_API_PACK_PLAN_REPORT_H

#include "codegen/passes/plan.h"

// Makes a plan file of the text: the lines from byte `start` on become comments, and the plan
// follows them.
void plan_report_text(Text *text, size_t start, const Plan *plan);

#endif
