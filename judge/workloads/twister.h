// Python's random number generator, MT19937 (Matsumoto and Nishimura), seeded as Python seeds it.
#ifndef VLIW_JUDGE_WORKLOADS_TWISTER_H
#define VLIW_JUDGE_WORKLOADS_TWISTER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { TWISTER_WORDS = 624 };

typedef struct {
    uint32_t state[TWISTER_WORDS];
    uint32_t drawn[TWISTER_WORDS]; // results not yet handed out, from `next` to `count`
    size_t next, count;
    bool wide;
} Twister;

// As `random.seed(seed)`. Each result is then `random.getrandbits(32)` if `wide`, and otherwise
// `random.randint(0, 2**30 - 1)`.
void twister_seed(Twister *twister, uint64_t seed, bool wide);
void twister_fill(Twister *twister, uint32_t *words, size_t count);

#endif
