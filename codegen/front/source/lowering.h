// What the parts of the lowering share.
#ifndef VLIW_CODEGEN_FRONT_SOURCE_LOWERING_H
#define VLIW_CODEGEN_FRONT_SOURCE_LOWERING_H

#include "codegen/front/source/emit.h"
#include "language/interpret.h"

// A variable, or a part of one.
typedef struct {
    bool in_memory;
    Extent extent;
    uint32_t start;    // an address or a cell, as far as it is known
    LaneValues offset; // what run-time indices add to that, lane by lane
    MemoryRange range; // all that it can reach
    uint32_t lanes;    // how many lanes it has, once it is no longer an array
    bool is_slice;     // they are adjacent words
} Location;

// Where break, continue and return lead.
typedef struct LoopExits LoopExits;
struct LoopExits {
    JumpTarget after_loop, next_iteration;
    const Stmt *loop;
    LoopExits *outer;
};

typedef struct {
    JumpTarget end;
    uint32_t result, width; // its cells
} CallExit;

typedef struct {
    Escape escape;
    const Module *module;
    SourceEmitter emitter;
    Location *locations; // by variable; without recursion, one each is enough
    LoopExits *loop;
    CallExit *call;
    const Stmt *outermost_unroll; // or null
    uint32_t unrolls, calls;      // that are open
    bool in_stage;
    Interpreter *interpreter; // for const functions
    // By the counter of a `for`: it is to be written out, since an index into scratch needs that.
    bool *is_written_out;
    bool should_retry; // after an escape: one more loop has been marked so
} SourceLowering;

// lower_expression.c
LaneValues lower_value(SourceLowering *self, const Expr *expr);
uint32_t lower_constant(SourceLowering *self, const Expr *expr);
// Counts a step against the limits, and gives the operations that follow this line.
void lower_step(SourceLowering *self, Place place);

// lower_branch.c
// Jumps to the target where the condition's truth equals `sense`. Returns true if the code that it
// ends in is certain to go there too; that last jump is left to the caller, who may not need it.
bool lower_branch(SourceLowering *self, const Expr *condition, bool sense, JumpTarget *target);

// lower_access.c
Location location_in_memory(const Variable *array);
// Pushes the cells of a local variable.
Location lower_variable(SourceLowering *self, const Variable *variable);
Location lower_location(SourceLowering *self, const Expr *access);
LaneValues lower_read(SourceLowering *self, const Location *location);
void lower_write(SourceLowering *self, const Location *location, LaneValues value);
// For `width` cells that hold a word (1) or a vec (VLEN).
LaneValues read_element(SourceLowering *self, uint32_t cell, uint32_t width);
void write_element(SourceLowering *self, uint32_t cell, uint32_t width, LaneValues value);

// lower_statement.c
void lower_declaration(SourceLowering *self, const Variable *variable);
LaneValues lower_call(SourceLowering *self, const Function *function, ExprList arguments);

static inline uint32_t type_width(Type type) {
    return type == TYPE_VEC ? VLEN : 1;
}

#endif
