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

static StringId find(const Strings *strings, const char *chars, size_t length, unsigned hash) {
    StringEntry *entry;
    HASH_FIND_BYHASHVALUE(hh, strings->by_text, chars, length, hash, entry);
    return entry ? entry->id : 0;
}

static unsigned hash_of(const char *chars, size_t length) {
    unsigned hash;
    HASH_VALUE(chars, length, hash);
    return hash;
}

StringId strings_find_bytes(const Strings *strings, const char *chars, size_t length) {
    return find(strings, chars, length, hash_of(chars, length));
}

StringId strings_intern_bytes(Strings *strings, const char *chars, size_t length) {
    unsigned hash = hash_of(chars, length);
    StringId known = find(strings, chars, length, hash);
    if (known || !length)
        return known;
    const char *copy = arena_string(&strings->arena, chars, length);
    ARRAY_PUSH(strings->by_id, copy);
    StringEntry *entry = ARENA_NEW(&strings->arena, StringEntry, 1);
    entry->id = (StringId)strings->by_id.count;
    HASH_ADD_KEYPTR_BYHASHVALUE(hh, strings->by_text, copy, length, hash, entry);
    return entry->id;
}

StringId strings_find(const Strings *strings, const char *string) {
    return strings_find_bytes(strings, string, strlen(string));
}

StringId strings_intern(Strings *strings, const char *string) {
    return strings_intern_bytes(strings, string, strlen(string));
}

const char *strings_get(const Strings *strings, StringId id) {
    return id ? strings->by_id.items[id - 1] : "";
}

void strings_free(Strings *strings) {
    strings->by_text = NULL;
    ARRAY_FREE(strings->by_id);
    arena_free(&strings->arena);
}
