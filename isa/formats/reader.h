// What the JSON and assembly readers share: limits, and the rules for operands as files spell them.
#ifndef VLIW_ISA_FORMATS_READER_H
#define VLIW_ISA_FORMATS_READER_H

#include "isa/program.h"

enum { MAX_STRINGS = 1 << 20, MAX_COMMENT_LINES = 1000 };

// What a program says of itself, as the .shape and .contract lines of assembly. Every format holds
// these same lines: JSON has each as a debug slot of its first bundle, ["vliw", LINE].
#define DIRECTIVE_MARK "vliw"
enum { MAX_DIRECTIVE_BYTES = 80 };
typedef struct {
    unsigned count;
    char lines[2][MAX_DIRECTIVE_BYTES];
} Directives;

Directives program_directives(const Program *program);
// False, with nothing changed, if the line is no such directive.
bool program_apply_directive(Program *program, const char *line);

typedef struct {
    Program *program;
    const Source *source;
    const Machine *machine;
    Error *error;
    bool wrapped; // the open bundle has a slot with a negative scratch address
} ProgramReader;

// `offset` is where an error about a limit points.
bool reader_check_limit(const ProgramReader *reader, size_t offset, size_t count, size_t limit,
                        const char *things);
bool reader_open_bundle(ProgramReader *reader, size_t offset);
bool reader_add_slot(ProgramReader *reader, Slot slot, Origin origin, size_t offset);
void reader_close_bundle(ProgramReader *reader);

// Sets an operand from a number of any size. False if it is an address that no machine has.
bool slot_set_operand(Slot *slot, unsigned index, Integer number);
Slot slot_invalid(Program *program, Engine engine, const char *json, const char *reason);

bool program_parse_strict_json(Program *program, const Source *source, const Machine *machine,
                               Error *error);
// Adds the bundles of a source that is a JSON list, and keeps them whatever is wrong with them.
bool reader_json_bundles(ProgramReader *reader);
// Reads one slot in its JSON form at `*offset`, and moves past it.
bool reader_json_slot(ProgramReader *reader, Engine engine, size_t *offset, Slot *slot);

#endif
