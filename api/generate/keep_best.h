// A file that holds the best kernel so far, and that other searches may be writing too.
#ifndef VLIW_API_GENERATE_KEEP_BEST_H
#define VLIW_API_GENERATE_KEEP_BEST_H

#include "api/settings.h"
#include "judge/kernel.h"

// What a file held when it was last looked at.
typedef struct {
    uint64_t cycles;  // of its kernel, if that is right; otherwise 0
    char reason[200]; // why it was kept, unless it is simply no slower: "it is for height 3, ..."
} Holding;

// Writes the kernel, which takes `cycles` and claims its shape and contract, if it beats what the
// file holds at this moment on that file's own terms, or if the settings force it. A file does not
// record any workload but the tree walk, so for another it is replaced only if it is right there.
bool keep_best(Holding *holding, const char *path, const Kernel *kernel, uint64_t cycles,
               const Settings *settings, Error *error);

#endif
