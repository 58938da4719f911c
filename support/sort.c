// A radix sort, from the lowest byte up.
#include "support/sort.h"

#include "support/memory.h"

#include <string.h>

enum { DIGIT_BITS = 8, DIGITS = 1 << DIGIT_BITS };

static void sort_by_digit(uint32_t *to, const uint32_t *from, const uint32_t *keys, size_t count,
                          unsigned shift) {
    uint32_t first[DIGITS + 1] = {0};
    for (size_t i = 0; i < count; i++)
        first[(keys[i] >> shift) % DIGITS + 1]++;
    for (unsigned digit = 0; digit < DIGITS; digit++)
        first[digit + 1] += first[digit];
    for (size_t i = 0; i < count; i++)
        to[first[(keys[from[i]] >> shift) % DIGITS]++] = from[i];
}

void reorder_by_keys(uint32_t *order, const uint32_t *keys, size_t count) {
    uint32_t differing = 0;
    for (size_t i = 0; i < count; i++)
        differing |= keys[i] ^ keys[0];
    uint32_t *sorted = memory_resize(NULL, count, sizeof *sorted);
    for (unsigned shift = 0; shift < 32; shift += DIGIT_BITS) {
        if ((differing >> shift) % DIGITS) {
            sort_by_digit(sorted, order, keys, count, shift);
            memcpy(order, sorted, count * sizeof *order);
        }
    }
    memory_free(sorted);
}

uint32_t *order_by_keys(const uint32_t *keys, size_t count) {
    uint32_t *order = memory_resize(NULL, count, sizeof *order);
    for (size_t i = 0; i < count; i++)
        order[i] = (uint32_t)i;
    reorder_by_keys(order, keys, count);
    return order;
}
