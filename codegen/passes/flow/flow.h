// The optimising way into the back end, for an IR with or without jumps.
//
// A front end writes one IR for the whole program, as it would write assembly. Any word may be
// written any number of times and read anywhere; one that was never written holds zero. Copies
// (`| d a a`) and repeated constants cost nothing, since the passes see values and not words. No
// block may be pinned, and hints are ignored. `jump`, `cond_jump` and `halt` may stand anywhere,
// with labels as targets:
//
//     Label top = flow_label(&flow);
//     flow_place(&flow, top);
//     ...
//     ir_add(&flow.ir, OP_COND_JUMP, again, top, 0, 0);
#ifndef VLIW_CODEGEN_PASSES_FLOW_FLOW_H
#define VLIW_CODEGEN_PASSES_FLOW_FLOW_H

#include "codegen/backend/backend.h"
#include "codegen/passes/passes.h"

typedef uint32_t Label;

// All zeros is the empty one.
typedef struct {
    Ir ir;
    ARRAY(OpId) labels; // by Label: the operation that it stands before
    MemoryFacts memory;
} Flow;

// A new label, which must be placed once if anything jumps to it.
Label flow_label(Flow *flow);
// Puts the label before the next operation to be added, or at the end if there is none.
void flow_place(Flow *flow, Label label);
void flow_free(Flow *flow);

typedef struct {
    SearchOptions search; // the effort is shared out among the regions
    PassOptions passes;
} FlowOptions;

// Fills an empty program, which leaves the same memory and trace as the IR wherever that does not
// fault. Under a fetch model, loops are kept together and aligned. Fails if scratch is too small.
bool flow_compile(const Flow *flow, const Machine *machine, const FlowOptions *options,
                  Program *program, Error *error);

#endif
