// The trades, the best first:
//
//   a broadcast through memory   8 lanes for 1 load and 8 stores
//   a scattered record           8 lanes and 5 loads for 6 selects and 64 stores
//   an early record              8 lanes for 3 loads and 16 stores
//   an immediate                 1 lane for 1 select or load
#include "codegen/front/treewalk/slack.h"

#include "codegen/front/treewalk/layout.h"
#include "codegen/front/treewalk/walk.h"

enum {
    SCATTER_FLOWS = 6,
    SCATTER_LOADS_SAVED = 5,
    SCATTER_STORES = 64,
    SCATTER_GROUPS = 4, // at most one group in so many, since they take turns at the pick buffer
    EARLY_LOADS = 3,
    EARLY_STORES = 16,
    FIRST_BROADCASTS = 8,  // are needed before memory could supply them
    FIRST_IMMEDIATES = 19, // cannot be derived, or fit before the first select
    FIRST_LOAD_IMMEDIATES = 4,
    MOST_SETUP_IMMEDIATES = 35, // more would hold up the first selects
    SPARE_LOADS = 11,           // that no schedule manages to fill
    SPARE_FLOWS = 5,
};

typedef struct {
    double loads, flows, stores;
} Slack;

static uint32_t affordable(double budget, uint32_t price, uint32_t most) {
    return (uint32_t)MIN(MAX(0, budget / price), most);
}

// Takes up to `most` trades at `price` from the budget, and `stores` more.
static uint32_t buy(Slack *slack, double *budget, uint32_t price, uint32_t stores, uint32_t most) {
    uint32_t count = affordable(*budget, price, affordable(slack->stores, stores, most));
    *budget -= (double)count * price;
    slack->stores -= (double)count * stores;
    return count;
}

// The last round needs no selects, and the last two no loads. Endings store in the second half.
static Slack find_slack(const Machine *machine, const Demand *demand, const WorkBound *bound) {
    double cycles = bound->arithmetic + RAMP_CYCLES;
    if (cycles < bound->most) // arithmetic does not bind, so there is nothing to gain
        return (Slack){0};
    const uint32_t *slots = machine->slots;
    return (Slack){(cycles - 2 * ROUND_CYCLES) * slots[ENGINE_LOAD] - demand->units[UNIT_LOAD] -
                       SPARE_LOADS,
                   (cycles - ROUND_CYCLES) * slots[ENGINE_FLOW] - demand->units[UNIT_FLOW] -
                       SPARE_FLOWS - FIRST_IMMEDIATES,
                   (cycles * slots[ENGINE_STORE] - demand->units[UNIT_STORE]) / 2};
}

static uint32_t late_broadcasts(const Target *target, const Plan *plan) {
    Plan trial = plan_merge(
        *plan, &(Plan){.immediates = MAX_COUNT, .early_records = plan->scattered_records});
    return MAX(walk_broadcasts(target, &trial), FIRST_BROADCASTS) - FIRST_BROADCASTS;
}

void spend_idle_slots(Plan *plan, const Target *target, const Demand *demand) {
    WorkBound bound = demand_bound(demand, &target->machine);
    Slack slack = find_slack(&target->machine, demand, &bound);
    uint32_t places = plan_may_scatter(target, plan) && plan->address_shortcuts &&
                              plan->select_depths == MAX_SCATTER_DEPTH
                          ? groups_that_may_scatter(target->shape)
                          : 0;
    Plan spent = plan_open();
    spent.scattered_records =
        buy(&slack, &slack.flows, SCATTER_FLOWS, SCATTER_STORES, places / SCATTER_GROUPS);
    *plan = plan_merge(*plan, &spent);
    slack.loads += SCATTER_LOADS_SAVED * MIN(places, plan->scattered_records);

    spent.memory_broadcasts =
        slack.loads >= 1 && plan->memory_broadcasts
            ? buy(&slack, &slack.loads, 1, VLEN, late_broadcasts(target, plan))
            : 0;
    spent.early_records = buy(&slack, &slack.loads, EARLY_LOADS, EARLY_STORES, places / 2);

    // Beyond the set-up's, each group has a pointer or two.
    uint32_t most = MOST_SETUP_IMMEDIATES - FIRST_IMMEDIATES + places;
    spent.load_immediates = FIRST_LOAD_IMMEDIATES + affordable(slack.loads, 1, most);
    spent.immediates =
        MAX(FIRST_IMMEDIATES, spent.load_immediates) + affordable(slack.flows, 1, most);
    if (!target->machine.slots[ENGINE_ALU])
        spent.immediates = MAX_COUNT;
    if (!target->machine.slots[ENGINE_FLOW])
        spent.load_immediates = MAX_COUNT;
    *plan = plan_merge(*plan, &spent);
}
