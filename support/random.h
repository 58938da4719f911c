// A small seeded generator (SplitMix64) for searches and tests: `Random random = {seed};`.
#ifndef VLIW_SUPPORT_RANDOM_H
#define VLIW_SUPPORT_RANDOM_H

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    uint64_t state;
} Random;

static inline uint64_t random_next(Random *random) {
    uint64_t z = random->state += 0x9E3779B97F4A7C15U;
    z = (z ^ (z >> 30)) * 0xBF58476D1CE4E5B9U;
    z = (z ^ (z >> 27)) * 0x94D049BB133111EBU;
    return z ^ (z >> 31);
}

static inline uint32_t random_word(Random *random) {
    return (uint32_t)(random_next(random) >> 32);
}

// From 0 to `bound` - 1.
static inline uint32_t random_below(Random *random, uint32_t bound) {
    return (uint32_t)(((uint64_t)random_word(random) * bound) >> 32);
}

static inline bool random_one_in(Random *random, uint32_t odds) {
    return random_below(random, odds) == 0;
}

// A seed that nobody can predict, short enough to type.
uint32_t random_fresh_seed(void);

#endif
