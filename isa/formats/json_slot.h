// Reads one slot, `["op", ...]`, from JSON tokens. A slot that makes no sense is no error: it is
// kept, and faults if it is reached.
#ifndef VLIW_ISA_FORMATS_JSON_SLOT_H
#define VLIW_ISA_FORMATS_JSON_SLOT_H

#include "isa/formats/reader.h"
#include "support/json.h"

enum { MAX_NAME = 23, MAX_ITEMS = 6 + VLEN * 6 }; // enough for a vcompare

typedef struct {
    JsonKind kind;
    Integer integer;
    size_t length; // of a string, of which only the start is kept
    char name[MAX_NAME + 1];
} SlotItem;

typedef struct {
    ProgramReader *reader;
    Engine engine;
    // The tokens after the open slot's bracket, and where it lies in the source.
    SlotItem items[MAX_ITEMS + 1];
    size_t item_count, field_count, start, end;
} SlotParser;

// Takes a token of a slot, whose own brackets are at `depth` 0. True once the slot is complete.
bool slot_parser_take(SlotParser *parser, const JsonToken *token, unsigned depth);
Slot slot_parser_build(const SlotParser *parser);

void json_add_on_one_line(Text *text, const char *source, size_t start, size_t end);

#endif
