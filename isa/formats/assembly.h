// The spelling of names, on which the assembly reader and writer must agree.
#ifndef VLIW_ISA_FORMATS_ASSEMBLY_H
#define VLIW_ISA_FORMATS_ASSEMBLY_H

#include <ctype.h>
#include <stdbool.h>
#include <string.h>

// The length of the name that starts here, or 0. Bytes above ASCII count as letters.
static inline size_t name_length(const char *text) {
    const unsigned char *c = (const unsigned char *)text;
    if (isdigit(*c) || *c == '.')
        return 0;
    while (isalnum(*c) || *c == '_' || *c == '.' || *c >= 0x80)
        c++;
    return (size_t)((const char *)c - text);
}

// Whether a name is one letter and a number, as are the address s17 and the tag g3.
static inline bool name_is_numbered(const char *name, char letter) {
    return tolower((unsigned char)name[0]) == letter && name[1] &&
           !name[1 + strspn(name + 1, "0123456789")];
}

#endif
