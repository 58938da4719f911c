// Ranges across jumps. Regions are rebuilt in order, so that what is learnt of a variable from all
// its writers is known to the readers after them: a constant made before a loop is one inside it.
#include "codegen/passes/flow/stages.h"

// What a variable's writers have left in it so far.
typedef struct {
    uint32_t writers_left;
    bool has_value;
    Range range;
} Written;

static void learn_outputs(Compilation *compilation, const Dag *dag, Written *written) {
    EACH_NODE (id, dag) {
        const DagNode *node = node_at(dag, id);
        for (unsigned lane = 0; node->op == NODE_OUTPUT && lane < node_width(node); lane++) {
            Written *so_far = &written[node->number + lane];
            Range range = node_at(dag, node->args[0])->range;
            so_far->range = so_far->has_value ? range_union(so_far->range, range) : range;
            so_far->has_value = true;
            if (--so_far->writers_left == 0)
                compilation->ranges.items[node->number + lane] = so_far->range;
        }
    }
}

static Written *start_ranges(Compilation *compilation) {
    Written *written = NEW(Written, compilation->ranges.count);
    const CodeRegion *entry = compilation->regions.items;
    for (const CodeRegion *region = entry; region < entry + compilation->regions.count; region++)
        ARRAY_EACH (const DagNode, node, region->dag.nodes)
            for (unsigned lane = 0; node->op == NODE_OUTPUT && lane < node_width(node); lane++)
                written[node->number + lane].writers_left++;
    // What the entry holds but does not write may be read as the zero that it starts with.
    ARRAY_EACH (const VariableId, variable, entry->held)
        written[*variable].has_value = true;
    ARRAY_EACH (const VariableId, variable, entry->outputs)
        written[*variable].has_value = false;
    for (VariableId variable = 0; variable < compilation->ranges.count; variable++)
        if (!written[variable].writers_left)
            compilation->ranges.items[variable] = (Range){0, 0};
    return written;
}

void propagate_ranges(Compilation *compilation) {
    Written *written = start_ranges(compilation);
    ARRAY_EACH (CodeRegion, region, compilation->regions) {
        rebuild_graph(&region->dag);
        learn_outputs(compilation, &region->dag, written);
    }
    memory_free(written);
}

void rebuild_regions(Compilation *compilation) {
    ARRAY_EACH (CodeRegion, region, compilation->regions)
        rebuild_graph(&region->dag);
}
