// The state of a symbolic run of a source, which source.c and source_expression.c share.
#ifndef VLIW_JUDGE_PROOF_FOLLOWER_H
#define VLIW_JUDGE_PROOF_FOLLOWER_H

#include "judge/proof/symbolic.h"
#include "language/module.h"

enum { STEP_UNITS = 4 };

// A word is the same in every lane.
typedef struct {
    LazyWord lanes[VLEN];
} Lanes;

// Where a variable's cells start, which for a row of an array may depend on the input.
typedef struct {
    LazyWord start;
    Extent extent;
    uint32_t first, last; // of all the cells that it may have
} Cells;

// Paths that have left early, and wait for the rest.
typedef struct Parked Parked;
struct Parked {
    RunPath *path;
    Parked *next;
};

typedef struct {
    Parked *broken, *continued, *returned;
    uint32_t result; // the cells for what the function returns
} Exits;

typedef struct {
    Symbolic *symbolic;
    Terms *terms;
    RunPath *path; // null where no input comes
    Place *place;
    Cells *bindings; // by variable
    uint32_t next_cell;
    Exits exits;
} Follower;

static inline ProofWork *work_of(const Follower *self) {
    return self->terms->forms->work;
}

static inline LazyWord constant(const Follower *self, uint32_t value) {
    return form_constant(self->terms->forms, value);
}

static inline Lanes splat(LazyWord word) {
    Lanes lanes;
    for (uint32_t i = 0; i < VLEN; i++)
        lanes.lanes[i] = word;
    return lanes;
}

static inline uint32_t lane_count(Type type) {
    return type == TYPE_VEC ? VLEN : 1;
}

uint32_t follower_take_cells(Follower *self, uint32_t count);
void follower_put(Follower *self, uint32_t cell, Lanes value, uint32_t count);
Lanes follower_get(const Follower *self, uint32_t cell, uint32_t count);
void follower_park(Follower *self, Parked **list);
// Merges the parked paths with the present one.
void follower_rejoin(Follower *self, Parked *list);
// Goes on where the condition holds, and returns the path where it does not. Either may be null.
RunPath *follower_split(Follower *self, LazyWord condition);
Lanes follow_call(Follower *self, const Expr *expr);

uint32_t follow_number(Follower *self, const Expr *expr, uint32_t lowest, uint32_t highest);
// The cell that the indices lead to, in each of `count` lanes. `length` cells must fit there.
Lanes follow_indices(Follower *self, const Expr *access, const Cells *cells, uint32_t count,
                     uint32_t length);
Lanes follow_expression(Follower *self, const Expr *expr);
void follow_assignment(Follower *self, const Stmt *stmt);

#endif
