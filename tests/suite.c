#include "tests/suite.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

uint32_t test_cases(uint32_t quick) {
    const char *asked = getenv("VLIW_TEST_CASES");
    return asked ? (uint32_t)strtoul(asked, NULL, 10) : quick;
}

const char *test_path(const char *from_root) {
    static char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", SOURCE_ROOT, from_root);
    return path;
}

int main(int argc, char **argv) {
    TCase *tests = tcase_create("all");
    tcase_set_timeout(tests, 0); // meson keeps the time
    add_tests(tests);
    Suite *suite = suite_create(argc ? argv[0] : "tests");
    suite_add_tcase(suite, tests);
    SRunner *runner = srunner_create(suite);
    srunner_run_all(runner, CK_ENV);
    int failed = srunner_ntests_failed(runner), ran = srunner_ntests_run(runner);
    srunner_free(runner);
    return failed || !ran ? EXIT_FAILURE : EXIT_SUCCESS;
}
