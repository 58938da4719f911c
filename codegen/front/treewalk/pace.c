// All groups are under way at once, so most of a group's time is spent waiting for its turn. It can
// do that where it holds the least scratch.
#include "codegen/front/treewalk/builder.h"
#include "codegen/passes/stagger.h"

// Shares of a group's time, from the start of a round to that of the next.
enum {
    PLAIN_SHARE = 70,
    LEAF_SHARE = 400,        // after it, a group holds its values alone
    ROOT_SHARE = 140,        // and after this, one path bit more
    WIDE_SHARE = 40,         // eight wide records are the most that it ever holds
    BEFORE_WIDE_SHARE = 120, // so it waits before it loads them
};

static uint32_t share_of(const WalkBuilder *builder, uint32_t round) {
    uint32_t height = builder->target->shape.height, depth = round % (height + 1);
    const RecordLevel *wide = &builder->tables.levels[1];
    if (depth == height || !depth)
        return depth ? LEAF_SHARE : ROOT_SHARE;
    if (!wide->has_pointers || round + 1 == builder->target->shape.rounds)
        return PLAIN_SHARE;
    return depth == wide->depth       ? WIDE_SHARE
           : depth + 1 == wide->depth ? BEFORE_WIDE_SHARE
                                      : PLAIN_SHARE;
}

uint32_t *pace_rounds(const WalkBuilder *builder) {
    uint32_t rounds = builder->target->shape.rounds, *starts = NEW(uint32_t, rounds + 1);
    for (uint32_t round = 0; round < rounds; round++)
        starts[round + 1] = starts[round] + share_of(builder, round);
    for (uint32_t round = 0; round < rounds; round++)
        starts[round] =
            (uint32_t)((uint64_t)starts[round] * rounds * TICKS_PER_ROUND / starts[rounds]);
    return starts;
}
