// A run that prints what happens: every slot in a range of cycles, and each write to watched words.
#ifndef VLIW_SIM_LOG_H
#define VLIW_SIM_LOG_H

#include "sim/run.h"

#include <stdio.h>

// All zeros logs nothing.
typedef struct {
    uint64_t first_cycle, end_cycle;
    ARRAY(Span) scratch, memory;
} Log;

// Takes "100", "100..120", "100.." or "..120"; both ends are included.
bool log_set_range(Log *log, const char *range, Error *error);
// Takes a scratch name, "name[3]", a scratch address as "17" or "s17", or a memory one as "m2054".
bool log_add_watch(Log *log, const Program *program, const Run *run, const char *what,
                   Error *error);
void log_free(Log *log);

// Takes a run from its start to its end. False if it faulted.
bool log_run(const Log *log, const Program *program, const Machine *machine, Run *run,
             FILE *stream);

#endif
