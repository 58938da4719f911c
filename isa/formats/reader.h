// What the JSON and assembly readers share: limits, and the rules for operands as files spell them.
#ifndef VLIW_ISA_FORMATS_READER_H
#define VLIW_ISA_FORMATS_READER_H

#include "isa/program.h"

enum { MAX_STRINGS = 1 << 20 };

typedef struct {
    Program *program;
    const Source *source;
    const Machine *machine;
    Error *error;
    bool wrapped; // the open bundle has a slot with a negative scratch address
} Reader;

// `offset` is where an error about a limit points.
bool reader_check_limit(const Reader *reader, size_t offset, size_t count, size_t limit,
                        const char *things);
bool reader_open_bundle(Reader *reader, size_t offset);
bool reader_add_slot(Reader *reader, Slot slot, Origin origin, size_t offset);
void reader_close_bundle(Reader *reader);

// Sets an operand from a number of any size. False if it is an address that no machine has.
bool slot_set_operand(Slot *slot, unsigned index, Integer number);
Slot slot_invalid(Program *program, Engine engine, const char *json, const char *reason);

// Reads one slot in its JSON form at `*offset`, and moves past it.
bool reader_json_slot(Reader *reader, Engine engine, size_t *offset, Slot *slot);

#endif
