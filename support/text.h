// A growable string. All zeros is the empty one.
#ifndef VLIW_SUPPORT_TEXT_H
#define VLIW_SUPPORT_TEXT_H

#include "support/error.h"

#include <stdarg.h>
#include <stdint.h>
#include <string.h>

typedef struct {
    char *chars; // zero-terminated, or null while nothing has been added
    size_t length, capacity;
} Text;

void text_reserve(Text *text, size_t count); // room for that many more bytes

// Lengthens the text and returns the new part, for the caller to fill.
static inline char *text_extend(Text *text, size_t count) {
    if (text->length + count >= text->capacity)
        text_reserve(text, count);
    char *added = text->chars + text->length;
    text->length += count;
    added[count] = '\0';
    return added;
}

// These are inline so that a literal is copied with no call.
static inline void text_add_bytes(Text *text, const void *bytes, size_t count) {
    if (count)
        memcpy(text_extend(text, count), bytes, count);
}

static inline void text_add(Text *text, const char *string) {
    text_add_bytes(text, string, strlen(string));
}

static inline void text_add_char(Text *text, char c) {
    *text_extend(text, 1) = c;
}

void text_add_integer(Text *text, int64_t value); // much faster than text_printf
void text_add_repeated(Text *text, const char *string, size_t times);
void text_printf(Text *text, const char *format, ...) PRINTF_LIKE(2);
void text_vprintf(Text *text, const char *format, va_list arguments)
    __attribute__((format(printf, 2, 0)));
const char *text_string(const Text *text); // never null
void text_truncate(Text *text, size_t length);
void text_free(Text *text);

// Whether `length` bytes spell the string. Quicker than the C library for short names.
static inline bool chars_equal(const char *chars, size_t length, const char *string) {
    for (size_t i = 0; i < length; i++)
        if (!string[i] || string[i] != chars[i])
            return false;
    return !string[length];
}

// 147734 as "147,734", for use as `grouped(n).chars` within one expression.
typedef struct {
    char chars[28];
} Grouped;
Grouped grouped(uint64_t value);

// The ending of a noun that follows a count.
static inline const char *plural(uint64_t count) {
    return count == 1 ? "" : "s";
}

// An integer of any size.
typedef struct {
    int64_t clamped; // the value, held within plus or minus 2^40
    uint32_t word;   // the value modulo 2^32
} Integer;

// Reads a decimal or 0x number with an optional sign, and returns how many bytes it took, or 0.
size_t scan_integer(const char *chars, size_t length, Integer *integer);

// The whole of `string` as a decimal or 0x number, with an optional sign.
bool parse_integer(const char *string, int64_t *value);
// The same for the value of a named setting, which must lie in a range.
bool parse_bounded(const char *string, const char *setting, int64_t least, int64_t greatest,
                   int64_t *value, Error *error);

#endif
