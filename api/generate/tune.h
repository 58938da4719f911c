// The long search. Its candidates are numbered from 0, and each is a variation on the planner's
// plans with a search seed, both of which follow from its number alone. So shards that split the
// numbers lose and repeat nothing, and `gen` can make any candidate's kernel again.
#ifndef VLIW_API_GENERATE_TUNE_H
#define VLIW_API_GENERATE_TUNE_H

#include "api/pack/pass_search.h"

// What is to be searched. A saved search goes on only under the same job.
typedef struct {
    Target target;
    Plan given;
    uint64_t seed, effort;
    uint32_t shard, shard_count; // takes the numbers that leave `shard`, from 0
    const PassSearch *passes;    // null for the tree-walk generator
} TuneJob;

// How far a search has come. All zeros is the start.
typedef struct {
    uint32_t next;              // the first of the shard's candidates that was never begun
    ARRAY(uint32_t) unfinished; // those that were begun and cut short
    uint32_t cycles;            // of the best kernel
    uint32_t candidate;         // which that was
    uint64_t effort;            // and how hard it was searched
} TuneState;

// A file that does not exist is a search that has not begun.
bool tune_state_read(TuneState *state, const TuneJob *job, const char *path, Error *error);
bool tune_state_write(const TuneState *state, const TuneJob *job, const char *path, Error *error);

#define TUNE_UNFINISHED UINT32_MAX

// What has just happened. Reports never overlap; one that returns false ends the search.
typedef struct {
    const TuneState *state;
    uint32_t finished;     // a candidate, or TUNE_UNFINISHED
    const Generated *best; // if there is a new one
} TuneEvent;
typedef bool TuneListener(void *context, const TuneEvent *event, Error *error);

typedef struct {
    uint32_t candidates; // over all shards, counting from the very start
    unsigned jobs;
    const atomic_bool *stop;
    TuneListener *report;
    void *context;
} TuneOptions;

// Fills `best`, whose program the caller frees even after a failure, with the best kernel of this
// and the earlier runs. Even if it is stopped at once, it finds one.
bool tune(Generated *best, TuneState *state, const TuneJob *job, const TuneOptions *options,
          Error *error);

#endif
