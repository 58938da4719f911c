#include "support/memory.h"
#include "support/random.h"
#include "support/sort.h"
#include "tests/suite.h"

// The masks leave some bytes the same in all keys, and the narrow ones make many keys equal.
START_TEST(keys_rise_and_equal_ones_keep_their_order) {
    enum { MOST = 600 };
    static const uint32_t masks[] = {0, 3, 0x300, 0x80000001, 0xFF00FF, UINT32_MAX};
    Random random = {1};
    for (size_t count = 0; count <= MOST; count += 1 + count / 2) {
        for (size_t m = 0; m < COUNT_OF(masks); m++) {
            uint32_t keys[MOST];
            for (size_t i = 0; i < count; i++)
                keys[i] = random_word(&random) & masks[m];
            uint32_t *order = order_by_keys(keys, count);
            for (size_t i = 1; i < count; i++) {
                uint32_t a = order[i - 1], b = order[i];
                ck_assert(b < count && (keys[a] < keys[b] || (keys[a] == keys[b] && a < b)));
            }
            memory_free(order);
        }
    }
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, keys_rise_and_equal_ones_keep_their_order);
}
