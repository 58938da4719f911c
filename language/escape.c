#include "language/escape.h"

#include "isa/machine.h"
#include "support/text.h"

#include <stdarg.h>
#include <stdio.h>

bool escape_try(Escape *escape, Error *error, void (*work)(void *context), void *context) {
    escape->error = error;
    if (setjmp(escape->exit))
        return false;
    work(context);
    return true;
}

void escape_at(Escape *escape, Place place, const char *format, ...) {
    char message[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    error_at(escape->error, place.source, place.offset, "%s", message);
    longjmp(escape->exit, 1);
}

Extent require_extent(Escape *escape, const Variable *variable, const uint32_t *sizes,
                      size_t used) {
    Extent extent = {.rank = variable->sizes.count};
    for (uint32_t i = 0; i < extent.rank; i++) {
        if (!sizes[i])
            escape_at(escape, variable->sizes.items[i]->place, "'%s' would have a size of 0",
                      variable->name);
        extent.sizes[i] = sizes[i];
    }
    uint32_t elements = extent_words(&extent, 0);
    const Expr *initial = variable->initial;
    if (initial && initial->type == TYPE_ARRAY && initial->operands.count > elements)
        escape_at(escape, initial->operands.items[elements]->place,
                  "too many values: '%s' holds %u", variable->name, elements);
    if (variable->type == TYPE_VEC)
        extent.sizes[extent.rank++] = VLEN;
    bool in_memory = variable_in_memory(variable);
    uint32_t limit = in_memory ? MAX_MEMORY_WORDS : MAX_LOCAL_WORDS;
    if (extent_words(&extent, 0) > limit - MIN(used, limit))
        escape_at(escape, variable->place, "'%s' is too large: the limit for %s is %s words in all",
                  variable->name, in_memory ? "memory" : "variables", grouped(limit).chars);
    return extent;
}

void require_index(Escape *escape, const Expr *access, uint32_t operand, uint32_t index,
                   uint32_t count, uint32_t size) {
    if (index < size && count <= size - index)
        return;
    Place place = access->operands.items[operand]->place;
    const char *name = access->variable->name;
    if (count > 1)
        escape_at(escape, place, "%u words from index %u run past the end of '%s', which has %u",
                  count, index, name, size);
    escape_at(escape, place, "index %u is past the end of '%s', which has %u", index, name, size);
}

void require_range(Escape *escape, const Expr *expr, const char *what, uint32_t value,
                   uint32_t lowest, uint32_t highest) {
    if (value < lowest || value > highest)
        escape_at(escape, expr->place, "%s must be from %u to %u, not %u", what, lowest, highest,
                  value);
}
