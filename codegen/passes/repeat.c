#include "codegen/passes/repeat.h"

#include "codegen/ir/dag_builder.h"
#include "codegen/passes/list.h"

// Each iteration is a rewrite of the loop's graph into the same builder.
typedef struct {
    Rewrite rewrite;
    DagId *writers; // by input of the loop: the output that writes its variable, or 0
    DagId *starts;  // by input: the new node that the coming iteration reads, or 0 for the variable
    // Held back, so that the loads of later iterations need not wait for them.
    ARRAY(DagNode) stores;
} Repeater;

static int compare_variables(const void *first, const void *second, void *dag) {
    VariableId a = node_at(dag, *(const DagId *)first)->number;
    VariableId b = node_at(dag, *(const DagId *)second)->number;
    return (a > b) - (a < b);
}

// The nodes of one kind, by rising variable and ending with 0.
static DagId *list_by_variable(const Dag *dag, unsigned op) {
    DagId *list = NEW(DagId, dag->nodes.count);
    size_t count = 0;
    EACH_NODE (id, dag)
        if (node_at(dag, id)->op == op)
            list[count++] = id;
    qsort_r(list, count, sizeof *list, compare_variables, (void *)dag);
    return list;
}

// By input of the loop: the output of `before` that writes its variable, or 0.
static DagId *find_writers(const Dag *loop, const Dag *before) {
    DagId *writers = NEW(DagId, loop->nodes.count);
    DagId *inputs = list_by_variable(loop, NODE_INPUT);
    DagId *outputs = list_by_variable(before, NODE_OUTPUT);
    for (const DagId *input = inputs, *output = outputs; *input && *output;) {
        const DagNode *writer = node_at(before, *output);
        VariableId variable = node_at(loop, *input)->number;
        if (variable >= writer->number + node_width(writer))
            output++;
        else
            writers[*input++] = variable >= writer->number ? *output : 0;
    }
    memory_free(inputs);
    memory_free(outputs);
    return writers;
}

static DagId find_jump(const Dag *loop) {
    EACH_NODE_BACKWARD (id, loop)
        if (node_at(loop, id)->op == OP_COND_JUMP)
            return id;
    return 0;
}

bool loop_is_foreseeable(const Dag *loop) {
    DagId *writers = find_writers(loop, loop);
    bool *is_seen = NEW(bool, loop->nodes.count), is_foreseeable = true;
    ARRAY(DagId) pending = {0};
    ARRAY_PUSH(pending, find_jump(loop));
    while (pending.count && is_foreseeable) {
        DagId id = pending.items[--pending.count];
        const DagNode *node = node_at(loop, id);
        if (!id || is_seen[id])
            continue;
        is_seen[id] = true;
        is_foreseeable = node->op != OP_LOAD && !op_divides(node->op);
        ARRAY_PUSH(pending, writers[id]);
        EACH_ARG (arg, node)
            ARRAY_PUSH(pending, arg);
    }
    ARRAY_FREE(pending);
    memory_free(is_seen);
    memory_free(writers);
    return is_foreseeable;
}

static Repeater repeater_start(const Dag *loop) {
    return (Repeater){.rewrite = rewrite_start(loop),
                      .writers = find_writers(loop, loop),
                      .starts = NEW(DagId, loop->nodes.count)};
}

// What the iteration that was just added leaves in an input's variable.
static DagId value_left(Repeater *repeater, DagId input) {
    Rewrite *rewrite = &repeater->rewrite;
    const DagNode *output = node_at(rewrite->old, repeater->writers[input]);
    DagId value = rewrite->new_ids[output->args[0]];
    unsigned lane = node_at(rewrite->old, input)->number - output->number;
    return output->is_vector ? build_lane(&rewrite->builder, value, lane) : value;
}

static bool adds_constant(const Dag *dag, DagId id, uint32_t *step) {
    const DagNode *node = node_at(dag, id);
    return node->op == OP_ADD && !node->is_vector && node_constant(dag, node->args[1], step);
}

// `(x + j) + k` as one step, so that no iteration's counters and addresses wait for the last one's.
static DagId join_steps(DagBuilder *builder, DagId id) {
    DagId inner = node_at(&builder->dag, id)->args[0];
    uint32_t j, k;
    if (!adds_constant(&builder->dag, id, &k) || !adds_constant(&builder->dag, inner, &j))
        return id;
    return build_with_constant(builder, OP_ADD, node_at(&builder->dag, inner)->args[0], j + k);
}

// The address as `*base` plus a constant.
static uint32_t split_address(const Dag *dag, const DagNode *access, DagId *base) {
    uint32_t offset;
    bool is_sum = adds_constant(dag, access->args[0], &offset);
    *base = is_sum ? node_at(dag, access->args[0])->args[0] : access->args[0];
    return is_sum ? offset : 0;
}

static bool may_overlap(const Dag *dag, const DagNode *a, const DagNode *b) {
    if (a->memory.end <= b->memory.start || b->memory.end <= a->memory.start)
        return false;
    DagId a_base, b_base;
    Span a_words = {split_address(dag, a, &a_base), node_width(a)};
    Span b_words = {split_address(dag, b, &b_base), node_width(b)};
    return a_base != b_base || spans_overlap(a_words, b_words);
}

static void release_stores(Repeater *repeater) {
    DagBuilder *builder = &repeater->rewrite.builder;
    Origin origin = builder->origin;
    ARRAY_EACH (const DagNode, store, repeater->stores) {
        builder->origin = store->origin;
        build(builder, *store);
    }
    builder->origin = origin;
    repeater->stores.count = 0;
}

// Returns 0 for an effect.
static DagId add_node(Repeater *repeater, DagId id, bool takes_effect) {
    DagBuilder *builder = &repeater->rewrite.builder;
    DagNode node = rewrite_args(&repeater->rewrite, id);
    if (node_has_effect(&node)) {
        if (takes_effect && node.op != NODE_OUTPUT && node.op != OP_COND_JUMP)
            ARRAY_PUSH(repeater->stores, node);
        return 0;
    }
    for (size_t i = 0; node.op == OP_LOAD && i < repeater->stores.count; i++)
        if (may_overlap(&builder->dag, &node, &repeater->stores.items[i]))
            release_stores(repeater);
    return join_steps(builder, build(builder, node));
}

// Returns the iteration's test. If it is only looked ahead to, all that the test does not need is
// swept.
static DagId add_iteration(Repeater *repeater, bool takes_effect) {
    Rewrite *rewrite = &repeater->rewrite;
    const Dag *loop = rewrite->old;
    EACH_NODE (id, loop)
        rewrite->new_ids[id] =
            repeater->starts[id] ? repeater->starts[id] : add_node(repeater, id, takes_effect);
    EACH_NODE (id, loop)
        if (repeater->writers[id])
            repeater->starts[id] = value_left(repeater, id);
    const DagNode *jump = node_at(loop, find_jump(loop));
    rewrite->builder.origin = jump->origin;
    return rewrite->new_ids[jump->args[0]];
}

static DagId is_zero(DagBuilder *builder, DagId test) {
    return build_with_constant(builder, OP_EQ, test, 0);
}

// Whether none of the tests is zero, by a balanced tree.
static DagId all_hold(DagBuilder *builder, const DagId *tests, unsigned count) {
    if (count == 1)
        return build_binary(builder, OP_LT, build_constant(builder, 0, false), *tests);
    DagId first = all_hold(builder, tests, count / 2);
    return build_binary(builder, OP_AND, first,
                        all_hold(builder, tests + count / 2, count - count / 2));
}

static void add_jump(DagBuilder *builder, DagId test) {
    build(builder, (DagNode){.op = OP_COND_JUMP, .arg_count = 1, .args = {test}});
}

static Dag repeater_finish(Repeater *repeater) {
    Dag dag = {0};
    rewrite_finish(&repeater->rewrite, &dag);
    memory_free(repeater->writers);
    memory_free(repeater->starts);
    ARRAY_FREE(repeater->stores);
    if (dag_has_had(&dag, PASS_TREES))
        chains_to_trees(&dag);
    return dag;
}

static void start_from_constants(Repeater *repeater, const Dag *entry) {
    DagId *writers = find_writers(repeater->rewrite.old, entry);
    uint32_t value;
    EACH_NODE (id, repeater->rewrite.old)
        if (writers[id] && node_constant(entry, node_at(entry, writers[id])->args[0], &value))
            repeater->starts[id] = build_constant(&repeater->rewrite.builder, value, false);
    memory_free(writers);
}

Dag loop_guard(const Dag *loop, unsigned iterations, const Dag *entry) {
    Repeater repeater = repeater_start(loop);
    DagBuilder *builder = &repeater.rewrite.builder;
    if (entry)
        start_from_constants(&repeater, entry);
    DagId tests[MAX_REPEATS] = {0};
    for (unsigned iteration = 0; iteration < iterations - 1; iteration++)
        tests[iteration] = add_iteration(&repeater, false);
    add_jump(builder, is_zero(builder, all_hold(builder, tests, iterations - 1)));
    return repeater_finish(&repeater);
}

Dag loop_repeated(const Dag *loop, unsigned iterations, VariableId is_done) {
    Repeater repeater = repeater_start(loop);
    DagBuilder *builder = &repeater.rewrite.builder;
    DagId tests[MAX_REPEATS] = {0};
    for (unsigned iteration = 0; iteration < iterations; iteration++)
        tests[0] = add_iteration(&repeater, true);
    release_stores(&repeater);
    DagId ended = is_zero(builder, tests[0]);
    build(builder,
          (DagNode){.op = NODE_OUTPUT, .arg_count = 1, .args = {ended}, .number = is_done});
    EACH_NODE (id, loop)
        if (node_at(loop, id)->op == NODE_OUTPUT)
            rewrite_copy(&repeater.rewrite, id);
    for (unsigned iteration = 1; iteration < iterations; iteration++)
        tests[iteration] = add_iteration(&repeater, false);
    add_jump(builder, all_hold(builder, tests, iterations));
    return repeater_finish(&repeater);
}

Dag loop_exit(const Dag *loop, VariableId is_done) {
    DagBuilder builder = builder_start(loop->facts, loop->done);
    builder.origin = node_at(loop, find_jump(loop))->origin;
    add_jump(&builder, build(&builder, (DagNode){.op = NODE_INPUT, .number = is_done}));
    return builder_finish(&builder);
}
