// The parser, the interpreter and the lowering all recurse over a source and stop at its first
// error. They leave through an Escape, and keep what they allocate where their entry point frees
// it. The rules that need values to check are here too, so that all three word them alike.
#ifndef VLIW_LANGUAGE_ESCAPE_H
#define VLIW_LANGUAGE_ESCAPE_H

#include "language/module.h"

#include <setjmp.h>

typedef struct {
    jmp_buf exit;
    Error *error;
} Escape;

// Calls `work`, and returns false if it escapes.
bool escape_try(Escape *escape, Error *error, void (*work)(void *context), void *context);
_Noreturn void escape_at(Escape *escape, Place place, const char *format, ...) PRINTF_LIKE(3);

// The extent of a variable whose sizes have these values, if it fits beside `used` words.
Extent require_extent(Escape *escape, const Variable *variable, const uint32_t *sizes, size_t used);
// `count` words from `index` on must lie within `size`, for that operand of an access.
void require_index(Escape *escape, const Expr *access, uint32_t operand, uint32_t index,
                   uint32_t count, uint32_t size);
void require_range(Escape *escape, const Expr *expr, const char *what, uint32_t value,
                   uint32_t lowest, uint32_t highest);

#endif
