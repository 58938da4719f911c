// A regression list: kernels, each with the cycle count that it must not exceed.
#ifndef VLIW_API_CHECK_LIST_H
#define VLIW_API_CHECK_LIST_H

#include "api/settings.h"

typedef struct {
    const YamlNode *node;
    const char *name;
    char *program;          // a path, or null if the kernel is generated from the settings' plan
    const YamlNode *figure; // the `cycles` value; null if there is none yet
    uint64_t cycles;
    Settings settings;
} ListEntry;

// Must not be moved once read.
typedef struct {
    YamlFile file;
    ARRAY(ListEntry) entries;
} RegressionList;

// After a failure there is nothing to free.
bool regression_read(RegressionList *list, const char *path, Error *error);
void regression_free(RegressionList *list);

// What to record in an entry. All zeros is nothing.
typedef struct {
    bool has_cycles, has_shape;
    uint64_t cycles;
    Shape shape; // only the parts that the entry does not name
} EntryUpdate;

// Rewrites the file with `updates[i]` in entry i, and every other byte as it was.
bool regression_rewrite(const RegressionList *list, const EntryUpdate *updates, Error *error);

#endif
