// Packing a step at a time. Each step is one technique that a programmer could apply by hand, and
// keeps those before it. The table of passes says which step turns each pass on.
#ifndef VLIW_API_PACK_STEPS_H
#define VLIW_API_PACK_STEPS_H

#include "codegen/passes/passes.h"

// In the order in which people find them, so that each mostly has something to gain in its turn.
#define PACK_STEPS(X)                                                                              \
    X(REORDER, reorder) /* has no passes: the slots and their scratch stay as they are */          \
    X(RENAME, rename)                                                                              \
    X(SIMPLIFY, simplify)                                                                          \
    X(BRANCHES, branches)                                                                          \
    X(UNROLL, unroll)                                                                              \
    X(FORWARD, forward)                                                                            \
    X(VECTORISE, vectorise)                                                                        \
    X(FUSE, fuse)                                                                                  \
    X(STAGGER, stagger)                                                                            \
    X(LOOKUP, lookup)                                                                              \
    X(OFFLOAD, offload)                                                                            \
    X(ALGEBRA, algebra)                                                                            \
    X(RECORDS, records)                                                                            \
    X(SEARCH, search) /* has no passes: what the last step is called when it finds no plan */

#define PACK_STEP_ENUM(upper, name) PACK_##upper,
typedef enum { PACK_STEPS(PACK_STEP_ENUM) PACK_STEP_COUNT } PackStep;
#undef PACK_STEP_ENUM

const char *pack_step_name(PackStep step);
// In any letter case. The error names the choices.
bool pack_step_parse(const char *name, PackStep *step, Error *error);
// In millions of operations placed, unless the user gives one.
uint64_t pack_step_effort(PackStep step);

typedef struct {
    PackStep steps[PACK_STEP_COUNT];
} PackOrder;
// The order above, except that a program which already shares its work between alu and valu gets
// `offload` straight after `vectorise`, which would otherwise undo that for all the steps between.
PackOrder pack_order(const Program *program);
// The passes that only later steps turn on.
PassSet pack_passes_after(const PackOrder *order, PackStep step);

#endif
