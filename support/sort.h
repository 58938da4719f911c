// Sorting by whole numbers, in linear time, and searching what is sorted.
#ifndef VLIW_SUPPORT_SORT_H
#define VLIW_SUPPORT_SORT_H

#include <stddef.h>
#include <stdint.h>

// The numbers below `count`, by rising key; equal keys keep their order. The caller frees them.
uint32_t *order_by_keys(const uint32_t *keys, size_t count);
// The same for the numbers in `order`. Sorting by the lesser key first gives an order by two.
void reorder_by_keys(uint32_t *order, const uint32_t *keys, size_t count);

// How many of the rising keys, which lie `stride` bytes apart, are below the bound. That is also
// the index of the first that is not.
static inline size_t count_below(const uint32_t *keys, size_t count, size_t stride,
                                 uint64_t bound) {
    size_t low = 0, high = count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (*(const uint32_t *)((const char *)keys + middle * stride) < bound)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

// The same for an ARRAY of structs that is sorted by one member.
#define ARRAY_COUNT_BELOW(array, member, bound)                                                    \
    ((array).count                                                                                 \
         ? count_below(&(array).items->member, (array).count, sizeof *(array).items, bound)        \
         : 0)

#endif
