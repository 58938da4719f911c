// Chains of dependence: the part of the cost model that no number of slots can shorten. The longest
// is the critical path. A run's values, a graph of values and the scheduler's graph all count here.
#ifndef VLIW_ISA_CHAINS_H
#define VLIW_ISA_CHAINS_H

#include "support/memory.h"

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    uint32_t *lengths;
    uint32_t item;
    bool is_backward;
} ChainWalk;

// Work is `count` items, each of which waits only for earlier ones. This calls chain_wait for each
// that `item` waits for.
typedef void WaitLister(const void *work, uint32_t item, ChainWalk *walk);

static inline void chain_wait(ChainWalk *walk, uint32_t earlier, uint32_t cycles) {
    uint32_t from = walk->is_backward ? walk->item : earlier;
    uint32_t *to = &walk->lengths[walk->is_backward ? earlier : walk->item];
    *to = MAX(*to, walk->lengths[from] + cycles);
}

// These return an array by item, for the caller to free. They are inline so that `list` is too.

// The cycles of the longest chain of waits that ends at each item.
static inline uint32_t *chains_before(const void *work, size_t count, WaitLister *list) {
    ChainWalk walk = {NEW(uint32_t, count), 0, false};
    for (; walk.item < count; walk.item++)
        list(work, walk.item, &walk);
    return walk.lengths;
}

// And of the longest that starts there.
static inline uint32_t *chains_after(const void *work, size_t count, WaitLister *list) {
    ChainWalk walk = {NEW(uint32_t, count), (uint32_t)count, true};
    while (walk.item--)
        list(work, walk.item, &walk);
    return walk.lengths;
}

#endif
