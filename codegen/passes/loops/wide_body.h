// VLEN iterations of a scalar loop as one, with each iteration in a lane.
#ifndef VLIW_CODEGEN_PASSES_LOOPS_WIDE_BODY_H
#define VLIW_CODEGEN_PASSES_LOOPS_WIDE_BODY_H

#include "codegen/passes/loops/dependences.h"

// A reduction of the scalar loop, which the wide one gathers lane by lane. A least or greatest may
// have companions, such as the place where it was found. They follow it in the list, with no kind.
// One with stamps and no kind takes the last term that passes a test.
typedef struct {
    Reduction kind;
    DagId input, test; // in the scalar body; the second says when the stamps change
    VariableId total, lanes;
    VariableId stamps; // in which iteration each lane took its term; or 0
    bool keeps_last;   // of equal terms, since it keeps the old value where the test holds
    uint32_t factor;   // by which each iteration multiplies a sum
} WideReduction;

typedef struct {
    VariableId to, from;
    bool is_broadcast;
} VariableCopy;

typedef struct {
    Dag dag; // goes round until `counter` has been counted down to zero
    VariableId counter;
    ARRAY(WideReduction) reductions;
    ARRAY(VariableCopy) starts; // to be made before the loop
    const DagNode *serial; // of the scalar body: an operation that is done lane by lane, or null
    bool is_independent;   // no iteration needs anything of another, but in plain reductions
    bool is_reversed;      // the last lane has the first iteration
} WideBody;

static inline unsigned wide_lane(const WideBody *wide, unsigned iteration) {
    return wide->is_reversed ? VLEN - 1 - iteration : iteration;
}

static inline uint32_t power(uint32_t base, unsigned exponent) {
    return exponent ? base * power(base, exponent - 1) : 1;
}

// `bins[x] += term`, or the same with `|` or `^`
typedef struct {
    DagId load, sum, store, address, term; // the address is the store's
    bool is_guarded;
    Reduction kind;
} Tally;

// Whether a node is the store of one.
bool body_is_tally(const LoopBody *body, DagId id, Tally *tally);

void wide_find_reductions(Compilation *compilation, const LoopBody *body, WideBody *wide);

// The body must have no vector that varies.
WideBody wide_body_build(Compilation *compilation, CfgId loop, const LoopBody *body,
                         const LoopDependences *dependences);
void wide_body_free(WideBody *wide);

// Whether scratch has room for the few vectors that any loop of them needs.
static inline bool vectors_fit(const Compilation *compilation) {
    return compilation->machine->scratch_words >= 8 * VLEN;
}

// A vector whose lanes go up from a scalar by that stride.
DagId build_steps(DagBuilder *builder, DagId first, uint32_t stride);
// Numbers that are not 0, and rise from one iteration to the next.
DagId wide_iteration_stamps(Stitcher *code, const WideBody *wide);
void wide_start_reductions(Stitcher *code, const WideBody *wide);
void wide_finish_reductions(Stitcher *code, const WideBody *wide);

typedef ARRAY(DagNode) DagNodes;

// Where iterations are independent, one more vector deals with the remainder: that of the last VLEN
// iterations, some of which the loop does too. It is worked out before the loop, from the same
// values, and takes effect after it.
typedef struct {
    DagNodes stores; // whose arguments are variables
    ARRAY(VariableCopy) results;
} LastVector;

// There must be VLEN iterations at least, and the reductions must have been started.
LastVector wide_start_last_vector(Stitcher *code, const LoopBody *scalar, const WideBody *wide,
                                  DagId iterations);
void wide_finish_last_vector(Stitcher *code, LastVector *last);

// All of a loop of independent iterations, with no jump. There must be from VLEN to that many
// vectors of them: those vectors that would reach too far move back, and overlap others.
void wide_write_flat(Stitcher *code, const LoopBody *scalar, const WideBody *wide, DagId iterations,
                     uint32_t vectors);

#endif
