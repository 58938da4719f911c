#include "support/intern.h"

#include <string.h>

// In the arena, a table that was only half made when memory ran out is still freed with the rest.
#define uthash_malloc(bytes) arena_new(&strings->arena, bytes, 1)
#define uthash_free(items, bytes) ((void)(items))
#include <uthash.h>

struct StringEntry {
    StringId id;
    UT_hash_handle hh;
};

StringId strings_find(const Strings *strings, const char *string) {
    StringEntry *entry;
    HASH_FIND(hh, strings->by_text, string, strlen(string), entry);
    return entry ? entry->id : 0;
}

StringId strings_intern(Strings *strings, const char *string) {
    StringId known = strings_find(strings, string);
    if (known || !*string)
        return known;
    size_t length = strlen(string);
    const char *copy = arena_string(&strings->arena, string, length);
    ARRAY_PUSH(strings->by_id, copy);
    StringEntry *entry = ARENA_NEW(&strings->arena, StringEntry, 1);
    entry->id = (StringId)strings->by_id.count;
    HASH_ADD_KEYPTR(hh, strings->by_text, copy, length, entry);
    return entry->id;
}

const char *strings_get(const Strings *strings, StringId id) {
    return id ? strings->by_id.items[id - 1] : "";
}

void strings_free(Strings *strings) {
    strings->by_text = NULL;
    ARRAY_FREE(strings->by_id);
    arena_free(&strings->arena);
}
