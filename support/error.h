// Errors for people. A function that can fail returns false (or null) and fills its caller's Error,
// which owns no memory. The setters return false, so `return error_set(...)` ends a function.
#ifndef VLIW_SUPPORT_ERROR_H
#define VLIW_SUPPORT_ERROR_H

#include <stdbool.h>
#include <stddef.h>

#define PRINTF_LIKE(index) __attribute__((format(printf, index, (index) + 1)))

// A text file in memory. `text[size]` is zero.
typedef struct {
    const char *path;
    const char *text;
    size_t size;
} Source;

typedef struct {
    // "path:line:column: what is wrong", then the line and a caret if the error has a place.
    char message[4096];
} Error;

bool error_set(Error *error, const char *format, ...) PRINTF_LIKE(2);
// An error at byte `offset` of the source.
bool error_at(Error *error, const Source *source, size_t offset, const char *format, ...)
    PRINTF_LIKE(4);
// Puts context such as "entry 3: " in front of the message.
bool error_prefix(Error *error, const char *format, ...) PRINTF_LIKE(2);

#endif
