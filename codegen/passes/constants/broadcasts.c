// Three ways to fill a vector with one value, or with two in turn: eight lanes of arithmetic; two
// or three lanes and a select; or eight stores and a load. The first broadcasts find valu idle.
// Memory is the slowest way, so it gets the last. A constant that is first needed after the last
// gather takes a fourth way, eight immediates, since loads are idle by then.
#include "codegen/passes/constants/broadcasts.h"

#include "codegen/passes/constants/pairs.h"
#include "codegen/passes/lower.h"

enum {
    HALF = VLEN / 2,
    SMALL = 32, // up to which a constant follows from the header at once
    // These meet every kind of work but the rarest. What only a later group needs is for the end,
    // when loads are idle.
    FIRST_GROUPS = 12,
};

typedef enum { BY_ARITHMETIC, BY_SELECT, BY_MEMORY, BY_IMMEDIATES } BroadcastMethod;

// The scalars are of the old graph, and the vectors of the new.
typedef struct {
    DagId even, odd;
    DagId vector, swapped;
} MadePair;

typedef struct {
    const uint8_t *methods; // by old node; null for arithmetic throughout
    DagId header, zeros, ones;
    DagId last_pick;
    Origin of_constants;
    ARRAY(MadePair) pairs;
} Broadcaster;

// Values must stay apart, or be where they are, as this pass has built them: nothing is simplified.
static DagId add(DagBuilder *builder, DagNode node) {
    node.range = node.op == OP_CONST ? (Range){node.number, 0} : ANY_VALUE;
    node.hint = IR_WHEN_NEEDED;
    return build_verbatim(builder, node);
}

static DagId add_vector(DagBuilder *builder, Op op, DagId a, DagId b, DagId c) {
    return add(builder,
               (DagNode){.op = op, .is_vector = true, .arg_count = c ? 3 : 2, .args = {a, b, c}});
}

// A further word with the same value. One that holds zero takes no operation.
static DagId add_copy(DagBuilder *builder, DagId scalar) {
    if (node_equals(&builder->dag, scalar, 0))
        return add(builder, (DagNode){.op = OP_CONST});
    return add(builder, (DagNode){.op = OP_OR, .arg_count = 2, .args = {scalar, scalar}});
}

static DagId when_needed(DagBuilder *builder, DagId id) {
    builder->dag.nodes.items[id].hint = IR_WHEN_NEEDED;
    return id;
}

static DagId add_pack(DagBuilder *builder, const DagId *scalars, LaneMask lanes) {
    return when_needed(builder, build_partial_pack(builder, scalars, lanes));
}

static DagId scalar_constant(DagBuilder *builder, const Broadcaster *self, uint32_t value) {
    for (uint32_t address = VLEN; value && self->header && address--;) {
        const KnownMemory *known = memory_facts_at(&builder->dag.facts.memory, address);
        if (known && known->value == value)
            return build_lane(builder, self->header, address);
    }
    if (value == 1)
        return build_lane(builder, self->ones, 0);
    Origin user = builder->origin;
    builder->origin = self->of_constants;
    DagId constant = when_needed(builder, build_constant(builder, value, false));
    builder->origin = user;
    return constant;
}

// Scratch starts at zero, so the very first cycle can load the header and make ones.
static void add_start(DagBuilder *builder, Broadcaster *self) {
    const MemoryFacts *memory = &builder->dag.facts.memory;
    if (memory->words >= VLEN && memory_facts_at(memory, 0))
        self->header = when_needed(builder, build_load_at(builder, 0, true));
    DagId blanks[VLEN];
    for (unsigned lane = 0; lane < VLEN; lane++)
        blanks[lane] = add(builder, (DagNode){.op = OP_CONST});
    self->zeros = add_pack(builder, blanks, ALL_LANES);
    self->ones = add_vector(builder, OP_EQ, self->zeros, self->zeros, 0);
}

static DagId fill_through_memory(DagBuilder *builder, const Broadcaster *self, DagId even,
                                 DagId odd) {
    const StoreBuffers *buffers = &builder->dag.facts.buffers;
    MemoryRange buffer = buffers->lanes;
    // Two constants can be made side by side, and go in one store if its other words may spill.
    bool stores_both = even != odd && node_at(&builder->dag, odd)->op == OP_CONST &&
                       buffers->all.start <= buffer.start && buffer.end + VLEN <= buffers->all.end;
    DagId both = stores_both ? add_pack(builder, (DagId[VLEN]){even, odd}, first_lanes(2)) : 0;
    for (uint32_t lane = 0; lane < VLEN; lane += both ? 2 : 1) {
        uint32_t start = buffer.start + lane;
        DagId address = scalar_constant(builder, self, start);
        DagId value = lane % 2 ? odd : even;
        when_needed(builder, build_store(builder, address, both ? both : value,
                                         (MemoryRange){start, start + (both ? VLEN : 1)}));
    }
    DagId address = scalar_constant(builder, self, buffer.start);
    return when_needed(builder, build_load(builder, address, true, buffer));
}

// The values in turn, each in a word of its own. The first two are the values themselves.
static void add_in_turn(DagBuilder *builder, DagId *words, unsigned count, DagId even, DagId odd) {
    for (unsigned i = 0; i < count; i++)
        words[i] = i == 0                  ? even
                   : i == 1 && odd != even ? odd
                                           : add_copy(builder, i % 2 ? odd : even);
}

// Half a vector is doubled, under a mask that the ones and four zeros after them make.
static DagId fill_by_select(DagBuilder *builder, const Broadcaster *self, DagId even, DagId odd) {
    DagId mask[VLEN], words[VLEN];
    for (unsigned lane = 0; lane < VLEN; lane++)
        mask[lane] = lane < HALF ? build_lane(builder, self->ones, HALF + lane)
                                 : build_lane(builder, self->zeros, lane - HALF);
    DagId condition = add_pack(builder, mask, ALL_LANES);
    add_in_turn(builder, words, HALF, even, odd);
    DagId lower = add_pack(builder, words, first_lanes(HALF));
    memcpy(words + HALF, words, HALF * sizeof *words);
    return add_vector(builder, OP_SELECT, condition, lower,
                      add_pack(builder, words, (LaneMask)~first_lanes(HALF)));
}

static DagId fill_with_immediates(DagBuilder *builder, uint32_t value) {
    DagId words[VLEN];
    for (unsigned lane = 0; lane < VLEN; lane++)
        words[lane] = add(builder, (DagNode){.op = OP_CONST, .number = value});
    return add_pack(builder, words, ALL_LANES);
}

static DagId fill(DagBuilder *builder, const Broadcaster *self, BroadcastMethod method, DagId even,
                  DagId odd) {
    if (method == BY_MEMORY)
        return fill_through_memory(builder, self, even, odd);
    if (method == BY_SELECT)
        return fill_by_select(builder, self, even, odd);
    if (even == odd)
        return add(
            builder,
            (DagNode){.op = OP_VBROADCAST, .is_vector = true, .arg_count = 1, .args = {even}});
    DagId words[VLEN];
    add_in_turn(builder, words, VLEN, add_copy(builder, even), odd);
    return add_pack(builder, words, ALL_LANES);
}

static BroadcastMethod method_of(const Broadcaster *self, DagId id) {
    return self->methods ? self->methods[id] : BY_ARITHMETIC;
}

// With the first value in the word after it, the vector one word on is the pair swapped.
static MadePair make_pair(Rewrite *rewrite, Broadcaster *self, DagId even, DagId odd,
                          BroadcastMethod method) {
    ARRAY_EACH (const MadePair, made, self->pairs) {
        if (made->even == even && made->odd == odd)
            return *made;
        if (made->even == odd && made->odd == even)
            return (MadePair){even, odd, made->swapped, made->vector};
    }
    DagBuilder *builder = &rewrite->builder;
    DagId first = rewritten(rewrite, even), words[VLEN];
    MadePair made = {even, odd, fill(builder, self, method, first, rewritten(rewrite, odd)), 0};
    for (unsigned lane = 1; lane < VLEN; lane++)
        words[lane - 1] = build_lane(builder, made.vector, lane);
    words[VLEN - 1] = node_equals(&builder->dag, first, 0) ? add_copy(builder, first) : first;
    made.swapped = add_pack(builder, words, ALL_LANES);
    ARRAY_PUSH(self->pairs, made);
    return made;
}

// The pair of zero and the constant, which is needed anyway; or 0.
static DagId pair_with_zero(const Dag *dag, DagId scalar) {
    EACH_NODE (id, dag) {
        const DagNode *node = node_at(dag, id);
        if (node->op == NODE_PAIR && node->args[1] == scalar && node_equals(dag, node->args[0], 0))
            return id;
    }
    return 0;
}

static DagId make_broadcast(Rewrite *rewrite, Broadcaster *self, DagId id) {
    DagBuilder *builder = &rewrite->builder;
    const Dag *old = rewrite->old;
    DagId scalar = node_at(old, id)->args[0];
    if (node_equals(old, id, 0) || node_equals(old, id, 1))
        return node_equals(old, id, 0) ? self->zeros : self->ones;
    if (node_equals(old, id, 2) && !old->facts.plan.constant_search) // a cycle sooner
        return add_vector(builder, OP_ADD, self->ones, self->ones, 0);
    BroadcastMethod method = method_of(self, id);
    if (method == BY_IMMEDIATES)
        return fill_with_immediates(builder, node_at(old, scalar)->number);
    DagId pair =
        method == BY_SELECT && node_equals(old, id, TOP_BIT) ? pair_with_zero(old, scalar) : 0;
    if (!pair)
        return fill(builder, self, method, rewritten(rewrite, scalar), rewritten(rewrite, scalar));
    // Each lane that holds zero has a neighbour that does not.
    DagId zero = node_at(old, pair)->args[0];
    rewrite->new_ids[zero] = scalar_constant(builder, self, 0);
    MadePair made = make_pair(rewrite, self, zero, scalar, BY_ARITHMETIC);
    return add_vector(builder, OP_SELECT, made.vector, made.vector, made.swapped);
}

static bool loads_header(const Dag *dag, const DagNode *node) {
    return node->op == OP_LOAD && node->is_vector && !node->number &&
           node_equals(dag, node->args[0], 0);
}

static DagId make(Rewrite *rewrite, Broadcaster *self, DagId id) {
    DagNode node = rewrite_args(rewrite, id);
    const DagNode *old = node_at(rewrite->old, id);
    if (node.op == OP_CONST)
        return scalar_constant(&rewrite->builder, self, node.number);
    if (node.op == OP_VBROADCAST)
        return make_broadcast(rewrite, self, id);
    if (node.op == NODE_PAIR)
        return make_pair(rewrite, self, old->args[0], old->args[1], method_of(self, id)).vector;
    if (self->header && loads_header(rewrite->old, old))
        return self->header;
    return node.op == NODE_LANE ? build_lane(&rewrite->builder, node.args[0], node.number)
                                : build_verbatim(&rewrite->builder, node);
}

static Origin origin_of_first(const Dag *dag, Op op) {
    EACH_NODE (id, dag)
        if (node_at(dag, id)->op == op)
            return node_at(dag, id)->origin;
    return NO_ORIGIN;
}

// Picks take turns at the buffer with no time to spare, so constants go through it before them.
// Those that are first needed after the last pick are left for the end, when loads are idle.
static void make_before_picks(Rewrite *rewrite, Broadcaster *self, DagId first_pick) {
    const Dag *old = rewrite->old;
    for (DagId id = first_pick; id < self->last_pick; id++) {
        bool is_constant = method_of(self, id) == BY_MEMORY;
        EACH_ARG (arg, node_at(old, id))
            is_constant &= node_at(old, arg)->op == OP_CONST;
        if (!is_constant)
            continue;
        EACH_ARG (arg, node_at(old, id))
            rewrite->new_ids[arg] = make(rewrite, self, arg);
        rewrite->new_ids[id] = make(rewrite, self, id);
    }
}

static bool uses_buffer(const Dag *dag, DagId id, Op op) {
    const DagNode *node = node_at(dag, id);
    return node->op == op && (op == OP_STORE || !is_gather_range(node->memory)) &&
           ranges_meet(node->memory, dag->facts.buffers.lanes);
}

static Dag with_methods(const Dag *dag, const uint8_t *methods) {
    Broadcaster self = {.methods = methods, .of_constants = origin_of_first(dag, OP_CONST)};
    Rewrite rewrite = rewrite_start(dag);
    rewrite.builder.dag.done = PASS_BIT(PASS_SHARE);
    rewrite.builder.origin = self.of_constants;
    add_start(&rewrite.builder, &self);
    rewrite.builder.dag.nodes.items[self.ones].origin = origin_of_first(dag, OP_VBROADCAST);
    EACH_NODE (id, dag)
        if (uses_buffer(dag, id, OP_LOAD))
            self.last_pick = id;
    bool has_picked = false;
    EACH_NODE (id, dag) {
        if (!has_picked && (has_picked = uses_buffer(dag, id, OP_STORE)))
            make_before_picks(&rewrite, &self, id);
        if (!rewrite.new_ids[id])
            rewrite.new_ids[id] = make(&rewrite, &self, id);
    }
    memory_free(rewrite.new_ids);
    ARRAY_FREE(self.pairs);
    return builder_finish(&rewrite.builder);
}

// Those that the search for the first constants would make, if all were left to arithmetic.
static KnownScratch find_opening(const Dag *dag) {
    if (!dag->facts.plan.constant_search)
        return (KnownScratch){0};
    Dag plain = with_methods(dag, NULL);
    Ir ir = {0};
    dag_lower(&plain, &(Pins){0}, &ir);
    dag_free(&plain);
    KnownScratch known = start_program(&ir, &dag->facts);
    ir_free(&ir);
    return known;
}

// Whether arithmetic makes the vector for nothing, or while valu is still idle.
static bool is_free_vector(const Dag *dag, DagId id, const KnownScratch *opening) {
    const DagNode *node = node_at(dag, id);
    uint32_t value;
    if (node->op == NODE_PAIR)
        return node_equals(dag, node->args[0], 0) && node_equals(dag, node->args[1], TOP_BIT);
    if (!node_constant(dag, id, &value))
        return false;
    ARRAY_EACH (const KnownWord, known, opening->vectors)
        if (known->value == value)
            return true;
    return dag->facts.plan.constant_search ? value <= 1 : value + SMALL <= 2 * SMALL;
}

typedef ARRAY(DagId) NodeIds;

static bool has_swapped(const Dag *dag, const NodeIds *earlier, const DagNode *pair) {
    ARRAY_EACH (const DagId, id, *earlier) {
        const DagNode *other = node_at(dag, *id);
        if (other->op == NODE_PAIR && other->args[0] == pair->args[1] &&
            other->args[1] == pair->args[0])
            return true;
    }
    return false;
}

// In order. Returns how many of them the first groups need.
static size_t list_movable(const Dag *dag, NodeIds *movable) {
    KnownScratch opening = find_opening(dag);
    size_t early = SIZE_MAX;
    int32_t first_group = -1;
    size_t settled = 0; // those whose first user has been met
    EACH_NODE (id, dag) {
        const DagNode *node = node_at(dag, id);
        if ((node->op == OP_VBROADCAST ||
             (node->op == NODE_PAIR && !has_swapped(dag, movable, node))) &&
            !is_free_vector(dag, id, &opening))
            ARRAY_PUSH(*movable, id);
        if (node->origin.round < 0 || settled == movable->count)
            continue;
        first_group = first_group < 0 ? node->origin.group : first_group;
        early = node->origin.group < first_group + FIRST_GROUPS ? SIZE_MAX : MIN(early, settled);
        settled = movable->count;
    }
    known_scratch_free(&opening);
    return MIN(early, movable->count);
}

uint32_t count_movable_broadcasts(const Dag *dag) {
    NodeIds movable = {0};
    size_t early = list_movable(dag, &movable);
    ARRAY_FREE(movable);
    return (uint32_t)early;
}

static DagId find_last_gather(const Dag *dag) {
    EACH_NODE_BACKWARD (id, dag)
        if (node_at(dag, id)->op == OP_LOAD && is_gather_range(node_at(dag, id)->memory))
            return id;
    return UINT32_MAX;
}

static uint8_t *choose_methods(const Dag *dag) {
    const Plan *plan = &dag->facts.plan;
    if (!plan->memory_broadcasts && !plan->select_broadcasts && !plan->constant_search)
        return NULL;
    uint8_t *methods = NEW(uint8_t, dag->nodes.count);
    NodeIds movable = {0};
    size_t early = list_movable(dag, &movable);
    DagId last_gather = plan->constant_search ? find_last_gather(dag) : UINT32_MAX;
    // With a search, the very first is of what was loaded with the header.
    for (size_t nth = plan->constant_search; nth < movable.count; nth++) {
        uint32_t value;
        if (movable.items[nth] > last_gather && node_constant(dag, movable.items[nth], &value))
            methods[movable.items[nth]] = BY_IMMEDIATES;
        else if (nth + plan->memory_broadcasts >= early && dag->facts.buffers.lanes.end)
            methods[movable.items[nth]] = BY_MEMORY;
        else if (plan->select_broadcasts &&
                 nth + plan->memory_broadcasts + plan->select_broadcasts >= early)
            methods[movable.items[nth]] = BY_SELECT;
    }
    ARRAY_FREE(movable);
    return methods;
}

void make_broadcasts(Dag *dag) {
    uint8_t *methods = choose_methods(dag);
    Dag made = with_methods(dag, methods);
    memory_free(methods);
    dag_free(dag);
    *dag = made;
}
