// One group's walk as the problem states it, and as the passes then leave it. All groups walk
// alike, so this is optimised once, and walk.c makes a copy of it for each.
#ifndef VLIW_CODEGEN_FRONT_TREEWALK_STATEMENT_H
#define VLIW_CODEGEN_FRONT_TREEWALK_STATEMENT_H

#include "codegen/front/treewalk/plan.h"
#include "codegen/ir/dag.h"

#define WALK_NODE_RULES (PASS_BIT(PASS_FOLD) | PASS_BIT(PASS_SHARE) | PASS_BIT(PASS_RANGES))

// Where a round's values are in the graph.
typedef struct {
    DagId mixed;      // the walkers' values xor their nodes
    DagId nodes;      // as a tree of selects, or 0 if they are still gathered
    DagId hashed;     // whose lowest bit is the path bit
    bool is_inverted; // so that 1 is the left child. Known only where an address needs the bit
} StatedRound;

typedef struct {
    Dag dag;
    StatedRound *rounds;
    DagId result;  // the values at the end
    uint32_t mask; // that the xor pass wants on the nodes of records, which are then "encoded"
    // How many of the hashes need a constant, by its broadcast.
    uint32_t *hash_uses;
} WalkStatement;

// The purposes of its nodes go to `strings`.
WalkStatement state_walk(const Target *target, const Plan *plan, RegionFacts facts,
                         Strings *strings);
void walk_statement_free(WalkStatement *statement);

#endif
