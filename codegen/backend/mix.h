// Chooses how often to use each of several methods, all together and against every engine at once.
// One trade at a time would stop early, since a method often pays only with the slots that another
// frees.
#ifndef VLIW_CODEGEN_BACKEND_MIX_H
#define VLIW_CODEGEN_BACKEND_MIX_H

#include "isa/cost.h"

// Another way to do some piece of work, by how it changes the demand.
typedef struct {
    Demand each;  // time that it is used
    Demand setup; // if it is used at all
    uint32_t least, most;
    // Methods with the same number, other than 0, compete for the same pieces of work, so their
    // counts together stay within the greatest `most` among them.
    uint32_t rivalry;
    uint32_t count; // the answer
} MixMethod;

typedef struct {
    const Machine *machine;
    Demand demand; // with no method used
    // Cycles in which no schedule can use the engine. Alu's stands for all arithmetic.
    double lost[ENGINE_COUNT];
} MixProblem;

// Sets each method's count, and returns the cycles that it expects. It finds a local optimum.
double mix_choose(const MixProblem *problem, MixMethod *methods, size_t count);

// With the methods' present counts.
Demand mix_demand(const MixProblem *problem, const MixMethod *methods, size_t count);

Demand demand_plus(Demand demand, double times, const Demand *more);

#endif
