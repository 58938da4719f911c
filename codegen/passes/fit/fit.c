// Goes through the order with a count of the words in use. When that passes the budget it gives up
// the value that frees the most words for the longest, for its price: Belady's rule, weighted.
#include "codegen/passes/fit/fit.h"

#include "codegen/ir/dag_builder.h"
#include "codegen/passes/fit/values.h"

typedef struct {
    DagId node;       // of the new graph: its latest copy
    uint32_t held_at; // in the list of those in scratch, from 1; or 0
    uint32_t reads_done;
    SpillSlot *slot; // that has it, or null
} ValueState;

typedef struct {
    const Dag *dag;
    RegionValues values;
    ValueState *states;  // by node
    DagBuilder *builder; // null if the words are only counted, and none is given up
    ARRAY(DagId) held;
    ARRAY(DagId) fetched; // for the node at hand
    uint32_t words, now;
    uint32_t stuck_until; // nothing could be given up a moment ago
    size_t opened;        // no spill slot from this one on is open yet
    FitOutcome outcome;
} Fitter;

static uint32_t next_read(Fitter *self, DagId id) {
    const ValueFacts *facts = &self->values.facts[id];
    for (uint32_t *done = &self->states[id].reads_done;
         facts->first_read + *done < facts[1].first_read; ++*done)
        if (self->values.reads[facts->first_read + *done] >= self->now)
            return self->values.reads[facts->first_read + *done];
    return NEVER_READ;
}

static uint32_t last_read(const Fitter *self, DagId id) {
    return self->values.reads[self->values.facts[id + 1].first_read - 1];
}

static uint32_t words_of(const Fitter *self, DagId id) {
    return self->values.facts[id].is_output ? 0 : node_width(node_at(self->dag, id));
}

static void hold(Fitter *self, DagId id, DagId node) {
    ARRAY_PUSH(self->held, id);
    self->states[id].node = node;
    self->states[id].held_at = (uint32_t)self->held.count;
    self->words += words_of(self, id);
}

static void drop(Fitter *self, DagId id) {
    DagId last = self->held.items[--self->held.count];
    self->held.items[self->states[id].held_at - 1] = last;
    self->states[last].held_at = self->states[id].held_at;
    self->states[id].held_at = 0;
    self->words -= words_of(self, id);
}

static DagId add(Fitter *self, DagNode node) {
    node.hint = 0;
    return build_verbatim(self->builder, node);
}

static DagId access_slot(Fitter *self, DagId id, Op op) {
    const ValueState *state = &self->states[id];
    DagNode access = *node_at(self->dag, id);
    uint32_t address = state->slot->address;
    self->builder->origin = access.origin;
    access.op = op;
    access.arg_count = op == OP_STORE ? 2 : 1;
    access.args[0] = add(self, (DagNode){.op = OP_CONST, .number = address, .range = {address, 0}});
    access.args[1] = op == OP_STORE ? state->node : 0;
    access.memory = (MemoryRange){address, address + node_width(&access)};
    return add(self, access);
}

static DagId fetch(Fitter *self, DagId id);

// A name is made again only if what it names has been.
static DagId make(Fitter *self, DagId id) {
    DagNode node = *node_at(self->dag, id);
    for (unsigned i = 0; i < node.arg_count; i++)
        node.args[i] = fetch(self, node.args[i]);
    if (!self->builder)
        return id;
    DagId last = self->states[id].node;
    if (last && self->values.facts[id].is_name &&
        !memcmp(node.args, node_at(&self->builder->dag, last)->args,
                node.arg_count * sizeof(DagId)))
        return last;
    self->builder->origin = node.origin;
    return add(self, node);
}

static DagId fetch(Fitter *self, DagId id) {
    ValueState *state = &self->states[id];
    if (self->values.facts[id].is_name)
        return state->node = make(self, id);
    if (!state->held_at) {
        self->outcome.remade += state->node && !state->slot && node_at(self->dag, id)->range.span;
        hold(self, id, state->slot ? access_slot(self, id, OP_LOAD) : make(self, id));
    }
    ARRAY_PUSH(self->fetched, id);
    return state->node;
}

static bool is_free(const Fitter *self, const SpillSlot *slot, uint32_t width) {
    return !slot->is_taken && slot->opens < self->now && slot->width >= width;
}

// The latest time until which a value of that width could wait in memory.
static uint32_t longest_wait(Fitter *self, uint32_t width) {
    while (self->opened < self->values.slots.count &&
           self->values.slots.items[self->opened].soonest_opening < self->now)
        self->opened++;
    for (size_t i = self->opened; i-- && self->values.slots.items[i].closes > self->now;)
        if (is_free(self, &self->values.slots.items[i], width))
            return self->values.slots.items[i].closes;
    return 0;
}

static void spill(Fitter *self, DagId id) {
    SpillSlot *slot = self->values.slots.items;
    while (slot->closes < last_read(self, id) || !is_free(self, slot, words_of(self, id)))
        slot++;
    slot->is_taken = true;
    self->states[id].slot = slot;
    access_slot(self, id, OP_STORE);
    self->outcome.spilled++;
}

// False if no value can be given up.
static bool give_up_one(Fitter *self) {
    uint32_t waits[2] = {longest_wait(self, 1), longest_wait(self, VLEN)};
    DagId best = 0;
    double best_worth = 0;
    bool best_spills = false;
    ARRAY_EACH (const DagId, id, self->held) {
        const ValueFacts *facts = &self->values.facts[*id];
        uint32_t next = next_read(self, *id), words = words_of(self, *id);
        if (next == NEVER_READ || !words)
            continue;
        bool is_saved = self->states[*id].slot != NULL, can_remake = next < facts->remade_until;
        double price = self->values.reload_price + (is_saved ? 0 : self->values.spill_price);
        bool spills = !is_saved && last_read(self, *id) <= waits[words > 1] &&
                      !(can_remake && facts->price <= price);
        if (!is_saved && !spills && !can_remake)
            continue;
        double worth =
            (double)words * (next - self->now) / (is_saved || spills ? price : facts->price);
        if (worth > best_worth) {
            best = *id;
            best_worth = worth;
            best_spills = spills;
        }
    }
    if (best_spills)
        spill(self, best);
    if (best)
        drop(self, best);
    return best != 0;
}

static void release_finished(Fitter *self) {
    ARRAY_EACH (const DagId, id, self->fetched) {
        ValueState *state = &self->states[*id];
        if (!state->held_at || next_read(self, *id) != NEVER_READ)
            continue;
        drop(self, *id);
        if (state->slot)
            state->slot->is_taken = false;
        state->slot = NULL;
    }
    self->fetched.count = 0;
}

static void visit(Fitter *self, DagId id, uint32_t budget) {
    enum { PAUSE = 16 }; // nodes, so that a hopeless order is not searched at every one
    const DagNode *node = node_at(self->dag, id);
    // Names and constants are made when they are read.
    if (self->values.facts[id].is_name || node->op == OP_CONST ||
        (node->op == OP_VBROADCAST && !node->range.span)) {
        self->now++;
        return;
    }
    EACH_ARG (arg, node)
        fetch(self, arg);
    while (self->words + VLEN > budget && self->now >= self->stuck_until)
        if (!give_up_one(self))
            self->stuck_until = self->now + PAUSE;
    self->outcome.peak_words = MAX(self->outcome.peak_words, self->words);
    DagId made = make(self, id);
    self->now++;
    if (!node_has_effect(node)) {
        hold(self, id, made);
        ARRAY_PUSH(self->fetched, id);
    }
    release_finished(self);
}

static FitOutcome go_through(const Dag *dag, uint32_t budget, uint32_t most_words,
                             DagBuilder *builder) {
    DagId *order = hinted_nodes(dag);
    Fitter self = {.dag = dag,
                   .values = values_find_reads(dag, order),
                   .states = NEW(ValueState, dag->nodes.count),
                   .builder = builder,
                   .now = 1};
    if (budget != UINT32_MAX)
        values_find_prices(&self.values, dag, order);
    for (const DagId *id = order; *id && self.outcome.peak_words <= most_words; id++)
        visit(&self, *id, budget);
    ARRAY_FREE(self.held);
    ARRAY_FREE(self.fetched);
    memory_free(self.states);
    region_values_free(&self.values);
    memory_free(order);
    return self.outcome;
}

Dag fit_graph(const Dag *dag, uint32_t budget, uint32_t most_words, FitOutcome *outcome) {
    DagBuilder builder = builder_start(dag->facts, dag->done);
    *outcome = go_through(dag, budget, most_words, &builder);
    return builder_finish(&builder);
}

bool order_needs_more_than(const Dag *dag, uint32_t words) {
    return go_through(dag, UINT32_MAX, words, NULL).peak_words > words;
}
