#include "judge/workloads/twister.h"

#include "support/memory.h"
#include "support/simd.h"

#include <string.h>

enum { N = TWISTER_WORDS, M = 397 };

static uint32_t spread(uint32_t word, uint32_t multiplier) {
    return (word ^ (word >> 30)) * multiplier;
}

// init_by_array: a fixed sequence, a pass that mixes in the key, and a pass that stirs. Each pass
// ends by coming round to word 1 again. The first two share a loop, where their chains overlap.
void twister_seed(Twister *twister, uint64_t seed, bool wide) {
    const uint32_t low = (uint32_t)seed, high = (uint32_t)(seed >> 32);
    const uint32_t key[] = {low, high ? high + 1 : low}; // each digit plus its place
    uint32_t *state = twister->state, fixed = 19650218, word = fixed;
    for (uint32_t i = 1; i < N; i++) {
        fixed = spread(fixed, 1812433253) + i;
        word = state[i] = (fixed ^ spread(word, 1664525)) + key[(i - 1) % 2];
    }
    word = state[1] = (state[1] ^ spread(word, 1664525)) + key[1];
    for (uint32_t i = 2; i < N; i++)
        word = state[i] = (state[i] ^ spread(word, 1566083941)) - i;
    state[1] = (state[1] ^ spread(word, 1566083941)) - 1;
    state[0] = 0x80000000;
    twister->next = twister->count = 0;
    twister->wide = wide;
}

ALWAYS_INLINE uint32_t twist(uint32_t here, uint32_t next, uint32_t far) {
    uint32_t joined = (here & 0x80000000) | (next & 0x7FFFFFFF);
    return far ^ (joined >> 1) ^ (-(joined & 1) & 0x9908B0DF);
}

ALWAYS_INLINE uint32_t temper(uint32_t word) {
    word ^= word >> 11;
    word ^= (word << 7) & 0x9D2C5680;
    word ^= (word << 15) & 0xEFC60000;
    return word ^ (word >> 18);
}

VECTORIZED static void draw_block(Twister *twister) {
    uint32_t *state = twister->state, *drawn = twister->drawn;
    for (size_t i = 0; i < N - M; i++)
        state[i] = twist(state[i], state[i + 1], state[i + M]);
    for (size_t i = N - M; i < N - 1; i++)
        state[i] = twist(state[i], state[i + 1], state[i + M - N]);
    state[N - 1] = twist(state[N - 1], state[0], state[M - 1]);
    for (size_t i = 0; i < N; i++)
        drawn[i] = temper(state[i]);
    twister->next = 0;
    twister->count = N;
    if (twister->wide)
        return;
    // randint takes 31 bits, and draws again if the top one is set.
    size_t kept = 0;
    for (size_t i = 0; i < N; i++) {
        uint32_t word = drawn[i];
        drawn[kept] = word >> 1;
        kept += word < 0x80000000;
    }
    twister->count = kept;
}

void twister_fill(Twister *twister, uint32_t *words, size_t count) {
    while (count) {
        if (twister->next == twister->count)
            draw_block(twister);
        size_t taken = MIN(count, twister->count - twister->next);
        memcpy(words, twister->drawn + twister->next, taken * sizeof *words);
        twister->next += taken;
        words += taken;
        count -= taken;
    }
}
