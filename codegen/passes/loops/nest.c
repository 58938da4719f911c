#include "codegen/passes/loops/nest.h"

#include "codegen/passes/flow/harmless.h"

#define VARYING ((LaneShape){MOTION_VARIES, 0})

NestVariables nest_variable(const Nest *nest, VariableId variable) {
    for (unsigned i = 0; i < nest->variable_count; i++)
        if (nest->variables[i] == variable)
            return UINT64_C(1) << i;
    return 0;
}

unsigned nest_successors(const Nest *nest, unsigned region, unsigned successors[2]) {
    unsigned count = region + 1 < nest->region_count
                         ? region_successors(nest->regions[region].code, successors)
                         : 0;
    for (unsigned i = 0; i < count; i++)
        successors[i] -= nest->loop.head;
    return count;
}

// Whether it is entered at its head and left at its foot, holds a loop, and is all scalars.
static bool has_plain_form(const Cfg *regions, CfgLoop loop) {
    bool holds_loop = false;
    for (CfgId id = 0; id < regions->count; id++) {
        const CodeRegion *region = &regions->items[id];
        bool is_inside = id >= loop.head && id <= loop.last;
        for (unsigned i = 0; i < 1U + region->branches && id != loop.last; i++) {
            CfgId to = i ? region->taken : region->next;
            if (is_inside != (to > loop.head && to <= loop.last))
                return false;
            holds_loop |= is_inside && to <= id;
        }
        for (size_t i = 0; is_inside && i < region->dag.nodes.count; i++)
            if (region->dag.nodes.items[i].is_vector ||
                region->dag.nodes.items[i].op == OP_TRACE_WRITE)
                return false;
    }
    const CodeRegion *last = &regions->items[loop.last];
    return holds_loop && last->branches && last->taken == loop.head && last->next > loop.last;
}

static NestVariables mentioned(const Nest *nest, const Dag *dag, unsigned op) {
    NestVariables found = 0;
    ARRAY_EACH (const DagNode, node, dag->nodes)
        for (unsigned lane = 0; node->op == op && lane < node_width(node); lane++)
            found |= nest_variable(nest, node->number + lane);
    return found;
}

static bool list_variables(Nest *nest) {
    for (NestRegion *region = nest->regions; region < nest->regions + nest->region_count;
         region++) {
        ARRAY_EACH (const DagNode, node, region->code->dag.nodes) {
            if (node->op != NODE_OUTPUT || nest_variable(nest, node->number))
                continue;
            if (nest->variable_count == MAX_NEST_VARIABLES)
                return false;
            nest->shapes[nest->variable_count].motion = MOTION_FIXED;
            nest->variables[nest->variable_count++] = node->number;
        }
    }
    return true;
}

static NestVariables live_after(const Compilation *compilation, const Nest *nest) {
    CfgId id = nest->regions[nest->region_count - 1].code->next;
    if (id == PROGRAM_END)
        return 0;
    const CodeRegion *exit = &compilation->regions.items[id];
    NestVariables held = exit->held.count > most_held(compilation) ? UINT64_MAX : 0;
    ARRAY_EACH (const VariableId, variable, exit->held)
        held |= nest_variable(nest, *variable);
    return (held & ~mentioned(nest, &exit->dag, NODE_OUTPUT)) |
           mentioned(nest, &exit->dag, NODE_INPUT);
}

// Within one iteration. What is live at the head comes from the iteration before.
static void find_live(Nest *nest, NestVariables after) {
    for (bool has_grown = true; has_grown;) {
        has_grown = false;
        for (unsigned at = nest->region_count; at--;) {
            NestRegion *region = &nest->regions[at];
            unsigned successors[2], count = nest_successors(nest, at, successors);
            NestVariables out = count ? 0 : after;
            while (count--)
                out |= nest->regions[successors[count]].live;
            NestVariables live = region->reads | (out & ~region->writes);
            has_grown |= live != region->live;
            region->live = live;
        }
    }
}

// False if an iteration hands on something that more than its last region needs.
static bool sort_variables(const Compilation *compilation, Nest *nest) {
    NestVariables read_earlier = 0, written_earlier = 0;
    for (unsigned at = 0; at < nest->region_count; at++) {
        NestRegion *region = &nest->regions[at];
        region->reads = mentioned(nest, &region->code->dag, NODE_INPUT);
        region->writes = mentioned(nest, &region->code->dag, NODE_OUTPUT);
        read_earlier |= at + 1 < nest->region_count ? region->reads : 0;
        written_earlier |= at + 1 < nest->region_count ? region->writes : 0;
    }
    find_live(nest, live_after(compilation, nest));
    EACH_NODE (id, &nest->ending.dag) {
        const DagNode *node = node_at(&nest->ending.dag, id);
        if (node->op != NODE_INPUT || !nest->ending.nodes[id].stride ||
            nest_variable(nest, node->number) & written_earlier)
            continue;
        nest->counters |= nest_variable(nest, node->number);
        nest->shapes[nest_index(nest_variable(nest, node->number))] =
            (LaneShape){MOTION_STEPS, nest->ending.nodes[id].stride};
    }
    nest->carried = nest->regions[0].live & ~nest->counters;
    nest->ends_serially = nest->carried != 0;
    for (NestVariables left = nest->carried; left; left &= left - 1)
        nest->shapes[nest_index(left)] = VARYING;
    return !(nest->carried & (read_earlier | written_earlier));
}

static LaneShape shape_of(const Nest *nest, const NestRegion *region, const Stamps *stored,
                          DagId id) {
    const DagNode *node = node_at(&region->code->dag, id);
    if (node->op == NODE_INPUT) {
        NestVariables variable = nest_variable(nest, node->number);
        return variable ? nest->shapes[nest_index(variable)] : (LaneShape){MOTION_FIXED, 0};
    }
    bool is_uniform = true, is_fixed = node->op != OP_LOAD || !stamps_highest(stored, node->memory);
    EACH_ARG (arg, node) {
        is_uniform &= shape_is_uniform(region->shapes[arg]);
        is_fixed &= region->shapes[arg].motion == MOTION_FIXED;
    }
    LaneShape shape = {is_fixed ? MOTION_FIXED : MOTION_STEPS, 0};
    AffineSum sum;
    if (is_uniform || !node_as_sum(&region->code->dag, id, &sum))
        return is_uniform ? shape : VARYING;
    for (const AffineTerm *term = sum.terms; term < sum.terms + sum.term_count; term++) {
        if (region->shapes[term->node].motion == MOTION_VARIES)
            return VARYING;
        shape.stride += term->factor * region->shapes[term->node].stride;
    }
    return shape;
}

// A variable that is still MOTION_FIXED has not been written yet. Returns whether any has changed.
static bool spread_shapes(Nest *nest, NestRegion *region, const Stamps *stored) {
    bool has_changed = false;
    EACH_NODE (id, &region->code->dag) {
        const DagNode *node = node_at(&region->code->dag, id);
        region->shapes[id] = shape_of(nest, region, stored, id);
        NestVariables variable = node->op == NODE_OUTPUT ? nest_variable(nest, node->number) : 0;
        if (!variable)
            continue;
        LaneShape *known = &nest->shapes[nest_index(variable)], new = region->shapes[node->args[0]];
        if (new.motion == MOTION_VARIES || variable & region->blended ||
            known->motion == MOTION_VARIES ||
            (known->motion == MOTION_STEPS && known->stride != new.stride))
            new = VARYING;
        else
            new.motion = MOTION_STEPS;
        has_changed |= known->motion != new.motion;
        *known = new;
    }
    return has_changed;
}

// Lanes that go from one region to another wait there while the others run those between, and the
// rest of any loop that they have left.
static bool mask_edge(Nest *nest, unsigned from, unsigned to) {
    unsigned first = MIN(from + 1, to), end = to > from ? to : nest->regions[to].loop_end + 1;
    for (unsigned head = from + 1; head-- && to > from;)
        if (nest->regions[head].loop_end >= from && nest->regions[head].loop_end < to && head)
            first = head;
    bool has_changed = false;
    for (unsigned at = first; at < end; at++) {
        NestRegion *region = &nest->regions[at];
        // Those that go round again have not started to wait before they leave the last region.
        NestVariables blended = to > from || at > from ? nest->regions[to].live : 0;
        has_changed |= !region->is_masked || blended & ~region->blended;
        region->is_masked = true;
        region->blended |= blended;
    }
    return has_changed;
}

static bool spread_masks(Nest *nest, unsigned at) {
    NestRegion *region = &nest->regions[at];
    unsigned successors[2], count = nest_successors(nest, at, successors);
    const Dag *dag = &region->code->dag;
    bool parts =
        region->is_masked ||
        (count > 1 && !shape_is_uniform(region->shapes[node_at(dag, dag_jump(dag))->args[0]]));
    for (unsigned i = 0; i < count; i++)
        parts |= nest->regions[successors[i]].is_masked;
    region->parts_lanes = parts;
    bool has_changed = false;
    for (unsigned i = 0; i < count && parts; i++)
        has_changed |= mask_edge(nest, at, successors[i]);
    return has_changed;
}

static void find_shapes(Nest *nest) {
    Stamps stored = {0};
    for (unsigned at = 0; at < nest->region_count; at++) {
        NestRegion *region = &nest->regions[at];
        note_stores(&region->code->dag, &stored);
        region->shapes = NEW(LaneShape, region->code->dag.nodes.count);
        unsigned successors[2];
        for (unsigned i = nest_successors(nest, at, successors); i--;)
            if (successors[i] <= at)
                nest->regions[successors[i]].loop_end = at;
    }
    for (bool has_changed = true; has_changed;) {
        has_changed = false;
        for (unsigned at = 0; at < nest->region_count; at++) {
            has_changed |= spread_shapes(nest, &nest->regions[at], &stored);
            has_changed |= spread_masks(nest, at);
        }
    }
    stamps_free(&stored);
}

static bool is_counted(const Nest *nest) {
    const LoopTest *test = &nest->ending.test;
    const NestRegion *last = &nest->regions[nest->region_count - 1];
    if (!test->kind || test->step ||
        (test->limit && last->shapes[test->limit].motion != MOTION_FIXED))
        return false;
    const ScalarSum *form = &nest->ending.forms[test->counter];
    for (const AffineTerm *term = form->terms; term < form->terms + form->term_count; term++) {
        const DagNode *node = node_at(&nest->ending.dag, term->node);
        if (last->shapes[term->node].motion != MOTION_FIXED &&
            (node->op != NODE_INPUT || !(nest_variable(nest, node->number) & nest->counters)))
            return false;
    }
    return true;
}

static bool can_be_masked(const Nest *nest) {
    for (const NestRegion *region = nest->regions; region < nest->regions + nest->region_count;
         region++)
        ARRAY_EACH (const DagNode, node, region->code->dag.nodes)
            if (region->is_masked && node_touches_memory(node) &&
                !node_can_be_harmless(&region->code->dag, node))
                return false;
    return true;
}

bool nest_analyse(const Compilation *compilation, CfgLoop loop, Nest *nest, const char **why) {
    enum { MAX_NEST_NODES = 512 }; // each is made up to 64 times
    const Cfg *regions = &compilation->regions;
    *nest = (Nest){.loop = loop};
    *why = NULL;
    size_t nodes = 0;
    for (CfgId id = loop.head; id <= loop.last && nest->region_count < MAX_NEST_REGIONS; id++) {
        nest->regions[nest->region_count++].code = &regions->items[id];
        nodes += regions->items[id].dag.nodes.count;
    }
    if (loop.head == loop.last || loop.last - loop.head >= MAX_NEST_REGIONS ||
        nodes > MAX_NEST_NODES || !has_plain_form(regions, loop) || !list_variables(nest))
        return false;
    nest->ending = body_analyse(&regions->items[loop.last].dag);
    if (!sort_variables(compilation, nest))
        return false;
    find_shapes(nest);
    if (!is_counted(nest))
        return false;
    nest_limit_by_memory(nest);
    if (nest->most_groups && !can_be_masked(nest))
        *why = "it stores where its iterations have parted ways";
    return nest->most_groups && !*why;
}

void nest_free(Nest *nest) {
    for (unsigned at = 0; at < nest->region_count; at++)
        memory_free(nest->regions[at].shapes);
    body_free(&nest->ending);
}
