// The machine has no predicates, so an access that is not wanted is sent somewhere harmless:
//
//   a load      reads some word that exists, and the result is not used
//   a store     puts back what its word holds, if that word is at hand; or else it goes to
//               the sink, a word that the program never changes, with the value that is there
//   a division  divides by 1
#include "codegen/passes/flow/guard.h"

#include "codegen/passes/sums.h"

bool graph_can_be_guarded(const Dag *dag, bool memory_exists) {
    EACH_NODE (id, dag) {
        const DagNode *node = node_at(dag, id);
        uint32_t words = MAX(dag->facts.memory.words, memory_exists);
        if (node_touches_memory(node) &&
            (node->op == OP_TRACE_WRITE ||
             node->memory.start + node_width(node) > MIN(words, node->memory.end)))
            return false;
    }
    return true;
}

static DagId choose(GuardedStitcher *self, PathSet guard, DagId wanted, DagId otherwise) {
    return build_path_choice(&self->stitcher.builder, &self->branches, guard, wanted, ~guard,
                             otherwise);
}

// Whether such an access has been made on every path.
static bool is_familiar(const GuardedStitcher *self, const DagNode *access) {
    for (size_t i = 0; i < MIN(self->certain_count, REMEMBERED_ACCESSES); i++) {
        const DagNode *made = &self->certain[i];
        if (made->args[0] == access->args[0] && node_width(made) >= node_width(access) &&
            made->memory.start == access->memory.start && made->memory.end == access->memory.end)
            return true;
    }
    return false;
}

static void redirect(GuardedStitcher *self, DagNode *access, PathSet guard, uint32_t address) {
    access->args[0] = choose(self, guard, access->args[0],
                             build_constant(&self->stitcher.builder, address, false));
}

static int compare_starts(const void *first, const void *second) {
    uint32_t a = ((const MemoryRange *)first)->start, b = ((const MemoryRange *)second)->start;
    return (a > b) - (a < b);
}

// The first VLEN words that no store of the program can reach, or else the first such word.
static MemoryRange find_sink(const Flow *flow) {
    ARRAY(MemoryRange) stored = {0};
    ARRAY_EACH (const IrOp, op, flow->ir.ops)
        if (op_writes_memory(op->op))
            ARRAY_PUSH(stored, op->memory);
    ARRAY_PUSH(stored, (MemoryRange){flow->memory.words, UINT32_MAX});
    qsort(stored.items, stored.count, sizeof(MemoryRange), compare_starts);
    MemoryRange sink = {0};
    uint32_t start = 0;
    ARRAY_EACH (const MemoryRange, range, stored) {
        uint32_t room = range->start > start ? range->start - start : 0;
        uint32_t words = room >= VLEN ? VLEN : MIN(room, 1);
        if (words > sink.end - sink.start)
            sink = (MemoryRange){start, start + words};
        start = MAX(start, range->end);
    }
    ARRAY_FREE(stored);
    return sink;
}

MemoryRange guard_sink(Compilation *compilation) {
    if (!compilation->has_sought_sink)
        compilation->sink = find_sink(compilation->flow);
    compilation->has_sought_sink = true;
    return compilation->sink;
}

static void build_guarded_store(GuardedStitcher *self, DagNode store, PathSet guard) {
    DagBuilder *builder = &self->stitcher.builder;
    bool is_constant = !node_at(&builder->dag, store.args[0])->range.span;
    DagId old;
    // To load from a new address, which may be that of the last store, would make this one wait.
    if (is_familiar(self, &store) || (is_constant && access_is_in_range(&builder->dag, &store))) {
        old = build_load(builder, store.args[0], store.is_vector, store.memory);
    } else {
        MemoryRange sink = guard_sink(self->stitcher.compilation);
        if (sink.end - sink.start < node_width(&store) || ranges_meet(sink, store.memory))
            sink = store.memory;
        redirect(self, &store, guard, sink.start);
        old =
            build_load(builder, build_constant(builder, sink.start, false), store.is_vector, sink);
    }
    store.args[1] = choose(self, guard, store.args[1], old);
    build(builder, store);
}

// The tests may be known, as in a loop that is written out.
static bool never_holds(GuardedStitcher *self, PathSet guard) {
    DagBuilder *builder = &self->stitcher.builder;
    DagId zero = build_constant(builder, 0, false), one = build_constant(builder, 1, false);
    return node_equals(&builder->dag, choose(self, guard, one, zero), 0);
}

void guarded_release(GuardedStitcher *self) {
    DagBuilder *builder = &self->stitcher.builder;
    Origin origin = builder->origin;
    ARRAY_EACH (const HeldStore, held, self->held) {
        builder->origin = held->store.origin;
        if (held->guard == EVERY_PATH)
            build(builder, held->store);
        else if (!never_holds(self, held->guard))
            build_guarded_store(self, held->store, held->guard);
    }
    builder->origin = origin;
    ARRAY_FREE(self->held);
}

// The last store that is held back, on a path of the guard's or to this same address, that may
// touch what the access does. Null if there is none.
static HeldStore *last_related(const GuardedStitcher *self, const DagNode *access) {
    for (size_t i = self->held.count; i--;) {
        HeldStore *held = &self->held.items[i];
        if (ranges_meet(held->store.memory, access->memory) &&
            (held->guard & self->guard ||
             (access->op == OP_STORE && held->store.args[0] == access->args[0])))
            return held;
    }
    return NULL;
}

// What an address is made from, besides a constant.
static DagId address_base(const Dag *dag, DagId id) {
    const DagNode *node = node_at(dag, id);
    return node->op == OP_ADD && !node_at(dag, node->args[1])->range.span ? node->args[0] : id;
}

// Where one side of a branch appends to a list and the other to the list beside it, one store at a
// chosen address does for both. Stores by the same index are left apart, to become vectors.
static bool join_with_last(GuardedStitcher *self, const DagNode *store) {
    DagBuilder *builder = &self->stitcher.builder;
    HeldStore *last = self->held.count ? &ARRAY_LAST(self->held) : NULL;
    if (!last || last->guard & self->guard || store->is_vector || last->store.is_vector ||
        (last->guard | self->guard) != EVERY_PATH ||
        MAX(store->memory.start, last->store.memory.start) >
            MIN(store->memory.end, last->store.memory.end))
        return false;
    DagId bases[2] = {address_base(&builder->dag, store->args[0]),
                      address_base(&builder->dag, last->store.args[0])};
    if (bases[0] == bases[1] || node_at(&builder->dag, bases[0])->op != NODE_INPUT ||
        node_at(&builder->dag, bases[1])->op != NODE_INPUT)
        return false;
    for (unsigned i = 0; i < 2; i++)
        last->store.args[i] = choose(self, self->guard, store->args[i], last->store.args[i]);
    last->store.memory = memory_hull(last->store.memory, store->memory);
    last->guard = EVERY_PATH;
    return true;
}

static void hold_store(GuardedStitcher *self, DagNode store) {
    DagBuilder *builder = &self->stitcher.builder;
    HeldStore *held = last_related(self, &store);
    if (held && held->store.args[0] == store.args[0] && held->store.is_vector == store.is_vector &&
        !memcmp(&held->store.memory, &store.memory, sizeof store.memory)) {
        held->store.args[1] =
            build_path_choice(builder, &self->branches, self->guard, store.args[1],
                              held->guard & ~self->guard, held->store.args[1]);
        held->guard |= self->guard;
    } else if (!join_with_last(self, &store)) {
        ARRAY_PUSH(self->held, (HeldStore){store, self->guard});
    }
}

// Outside what it claims, if memory has room, so that other passes can tell that it is guarded.
static uint32_t harmless_address(const Dag *dag, const DagNode *load) {
    bool has_room_after = load->memory.end + node_width(load) <= dag->facts.memory.words;
    return load->memory.start == 0 && has_room_after ? load->memory.end : 0;
}

static DagId build_under_guard(Stitcher *stitcher, DagNode node) {
    GuardedStitcher *self = (GuardedStitcher *)stitcher;
    DagBuilder *builder = &stitcher->builder;
    const Dag *dag = &builder->dag;
    if (self->guard == EVERY_PATH) {
        guarded_release(self);
        if (!op_divides(node.op) && !access_guarded_arm(dag, &node))
            self->certain[self->certain_count++ % REMEMBERED_ACCESSES] = node;
    } else if (op_divides(node.op)) {
        if (!range_min(node_at(dag, node.args[1])->range))
            node.args[1] =
                choose(self, self->guard, node.args[1], build_constant(builder, 1, node.is_vector));
    } else if (node.op == OP_STORE) {
        hold_store(self, node);
        return 0;
    } else {
        if (last_related(self, &node))
            guarded_release(self);
        if (!access_is_in_range(dag, &node) && !is_familiar(self, &node))
            redirect(self, &node, self->guard, harmless_address(dag, &node));
    }
    return build(builder, node);
}

GuardedStitcher guarded_start(Compilation *compilation, CfgId region) {
    GuardedStitcher self = {.stitcher = stitch_start(compilation, region, false),
                            .guard = EVERY_PATH};
    self.stitcher.build_risky = build_under_guard;
    return self;
}
