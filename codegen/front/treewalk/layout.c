#include "codegen/front/treewalk/layout.h"

// The tree is taken from the root down. The walkers' words are taken from the last walker back,
// because the last walkers are the last to need theirs.
typedef struct {
    MemoryRange free[AREA_COUNT];
    bool overflowed;
} FreeMemory;

bool plan_may_scatter(const Target *target, const Plan *plan) {
    Shape shape = target->shape;
    return target->contract == CONTRACT_VALUES && plan->record_levels && plan->select_depths >= 2 &&
           plan->select_depths <= MAX_SCATTER_DEPTH &&
           (shape.rounds - 1) % (shape.height + 1) == plan->select_depths + 1;
}

static bool needs_pick_buffer(const Target *target, const Plan *plan) {
    return (plan->scattered_records || plan->early_records) && plan_may_scatter(target, plan);
}

static FreeMemory find_space(const Target *target, const Plan *plan) {
    Layout layout = shape_layout(target->shape);
    uint32_t first_gather = plan_first_gather(plan);
    bool gathers = first_gather < shape_depths(target->shape);
    bool uses_indices =
        plan->deepest_records_in == AREA_INDICES || plan->other_records_in == AREA_INDICES;
    return (FreeMemory){
        {
            [AREA_TREE] = {FIRST_CHUNK,
                           gathers ? FIRST_CHUNK + (1U << first_gather) : layout.indices},
            [AREA_INDICES] = {layout.indices, layout.values},
            [AREA_VALUES] = {uses_indices ? layout.values : layout.indices, layout.words},
        },
        false};
}

static MemoryRange take(FreeMemory *space, MemoryArea area, uint32_t words) {
    MemoryRange *free = &space->free[area];
    if (free->end - free->start < words) {
        space->overflowed = true;
        return *free;
    }
    if (area == AREA_TREE) {
        free->start += words;
        return (MemoryRange){free->start - words, free->start};
    }
    free->end -= words;
    return (MemoryRange){free->end, free->end + words};
}

static uint32_t level_words(const RecordLevel *level) {
    return RECORD_WORDS << level->depth;
}

static void place_level(FreeMemory *space, MemoryArea area, RecordLevel *level) {
    level->range = take(space, area, level_words(level));
    level->base = level->range.start;
}

// Puts the second level's four blocks one and two shifts away from the first level, in each of two
// directions. In the tree nothing lies below the first level, so both directions point up.
static void place_shifted(FreeMemory *space, MemoryArea area, RecordLevel *first,
                          RecordLevel *second) {
    uint32_t block = level_words(first);
    bool is_centred = area != AREA_TREE;
    second->order = ORDER_SHIFTED;
    second->shift[0] = (int32_t)block;
    second->shift[1] = (int32_t)block * (is_centred ? -1 : 3);
    second->range = take(space, area, block * (is_centred ? 5 : 7));
    first->base = second->base = second->range.start + (is_centred ? 2 * block : 0);
    first->range = (MemoryRange){first->base, first->base + block};
    second->range.start += is_centred ? 0 : block;
}

// Makes the first level's addresses equal the indices two depths down, but for the last two bits.
static void align_with_indices(FreeMemory *space, const RecordLevel *first) {
    uint32_t start = FIRST_CHUNK + level_words(first);
    if (space->free[AREA_TREE].start < start)
        take(space, AREA_TREE, start - space->free[AREA_TREE].start);
}

static bool place_all(TableLayout *tables, const Target *target, const Plan *plan, bool shifts) {
    FreeMemory space = find_space(target, plan);
    uint32_t count = plan->record_levels;
    MemoryArea others = plan->other_records_in;
    RecordLevel *levels = tables->levels;
    *tables = (TableLayout){.buffer = IR_NONE, .pick_buffer = IR_NONE};
    for (uint32_t i = 0; i < count; i++)
        levels[i].depth = plan->select_depths + 2 * i;

    // The buffer is needed for less long than the records, so it goes where that matters least.
    bool needs_buffer = shifts || plan->memory_broadcasts;
    if (needs_buffer && others == AREA_TREE)
        tables->buffer = take(&space, others, VLEN).start;
    if (count > 1 && others == AREA_TREE && target->contract != CONTRACT_VALUES)
        align_with_indices(&space, &levels[0]);
    if (shifts)
        place_shifted(&space, others, &levels[0], &levels[1]);
    for (uint32_t i = shifts ? 2 : 0; i < count; i++)
        place_level(&space, i + 1 < count ? others : plan->deepest_records_in, &levels[i]);
    if (needs_buffer && others != AREA_TREE)
        tables->buffer = take(&space, others, VLEN).start;
    levels[1].has_pointers = shifts;
    if (needs_pick_buffer(target, plan)) {
        // The header holds a pointer to the first indices, and they are the last to be taken.
        tables->pick_buffer = space.free[AREA_INDICES].start;
        uint32_t end = MIN(space.free[AREA_INDICES].end, space.free[AREA_VALUES].end);
        space.overflowed |= tables->pick_buffer + PICK_WORDS > end;
    }
    return !space.overflowed && (!shifts || level_is_below_moduli(&levels[2]));
}

bool table_layout_find(TableLayout *tables, const Target *target, const Plan *plan, Error *error) {
    uint32_t depths = shape_depths(target->shape);
    if (plan->record_levels && !plan->select_depths)
        return error_set(error, "records need select_depths of at least 1");
    if (plan->record_levels && plan_first_gather(plan) > depths)
        return error_set(error,
                         "%u select depths and %u record levels go deeper than the %u "
                         "depths that the walkers reach",
                         plan->select_depths, plan->record_levels, depths);
    bool may_shift = plan->address_shortcuts && plan->record_levels >= 3;
    return (may_shift && place_all(tables, target, plan, true)) ||
           place_all(tables, target, plan, false) ||
           error_set(error, "memory has no room for the plan's records and broadcasts");
}

bool table_layout_overlaps(const TableLayout *tables, MemoryRange range) {
    bool overlaps = tables->buffer != IR_NONE && tables->buffer < range.end &&
                    range.start < tables->buffer + VLEN;
    for (size_t i = 0; i < COUNT_OF(tables->levels); i++)
        overlaps |=
            tables->levels[i].range.start < range.end && range.start < tables->levels[i].range.end;
    return overlaps;
}
