// The three graphs of a pipelined loop. The prologue starts the first iterations, the kernel is the
// new loop, and the epilogue finishes the iterations that are under way.
//
// A value that one turn of the kernel makes and the next uses has a variable. So has each value
// that steps, for each iteration that the kernel needs it in, so that no access waits for its
// address.
#ifndef VLIW_CODEGEN_PASSES_LOOPS_SECTIONS_H
#define VLIW_CODEGEN_PASSES_LOOPS_SECTIONS_H

#include "codegen/passes/loops/modulo.h"

// A node's value, for an iteration counted from the first that a turn of the kernel starts.
typedef struct {
    DagId node;
    int32_t iteration;
    VariableId variable;
    bool is_read_by_kernel;
} HeldValue;

typedef struct {
    const LoopBody *body;
    const ModuloSchedule *schedule;
    ARRAY(HeldValue) held;
    VariableId counter; // of the kernel's turns
    Dag kernel;
} PipelineSections;

// An epilogue that also starts and finishes `extra` iterations more. Its code must be new.
typedef struct {
    Stitcher code;
    uint32_t extra;
} Epilogue;

// Builds the kernel, and writes the epilogues.
PipelineSections sections_build(CfgId loop, const LoopBody *body, const ModuloSchedule *schedule,
                                Epilogue *epilogues, size_t epilogue_count);
// Writes the prologue for that many turns. It leaves the loop's counters as the last turn would.
void sections_write_prologue(const PipelineSections *sections, Stitcher *code, DagId turns);
void sections_free(PipelineSections *sections);

#endif
