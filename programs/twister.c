#include "programs/twister.h"

#include "support/memory.h"
#include "support/simd.h"

#include <string.h>

enum { N = TWISTER_WORDS, M = 397 };

static uint32_t spread(uint32_t word, uint32_t multiplier) {
    return (word ^ (word >> 30)) * multiplier;
}

// The next index in the seeding passes, which go round and round the state but skip word 0.
static uint32_t following(uint32_t i) {
    return i + 1 < N ? i + 1 : 1;
}

void twister_seed(Twister *twister, uint64_t seed, bool wide) {
    const uint32_t key[] = {(uint32_t)seed, (uint32_t)(seed >> 32)};
    uint32_t *state = twister->state, last_digit = key[1] != 0;
    uint32_t word = state[0] = 19650218;
    for (uint32_t i = 1; i < N; i++)
        word = state[i] = spread(word, 1812433253) + i;
    word = state[0];
    uint32_t i = 1;
    for (uint32_t step = 0; step < N; step++, i = following(i)) {
        uint32_t digit = step & last_digit;
        word = state[i] = (state[i] ^ spread(word, 1664525)) + key[digit] + digit;
    }
    for (uint32_t step = 1; step < N; step++, i = following(i))
        word = state[i] = (state[i] ^ spread(word, 1566083941)) - i;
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
