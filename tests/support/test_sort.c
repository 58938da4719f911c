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

START_TEST(keys_below_a_bound_are_counted) {
    typedef struct {
        uint32_t other, key;
    } Item;
    static const uint32_t keys[] = {0, 2, 2, 2, 5, UINT32_MAX};
    static const uint64_t bounds[] = {0, 1, 2, 3, 5, 6, UINT32_MAX, (uint64_t)UINT32_MAX + 1};
    ARRAY(Item) items = {0};
    for (size_t count = 0; count <= COUNT_OF(keys); count++) {
        for (size_t b = 0; b < COUNT_OF(bounds); b++) {
            size_t below = 0;
            while (below < count && keys[below] < bounds[b])
                below++;
            ck_assert_uint_eq(ARRAY_COUNT_BELOW(items, key, bounds[b]), below);
        }
        if (count < COUNT_OF(keys))
            ARRAY_PUSH(items, (Item){~keys[count], keys[count]});
    }
    ARRAY_FREE(items);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, keys_below_a_bound_are_counted);
    tcase_add_test(tests, keys_rise_and_equal_ones_keep_their_order);
}
