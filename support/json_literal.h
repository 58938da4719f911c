// Python literals, read without running them: what print(), repr() and pprint() give for lists,
// tuples, dicts, sets, strings and numbers.
#ifndef VLIW_SUPPORT_JSON_LITERAL_H
#define VLIW_SUPPORT_JSON_LITERAL_H

#include "support/text.h"

// The offset of the next byte that is not a blank or part of a comment.
size_t literal_skip(const Source *source, size_t offset);

// Adds, as JSON, the literal that runs from `offset` to the end of the source. Line breaks stay, so
// that a place in the one is on the same line in the other. What JSON cannot hold becomes a string:
// nan, inf, and a key that is not one.
bool literal_to_json(const Source *source, size_t offset, Text *json, Error *error);

#endif
