// A block of iterations that all keep to a loop's path: the test of whether the coming ones will,
// and their work, which then needs no branch.
#ifndef VLIW_CODEGEN_PASSES_LOOPS_LOOKAHEAD_H
#define VLIW_CODEGEN_PASSES_LOOPS_LOOKAHEAD_H

#include "codegen/passes/loops/path.h"
#include "codegen/passes/loops/wide_body.h"

// The loads of the test whose addresses step together. They go through a variable of their own,
// which is kept within memory.
typedef struct {
    DagId address;       // of the first, in the path's graph
    int32_t lowest, end; // of the words that they read, from that
    VariableId cursor;
} LoadStream;

typedef struct {
    const LoopPath *path;
    LoopBody body;
    ARRAY(LoadStream) streams;
    VariableId any, all; // of the conditions that must be zero, and of those that must be one
    WideBody test, work; // for `unit` iterations
    bool gathers;        // the test does
    uint32_t unit;
    uint32_t most; // iterations that one test can cover
} Lookahead;

// False, with nothing to free, if the conditions cannot be known before the work is done.
bool lookahead_start(Compilation *compilation, const LoopPath *path, Lookahead *self);
void lookahead_free(Lookahead *self);

// Returns a node that is zero only if that many iterations, a multiple of the unit, will keep to
// the path. It changes nothing and cannot fault.
DagId lookahead_write_test(const Lookahead *self, Stitcher *code, uint32_t iterations);
void lookahead_write_work(const Lookahead *self, Stitcher *code, uint32_t iterations);

#endif
