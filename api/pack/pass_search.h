// The candidates of a search for any kernel but the tree-walk generator's: a source to compile or a
// program to pack, under variations on the planner's plan.
#ifndef VLIW_API_PACK_PASS_SEARCH_H
#define VLIW_API_PACK_PASS_SEARCH_H

#include "api/generate/generate.h"
#include "api/load.h"

typedef struct {
    const Loaded *loaded;
    const Settings *settings;
    Contract contract;
    Plan base; // the planner's
} PassSearch;

// Fails unless the kernel is right. Both arguments are borrowed.
bool pass_search_start(PassSearch *search, const Loaded *loaded, const Settings *settings,
                       Error *error);
// Tells the search from any other, in a saved state.
void pass_search_format(Text *text, const PassSearch *search);
// Threads may call it at once. After a success the caller frees the program.
bool pass_search_make(const PassSearch *search, Generated *generated, const Plan *plan,
                      const SearchOptions *options, Error *error);

#endif
