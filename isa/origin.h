// Where a slot came from, as reports say it: the user's own line, and the slot's tags.
//
// A program may come from several files. Their texts stand one after another in its `source`, and
// an origin counts lines through all of them, so that it needs only a number to name a place.
#ifndef VLIW_ISA_ORIGIN_H
#define VLIW_ISA_ORIGIN_H

#include "isa/program.h"
#include "support/json.h"

// Adds a file's text to the program's source. Returns what to add to a line number in that file to
// get an origin's line: 0 for the first file.
uint32_t program_add_source(Program *program, const char *path, const char *text);
// For a program whose origins were taken from another's. It must have no source of its own.
void program_copy_source(Program *program, const Program *from);

typedef struct {
    const char *path; // null if the program does not know its source
    uint32_t number;  // within that file
    const char *text; // without its indent, and not terminated
    int length;
} SourceLine;

// `line` is an origin's line or caller, and not 0.
SourceLine program_line(const Program *program, uint32_t line);

// "walk.py:87", or "line 87".
void line_format(Text *text, const Program *program, uint32_t line);
// `walk.py:87 from walk.py:120, group 3, round 2, hash`, with what is unknown left out.
void origin_format(Text *text, const Program *program, Origin origin);
// That, and below it the text of the line. Each part follows a line break and the indent, so
// nothing is added for an unknown origin.
void origin_format_block(Text *text, const Program *program, Origin origin, const char *indent);

// These add members to an open object, and leave out what is unknown.
void line_print_json(Json *json, const Program *program, uint32_t line); // file, line and code
// Those, `caller` as an object of the same, and group, round and purpose.
void origin_print_json(Json *json, const Program *program, Origin origin);

#endif
