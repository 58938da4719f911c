// A variable keeps one address from the first region that holds it to the last. Those that are read
// or written as a vector stay adjacent.
#include "codegen/backend/search.h"
#include "codegen/passes/flow/liveness.h"
#include "codegen/passes/flow/stages.h"

// Dropping an output may leave others unread. Any that outlast these rounds are merely wasted.
enum { MAX_ROUNDS_OF_DROPPING = 4 };

static void update_liveness(Compilation *compilation) {
    Mentions mentions = {0};
    for (CfgId region = 0; region < compilation->regions.count; region++) {
        const Dag *dag = &compilation->regions.items[region].dag;
        EACH_NODE (id, dag) {
            const DagNode *node = node_at(dag, id);
            bool is_write = node->op == NODE_OUTPUT;
            for (unsigned i = 0; (is_write || node->op == NODE_INPUT) && i < node_width(node); i++)
                ARRAY_PUSH(mentions, (Mention){node->number + i, region, is_write});
        }
    }
    find_liveness(&compilation->regions, &mentions, most_held(compilation));
    ARRAY_FREE(mentions);
}

static bool drop_from_region(CodeRegion *region, bool *is_read) {
    ARRAY_EACH (const VariableId, variable, region->outputs)
        is_read[*variable] = true;
    bool dropped = false;
    ARRAY_EACH (DagNode, node, region->dag.nodes) {
        bool is_needed = node->op != NODE_OUTPUT;
        for (unsigned lane = 0; !is_needed && lane < node_width(node); lane++)
            is_needed = is_read[node->number + lane];
        node->op = is_needed ? node->op : OP_NOTE;
        dropped |= !is_needed;
    }
    ARRAY_EACH (const VariableId, variable, region->outputs)
        is_read[*variable] = false;
    if (dropped)
        dag_sweep(&region->dag);
    return dropped;
}

void drop_unread_outputs(Compilation *compilation) {
    bool *is_read = NEW(bool, compilation->ranges.count);
    update_liveness(compilation);
    for (unsigned round = 0; round < MAX_ROUNDS_OF_DROPPING; round++) {
        bool dropped = false;
        ARRAY_EACH (CodeRegion, region, compilation->regions)
            dropped |= drop_from_region(region, is_read);
        if (!dropped)
            break;
        update_liveness(compilation);
    }
    memory_free(is_read);
}

// By variable: whether it must lie just after the one before.
static bool *find_ties(const Compilation *compilation) {
    bool *is_tied = NEW(bool, compilation->ranges.count);
    ARRAY_EACH (const CodeRegion, region, compilation->regions) {
        ARRAY_EACH (const DagNode, node, region->dag.nodes) {
            bool is_window = node_is_input_window(&region->dag, node);
            if (!is_window && !(node->op == NODE_OUTPUT && node->is_vector))
                continue;
            VariableId first = (is_window ? node_at(&region->dag, node->args[0]) : node)->number;
            for (unsigned lane = 1; lane < VLEN; lane++)
                is_tied[first + lane] = true;
        }
    }
    return is_tied;
}

// Variables that are tied together.
typedef struct {
    VariableId first;
    uint32_t width;
    CfgId held_until; // the region after the last that holds it
    bool is_placed;
} Cluster;

// By variable: its cluster's index.
static uint32_t *find_clusters(const Compilation *compilation, Cluster *clusters) {
    uint32_t *cluster_of = NEW(uint32_t, compilation->ranges.count);
    bool *is_tied = find_ties(compilation);
    for (VariableId variable = 0, count = 0; variable < compilation->ranges.count; variable++) {
        if (!is_tied[variable])
            clusters[count++].first = variable;
        clusters[count - 1].width++;
        cluster_of[variable] = count - 1;
    }
    for (CfgId id = 0; id < compilation->regions.count; id++)
        ARRAY_EACH (const VariableId, variable, compilation->regions.items[id].held)
            clusters[cluster_of[*variable]].held_until = id + 1;
    memory_free(is_tied);
    return cluster_of;
}

// First fit. `taken_until` is by address.
static bool place(Compilation *compilation, Cluster *cluster, CfgId now, CfgId *taken_until) {
    uint32_t run = 0, end = 0;
    for (; run < cluster->width; end++) {
        if (end == compilation->machine->scratch_words)
            return false;
        run = taken_until[end] <= now ? run + 1 : 0;
    }
    for (uint32_t i = 0; i < cluster->width; i++) {
        compilation->addresses[cluster->first + i] = end - run + i;
        taken_until[end - run + i] = cluster->held_until;
    }
    cluster->is_placed = true;
    return true;
}

bool allocate_variables(Compilation *compilation, Error *error) {
    memory_free(compilation->addresses);
    compilation->addresses = NEW(uint32_t, compilation->ranges.count);
    Cluster *clusters = NEW(Cluster, compilation->ranges.count);
    uint32_t *cluster_of = find_clusters(compilation, clusters);
    CfgId *taken_until = NEW(CfgId, compilation->machine->scratch_words);
    bool fits = true;
    for (CfgId id = 0; id < compilation->regions.count; id++) {
        ARRAY_EACH (const VariableId, variable, compilation->regions.items[id].held) {
            Cluster *cluster = &clusters[cluster_of[*variable]];
            fits = fits && (cluster->is_placed || place(compilation, cluster, id, taken_until));
        }
    }
    memory_free(taken_until);
    memory_free(cluster_of);
    memory_free(clusters);
    return fits ||
           error_raise(
               error, ERROR_NO_FIT,
               "scratch is too small: the values that live across jumps do not fit in %u words",
               compilation->machine->scratch_words);
}
