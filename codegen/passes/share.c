// Common subexpressions: a node that equals an earlier one is that one.
// Needs: a load's `number` is the last store that may have changed what it reads.
#include "codegen/passes/share.h"

static uint32_t hash_node(const DagNode *node) {
    const uint64_t odd = 0x9E3779B97F4A7C15U;
    uint64_t hash = node->op;
    if (op_commutes(node->op))
        hash += (uint64_t)MIN(node->args[0], node->args[1]) << 36 |
                (uint64_t)MAX(node->args[0], node->args[1]) << 8;
    else
        EACH_ARG (arg, node)
            hash = (hash ^ hash >> 32) * odd + arg;
    hash = ((hash ^ hash >> 32) * odd + node->number) * odd;
    return (uint32_t)(hash >> 32);
}

static inline bool nodes_equal(const DagNode *a, const DagNode *b) {
    if (a->op != b->op || a->is_vector != b->is_vector || a->number != b->number ||
        a->memory.start != b->memory.start || a->memory.end != b->memory.end)
        return false;
    unsigned same = 0;
    while (same < a->arg_count && a->args[same] == b->args[same])
        same++;
    return same == a->arg_count ||
           (op_commutes(a->op) && a->args[0] == b->args[1] && a->args[1] == b->args[0]);
}

static void grow_table(SharedNodes *shared) {
    size_t size = MAX(4 * shared->table_size, 64);
    HashedNode *table = NEW(HashedNode, size);
    for (size_t i = 0; i < shared->table_size; i++) {
        if (!shared->table[i].id)
            continue;
        size_t at = shared->table[i].hash;
        while (table[at & (size - 1)].id)
            at++;
        table[at & (size - 1)] = shared->table[i];
    }
    memory_free(shared->table);
    shared->table = table;
    shared->table_size = size;
}

// These return the entry that holds an equal node, or else the empty one where it belongs.
static DagId *find_in_table(SharedNodes *shared, const Dag *dag, const DagNode *node) {
    if (shared->table_size <= 2 * shared->table_count)
        grow_table(shared);
    uint32_t hash = hash_node(node);
    for (size_t at = hash;; at++) {
        HashedNode *entry = &shared->table[at & (shared->table_size - 1)];
        if (!entry->id) {
            entry->hash = hash;
            shared->table_count++;
            return &entry->id;
        }
        if (entry->hash == hash && nodes_equal(node_at(dag, entry->id), node))
            return &entry->id;
    }
}

static DagId *find_lane(SharedNodes *shared, NearUsers *users, unsigned lane) {
    if (!users->lanes) {
        ARRAY_PUSH(shared->lanes, (LaneUsers){0});
        users->lanes = (uint32_t)shared->lanes.count;
    }
    return &shared->lanes.items[users->lanes - 1].of_lane[lane];
}

static DagId *find_entry(SharedNodes *shared, const Dag *dag, const DagNode *node) {
    if (!node->arg_count)
        return find_in_table(shared, dag, node);
    DagId newest = 0;
    EACH_ARG (arg, node)
        newest = MAX(newest, arg);
    NearUsers *users = &shared->near.items[newest];
    if (node->op == NODE_LANE)
        return find_lane(shared, users, node->number);
    for (DagId *entry = users->first; entry < users->first + NEAR_USERS; entry++)
        if (!*entry || nodes_equal(node_at(dag, *entry), node))
            return entry;
    return find_in_table(shared, dag, node);
}

DagId share_or_note(SharedNodes *shared, const Dag *dag, const DagNode *node) {
    while (shared->near.count < dag->nodes.count)
        ARRAY_PUSH(shared->near, (NearUsers){0});
    DagId *entry = find_entry(shared, dag, node), equal = *entry;
    if (!equal)
        *entry = (DagId)dag->nodes.count;
    return equal;
}

void shared_nodes_free(SharedNodes *shared) {
    ARRAY_FREE(shared->near);
    ARRAY_FREE(shared->lanes);
    memory_free(shared->table);
}
