// Common subexpressions: a node that equals an earlier one is that one.
// Needs: a load's `number` is the last store that may have changed what it reads.
#include "codegen/ir/dag_builder.h"

#include <string.h>

enum { NEAR_USERS = 3 };

static size_t hash_node(const DagNode *node) {
    const uint64_t odd = 0x9E3779B97F4A7C15U;
    uint64_t hash = node->op;
    if (op_commutes(node->op))
        hash += (uint64_t)MIN(node->args[0], node->args[1]) << 36 |
                (uint64_t)MAX(node->args[0], node->args[1]) << 8;
    else
        EACH_ARG (arg, node)
            hash = (hash ^ hash >> 32) * odd + arg;
    hash = ((hash ^ hash >> 32) * odd + node->number) * odd;
    return (size_t)(hash >> 32);
}

static bool nodes_equal(const DagNode *a, const DagNode *b) {
    if (a->op != b->op || a->is_vector != b->is_vector || a->number != b->number ||
        a->memory.start != b->memory.start || a->memory.end != b->memory.end)
        return false;
    return memcmp(a->args, b->args, a->arg_count * sizeof(DagId)) == 0 ||
           (op_commutes(a->op) && a->args[0] == b->args[1] && a->args[1] == b->args[0]);
}

// The entry that holds an equal node, or else the empty one where it belongs.
static DagId *find_entry(const DagBuilder *builder, const DagNode *node) {
    for (size_t at = hash_node(node);; at++) {
        DagId *entry = &builder->table[at & (builder->table_size - 1)];
        if (!*entry || nodes_equal(node_at(&builder->dag, *entry), node))
            return entry;
    }
}

static void grow_table(DagBuilder *builder) {
    DagId *old = builder->table;
    size_t old_size = builder->table_size;
    builder->table_size = MAX(4 * old_size, 64);
    builder->table = NEW(DagId, builder->table_size);
    for (size_t i = 0; i < old_size; i++)
        if (old[i])
            *find_entry(builder, node_at(&builder->dag, old[i])) = old[i];
    memory_free(old);
}

// Most values have few users, and those follow soon. So a node is first looked for beside its
// newest argument, which is in the cache where a large table is not. Null if there is no room.
static DagId *find_beside_argument(DagBuilder *builder, const DagNode *node) {
    size_t newest = 0;
    EACH_ARG (arg, node)
        newest = MAX(newest, arg);
    while (builder->users.count < NEAR_USERS * (newest + 1))
        ARRAY_PUSH(builder->users, 0);
    DagId *first = &builder->users.items[NEAR_USERS * newest];
    for (DagId *entry = first; entry < first + NEAR_USERS; entry++)
        if (!*entry || nodes_equal(node_at(&builder->dag, *entry), node))
            return entry;
    return NULL;
}

DagId share_or_add(DagBuilder *builder, const DagNode *node) {
    DagId *entry = find_beside_argument(builder, node);
    if (!entry) {
        if (builder->table_size <= 2 * builder->table_count)
            grow_table(builder);
        entry = find_entry(builder, node);
        builder->table_count += !*entry;
    }
    if (!*entry)
        *entry = build_verbatim(builder, *node);
    return *entry;
}
