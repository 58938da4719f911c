// A value that is the same in every lane, or steps from lane to lane, stays a scalar: that of its
// group's first lane. Where lanes part ways, all the regions run, in the order of the layout. Each
// then has a mask of the lanes that are in it, and a loop goes round while any lane wants to.
#include "codegen/passes/loops/nest_lanes.h"

#include "codegen/passes/flow/harmless.h"
#include "codegen/passes/loops/wide_body.h"
#include "codegen/passes/loops/writer.h"

typedef struct {
    const Nest *nest;
    NestLanes *lanes;
    VariableId homes[MAX_NEST_VARIABLES]; // of the first group; those of the others follow
    VariableId masks[MAX_NEST_REGIONS];   // likewise
    VariableId taken;                     // iterations, in this turn
    // Of the region that is being written.
    Stitcher code;
    const NestRegion *region;
    DagId (*values)[MAX_NEST_GROUPS]; // by node
} LaneWriter;

#define EACH_GROUP(group, self) for (unsigned group = 0; group < (self)->lanes->groups; group++)

static bool is_vector(LaneShape shape) {
    return shape.motion == MOTION_VARIES;
}

// Whether one variable, the nest's own, serves all the groups.
static bool is_shared(const LaneWriter *self, unsigned index) {
    return shape_is_uniform(self->nest->shapes[index]) || self->nest->carried >> index & 1 ||
           (self->nest->counters >> index & 1 && !self->lanes->groups_overlap);
}

static VariableId home_of(const LaneWriter *self, unsigned index, unsigned group) {
    return self->homes[index] + group * (is_vector(self->nest->shapes[index]) ? VLEN : 1);
}

static DagId read_variable(LaneWriter *self, VariableId variable, unsigned group) {
    NestVariables bit = nest_variable(self->nest, variable);
    if (!bit)
        return stitch_read(&self->code, variable, false);
    LaneShape shape = self->nest->shapes[nest_index(bit)];
    if (is_shared(self, nest_index(bit)))
        return stitch_offset(&self->code, stitch_read(&self->code, variable, false),
                             group * VLEN * shape.stride);
    return stitch_read(&self->code, home_of(self, nest_index(bit), group), is_vector(shape));
}

static DagId in_lane(LaneWriter *self, DagId value, LaneShape shape, unsigned lane) {
    return is_vector(shape) ? build_lane(&self->code.builder, value, lane)
                            : stitch_offset(&self->code, value, lane * shape.stride);
}

static DagId vector_of(LaneWriter *self, DagId id, unsigned group) {
    LaneShape shape = self->region->shapes[id];
    DagId value = self->values[id][group];
    return is_vector(shape) ? value : build_steps(&self->code.builder, value, shape.stride);
}

static DagId build_access(LaneWriter *self, DagNode node, unsigned group) {
    DagBuilder *builder = &self->code.builder;
    DagId address = node.args[0], value = node.args[1], words[VLEN];
    LaneShape shape = self->region->shapes[address];
    DagId first = node.args[0] = self->values[address][group];
    node.is_vector = true;
    if (shape.stride == 1 && (!self->region->is_masked || node_is_harmless(&builder->dag, &node))) {
        node.args[1] = node.op == OP_STORE ? vector_of(self, value, group) : 0;
        return build(builder, node);
    }
    node.is_vector = false;
    if (self->region->is_masked && !node_is_harmless(&builder->dag, &node)) {
        first = build_with_constant(builder, OP_MOD, vector_of(self, address, group),
                                    builder->dag.facts.memory.words);
        shape = (LaneShape){MOTION_VARIES, 0};
    }
    for (unsigned lane = 0; lane < VLEN; lane++) {
        node.args[0] = in_lane(self, first, shape, lane);
        if (node.op == OP_STORE)
            node.args[1] = build_lane(builder, vector_of(self, value, group), lane);
        words[lane] = stitch_node(&self->code, node);
    }
    return node.op == OP_LOAD ? build_pack(builder, words) : 0;
}

static DagId build_for_group(LaneWriter *self, DagId id, unsigned group) {
    DagNode node = *node_at(&self->region->code->dag, id);
    self->code.builder.origin = node.origin;
    node.is_vector = is_vector(self->region->shapes[id]);
    if (node.op == NODE_INPUT)
        return read_variable(self, node.number, group);
    if (node.op == NODE_OUTPUT || node.op == OP_COND_JUMP)
        return 0;
    if (node.op == OP_STORE || (node.op == OP_LOAD && node.is_vector))
        return build_access(self, node, group);
    for (unsigned i = 0; i < node.arg_count; i++)
        node.args[i] = node.is_vector ? vector_of(self, node.args[i], group)
                                      : self->values[node.args[i]][group];
    return stitch_node(&self->code, node);
}

static void write_output(LaneWriter *self, const DagNode *output, const DagId *masks) {
    NestVariables bit = nest_variable(self->nest, output->number);
    unsigned index = nest_index(bit);
    if (bit & self->nest->counters)
        return;
    EACH_GROUP(group, self) {
        DagId value = is_vector(self->nest->shapes[index]) ? vector_of(self, output->args[0], group)
                                                           : self->values[output->args[0]][group];
        if (bit & self->region->blended)
            value = build_select(&self->code.builder, masks[group], value,
                                 read_variable(self, output->number, group));
        stitch_write(&self->code,
                     is_shared(self, index) ? output->number : home_of(self, index, group), value);
    }
}

// Whether a region's mask may hold lanes already when another sends it some.
static bool may_hold_lanes(const Nest *nest, unsigned to, unsigned from) {
    for (unsigned at = to > from ? 0 : to; at <= from; at++) {
        unsigned successors[2], end = nest->regions[at].loop_end;
        if (at && at != to && end >= from && (to < at || to > end))
            return true;
        for (unsigned i = at < from ? nest_successors(nest, at, successors) : 0; i--;)
            if (successors[i] == to)
                return true;
    }
    return false;
}

static void send_lanes(LaneWriter *self, unsigned from, unsigned to, const DagId *masks) {
    DagBuilder *builder = &self->code.builder;
    const CodeRegion *code = self->region->code;
    EACH_GROUP(group, self) {
        DagId going = masks[group];
        if (code->branches) {
            DagId test = vector_of(self, node_at(&code->dag, dag_jump(&code->dag))->args[0], group);
            test = code->taken == self->nest->loop.head + to
                       ? build_binary(builder, OP_LT, build_constant(builder, 0, true), test)
                       : build_is_zero(builder, test);
            going = build_binary(builder, OP_AND, going, test);
        }
        VariableId mask = self->masks[to] + group * VLEN;
        if (may_hold_lanes(self->nest, to, from))
            going = build_binary(builder, OP_OR, going, stitch_read(&self->code, mask, true));
        stitch_write(&self->code, mask, going);
    }
}

// Returns the test of the region's jump, or 0.
static DagId write_exits(LaneWriter *self, unsigned at, const DagId *masks) {
    LaneRegion *region = &self->lanes->regions[at];
    const CodeRegion *code = self->region->code;
    region->next = code->next - self->nest->loop.head;
    region->taken = code->taken - self->nest->loop.head;
    if (!self->region->parts_lanes)
        return code->branches ? self->values[node_at(&code->dag, dag_jump(&code->dag))->args[0]][0]
                              : 0;
    DagId test = 0, waiting[MAX_NEST_GROUPS];
    unsigned successors[2];
    region->next = at + 1;
    for (unsigned i = nest_successors(self->nest, at, successors); i--;) {
        unsigned to = successors[i];
        if (self->nest->regions[to].is_masked)
            send_lanes(self, at, to, masks);
        if (to > at || self->nest->regions[to].loop_end != at)
            continue;
        EACH_GROUP(group, self)
        waiting[group] = stitch_read(&self->code, self->masks[to] + group * VLEN, true);
        DagId any = build_reduction(&self->code.builder, REDUCE_OR, waiting, self->lanes->groups);
        test = build_lane_reduction(&self->code.builder, REDUCE_OR, any);
        region->taken = to;
    }
    return test;
}

static DagId write_in_lanes(LaneWriter *self, unsigned at) {
    const Dag *dag = &self->region->code->dag;
    DagId masks[MAX_NEST_GROUPS];
    EACH_GROUP(group, self) {
        masks[group] = build_constant(&self->code.builder, 1, true);
        if (!self->region->is_masked)
            continue;
        masks[group] = stitch_read(&self->code, self->masks[at] + group * VLEN, true);
        stitch_write(&self->code, self->masks[at] + group * VLEN,
                     build_constant(&self->code.builder, 0, true));
    }
    self->values = memory_new(dag->nodes.count, sizeof *self->values);
    self->code.build_risky = self->region->is_masked ? build_harmless : NULL;
    EACH_NODE (id, dag)
        EACH_GROUP(group, self)
    self->values[id][group] = build_for_group(self, id, group);
    ARRAY_EACH (const DagNode, node, dag->nodes)
        if (node->op == NODE_OUTPUT)
            write_output(self, node, masks);
    DagId test = write_exits(self, at, masks);
    memory_free(self->values);
    return test;
}

// Puts one iteration's values in the nest's own variables.
static void take_lane(LaneWriter *self, unsigned group, unsigned lane) {
    const Nest *nest = self->nest;
    for (unsigned index = 0; index < nest->variable_count; index++)
        if (!is_shared(self, index) && !(nest->counters >> index & 1))
            stitch_write(&self->code, nest->variables[index],
                         in_lane(self, read_variable(self, nest->variables[index], group),
                                 nest->shapes[index], lane));
}

static void write_serial_ending(LaneWriter *self) {
    const Nest *nest = self->nest;
    DagId uniform[MAX_NEST_VARIABLES];
    for (unsigned index = 0; index < nest->variable_count; index++)
        uniform[index] = stitch_read(&self->code, nest->variables[index], false);
    for (unsigned lane = 0; lane < self->lanes->groups * VLEN; lane++) {
        for (unsigned index = 0; index < nest->variable_count; index++)
            if (shape_is_uniform(nest->shapes[index]))
                stitch_write(&self->code, nest->variables[index], uniform[index]);
        take_lane(self, lane / VLEN, lane % VLEN);
        stitch_graph(&self->code, &self->region->code->dag);
    }
}

static void advance_counters(LaneWriter *self, DagId iterations, unsigned group) {
    for (NestVariables left = self->nest->counters; left; left &= left - 1) {
        unsigned index = nest_index(left);
        VariableId counter = self->nest->variables[index];
        stitch_write(
            &self->code, group < self->lanes->groups ? home_of(self, index, group) : counter,
            build_scaled_sum(&self->code.builder, iterations, self->nest->shapes[index].stride,
                             stitch_read(&self->code, counter, false)));
    }
}

// A turn leaves no iterations, or VLEN at least. Its last groups move back to stay within it.
static void place_groups(LaneWriter *self) {
    DagBuilder *builder = &self->code.builder;
    uint32_t full = self->lanes->groups * VLEN;
    DagId left = stitch_read(&self->code, self->lanes->left, false);
    DagId most = build_select(builder, build_with_constant(builder, OP_LT, left, full + VLEN),
                              build_constant(builder, full - VLEN, false),
                              build_constant(builder, full, false));
    DagId taken =
        build_select(builder, build_with_constant(builder, OP_LT, left, full + 1), left, most);
    stitch_write(&self->code, self->taken, taken);
    DagId starts[2] = {stitch_offset(&self->code, taken, -(uint32_t)VLEN)};
    EACH_GROUP(group, self) {
        starts[1] = build_constant(builder, group * VLEN, false);
        advance_counters(self, build_reduction(builder, REDUCE_MIN, starts, 2), group);
    }
}

static void start_turn(LaneWriter *self) {
    DagId zeros = build_constant(&self->code.builder, 0, true);
    EACH_GROUP(group, self) {
        for (unsigned index = 0; index < self->nest->variable_count; index++)
            if (is_vector(self->nest->shapes[index]) && !is_shared(self, index))
                stitch_write(&self->code, home_of(self, index, group), zeros);
        for (unsigned at = 0; at < self->nest->region_count; at++)
            if (self->nest->regions[at].is_masked)
                stitch_write(&self->code, self->masks[at] + group * VLEN, zeros);
    }
    if (self->lanes->groups_overlap)
        place_groups(self);
}

static DagId write_ending(LaneWriter *self, unsigned at) {
    DagBuilder *builder = &self->code.builder;
    DagId taken = self->lanes->groups_overlap
                      ? stitch_read(&self->code, self->taken, false)
                      : build_constant(builder, self->lanes->groups * VLEN, false);
    if (self->nest->ends_serially) {
        write_serial_ending(self);
    } else {
        write_in_lanes(self, at);
        take_lane(self, self->lanes->groups - 1, VLEN - 1);
        advance_counters(self, taken, self->lanes->groups);
    }
    DagId left =
        build_binary(builder, OP_SUB, stitch_read(&self->code, self->lanes->left, false), taken);
    stitch_write(&self->code, self->lanes->left, left);
    self->lanes->regions[at].taken = 0;
    self->lanes->regions[at].next = at + 1;
    return build_binary(builder, OP_LT,
                        build_constant(builder, nest_lanes_fewest(self->lanes) - 1, false), left);
}

NestLanes nest_lanes_build(Compilation *compilation, const Nest *nest, unsigned groups,
                           bool groups_overlap) {
    NestLanes lanes = {
        .groups = groups, .groups_overlap = groups_overlap, .left = add_variables(compilation, 1)};
    LaneWriter self = {.nest = nest, .lanes = &lanes, .taken = add_variables(compilation, 1)};
    for (unsigned index = 0; index < nest->variable_count; index++)
        self.homes[index] =
            add_variables(compilation, groups * (is_vector(nest->shapes[index]) ? VLEN : 1));
    for (unsigned at = 0; at < nest->region_count; at++) {
        self.masks[at] = (VariableId)compilation->ranges.count;
        for (unsigned group = 0; group < groups && nest->regions[at].is_masked; group++)
            add_variables_like(compilation, &(DagNode){.is_vector = true, .range = {0, 1}});
    }
    for (unsigned at = 0; at < nest->region_count; at++) {
        self.region = &nest->regions[at];
        self.code = stitch_start(compilation, nest->loop.head + at, true);
        if (!at)
            start_turn(&self);
        DagId test =
            at + 1 < nest->region_count ? write_in_lanes(&self, at) : write_ending(&self, at);
        self.code.builder.origin = self.region->code->jump_origin;
        lanes.regions[at].dag = stitch_finish(&self.code, test);
    }
    return lanes;
}

void nest_lanes_free(NestLanes *lanes) {
    for (unsigned at = 0; at < MAX_NEST_REGIONS; at++)
        dag_free(&lanes->regions[at].dag);
}
