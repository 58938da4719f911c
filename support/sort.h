// Sorting by whole numbers, in linear time.
#ifndef VLIW_SUPPORT_SORT_H
#define VLIW_SUPPORT_SORT_H

#include <stddef.h>
#include <stdint.h>

// The numbers below `count`, by rising key; equal keys keep their order. The caller frees them.
uint32_t *order_by_keys(const uint32_t *keys, size_t count);
// The same for the numbers in `order`. Sorting by the lesser key first gives an order by two.
void reorder_by_keys(uint32_t *order, const uint32_t *keys, size_t count);

#endif
