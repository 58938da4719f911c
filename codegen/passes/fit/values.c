#include "codegen/passes/fit/values.h"

#include "codegen/ir/stamps.h"
#include "codegen/passes/demand.h"
#include "codegen/passes/place.h"
#include "codegen/passes/sums.h"

#include <math.h>

enum {
    MAX_SPILL_SLOTS = 4096, // twenty times the usual scratch; each spill looks through them
};
// The least that a slot is priced at, as a share of its time, however idle its engine is.
#define IDLE_SLOT_SHARE 0.2

static void find_names(const Dag *dag, ValueFacts *facts) {
    NodePlace *places = dag_place(dag);
    EACH_NODE (id, dag) {
        const DagNode *node = node_at(dag, id);
        facts[id].is_name = node_is_view(node) && !places[id].copied;
        EACH_ARG (arg, node) {
            facts[id].is_name &= node->op != NODE_PACK || facts[arg].is_name;
            facts[arg].is_output |= node->op == NODE_OUTPUT && node_at(dag, arg)->range.span;
        }
    }
    memory_free(places);
}

// Counts the read while there is no list yet, and then lists it, filling from the end.
static void note_reads(const Dag *dag, RegionValues *values, DagId reader, uint32_t time) {
    EACH_ARG (arg, node_at(dag, reader)) {
        ValueFacts *facts = &values->facts[arg];
        if (facts->is_name)
            note_reads(dag, values, arg, time);
        else if (values->reads)
            values->reads[--facts->first_read] = time;
        else
            facts->first_read++;
    }
}

static void list_reads(const Dag *dag, const DagId *order, RegionValues *values) {
    size_t count = dag->nodes.count;
    for (unsigned lists = 0; lists < 2; lists++) {
        for (uint32_t time = (uint32_t)count - 1; time; time--)
            if (!values->facts[order[time - 1]].is_name)
                note_reads(dag, values, order[time - 1], time);
        if (lists)
            return;
        for (size_t id = 1; id <= count; id++)
            values->facts[id].first_read += values->facts[id - 1].first_read;
        values->reads = NEW(uint32_t, values->facts[count].first_read);
    }
}

// By engine: the cycles that one more slot of it is likely to cost. That of alu is for a lane.
static void price_slots(const Dag *dag, double prices[ENGINE_COUNT]) {
    const Machine *machine = dag->facts.machine;
    Demand demand = dag_demand(dag, NULL);
    WorkBound bound = demand_bound(&demand, machine);
    for (unsigned engine = 0; engine < ENGINE_COUNT; engine++) {
        bool is_arithmetic = engine == ENGINE_ALU || engine == ENGINE_VALU;
        double busy = is_arithmetic ? bound.arithmetic : bound.engines[engine];
        uint32_t slots = is_arithmetic ? machine_lanes(machine) : machine->slots[engine];
        prices[engine] = fmax(busy / fmax(bound.most, 1), IDLE_SLOT_SHARE) / MAX(slots, 1);
    }
}

static double price_of(const DagNode *node, const double prices[ENGINE_COUNT]) {
    if (node->op == OP_LOAD || node->op == OP_SELECT)
        return prices[op_table[node->op].engine];
    return node_width(node) * prices[ENGINE_ALU];
}

bool store_has_constant_address(const Dag *dag, const DagNode *store, uint32_t *address) {
    return store->op == OP_STORE && node_constant(dag, store->args[0], address) &&
           store->memory.start == *address && store->memory.end == *address + node_width(store);
}

// A load can be made again until its words are next stored to. But words with a store to their own
// address may be lent as a slot before that.
static void limit_loads(const Dag *dag, const DagId *order, ValueFacts *facts) {
    Stamps stored = {0}; // counted down from NEVER_READ
    for (uint32_t time = (uint32_t)dag->nodes.count - 1; time; time--) {
        const DagNode *node = node_at(dag, order[time - 1]);
        uint32_t address;
        facts[order[time - 1]].remade_until =
            NEVER_READ - (node->op == OP_LOAD ? stamps_highest(&stored, node->memory) : 0);
        if (node->op == OP_STORE)
            stamps_raise(&stored, node->memory,
                         store_has_constant_address(dag, node, &address) ? NEVER_READ
                                                                         : NEVER_READ - time);
    }
    stamps_free(&stored);
}

static void find_recipes(const Dag *dag, ValueFacts *facts, const double prices[ENGINE_COUNT]) {
    EACH_NODE (id, dag) {
        const DagNode *node = node_at(dag, id);
        ValueFacts *own = &facts[id];
        own->steps = !own->is_name;
        own->price = own->is_name ? 0 : price_of(node, prices);
        DagId last = 0;
        EACH_ARG (arg, node) {
            DagId source = node_at(dag, arg)->op == NODE_LANE ? node_at(dag, arg)->args[0] : arg;
            own->remade_until = MIN(own->remade_until, facts[arg].remade_until);
            own->steps += source != last ? facts[arg].steps : 0;
            own->price += source != last ? facts[arg].price : 0;
            last = source;
        }
        if (own->steps > MAX_REMAKING_STEPS) {
            own->steps = MAX_REMAKING_STEPS;
            own->remade_until = 0;
        }
    }
}

static void find_slots(const Dag *dag, const DagId *order, RegionValues *values) {
    Stamps touched = {0};
    bool has_renamed_words = false;
    stamps_raise(&touched, dag->facts.sink, NEVER_READ);
    for (uint32_t time = 1; time < dag->nodes.count; time++) {
        const DagNode *node = node_at(dag, order[time - 1]);
        uint32_t address;
        if (store_has_constant_address(dag, node, &address) &&
            values->slots.count < MAX_SPILL_SLOTS)
            ARRAY_PUSH(values->slots, (SpillSlot){address, node_width(node),
                                                  .opens = stamps_highest(&touched, node->memory),
                                                  .closes = time});
        if (node_touches_memory(node))
            stamps_raise(&touched, node->memory, time);
        // Its words in the space beyond memory do not say which real ones it touches.
        if (node_touches_memory(node) && node->memory.start >= TRACE_BUFFER.end)
            has_renamed_words = true;
    }
    ARRAY_EACH (const MemoryRange, discarded, dag->facts.memory.discarded) {
        uint32_t end = has_renamed_words ? 0 : MIN(discarded->end, dag->facts.memory.words);
        for (uint32_t at = discarded->start;
             at + VLEN <= end && values->slots.count < MAX_SPILL_SLOTS; at += VLEN) {
            MemoryRange words = {at, at + VLEN};
            if (!stamps_highest(&touched, words))
                ARRAY_PUSH(values->slots, (SpillSlot){at, VLEN, .closes = NEVER_READ});
            stamps_raise(&touched, words, NEVER_READ);
        }
    }
    stamps_free(&touched);
    uint32_t soonest = NEVER_READ;
    for (size_t i = values->slots.count; i--;) {
        soonest = MIN(soonest, values->slots.items[i].opens);
        values->slots.items[i].soonest_opening = soonest;
    }
}

RegionValues values_find_reads(const Dag *dag, const DagId *order) {
    RegionValues values = {.facts = NEW(ValueFacts, dag->nodes.count + 1)};
    find_names(dag, values.facts);
    list_reads(dag, order, &values);
    return values;
}

void values_find_prices(RegionValues *values, const Dag *dag, const DagId *order) {
    double prices[ENGINE_COUNT];
    price_slots(dag, prices);
    values->reload_price = prices[ENGINE_LOAD] + prices[ENGINE_ALU];
    values->spill_price = prices[ENGINE_STORE] + prices[ENGINE_ALU];
    limit_loads(dag, order, values->facts);
    find_recipes(dag, values->facts, prices);
    find_slots(dag, order, values);
}

void region_values_free(RegionValues *values) {
    memory_free(values->facts);
    memory_free(values->reads);
    ARRAY_FREE(values->slots);
}
