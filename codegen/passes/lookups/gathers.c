// Back to plain gathers, so that the passes that follow can choose afresh how each table is read.
// Four things that people do by hand are undone:
// - a choice among a table's words by a few bits, whether by selects, multiply-adds or masks;
// - a choice by one bit between two gathers, such as of both children;
// - a gather by vloads, of which one word is used, or whose addresses are finished lane by lane;
// - a gather from a copy that the region made of a table, perhaps reversed or xored with a
// constant. Each becomes a gather from the table as the region found it, unless a store that is
// still needed has changed that by then. The stores that made a copy go.
#include "codegen/passes/list.h"
#include "codegen/passes/lookups/gather.h"
#include "codegen/passes/lookups/linear.h"
#include "codegen/passes/lookups/symbolic.h"
#include "codegen/passes/vectorise/groups.h"

enum { MAX_COPY_WORDS = 4096 }; // each is followed back to its source

// What a vector depends on.
typedef struct {
    bool is_decided; // by the bits and by scalars that every lane shares, or has for good
    bool reads_memory;
    bool varies_by_lane;
    bool is_chosen; // something that is not decided uses it
    BitSources bits;
} Dependence;

// The node is `mask ^ memory[address]`, where the terms of the address stand for their lowest bits
// if it is a choice.
typedef struct {
    DagId node;
    bool is_choice;
    bool is_from_now; // it reads memory as it is, which need not be as the region found it
    LinearForm address;
    uint32_t mask;
    MemoryRange table;
} PlainGather;

typedef struct {
    ARRAY(PlainGather) found;
    const PlainGather **of_node;
    bool *is_dropped; // by store
} PlainGathers;

static bool add_source(BitSources *bits, DagId source) {
    unsigned at = 0;
    while (at < bits->count && bits->sources[at] < source)
        at++;
    if (at < bits->count && bits->sources[at] == source)
        return true;
    if (bits->count == MAX_ASSUMED_BITS)
        return false;
    memmove(&bits->sources[at + 1], &bits->sources[at], (bits->count++ - at) * sizeof source);
    bits->sources[at] = source;
    return true;
}

static Dependence of_lanewise(const Dag *dag, const Dependence *all, const DagNode *node) {
    Dependence own = {.is_decided = true};
    DagId source = lowest_bit_source(dag, node);
    EACH_ARG (arg, node) {
        if (!arg_at && source && !all[arg].is_decided) {
            add_source(&own.bits, source);
            continue;
        }
        own.is_decided &= all[arg].is_decided;
        own.reads_memory |= all[arg].reads_memory;
        own.varies_by_lane |= all[arg].varies_by_lane;
        for (unsigned i = 0; i < all[arg].bits.count; i++)
            own.is_decided &= add_source(&own.bits, all[arg].bits.sources[i]);
    }
    return own;
}

// Such as two words in turn, for selects whose two sides overlap.
static bool repeats_lanes(const DagNode *pack) {
    bool repeats = true;
    for (unsigned lane = 2; lane < VLEN; lane++)
        repeats &= pack->args[lane] == pack->args[lane - 2];
    return repeats;
}

static Dependence dependence_of(const Dag *dag, const Dependence *all, DagId id) {
    const DagNode *node = node_at(dag, id);
    Dependence own = {0};
    if (node->op == OP_VBROADCAST || (node->op == NODE_PACK && repeats_lanes(node))) {
        own = (Dependence){.is_decided = true, .varies_by_lane = node->op == NODE_PACK};
        EACH_ARG (arg, node)
            own.reads_memory |= node_at(dag, arg)->range.span > 0;
    } else if (node_is_lanewise(node)) {
        own = of_lanewise(dag, all, node);
    }
    if (!own.is_decided && node_is_boolean(dag, id))
        own = (Dependence){.is_decided = true, .bits = {{id}, 1}};
    return own;
}

static Dependence *find_dependences(const Dag *dag) {
    Dependence *all = NEW(Dependence, dag->nodes.count);
    EACH_NODE (id, dag) {
        const DagNode *node = node_at(dag, id);
        if (node->is_vector)
            all[id] = dependence_of(dag, all, id);
        bool is_own_bit = all[id].bits.count == 1 && all[id].bits.sources[0] == id;
        EACH_ARG (arg, node)
            all[arg].is_chosen |= !all[id].is_decided || is_own_bit;
    }
    return all;
}

// Each bit must move the address by its own amount, whatever the others are.
static bool match_choice(const Dag *dag, const Dependence *dependence, PlainGather *plain) {
    const BitSources *bits = &dependence->bits;
    MaskedWord first, word;
    if (!evaluate_to_word(dag, plain->node, 0, bits, 0, &first))
        return false;
    plain->is_choice = true;
    plain->mask = first.mask;
    plain->address.offset = first.address;
    plain->table = one_word(first.address);
    uint32_t addresses[1 << MAX_ASSUMED_BITS] = {first.address};
    for (uint32_t values = 0; values < 1U << bits->count; values++) {
        uint32_t lowest = values & -values;
        for (unsigned lane = 0; lane < (dependence->varies_by_lane ? VLEN : 1); lane++) {
            if (!evaluate_to_word(dag, plain->node, lane, bits, values, &word))
                return false;
            if (values && values == lowest && !lane) {
                addresses[values] = word.address;
                linear_add_term(&plain->address, bits->sources[__builtin_ctz(values)],
                                word.address - first.address);
            }
            addresses[values] = addresses[values - lowest] + addresses[lowest] - first.address;
            if (word.address != addresses[values] || word.mask != first.mask)
                return false;
        }
        plain->table = memory_hull(plain->table, one_word(word.address));
    }
    return plain->address.count && plain->table.end <= dag->facts.memory.words;
}

static bool stored_word(const Dag *dag, const Stamps *stores, uint32_t address, MaskedWord *word) {
    DagId id = stamps_highest(stores, one_word(address));
    const DagNode *store = node_at(dag, id);
    uint32_t start;
    return id && node_constant(dag, store->args[0], &start) &&
           address - start < node_width(store) &&
           evaluate_to_word(dag, store->args[1], address - start, &(BitSources){0}, 0, word);
}

static bool match_copy(const Dag *dag, const Stamps *stores, PlainGather *plain) {
    Gather gather;
    MaskedWord first, word;
    if (!gather_match(dag, plain->node, &gather))
        return false;
    EACH_ARG (load, node_at(dag, gather.pack))
        if (stamps_highest(stores, gather.table) > load)
            return false;
    uint32_t start = gather.table.start, length = gather.table.end - start, step = 1;
    if (length > MAX_COPY_WORDS || !stored_word(dag, stores, start, &first))
        return false;
    plain->mask = first.mask;
    plain->table = one_word(first.address);
    for (uint32_t i = 1; i < length; i++) {
        if (!stored_word(dag, stores, start + i, &word))
            return false;
        step = i == 1 ? word.address - first.address : step;
        if (word.address != first.address + i * step || word.mask != first.mask)
            return false;
        plain->table = memory_hull(plain->table, one_word(word.address));
    }
    plain->address.offset = first.address + step * (gather.offset - start);
    return linear_add_term(&plain->address, gather.addresses, step);
}

// The same word of a vload for each lane, or loads to whose addresses a constant is added one by
// one.
static bool match_offset(const Dag *dag, const Stamps *stores, PlainGather *plain) {
    Gather gather;
    bool has_offset = gather_match_windows(dag, plain->node, &gather) ||
                      (gather_match(dag, plain->node, &gather) && gather.offset);
    if (!has_offset || stamps_highest(stores, gather.table))
        return false;
    plain->table = gather.table;
    plain->address.offset = gather.offset;
    return linear_add_term(&plain->address, gather.addresses, 1);
}

// What a node reads, with its address followed down to the digits. It may have been found before.
static bool as_gather(const Dag *dag, const PlainGathers *all, const uint32_t *found_at, DagId id,
                      PlainGather *plain) {
    const DagNode *node = node_at(dag, id);
    uint32_t mask;
    if (!found_at[id] && node->op == OP_XOR && node_constant(dag, node->args[1], &mask)) {
        bool is_gather = as_gather(dag, all, found_at, node->args[0], plain);
        plain->mask ^= mask;
        return is_gather;
    }
    Gather gather;
    if (found_at[id])
        *plain = all->found.items[found_at[id] - 1];
    else if (gather_match(dag, id, &gather))
        *plain = (PlainGather){.address = {{{gather.addresses, 1}}, 1, gather.offset},
                               .table = gather.table,
                               .is_from_now = true};
    else
        return false;
    LinearForm digits = {.offset = plain->address.offset};
    for (unsigned i = 0; i < plain->address.count; i++) {
        LinearForm term = linear_form_of(dag, plain->address.terms[i].node);
        if (!linear_add(&digits, &term, plain->address.terms[i].factor))
            return false;
    }
    plain->address = digits;
    return !plain->is_choice;
}

static bool match_pair(const Dag *dag, const PlainGathers *all, const uint32_t *found_at,
                       const Stamps *stores, PlainGather *plain) {
    const DagNode *select = node_at(dag, plain->node);
    PlainGather sides[2] = {0};
    for (unsigned i = 0; i < 2; i++)
        if (!node_is_boolean(dag, select->args[0]) ||
            !as_gather(dag, all, found_at, select->args[1 + i], &sides[i]) ||
            (sides[i].is_from_now && stamps_highest(stores, sides[i].table)))
            return false;
    LinearForm *difference = &sides[0].address;
    plain->address = sides[1].address;
    plain->mask = sides[1].mask;
    plain->table = memory_hull(sides[0].table, sides[1].table);
    return sides[0].mask == sides[1].mask && linear_add(difference, &plain->address, -1U) &&
           !difference->count &&
           linear_add_term(&plain->address, select->args[0], difference->offset);
}

static void find_plain_gathers(const Dag *dag, PlainGathers *all) {
    Dependence *dependences = find_dependences(dag);
    uint32_t *found_at = NEW(uint32_t, dag->nodes.count); // from 1
    Stamps stores = {0};
    EACH_NODE (id, dag) {
        const DagNode *node = node_at(dag, id);
        const Dependence *own = &dependences[id];
        bool may_be_choice =
            own->is_decided && own->is_chosen && own->reads_memory && own->bits.count;
        if (node->op == OP_STORE)
            stamps_raise(&stores, node->memory, id);
        if (!may_be_choice && node->op != NODE_PACK && !(node->op == OP_SELECT && node->is_vector))
            continue;
        PlainGather plain = {.node = id};
        bool is_found;
        if (may_be_choice)
            is_found = match_choice(dag, own, &plain);
        else if (node->op == OP_SELECT)
            is_found = match_pair(dag, all, found_at, &stores, &plain);
        else
            is_found = match_offset(dag, &stores, &plain) || match_copy(dag, &stores, &plain);
        if (is_found) {
            ARRAY_PUSH(all->found, plain);
            found_at[id] = (uint32_t)all->found.count;
        }
    }
    memory_free(found_at);
    stamps_free(&stores);
    memory_free(dependences);
}

// A store goes if nothing is left to read it, and the end of the region does not need it either.
static void find_dropped_stores(const Dag *dag, PlainGathers *all) {
    bool *is_needed = NEW(bool, dag->nodes.count);
    Stamps read = {0};
    EACH_NODE_BACKWARD (id, dag) {
        const DagNode *node = node_at(dag, id);
        const PlainGather *plain = all->of_node[id];
        all->is_dropped[id] = node->op == OP_STORE && !stamps_highest(&read, node->memory) &&
                              memory_is_discarded(&dag->facts.memory, node->memory);
        if (!is_needed[id] && (!node_has_effect(node) || all->is_dropped[id]))
            continue;
        if (node->op == OP_LOAD)
            stamps_raise(&read, node->memory, id);
        for (unsigned i = 0; plain && i < plain->address.count; i++)
            is_needed[plain->address.terms[i].node] = true;
        EACH_ARG (arg, node)
            is_needed[arg] |= !plain;
    }
    stamps_free(&read);
    memory_free(is_needed);
}

// Gives up those whose table a store that stays would change first. Returns whether there were any.
static bool give_up_changed(const Dag *dag, PlainGathers *all) {
    Stamps stores = {0};
    bool has_given_up = false;
    EACH_NODE (id, dag) {
        if (node_at(dag, id)->op == OP_STORE && !all->is_dropped[id])
            stamps_raise(&stores, node_at(dag, id)->memory, id);
        if (all->of_node[id] && stamps_highest(&stores, all->of_node[id]->table)) {
            all->of_node[id] = NULL;
            has_given_up = true;
        }
    }
    stamps_free(&stores);
    return has_given_up;
}

static DagId build_plain(Rewrite *rewrite, DagId id, void *context) {
    const PlainGathers *all = context;
    const PlainGather *plain = all->of_node[id];
    DagBuilder *builder = &rewrite->builder;
    if (all->is_dropped[id])
        return build_constant(builder, 0, false); // stands in; nothing reads it
    if (!plain)
        return 0;
    DagId addresses = build_constant(builder, plain->address.offset, true);
    for (unsigned i = 0; i < plain->address.count; i++) {
        AffineTerm term = plain->address.terms[i];
        DagId value = rewritten(rewrite, term.node);
        if (plain->is_choice)
            value = build_with_constant(builder, OP_AND, value, 1);
        addresses = build_scaled_sum(builder, value, term.factor, addresses);
    }
    DagId words = build_gather(builder, addresses, plain->table);
    return build_with_constant(builder, OP_XOR, words, plain->mask);
}

// Vector work that was split over alu hides lookups. The vectorise pass leaves it so if the engines
// are well balanced already, since it sees nothing to gain.
static void rejoin_lanes(Dag *dag) {
    if (!dag_has_had(dag, PASS_VECTORISE))
        return;
    Dag joined = vectorise_from_stores(dag);
    if (!joined.nodes.count || joined.nodes.count >= dag->nodes.count) {
        dag_free(&joined);
        return;
    }
    dag_free(dag);
    *dag = joined;
    if (dag_has_had(dag, PASS_AFFINE))
        combine_affine(dag);
}

void restore_gathers(Dag *dag) {
    if (!dag->facts.plan.undo_lookups)
        return;
    rejoin_lanes(dag);
    PlainGathers all = {.of_node = NEW(const PlainGather *, dag->nodes.count),
                        .is_dropped = NEW(bool, dag->nodes.count)};
    find_plain_gathers(dag, &all);
    ARRAY_EACH (const PlainGather, plain, all.found)
        all.of_node[plain->node] = plain;
    if (all.found.count) {
        do
            find_dropped_stores(dag, &all);
        while (give_up_changed(dag, &all));
        dag_rewrite(dag, build_plain, &all);
    }
    ARRAY_FREE(all.found);
    memory_free((void *)all.of_node);
    memory_free(all.is_dropped);
}
