// A result is made in its variable if the old value is no longer needed by then. The other outputs
// are copied at the end, as if all at once.
#include "codegen/passes/lower.h"

#include "codegen/passes/place.h"

enum { AT_THE_END = IR_WHEN_NEEDED - 1 };

// Fills one lane of a pack.
typedef struct {
    DagId after; // the pack itself, or the window that another is about to land on
    DagId pack;
    unsigned lane;
} LaneCopy;

typedef struct {
    const Dag *dag;
    const Pins *pins;
    Ir *ir;
    NodePlace *places;
    Word *block_at;         // by root: its block's first word, or IR_NONE
    ARRAY(LaneCopy) copies; // in order
    bool is_in_table;
} DagLowering;

static int compare_copies(const void *first, const void *second) {
    const LaneCopy *a = first, *b = second;
    if (a->after != b->after)
        return a->after < b->after ? -1 : 1;
    if (a->pack != b->pack)
        return a->pack < b->pack ? -1 : 1;
    return (a->lane > b->lane) - (a->lane < b->lane);
}

static void list_copies(DagLowering *lowering) {
    EACH_NODE (id, lowering->dag) {
        EACH_LANE (lane, lowering->places[id].copied) {
            DagId source = node_at(lowering->dag, id)->args[lane];
            DagId window = overlapped_window(lowering->dag, lowering->places, source);
            ARRAY_PUSH(lowering->copies, (LaneCopy){window ? window : id, id, lane});
        }
    }
    if (lowering->copies.count)
        qsort(lowering->copies.items, lowering->copies.count, sizeof(LaneCopy), compare_copies);
}

// The pinned blocks come first in the IR, so a variable's word is its index among the held.
static void pin_variables(const Pins *pins, Ir *ir) {
    for (size_t first = 0, end = 0; first < pins->held_count; first = end) {
        uint32_t address = pins->addresses[pins->held[first]];
        while (end < pins->held_count && pins->addresses[pins->held[end]] - address == end - first)
            end++;
        ir_pinned_block(ir, (uint32_t)(end - first), address);
    }
}

static Word variable_word(const Pins *pins, VariableId variable) {
    size_t low = 0, high = pins->held_count;
    while (high - low > 1) {
        size_t middle = (low + high) / 2;
        if (pins->addresses[pins->held[middle]] <= pins->addresses[variable])
            low = middle;
        else
            high = middle;
    }
    return (Word)low;
}

// The first word of a value that lies in variables from the start, or IR_NONE.
static Word input_word(const DagLowering *lowering, DagId id) {
    const DagNode *node = node_at(lowering->dag, id);
    if (node_is_input_window(lowering->dag, node))
        node = node_at(lowering->dag, node->args[0]);
    return node->op == NODE_INPUT ? variable_word(lowering->pins, node->number) : IR_NONE;
}

static Word word_of(DagLowering *lowering, DagId id) {
    Word input = input_word(lowering, id);
    if (input != IR_NONE)
        return input;
    BlockPosition at = position_of(lowering->places, id);
    if (lowering->block_at[at.root] == IR_NONE)
        lowering->block_at[at.root] = ir_block(lowering->ir, lowering->places[at.root].width);
    return lowering->block_at[at.root] + at.offset;
}

// By held variable: the first node that may overwrite it. An operation reads before it writes, but
// a pack's copies come one by one.
static DagId *find_free_times(const DagLowering *lowering) {
    const Dag *dag = lowering->dag;
    DagId *free_from = NEW(DagId, lowering->pins->held_count);
    EACH_NODE (id, dag) {
        const DagNode *node = node_at(dag, id);
        if (node_is_input_window(dag, node))
            continue;
        bool reads_last = node->op == NODE_OUTPUT || node->op == OP_COND_JUMP;
        DagId time = reads_last ? UINT32_MAX : id + (node->op == NODE_PACK);
        EACH_ARG (arg, node) {
            Word word = input_word(lowering, arg);
            for (unsigned i = 0; word != IR_NONE && i < node_width(node_at(dag, arg)); i++)
                free_from[word + i] = MAX(free_from[word + i], time);
        }
    }
    return free_from;
}

static void place_outputs(DagLowering *lowering) {
    const Dag *dag = lowering->dag;
    DagId *free_from = find_free_times(lowering);
    DagId *first_write = NEW(DagId, dag->nodes.count); // by root
    EACH_NODE_BACKWARD (id, dag)
        first_write[position_of(lowering->places, id).root] = id;
    ARRAY_EACH (const LaneCopy, copy, lowering->copies) {
        DagId *first = &first_write[position_of(lowering->places, copy->pack).root];
        *first = MIN(*first, copy->after);
    }
    EACH_NODE (id, dag) {
        const DagNode *output = node_at(dag, id);
        if (output->op != NODE_OUTPUT || input_word(lowering, output->args[0]) != IR_NONE)
            continue;
        DagId root = position_of(lowering->places, output->args[0]).root;
        Word word = variable_word(lowering->pins, output->number);
        bool fits = lowering->block_at[root] == IR_NONE &&
                    lowering->places[root].width == node_width(output);
        for (unsigned lane = 0; lane < node_width(output); lane++)
            fits &= free_from[word + lane] <= first_write[root];
        if (fits)
            lowering->block_at[root] = word;
    }
    memory_free(first_write);
    memory_free(free_from);
}

static void emit_move(Ir *ir, bool is_vector, Word to, Word from) {
    if (to != from)
        ir_add(ir, is_vector ? OP_VOR : OP_OR, to, from, from, 0);
}

static void emit_copy(DagLowering *lowering, Word to, DagId id) {
    const DagNode *node = node_at(lowering->dag, id);
    if (node->op == OP_CONST)
        ir_add(lowering->ir, OP_CONST, to, node->number, 0, 0);
    else
        emit_move(lowering->ir, node->is_vector, to, word_of(lowering, id));
}

static Op machine_form(const DagNode *node) {
    if (!node->is_vector)
        return node->op;
    switch (node->op) {
    case OP_LOAD:
        return OP_VLOAD;
    case OP_STORE:
        return OP_VSTORE;
    case OP_SELECT:
        return OP_VSELECT;
    default:
        return op_is_scalar_binary(node->op) ? op_vector_form(node->op) : node->op;
    }
}

// The operand's first word. If it is a choice, that is noted in `variant`.
static Word operand_word(DagLowering *lowering, DagId id, unsigned operand, uint32_t *variant) {
    const DagNode *node = node_at(lowering->dag, id);
    if (node->op != NODE_CHOICE)
        return word_of(lowering, id);
    OperandChoice choice = {.operand = (uint8_t)operand, .digit = (uint8_t)node->number};
    EACH_ARG (arg, node)
        choice.words[arg_at] = word_of(lowering, arg);
    ARRAY_PUSH(lowering->ir->choices, choice);
    *variant = (uint32_t)lowering->ir->choices.count;
    return choice.words[0];
}

static void emit_op(DagLowering *lowering, DagId id) {
    const DagNode *node = node_at(lowering->dag, id);
    uint32_t variant = node->op == OP_JUMP_INDIRECT ? node->number : 0;
    uint32_t operands[MAX_OPERANDS] = {0};
    unsigned count = 0;
    if (!node_has_effect(node))
        operands[count++] = word_of(lowering, id);
    EACH_ARG (arg, node)
        operands[count + arg_at] = operand_word(lowering, arg, count + arg_at, &variant);
    if (node->op == OP_CONST)
        operands[1] = node->number;
    IrOp *op = ir_add(lowering->ir, machine_form(node), operands[0], operands[1], operands[2],
                      operands[3]);
    op->lanes = lowering->places[id].needed;
    op->variant = variant;
    op->is_in_table = lowering->is_in_table || node->op == OP_JUMP_INDIRECT;
    lowering->is_in_table = op->is_in_table && node->op != OP_JUMP;
    const StoreBuffers *buffers = &lowering->dag->facts.buffers;
    op->memory = ranges_meet(node->memory, buffers->dump) ? memory_hull(node->memory, buffers->all)
                                                          : node->memory;
}

// By node: whether a constant must be made where it lies. It need not if it is only made again in
// other places, or if it is a zero in scratch that nothing has used yet.
static bool *find_made_constants(const DagLowering *lowering) {
    const Dag *dag = lowering->dag;
    bool *is_made = NEW(bool, dag->nodes.count);
    EACH_NODE (id, dag) {
        const DagNode *node = node_at(dag, id);
        is_made[id] = lowering->block_at[id] != IR_NONE;
        if (node->op == NODE_OUTPUT || !lowering->places[id].needed)
            continue;
        EACH_ARG (arg, node)
            if (node->op != NODE_PACK || lowering->places[id].holds >> arg_at & 1)
                is_made[arg] |= lowering->ir->scratch_is_dirty || !node_equals(dag, arg, 0);
    }
    return is_made;
}

static void emit_body(DagLowering *lowering) {
    bool *is_made = find_made_constants(lowering);
    size_t copied = 0;
    EACH_NODE (id, lowering->dag) {
        const DagNode *node = node_at(lowering->dag, id);
        lowering->ir->origin = node->origin;
        lowering->ir->hint = node->hint;
        if (lowering->places[id].needed && node->op < OP_COUNT && node->op != OP_COND_JUMP &&
            (node->op != OP_CONST || is_made[id]))
            emit_op(lowering, id);
        while (copied < lowering->copies.count && lowering->copies.items[copied].after == id) {
            LaneCopy copy = lowering->copies.items[copied++];
            emit_copy(lowering, word_of(lowering, copy.pack) + copy.lane,
                      node_at(lowering->dag, copy.pack)->args[copy.lane]);
        }
    }
    memory_free(is_made);
}

static bool is_marked(const bool *marks, Word first, uint32_t width) {
    for (uint32_t i = 0; first != IR_NONE && i < width; i++)
        if (marks[first + i])
            return true;
    return false;
}

// By node, for outputs and the jump: where its argument can still be read when its turn comes.
// A variable that an earlier output overwrites is saved first.
static Word *save_inputs(DagLowering *lowering, const DagId *order, size_t count) {
    Word *sources = NEW(Word, count);
    bool *is_overwritten = NEW(bool, lowering->pins->held_count);
    for (size_t i = 0; i < count; i++) {
        const DagNode *node = node_at(lowering->dag, order[i]);
        sources[i] = word_of(lowering, node->args[0]);
        if (is_marked(is_overwritten, input_word(lowering, node->args[0]), node_width(node))) {
            lowering->ir->origin = node->origin;
            sources[i] = ir_block(lowering->ir, node_width(node));
            emit_copy(lowering, sources[i], node->args[0]);
        }
        for (unsigned lane = 0; node->op == NODE_OUTPUT && lane < node_width(node); lane++)
            is_overwritten[variable_word(lowering->pins, node->number) + lane] = true;
    }
    memory_free(is_overwritten);
    return sources;
}

// Copies of variables go first, while most of those are intact.
typedef enum { TURN_VARIABLES, TURN_RESULTS, TURN_JUMP, TURN_NEVER } Turn;

static Turn turn_of(const DagLowering *lowering, const DagNode *node) {
    if (node->op != NODE_OUTPUT)
        return node->op == OP_COND_JUMP ? TURN_JUMP : TURN_NEVER;
    return input_word(lowering, node->args[0]) == IR_NONE ? TURN_RESULTS : TURN_VARIABLES;
}

static size_t order_ending(const DagLowering *lowering, DagId *order) {
    size_t count = 0;
    for (Turn turn = 0; turn < TURN_NEVER; turn++)
        EACH_NODE (id, lowering->dag)
            if (turn_of(lowering, node_at(lowering->dag, id)) == turn)
                order[count++] = id;
    return count;
}

static void emit_ending(DagLowering *lowering) {
    Ir *ir = lowering->ir;
    ir->hint = AT_THE_END;
    DagId *order = NEW(DagId, lowering->dag->nodes.count);
    size_t count = order_ending(lowering, order);
    Word *sources = save_inputs(lowering, order, count);
    for (size_t i = 0; i < count; i++) {
        const DagNode *node = node_at(lowering->dag, order[i]);
        ir->origin = node->origin;
        if (node->op == OP_COND_JUMP) {
            ir_add(ir, OP_COND_JUMP, sources[i], 0, 0, 0);
            continue;
        }
        Word word = variable_word(lowering->pins, node->number);
        if (word != sources[i] && node_at(lowering->dag, node->args[0])->op == OP_CONST)
            emit_copy(lowering, word, node->args[0]);
        else
            emit_move(ir, node->is_vector, word, sources[i]);
    }
    memory_free(sources);
    memory_free(order);
}

void dag_lower(const Dag *dag, const Pins *pins, Ir *ir) {
    DagLowering lowering = {dag, pins, ir, dag_place(dag), .block_at = NEW(Word, dag->nodes.count)};
    EACH_NODE (id, dag)
        lowering.block_at[id] = IR_NONE;
    pin_variables(pins, ir);
    list_copies(&lowering);
    place_outputs(&lowering);
    emit_body(&lowering);
    emit_ending(&lowering);
    ARRAY_FREE(lowering.copies);
    memory_free(lowering.places);
    memory_free(lowering.block_at);
}
