// The optimisations, as a front end sees them: what it may tell them, and how a user steers them.
// flow_compile (codegen/passes/flow/flow.h) runs them.
#ifndef VLIW_CODEGEN_PASSES_PASSES_H
#define VLIW_CODEGEN_PASSES_PASSES_H

#include "codegen/ir/ir.h"
#include "codegen/passes/plan.h"
#include "codegen/passes/remarks.h"
#include "codegen/passes/table.h"

typedef struct {
    MemoryRange range;
    uint32_t value; // of each word in it
} KnownMemory;

typedef struct {
    uint32_t words;               // the size of memory, or 0 if that is not known
    ARRAY(KnownMemory) known;     // when the program starts; disjoint, by rising address
    ARRAY(MemoryRange) discarded; // what these hold when it ends does not matter
} MemoryFacts;

// The known run that holds an address, or null.
const KnownMemory *memory_facts_at(const MemoryFacts *facts, uint32_t address);
void memory_facts_free(MemoryFacts *facts);

#define PASS_ENUM(upper, ...) PASS_##upper,
typedef enum { PASSES(PASS_ENUM) PASS_COUNT } Pass;
#undef PASS_ENUM

typedef uint64_t PassSet;
#define PASS_BIT(pass) ((PassSet)1 << (pass))
_Static_assert(PASS_COUNT < 64, "a PassSet has a bit for each pass");

const char *pass_name(Pass pass);
// PASS_COUNT if there is none of that name, in any letter case.
Pass pass_named(const char *name, size_t length);

// Adds the passes of a list such as "fold,affine", or "all". The error names the choices.
bool pass_set_parse(const char *list, PassSet *set, Error *error);

typedef struct {
    PassSet skip; // input and lower always run
    PassSet dump; // the code after each of these is appended to `dump_text`
    Text *dump_text;
    Remarks *remarks;  // to add to, or null
    const Plan *given; // the choices that are fixed, or null
    Plan *chosen;      // gets the plan of the largest region, or null
} PassOptions;

#endif
