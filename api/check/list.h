// A regression list: kernels, each with the cycle count that it must not exceed.
#ifndef VLIW_API_CHECK_LIST_H
#define VLIW_API_CHECK_LIST_H

#include "api/generate/generate.h"
#include "api/load.h"
#include "judge/score.h"

typedef struct {
    const YamlNode *node;
    const char *name;
    char *program;          // a path, or null if the kernel is generated
    Plan plan;              // for a generated kernel
    SearchOptions search;   // likewise
    const YamlNode *figure; // the `cycles` value; null if there is none yet
    uint64_t cycles;
    LoadOptions load;
    ScoreOptions score;
} Entry;

// Must not be moved once read.
typedef struct {
    YamlFile file;
    ARRAY(Entry) entries;
} RegressionList;

// After a failure there is nothing to free.
bool regression_read(RegressionList *list, const char *path, Error *error);
void regression_free(RegressionList *list);

// Rewrites the file with `figures[i]` as entry i's cycles, and every other byte as it was.
#define KEEP_FIGURE UINT64_MAX
bool regression_rewrite(const RegressionList *list, const uint64_t *figures, Error *error);

#endif
