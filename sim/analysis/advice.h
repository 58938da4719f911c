// Advice: changes that would lower the cycle count, each priced by what it does to the bound.
#ifndef VLIW_SIM_ANALYSIS_ADVICE_H
#define VLIW_SIM_ANALYSIS_ADVICE_H

#include "sim/analysis/analysis.h"

// Needs the analysis's work, bounds and stalls.
void advice_add(Analysis *analysis, const Recording *recording);

#endif
