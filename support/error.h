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

typedef enum {
    ERROR_INVALID,     // the input or the request makes no sense
    ERROR_FILE,        // a file cannot be read or written, or a program cannot be started
    ERROR_PROTECTED,   // writing would replace a file that must not be lost
    ERROR_LIMIT,       // the input is past a stated limit
    ERROR_NO_FIT,      // the work needs more scratch than there is
    ERROR_BUILDER,     // the user's own code failed
    ERROR_TIMEOUT,     // or did not finish
    ERROR_WRONG,       // a program faults or gives a wrong result, so the job cannot go on
    ERROR_MEMORY,      // this computer ran out of it
    ERROR_INTERRUPTED, // the caller asked for a stop
    ERROR_INTERNAL,    // a bug of ours
} ErrorKind;

typedef struct {
    ErrorKind kind;
    // "path:line:column: what is wrong", then the line and a caret if the error has a place.
    char message[4096];
    char path[512];        // empty if it has no place
    unsigned line, column; // from 1; 0 if it has none
    // A setting that would lift the error, or null, and how: "timeout", "allows it longer". Each
    // interface spells a setting its own way. With no remedy, the setting's own value is at
    // fault, and the message opens with its name.
    const char *setting, *remedy;
} Error;

bool error_raise(Error *error, ErrorKind kind, const char *format, ...) PRINTF_LIKE(3);
// Of the kind ERROR_INVALID.
#define error_set(error, ...) error_raise(error, ERROR_INVALID, __VA_ARGS__)
// The same, at byte `offset` of the source.
bool error_at(Error *error, const Source *source, size_t offset, const char *format, ...)
    PRINTF_LIKE(4);

// These add to an error that has been set.

// Puts context such as "entry 3: " in front of the message.
bool error_prefix(Error *error, const char *format, ...) PRINTF_LIKE(2);
bool error_kind(Error *error, ErrorKind kind);
// Neither string is copied.
bool error_remedy(Error *error, const char *setting, const char *remedy);
// Says that the error is in the value of this setting, and opens the message with its name.
bool error_in_setting(Error *error, const char *setting);

#endif
