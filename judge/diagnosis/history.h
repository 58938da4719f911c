// What every part of an inquiry needs to know of the run, worked out once.
#ifndef VLIW_JUDGE_DIAGNOSIS_HISTORY_H
#define VLIW_JUDGE_DIAGNOSIS_HISTORY_H

#include "judge/diagnosis/diagnosis.h"

// The arrays are by value, unless they say otherwise.
typedef struct {
    const Diagnosis *diagnosis;
    const Recording *recording;
    const Program *program;
    const Value *values;
    const Event *events;
    ValueId *earlier, *later; // in the same word, or NO_VALUE
    bool *is_constant;        // it owes nothing to the input
    bool *is_cleared;         // a right word of the result was made from it
    EventId *first_run;       // by slot, or NO_EVENT
    uint8_t *varying;         // by slot, bit i: in some run, operand i owes something to the input
    bool has_lines;           // that stand for many slots, as an assembly file's own do not
    bool has_jumps;           // that ran
    bool is_lone_slip;        // too little is wrong for all the slots of a line to be
    Walks walks;              // all zeros unless the diagnosis follows walkers
} History;

History history_make(const Diagnosis *diagnosis);
void history_free(History *history);

// Inputs are counted from the first operand that is read.
static inline uint32_t operand_index(Op op, uint32_t input) {
    return input + role_writes(op_table[op].roles[0]);
}

static inline bool op_sets_constant(Op op) {
    return op == OP_CONST || op == OP_VBROADCAST;
}

// With no line unless the history has them.
static inline Origin history_origin(const History *history, uint32_t slot) {
    return history->has_lines ? program_origin(history->program, slot) : NO_ORIGIN;
}

// Null for a value that was there at the start.
static inline const Event *history_maker(const History *history, ValueId value) {
    EventId id = history->values[value].producer;
    return id == NO_EVENT ? NULL : &history->events[id];
}

// The first word of memory that a load or a store went to.
static inline uint32_t history_address(const History *history, const Event *event) {
    return history->values[event_reads(history->recording, event)[0]].word;
}

// For a slot that ran.
static inline const Event *history_first_run(const History *history, uint32_t slot) {
    return &history->events[history->first_run[slot]];
}

// In a loop, a word that is written twice may be a counter, and has no one value to be wrong.
static inline bool history_is_counter(const History *history, ValueId value) {
    return history->has_jumps &&
           (history->earlier[value] != NO_VALUE || history->later[value] != NO_VALUE);
}

// Whether one call of one line made both slots, with one operation; or they are the same.
bool history_are_alike(const History *history, uint32_t slot, uint32_t other);
// For a slot that a helper made for one of its callers, such as a constant: the same origin with
// that caller as its line. `asked` is how many slots that line has from there.
Origin history_asker(const History *history, uint32_t slot, uint32_t *asked);
enum { MAX_LISTED_CONSTANTS = 8 }; // by one line; more come from a loop
// The line of that origin, or 0 if it asked for more.
uint32_t history_asking_line(const History *history, uint32_t slot);
#define NO_NODE UINT32_MAX
// The node of the tree that holds a word, or NO_NODE.
uint32_t history_node_of(const History *history, uint32_t word);
// Of the values that one was made from, the last to be made; or NO_VALUE.
ValueId history_latest_cause(const History *history, ValueId value);
// What a word of memory held at the start of a cycle.
uint32_t history_memory_at(const History *history, uint32_t address, uint32_t cycle);

// A scratch word by its name, or a word of memory.
void history_format_place(Text *text, const History *history, ValueId value);
// "sum has only 1 word"
void history_format_size(Text *text, const History *history, const ScratchName *name);
// "pc 3, valu slot 1"
void history_format_slot(Text *text, const History *history, EventId id);
// Small numbers in decimal, and others in hexadecimal.
void word_format(Text *text, uint32_t word);

#endif
