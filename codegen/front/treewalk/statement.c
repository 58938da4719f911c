#include "codegen/front/treewalk/statement.h"

#include "codegen/ir/verify.h"
#include "codegen/passes/list.h"
#include "codegen/passes/lookups/gather.h"
#include "codegen/passes/lookups/linear.h"
#include "codegen/passes/xor.h"

// A stage turns a into `(a mix constant) combine (a shift amount)`. The judge has a table of its
// own, so that a slip in this one shows as a wrong kernel.
static const struct {
    Op mix;
    uint32_t constant;
    Op combine, shift;
    uint32_t amount;
} hash_stages[HASH_STAGE_COUNT] = {
    {OP_ADD, 0x7ED55D16, OP_ADD, OP_SHL, 12}, {OP_XOR, 0xC761C23C, OP_XOR, OP_SHR, 19},
    {OP_ADD, 0x165667B1, OP_ADD, OP_SHL, 5},  {OP_ADD, 0xD3A2646C, OP_XOR, OP_SHL, 9},
    {OP_ADD, 0xFD7046C5, OP_ADD, OP_SHL, 3},  {OP_XOR, 0xB55A4F09, OP_XOR, OP_SHR, 16},
};

enum { VALUES = 0, POSITIONS = VLEN, VARIABLES = 2 * VLEN };

// By these the rounds' values are found again after the passes.
typedef struct {
    StringId lookup, mix, hash, parity, result;
} WalkPurposes;

static DagId state_hash(DagBuilder *builder, DagId a) {
    for (unsigned i = 0; i < HASH_STAGE_COUNT; i++) {
        DagId shifted =
            build_with_constant(builder, hash_stages[i].shift, a, hash_stages[i].amount);
        DagId mixed = build_with_constant(builder, hash_stages[i].mix, a, hash_stages[i].constant);
        a = build_binary(builder, hash_stages[i].combine, shifted, mixed);
    }
    return a;
}

static void state_output(DagBuilder *builder, VariableId variable, DagId value) {
    build(builder, (DagNode){.op = NODE_OUTPUT,
                             .is_vector = true,
                             .arg_count = 1,
                             .args = {value},
                             .number = variable});
}

// All walkers are at one depth, so each needs only its position within that.
static void state_rounds(DagBuilder *builder, const Target *target, const WalkPurposes *purposes) {
    Shape shape = target->shape;
    DagId inputs[VLEN], position = 0;
    for (unsigned lane = 0; lane < VLEN; lane++)
        inputs[lane] = build(builder, (DagNode){.op = NODE_INPUT, .number = VALUES + lane});
    DagId value = build_pack(builder, inputs);
    for (uint32_t round = 0; round < shape.rounds; round++) {
        uint32_t depth = round % (shape.height + 1);
        uint32_t start = shape_layout(shape).tree + (1U << depth) - 1;
        builder->origin = (Origin){.round = (int32_t)round, .purpose = purposes->lookup};
        position = depth ? position : build_constant(builder, 0, true);
        DagId nodes = build_gather(builder, build_with_constant(builder, OP_ADD, position, start),
                                   (MemoryRange){start, start + (1U << depth)});
        builder->origin.purpose = purposes->mix;
        value = build_binary(builder, OP_XOR, value, nodes);
        builder->origin.purpose = purposes->hash;
        value = state_hash(builder, value);
        builder->origin.purpose = purposes->parity;
        position =
            build_scaled_sum(builder, position, 2, build_with_constant(builder, OP_AND, value, 1));
    }
    builder->origin.purpose = purposes->result;
    state_output(builder, VALUES, value);
    if (target->contract != CONTRACT_VALUES && shape_final_depth(shape))
        state_output(builder, POSITIONS, position);
}

static void run_pass(Dag *dag, Pass pass) {
    Error ignored; // it has what it needs
    pass_run(dag, pass, &ignored);
    dag_assert_valid(dag, pass_name(pass));
}

// Records are built by xors, so they can take a constant for nothing. Where positions are wanted,
// the last hash leaves it out too if its own nodes had it, so that its bit is like the one before.
static void defer_constant(Dag *dag, const Target *target, const Plan *plan) {
    Shape shape = target->shape;
    bool *is_free = NEW(bool, dag->nodes.count);
    EACH_NODE (id, dag) {
        const DagNode *node = node_at(dag, id);
        bool is_in_table =
            plan_lookup(plan, (uint32_t)node->origin.round % (shape.height + 1)) != LOOKUP_GATHER;
        Gather gather;
        is_free[id] =
            is_in_table && (node->op == NODE_OUTPUT
                                ? target->contract != CONTRACT_VALUES && shape_final_depth(shape)
                                : gather_match(dag, id, &gather));
    }
    defer_xor_constants_to(dag, is_free);
    dag_assert_valid(dag, pass_name(PASS_XOR));
    memory_free(is_free);
}

// An inverted bit has a negative weight in a position.
static void note_inverted_bits(WalkStatement *statement, DagId positions) {
    LinearForm form = linear_form_of(&statement->dag, positions);
    for (const AffineTerm *bit = form.terms; bit < form.terms + form.count; bit++)
        statement->rounds[node_at(&statement->dag, bit->node)->origin.round].is_inverted =
            (int32_t)bit->factor < 0;
}

static void note_lookup(WalkStatement *statement, StatedRound *round) {
    const Dag *dag = &statement->dag;
    DagId nodes = node_at(dag, round->mixed)->args[1];
    if (node_at(dag, nodes)->op == OP_XOR) {
        node_constant(dag, node_at(dag, nodes)->args[1], &statement->mask);
        nodes = node_at(dag, nodes)->args[0];
    }
    Gather gather;
    if (gather_match(dag, nodes, &gather))
        note_inverted_bits(statement, gather.addresses);
    else
        round->nodes = nodes;
}

static void find_rounds(WalkStatement *statement, uint32_t rounds, const WalkPurposes *purposes) {
    const Dag *dag = &statement->dag;
    statement->rounds = NEW(StatedRound, rounds);
    statement->hash_uses = NEW(uint32_t, dag->nodes.count);
    EACH_NODE (id, dag) {
        const DagNode *node = node_at(dag, id);
        if (node->op == NODE_OUTPUT && node->number == VALUES)
            statement->result = node->args[0];
        else if (node->op == NODE_OUTPUT)
            note_inverted_bits(statement, node->args[0]);
        else if (node->op == OP_XOR && node->origin.purpose == purposes->mix)
            statement->rounds[node->origin.round].mixed = id;
        else if (node->op == OP_XOR && node->origin.purpose == purposes->hash)
            statement->rounds[node->origin.round].hashed = id;
        if (node->origin.purpose == purposes->hash && node->arg_count > 1)
            statement->hash_uses[node->args[1]]++;
    }
    for (uint32_t round = 0; round < rounds; round++)
        note_lookup(statement, &statement->rounds[round]);
}

WalkStatement state_walk(const Target *target, const Plan *plan, RegionFacts facts,
                         Strings *strings) {
    WalkPurposes purposes = {strings_intern(strings, "select"), strings_intern(strings, "mix"),
                             strings_intern(strings, "hash"), strings_intern(strings, "parity"),
                             strings_intern(strings, "decode")};
    Range inputs[VARIABLES];
    for (unsigned i = 0; i < VARIABLES; i++)
        inputs[i] = ANY_VALUE;
    facts.inputs = inputs;
    DagBuilder builder = builder_start(facts, WALK_NODE_RULES);
    state_rounds(&builder, target, &purposes);
    WalkStatement statement = {.dag = builder_finish(&builder)};
    if (plan->hash != HASH_STAGES)
        run_pass(&statement.dag, PASS_AFFINE);
    run_pass(&statement.dag, PASS_LOOKUP);
    if (plan->deferred_constant)
        defer_constant(&statement.dag, target, plan);
    statement.dag.facts.inputs = NULL;
    find_rounds(&statement, target->shape.rounds, &purposes);
    return statement;
}

void walk_statement_free(WalkStatement *statement) {
    dag_free(&statement->dag);
    memory_free(statement->rounds);
    memory_free(statement->hash_uses);
}
