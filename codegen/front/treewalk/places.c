// Spreads the plan's endings over the groups. They are slow, and take turns at the store engine, so
// the last groups keep to the plain one.
#include "codegen/front/treewalk/builder.h"
#include "codegen/passes/estimate.h"

enum {
    ENDINGS_APART = 6, // groups, whose pointers leave the stores for one picked record
    LATER_ENDINGS = 4, // groups; the picks of any later one would hold up the end
    TABLES_APART = 3,  // groups: a table's two, and one whose record is picked
};

// A target has two xors and two stores, and one of them two loads.
static bool may_jump(const WalkBuilder *builder) {
    const uint32_t *slots = builder->target->machine.slots;
    return builder->plan->select_depths == CHOICE_BITS && slots[ENGINE_FLOW] &&
           MIN(slots[ENGINE_ALU], MIN(slots[ENGINE_LOAD], slots[ENGINE_STORE])) >= 2;
}

// Null if the group is not being walked.
static WalkerGroup *group_at(const WalkBuilder *builder, uint32_t index) {
    uint32_t nth = index - builder->first_group;
    return nth < builder->group_count ? &builder->groups[nth] : NULL;
}

static uint32_t picked_records(const Plan *plan) {
    return plan->scattered_records + plan->early_records;
}

static Ending nth_picked_record(const Plan *plan, uint32_t nth) {
    return even_share(plan->early_records, nth, picked_records(plan)) ? ENDING_EARLY
                                                                      : ENDING_SCATTERED;
}

static void spread_evenly(WalkBuilder *builder) {
    uint32_t places = groups_that_may_pick_records(builder->target->shape);
    uint32_t wanted = picked_records(builder->plan);
    // Picked pointers fill the stores until near the end, so further records must go later.
    if (places && builder->tables.levels[1].has_pointers)
        places = MIN(MAX(places, wanted * ENDINGS_APART), places + LATER_ENDINGS);
    uint32_t chosen = 0;
    for (uint32_t index = 0; index < places; index++) {
        WalkerGroup *group = group_at(builder, index);
        if (group && even_share(MIN(places, wanted), index, places))
            group->ending = nth_picked_record(builder->plan, chosen++);
    }
}

// The last cycles have only the second half's records to load, so that half has fewer tables.
static void place_tables(WalkBuilder *builder, uint32_t places, uint32_t middle) {
    uint32_t left = builder->plan->jump_tables;
    for (uint32_t index = 0; left && index + 1 < places; index += TABLES_APART) {
        if (index + 1 >= middle && index % (2 * TABLES_APART))
            continue;
        left--;
        if (group_at(builder, index) && group_at(builder, index + 1)) {
            group_at(builder, index)->ending = ENDING_JUMPS;
            group_at(builder, index + 1)->ending = ENDING_JUMPED;
        }
    }
}

// Half go between the first tables, where they hold up the last group's pointers. The others come
// from the middle on, and so are picked after those pointers, when the stores have nothing else.
static void place_among_tables(WalkBuilder *builder, uint32_t places, uint32_t middle) {
    uint32_t wanted = MIN(picked_records(builder->plan), places), first = wanted / 2;
    for (uint32_t nth = 0; nth < wanted; nth++) {
        uint32_t index = nth < first ? (nth + 1) * TABLES_APART - 1 : middle + 2 * (nth - first);
        WalkerGroup *group = group_at(builder, MIN(index, places - 1));
        while (group && group->ending != ENDING_PLAIN)
            group = group_at(builder, group->index - 1);
        if (group)
            group->ending = nth_picked_record(builder->plan, nth);
    }
}

void choose_endings(WalkBuilder *builder) {
    if (!plan_may_pick_records(builder->target, builder->plan))
        return;
    if (!builder->plan->jump_tables || !may_jump(builder)) {
        spread_evenly(builder);
        return;
    }
    uint32_t groups = shape_groups(builder->target->shape);
    uint32_t places = groups - MIN(groups, LAST_GROUPS);
    place_tables(builder, places, groups / 2);
    place_among_tables(builder, places, groups / 2);
}
