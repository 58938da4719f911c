// The run job: one run of any program, with no reference to judge it by.
#ifndef VLIW_API_RUN_H
#define VLIW_API_RUN_H

#include "api/load.h"
#include "api/report.h"
#include "sim/run.h"

// What to print as it runs. All zeros prints nothing.
typedef struct {
    const char *cycles;         // "100..120", or null
    const char *const *watches; // "sum", "v[3]", "s17" or "m2054"
    size_t watch_count;
    FILE *stream;
} LogRequest;

typedef struct {
    Report base;
    const Loaded *loaded;
    Run run;         // as it ended
    uint32_t *start; // its memory before
    bool was_drawn;  // from `input`, and not given
    Input input;
} RunReport;

// Starts from the settings' memory, or else from an input of the workload.
RunReport *run_job(const Loaded *loaded, const LogRequest *log, const Settings *settings,
                   Error *error);

#endif
