// What every Check program shares. Each defines add_tests, and links with `test_dep` for its main.
// Set CK_FORK=no to debug one.
#ifndef VLIW_TESTS_SUITE_H
#define VLIW_TESTS_SUITE_H

#include <check.h>
#include <stdint.h>
#include <string.h>

// Calls tcase_add_test(tests, ...) for each test.
void add_tests(TCase *tests);

// How many cases a property test should try: `quick`, or the number in VLIW_TEST_CASES.
uint32_t test_cases(uint32_t quick);

// The absolute path of a file in the source tree, valid until the next call.
const char *test_path(const char *from_root);

// For a call that reports through `error`.
#define ASSERT_OK(call, error)                                                                     \
    do {                                                                                           \
        if (!(call))                                                                               \
            ck_abort_msg("%s: %s", #call, (error).message);                                        \
    } while (0)

#define ASSERT_CONTAINS(text, part)                                                                \
    ck_assert_msg(strstr(text, part), "expected \"%s\" in:\n%s", part, text)

#endif
