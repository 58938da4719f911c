// Paired broadcasts. Two values in turn fill VLEN + 1 words, which serve as two vectors: one with
// the first value in the even lanes, and one with it in the odd lanes. Where work does not mind its
// two sides changing places in the odd lanes, one such pair does for two broadcasts.
#ifndef VLIW_CODEGEN_PASSES_CONSTANTS_PAIRS_H
#define VLIW_CODEGEN_PASSES_CONSTANTS_PAIRS_H

#include "codegen/ir/dag_builder.h"

enum { ODD_LANES = 0xAA };
// The top bit in odd lanes, and zero in even ones.
DagId build_odd_top_bits(DagBuilder *builder);
// Zero where the lowest bit of `value` is 0 in an even lane, or 1 in an odd one.
DagId build_alternating_parity(DagBuilder *builder, DagId value);
// `value & 1`. If it `may_alternate`, and nothing but selects turns out to use it, the pass gives
// those the alternating parity in its place.
DagId build_parity(DagBuilder *builder, DagId value, bool may_alternate);

// Each acts only if the plan says so.
void pair_broadcasts(Dag *dag);
void merge_lanes(Dag *dag); // in merge.c

#endif
