#include "support/memory.h"

#include <stdio.h>
#include <string.h>

static void *checked(void *items) {
    if (!items) {
        fputs("vliw: out of memory\n", stderr);
        abort();
    }
    return items;
}

void *memory_new(size_t count, size_t size) {
    return checked(calloc(MAX(count, 1), size));
}

void *memory_resize(void *items, size_t count, size_t size) {
    return checked(reallocarray(items, MAX(count, 1), size));
}

void *memory_copy(const void *items, size_t count, size_t size) {
    void *copy = memory_resize(NULL, count, size);
    return count ? memcpy(copy, items, count * size) : copy;
}
