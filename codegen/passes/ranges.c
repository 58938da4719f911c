// Range analysis, on one node whose arguments have their ranges.
// Guarantees: a value with one possibility is a constant, which decides comparisons and so selects;
// a load or store claims no memory that its address cannot reach.
#include "codegen/ir/dag_builder.h"

static Range between(uint32_t min, uint32_t max) {
    return (Range){min, max - min};
}

static Range wrapping(uint32_t low, uint64_t span) {
    return span >= UINT32_MAX ? ANY_VALUE : (Range){low, (uint32_t)span};
}

Range range_union(Range a, Range b) {
    return between(MIN(range_min(a), range_min(b)), MAX(range_max(a), range_max(b)));
}

static Range range_add(Range a, Range b) {
    return wrapping(a.low + b.low, (uint64_t)a.span + b.span);
}

static Range range_negate(Range a) {
    return wrapping(-(a.low + a.span), a.span);
}

static Range range_scale(Range a, uint32_t factor) {
    if (factor > 1U << 31)
        return range_negate(range_scale(a, -factor));
    return wrapping(a.low * factor, (uint64_t)a.span * factor);
}

static Range range_multiply(Range a, Range b) {
    if (b.span == 0)
        return range_scale(a, b.low);
    uint64_t max = (uint64_t)range_max(a) * range_max(b);
    return max > UINT32_MAX ? ANY_VALUE : between(range_min(a) * range_min(b), (uint32_t)max);
}

// Every bit up to the highest that either may have.
static uint32_t bits_of_either(Range a, Range b) {
    uint32_t bits = range_max(a) | range_max(b);
    return bits ? UINT32_MAX >> __builtin_clz(bits) : 0;
}

// For an operation that rises with its first operand and falls with its second.
static Range range_quotient(Op op, Range a, uint32_t b_min, uint32_t b_max) {
    return between(op_evaluate(op, range_min(a), b_max, 0),
                   op_evaluate(op, range_max(a), b_min, 0));
}

static Range range_of_binary(Op op, Range a, Range b) {
    if (op_divides(op) && range_max(b) == 0)
        return ANY_VALUE;
    switch (op) {
    case OP_ADD:
        return range_add(a, b);
    case OP_SUB:
        return range_add(a, range_negate(b));
    case OP_MUL:
        return range_multiply(a, b);
    case OP_SHL:
        if (range_max(b) >= 32)
            return ANY_VALUE;
        return range_multiply(a, between(1U << range_min(b), 1U << range_max(b)));
    case OP_SHR:
        return range_quotient(op, a, range_min(b), range_max(b));
    case OP_DIV:
    case OP_CDIV:
        return range_quotient(op, a, MAX(range_min(b), 1), range_max(b));
    case OP_MOD:
        return between(0, MIN(range_max(a), range_max(b) - 1));
    case OP_AND:
        return between(0, MIN(range_max(a), range_max(b)));
    case OP_OR:
        return between(MAX(range_min(a), range_min(b)), bits_of_either(a, b));
    case OP_XOR:
        return between(0, bits_of_either(a, b));
    case OP_LT:
        return between(range_max(a) < range_min(b), range_min(a) < range_max(b));
    default: // equality
        return between(0, range_min(a) <= range_max(b) && range_min(b) <= range_max(a));
    }
}

static Range range_of_load(const MemoryFacts *facts, MemoryRange read) {
    const KnownMemory *known = memory_facts_at(facts, read.start);
    return known && read.end <= known->range.end ? (Range){known->value, 0} : ANY_VALUE;
}

// A vload may bring known words among others. Its `number` is the last store that it may see.
static Range range_of_lane(const Dag *dag, const DagNode *vector, unsigned lane) {
    uint32_t address;
    if (vector->op != OP_LOAD || vector->number || !node_constant(dag, vector->args[0], &address) ||
        address >= MAX_MEMORY_WORDS)
        return vector->range;
    return range_of_load(&dag->facts.memory, one_word(address + lane));
}

static Range range_of(DagBuilder *builder, const DagNode *node) {
    const Dag *dag = &builder->dag;
    Range a = node_at(dag, node->args[0])->range;
    Range b = node_at(dag, node->args[1])->range;
    Range c = node_at(dag, node->args[2])->range;
    switch (node->op) {
    case NODE_INPUT:
        return dag->facts.inputs[node->number];
    case NODE_LANE:
        return range_of_lane(dag, node_at(dag, node->args[0]), node->number);
    case NODE_PACK:
        EACH_ARG (arg, node)
            a = range_union(a, node_at(dag, arg)->range);
        return a;
    case OP_SELECT:
        return range_union(b, c);
    case OP_MULTIPLY_ADD:
        return range_add(range_multiply(a, b), c);
    case OP_LOAD:
        if (last_store_to(builder, node->memory))
            return ANY_VALUE;
        return range_of_load(&dag->facts.memory, node->memory);
    default:
        return op_is_scalar_binary(node->op) ? range_of_binary(node->op, a, b) : ANY_VALUE;
    }
}

static void narrow_memory(const Dag *dag, DagNode *node) {
    Range address = node_at(dag, node->args[0])->range;
    uint32_t start = MAX(node->memory.start, range_min(address));
    uint64_t end = MIN(node->memory.end, (uint64_t)range_max(address) + node_width(node));
    if (dag->facts.memory.words)
        end = MIN(end, dag->facts.memory.words);
    if (start < end) // or else it can only fault
        node->memory = (MemoryRange){start, (uint32_t)end};
}

DagId narrow_ranges(DagBuilder *builder, DagNode *node) {
    const Dag *dag = &builder->dag;
    // Ranges are how any pass knows a constant, so these two always have theirs.
    if (node->op == OP_CONST || node->op == OP_VBROADCAST) {
        node->range =
            node->is_vector ? node_at(dag, node->args[0])->range : (Range){node->number, 0};
        return 0;
    }
    node->range = ANY_VALUE;
    if (!dag_has_had(dag, PASS_RANGES))
        return 0;
    if (node_accesses_memory(node))
        narrow_memory(dag, node);
    node->range = range_of(builder, node);
    return node->range.span ? 0 : build_constant(builder, node->range.low, node->is_vector);
}
