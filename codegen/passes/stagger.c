#include "codegen/passes/stagger.h"

#include "codegen/ir/stamps.h"
#include "codegen/passes/estimate.h"

// Set-up is what comes this soon after the constants: a table's load, mask, difference and
// broadcast. Taking a chain's own first steps for set-up does no harm.
enum { SETUP_DEPTH = 4 };

static DagId find_leader(DagId *leaders, DagId id) {
    while (leaders[id] != id)
        id = leaders[id] = leaders[leaders[id]];
    return id;
}

// By node: whether it is a store that a load at a computed address may read later.
static bool *find_table_stores(const Dag *dag) {
    bool *is_read = NEW(bool, dag->nodes.count);
    Stamps gathered = {0};
    EACH_NODE_BACKWARD (id, dag) {
        const DagNode *node = node_at(dag, id);
        if (node->op == OP_LOAD && node_at(dag, node->args[0])->range.span)
            stamps_raise(&gathered, node->memory, 1);
        is_read[id] = node->op == OP_STORE && stamps_highest(&gathered, node->memory);
    }
    stamps_free(&gathered);
    return is_read;
}

// By node: the first node of its chain, or 0 for set-up. A broadcast does not tie its users.
static DagId *find_leaders(const Dag *dag) {
    Reach *reaches = dag_reaches(dag);
    bool *fills_table = find_table_stores(dag);
    DagId *leaders = NEW(DagId, dag->nodes.count);
    EACH_NODE (id, dag) {
        const DagNode *node = node_at(dag, id);
        if (reaches[id].depth <= SETUP_DEPTH && (!node_has_effect(node) || fills_table[id]))
            continue;
        leaders[id] = id;
        EACH_ARG (arg, node) {
            if (!leaders[arg] || node_at(dag, arg)->op == OP_VBROADCAST)
                continue;
            DagId mine = find_leader(leaders, id), theirs = find_leader(leaders, arg);
            leaders[MAX(mine, theirs)] = MIN(mine, theirs);
        }
    }
    EACH_NODE (id, dag)
        leaders[id] = find_leader(leaders, id);
    memory_free(fills_table);
    memory_free(reaches);
    return leaders;
}

static uint32_t cost_of(const DagNode *node) {
    return node_is_view(node) ? 0 : node_width(node);
}

// The words that a chain holds on average, with each value's life measured in the chain's progress.
static double mean_words_held(const Dag *dag, const DagId *leaders, const Chains *chains,
                              uint64_t total) {
    uint64_t *needed_until = NEW(uint64_t, dag->nodes.count);
    double held = 0;
    EACH_NODE_BACKWARD (id, dag) {
        const DagNode *node = node_at(dag, id);
        uint64_t end = MAX(needed_until[id], chains->progress[id]);
        held += (double)cost_of(node) * (double)(end - chains->progress[id]);
        uint64_t reads_at = node_is_view(node) ? end : chains->progress[id];
        EACH_ARG (arg, node)
            if (leaders[arg] == leaders[id])
                needed_until[arg] = MAX(needed_until[arg], reads_at);
    }
    memory_free(needed_until);
    return MAX(held / (double)MAX(total, 1), 1);
}

// The back end's search moves a group at a time, and the viewer colours by it.
static void group_by_chain(Dag *dag, const DagId *leaders) {
    EACH_NODE (id, dag)
        if (node_at(dag, id)->origin.group >= 0)
            return;
    DagNode *nodes = dag->nodes.items;
    int32_t count = 0;
    EACH_NODE (id, dag)
        if (leaders[id])
            nodes[id].origin.group = leaders[id] == id ? count++ : nodes[leaders[id]].origin.group;
}

Chains chains_find(Dag *dag) {
    size_t count = dag->nodes.count;
    Chains chains = {.before = NEW(uint64_t, count), .progress = NEW(uint64_t, count)};
    DagId *leaders = find_leaders(dag);
    uint64_t *lengths = NEW(uint64_t, count), total = 0;
    EACH_NODE (id, dag) {
        if (leaders[id]) {
            lengths[leaders[id]] += MAX(cost_of(node_at(dag, id)), leaders[id] == id);
            chains.progress[id] = lengths[leaders[id]];
        }
    }
    EACH_NODE (id, dag) {
        chains.before[id] = leaders[id] == id ? total : chains.before[leaders[id]];
        chains.count += leaders[id] == id;
        total += lengths[id];
    }
    // The other half is for set-up, and for the scheduler's freedom.
    chains.most_at_once =
        dag->facts.machine->scratch_words / 2.0 / mean_words_held(dag, leaders, &chains, total);
    if (chains.count > 1)
        group_by_chain(dag, leaders);
    memory_free(lengths);
    memory_free(leaders);
    return chains;
}

void chains_free(Chains *chains) {
    memory_free(chains->before);
    memory_free(chains->progress);
}

static bool is_in_round(const DagNode *node) {
    return node->origin.group >= 0 && node->origin.round >= 0;
}

// Work that belongs to no round, as a group's last store, goes with the round before it.
static void stagger_as_planned(Dag *dag, const Chains *chains) {
    stagger_rounds(dag, NULL);
    EACH_NODE (id, dag) {
        DagNode *node = &dag->nodes.items[id];
        if (!chains->progress[id] || (!is_in_round(node) && !node_has_effect(node)))
            node->hint = IR_WHEN_NEEDED;
        else if (!is_in_round(node))
            node->hint = 0;
    }
}

void stagger(Dag *dag, const Chains *chains, double at_once) {
    const Plan *plan = &dag->facts.plan;
    if (dag->facts.groups > 1 && (plan->stagger != OPEN || plan->groups_in_flight != OPEN)) {
        stagger_as_planned(dag, chains);
        return;
    }
    EACH_NODE (id, dag) {
        DagNode *node = &dag->nodes.items[id];
        if (at_once == 0)
            node->hint = node->range.span == 0 ? IR_WHEN_NEEDED : 0;
        else if (!chains->progress[id])
            node->hint = IR_WHEN_NEEDED;
        else
            node->hint =
                (int32_t)((double)chains->before[id] / at_once) + (int32_t)chains->progress[id];
    }
}

static GroupRound round_due(const RegionFacts *facts, const uint32_t *starts, uint32_t wave,
                            uint32_t rounds, uint32_t group, uint32_t round) {
    uint32_t whole = rounds * TICKS_PER_ROUND;
    uint32_t apart = facts->plan.stagger == OPEN ? whole / wave : MIN(facts->plan.stagger, whole);
    uint32_t start = group / wave * whole + group % wave * apart;
    return (GroupRound){(int32_t)(start + (starts ? starts[round] : round * TICKS_PER_ROUND)),
                        group, round};
}

static int by_tick(const void *left, const void *right) {
    const GroupRound *a = left, *b = right;
    if (a->tick != b->tick)
        return a->tick < b->tick ? -1 : 1;
    return a->group < b->group ? -1 : 1;
}

GroupRound *rounds_in_order(const RegionFacts *facts, const uint32_t *starts, uint32_t groups,
                            uint32_t rounds) {
    GroupRound *order = NEW(GroupRound, (size_t)groups * rounds);
    uint32_t wave = wave_size(facts->groups, facts->plan.groups_in_flight);
    for (uint32_t group = 0; group < groups; group++)
        for (uint32_t round = 0; round < rounds; round++)
            order[(size_t)group * rounds + round] =
                round_due(facts, starts, wave, rounds, group, round);
    qsort(order, (size_t)groups * rounds, sizeof *order, by_tick);
    return order;
}

void stagger_rounds(Dag *dag, const uint32_t *starts) {
    uint32_t first_group = UINT32_MAX, rounds = 0;
    uint32_t wave = wave_size(dag->facts.groups, dag->facts.plan.groups_in_flight);
    ARRAY_EACH (const DagNode, node, dag->nodes) {
        if (node != dag->nodes.items && is_in_round(node)) {
            first_group = MIN(first_group, (uint32_t)node->origin.group);
            rounds = MAX(rounds, (uint32_t)node->origin.round + 1);
        }
    }
    EACH_NODE (id, dag) {
        DagNode *node = &dag->nodes.items[id];
        if (is_in_round(node))
            node->hint =
                round_due(&dag->facts, starts, wave, rounds,
                          (uint32_t)node->origin.group - first_group, (uint32_t)node->origin.round)
                    .tick;
        else if (!node_accesses_memory(node))
            node->hint = IR_WHEN_NEEDED;
    }
}
