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

// The four digits of a number below 10,000, the first in the lowest byte. The second step splits
// both halves of the word at once, dividing by a multiplication and a shift.
static uint32_t four_digits(uint32_t value) {
    uint32_t twos = value / 100 | value % 100 << 16;
    uint32_t tens = twos * 103 >> 10 & 0x000F000F;
    return tens | (twos - 10 * tens) << 8;
}

// With no loop over the digits, whose number a processor cannot predict.
static inline void add_four_digits(Text *text, uint32_t value, bool is_leading) {
    uint32_t digits = four_digits(value);
    unsigned zeros = is_leading ? (unsigned)__builtin_ctz(digits | 1U << 24) / 8 : 0;
    digits = (digits | 0x30303030) >> 8 * zeros;
    if (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__)
        digits = __builtin_bswap32(digits);
    text_add_bytes(text, &digits, sizeof digits);
    text->length -= zeros;
}

enum { FOUR_PLACES = 10000 };

static void add_digits(Text *text, uint64_t value) {
    if (value >= FOUR_PLACES)
        add_digits(text, value / FOUR_PLACES);
    add_four_digits(text, value % FOUR_PLACES, value < FOUR_PLACES);
}

void text_add_integer(Text *text, int64_t value) {
    if (value >= 0 && value < FOUR_PLACES) {
        add_four_digits(text, (uint32_t)value, true);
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
    // Nearly every number in a program is a few decimal digits and nothing else.
    enum { SAFE_DIGITS = 9 };
    uint32_t plain = 0;
    size_t digits = 0;
    while (digits < MIN(length, SAFE_DIGITS) && digit_value(chars[digits], 10) < 10)
        plain = 10 * plain + digit_value(chars[digits++], 10);
    if (digits && (digits == length || chars[digits] < '0')) {
        *integer = (Integer){plain, plain};
        return digits;
    }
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
