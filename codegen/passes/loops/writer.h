// Writing the regions that take a loop's place, one after another, as one would write assembly.
#ifndef VLIW_CODEGEN_PASSES_LOOPS_WRITER_H
#define VLIW_CODEGEN_PASSES_LOOPS_WRITER_H

#include "codegen/passes/flow/loops.h"
#include "codegen/passes/loops/count.h"
#include "codegen/passes/loops/entry.h"

// Offers each loop that is one region to a function, which returns whether it has changed the loop.
void change_each_loop(Compilation *compilation,
                      bool (*change)(Compilation *compilation, CfgId loop));
// The same for loops of any number of regions, the later first. `ends` is as find_loop_ends() gave
// it at the start, and a loop that has changed holds regions with new numbers. Returns whether any
// has.
typedef bool NestChange(Compilation *compilation, CfgLoop loop, const CfgId *ends);
bool change_each_nest(Compilation *compilation, NestChange *change);

// The words of scratch that a loop has, beside the variables that only pass through it.
uint32_t loop_scratch(const Compilation *compilation, CfgId loop);

// Moves a loop's head to a new region, which it returns. All that led to the loop from outside now
// leads to an empty region, with the head's old number.
CfgId vacate_head(Compilation *compilation, CfgLoop loop);

typedef struct {
    Stitcher code; // of the open region
    CfgId open, exit;
    CodeRegion original;
    CfgId to_original; // the region that jumps to a copy of the loop as it was, or 0
} LoopWriter;

LoopWriter writer_start(Compilation *compilation, CfgId loop);
// Ends the open region, with a jump if `test` is not 0, and opens the next. Returns the one that
// has ended, whose jump leads back to its own start unless it is landed.
CfgId writer_end_region(LoopWriter *writer, DagId test);
// The same for a region that is the loop in a new form, and takes over its notes. Returns those.
LoopNotes *writer_end_loop(LoopWriter *writer, DagId test);
// Has a region's jump lead to what is written next.
void writer_land(LoopWriter *writer, CfgId jump);
// Goes to the loop as it was if the test is not zero, so nothing may have been changed yet. Returns
// `value` as the code that follows can use it.
DagId writer_fall_back_if(LoopWriter *writer, DagId test, DagId value);
// Counts the iterations, and falls back where that count is wrong.
DagId writer_count(LoopWriter *writer, const LoopBody *body);
void writer_finish(LoopWriter *writer);

// The iterations that are left over run as straight code, in blocks of ..., 4, 2 and 1. Each block
// has a variable that is not zero if it is to be skipped.
typedef struct {
    VariableId first_skip;
    unsigned blocks;
} Remainder;

Remainder remainder_new(Compilation *compilation, uint32_t most);
// Chooses among the smallest `blocks` by the bits of `count`.
void remainder_choose(Stitcher *stitcher, Remainder remainder, unsigned blocks, DagId count);
// Writes the block of 2^block iterations, and the test before it.
void writer_add_block(LoopWriter *writer, Remainder remainder, unsigned block, const Dag *body);

// How many blocks it takes to make any number up to `most`.
static inline unsigned remainder_blocks(uint32_t most) {
    return most ? 32 - (unsigned)__builtin_clz(most) : 0;
}

#define LOOP_REMARK(compilation, id, pass, ...)                                                    \
    remark_add((compilation)->regions.items[id].loop.is_fallback                                   \
                   ? NULL                                                                          \
                   : (compilation)->options->passes.remarks,                                       \
               (compilation)->regions.items[id].jump_origin.line, pass_name(pass), __VA_ARGS__)

#endif
