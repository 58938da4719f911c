// Modulo scheduling: a time for each node of one iteration, such that iterations can start at even
// intervals and keep every dependence. The times only decide which iterations overlap. The back end
// chooses the slots, as it does for any region.
#ifndef VLIW_CODEGEN_PASSES_LOOPS_MODULO_H
#define VLIW_CODEGEN_PASSES_LOOPS_MODULO_H

#include "codegen/passes/loops/dependences.h"

typedef enum {
    TIMING_TIGHT,   // each step a cycle after the last
    TIMING_LOOSE,   // two cycles, which leaves time to wait for a slot or to be split over alu
    TIMING_BY_SLOT, // as soon as an engine has room, for a body that fills many cycles
    TIMING_COUNT,
} Timing;

// A step of the pipeline starts one iteration, and does each node for the iteration that started
// `lags[node]` steps before.
typedef struct {
    uint32_t steps;     // in the kernel, which is the new loop
    uint32_t fill;      // steps before every node has an iteration to work on
    uint32_t *lags;     // by node
    ARRAY(DagId) order; // of the nodes that a step does
} ModuloSchedule;

// For a kernel of that many steps and cycles. False, with nothing to free, if there is none.
bool modulo_schedule(const LoopBody *body, const LoopDependences *dependences, uint32_t steps,
                     uint32_t cycles, Timing timing, ModuloSchedule *schedule);
void modulo_free(ModuloSchedule *schedule);

// Whether a node that varies is only a name for words of other nodes, and so is in no step's order.
bool modulo_is_name(const Dag *dag, const DagNode *node);

#endif
