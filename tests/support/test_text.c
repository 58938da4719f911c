#include "support/json.h"
#include "tests/suite.h"

#include <inttypes.h>

static void assert_written_as_printf_does(int64_t value) {
    char expected[32];
    snprintf(expected, sizeof expected, "<%" PRId64 ">", value);
    Text text = {0};
    text_add_char(&text, '<');
    text_add_integer(&text, value);
    ck_assert_uint_eq(strlen(text.chars), text.length);
    text_add_char(&text, '>');
    ck_assert_str_eq(text.chars, expected);
    text_free(&text);
}

START_TEST(integers_of_every_length_are_written) {
    assert_written_as_printf_does(INT64_MIN);
    assert_written_as_printf_does(INT64_MAX);
    for (int64_t power = 1; power <= INT64_MAX / 10; power *= 10) {
        for (int64_t value = power - 1; value <= power + 1; value++) {
            assert_written_as_printf_does(value);
            assert_written_as_printf_does(-value);
        }
    }
    // Every field of four digits, as the first and as a later one.
    for (int64_t value = 0; value < 10000; value++)
        assert_written_as_printf_does(value * 10000 + 9999 - value);
}
END_TEST

START_TEST(integers_mix_with_other_json) {
    Text text = {0};
    Json *json = json_to_text(&text);
    json_open_object(json, NULL);
    json_integer(json, "a", 1);
    json_integer(json, "b", -20);
    json_open_array(json, "c");
    json_integer(json, NULL, 3);
    json_integer(json, NULL, 4);
    json_bool(json, NULL, true);
    json_integer(json, NULL, 5);
    json_words(json, NULL, (const uint32_t[]){6, 7}, 2);
    json_integer(json, NULL, 8);
    json_close_array(json);
    json_integer(json, "d", 9);
    json_close_object(json);
    json_finish(json);
    ck_assert_str_eq(text.chars, "{\"a\":1,\"b\":-20,\"c\":[3,4,true,5,[6,7],8],\"d\":9}");
    text_free(&text);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, integers_of_every_length_are_written);
    tcase_add_test(tests, integers_mix_with_other_json);
}
