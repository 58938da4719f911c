// The spelling of names, on which the assembly reader and writer must agree.
#ifndef VLIW_ISA_FORMATS_ASSEMBLY_H
#define VLIW_ISA_FORMATS_ASSEMBLY_H

#include <ctype.h>
#include <stdbool.h>
#include <string.h>

static inline bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

static inline bool continues_name(char c) {
    return is_digit(c) || ((c | 32) >= 'a' && (c | 32) <= 'z') || c == '_' || c == '.' || c & 0x80;
}

// The length of the name that starts here, or 0. Bytes above ASCII count as letters.
static inline size_t name_length(const char *text) {
    size_t length = 0;
    if (is_digit(*text) || *text == '.')
        return 0;
    while (continues_name(text[length]))
        length++;
    return length;
}

// Whether the name that starts here is a letter and digits, such as s12.
static inline bool name_is_numbered(const char *text, char letter) {
    if ((*text | 32) != letter)
        return false;
    size_t length = 1;
    while (is_digit(text[length]))
        length++;
    return length > 1 && !continues_name(text[length]);
}

#endif
