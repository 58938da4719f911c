// Interned strings: equal strings get equal small numbers. All zeros is the empty table.
#ifndef VLIW_SUPPORT_INTERN_H
#define VLIW_SUPPORT_INTERN_H

#include "support/arena.h"
#include "support/memory.h"

// Numbered from 1 in order of arrival; 0 is the empty string.
typedef uint32_t StringId;

typedef struct StringEntry StringEntry;
typedef struct {
    Arena arena;
    StringEntry *by_text;
    ARRAY(const char *) by_id;
} Strings;

StringId strings_intern(Strings *strings, const char *string);
// The string's number, or 0 if it was never interned.
StringId strings_find(const Strings *strings, const char *string);
// The same for bytes that are not terminated, and have no zero among them.
StringId strings_intern_bytes(Strings *strings, const char *chars, size_t length);
StringId strings_find_bytes(const Strings *strings, const char *chars, size_t length);
const char *strings_get(const Strings *strings, StringId id);
void strings_free(Strings *strings);

#endif
