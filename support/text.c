#include "support/text.h"

#include "support/memory.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

void text_reserve(Text *text, size_t count) {
    if (text->length + count < text->capacity)
        return;
    size_t capacity = MAX(text->length + count, text->length + text->length / 2) + 64;
    text->chars = memory_resize(text->chars, capacity, 1);
    text->capacity = capacity;
    text->chars[text->length] = '\0';
}

void text_add_integer(Text *text, int64_t value) {
    if (value < 0)
        text_add_char(text, '-');
    uint64_t rest = value < 0 ? -(uint64_t)value : (uint64_t)value;
    size_t count = 1;
    for (uint64_t power = 10; rest >= power; power *= 10)
        count++;
    for (char *digits = text_extend(text, count); count--; rest /= 10)
        digits[count] = (char)('0' + rest % 10);
}

void text_add_repeated(Text *text, const char *string, size_t times) {
    while (times--)
        text_add(text, string);
}

void text_vprintf(Text *text, const char *format, va_list arguments) {
    va_list again;
    va_copy(again, arguments);
    int length = vsnprintf(NULL, 0, format, again);
    va_end(again);
    if (length > 0)
        vsnprintf(text_extend(text, (size_t)length), (size_t)length + 1, format, arguments);
}

void text_printf(Text *text, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(text, format, arguments);
    va_end(arguments);
}

const char *text_string(const Text *text) {
    return text->chars ? text->chars : "";
}

void text_truncate(Text *text, size_t length) {
    if (length < text->length) {
        text->length = length;
        text->chars[length] = '\0';
    }
}

void text_free(Text *text) {
    memory_free(text->chars);
    *text = (Text){0};
}

Grouped grouped(uint64_t value) {
    char digits[21];
    int count = snprintf(digits, sizeof digits, "%" PRIu64, value);
    Grouped result = {0};
    char *next = result.chars;
    for (int i = 0; i < count; i++) {
        if (i && (count - i) % 3 == 0)
            *next++ = ',';
        *next++ = digits[i];
    }
    return result;
}

static unsigned digit_value(char c) {
    if (c >= '0' && c <= '9')
        return (unsigned)(c - '0');
    return (c | 32) >= 'a' && (c | 32) <= 'f' ? (unsigned)((c | 32) - 'a' + 10) : UINT_MAX;
}

size_t scan_integer(const char *chars, size_t length, Integer *integer) {
    const int64_t far = (int64_t)1 << 40;
    bool negative = length && chars[0] == '-';
    size_t next = negative || (length && chars[0] == '+');
    unsigned base = 10;
    if (length > next + 2 && chars[next] == '0' && (chars[next + 1] | 32) == 'x') {
        base = 16;
        next += 2;
    }
    size_t first = next;
    Integer sum = {0};
    for (unsigned digit; next < length && (digit = digit_value(chars[next])) < base; next++)
        sum = (Integer){MIN(sum.clamped * base + digit, far), sum.word * base + digit};
    *integer = negative ? (Integer){-sum.clamped, -sum.word} : sum;
    return next > first ? next : 0;
}

bool parse_integer(const char *string, int64_t *value) {
    const char *digits = string + (*string == '-' || *string == '+');
    if (!isdigit((unsigned char)*digits))
        return false;
    bool hex = digits[0] == '0' && (digits[1] == 'x' || digits[1] == 'X');
    char *end;
    errno = 0;
    long long parsed = strtoll(string, &end, hex ? 16 : 10);
    if (errno || *end)
        return false;
    *value = parsed;
    return true;
}

bool parse_bounded(const char *string, const char *setting, int64_t least, int64_t greatest,
                   int64_t *value, Error *error) {
    if (parse_integer(string, value) && *value >= least && *value <= greatest)
        return true;
    error_set(error, "%s needs a whole number from %" PRId64 " to %" PRId64 ", not '%s'", setting,
              least, greatest, string);
    return error_remedy(error, setting, NULL);
}
