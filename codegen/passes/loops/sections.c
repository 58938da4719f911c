#include "codegen/passes/loops/sections.h"

#include "codegen/passes/loops/writer.h"

typedef enum { SECTION_PROLOGUE, SECTION_KERNEL, SECTION_EPILOGUE } SectionKind;

// Steps and iterations count from the section's first step.
typedef struct {
    SectionKind kind;
    PipelineSections *all;
    Stitcher *code;
    DagId *steady; // for iteration 0
    DagId *made;   // by step and node
} Section;

static Section section_start(SectionKind kind, PipelineSections *all, Stitcher *code,
                             uint32_t steps) {
    return (Section){kind, all, code, stitch_steady_values(code, all->body),
                     NEW(DagId, steps * all->body->dag.nodes.count)};
}

static void section_free(Section *section) {
    memory_free(section->steady);
    memory_free(section->made);
}

static uint32_t offset_of(const LoopBody *body, DagId id, int32_t iteration) {
    return body->forms[id].offset + (uint32_t)iteration * body->nodes[id].stride;
}

// Values that step are the same if their sums are. Those with the same terms become one family.
static HeldValue *find_held(Section *section, DagId id, int32_t iteration) {
    const LoopBody *body = section->all->body;
    Compilation *compilation = section->code->compilation;
    VariableKin kin = {(uint32_t)compilation->kin.count + 1, offset_of(body, id, iteration)};
    bool steps = body->nodes[id].motion == MOTION_STEPS;
    ARRAY_EACH (HeldValue, held, section->all->held) {
        if (held->node == id && held->iteration == iteration)
            return held;
        if (!steps || body->nodes[held->node].motion != MOTION_STEPS ||
            sums_compare_terms(&body->forms[id], &body->forms[held->node]))
            continue;
        kin.family = compilation->kin.items[held->variable].family;
        if (kin.offset == offset_of(body, held->node, held->iteration))
            return held;
    }
    VariableId variable = add_variables(compilation, node_width(node_at(&body->dag, id)));
    if (steps)
        compilation->kin.items[variable] = kin;
    ARRAY_PUSH(section->all->held, (HeldValue){id, iteration, variable, false});
    return &ARRAY_LAST(section->all->held);
}

static DagId read_held(Section *section, DagId id, int32_t iteration) {
    HeldValue *held = find_held(section, id, iteration);
    held->is_read_by_kernel |= section->kind == SECTION_KERNEL;
    return stitch_read(section->code, held->variable,
                       node_at(&section->all->body->dag, id)->is_vector);
}

static DagId value_of(Section *section, DagId id, int32_t iteration);

static DagId build_for(Section *section, DagId id, int32_t iteration) {
    DagNode node = *node_at(&section->all->body->dag, id);
    for (unsigned i = 0; i < node.arg_count; i++)
        node.args[i] = value_of(section, node.args[i], iteration);
    section->code->builder.origin = node.origin;
    return build(&section->code->builder, node);
}

static DagId input_value(Section *section, DagId id, int32_t iteration) {
    const LoopBody *body = section->all->body;
    if (section->kind == SECTION_PROLOGUE && iteration == 0)
        return stitch_read(section->code, node_at(&body->dag, id)->number, false);
    unsigned lane;
    DagId source = body_source(body, id, &lane), value = value_of(section, source, iteration - 1);
    return node_at(&body->dag, source)->is_vector ? build_lane(&section->code->builder, value, lane)
                                                  : value;
}

static DagId value_of(Section *section, DagId id, int32_t iteration) {
    const LoopBody *body = section->all->body;
    const DagNode *node = node_at(&body->dag, id);
    const BodyNode *info = &body->nodes[id];
    if (info->motion == MOTION_STEPS && section->kind == SECTION_KERNEL)
        return read_held(section, id, iteration);
    if (info->motion != MOTION_VARIES)
        return stitch_offset(section->code, section->steady[id],
                             (uint32_t)iteration * info->stride);
    if (node->op == NODE_INPUT)
        return input_value(section, id, iteration);
    if (node->op == NODE_PACK && node_is_input_window(&body->dag, node) &&
        (section->kind != SECTION_PROLOGUE || iteration)) {
        // A whole vector is followed once, and not once for each lane.
        unsigned lane;
        DagId writer = body->nodes[node->args[0]].writer;
        if (writer && writer == body->nodes[node->args[VLEN - 1]].writer)
            return value_of(section, body_source(body, node->args[0], &lane), iteration - 1);
    }
    if (modulo_is_name(&body->dag, node))
        return build_for(section, id, iteration);
    int32_t step = iteration + (int32_t)section->all->schedule->lags[id];
    return step < 0 ? read_held(section, id, iteration)
                    : section->made[(size_t)step * body->dag.nodes.count + id];
}

// Does the work of that many steps for the iterations from `first` up to `end`.
static void write_steps(Section *section, uint32_t steps, int32_t first, int32_t end) {
    const ModuloSchedule *schedule = section->all->schedule;
    for (uint32_t step = 0; step < steps; step++) {
        ARRAY_EACH (const DagId, id, schedule->order) {
            int32_t iteration = (int32_t)step - (int32_t)schedule->lags[*id];
            if (iteration >= first && iteration < end)
                section->made[step * section->all->body->dag.nodes.count + *id] =
                    build_for(section, *id, iteration);
        }
    }
}

// Writes take effect together, so they wait here until all values have been read.
static void write_all(Stitcher *code, VariableValues *writes) {
    ARRAY_EACH (const VariableValue, write, *writes)
        stitch_write(code, write->variable, write->value);
    ARRAY_FREE(*writes);
}

static void write_epilogue(PipelineSections *all, Stitcher *code, uint32_t extra) {
    const Dag *dag = &all->body->dag;
    Section section = section_start(SECTION_EPILOGUE, all, code, all->schedule->fill + extra);
    write_steps(&section, all->schedule->fill + extra, INT32_MIN, (int32_t)extra);
    VariableValues writes = {0};
    EACH_NODE (id, dag) {
        const DagNode *node = node_at(dag, id);
        if (node->op == NODE_OUTPUT)
            ARRAY_PUSH(writes, (VariableValue){
                                   node->number,
                                   value_of(&section, node->args[0], (int32_t)extra - 1), false});
    }
    write_all(code, &writes);
    section_free(&section);
}

PipelineSections sections_build(CfgId loop, const LoopBody *body, const ModuloSchedule *schedule,
                                Epilogue *epilogues, size_t epilogue_count) {
    Compilation *compilation = epilogues->code.compilation;
    PipelineSections all = {
        .body = body, .schedule = schedule, .counter = add_variables(compilation, 1)};
    Stitcher code = stitch_start(compilation, loop, true);
    Origin origin = code.builder.origin;
    Section kernel = section_start(SECTION_KERNEL, &all, &code, schedule->steps);
    write_steps(&kernel, schedule->steps, INT32_MIN, INT32_MAX);
    for (size_t i = 0; i < epilogue_count; i++)
        write_epilogue(&all, &epilogues[i].code, epilogues[i].extra);

    VariableValues writes = {0};
    for (size_t i = 0; i < all.held.count; i++) { // the list may grow
        HeldValue held = all.held.items[i];
        const DagNode *node = node_at(&body->dag, held.node);
        uint32_t stride = body->nodes[held.node].stride;
        code.builder.origin = node->origin;
        DagId next = stride
                         ? stitch_offset(&code, stitch_read(&code, held.variable, node->is_vector),
                                         schedule->steps * stride)
                         : value_of(&kernel, held.node, held.iteration + (int32_t)schedule->steps);
        ARRAY_PUSH(writes, (VariableValue){held.variable, next, false});
    }
    write_all(&code, &writes);
    code.builder.origin = origin;
    all.kernel = stitch_finish(&code, stitch_count_down(&code, all.counter));
    section_free(&kernel);
    return all;
}

void sections_write_prologue(const PipelineSections *sections, Stitcher *code, DagId turns) {
    const LoopBody *body = sections->body;
    const ModuloSchedule *schedule = sections->schedule;
    PipelineSections all = *sections; // to which a prologue adds nothing
    Section section = section_start(SECTION_PROLOGUE, &all, code, schedule->fill);
    write_steps(&section, schedule->fill, 0, INT32_MAX);
    VariableValues writes = {0};
    ARRAY_EACH (const HeldValue, held, all.held)
        if (held->is_read_by_kernel)
            ARRAY_PUSH(writes, (VariableValue){held->variable,
                                               value_of(&section, held->node,
                                                        held->iteration + (int32_t)schedule->fill),
                                               false});
    EACH_NODE (id, &body->dag) {
        uint32_t stride = body->nodes[id].stride;
        if (node_at(&body->dag, id)->op != NODE_INPUT || !stride)
            continue;
        DagId by_turns =
            build_with_constant(&code->builder, OP_MUL, turns, schedule->steps * stride);
        DagId last = build_binary(&code->builder, OP_ADD, by_turns,
                                  value_of(&section, id, (int32_t)schedule->fill));
        ARRAY_PUSH(writes, (VariableValue){node_at(&body->dag, id)->number, last, false});
    }
    write_all(code, &writes);
    stitch_write(code, sections->counter, turns);
    section_free(&section);
}

void sections_free(PipelineSections *sections) {
    ARRAY_FREE(sections->held);
    dag_free(&sections->kernel);
}
