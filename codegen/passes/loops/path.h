// The usual way round a loop that may leave early or turn aside for rare work, as one graph.
#ifndef VLIW_CODEGEN_PASSES_LOOPS_PATH_H
#define VLIW_CODEGEN_PASSES_LOOPS_PATH_H

#include "codegen/passes/flow/loops.h"
#include "codegen/passes/loops/body.h"

enum { MAX_PATH_REGIONS = 8 };

// A value that must be zero, or must not be, for an iteration to keep to the path.
typedef struct {
    VariableId variable; // in which the path's graph leaves it
    bool holds;
} PathCondition;
typedef ARRAY(PathCondition) PathConditions;

typedef struct {
    CfgId regions[MAX_PATH_REGIONS]; // from the head on
    unsigned count;
    // What an iteration does if all the conditions are met. If some are not, the first of them is
    // still right. It has a jump only so that it can be analysed as a loop.
    Dag dag;
    PathConditions conditions;
    VariableId first_added; // the variables from here on are not the loop's own
} LoopPath;

typedef enum { PATH_SHORTEST, PATH_LONGEST } PathChoice;

// Lists the regions of a way round that goes through no inner loop or fallback. False if there is
// none.
bool loop_path_choose(const Cfg *regions, CfgLoop loop, const CfgId *loop_ends, PathChoice choice,
                      LoopPath *path);
// Those regions as one loop's graph, which leaves the test of each branch in a new variable.
Dag loop_path_join(Compilation *compilation, const LoopPath *path, PathConditions *tests);

// Takes the shortest, and makes its graph. False, with nothing to free, if there is none.
bool loop_path_find(Compilation *compilation, CfgLoop loop, const CfgId *loop_ends, LoopPath *path);
void loop_path_free(LoopPath *path);

// The node of a graph whose value it leaves in a variable, or 0.
DagId dag_output_value(const Dag *dag, VariableId variable);

#endif
