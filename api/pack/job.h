// The pack job: any program, optimised, rescheduled and reallocated.
#ifndef VLIW_API_PACK_JOB_H
#define VLIW_API_PACK_JOB_H

#include "api/load.h"
#include "api/pack/pack.h"
#include "api/report.h"
#include "judge/comparison.h"
#include "judge/judgement.h"

typedef struct {
    Report base;
    const Loaded *loaded;
    Contract contract;
    Packed packed;
    bool is_judged;     // it ran on its workload, and not on an image
    Judgement original; // whether it was right there
    bool is_proved;     // to do what the original does
    Remarks remarks;
    uint64_t effort; // in the settings' units
    bool shows_plan;
    const char *output; // for the caller to set, to where it saved the program
} PackReport;

// Without an image in the settings, the program is checked on its workload.
PackReport *pack_job(const Loaded *loaded, const Settings *settings, Error *error);

// What that job would give pack_kernel, for a caller with no image that packs more than once.
bool pack_job_options(PackOptions *options, const Loaded *loaded, const Settings *settings,
                      Error *error);

// The result, which is the original if nothing faster was found.
static inline const Program *pack_report_program(const PackReport *report) {
    return report->packed.keeps_original ? &report->loaded->kernel.program
                                         : &report->packed.program;
}

#endif
