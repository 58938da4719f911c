// The retrieval jobs as plain C, written from their statements and not from the kernels.
#ifndef VLIW_TESTS_LANGUAGE_HOST_H
#define VLIW_TESTS_LANGUAGE_HOST_H

#include <stdbool.h>
#include <stdint.h>

enum { MAX_QUEUES = 4, MAX_MERGED = 256 };

typedef struct {
    const uint32_t *items;
    uint32_t count;
} List;

// The position of the first such item, or the count.
uint32_t host_find(List list, uint32_t item);
bool host_has(List list, uint32_t item);

uint32_t host_dot(const uint32_t *row, const uint32_t *user, uint32_t width, bool is_packed);
uint32_t host_owner(uint32_t id, uint32_t workers);
// All the positions, by falling score and then by rising position. Release with memory_free().
uint32_t *host_ranking(List scores);

typedef struct {
    uint32_t items[MAX_MERGED], count;
    uint32_t from[MAX_MERGED]; // the queue that emitted each
    uint32_t credited[MAX_QUEUES], dropped[MAX_QUEUES];
} Merged;

Merged host_merge(const List *queues, const uint32_t *weights, uint32_t count, uint32_t window);

#endif
