// The variations that a long search tries. Most candidates keep most choices, since the planner's
// are seldom beaten and the seed alone often wins.
#include "codegen/passes/plan.h"

#include "support/memory.h"

enum {
    NUDGE_ODDS = 3,  // one in so many changes a count
    CHANGE_ODDS = 8, // and one in so many makes a larger change
    NUDGE_PART = 6,  // of a count, by which it moves at most, beyond a step or two
    MOST_DRAWN = 48,
};

typedef enum {
    VARY_FIXED,
    VARY_NUDGED, // a little up or down. A technique that is not used is seldom taken up
    VARY_SCALED, // halved or doubled
    VARY_TURNED, // to the next of its few values
    VARY_DRAWN,  // afresh
} Variation;

static uint64_t varied(uint32_t value, uint32_t greatest, Variation variation, Random *random) {
    uint32_t spread = value / NUDGE_PART + 2;
    switch (variation) {
    case VARY_NUDGED:
        if (!random_one_in(random, value ? NUDGE_ODDS : NUDGE_ODDS * CHANGE_ODDS))
            return value;
        value += random_below(random, spread + 1);
        spread = random_below(random, spread + 1);
        return value - MIN(value, spread);
    case VARY_SCALED:
        if (!random_one_in(random, CHANGE_ODDS))
            return value;
        return random_one_in(random, 2) ? value / 2 : (uint64_t)value * 2;
    case VARY_TURNED:
        return (value + random_one_in(random, CHANGE_ODDS)) % (greatest + 1);
    case VARY_DRAWN:
        return random_one_in(random, 2) ? 1 + random_below(random, MOST_DRAWN) : value;
    default:
        return value;
    }
}

static void vary(uint32_t *choice, uint32_t given, uint32_t greatest, Variation variation,
                 Random *random) {
    uint64_t value = *choice == OPEN ? OPEN : varied(*choice, greatest, variation, random);
    if (given == OPEN && *choice != OPEN)
        *choice = (uint32_t)MIN(value, greatest);
}

Plan plan_vary(Plan plan, const Plan *given, Random *random) {
#define VARY_KEY(key, greatest, names, walks, programs, plain, variation)                          \
    vary(&plan.key, given->key, greatest, VARY_##variation, random);
    PLAN_KEYS(VARY_KEY)
    plan.groups_in_flight = MAX(plan.groups_in_flight, 1);
    return plan;
}
