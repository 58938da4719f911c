// What the loop passes know of a loop that is one region: how each value moves from one iteration
// to the next, and whether the iterations can be counted before the first.
#ifndef VLIW_CODEGEN_PASSES_LOOPS_BODY_H
#define VLIW_CODEGEN_PASSES_LOOPS_BODY_H

#include "codegen/passes/flow/stitch.h"
#include "codegen/passes/reduction.h"

typedef enum {
    MOTION_VARIES,
    MOTION_FIXED, // the same in every iteration
    MOTION_STEPS, // by a constant stride, in every lane
} Motion;

typedef struct {
    Motion motion;
    uint32_t stride;
    DagId writer;   // of an input: the output that writes its variable, or 0
    uint32_t uses;  // as an argument
    DagId users[2]; // the first two
} BodyNode;

typedef enum { TEST_UNKNOWN, TEST_SHORT_OF, TEST_NOT_PAST, TEST_DIFFERS } TestKind;

// The loop goes round again while its counter stands so to its limit.
typedef struct {
    TestKind kind;
    DagId counter;
    DagId limit;       // fixed, or 0 for zero
    DagId step;        // a fixed node that the counter rises by, or 0 if it has a stride
    bool starts_short; // before the first iteration too; only a caller can know that
} LoopTest;

typedef struct {
    Dag dag;          // a copy
    BodyNode *nodes;  // by node
    ScalarSum *forms; // by node
    LoopTest test;
} LoopBody;

static inline bool region_is_loop(const Cfg *regions, CfgId id) {
    return regions->items[id].branches && regions->items[id].taken == id;
}

LoopBody body_analyse(const Dag *dag);
void body_free(LoopBody *body);

// The test of a loop that would go on while a node is not zero, or while it is.
LoopTest body_test_of(const LoopBody *body, DagId id, bool holds);
// The node whose value an iteration leaves in a written input's variable. If that is a vector,
// `*lane` says which lane.
DagId body_source(const LoopBody *body, DagId input, unsigned *lane);
// An address creeps if it is fixed but for one variable, which each iteration adds some `*step` to,
// as the end of a list is. Returns that variable's input, or 0.
DagId body_creeping_input(const LoopBody *body, DagId address, DagId *step);
// By node: whether it is fixed. The caller frees the result.
bool *body_mark_fixed(const LoopBody *body);
bool body_has_varying_vectors(const LoopBody *body);
// The most iterations before an access runs off its array, or UINT32_MAX.
uint32_t body_most_iterations(const LoopBody *body);
uint32_t access_most_steps(const DagNode *access, uint32_t stride);
// A guess at the same, for which a term of an address with a larger factor marks the end of a row.
uint32_t body_likely_iterations(const LoopBody *body);
uint32_t access_likely_steps(const DagNode *access, const ScalarSum *address, uint32_t stride);

// A variable that only gathers terms, so that nothing needs its value until the loop has ended.
typedef struct {
    Reduction kind;
    DagId total;    // the input, or the pack of a vector's
    uint32_t steps; // from there to the output
} BodyReduction;

// Of the kind REDUCE_NONE if the output is not that of a reduction.
BodyReduction body_reduction(const LoopBody *body, DagId output);

#endif
