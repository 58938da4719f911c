// Where the variables that live across jumps crowd scratch, those that are used least give it up.
// One that follows from memory that never changes is worked out again by each region that reads it.
// Any other waits in spare memory (spare.h).
#include "codegen/passes/fit/evicted.h"
#include "codegen/passes/fit/spare.h"
#include "codegen/passes/fit/values.h"
#include "codegen/passes/flow/loops.h"
#include "codegen/passes/flow/stitch.h"

typedef struct {
    CfgId region;
    bool reads, writes;
} SpillHolding;

typedef struct {
    Evictee evictee;
    bool is_ragged; // it is written in part, or together with others
    unsigned writers;
    double weight; // of the regions that read or write it
    ARRAY(SpillHolding) holdings;
} SpillCandidate;

typedef struct {
    Compilation *compilation;
    SpillCandidate *candidates; // by first variable
    VariableId *first_of;       // by variable
    size_t *held;               // by region: the words that it still holds
    size_t most;                // that one should
} Spiller;

#define EACH_MENTION(node, region)                                                                 \
    ARRAY_EACH (const DagNode, node, (region)->dag.nodes)                                          \
        if (node->op == NODE_INPUT || node->op == NODE_OUTPUT)

static void find_extents(Spiller *self) {
    for (VariableId variable = 0; variable < self->compilation->ranges.count; variable++) {
        self->first_of[variable] = variable;
        self->candidates[variable].evictee = (Evictee){.first = variable, .width = 1};
    }
    ARRAY_EACH (const CodeRegion, region, self->compilation->regions) {
        EACH_MENTION(node, region) {
            for (unsigned lane = 0; node->is_vector && lane < VLEN; lane++)
                self->first_of[node->number + lane] =
                    MIN(self->first_of[node->number + lane], node->number);
            if (node->is_vector)
                self->candidates[node->number].evictee.width = VLEN;
        }
    }
}

static SpillHolding *holding_in(Spiller *self, VariableId variable, CfgId region) {
    SpillCandidate *candidate = &self->candidates[self->first_of[variable]];
    if (!candidate->holdings.count || ARRAY_LAST(candidate->holdings).region != region)
        ARRAY_PUSH(candidate->holdings, (SpillHolding){.region = region});
    return &ARRAY_LAST(candidate->holdings);
}

static void note_write(Spiller *self, CfgId region, const DagNode *output) {
    SpillCandidate *candidate = &self->candidates[output->number];
    candidate->writers++;
    candidate->evictee.writer = region;
    candidate->evictee.recipe = output->args[0];
    bool is_whole = node_width(output) == candidate->evictee.width;
    for (unsigned lane = 0; lane < node_width(output); lane++)
        is_whole &= self->first_of[output->number + lane] == output->number;
    candidate->is_ragged |= !is_whole;
    for (unsigned lane = 0; lane < node_width(output); lane++)
        self->candidates[self->first_of[output->number + lane]].is_ragged |= !is_whole;
}

static void survey(Spiller *self) {
    find_extents(self);
    for (CfgId id = 0; id < self->compilation->regions.count; id++) {
        const CodeRegion *region = &self->compilation->regions.items[id];
        self->held[id] = region->held.count;
        ARRAY_EACH (const VariableId, variable, region->held)
            holding_in(self, *variable, id);
        EACH_MENTION(node, region) {
            SpillHolding *holding = holding_in(self, node->number, id);
            if (!holding->reads && !holding->writes)
                self->candidates[self->first_of[node->number]].weight += region_weight(region);
            *(node->op == NODE_INPUT ? &holding->reads : &holding->writes) = true;
            if (node->op == NODE_OUTPUT)
                note_write(self, id, node);
        }
    }
}

// Counts down the nodes that may still be used. False if they run out, or one cannot be made again.
static bool is_recipe(const Dag *dag, DagId id, const Stamps *stored, int *nodes_left) {
    const DagNode *node = node_at(dag, id);
    if (--*nodes_left < 0 || node->op == NODE_INPUT ||
        (node->op == OP_LOAD && stamps_highest(stored, node->memory)))
        return false;
    EACH_ARG (arg, node)
        if (!is_recipe(dag, arg, stored, nodes_left))
            return false;
    return true;
}

static bool can_wait_in(const SpillCandidate *candidate, const SpareWords *spare, size_t word) {
    ARRAY_EACH (const SpillHolding, holding, candidate->holdings) {
        const WordUse *use = spare_use(spare, word, holding->region);
        bool comes_in = holding->reads || !holding->writes;
        if ((comes_in && !use->is_spare) ||
            (holding->writes && !is_spare_after(spare, word, holding->region)))
            return false;
        // A region may overwrite the word only if it is the last to need the variable.
        ARRAY_EACH (const SpillHolding, other, candidate->holdings) {
            const CodeRegion *region = &spare->regions->items[holding->region];
            if (holding->writes || !use->is_touched)
                break;
            if ((other->reads || !other->writes) &&
                (region->next == other->region ||
                 (region->branches && region->taken == other->region)))
                return false;
        }
    }
    return true;
}

// The last words first, as the last variables are, since both tend to be used in their order.
static bool find_place(SpillCandidate *candidate, const SpareWords *spare, bool *is_taken) {
    const uint32_t *addresses = spare->addresses.items;
    for (size_t word = spare->addresses.count, run = 0; word--;) {
        run = run && addresses[word] + 1 != addresses[word + 1] ? 0 : run;
        run = !is_taken[word] && can_wait_in(candidate, spare, word) ? run + 1 : 0;
        if (run < candidate->evictee.width)
            continue;
        memset(is_taken + word, true, run);
        candidate->evictee.address = addresses[word];
        candidate->evictee.recipe = 0;
        return true;
    }
    return false;
}

static bool would_relieve(const Spiller *self, const SpillCandidate *candidate) {
    bool relieves = false;
    ARRAY_EACH (const SpillHolding, holding, candidate->holdings) {
        // It would be read as the zero that it starts with.
        if (holding->region == 0 && !holding->writes)
            return false;
        relieves |= self->held[holding->region] > self->most;
    }
    return relieves && !candidate->is_ragged;
}

static int compare_candidates(const void *first, const void *second) {
    const SpillCandidate *a = *(SpillCandidate *const *)first,
                         *b = *(SpillCandidate *const *)second;
    double x = a->weight / a->evictee.width, y = b->weight / b->evictee.width;
    return x != y ? (x > y) - (x < y) : (a < b) - (a > b);
}

// Sets `by_variable`, and returns how many words are evicted.
static uint32_t choose(Spiller *self, bool remakes, Evictee **by_variable) {
    Compilation *compilation = self->compilation;
    SpareWords spare = remakes ? (SpareWords){0} : spare_words_find(compilation);
    bool *is_taken = NEW(bool, spare.addresses.count);
    Stamps stored = {0};
    ARRAY_EACH (const CodeRegion, region, compilation->regions)
        note_stores(&region->dag, &stored);
    SpillCandidate **order = NEW(SpillCandidate *, compilation->ranges.count);
    for (VariableId variable = 0; variable < compilation->ranges.count; variable++)
        order[variable] = &self->candidates[variable];
    qsort(order, compilation->ranges.count, sizeof(SpillCandidate *), compare_candidates);
    uint32_t words = 0;
    for (SpillCandidate **at = order; at < order + compilation->ranges.count; at++) {
        Evictee *evictee = &(*at)->evictee;
        int nodes_left = MAX_REMAKING_STEPS;
        if (!would_relieve(self, *at) ||
            !(remakes ? (*at)->writers == 1 &&
                            is_recipe(&compilation->regions.items[evictee->writer].dag,
                                      evictee->recipe, &stored, &nodes_left)
                      : find_place(*at, &spare, is_taken)))
            continue;
        for (uint32_t lane = 0; lane < evictee->width; lane++)
            by_variable[evictee->first + lane] = evictee;
        ARRAY_EACH (const SpillHolding, holding, (*at)->holdings)
            self->held[holding->region] -= MIN(self->held[holding->region], evictee->width);
        words += evictee->width;
    }
    memory_free(order);
    memory_free(is_taken);
    stamps_free(&stored);
    spare_words_free(&spare);
    return words;
}

// In one of the two ways, until no region holds more than `most` words. Returns how many went.
static uint32_t evict(Compilation *compilation, size_t most, bool remakes) {
    size_t variables = compilation->ranges.count;
    Spiller self = {compilation, NEW(SpillCandidate, variables), NEW(VariableId, variables),
                    NEW(size_t, compilation->regions.count), most};
    Evictee **by_variable = NEW(Evictee *, variables);
    survey(&self);
    uint32_t words = choose(&self, remakes, by_variable);
    if (words)
        rewrite_without_evicted(compilation, by_variable);
    for (VariableId variable = 0; variable < variables; variable++)
        ARRAY_FREE(self.candidates[variable].holdings);
    memory_free(by_variable);
    memory_free(self.candidates);
    memory_free(self.first_of);
    memory_free(self.held);
    return words;
}

void spill_variables(Compilation *compilation) {
    ARRAY_EACH (const CodeRegion, region, compilation->regions)
        if (region->held.count > most_held(compilation))
            return;
    uint32_t remade = 0, spilled = 0;
    // Half of scratch is left for the work itself, and for the later passes to spend.
    for (size_t most = compilation->machine->scratch_words;
         most && compilation->ranges.count && !program_fits(compilation);) {
        most = most > 4 * VLEN ? most / 2 : most - MIN(most, VLEN);
        remade += evict(compilation, most, true);
        spilled += evict(compilation, most, false);
    }
    if (remade || spilled)
        remark_add(compilation->options->passes.remarks, 0, pass_name(PASS_SPILL),
                   "scratch is short, so of the words that live across jumps %s are worked out "
                   "again, and %s wait in memory",
                   grouped(remade).chars, grouped(spilled).chars);
}
