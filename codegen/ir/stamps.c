#include "codegen/ir/stamps.h"

static bool covers(MemoryRange outer, MemoryRange inner) {
    return outer.start <= inner.start && inner.end <= outer.end;
}

static MemoryRange half_of(MemoryRange range, unsigned half) {
    uint32_t middle = range.start + (range.end - range.start) / 2;
    return half ? (MemoryRange){middle, range.end} : (MemoryRange){range.start, middle};
}

static uint32_t add_tree(Stamps *stamps, StampTree tree) {
    ARRAY_PUSH(stamps->trees, tree);
    return (uint32_t)stamps->trees.count - 1;
}

static void raise_in(Stamps *stamps, uint32_t at, MemoryRange here, MemoryRange range,
                     uint32_t stamp) {
    StampTree *tree = &stamps->trees.items[at];
    tree->highest = MAX(tree->highest, stamp);
    if (covers(range, here)) {
        tree->whole = MAX(tree->whole, stamp);
        return;
    }
    for (unsigned half = 0; half < 2; half++) {
        if (!ranges_meet(half_of(here, half), range))
            continue;
        uint32_t child = stamps->trees.items[at].halves[half];
        if (!child)
            child = add_tree(stamps, (StampTree){0});
        stamps->trees.items[at].halves[half] = child;
        raise_in(stamps, child, half_of(here, half), range, stamp);
    }
}

void stamps_raise(Stamps *stamps, MemoryRange range, uint32_t stamp) {
    if (range.start >= range.end)
        return;
    if (!stamps->words) {
        add_tree(stamps, (StampTree){0});
        stamps->words = 1;
    }
    for (; stamps->words < range.end; stamps->words *= 2) {
        StampTree root = stamps->trees.items[0];
        uint32_t lower = add_tree(stamps, root);
        stamps->trees.items[0] = (StampTree){.halves = {lower}, .highest = root.highest};
    }
    raise_in(stamps, 0, (MemoryRange){0, stamps->words}, range, stamp);
}

static uint32_t highest_in(const Stamps *stamps, uint32_t at, MemoryRange here, MemoryRange range) {
    const StampTree *tree = &stamps->trees.items[at];
    if (!ranges_meet(here, range))
        return 0;
    if (covers(range, here))
        return tree->highest;
    uint32_t highest = tree->whole;
    for (unsigned half = 0; half < 2; half++) {
        if (tree->halves[half]) {
            uint32_t below = highest_in(stamps, tree->halves[half], half_of(here, half), range);
            highest = MAX(highest, below);
        }
    }
    return highest;
}

uint32_t stamps_highest(const Stamps *stamps, MemoryRange range) {
    return stamps->words ? highest_in(stamps, 0, (MemoryRange){0, stamps->words}, range) : 0;
}

void stamps_free(Stamps *stamps) {
    ARRAY_FREE(stamps->trees);
}
