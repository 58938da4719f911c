// The passes, as the driver and the passes themselves see them. A pass over a graph takes a swept
// one, and leaves one with the same effects.
#ifndef VLIW_CODEGEN_PASSES_LIST_H
#define VLIW_CODEGEN_PASSES_LIST_H

#include "codegen/ir/dag.h"

typedef struct Compilation Compilation; // flow/stages.h

#define PASS_PROTOTYPE(upper, name, scope, function, ...) PROTOTYPE_OF_##scope(function)
#define PROTOTYPE_OF_NODE(function) void function(Compilation *compilation);
#define PROTOTYPE_OF_GRAPH(function) void function(Dag *dag);
#define PROTOTYPE_OF_PROGRAM(function) void function(Compilation *compilation);
#define PROTOTYPE_OF_SCHEDULE(function)
PASSES(PASS_PROTOTYPE) // NOLINT(readability-redundant-declaration): rows may share a function

#define ALL_PASSES ((PassSet)((UINT64_C(1) << PASS_COUNT) - 1))

typedef enum { SCOPE_NODE, SCOPE_GRAPH, SCOPE_PROGRAM, SCOPE_SCHEDULE } PassScope;

// A rule for nodes has both functions: one for a graph alone, and one for a program.
typedef struct {
    const char *name;
    PassScope scope;
    PassSet needs;
    void (*on_graph)(Dag *dag);
    void (*on_program)(Compilation *compilation);
} PassInfo;
extern const PassInfo pass_table[PASS_COUNT];

// Those that are not skipped and have what they need. Each that is left out though it was not
// skipped gets a remark.
PassSet passes_to_run(const PassOptions *options);
// Runs one pass on one graph. Fails if it needs a whole program, or a pass that has not run.
bool pass_run(Dag *dag, Pass pass, Error *error);
// Builds each node again, under the rules that are in force.
void rebuild_graph(Dag *dag);

// If the pass is to be dumped, adds a heading and returns the text to go on with.
Text *pass_dump(const PassOptions *options, Pass pass);
void pass_dump_dag(const PassOptions *options, Pass pass, const Dag *dag);

#endif
