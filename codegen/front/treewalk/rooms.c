#include "codegen/front/treewalk/rooms.h"

// The tree is taken from the root down. The walkers' words are taken from the last walker back,
// because the last walkers are the last to need theirs.
typedef struct {
    MemoryRange free[ROOM_COUNT];
    bool overflowed;
} Space;

bool plan_may_scatter(const Target *target, const Plan *plan) {
    Shape shape = target->shape;
    return target->contract == CONTRACT_VALUES && plan->record_levels && plan->select_depths >= 2 &&
           plan->select_depths <= MAX_SCATTER_DEPTH &&
           (shape.rounds - 1) % (shape.height + 1) == plan->select_depths + 1;
}

static bool needs_tray(const Target *target, const Plan *plan) {
    return (plan->scattered_records || plan->early_records) && plan_may_scatter(target, plan);
}

static Space find_space(const Target *target, const Plan *plan) {
    Layout layout = shape_layout(target->shape);
    uint32_t first_gather = plan_first_gather(plan);
    bool gathers = first_gather < shape_depths(target->shape);
    bool uses_indices =
        plan->deepest_records_in == ROOM_INDICES || plan->other_records_in == ROOM_INDICES;
    return (Space){
        {
            [ROOM_TREE] = {FIRST_CHUNK,
                           gathers ? FIRST_CHUNK + (1U << first_gather) : layout.indices},
            [ROOM_INDICES] = {layout.indices, layout.values},
            [ROOM_VALUES] = {uses_indices ? layout.values : layout.indices, layout.words},
        },
        false};
}

static MemoryRange take(Space *space, Room room, uint32_t words) {
    MemoryRange *free = &space->free[room];
    if (free->end - free->start < words) {
        space->overflowed = true;
        return *free;
    }
    if (room == ROOM_TREE) {
        free->start += words;
        return (MemoryRange){free->start - words, free->start};
    }
    free->end -= words;
    return (MemoryRange){free->end, free->end + words};
}

static uint32_t level_words(const RecordLevel *level) {
    return RECORD_WORDS << level->depth;
}

static void place_level(Space *space, Room room, RecordLevel *level) {
    level->range = take(space, room, level_words(level));
    level->base = level->range.start;
}

// Puts the second level's four blocks one and two shifts away from the first level, in each of two
// directions. In the tree nothing lies below the first level, so both directions point up.
static void place_shifted(Space *space, Room room, RecordLevel *first, RecordLevel *second) {
    uint32_t block = level_words(first);
    bool is_centred = room != ROOM_TREE;
    second->order = ORDER_SHIFTED;
    second->shift[0] = (int32_t)block;
    second->shift[1] = (int32_t)block * (is_centred ? -1 : 3);
    second->range = take(space, room, block * (is_centred ? 5 : 7));
    first->base = second->base = second->range.start + (is_centred ? 2 * block : 0);
    first->range = (MemoryRange){first->base, first->base + block};
    second->range.start += is_centred ? 0 : block;
}

// Makes the first level's addresses equal the indices two depths down, but for the last two bits.
static void align_with_indices(Space *space, const RecordLevel *first) {
    uint32_t start = FIRST_CHUNK + level_words(first);
    if (space->free[ROOM_TREE].start < start)
        take(space, ROOM_TREE, start - space->free[ROOM_TREE].start);
}

static bool place_all(Rooms *rooms, const Target *target, const Plan *plan, bool shifts) {
    Space space = find_space(target, plan);
    uint32_t count = plan->record_levels;
    Room others = plan->other_records_in;
    RecordLevel *levels = rooms->levels;
    *rooms = (Rooms){.buffer = IR_NONE, .tray = IR_NONE};
    for (uint32_t i = 0; i < count; i++)
        levels[i].depth = plan->select_depths + 2 * i;

    // The buffer is needed for less long than the records, so it goes where that matters least.
    bool needs_buffer = shifts || plan->memory_broadcasts;
    if (needs_buffer && others == ROOM_TREE)
        rooms->buffer = take(&space, others, VLEN).start;
    if (count > 1 && others == ROOM_TREE && target->contract != CONTRACT_VALUES)
        align_with_indices(&space, &levels[0]);
    if (shifts)
        place_shifted(&space, others, &levels[0], &levels[1]);
    for (uint32_t i = shifts ? 2 : 0; i < count; i++)
        place_level(&space, i + 1 < count ? others : plan->deepest_records_in, &levels[i]);
    if (needs_buffer && others != ROOM_TREE)
        rooms->buffer = take(&space, others, VLEN).start;
    levels[1].has_pointers = shifts;
    if (needs_tray(target, plan)) {
        // The header holds a pointer to the first indices, and they are the last to be taken.
        rooms->tray = space.free[ROOM_INDICES].start;
        uint32_t end = MIN(space.free[ROOM_INDICES].end, space.free[ROOM_VALUES].end);
        space.overflowed |= rooms->tray + TRAY_WORDS > end;
    }
    return !space.overflowed && (!shifts || level_is_below_moduli(&levels[2]));
}

bool rooms_find(Rooms *rooms, const Target *target, const Plan *plan, Error *error) {
    uint32_t depths = shape_depths(target->shape);
    if (plan->record_levels && !plan->select_depths)
        return error_set(error, "records need select_depths of at least 1");
    if (plan->record_levels && plan_first_gather(plan) > depths)
        return error_set(error,
                         "%u select depths and %u record levels go deeper than the %u "
                         "depths that the walkers reach",
                         plan->select_depths, plan->record_levels, depths);
    bool may_shift = plan->address_shortcuts && plan->record_levels >= 3;
    return (may_shift && place_all(rooms, target, plan, true)) ||
           place_all(rooms, target, plan, false) ||
           error_set(error, "memory has no room for the plan's records and broadcasts");
}

bool rooms_overlap(const Rooms *rooms, MemoryRange range) {
    bool overlaps =
        rooms->buffer != IR_NONE && rooms->buffer < range.end && range.start < rooms->buffer + VLEN;
    for (size_t i = 0; i < COUNT_OF(rooms->levels); i++)
        overlaps |=
            rooms->levels[i].range.start < range.end && range.start < rooms->levels[i].range.end;
    return overlaps;
}
