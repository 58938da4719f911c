// The tokens that dumps of graphs and of IR share. Each function first skips blanks.
#ifndef VLIW_CODEGEN_IR_DUMP_READER_H
#define VLIW_CODEGEN_IR_DUMP_READER_H

#include "codegen/ir/ir.h"

typedef struct {
    const Source *source;
    const char *at;
    Error *error;
} DumpReader;

enum { MAX_DUMP_NAME = 1 << 24 }; // the number in a value's or a block's name

// Sets the error, at the reader's place.
bool dump_fail(const DumpReader *reader, const char *message);

// Moves past the token, if it is there.
bool dump_accept(DumpReader *reader, const char *token);
bool dump_expect(DumpReader *reader, const char *token);
// The length of what stands here, up to a blank.
size_t dump_word(DumpReader *reader);
bool dump_number(DumpReader *reader, uint32_t *number);
bool dump_name_number(DumpReader *reader, uint32_t *number);
// number ".." number
bool dump_span(DumpReader *reader, uint32_t *first, uint32_t *last);
// ["memory=" span]
bool dump_memory(DumpReader *reader, MemoryRange *memory);

// Calls `read_line` for each line that has more than a comment, up to the first failure.
bool dump_read_lines(DumpReader *reader, bool (*read_line)(void *context), void *context);

#endif
