// How scores and faults are printed, for every command that reports one.
#ifndef VLIW_TOOLS_CLI_REPORT_H
#define VLIW_TOOLS_CLI_REPORT_H

#include "api/load.h"
#include "judge/score.h"
#include "support/json.h"

// The verdict and the cycles, the regions that matched and the seed; for a correct program also
// its standing on the take-home and a utilisation bar for each engine.
void report_score(FILE *stream, const char *name, const Kernel *kernel, const ScoreOptions *options,
                  const Score *score);
// The same, as members of an open object.
void report_score_json(Json *json, const Kernel *kernel, const ScoreOptions *options,
                       const Score *score);

// The member "fault" of an open object.
void report_fault_json(Json *json, const Program *program, const Fault *fault);

#endif
