// Choosing among names, with "did you mean" for a mistyped one. Letter case is ignored.
#ifndef VLIW_SUPPORT_SUGGEST_H
#define VLIW_SUPPORT_SUGGEST_H

#include "support/error.h"

// The name that `typed` is most likely a slip for, or null. `names` ends with null.
const char *suggest(const char *typed, const char *const *names);

// The index of `typed` in `names`, or -1 and an error about an unknown `kind` of thing.
int choose(const char *typed, const char *const *names, const char *kind, Error *error);

#endif
