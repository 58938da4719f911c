// The part of the carry pass that drops guards (flow/guard.h), since they hide which word an access
// is for. One can go if the count is known and every address is sound, or if the address is fixed:
//
//   if (x[j] > limit) counts[i]++;
#include "codegen/passes/loops/loops.h"

typedef struct {
    LoopBody body;
    Stitcher entry;
    DagId *steady;
    uint32_t count; // or 0 if it is not known
} GuardedLoop;

static bool stays_in_range(const GuardedLoop *loop, const DagNode *access, DagId address) {
    int32_t stride = (int32_t)loop->body.nodes[address].stride;
    uint32_t first;
    if (!loop->count || !stride ||
        !node_constant(&loop->entry.builder.dag, loop->steady[address], &first))
        return false;
    int64_t last = first + (int64_t)(loop->count - 1) * stride;
    return MIN(first, last) >= access->memory.start &&
           MAX(first, last) + node_width(access) <= access->memory.end;
}

// The access on the new graph's arguments, but for its address. `*present` gets what that holds.
static DagNode unguarded(Rewrite *rewrite, DagId id, DagId address, DagId *present) {
    const DagNode *old = node_at(rewrite->old, id);
    DagNode access = rewrite_args(rewrite, id);
    DagId test = rewritten(rewrite, node_at(rewrite->old, old->args[0])->args[0]);
    *present = build_load(&rewrite->builder, address, access.is_vector, access.memory);
    access.args[0] = address;
    if (access.op == OP_STORE)
        access.args[1] =
            build_guarded_value(&rewrite->builder, test, access_guarded_arm(rewrite->old, old),
                                access.args[1], *present);
    return access;
}

DagId rewrite_unguarded(Rewrite *rewrite, DagId id, DagId address) {
    DagId present;
    DagNode access = unguarded(rewrite, id, address, &present);
    return access.op == OP_LOAD ? present : build(&rewrite->builder, access);
}

// An address out of range is one that is not wanted, by this guard or by another within it. It is
// brought within range, where a store puts back what it finds.
static DagId rewrite_within_range(Rewrite *rewrite, DagId id, DagId address) {
    DagBuilder *builder = &rewrite->builder;
    const DagNode *old = node_at(rewrite->old, id);
    uint32_t places = old->memory.end - old->memory.start + 1 - node_width(old);
    DagId index = build_with_constant(builder, OP_SUB, address, old->memory.start), present;
    DagId sound = build_with_constant(
        builder, OP_ADD, build_with_constant(builder, OP_MOD, index, places), old->memory.start);
    DagNode access = unguarded(rewrite, id, sound, &present);
    if (access.op == OP_LOAD)
        return present;
    access.args[1] = build_guarded_value(
        builder, build_with_constant(builder, OP_LT, index, places), 1, access.args[1], present);
    return build(builder, access);
}

static DagId drop_guard(Rewrite *rewrite, DagId id, void *context) {
    const GuardedLoop *loop = context;
    const DagNode *old = node_at(rewrite->old, id);
    DagId address = access_behind_guard(rewrite->old, old);
    if (!address || old->memory.end > rewrite->old->facts.memory.words ||
        old->memory.start + node_width(old) > old->memory.end)
        return 0;
    if (loop->body.nodes[address].motion == MOTION_FIXED)
        return rewrite_within_range(rewrite, id, rewritten(rewrite, address));
    return old->op == OP_LOAD && stays_in_range(loop, old, address)
               ? rewrite_unguarded(rewrite, id, rewritten(rewrite, address))
               : 0;
}

bool drop_idle_guards(Compilation *compilation, CfgId id) {
    Dag *dag = &compilation->regions.items[id].dag;
    bool has_guard = false;
    ARRAY_EACH (const DagNode, node, dag->nodes)
        has_guard |= access_behind_guard(dag, node) != 0;
    if (!has_guard)
        return false;
    GuardedLoop loop = {.body = body_analyse(dag), .entry = stitch_before_loop(compilation, id)};
    loop.count = constant_count(compilation, id, &loop.body);
    loop.steady = stitch_steady_values(&loop.entry, &loop.body);
    dag_rewrite(dag, drop_guard, &loop);
    memory_free(loop.steady);
    stitch_abandon(&loop.entry);
    body_free(&loop.body);
    return false;
}
