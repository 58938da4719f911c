#include "codegen/front/treewalk/layout.h"

#include "codegen/passes/lookups/picks.h"

// The tree is taken from the root down. The walkers' words are taken from the last walker back,
// because the last walkers are the last to need theirs.
typedef struct {
    MemoryRange free[AREA_COUNT];
    bool overflowed;
} FreeMemory;

static bool ends_on_first_children(const Target *target, const Plan *plan) {
    Shape shape = target->shape;
    return plan->record_levels &&
           (shape.rounds - 1) % (shape.height + 1) == plan->select_depths + 1;
}

bool plan_may_pick_records(const Target *target, const Plan *plan) {
    return target->contract == CONTRACT_VALUES && plan->select_depths >= 2 &&
           plan->select_depths <= MAX_PICK_CONDITIONS && ends_on_first_children(target, plan);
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
    return level->stride << level->depth;
}

static void place_level(FreeMemory *space, MemoryArea area, RecordLevel *level) {
    level->range = take(space, area, level_words(level));
    level->base = level->range.start;
}

Moduli level_moduli(const RecordLevel *level) {
    // The least come first, as they follow from other constants. Each pair's common factor divides
    // the step between two left records.
    static const struct {
        int32_t step;
        Moduli moduli;
    } pairs[] = {{RECORD_WORDS, {{233, 1103}}},
                 {RECORD_WORDS, {{4 * 1103, 4 * 2089}}},
                 {VLEN, {{8 * 29 * 43, 8 * 113 * 127}}},
                 {-RECORD_WORDS * VLEN, {{2 * 53, 32 * 5}}}};
    uint32_t step = record_offset(level, 1) - record_offset(level, 0);
    for (size_t i = 0; i < COUNT_OF(pairs); i++)
        if ((uint32_t)pairs[i].step == step && level->range.end <= pairs[i].moduli.of[0])
            return pairs[i].moduli;
    return (Moduli){{0}};
}

// Puts the second level's four blocks one and two shifts away from the first level, in each of two
// directions. Records in the tree that are aligned with the indices have nothing below them, so
// both directions point up.
static void place_shifted(FreeMemory *space, MemoryArea area, RecordLevel *first,
                          RecordLevel *second) {
    uint32_t block = level_words(first);
    bool is_centred = area != AREA_TREE || (first->stride == VLEN && first->order != ORDER_SPLIT);
    second->order = ORDER_SHIFTED;
    second->shift[0] = (int32_t)block;
    second->shift[1] = (int32_t)block * (is_centred ? -1 : 3);
    second->range = take(space, area, block * (is_centred ? 5 : 7));
    uint32_t start = second->range.start + (is_centred ? 2 * block : 0);
    first->base = second->base = start + first->stride - RECORD_WORDS;
    first->range = (MemoryRange){start, start + block};
    second->range.start += is_centred ? 0 : block;
}

// Makes a narrow first level's addresses equal the indices two depths down, but for the last two
// bits.
static void align_with_indices(FreeMemory *space, const RecordLevel *first) {
    uint32_t start = FIRST_CHUNK + level_words(first);
    if (space->free[AREA_TREE].start < start)
        take(space, AREA_TREE, start - space->free[AREA_TREE].start);
}

// Lays the buffers out from `start` on, in whole vectors.
static void place_buffers(TableLayout *tables, uint32_t start, bool picks_words,
                          bool picks_records) {
    uint32_t end = start + VLEN;
    // The header holds the tree's address, so a vector of it costs nothing. The dump's last word is
    // then the one before the slots, which nobody reads either.
    tables->dump = picks_words && start == FIRST_CHUNK ? HEADER_WORDS : start;
    if (picks_words) {
        tables->word_buffer = end + 1;
        end = pick_buffer_range(tables->word_buffer, 1).end;
    }
    if (picks_records) {
        tables->record_buffer = end;
        end = pick_buffer_range(end, PICKED_RECORD_WORDS).end + 1; // jump tables spill one more
    }
    tables->buffers = (MemoryRange){start, start + CEIL_DIV(end - start, VLEN) * VLEN};
}

// The header holds a pointer to the first indices, and they are the last to be taken.
static void place_buffers_in_indices(TableLayout *tables, FreeMemory *space, bool picks_words,
                                     bool picks_records) {
    place_buffers(tables, space->free[AREA_INDICES].start, picks_words, picks_records);
    space->overflowed |=
        tables->buffers.end > MIN(space->free[AREA_INDICES].end, space->free[AREA_VALUES].end);
}

static void place_records(TableLayout *tables, FreeMemory *space, const Target *target,
                          const Plan *plan, bool shifts) {
    uint32_t count = plan->record_levels;
    MemoryArea others = plan->other_records_in;
    RecordLevel *levels = tables->levels;
    for (uint32_t i = 0; i < count; i++)
        levels[i] = (RecordLevel){.depth = plan->select_depths + 2 * i, .stride = RECORD_WORDS};
    bool has_positions = target->contract != CONTRACT_VALUES;
    bool is_wide = shifts && plan->picked_pointers;
    bool needs_narrow = is_wide && ends_on_first_children(target, plan) && has_positions;

    if (count > 1 && others == AREA_TREE && has_positions && (!is_wide || needs_narrow))
        align_with_indices(space, &levels[0]);
    tables->last_level = levels[0];
    // Only a remainder can address a split level.
    bool splits = needs_narrow && others == AREA_TREE && levels[0].depth == REMAINDER_DEPTH;
    if (splits) {
        place_level(&(FreeMemory){{space->free[AREA_TREE]}, false}, others, &tables->last_level);
        levels[0].order = ORDER_SPLIT;
    }
    if (is_wide)
        levels[0].stride = levels[1].stride = VLEN;
    if (shifts)
        place_shifted(space, others, &levels[0], &levels[1]);
    for (uint32_t i = shifts ? 2 : 0; i < count; i++)
        place_level(space, i + 1 < count ? others : plan->deepest_records_in, &levels[i]);
    if (needs_narrow && !splits)
        place_level(space, others, &tables->last_level);
    if (!needs_narrow)
        tables->last_level = levels[0];
    levels[1].has_pointers = is_wide;
    levels[1].has_seeds = shifts && plan->picked_pointers < shape_groups(target->shape);
}

static bool place_all(TableLayout *tables, const Target *target, const Plan *plan, bool shifts) {
    FreeMemory space = find_space(target, plan);
    *tables = (TableLayout){.word_buffer = IR_NONE, .record_buffer = IR_NONE, .dump = IR_NONE};
    bool may_pick_records = plan_may_pick_records(target, plan);
    tables->has_siblings = plan->early_records && may_pick_records;
    bool picks_words = (shifts && plan->picked_pointers) ||
                       (plan->record_levels && plan->picked_children) || tables->has_siblings;
    bool picks_records = (plan->scattered_records || plan->jump_tables) && may_pick_records;
    bool needs_words = !picks_words && (shifts || plan->memory_broadcasts);
    // Buffers are needed for less long than the records, so they go where that matters least.
    MemoryArea area = plan->other_records_in;
    bool picks_in_tree = area == AREA_TREE && picks_words;
    if (picks_in_tree) {
        place_buffers(tables, space.free[area].start, picks_words, picks_records);
        take(&space, area, tables->buffers.end - tables->buffers.start);
    }
    if (needs_words && area == AREA_TREE)
        tables->word_buffer = take(&space, area, VLEN).start;
    place_records(tables, &space, target, plan, shifts);
    if (needs_words && area != AREA_TREE)
        tables->word_buffer = take(&space, area, VLEN).start;
    if ((picks_words || picks_records) && !picks_in_tree)
        place_buffers_in_indices(tables, &space, picks_words, picks_records);
    return !space.overflowed && (!shifts || level_is_below_moduli(&tables->levels[2]));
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
           error_set(error, "memory has no room for the plan's records and buffers");
}

bool table_layout_overlaps(const TableLayout *tables, MemoryRange range) {
    uint32_t words = tables->word_buffer;
    bool overlaps = (words != IR_NONE && ranges_meet(range, (MemoryRange){words, words + VLEN})) ||
                    ranges_meet(range, tables->buffers) ||
                    ranges_meet(range, tables->last_level.range);
    for (size_t i = 0; i < COUNT_OF(tables->levels); i++)
        overlaps |= ranges_meet(range, tables->levels[i].range);
    return overlaps;
}
