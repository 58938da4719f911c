// Scalar constants. As an immediate each takes a load or flow slot; made from two others it takes
// one alu slot, which is the cheaper where those engines are full, and when the program starts.
#ifndef VLIW_CODEGEN_CONSTANTS_H
#define VLIW_CODEGEN_CONSTANTS_H

#include "codegen/ir.h"

// A word that holds a known value from cycle `ready` on, and is never written again.
typedef struct {
    uint32_t value;
    Word word;
    uint32_t ready;
} Known;

// Rewrites const operations as alu operations on earlier constants and on the `given` words, each
// by the derivation that is ready soonest, until at most `immediates` are left or no more can be
// derived. It needs every const's word to be written only once, and the given words to be written
// before the first const. The constants that stay are the last, since they can fill any idle slot.
void constants_derive(Ir *ir, const Known *given, size_t given_count, uint32_t immediates);

#endif
