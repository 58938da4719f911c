// The back end: schedules an IR, fits it into scratch, emits it and checks the result. It chooses
// between valu and alu for each plain vector operation or broadcast, and between load and flow for
// each constant; it never adds or drops work, and never spills.
#ifndef VLIW_CODEGEN_BACKEND_BACKEND_H
#define VLIW_CODEGEN_BACKEND_BACKEND_H

#include "codegen/backend/work.h"
#include "support/monitor.h"

typedef struct {
    // Roughly how many operations to place while searching, over all sweeps: a million takes about
    // 40 ms. A few sweeps are made whatever it is, and the search stops early at the bound.
    uint64_t effort;
    uint64_t seed;
    unsigned jobs;   // never changes the result
    Monitor monitor; // a stop ends the search soon, with the best schedule so far
} SearchOptions;
#define DEFAULT_SEARCH ((SearchOptions){.effort = 10000000})

// Appends the bundles to `program`. A final jump or halt lands in the last of them, with its
// operands as they were. Fails with ERROR_NO_FIT if the IR does not fit in scratch even in the
// order of its hints.
bool backend_compile(const Ir *ir, const Machine *machine, const SearchOptions *options,
                     Program *program, Error *error);

// The cycles that backend_compile would take, without emitting them.
bool backend_measure(const Ir *ir, const Machine *machine, const SearchOptions *options,
                     uint32_t *cycles, Error *error);

#endif
