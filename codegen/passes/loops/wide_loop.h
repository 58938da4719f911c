// A scalar loop that can be counted becomes
//
//     count the iterations; if there are fewer than 8, go to the remainder
//     a loop that does 8 at a time (wide_body.h)
//     gather each reduction from its lanes
//     remainder: one more vector if the iterations are independent, or else blocks of 4, 2 and 1
//
// A guarded access to adjacent words becomes a plain one, if a test before the loop finds that all
// of those words lie in its array. Where they do not, the loop runs as it was. So it does where a
// store may meet a later access, if only a test can tell (gaps.h).
#ifndef VLIW_CODEGEN_PASSES_LOOPS_WIDE_LOOP_H
#define VLIW_CODEGEN_PASSES_LOOPS_WIDE_LOOP_H

#include "codegen/passes/loops/wide_body.h"

typedef struct {
    Compilation *compilation;
    CfgId id;
    uint32_t count;          // or 0 if it is known only at run time
    LoopBody original, body; // the second without the guards that can go
    bool *is_unguarded;      // by node of the original
} Widening;

// Makes `body`, as it will be once the tests before the loop have passed.
void widening_prepare(Widening *self);
void widening_write(Widening *self, const WideBody *wide);
void widening_free(Widening *self);

#endif
