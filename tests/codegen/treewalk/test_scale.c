// The generator on large kernels: its work grows with the kernel, and it can be watched and
// stopped.
#include "api/generate/generate.h"
#include "tests/suite.h"

#include <time.h>

typedef struct {
    atomic_bool stop;
    unsigned reports, stop_after;
    double done, planned;
} Watcher;

static void watch(void *context, const char *stage, double done) {
    Watcher *watcher = context;
    ck_assert(*stage && done >= 0 && done <= 1);
    watcher->done = done;
    if (!strcmp(stage, "planning"))
        watcher->planned = done;
    if (++watcher->reports == watcher->stop_after)
        watcher->stop = true;
}

static double seconds_to_generate(Target target, const SearchOptions *search) {
    Plan open = plan_open();
    Generated generated;
    Error error;
    clock_t start = clock();
    ASSERT_OK(generate_kernel(&generated, &target, &open, search, &error), error);
    program_free(&generated.program);
    return (double)(clock() - start) / CLOCKS_PER_SEC;
}

// Under exact the tables displace words into scratch. A plan that fits in its trial but not in the
// whole kernel is compiled in vain, and a few such take ten times as long as the kernel itself.
START_TEST(a_large_kernel_takes_much_the_same_time_under_each_contract) {
    const SearchOptions search = {.jobs = 1};
    Target target = {{20, 16, 4096}, CONTRACT_VALUES, machine_default()};
    double values = seconds_to_generate(target, &search);
    target.contract = CONTRACT_EXACT;
    ck_assert_double_lt(seconds_to_generate(target, &search), 5 * values);
}
END_TEST

START_TEST(a_search_reports_its_progress_and_ends_when_stopped) {
    Target target = {{10, 16, 100}, CONTRACT_VALUES, machine_default()};
    Watcher whole = {0};
    seconds_to_generate(target, &(SearchOptions){10000000, 0, 1, {&whole.stop, watch, &whole}});
    ck_assert_uint_gt(whole.reports, 3);
    ck_assert_double_eq(whole.done, 1);
    ck_assert_double_gt(whole.planned, 0);

    Watcher cut = {.stop_after = whole.reports - 1};
    SearchOptions endless = {UINT64_MAX, 0, 1, {&cut.stop, watch, &cut}};
    Plan open = plan_open();
    Generated generated;
    Error error;
    ck_assert(!generate_kernel(&generated, &target, &open, &endless, &error));
    ck_assert_int_eq(error.kind, ERROR_INTERRUPTED);
    ck_assert_uint_le(cut.reports, cut.stop_after + 1);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, a_large_kernel_takes_much_the_same_time_under_each_contract);
    tcase_add_test(tests, a_search_reports_its_progress_and_ends_when_stopped);
}
