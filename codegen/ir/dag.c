#include "codegen/ir/dag.h"

bool node_is_input_window(const Dag *dag, const DagNode *node) {
    if (node->op != NODE_PACK)
        return false;
    for (unsigned lane = 0; lane < VLEN; lane++) {
        const DagNode *word = node_at(dag, node->args[lane]);
        if (word->op != NODE_INPUT || word->number != node_at(dag, node->args[0])->number + lane)
            return false;
    }
    return true;
}

uint32_t *dag_count_uses(const Dag *dag) {
    uint32_t *uses = NEW(uint32_t, dag->nodes.count);
    EACH_NODE (id, dag)
        EACH_ARG (arg, node_at(dag, id))
            uses[arg]++;
    return uses;
}

void dag_keep(Dag *dag, const bool *is_kept) {
    DagId *moved_to = NEW(DagId, dag->nodes.count);
    DagId count = 1;
    EACH_NODE (id, dag) {
        if (!is_kept[id])
            continue;
        DagNode node = *node_at(dag, id);
        for (unsigned i = 0; i < node.arg_count; i++)
            node.args[i] = moved_to[node.args[i]];
        moved_to[id] = count;
        dag->nodes.items[count++] = node;
    }
    dag->nodes.count = count;
    // A program may have very many small regions.
    dag->nodes.capacity = count;
    dag->nodes.items = memory_resize(dag->nodes.items, count, sizeof(DagNode));
    memory_free(moved_to);
}

void dag_sweep(Dag *dag) {
    bool *is_needed = NEW(bool, dag->nodes.count);
    EACH_NODE_BACKWARD (id, dag) {
        const DagNode *node = node_at(dag, id);
        is_needed[id] |= node_has_effect(node);
        if (is_needed[id])
            EACH_ARG (arg, node)
                is_needed[arg] = true;
    }
    dag_keep(dag, is_needed);
    memory_free(is_needed);
}

static const char *node_name(const DagNode *node) {
    static const char *const names[] = {"lane", "pack", "input", "output"};
    return node->op < OP_COUNT ? op_table[node->op].name : names[node->op - OP_COUNT];
}

static void format_reference(Text *text, const Dag *dag, DagId id) {
    text_printf(text, "%c%u", node_at(dag, id)->is_vector ? 'v' : 's', id);
}

static void format_node(Text *text, const Dag *dag, DagId id) {
    const DagNode *node = node_at(dag, id);
    if (!node_has_effect(node)) {
        format_reference(text, dag, id);
        text_add(text, " = ");
    }
    text_add(text, node_name(node));
    EACH_ARG (arg, node) {
        text_add_char(text, ' ');
        format_reference(text, dag, arg);
    }
    if (node->op == OP_CONST || (node->op >= OP_COUNT && node->op != NODE_PACK))
        text_printf(text, " %u", node->number);
    if (node->op != OP_CONST && node->range.span != UINT32_MAX)
        text_printf(text, " range=%u..%u", node->range.low, node->range.low + node->range.span);
    if (node->op == OP_LOAD || node->op == OP_STORE)
        text_printf(text, " memory=%u..%u", node->memory.start, node->memory.end - 1);
    if (node->hint && node->hint != IR_WHEN_NEEDED)
        text_printf(text, " hint=%d", node->hint);
    if (node->origin.line)
        text_printf(text, "  # line %u", node->origin.line);
    text_add_char(text, '\n');
}

void dag_format(Text *text, const Dag *dag) {
    EACH_NODE (id, dag)
        format_node(text, dag, id);
}

void dag_free(Dag *dag) {
    ARRAY_FREE(dag->nodes);
}
