#include "support/random.h"

#include <stdlib.h>
#include <sys/random.h> // getentropy is here on macOS, and in unistd.h with musl
#include <unistd.h>

uint32_t random_fresh_seed(void) {
    uint32_t seed;
    if (getentropy(&seed, sizeof seed) != 0)
        abort(); // a predictable seed would let a kernel cheat
    return seed;
}
