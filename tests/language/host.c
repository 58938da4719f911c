#include "tests/language/host.h"

#include "support/memory.h"

uint32_t host_find(List list, uint32_t item) {
    uint32_t at = 0;
    while (at < list.count && list.items[at] != item)
        at++;
    return at;
}

bool host_has(List list, uint32_t item) {
    return host_find(list, item) < list.count;
}

uint32_t host_dot(const uint32_t *row, const uint32_t *user, uint32_t width, bool is_packed) {
    uint32_t total = 0;
    for (uint32_t i = 0, half = width / 2; i < width; i++)
        total += user[i] * (!is_packed ? row[i]
                            : i < half ? row[i] % 65536
                                       : row[i - half] / 65536);
    return total;
}

uint32_t host_owner(uint32_t id, uint32_t workers) {
    return id * 2654435761U / 65536 % workers;
}

static int by_rank(const void *left, const void *right, void *context) {
    const uint32_t *scores = context;
    uint32_t a = *(const uint32_t *)left;
    uint32_t b = *(const uint32_t *)right;
    if (scores[a] != scores[b])
        return scores[a] > scores[b] ? -1 : 1;
    return a < b ? -1 : a > b;
}

uint32_t *host_ranking(List scores) {
    uint32_t *positions = NEW(uint32_t, scores.count + 1);
    for (uint32_t i = 0; i < scores.count; i++)
        positions[i] = i;
    qsort_r(positions, scores.count, sizeof *positions, by_rank, (void *)scores.items);
    return positions;
}

static void take_turn(Merged *merged, List *rest, uint32_t queue, uint32_t window) {
    for (bool has_emitted = false; !has_emitted && rest[queue].count;) {
        uint32_t id = *rest[queue].items++;
        rest[queue].count--;
        if (host_has((List){merged->items, merged->count}, id)) {
            merged->dropped[queue]++;
        } else if (queue && host_find(rest[0], id) < MIN(window, rest[0].count)) {
            merged->credited[queue]++;
        } else {
            merged->from[merged->count] = queue;
            merged->items[merged->count++] = id;
            has_emitted = true;
        }
    }
}

Merged host_merge(const List *queues, const uint32_t *weights, uint32_t count, uint32_t window) {
    Merged merged = {0};
    List rest[MAX_QUEUES];
    uint32_t heaviest = 0;
    for (uint32_t queue = 0; queue < count; queue++) {
        rest[queue] = queues[queue];
        heaviest = MAX(heaviest, weights[queue]);
    }
    // Each queue has a turn in every repeat, so this many repeats empty the longest.
    for (uint32_t repeat = 0; repeat < MAX_MERGED; repeat++)
        for (uint32_t round = 1; round <= heaviest; round++)
            for (uint32_t queue = 0; queue < count; queue++)
                if (weights[queue] >= round)
                    take_turn(&merged, rest, queue, window);
    return merged;
}
