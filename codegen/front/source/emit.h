// The lowering's view of the IR: values whose lanes are known numbers or words that never change,
// and the cells of variables, which hold such values. It folds what is known, since unrolling and
// scratch indices need that, and leaves every other optimisation to the passes.
//
// In straight-line code a variable is only a name for its value. A cell that can change gets a word
// of its own, its home, where control flow forks or joins.
#ifndef VLIW_CODEGEN_FRONT_SOURCE_EMIT_H
#define VLIW_CODEGEN_FRONT_SOURCE_EMIT_H

#include "codegen/passes/flow/flow.h"

typedef struct {
    bool is_known;
    uint32_t at; // the number if it is known, or else the Word
} LaneValue;

// A word is the same in every lane.
typedef struct {
    LaneValue lanes[VLEN];
} LaneValues;

typedef enum { CELL_FIXED, CELL_CHANGED, CELL_SAVED } CellState;

typedef struct {
    LaneValue lane; // unless a jump or a label since `saved_at` has left it at home alone
    CellState state;
    uint32_t saved_at; // by the emitter's clock
    Word home;         // or IR_NONE until one is needed
    uint8_t width;     // VLEN for the first cell of a vec, 0 for its others, 1 for a word
} VariableCell;

typedef struct {
    Flow *flow;
    ARRAY(VariableCell) cells; // a stack: those of the variables in scope
    // What a jump must save, so that it costs nothing for the cells that have stayed as they were.
    ARRAY(uint32_t) changed;
    uint32_t clock, last_label; // the clock ticks at each label and each conditional jump
    uint64_t work;              // cells visited, for the caller's limit
} SourceEmitter;

// A place that jumps may lead to. All zeros is one that nothing jumps to yet.
typedef struct {
    bool is_used;
    Label label;
} JumpTarget;

LaneValues value_splat(LaneValue lane);
LaneValues value_number(uint32_t number);
// Whether every lane is the same known number.
bool value_is_number(const LaneValues *value, uint32_t *number);

LaneValues emit_binary(SourceEmitter *emitter, Op op, LaneValues a, LaneValues b);
LaneValues emit_select(SourceEmitter *emitter, LaneValues condition, LaneValues then,
                       LaneValues otherwise);
// A word that holds the lane, and the first of VLEN adjacent ones that hold the value.
Word emit_word(SourceEmitter *emitter, LaneValue lane);
Word emit_window(SourceEmitter *emitter, const LaneValues *value);
LaneValues value_of_window(Word first);

void emitter_free(SourceEmitter *emitter);

// Pushes `count` cells of zeros, in elements of `width`, and returns the index of the first.
uint32_t cells_push(SourceEmitter *emitter, uint32_t count, uint32_t width, bool can_change);
LaneValue cell_read(SourceEmitter *emitter, uint32_t cell);
void cell_write(SourceEmitter *emitter, uint32_t cell, LaneValue lane);

void emit_jump(SourceEmitter *emitter, JumpTarget *target);
void emit_jump_if(SourceEmitter *emitter, Word condition, JumpTarget *target);
// Places the target, if anything has jumped to it. `falls_in` is whether the code before it can run
// on; the result is whether the code after it can be reached.
bool emit_arrival(SourceEmitter *emitter, const JumpTarget *target, bool falls_in);
// Places a target for the jumps that are still to come.
JumpTarget emit_loop_head(SourceEmitter *emitter);

#endif
