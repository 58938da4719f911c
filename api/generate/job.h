// The generate job: the tree-walk kernel for a shape and a machine, or a compiled source.
#ifndef VLIW_API_GENERATE_JOB_H
#define VLIW_API_GENERATE_JOB_H

#include "api/generate/generate.h"
#include "api/load.h"
#include "api/report.h"
#include "judge/judgement.h"

typedef struct {
    Report base;
    Loaded loaded; // the kernel; a caller may take it, and leave zeros
    Judgement judgement;
    bool is_planned; // it is the tree walk's, and not from a source
    Plan plan;
    WorkBound bound;
    bool shows_plan;
    const char *output; // for the caller to set, to where it saved the kernel
} GenerateReport;

// `source` is null for the tree walk. The kernel has been run, and proved if that is quick.
GenerateReport *generate_job(const Source *source, const Settings *settings, Error *error);

Target settings_target(const Settings *settings);
// The report on a kernel that has been made. Takes its program over, and the workload, which is
// null for the tree-walk generator's. It is judged, unless judgement_require's result is `known`.
GenerateReport *generate_report(Generated *generated, Workload *workload, const Judgement *known,
                                const Settings *settings, Error *error);

#endif
