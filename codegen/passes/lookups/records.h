// What the records pass decides (records_choose.c), for it to build (records.c).
//
// A digit is a term of an address that has only a few values, such as the bit that picks a child.
// A record holds, for one value of its key's digits, every word that some gathers can then read.
#ifndef VLIW_CODEGEN_PASSES_LOOKUPS_RECORDS_H
#define VLIW_CODEGEN_PASSES_LOOKUPS_RECORDS_H

#include "codegen/passes/borrow.h"
#include "codegen/passes/lookups/linear.h"
#include "codegen/passes/plan.h"

enum { MAX_PICKING_DIGITS = MAX_RECORD_STEPS - 1 };

// It holds `mask ^ memory[address + the sum of each key digit times its step]`.
typedef struct {
    uint32_t address, mask;
    uint32_t steps[MAX_TERMS];
} RecordField;

// Records lie in the order of their keys, whose first digit is the most significant. Unused
// entries are zero, so that equal layouts have equal bytes.
typedef struct {
    uint32_t digit_count, field_count;
    uint32_t radices[MAX_TERMS];
    RecordField fields[VLEN];
} RecordLayout;

typedef struct {
    RecordLayout layout;
    uint32_t words;
    uint32_t loads_saved;
    bool is_built;
    MemoryRange range; // borrowed for it
} RecordTable;

// A gather that a record serves.
typedef struct {
    DagId pack;
    DagId value;                      // what it replaces: the pack, or that xor a constant
    DagId digits[MAX_PICKING_DIGITS]; // beyond the key, oldest first
    unsigned digit_count;
    uint8_t places[VLEN]; // in the window, by the digits' values; the oldest varies fastest
} RecordReader;

// The eight windows that one vector of walkers loads.
typedef struct {
    uint32_t table;     // IR_NONE if the words are close enough together where they lie
    LinearForm address; // of each window, from the start of the table if there is one
    MemoryRange memory;
    RecordReader readers[VLEN];
    unsigned reader_count;
} RecordLoad;

typedef struct {
    ARRAY(RecordTable) tables;
    ARRAY(RecordLoad) loads;
    Lender lender;
} RecordChoice;

// As far as the graph's plan and its memory allow.
RecordChoice records_choose(const Dag *dag);
void record_choice_free(RecordChoice *choice);

// Leaves what a loop does once its tables are built elsewhere. The graph is then only for counting.
void drop_table_stores(Dag *dag);

// How many values a term has, or 0 if that is more than memory has words.
static inline uint32_t digit_radix(const Dag *dag, DagId id) {
    uint32_t span = node_at(dag, id)->range.span;
    return span < MAX_MEMORY_WORDS ? span + 1 : 0;
}

#endif
