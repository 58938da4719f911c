#include "codegen/passes/remarks.h"

#include <stdarg.h>
#include <stdio.h>

// A loop in a function that is inlined a thousand times would otherwise drown the rest.
enum { MAX_REMARKS = 200 };

Remark *remark_add(Remarks *remarks, uint32_t line, const char *pass, const char *format, ...) {
    if (!remarks || remarks->count == MAX_REMARKS)
        return NULL;
    Remark remark = {.line = line, .pass = pass};
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(remark.message, sizeof remark.message, format, arguments);
    va_end(arguments);
    ARRAY_EACH (const Remark, other, *remarks)
        if (other->line == line && !strcmp(other->pass, pass) &&
            !strcmp(other->message, remark.message))
            return NULL;
    ARRAY_PUSH(*remarks, remark);
    return &ARRAY_LAST(*remarks);
}

void remarks_format(Text *text, const Remarks *remarks, const char *path) {
    ARRAY_EACH (const Remark, remark, *remarks) {
        text_add(text, path);
        if (remark->line)
            text_printf(text, ":%u", remark->line);
        text_printf(text, ": %s: %s\n", remark->pass, remark->message);
    }
}
