// The tune job: the long search, which saves each better kernel and its own state as it goes.
#ifndef VLIW_API_GENERATE_TUNE_JOB_H
#define VLIW_API_GENERATE_TUNE_JOB_H

#include "api/generate/job.h"
#include "api/generate/keep_best.h"

typedef struct {
    size_t candidates; // finished so far
    uint32_t cycles, bound;
    bool is_new_best;
    const char *kept; // why the output file will not be written, the first time that is found
} TuneProgress;

typedef struct {
    uint32_t shard, shard_count; // the first is from 0
    uint32_t candidates;         // over all shards, counting from the very start
    Loaded *loaded; // to compile or pack, and to give up its workload; null for the tree walk
    const char *output, *state;                                       // paths; either may be null
    void (*on_progress)(void *context, const TuneProgress *progress); // calls never overlap
    void *context;
} TuneRequest;

typedef struct {
    Report base;
    GenerateReport *best;
    ARRAY(uint32_t) finished; // the candidates, in rising order
    Holding output;
} TuneReport;

// Runs until the candidates are done or the settings' monitor stops it, which is no error. The
// report borrows the path of the output.
TuneReport *tune_job(const TuneRequest *request, const Settings *settings, Error *error);

#endif
