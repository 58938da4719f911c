#include "codegen/ir/verify.h"

#include <stdio.h>

#ifndef VERIFIES_PASSES
#define VERIFIES_PASSES 0
#endif

// A letter for the node and one for each argument: s for a scalar, v for a vector, and = for
// either, as the node is. Null for an operation that no graph holds.
static const char *signature(unsigned op) {
    switch (op) {
    case NODE_LANE:
        return "sv";
    case NODE_PACK:
        return "vssssssss";
    case NODE_PAIR:
        return "vss";
    case NODE_CHOICE:
        return "=========";
    case OP_JUMP:
    case NODE_ANY:
    case NODE_INPUT:
    case OP_CONST:
        return "s";
    case NODE_OUTPUT:
        return "==";
    case OP_VBROADCAST:
        return "vs";
    case OP_LOAD:
        return "=s";
    case OP_STORE:
        return "=s=";
    case OP_TRACE_WRITE:
    case OP_COND_JUMP:
    case OP_JUMP_INDIRECT:
        return "ss";
    case OP_SELECT:
        return "====";
    case OP_MULTIPLY_ADD:
        return "vvvv";
    default:
        return op_is_scalar_binary(op) ? "===" : NULL;
    }
}

static bool has_width(const DagNode *value, char letter, const DagNode *user) {
    return value->is_vector == (letter == '=' ? user->is_vector : letter == 'v');
}

// These return what is wrong, or null.

static const char *argument_fault(const Dag *dag, DagId id) {
    const DagNode *node = node_at(dag, id);
    const char *letters = signature(node->op);
    if (!letters)
        return "its operation has no place in a graph";
    if (node->arg_count + 1U != strlen(letters))
        return "it has the wrong number of arguments";
    if (!has_width(node, letters[0], node))
        return "its result has the wrong width";
    EACH_ARG (arg, node) {
        if (!arg || arg >= id)
            return "an argument does not come before it";
        if (node_has_effect(node_at(dag, arg)))
            return "an argument has no value";
        if (!has_width(node_at(dag, arg), letters[1 + arg_at], node))
            return "an argument has the wrong width";
    }
    return NULL;
}

static const char *attribute_fault(const DagNode *node) {
    if (node->op == NODE_LANE && node->number >= VLEN)
        return "there is no such lane";
    if (node->op == OP_CONST && (node->range.span || node->range.low != node->number))
        return "its range is not its value";
    bool touches_memory = node_accesses_memory(node) || node->op == OP_TRACE_WRITE;
    if (touches_memory && node->memory.start >= node->memory.end)
        return "it claims no memory";
    return NULL;
}

bool dag_verify(const Dag *dag, Error *error) {
    unsigned jumps = 0;
    EACH_NODE (id, dag) {
        const char *fault = argument_fault(dag, id);
        if (!fault)
            fault = attribute_fault(node_at(dag, id));
        if (node_at(dag, id)->op == OP_COND_JUMP && jumps++)
            fault = "it is the region's second jump";
        if (fault)
            return error_raise(error, ERROR_INTERNAL, "node %u: %s", id, fault);
    }
    return true;
}

static const char *op_fault(const Ir *ir, const IrOp *op) {
    if (op->op >= OP_COUNT || op->op == OP_LOAD_OFFSET || op_table[op->op].engine == ENGINE_DEBUG)
        return "its operation has no place in the IR";
    if ((op_jumps(op->op) || op->op == OP_HALT) && !op->is_in_table && op != &ARRAY_LAST(ir->ops))
        return "it jumps, but is not the last";
    bool is_vector = false;
    for (unsigned i = 0; i < op_table[op->op].operand_count; i++) {
        uint32_t width = role_words(op_table[op->op].roles[i]);
        is_vector |= width == VLEN;
        if (!width)
            continue;
        if (op->operands[i] >= ir->block_of.count)
            return "an operand lies in no block";
        const Block *block = ir_block_of(ir, op->operands[i]);
        if (op->operands[i] + width > block->first + block->width)
            return "a vector runs past the end of its block";
    }
    if (!is_vector && op->lanes != 1)
        return "a scalar operation has other lanes than the first";
    if (op_writes_memory(op->op) && op->memory.start >= op->memory.end)
        return "it claims no memory";
    return NULL;
}

bool ir_verify(const Ir *ir, Error *error) {
    for (OpId id = 0; id < ir->ops.count; id++) {
        const char *fault = op_fault(ir, &ir->ops.items[id]);
        if (fault)
            return error_raise(error, ERROR_INTERNAL, "operation %u: %s", id, fault);
    }
    return true;
}

static void abort_after(const char *pass, const Error *error) {
    fprintf(stderr, "the code is malformed after %s: %s\n", pass, error->message);
    abort();
}

void dag_assert_valid(const Dag *dag, const char *after) {
    Error error;
    if (VERIFIES_PASSES && !dag_verify(dag, &error))
        abort_after(after, &error);
}

void ir_assert_valid(const Ir *ir, const char *after) {
    Error error;
    if (VERIFIES_PASSES && !ir_verify(ir, &error))
        abort_after(after, &error);
}
