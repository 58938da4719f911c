// The retrieval kernels, compiled and simulated, against plain host computations.
#include "support/random.h"
#include "tests/language/attempt.h"
#include "tests/language/host.h"
#include "tests/suite.h"

#include <math.h>
#include <stdio.h>

enum { SEEDS = 6 };

#define ARRAY_OF(name) attempt_array(&attempt, name)
#define ASSERT_WORDS(got, expected, count)                                                         \
    ck_assert_mem_eq(got, expected, sizeof(uint32_t) * (count))

static Attempt compile(const char *kernel, const char *format, ...) PRINTF_LIKE(2);
static Attempt compile(const char *kernel, const char *format, ...) {
    char path[64];
    char defines[128];
    snprintf(path, sizeof path, "programs/retrieval/%s.vk", kernel);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(defines, sizeof defines, format, arguments);
    va_end(arguments);
    return attempt_compile(path, defines, NULL, 1);
}

START_TEST(every_step_of_score_gives_the_dot_products) {
    enum { CANDIDATES = 16, WIDTH = 32, PACKED = 4 };
    int step = _i < 4 ? _i + 1 : _i - 1;
    Attempt attempt = compile("score", "candidates=%d rows=64 step=%d sum_in_memory=%d", CANDIDATES,
                              step, _i >= 4);
    attempt_draw(&attempt, (uint64_t)_i);
    attempt_run(&attempt);
    size_t stride = step == PACKED ? WIDTH / 2 : WIDTH;
    for (uint32_t i = 0; i < CANDIDATES; i++) {
        const uint32_t *row = ARRAY_OF("table") + ARRAY_OF("ids")[i] * stride;
        ck_assert_uint_eq(ARRAY_OF("scores")[i],
                          host_dot(row, ARRAY_OF("user"), WIDTH, step == PACKED));
    }
    attempt_free(&attempt);
}

START_TEST(filter_passes_exactly_the_eligible) {
    enum { CANDIDATES = 64, KEYS = 128 };
    // The filter is small, so that many false positives reach the exact check.
    Attempt attempt =
        compile("filter", "candidates=%d keys=%d bits=256 hashes=2 eligible_percent=%d", CANDIDATES,
                KEYS, 50 * _i);
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        attempt_draw(&attempt, seed);
        attempt_run(&attempt);
        uint32_t count = 0;
        for (uint32_t i = 0; i < CANDIDATES; i++)
            if (host_has((List){ARRAY_OF("eligible"), KEYS}, ARRAY_OF("ids")[i]))
                ck_assert_uint_eq(ARRAY_OF("passed")[count++], ARRAY_OF("ids")[i]);
        ck_assert_uint_eq(*ARRAY_OF("count"), count);
        ck_assert(count == CANDIDATES || *ARRAY_OF("survivor_count") > count);
    }
    attempt_free(&attempt);
}

START_TEST(false_positives_follow_the_formula) {
    enum { ABSENT = 4000, AT_ONCE = 40, KEYS = 512, BITS = 4096 };
    static const int hash_counts[] = {1, 2, 3, 6};
    int k = hash_counts[_i];
    Attempt attempt =
        compile("filter", "candidates=%d keys=%d bits=%d hashes=%d", AT_ONCE, KEYS, BITS, k);
    attempt_draw(&attempt, 1);
    uint32_t *start = memory_copy(attempt.run.memory, attempt.run.memory_words, sizeof *start);
    Random random = {2};
    uint32_t survivors = 0;
    for (int run = 0; run < ABSENT / AT_ONCE; run++) {
        run_start(&attempt.run, start);
        for (int i = 0; i < AT_ONCE; i++)
            ARRAY_OF("ids")[i] = random_word(&random) | 1; // eligible keys are even
        attempt_run(&attempt);
        ck_assert_uint_eq(*ARRAY_OF("count"), 0);
        survivors += *ARRAY_OF("survivor_count");
    }
    double expected = ABSENT * pow(1 - exp(-(double)k * KEYS / BITS), k);
    ck_assert_double_eq_tol(survivors, expected, 3.5 * sqrt(expected));
    memory_free(start);
    attempt_free(&attempt);
}

enum { K = 8, ORDER_RANDOM = 0, ORDER_ASCENDING, ORDER_CONSTANT, ORDER_FEW_VALUES, ORDERS };

// The buffer starts full. It is partitioned whenever a vector's scores that beat the boundary take
// it past m * K, and at the end if any have come since.
static uint32_t expected_partitions(List scores, uint32_t m) {
    uint32_t partitions = 0;
    uint32_t boundary = 0;
    for (uint32_t end = m * K + VLEN, count = end; end <= scores.count; end += VLEN) {
        for (uint32_t i = end - VLEN; partitions && i < end; i++)
            count += scores.items[i] > boundary;
        if (count <= (end < scores.count ? m * K : K))
            continue;
        uint32_t *ranking = host_ranking((List){scores.items, end});
        boundary = scores.items[ranking[K - 1]];
        memory_free(ranking);
        count = K;
        partitions++;
    }
    return partitions;
}

START_TEST(topk_equals_a_full_sort) {
    enum { CANDIDATES = 256 };
    uint32_t m = 2 + (uint32_t)_i / ORDERS;
    int order = _i % ORDERS;
    Attempt attempt = compile("topk", "candidates=%d k=%d m=%u order=%d", CANDIDATES, K, m, order);
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        attempt_draw(&attempt, seed);
        List scores = {ARRAY_OF("scores"), CANDIDATES};
        if (order == ORDER_CONSTANT && !seed)
            memset(ARRAY_OF("scores"), 0, CANDIDATES * sizeof(uint32_t));
        attempt_run(&attempt);
        uint32_t *ranking = host_ranking(scores);
        ASSERT_WORDS(ARRAY_OF("best_positions"), ranking, K);
        for (uint32_t i = 0; i < K; i++)
            ck_assert_uint_eq(ARRAY_OF("best_scores")[i], scores.items[ranking[i]]);
        ck_assert_uint_eq(*ARRAY_OF("partitions"), expected_partitions(scores, m));
        memory_free(ranking);
    }
    attempt_free(&attempt);
}

// Ascending input is the worst, since every score is admitted.
START_TEST(topk_grows_linearly) {
    double cycles[2];
    for (int i = 0; i < 2; i++) {
        Attempt attempt =
            compile("topk", "candidates=%d k=%d order=%d", i ? 4096 : 512, K, ORDER_ASCENDING);
        attempt_draw(&attempt, 0);
        cycles[i] = (double)attempt_run(&attempt);
        attempt_free(&attempt);
    }
    ck_assert_double_eq_tol(cycles[1] / cycles[0], 8, 0.4);
}

START_TEST(shards_are_disjoint_and_complete) {
    enum { CANDIDATES = 64 };
    uint32_t workers = 3 + (uint32_t)_i;
    Attempt attempt = compile("shard", "candidates=%d workers=%u", CANDIDATES, workers);
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        attempt_draw(&attempt, seed);
        attempt_run(&attempt);
        const uint32_t *lists = ARRAY_OF("lists");
        ck_assert_mem_ne(lists, lists + CANDIDATES, CANDIDATES * sizeof *lists);
        uint32_t total = 0;
        for (size_t worker = 0; worker < workers; worker++) {
            List taken = {ARRAY_OF("taken") + worker * CANDIDATES, ARRAY_OF("counts")[worker]};
            total += taken.count;
            for (uint32_t i = 0; i < CANDIDATES; i++)
                ck_assert(host_has(taken, lists[i]) == (host_owner(lists[i], workers) == worker));
        }
        ck_assert_uint_eq(total, CANDIDATES);
    }
    attempt_free(&attempt);
}

static void expect_merged(const Attempt *attempt, const Merged *expected, uint32_t queues) {
    ck_assert_uint_eq(*attempt_array(attempt, "count"), expected->count);
    ASSERT_WORDS(attempt_array(attempt, "merged"), expected->items, expected->count);
    ASSERT_WORDS(attempt_array(attempt, "credited"), expected->credited, queues);
    ASSERT_WORDS(attempt_array(attempt, "dropped"), expected->dropped, queues);
}

// Every item is there once, and what a queue emitted is in that queue's order.
static void expect_orderly(const Merged *merged, const List *queues, uint32_t count) {
    List all = {merged->items, merged->count};
    uint32_t next[MAX_QUEUES] = {0};
    for (uint32_t i = 0; i < all.count; i++) {
        uint32_t queue = merged->from[i];
        uint32_t position = host_find(queues[queue], all.items[i]);
        ck_assert(host_find(all, all.items[i]) == i && position >= next[queue]);
        next[queue] = position + 1;
    }
    for (uint32_t queue = 0; queue < count; queue++)
        for (uint32_t i = 0; i < queues[queue].count; i++)
            ck_assert(host_has(all, queues[queue].items[i]));
}

START_TEST(merge_follows_a_worked_example) {
    Attempt attempt = compile("merge", "queues=2 length=5 window=2");
    attempt_draw(&attempt, 0);
    memcpy(ARRAY_OF("items"), (uint32_t[]){1, 2, 3, 4, 5, 3, 1, 9, 8, 5}, 10 * sizeof(uint32_t));
    memcpy(ARRAY_OF("lengths"), (uint32_t[]){5, 5}, 2 * sizeof(uint32_t));
    attempt_run(&attempt);
    // With weights 2 and 1 the turns go main, side, main. The side queue finds 3 in the window, and
    // 1 and later 5 already emitted.
    expect_merged(&attempt,
                  &(Merged){{1, 9, 2, 3, 8, 4, 5}, 7, .credited = {0, 1}, .dropped = {0, 2}}, 2);
    attempt_free(&attempt);
}

START_TEST(merge_keeps_order_and_drops_duplicates) {
    enum { QUEUES = 3, LENGTH = 32 };
    uint32_t window = _i ? 11 : 4;
    Attempt attempt =
        compile("merge", "queues=%d length=%d window=%u universe=64", QUEUES, LENGTH, window);
    uint32_t credited = 0;
    uint32_t dropped = 0;
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        attempt_draw(&attempt, seed);
        if (seed < QUEUES)
            ARRAY_OF("lengths")[seed] = 0;
        if (seed % 2) // any queue may be the heaviest, and a weight may exceed the length
            ARRAY_OF("weights")[seed % QUEUES] = seed == 1 ? 5 : LENGTH + 3;
        attempt_run(&attempt);
        List queues[QUEUES];
        for (size_t queue = 0; queue < QUEUES; queue++)
            queues[queue] = (List){ARRAY_OF("items") + queue * LENGTH, ARRAY_OF("lengths")[queue]};
        Merged expected = host_merge(queues, ARRAY_OF("weights"), QUEUES, window);
        expect_merged(&attempt, &expected, QUEUES);
        expect_orderly(&expected, queues, QUEUES);
        credited += expected.credited[1];
        dropped += expected.dropped[1];
    }
    ck_assert(credited && dropped);
    attempt_free(&attempt);
}

enum { FUNNEL_CANDIDATES = 128, FUNNEL_WIDTH = 16, FUNNEL_WINDOW = 4 };

// One source's best ids, with no Bloom filter and no buffer.
static List best_of_source(const Attempt *attempt, size_t source, uint32_t keys, uint32_t best[K]) {
    uint32_t ids[FUNNEL_CANDIDATES];
    uint32_t scores[FUNNEL_CANDIDATES];
    uint32_t count = 0;
    for (size_t i = 0; i < FUNNEL_CANDIDATES; i++) {
        uint32_t id = attempt_array(attempt, "lists")[source * FUNNEL_CANDIDATES + i];
        if (host_owner(id, 2) != 1 ||
            !host_has((List){attempt_array(attempt, "eligible"), keys}, id))
            continue;
        const uint32_t *row = attempt_array(attempt, "table") + (size_t)id * FUNNEL_WIDTH / 2;
        scores[count] = host_dot(row, attempt_array(attempt, "user"), FUNNEL_WIDTH, true);
        ids[count++] = id;
    }
    uint32_t *ranking = host_ranking((List){scores, count});
    for (uint32_t i = 0; i < MIN(count, K); i++)
        best[i] = ids[ranking[i]];
    memory_free(ranking);
    return (List){best, MIN(count, K)};
}

// Puts the worker's ids last, where the test of the first bit cannot keep up with them, and gives
// the ids scores that rise along the list in runs of `ties`, so that many are admitted.
static void make_funnel_hard(const Attempt *attempt, uint32_t ties) {
    uint32_t *user = attempt_array(attempt, "user");
    memset(user, 0, FUNNEL_WIDTH * sizeof *user);
    user[0] = 1;
    uint32_t at = 0;
    for (uint32_t worker = 0; worker < 2; worker++)
        for (uint32_t id = 0; id < FUNNEL_CANDIDATES; id++)
            if (host_owner(id, 2) == worker) {
                attempt_array(attempt, "table")[(size_t)id * FUNNEL_WIDTH / 2] = id / ties;
                attempt_array(attempt, "lists")[FUNNEL_CANDIDATES + at++] = id;
            }
}

START_TEST(funnel_equals_a_plain_computation) {
    // A source is left with fewer than K, with about one buffer's worth, or with several.
    static const uint32_t key_counts[] = {8, 64, 128};
    uint32_t keys = key_counts[_i];
    Attempt attempt =
        compile("funnel", "candidates=%d rows=%d width=%d keys=%u bits=128 k=%d window=%d worker=1",
                FUNNEL_CANDIDATES, (_i == 2 ? 1 : 2) * FUNNEL_CANDIDATES, FUNNEL_WIDTH, keys, K,
                FUNNEL_WINDOW);
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        attempt_draw(&attempt, seed);
        static const uint32_t ties[] = {1, 12, FUNNEL_CANDIDATES};
        if (seed < COUNT_OF(ties))
            make_funnel_hard(&attempt, ties[seed]);
        attempt_run(&attempt);
        uint32_t best[2][K];
        List queues[] = {best_of_source(&attempt, 0, keys, best[0]),
                         best_of_source(&attempt, 1, keys, best[1])};
        Merged expected = host_merge(queues, ARRAY_OF("weights"), 2, FUNNEL_WINDOW);
        expect_merged(&attempt, &expected, 2);
    }
    attempt_free(&attempt);
}

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, every_step_of_score_gives_the_dot_products, 0, 6);
    tcase_add_loop_test(tests, filter_passes_exactly_the_eligible, 0, 3);
    tcase_add_loop_test(tests, false_positives_follow_the_formula, 0, 4);
    tcase_add_loop_test(tests, topk_equals_a_full_sort, 0, 2 * ORDERS);
    tcase_add_test(tests, topk_grows_linearly);
    tcase_add_loop_test(tests, shards_are_disjoint_and_complete, 0, 2);
    tcase_add_test(tests, merge_follows_a_worked_example);
    tcase_add_loop_test(tests, merge_keeps_order_and_drops_duplicates, 0, 2);
    tcase_add_loop_test(tests, funnel_equals_a_plain_computation, 0, 3);
}
