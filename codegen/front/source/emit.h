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
} Lane;

// A word is the same in every lane.
typedef struct {
    Lane lanes[VLEN];
} Value;

typedef enum { CELL_FIXED, CELL_CHANGED, CELL_SAVED, CELL_AT_HOME } CellState;

typedef struct {
    Lane lane; // unless it is at home
    CellState state;
    Word home;     // or IR_NONE until one is needed
    uint8_t width; // VLEN for the first cell of a vec, 0 for its others, 1 for a word
} Cell;

typedef struct {
    Flow *flow;
    ARRAY(Cell) cells; // a stack: those of the variables in scope
    uint64_t work;     // cells visited, for the caller's limit
} Emitter;

// A place that jumps may lead to. All zeros is one that nothing jumps to yet.
typedef struct {
    bool is_used;
    Label label;
} Target;

Value value_splat(Lane lane);
Value value_number(uint32_t number);
// Whether every lane is the same known number.
bool value_is_number(const Value *value, uint32_t *number);

Value emit_binary(Emitter *emitter, Op op, Value a, Value b);
Value emit_select(Emitter *emitter, Value condition, Value then, Value otherwise);
// A word that holds the lane, and the first of VLEN adjacent ones that hold the value.
Word emit_word(Emitter *emitter, Lane lane);
Word emit_window(Emitter *emitter, const Value *value);
Value value_of_window(Word first);

// Pushes `count` cells of zeros, in elements of `width`, and returns the index of the first.
uint32_t cells_push(Emitter *emitter, uint32_t count, uint32_t width, bool can_change);
Lane cell_read(Emitter *emitter, uint32_t cell);
void cell_write(Emitter *emitter, uint32_t cell, Lane lane);

void emit_jump(Emitter *emitter, Target *target);
void emit_jump_if(Emitter *emitter, Word condition, Target *target);
// Places the target, if anything has jumped to it. `falls_in` is whether the code before it can run
// on; the result is whether the code after it can be reached.
bool emit_arrival(Emitter *emitter, const Target *target, bool falls_in);
// Places a target for the jumps that are still to come.
Target emit_loop_head(Emitter *emitter);

#endif
