// Programs as the take-home holds them: a list of dicts of lists of tuples.
#ifndef VLIW_API_PYTHON_BUNDLES_H
#define VLIW_API_PYTHON_BUNDLES_H

#include "api/python/binding.h"
#include "isa/program.h"

typedef enum {
    DEBUG_DROP, // but for the first bundle's, which may be directives
    DEBUG_MARK, // a bundle that may compare something gets a debug slot, of no meaning
    DEBUG_KEEP,
} DebugSlots;

typedef struct {
    const Machine *machine;
    DebugSlots debug;
    size_t first_pc;    // the bundle that becomes pc 0
    bool ends_at_pause; // unless a jump comes first
} BundleRequest;

// Fills an empty program, which the caller frees even after a failure. Whatever is wrong with a
// bundle is kept, as a fault. `*jumps` is whether the program has a jump; if it has and `first_pc`
// is not 0, the program is left unfinished.
bool bundles_read(Program *program, PyObject *list, const BundleRequest *request, bool *jumps,
                  Error *error);

// A new list, with the program's directives as in JSON; or null.
PyObject *bundles_write(const Program *program);

#endif
