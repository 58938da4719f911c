// A graph's nodes by their content. All zeros is the empty set.
#ifndef VLIW_CODEGEN_PASSES_SHARE_H
#define VLIW_CODEGEN_PASSES_SHARE_H

#include "codegen/ir/dag.h"

enum { NEAR_USERS = 3 };

// Of one node. Most values have few users, and those follow soon, so this is in the cache where a
// large table is not.
typedef struct {
    DagId first[NEAR_USERS]; // of those whose newest argument it is
    uint32_t lanes;          // from 1: where the nodes that take a lane of it are listed
} NearUsers;

typedef struct {
    DagId of_lane[VLEN];
} LaneUsers;

typedef struct {
    DagId id;
    uint32_t hash;
} HashedNode;

typedef struct {
    ARRAY(NearUsers) near; // by node
    ARRAY(LaneUsers) lanes;
    HashedNode *table; // of all the others, open-addressed
    size_t table_size, table_count;
} SharedNodes;

// Returns the graph's node that equals this one. If that is 0, this must be the next to be added.
DagId share_or_note(SharedNodes *shared, const Dag *dag, const DagNode *node);
void shared_nodes_free(SharedNodes *shared);

#endif
