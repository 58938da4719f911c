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

// The eight digits of a number below 10^8, the first in the lowest byte. Each step splits every
// field of the word at once, dividing by a multiplication and a shift.
static uint64_t eight_digits(uint64_t value) {
    uint64_t fours = value / 10000 | value % 10000 << 32;
    uint64_t hundreds = fours * 10486 >> 20 & 0x0000007F0000007F;
    uint64_t twos = hundreds | (fours - 100 * hundreds) << 16;
    uint64_t tens = twos * 103 >> 10 & 0x000F000F000F000F;
    return tens | (twos - 10 * tens) << 8;
}

// With no loop over the digits, whose number a processor cannot predict. The value is not 0.
static void add_digits(Text *text, uint64_t value) {
    const uint64_t eight_places = 100000000;
    bool is_long = value >= eight_places;
    if (is_long)
        add_digits(text, value / eight_places);
    uint64_t digits = eight_digits(is_long ? value % eight_places : value);
    size_t zeros = is_long ? 0 : (size_t)__builtin_ctzll(digits) / 8;
    digits = (digits | 0x3030303030303030) >> 8 * zeros;
    if (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__)
        digits = __builtin_bswap64(digits);
    text_add_bytes(text, &digits, sizeof digits);
    text->length -= zeros;
}

void text_add_integer(Text *text, int64_t value) {
    if (value >= 0 && value < 10) {
        text_add_char(text, (char)('0' + value));
        return;
    }
    if (value < 0)
        text_add_char(text, '-');
    add_digits(text, value < 0 ? -(uint64_t)value : (uint64_t)value);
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

static unsigned digit_value(char c, unsigned base) {
    if (base == 10 || (c >= '0' && c <= '9'))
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
    for (unsigned digit; next < length && (digit = digit_value(chars[next], base)) < base; next++)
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
