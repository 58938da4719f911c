// A constant costs a load slot and a cycle or two of waiting each time its region runs. The most
// used are made once, by the entry, and kept in a share of scratch.
#include "codegen/ir/dag_builder.h"
#include "codegen/passes/flow/loops.h"
#include "codegen/passes/flow/trial.h"

typedef struct {
    uint32_t width, lanes[VLEN];
    double weight;
    VariableId variable;
} Constant;
typedef ARRAY(Constant) Constants;

static bool as_constant(const Dag *dag, DagId id, Constant *constant) {
    const DagNode *node = node_at(dag, id);
    *constant = (Constant){.width = node_width(node)};
    for (unsigned lane = 0; lane < constant->width; lane++)
        if (!node_constant(dag, node->op == NODE_PACK ? node->args[lane] : id,
                           &constant->lanes[lane]))
            return false;
    return true;
}

static int compare_values(const void *first, const void *second) {
    const Constant *a = first, *b = second;
    if (a->width != b->width)
        return a->width < b->width ? -1 : 1;
    for (unsigned lane = 0; lane < VLEN; lane++)
        if (a->lanes[lane] != b->lanes[lane])
            return a->lanes[lane] < b->lanes[lane] ? -1 : 1;
    return 0;
}

static int compare_weights(const void *first, const void *second) {
    const Constant *a = first, *b = second;
    if (a->weight != b->weight)
        return a->weight > b->weight ? -1 : 1;
    return compare_values(a, b);
}

// Those that an operation reads; one that is only copied may as well be made in place.
static void collect(const CodeRegion *region, Constants *constants) {
    const Dag *dag = &region->dag;
    bool *is_read = NEW(bool, dag->nodes.count);
    EACH_NODE_BACKWARD (id, dag) {
        const DagNode *node = node_at(dag, id);
        Constant constant;
        if (as_constant(dag, id, &constant)) {
            constant.weight = region_weight(region);
            if (is_read[id])
                ARRAY_PUSH(*constants, constant);
        } else if (node->op != NODE_PACK && (node->op != NODE_OUTPUT || node->is_vector)) {
            EACH_ARG (arg, node)
                is_read[arg] = true;
        }
    }
    memory_free(is_read);
}

static void merge_equal(Constants *constants) {
    qsort(constants->items, constants->count, sizeof(Constant), compare_values);
    size_t count = 0;
    ARRAY_EACH (const Constant, constant, *constants) {
        if (count && compare_values(&constants->items[count - 1], constant) == 0)
            constants->items[count - 1].weight += constant->weight;
        else
            constants->items[count++] = *constant;
    }
    constants->count = count;
}

// Keeps those that get a variable, in the order of their values.
static void choose(Compilation *compilation, Constants *constants) {
    qsort(constants->items, constants->count, sizeof(Constant), compare_weights);
    uint32_t room = compilation->machine->scratch_words / 4;
    size_t count = 0;
    ARRAY_EACH (Constant, constant, *constants) {
        if (constant->weight < ASSUMED_TRIPS || constant->width > room)
            continue;
        room -= constant->width;
        // With its true range it would turn back into a constant.
        constant->variable = add_variables(compilation, constant->width);
        compilation->kin.items[constant->variable] =
            (VariableKin){CONSTANT_FAMILY, constant->lanes[0]};
        constants->items[count++] = *constant;
    }
    constants->count = count;
    qsort(constants->items, constants->count, sizeof(Constant), compare_values);
}

static DagId read_hoisted(Rewrite *rewrite, DagId id, void *context) {
    const Constants *constants = context;
    Constant wanted;
    if (!as_constant(rewrite->old, id, &wanted))
        return 0;
    const Constant *found =
        bsearch(&wanted, constants->items, constants->count, sizeof wanted, compare_values);
    if (!found)
        return 0;
    DagId lanes[VLEN] = {0};
    for (unsigned lane = 0; lane < found->width; lane++)
        lanes[lane] =
            build(&rewrite->builder, (DagNode){.op = NODE_INPUT, .number = found->variable + lane});
    return found->width == VLEN ? build_pack(&rewrite->builder, lanes) : lanes[0];
}

static DagId build_lanes(DagBuilder *builder, const uint32_t values[VLEN]) {
    DagId lanes[VLEN];
    for (unsigned lane = 0; lane < VLEN; lane++)
        lanes[lane] = build_constant(builder, values[lane], false);
    return build_pack(builder, lanes);
}

// A vector that counts up, or is 1 in its first lanes, takes one step from the lanes' numbers.
static DagId build_vector(DagBuilder *builder, const uint32_t values[VLEN]) {
    static const uint32_t numbers[VLEN] = {0, 1, 2, 3, 4, 5, 6, 7};
    uint32_t ones = 0;
    bool counts = true, is_mask = true;
    for (unsigned lane = 0; lane < VLEN; lane++) {
        counts &= values[lane] == values[0] + lane;
        ones += values[lane] == 1 && ones == lane;
        is_mask &= lane < ones || !values[lane];
    }
    if (!counts && !(is_mask && ones % VLEN))
        return build_lanes(builder, values);
    return build_with_constant(builder, counts ? OP_ADD : OP_LT, build_lanes(builder, numbers),
                               counts ? values[0] : ones);
}

static void write_hoisted(Dag *entry, const Constants *constants) {
    Rewrite rewrite = rewrite_start(entry);
    DagBuilder *builder = &rewrite.builder;
    EACH_NODE (id, entry)
        rewrite.new_ids[id] = rewrite_copy(&rewrite, id);
    builder->origin = NO_ORIGIN;
    ARRAY_EACH (const Constant, constant, *constants) {
        DagNode output = {.op = NODE_OUTPUT, .arg_count = 1, .number = constant->variable};
        output.is_vector = constant->width == VLEN;
        output.args[0] = output.is_vector ? build_vector(builder, constant->lanes)
                                          : build_constant(builder, constant->lanes[0], false);
        build(builder, output);
    }
    rewrite_finish(&rewrite, entry);
}

void assume_constants_hoisted(Compilation *compilation, Dag *dag) {
    Constants constants = {0};
    collect(&(CodeRegion){.dag = *dag, .loop_depth = 1}, &constants);
    if (!constants.count)
        return;
    merge_equal(&constants);
    choose(compilation, &constants);
    dag->facts.inputs = compilation->ranges.items;
    dag_rewrite(dag, read_hoisted, &constants);
    ARRAY_FREE(constants);
}

// Has the regions from `first` up to `end` read their constants from variables, which `maker` sets.
static void hoist_into(Compilation *compilation, CfgId maker, CfgId first, CfgId end) {
    CodeRegion *all = compilation->regions.items;
    Constants constants = {0};
    for (CfgId id = first; id < end; id++)
        if (maker || region_is_usual(&all[id]))
            collect(&all[id], &constants);
    if (!constants.count)
        return;
    merge_equal(&constants);
    choose(compilation, &constants);
    for (CfgId id = first; id < end; id++)
        dag_rewrite(&all[id].dag, read_hoisted, &constants);
    write_hoisted(&all[maker].dag, &constants);
    ARRAY_FREE(constants);
}

// A fallback seldom runs, so it makes its other constants only when it does.
void hoist_constants(Compilation *compilation) {
    const Cfg *regions = &compilation->regions;
    hoist_into(compilation, 0, 1, (CfgId)regions->count);
    CfgSources *sources = find_sources(regions);
    for (CfgId id = 2; id < regions->count; id++)
        if (!region_is_usual(&regions->items[id]) && sources[id].first == id - 1 &&
            sources[id].last == id && !regions->items[id - 1].branches)
            hoist_into(compilation, id - 1, id, id + 1);
    memory_free(sources);
}
