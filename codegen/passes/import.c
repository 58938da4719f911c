#include "codegen/passes/import.h"

Importer importer_new(const Ir *ir, const VariableId *variable_of) {
    return (Importer){.variable_of = variable_of, .held = NEW(WordValue, ir->block_of.count)};
}

void importer_free(Importer *importer) {
    memory_free(importer->held);
    ARRAY_FREE(importer->touched);
}

void import_start(Importer *importer, RegionFacts facts, bool is_entry) {
    importer->is_entry = is_entry;
    importer->builder = builder_start(facts, PASS_BIT(PASS_INPUT));
}

static void hold(Importer *importer, Word word, WordValue held) {
    if (!importer->held[word].node)
        ARRAY_PUSH(importer->touched, word);
    importer->held[word] = held;
}

static bool holds_lane(const Importer *importer, Word word) {
    return node_at(&importer->builder.dag, importer->held[word].node)->is_vector;
}

static WordValue held_in(Importer *importer, Word word) {
    if (!importer->held[word].node) {
        VariableId variable = importer->variable_of[word];
        DagNode first = {.op = NODE_INPUT, .number = variable};
        if (variable == IR_NONE || importer->is_entry)
            first = (DagNode){.op = OP_CONST};
        hold(importer, word, (WordValue){.node = build(&importer->builder, first)});
    }
    return importer->held[word];
}

static DagId read_scalar(Importer *importer, Word word) {
    WordValue held = held_in(importer, word);
    return holds_lane(importer, word) ? build_lane(&importer->builder, held.node, held.lane)
                                      : held.node;
}

static bool holds_whole_vector(const Importer *importer, Word first) {
    for (unsigned lane = 0; lane < VLEN; lane++) {
        WordValue held = importer->held[first + lane];
        if (held.node != importer->held[first].node || held.lane != lane)
            return false;
    }
    return true;
}

static DagId read_vector(Importer *importer, Word first) {
    if (holds_whole_vector(importer, first))
        return importer->held[first].node;
    DagId lanes[VLEN];
    for (unsigned lane = 0; lane < VLEN; lane++)
        lanes[lane] = read_scalar(importer, first + lane);
    return build_pack(&importer->builder, lanes);
}

static Op dag_form(Op op) {
    switch (op) {
    case OP_VLOAD:
        return OP_LOAD;
    case OP_VSTORE:
        return OP_STORE;
    case OP_VSELECT:
        return OP_SELECT;
    case OP_ADD_IMM:
        return OP_ADD;
    case OP_COREID:
        return OP_CONST;
    default:
        return op_scalar_form(op);
    }
}

static DagId build_op(Importer *importer, const IrOp *op) {
    DagBuilder *builder = &importer->builder;
    const OpInfo *info = &op_table[op->op];
    DagNode node = {.op = dag_form(op->op), .memory = op->memory};
    for (unsigned i = 0; i < info->operand_count; i++) {
        Role role = info->roles[i];
        node.is_vector |= role_words(role) == VLEN;
        if (role == ROLE_READ)
            node.args[node.arg_count++] = read_scalar(importer, op->operands[i]);
        else if (role == ROLE_VREAD)
            node.args[node.arg_count++] = read_vector(importer, op->operands[i]);
    }
    if (op->op == OP_CONST)
        node.number = op->operands[1];
    if (op->op == OP_ADD_IMM)
        node.args[node.arg_count++] = build_constant(builder, op->operands[2], false);
    if (node.op == OP_OR && op->operands[1] == op->operands[2])
        return node.args[0];
    // Dead lanes are computed like the rest, since any junk will do, except that they must not
    // fault.
    if (node.is_vector && op_divides(node.op))
        return build_partial_division(builder, node.op, node.args[0], node.args[1], op->lanes);
    return build(builder, node);
}

void import_op(Importer *importer, const IrOp *op) {
    if (op->op == OP_PAUSE)
        return;
    importer->builder.origin = op->origin;
    DagId id = build_op(importer, op);
    for (unsigned lane = 0; lane < ir_write_width(op); lane++)
        hold(importer, op->operands[0] + lane, (WordValue){id, lane});
}

void import_branch(Importer *importer, Word condition, bool if_zero, Origin origin) {
    DagBuilder *builder = &importer->builder;
    builder->origin = origin;
    DagId test = read_scalar(importer, condition);
    if (if_zero)
        test = build_with_constant(builder, OP_EQ, test, 0);
    build(builder, (DagNode){.op = OP_COND_JUMP, .arg_count = 1, .args = {test}});
}

Dag import_finish(Importer *importer, const Word *outputs, size_t count) {
    DagBuilder *builder = &importer->builder;
    for (size_t i = 0; i < count;) {
        Word word = outputs[i];
        DagNode output = {.op = NODE_OUTPUT, .arg_count = 1, .number = importer->variable_of[word]};
        output.is_vector = i + VLEN <= count && outputs[i + VLEN - 1] == word + VLEN - 1 &&
                           holds_whole_vector(importer, word);
        builder->origin = node_at(&builder->dag, importer->held[word].node)->origin;
        output.args[0] = (output.is_vector ? read_vector : read_scalar)(importer, word);
        build(builder, output);
        i += node_width(&output);
    }
    ARRAY_EACH (const Word, word, importer->touched)
        importer->held[*word] = (WordValue){0};
    importer->touched.count = 0;
    return builder_finish(builder);
}
