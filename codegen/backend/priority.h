// Priorities for a sweep, from the times of the sweep before it.
#ifndef VLIW_CODEGEN_BACKEND_PRIORITY_H
#define VLIW_CODEGEN_BACKEND_PRIORITY_H

#include "codegen/backend/schedule.h"
#include "support/random.h"

// A change to the times around one cycle, fading with distance from it. All zeros changes nothing.
// Moving a whole group changes which engines are wanted together, which no small change can do.
typedef struct {
    uint32_t centre, reach; // in cycles
    int32_t group;          // as in the operations' origins
    int32_t shift;          // of that group, in cycles
    uint32_t jitter;        // of every node, in quarters of a cycle
    // Each node that frees a vector of scratch goes this many quarters of a cycle sooner, and each
    // that takes one as much later, wherever it is. Only for a forward schedule.
    int32_t squeeze;
    const int8_t *growth; // as in Pressure, if it squeezes
} Nudge;
enum { MOST_SQUEEZE = 24 };

// Working memory.
typedef struct {
    int32_t *groups; // by node
    uint32_t *keys;  // by node
    NodeId *order;
    ARRAY(NodeId) opening; // the nodes with HINT_OPENING
    ARRAY(uint32_t) counts;
    uint32_t node_count;
    Random random;
    // Whether idle loads and selects draw nudges too, and the idle cycles at the very ends, which
    // no schedule can fill, do not. That pays only once arithmetic is all but full.
    bool minds_all_engines;
} Ranker;

void ranker_init(Ranker *ranker, const Graph *graph, uint64_t seed);
void ranker_free(Ranker *ranker);

// A cycle of a forward schedule, each as likely as it has idle lanes, but for those at the very
// ends. If there is none, the number of cycles.
uint32_t ranker_draw_idle_cycle(Ranker *ranker, const Schedule *schedule, const Machine *machine);
// Most fall just before a cycle that issues fewer arithmetic lanes than it could.
Nudge ranker_draw_nudge(Ranker *ranker, const Schedule *schedule, const Machine *machine);
// The nodes in the order in which a sweep from the other end meets them. Valid until the next call.
const NodeId *ranker_reverse(Ranker *ranker, const Schedule *schedule, Nudge nudge);

#endif
