// Heap memory and growable arrays. An allocation never returns null: if memory runs out, it leaves
// through the nearest guard (support/guard.h), so that callers need no test.
#ifndef VLIW_SUPPORT_MEMORY_H
#define VLIW_SUPPORT_MEMORY_H

#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define CEIL_DIV(a, b) (((a) + (b)-1) / (b))

// `count` zeroed items. Never null; release with memory_free().
void *memory_new(size_t count, size_t size) __attribute__((returns_nonnull, malloc));
void *memory_resize(void *items, size_t count, size_t size) __attribute__((returns_nonnull));
void *memory_copy(const void *items, size_t count, size_t size) __attribute__((returns_nonnull));
void memory_free(void *items); // accepts null
#define NEW(type, count) ((type *)memory_new(count, sizeof(type)))

// A growable array; all zeros is the empty one. The macros evaluate `array` more than once.
#define ARRAY(type)                                                                                \
    struct {                                                                                       \
        type *items;                                                                               \
        size_t count, capacity;                                                                    \
    }
#define ARRAY_RESERVE(array, needed)                                                               \
    ((array).capacity >= (needed)                                                                  \
         ? (void)0                                                                                 \
         : (void)((array).items =                                                                  \
                      memory_resize((array).items, 2 * (needed), sizeof *(array).items),           \
                  (array).capacity = 2 * (needed)))
// The value must not read or change the same array.
#define ARRAY_PUSH(array, ...)                                                                     \
    (ARRAY_RESERVE(array, (array).count + 1), (void)((array).items[(array).count++] = __VA_ARGS__))
#define ARRAY_LAST(array) ((array).items[(array).count - 1])
#define ARRAY_EACH(type, item, array)                                                              \
    for (type *item = (array).items; item && item < (array).items + (array).count; item++)
#define ARRAY_FREE(array)                                                                          \
    (memory_free((array).items), (array).items = NULL, (void)((array).count = (array).capacity = 0))

#endif
