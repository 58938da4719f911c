// Lookups into select trees. A gather whose address depends on a few bits can instead choose
// among broadcasts of the few words that it might read. That trades eight loads for 2^bits - 1
// selects, so it is done to the smallest tables first, and only for as long as the loads bind.
// Needs: ranges, and the size of memory, since the whole table is read whether used or not.
#include "codegen/ir/dag_builder.h"
#include "codegen/passes/affine.h"
#include "codegen/passes/estimate.h"
#include "codegen/passes/list.h"
#include "codegen/passes/lookups/gather.h"

#include <math.h>

enum { MAX_BITS = 6, MAX_STEPS = 4 * MAX_BITS };

typedef struct {
    DagId node;
    uint32_t factor;
    Range range;
} Digit;

// The address is `offset` plus multiples of the digits, each of which has only a few values.
typedef struct {
    DagId gather;
    Digit digits[MAX_BITS]; // oldest first
    unsigned digit_count, bits;
    uint32_t offset;
    MemoryRange table;
    DagId last_store; // to the table; after each, its words must be broadcast again
    Reach reach;
    bool is_chosen;
    bool has_written_neighbours; // among the words that a vload of it may bring too
} TableLookup;

typedef struct {
    ARRAY(TableLookup) all;
    const TableLookup **chosen; // by gather
    Stamps stores;
} TableLookups;

// How many of its lowest bits tell a value's possibilities apart.
static unsigned bits_of(Range range) {
    return range.span ? 32 - (unsigned)__builtin_clz(range.span) : 0;
}

// Follows sums down to the bits that they were made of, so that the selects need no index.
static bool add_digits(const Dag *dag, TableLookup *lookup, Digit digit, unsigned *steps) {
    unsigned bits = bits_of(digit.range);
    AffineSum sum;
    if (++*steps < MAX_STEPS && node_as_sum(dag, digit.node, &sum)) {
        TableLookup deeper = *lookup;
        deeper.offset += digit.factor * sum.offset;
        bool fits = true;
        for (const AffineTerm *term = sum.terms; term < sum.terms + sum.term_count && fits;
             term++) {
            Range range = node_at(dag, term->node)->range;
            if (sum.term_count == 1 && term->factor == 1 && digit.range.span < range.span)
                range = (Range){digit.range.low - sum.offset, digit.range.span};
            fits = add_digits(dag, &deeper, (Digit){term->node, term->factor * digit.factor, range},
                              steps);
        }
        if (fits && deeper.bits <= lookup->bits + bits) {
            *lookup = deeper;
            return true;
        }
    }
    if (!bits || lookup->bits + bits > MAX_BITS)
        return false;
    lookup->bits += bits;
    unsigned at = lookup->digit_count++;
    for (; at && lookup->digits[at - 1].node > digit.node; at--)
        lookup->digits[at] = lookup->digits[at - 1];
    lookup->digits[at] = digit;
    return true;
}

static bool match_lookup(const Dag *dag, DagId id, TableLookup *lookup) {
    Gather gather;
    if (!gather_match(dag, id, &gather))
        return false;
    *lookup = (TableLookup){.gather = id, .offset = gather.offset, .table = gather.table};
    // An address that is of any use lies in the table, even if nothing is known of how it was made.
    Digit whole = {gather.addresses, 1, node_at(dag, gather.addresses)->range};
    uint32_t span = lookup->table.end - 1 - lookup->table.start;
    if (span < whole.range.span)
        whole.range = (Range){lookup->table.start - lookup->offset, span};
    unsigned steps = 0;
    return lookup->table.end <= dag->facts.memory.words && add_digits(dag, lookup, whole, &steps);
}

// The tree stands where the pack did, so the table must not change between the loads and there.
static void find_lookups(const Dag *dag, TableLookups *lookups) {
    EACH_NODE (id, dag) {
        const DagNode *node = node_at(dag, id);
        if (node->op == OP_STORE)
            stamps_raise(&lookups->stores, node->memory, id);
        TableLookup lookup;
        if (!match_lookup(dag, id, &lookup))
            continue;
        lookup.last_store = stamps_highest(&lookups->stores, lookup.table);
        bool is_unchanged = true;
        EACH_ARG (load, node)
            is_unchanged &= lookup.last_store < load;
        if (is_unchanged)
            ARRAY_PUSH(lookups->all, lookup);
    }
}

static int compare_tables(const TableLookup *a, const TableLookup *b) {
    if (a->bits != b->bits)
        return a->bits < b->bits ? -1 : 1;
    if (a->table.start != b->table.start)
        return a->table.start < b->table.start ? -1 : 1;
    return (a->last_store > b->last_store) - (a->last_store < b->last_store);
}

static int compare_lookups(const void *first, const void *second) {
    const TableLookup *a = first, *b = second;
    int order = compare_tables(a, b);
    if (!order && a->reach.depth != b->reach.depth)
        order = a->reach.depth < b->reach.depth ? -1 : 1;
    return order ? order : (a->gather > b->gather) - (a->gather < b->gather);
}

typedef struct {
    Estimate work;
    double leaves; // selects between two broadcasts, each of which could be a multiply-add
    double setups; // of each table, for each time that the region runs
} LookupChoice;

static LookupChoice plan_with(LookupChoice plan, unsigned bits, size_t count) {
    double entries = 1 << bits, lookups = (double)count;
    plan.work.loads += plan.setups * (ceil(entries / VLEN) + 1) - VLEN * lookups;
    plan.work.lanes += plan.setups * entries * (VLEN + 1) - VLEN * lookups; // and no address
    plan.work.flow += (entries - 1) * lookups;
    plan.leaves += entries / 2 * lookups;
    return plan;
}

// With as many leaves moved to valu as evens the two out.
static double plan_cycles(LookupChoice plan, const Machine *machine) {
    double lane_rate = machine_lanes(machine);
    double flow_rate = machine->slots[ENGINE_FLOW];
    double flow = plan.work.flow + plan.work.flow_idle * flow_rate;
    double moved =
        (flow * lane_rate - plan.work.lanes * flow_rate) / (lane_rate + VLEN * flow_rate);
    moved = fmin(fmax(moved, 0), plan.leaves);
    plan.work.flow -= moved;
    plan.work.lanes += VLEN * moved;
    plan.work.valu_slots += moved;
    return estimate_cycles(&plan.work, machine);
}

// Takes the best number of the lookups in one table.
static size_t choose_in_table(TableLookup *first, size_t count, LookupChoice *plan,
                              const Machine *machine) {
    size_t chosen = 0;
    LookupChoice best = *plan;
    for (size_t tried = 1; tried <= count; tried++) {
        LookupChoice candidate = plan_with(*plan, first->bits, tried);
        if (plan_cycles(candidate, machine) < plan_cycles(best, machine)) {
            best = candidate;
            chosen = tried;
        }
    }
    for (size_t i = 0; i < count; i++)
        first[i].is_chosen = even_share(chosen, i, count);
    *plan = best;
    return chosen;
}

// Sorts the lookups by table and then by depth. Returns for each the least reach of it, of those
// after it, and of the gathers that are no lookups.
static Reach *sort_by_reach(const Dag *dag, TableLookups *lookups) {
    Reach *reaches = dag_reaches(dag), *onward = NEW(Reach, lookups->all.count);
    ARRAY_EACH (TableLookup, lookup, lookups->all) {
        lookup->reach = reaches[lookup->gather];
        EACH_ARG (load, node_at(dag, lookup->gather))
            reaches[load] = NO_REACH;
    }
    qsort(lookups->all.items, lookups->all.count, sizeof(TableLookup), compare_lookups);
    Reach least = NO_REACH;
    EACH_NODE (id, dag) {
        const DagNode *node = node_at(dag, id);
        if (node->op == OP_LOAD && node_at(dag, node->args[0])->range.span)
            least = reach_least(least, reaches[id]);
    }
    for (size_t i = lookups->all.count; i--;)
        least = onward[i] = reach_least(least, lookups->all.items[i].reach);
    memory_free(reaches);
    return onward;
}

// Where loads bind even so, the sooner they start the better. The first chains gather all the way
// down, in slots that would be idle, and are not held up by the others' selects.
static void keep_first_gathers(TableLookups *lookups, LookupChoice plan, Reach remaining,
                               const Machine *machine) {
    enum { GATHERS_IN_FLIGHT = 3 }; // that fill the load engine
    LookupChoice without_loads = plan;
    without_loads.work.loads = 0;
    if (plan_cycles(plan, machine) < 1.15 * plan_cycles(without_loads, machine))
        return;
    TableLookup *all = lookups->all.items;
    for (size_t i = 0, rank = 0; i < lookups->all.count; i++) {
        rank = i && compare_tables(&all[i - 1], &all[i]) == 0 ? rank + 1 : 0;
        if (rank < GATHERS_IN_FLIGHT && all[i].reach.depth < remaining.depth)
            all[i].is_chosen = false;
    }
}

static void choose_lookups(const Dag *dag, TableLookups *lookups) {
    const Machine *machine = dag->facts.machine;
    TableLookup *all = lookups->all.items;
    Reach *onward = sort_by_reach(dag, lookups), passed_over = NO_REACH;
    bool overlaps = dag->facts.iterations; // so no engine waits for a chain
    LookupChoice plan = {.work = estimate_work(dag), .setups = 1.0 / MAX(dag->facts.iterations, 1)};
    plan.work.flow_idle = overlaps ? 0 : reach_idle_cycles(onward[0]);
    uint32_t room = machine->scratch_words / 3; // for broadcasts
    for (size_t first = 0, end = 0; first < lookups->all.count; first = end) {
        while (end < lookups->all.count && compare_tables(&all[first], &all[end]) == 0)
            end++;
        // The loads have little to do until the first gather that remains, or after the last.
        // Only half of that counts, since flow is at its busiest just then and cannot take more.
        Reach remaining = reach_least(passed_over, onward[first]);
        plan.work.load_idle = overlaps ? 0 : reach_idle_cycles(remaining) / 2;
        uint32_t words = (uint32_t)VLEN << all[first].bits;
        size_t chosen =
            words <= room ? choose_in_table(&all[first], end - first, &plan, machine) : 0;
        room -= chosen ? words : 0;
        passed_over = chosen < end - first ? remaining : passed_over;
    }
    memory_free(onward);
    if (!overlaps)
        keep_first_gathers(lookups, plan, passed_over, machine);
}

// A place in the tree.
typedef struct {
    unsigned digits;        // that are still to be decided
    unsigned bits, pattern; // of the last of them, so far
    uint32_t address;       // with the decided digits
} TreePlace;

// A load that claimed such neighbours would have to wait for their stores, and stay in its loop.
static DagId build_entry(DagBuilder *builder, const TableLookup *lookup, uint32_t address) {
    return lookup->has_written_neighbours ? build_load_at(builder, address, false)
                                          : build_table_word(builder, address);
}

// The newest digit steers the root, so that the rest need not wait for it. Returns 0 for a branch
// that no lane can take.
static DagId build_tree(Rewrite *rewrite, const TableLookup *lookup, TreePlace at) {
    DagBuilder *builder = &rewrite->builder;
    if (at.digits == 0)
        return at.address >= lookup->table.start && at.address < lookup->table.end
                   ? build_broadcast(builder, build_entry(builder, lookup, at.address))
                   : 0;
    Digit digit = lookup->digits[at.digits - 1];
    if (at.bits == bits_of(digit.range)) {
        uint32_t above_low = (at.pattern - digit.range.low) & ((1U << at.bits) - 1);
        uint32_t address = at.address + digit.factor * (digit.range.low + above_low);
        TreePlace next = {.digits = at.digits - 1, .address = address};
        return above_low <= digit.range.span ? build_tree(rewrite, lookup, next) : 0;
    }
    // The lowest bit steers the leaves, since only a test that is 0 or 1 lets them be arithmetic.
    uint32_t bit = 1U << (bits_of(digit.range) - ++at.bits);
    DagId clear = build_tree(rewrite, lookup, at);
    at.pattern |= bit;
    DagId set = build_tree(rewrite, lookup, at);
    if (!clear || !set)
        return clear ? clear : set;
    DagId test = build_with_constant(builder, OP_AND, rewritten(rewrite, digit.node), bit);
    return build_select(builder, test, set, clear);
}

static DagId replace_lookup(Rewrite *rewrite, DagId id, void *context) {
    const TableLookup *lookup = ((const TableLookups *)context)->chosen[id];
    if (!lookup)
        return 0;
    rewrite->builder.origin = node_at(rewrite->old, node_at(rewrite->old, id)->args[0])->origin;
    return build_tree(rewrite, lookup, (TreePlace){lookup->digit_count, 0, 0, lookup->offset});
}

void lookups_to_selects(Dag *dag) {
    TableLookups lookups = {.chosen = NEW(const TableLookup *, dag->nodes.count)};
    find_lookups(dag, &lookups);
    uint32_t most_entries = dag->facts.plan.select_entries;
    if (lookups.all.count && !most_entries)
        choose_lookups(dag, &lookups);
    ARRAY_EACH (TableLookup, lookup, lookups.all) {
        MemoryRange table = lookup->table;
        MemoryRange loaded = {table.start - table.start % VLEN, CEIL_DIV(table.end, VLEN) * VLEN};
        lookup->has_written_neighbours =
            !stamps_highest(&lookups.stores, table) && stamps_highest(&lookups.stores, loaded);
        if (lookup->is_chosen || 1U << lookup->bits <= most_entries)
            lookups.chosen[lookup->gather] = lookup;
    }
    if (lookups.all.count)
        dag_rewrite(dag, replace_lookup, &lookups);
    stamps_free(&lookups.stores);
    ARRAY_FREE(lookups.all);
    memory_free((void *)lookups.chosen);
}
