#include "codegen/front/treewalk/estimates.h"

#include "codegen/backend/mix.h"
#include "codegen/backend/work.h"
#include "codegen/front/treewalk/layout.h"
#include "codegen/front/treewalk/methods.h"
#include "codegen/front/treewalk/walk.h"
#include "codegen/passes/selects.h"
#include "support/parallel.h"

#include <math.h>
#include <string.h>

enum {
    GROUP_WORDS = 30,      // of scratch that a group in flight holds, on average
    FEWEST_WORDS = 16,     // that one group can do with
    GROUPS_PER_VECTOR = 8, // in flight for each vector of arithmetic a cycle; more gain nothing
    // In percent, how much of a short walk or of one descent a wave's starts are spread over. Less
    // bunches the loads, and more leaves too few groups at work at each end.
    SPREAD_OVER_WALK = 90,
    SPREAD_OVER_DESCENT = 130,
    NODES_PER_VISIT = 16, // in a table, beyond which building it cannot pay
    // Valu slots to each alu slot, from which the scalar work of records may be what binds.
    SCARCE_ALU = 1,
    SCARCE_VALU = 12, // alu slots to each, beyond which multiply-adds may cost more than they save
};

// What a plan's first group costs, with the set-up, and what each further group adds.
typedef struct {
    Demand first, further;
    uint32_t shared_words; // of scratch, that broadcasts hold throughout
    uint32_t latency;
} WorkSample;

// Of one kind of lookup, with each depth of selects and in each place that its records may have.
typedef struct {
    const Target *target;
    const Plan *given;
    uint32_t groups;
    Plan plan;
    PlanTrials candidates;
    Error refusal; // of the first place that was refused
} Estimator;

static void refuse(Estimator *self, const Error *reason) {
    if (!self->refusal.message[0])
        self->refusal = *reason;
}

// Constants can nearly all go to alu, and will if load and flow are full.
static Demand demand_without_immediates(const Ir *ir, const Machine *machine) {
    Demand demand = demand_of(ir);
    demand.units[machine->slots[ENGINE_ALU] ? UNIT_ALU : UNIT_LOAD] += demand.units[UNIT_CONSTANT];
    demand.units[UNIT_CONSTANT] = 0;
    return demand;
}

static WorkSample sample_rounds(const Estimator *self, Plan plan, uint32_t each_steps,
                                uint32_t rounds) {
    Target target = *self->target;
    target.shape.rounds = rounds;
    plan.arithmetic_steps = each_steps * self->groups;
    plan.groups_in_flight = plan.immediates = plan.load_immediates = MAX_COUNT;
    plan.stagger = plan.memory_broadcasts = plan.select_broadcasts = 0;
    plan.scattered_records = plan.early_records = plan.picked_pointers = plan.picked_children = 0;
    plan.shifted_pointers = plan.jump_tables = plan.summed_positions = plan.early_parities = 0;
    plan.constant_search = plan.scalar_constants = plan.saves_scratch = false;
    Error impossible; // the plan has found its tables
    Ir one = {0};
    Ir two = {0};
    walk_build(&one, &target, &plan, MIN(1, self->groups), &impossible);
    walk_build(&two, &target, &plan, MIN(2, self->groups), &impossible);
    WorkSample sample = {.first = demand_without_immediates(&one, &self->target->machine)};
    sample.further =
        demand_plus(demand_without_immediates(&two, &self->target->machine), -1, &sample.first);
    StringId broadcast = strings_find(&one.strings, "broadcast");
    ARRAY_EACH (const IrOp, op, one.ops)
        sample.shared_words += op->origin.purpose == broadcast ? ir_write_width(op) : 0;
    Graph graph;
    graph_build(&graph, &one);
    sample.latency = graph_critical_path(&graph);
    graph_free(&graph);
    ir_free(&one);
    ir_free(&two);
    return sample;
}

// Every descent after the first adds the same, so a long walk follows from two short ones that end
// as it does.
static WorkSample take_sample(const Estimator *self, Plan plan, uint32_t each_steps) {
    Shape shape = self->target->shape;
    uint32_t descent = shape.height + 1;
    uint32_t fewest = descent + (shape.rounds + descent - 1) % descent + 1;
    if (shape.rounds <= 2 * fewest + descent)
        return sample_rounds(self, plan, each_steps, shape.rounds);
    WorkSample sample = sample_rounds(self, plan, each_steps, fewest);
    WorkSample longer = sample_rounds(self, plan, each_steps, fewest + descent);
    uint32_t more = (shape.rounds - fewest) / descent;
    Demand first = demand_plus(longer.first, -1, &sample.first);
    Demand further = demand_plus(longer.further, -1, &sample.further);
    sample.first = demand_plus(sample.first, more, &first);
    sample.further = demand_plus(sample.further, more, &further);
    sample.latency += more * (MAX(longer.latency, sample.latency) - sample.latency);
    return sample;
}

// No schedule keeps two engines wholly busy, so the lesser loads count for a little.
static const double LESSER_LOADS_WEIGHT = 0.001;
// Flow counts as binding within this factor, as no schedule fills it.
static const double FLOW_MARGIN = 1.01;

static double busy_cycles(Demand work, const Machine *machine) {
    WorkBound bound = demand_bound(&work, machine);
    double others = bound.arithmetic + bound.engines[ENGINE_LOAD] + bound.engines[ENGINE_FLOW];
    return MAX(bound.most, bound.engines[ENGINE_FLOW] + ROUND_CYCLES - RAMP_CYCLES) +
           others * LESSER_LOADS_WEIGHT;
}

typedef struct {
    uint32_t steps; // from selects to arithmetic
    Demand work;
    WorkSample sample; // at the most steps that any group has
    double cycles;
} StepCount;

// Has the selects pass take steps for as long as they lower the bound, or as many as the plan says.
static StepCount count_steps(const Estimator *self, const Plan *plan) {
    const Machine *machine = &self->target->machine;
    uint32_t groups = self->groups;
    StepCount best = {.sample = take_sample(self, *plan, 0)};
    best.work = demand_plus(best.sample.first, groups - 1.0, &best.sample.further);
    best.cycles = busy_cycles(best.work, machine);
    StepCount now = best;
    bool is_given = plan->arithmetic_steps != OPEN;
    for (uint32_t each_steps = 1; each_steps <= MOST_ARITHMETIC_STEPS; each_steps++) {
        WorkBound bound = demand_bound(&now.work, machine);
        double flow = bound.engines[ENGINE_FLOW];
        // Steps only add to arithmetic, so none helps once that binds.
        if (is_given ? now.steps >= plan->arithmetic_steps
                     : FLOW_MARGIN * flow + 2 * ROUND_CYCLES < best.cycles ||
                           bound.arithmetic >= best.cycles)
            break;
        Demand before = now.work;
        now.sample = take_sample(self, *plan, each_steps);
        Demand after = demand_plus(now.sample.first, groups - 1.0, &now.sample.further);
        Demand change = demand_plus(after, -1, &before);
        for (uint32_t group = 1; group <= groups; group++) {
            now.steps++;
            now.work = demand_plus(before, (double)group / groups, &change);
            now.cycles = busy_cycles(now.work, machine);
            if (is_given ? now.steps <= plan->arithmetic_steps : now.cycles < best.cycles)
                best = now;
        }
    }
    return best;
}

// The words of scratch that hold what records displace, beyond what the groups hold anyway.
static uint32_t displaced_words(const Estimator *self, const Plan *plan, bool is_one_wave) {
    Contract contract = self->target->contract;
    uint32_t words = 0;
    for (uint32_t level = 0; level < plan->record_levels; level++) {
        MemoryArea area =
            level + 1 < plan->record_levels ? plan->other_records_in : plan->deepest_records_in;
        bool is_held = area == AREA_TREE
                           ? contract == CONTRACT_EXACT
                           : !is_one_wave && (area == AREA_VALUES || contract != CONTRACT_VALUES);
        uint32_t records = 1U << (plan->select_depths + 2 * level);
        // Records written over the tree soon overtake the nodes that are still to go into them.
        words += is_held ? RECORD_WORDS * records : area == AREA_TREE ? records / 2 : 0;
    }
    return words;
}

static uint32_t groups_that_fit(const Estimator *self, const Plan *plan, const WorkSample *sample) {
    int64_t room = (int64_t)self->target->machine.scratch_words - sample->shared_words;
    if (room - displaced_words(self, plan, true) >= (int64_t)GROUP_WORDS * self->groups)
        return self->groups;
    return (uint32_t)MAX(0, (room - displaced_words(self, plan, false)) / GROUP_WORDS);
}

// A wave's groups start evenly over one descent of the tree, or over most of a shorter walk.
static uint32_t even_stagger(const Estimator *self, uint32_t in_flight) {
    Shape shape = self->target->shape;
    return MIN(SPREAD_OVER_WALK * shape.rounds, SPREAD_OVER_DESCENT * (shape.height + 1)) /
           MAX(1, in_flight);
}

// No walker loads a node until the first has passed the selects, and the last load has its round to
// finish. In a small kernel that is a large share.
static double gathering_cycles(const Estimator *self, const Plan *plan, const WorkSample *sample) {
    const uint32_t *slots = self->target->machine.slots;
    if (plan->select_depths >= shape_depths(self->target->shape))
        return 0;
    return ROUND_CYCLES * (plan->select_depths + 1) +
           cycles_at_rate(1U << plan->select_depths, MAX(1, slots[ENGINE_FLOW])) +
           cycles_at_rate(sample->further.units[UNIT_LOAD] * self->target->shape.batch /
                              (double)VLEN,
                          slots[ENGINE_LOAD]);
}

static void add_candidate(Estimator *self, Plan plan, const StepCount *count) {
    const Machine *machine = &self->target->machine;
    uint32_t vectors = machine->slots[ENGINE_VALU] + CEIL_DIV(machine->slots[ENGINE_ALU], VLEN);
    uint32_t fitting =
        MIN(groups_that_fit(self, &plan, &count->sample), GROUPS_PER_VECTOR * vectors);
    Plan derived = plan;
    derived.arithmetic_steps = count->steps;
    derived.groups_in_flight = MAX(1, fitting);
    plan = plan_merge(plan, &derived);
    derived.stagger = even_stagger(self, MIN(plan.groups_in_flight, self->groups));
    plan = plan_merge(plan, &derived);

    // Groups wait for slots as well as for results, so latency starts to tell before it binds.
    const double if_none_fit = 0.25; // of a group: such a plan is tried last, but it is tried
    double waves = MAX(1.0, (double)self->groups / MAX(fitting, if_none_fit));
    double waiting = waves * count->sample.latency;
    double busy = MAX(count->cycles, gathering_cycles(self, &plan, &count->sample));
    // Of a smooth maximum, which is a fifth more where the two are equal.
    const double sharpness = 4;
    double cycles = pow(pow(busy, sharpness) + pow(waiting, sharpness), 1 / sharpness);
    ARRAY_PUSH(self->candidates, (PlanTrial){plan, count->cycles, .estimate = cycles});
}

static bool allows(uint32_t given, uint32_t value) {
    return given == OPEN || given == value;
}

// Where records lie changes the work only through which address shortcuts it allows.
enum { PLACEMENT_KINDS = 8 };
static unsigned placement_kind(const Plan *plan, const TableLayout *tables) {
    return (tables->levels[1].order == ORDER_SHIFTED) | level_is_below_moduli(tables->levels) << 1 |
           (plan->other_records_in == AREA_TREE) << 2;
}

static void add_placement(Estimator *self, Plan plan, StepCount *counts, double preference) {
    Plan paired = plan_open();
    paired.paired_broadcasts = plan.address_shortcuts && plan.record_levels >= 3;
    plan = plan_merge(plan, &paired);
    // Choices that are still open must not ask for room.
    Plan least = plan_or_least(plan);
    TableLayout tables;
    Error reason;
    if (!table_layout_find(&tables, self->target, &least, &reason)) {
        refuse(self, &reason);
        return;
    }
    StepCount *count = &counts[placement_kind(&plan, &tables)];
    if (!count->cycles)
        *count = count_steps(self, &plan);
    uint32_t scratch = self->target->machine.scratch_words;
    uint32_t constants = count->sample.shared_words;
    if (constants && constants + FEWEST_WORDS > scratch) {
        error_set(&reason, "scratch is too small: the constants take %u of its %u words", constants,
                  scratch);
        refuse(self, &reason);
        return;
    }
    if (tables.word_buffer == IR_NONE && plan.memory_broadcasts != OPEN)
        plan.memory_broadcasts = 0;
    add_candidate(self, plan, count);
    ARRAY_LAST(self->candidates).estimate -= preference;
}

// Each place in this order is worth so many cycles over the next, which only breaks ties.
static const double PLACE_PREFERENCE = 0.25;

static void add_each_area(Estimator *self, Plan plan) {
    // Where the deepest records and the others go, the best first. Without positions to store, the
    // indices have no pointers to share, and the first two change places.
    static const MemoryArea placements[][2] = {
        {AREA_VALUES, AREA_TREE},  {AREA_TREE, AREA_VALUES},    {AREA_TREE, AREA_INDICES},
        {AREA_INDICES, AREA_TREE}, {AREA_VALUES, AREA_VALUES},  {AREA_INDICES, AREA_INDICES},
        {AREA_TREE, AREA_TREE},    {AREA_INDICES, AREA_VALUES}, {AREA_VALUES, AREA_INDICES}};
    bool has_positions = self->target->contract != CONTRACT_VALUES;
    StepCount counts[PLACEMENT_KINDS] = {0};
    size_t earlier = self->candidates.count;
    for (size_t i = 0; i < COUNT_OF(placements); i++) {
        const MemoryArea *tables = placements[i < 2 && !has_positions ? 1 - i : i];
        plan.deepest_records_in = tables[0];
        plan.other_records_in = tables[1];
        bool is_wanted = plan.record_levels || self->candidates.count == earlier;
        size_t places_after = COUNT_OF(placements) - i;
        if (is_wanted && allows(self->given->deepest_records_in, tables[0]) &&
            allows(self->given->other_records_in, tables[1]))
            add_placement(self, plan, counts, (double)places_after * PLACE_PREFERENCE);
    }
}

// A table is not worth costing if it has many more nodes than there are walkers to visit them.
static bool is_worth_tables(const Estimator *self, uint32_t depths) {
    Shape shape = self->target->shape;
    uint64_t visits = (uint64_t)shape.batch * CEIL_DIV(shape.rounds, shape.height + 1);
    return depths <= shape_depths(shape) &&
           (UINT64_C(1) << depths) <= NODES_PER_VISIT * (visits + 1);
}

static int by_estimate(const void *left, const void *right) {
    const PlanTrial *a = left;
    const PlanTrial *b = right;
    if (a->estimate != b->estimate)
        return a->estimate < b->estimate ? -1 : 1;
    return memcmp(&a->plan, &b->plan, sizeof a->plan);
}

typedef ARRAY(Estimator) Estimators;

static void add_lookup(Estimators *all, Estimator self, Plan plan) {
    self.plan = plan;
    ARRAY_PUSH(*all, self);
}

static void add_each_lookup(Estimators *all, const Estimator *self, Plan plan) {
    const Plan *given = self->given;
    const uint32_t *slots = self->target->machine.slots;
    bool alu_is_scarce = slots[ENGINE_VALU] >= SCARCE_ALU * slots[ENGINE_ALU];
    for (plan.record_levels = 0; plan.record_levels <= MAX_RECORD_LEVELS; plan.record_levels++) {
        if (!allows(given->record_levels, plan.record_levels))
            continue;
        plan.merged_lanes = given->merged_lanes == true;
        add_lookup(all, *self, plan);
        plan.merged_lanes = true;
        if (given->merged_lanes == OPEN && plan.record_levels && alu_is_scarce)
            add_lookup(all, *self, plan);
    }
}

static Estimators list_lookups(const Target *target, const Plan *given) {
    Estimators all = {0};
    Estimator self = {target, given, .groups = shape_groups(target->shape)};
    const uint32_t *slots = target->machine.slots;
    bool valu_is_scarce = slots[ENGINE_ALU] > SCARCE_VALU * slots[ENGINE_VALU];
    Plan best = plan_open();
    best.deferred_constant = best.scalar_offload = true;
    Plan plan = plan_merge(*given, &best);
    for (plan.hash = HASH_STAGES; plan.hash <= HASH_FUSED; plan.hash++) {
        if (given->hash == OPEN ? plan.hash != HASH_FUSED && !valu_is_scarce
                                : plan.hash != given->hash)
            continue;
        for (plan.address_shortcuts = false; plan.address_shortcuts <= true;
             plan.address_shortcuts++)
            if (allows(given->address_shortcuts, plan.address_shortcuts))
                add_each_lookup(&all, &self, plan);
    }
    return all;
}

static bool is_worth_costing(const Estimator *self, const Plan *plan) {
    const Plan *given = self->given;
    uint32_t selects = plan->select_depths, levels = plan->record_levels;
    uint32_t open_depths = (given->select_depths == OPEN || levels ? selects : 0) +
                           (given->record_levels == OPEN ? 2 * levels : 0);
    bool is_forced = given->record_levels != OPEN && given->select_depths != OPEN;
    return allows(given->select_depths, selects) &&
           (is_forced || is_worth_tables(self, open_depths));
}

// Each further depth of selects costs twice the last, and saves no more. So once one has lost, all
// deeper ones do.
static void estimate_lookup(void *all, size_t index, unsigned worker) {
    (void)worker;
    const double clear_loss = 1.03;
    Estimator *self = (Estimator *)all + index;
    Plan plan = self->plan;
    PlanTrial last = {.bound = INFINITY};
    // The root is one broadcast whatever the plan says, so 0 differs only in allowing no records.
    for (plan.select_depths = self->given->select_depths && self->target->shape.rounds;
         plan.select_depths <= MAX_SELECT_DEPTHS; plan.select_depths++) {
        size_t first = self->candidates.count;
        if (is_worth_costing(self, &plan))
            add_each_area(self, plan);
        if (first == self->candidates.count)
            continue;
        PlanTrial now = self->candidates.items[first];
        if (now.bound > last.bound * clear_loss && now.estimate > last.estimate * clear_loss)
            return;
        last = now;
    }
}

bool estimate_walk_plans(PlanTrials *candidates, const Target *target, const Plan *given,
                         unsigned jobs, Error *error) {
    Estimators all = list_lookups(target, given);
    parallel_for(all.count, jobs, estimate_lookup, all.items);
    *error = (Error){0};
    ARRAY_EACH (Estimator, each, all) {
        ARRAY_EACH (const PlanTrial, candidate, each->candidates)
            ARRAY_PUSH(*candidates, *candidate);
        ARRAY_FREE(each->candidates);
        // The simplest plan's reason says the most.
        if (!error->message[0])
            *error = each->refusal;
    }
    ARRAY_FREE(all);
    if (!candidates->count)
        return error_prefix(error, "no plan suits this shape and machine: ");
    qsort(candidates->items, candidates->count, sizeof(PlanTrial), by_estimate);
    return true;
}
