// The steps that one loop pass borrows from another.
#ifndef VLIW_CODEGEN_PASSES_LOOPS_LOOPS_H
#define VLIW_CODEGEN_PASSES_LOOPS_LOOPS_H

#include "codegen/passes/loops/writer.h"

// These are for change_each_loop(), and return whether they have changed any jumps. Most have a
// file of their own, which says what they do. First the steps of the carry pass, in order.
bool drop_idle_guards(Compilation *compilation, CfgId loop);
bool recast_recurrence(Compilation *compilation, CfgId loop);
bool tally_in_variables(Compilation *compilation, CfgId loop);
bool reorder_recurrences(Compilation *compilation, CfgId loop);
// Of the widen pass.
bool peel_edges(Compilation *compilation, CfgId loop);
bool vectorise_variables(Compilation *compilation, CfgId loop);
// split_reductions() for a wide loop that has a least or a greatest, before it is written out as
// one long chain or another pass hides that in arithmetic.
bool split_extremes(Compilation *compilation, CfgId loop);
bool group_iterations(Compilation *compilation, CfgId loop);
// Of the pipeline pass.
bool split_reductions(Compilation *compilation, CfgId loop);
bool relieve_flow(Compilation *compilation, CfgId loop);

// Of the unroll pass. The second returns whether it has copied any loop.
void count_spans(Compilation *compilation);
bool copy_doubling_loops(Compilation *compilation);

void promote_words(Compilation *compilation);
void unswitch_loops(Compilation *compilation);
// Writes out the loops whose counts are known, where that pays, from the innermost outward. If
// `spares_outermost`, a long outermost loop is left for the widen pass to look at first.
void unroll_known_loops(Compilation *compilation, bool spares_outermost);
// Moves the invariants out of the loops that hold loops `level` deep.
void move_invariants_at(Compilation *compilation, uint32_t level);
// Pipelines a loop with no need of its count, if that pays in so many iterations; 0 stands for an
// unknown number. Returns whether it has.
bool rotate_loop(Compilation *compilation, CfgId loop, double iterations);
// A guarded access as a plain one, at an address that is sound on every path.
DagId rewrite_unguarded(Rewrite *rewrite, DagId id, DagId address);

// A copy of a graph once the passes that gather its scalar work and its loads have had their turn,
// and its bound as a loop.
Dag graph_after_passes(const Compilation *compilation, const Dag *dag);
double bound_after_passes(const Compilation *compilation, const Dag *dag);
// The cycles that a loop would take if it were written out, or infinity if it cannot be.
double written_out_cycles(Compilation *compilation, CfgId loop);
// The cycles an iteration that a loop would be bound to in vectors, or infinity.
double widened_bound(Compilation *compilation, CfgId loop);

#endif
