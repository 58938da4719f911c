// What the compiler has to say about its own work: how fast each loop became, and what it left out
// and why. They are data, for whoever asked for the compile to print.
#ifndef VLIW_CODEGEN_PASSES_REMARKS_H
#define VLIW_CODEGEN_PASSES_REMARKS_H

#include "support/memory.h"
#include "support/text.h"

typedef struct {
    uint32_t line;    // of the source, or 0 if it has none
    const char *pass; // a pass's name, or "loop" for a loop's own figures
    char message[200];
    // Of a loop that runs on the machine, for each iteration of the source's; otherwise 0.
    double cycles, bound;
} Remark;
typedef ARRAY(Remark) Remarks;

// Does nothing, and returns null, if `remarks` is null or holds the same remark already.
Remark *remark_add(Remarks *remarks, uint32_t line, const char *pass, const char *format, ...)
    PRINTF_LIKE(4);

// One a line, as "kernel.vk:12: loop: ...". `path` names the source.
void remarks_format(Text *text, const Remarks *remarks, const char *path);

#endif
