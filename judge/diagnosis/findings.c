#include "judge/diagnosis/findings.h"

#include "judge/diagnosis/guess.h"
#include "judge/diagnosis/probe.h"

enum {
    MAX_GUESSES = 150,         // for one lead; orders have as many again
    GUESSES_AFTER_SUCCESS = 8, // for another repair that does as well
    // Each as much work as so many whole runs.
    RUNS_AFTER_SUCCESS = 60,
    RUNS_FOR_NEIGHBOURS = 200,
    WEAK_FACTOR = 5,      // for both, while the best finding is weakly believed
    MIN_RUN_WORK = 20000, // the calls around a run cost more than a short one does
    MAX_FURTHER_WORK = 50000000,
};

void inquiry_start(Inquiry *self, const History *history) {
    *self = (Inquiry){.history = history};
    experiments_start(&self->experiments, history);
}

void inquiry_free(Inquiry *self) {
    experiments_free(&self->experiments);
    ARRAY_FREE(self->findings);
}

static uint64_t work_done(const Inquiry *self) {
    return experiments_work(&self->experiments);
}

static bool is_better(const Inquiry *self, const RepairFinding *a, const RepairFinding *b) {
    if (a->benefit.help != b->benefit.help)
        return a->benefit.help > b->benefit.help;
    if (a->benefit.help < MENDS_THIS_INPUT && a->benefit.gain != b->benefit.gain)
        return a->benefit.gain > b->benefit.gain;
    // With no lines, nothing says that several slots are one mistake.
    if (!history_origin(self->history, a->repair.slot).line && a->benefit.slots != b->benefit.slots)
        return a->benefit.slots < b->benefit.slots;
    if (a->belief != b->belief)
        return a->belief < b->belief;
    // A cause comes before its effects.
    return (a->repair.kind == REPAIR_ORDER || a->repair.kind == REPAIR_CONSTANT) &&
           a->repair.event < b->repair.event;
}

// An order that helps a walker or two may do so by chance: any flag is right half the time.
static bool is_believed_order(const History *history, const RepairFinding *finding,
                              const Lead *lead) {
    enum { NEAR_SUSPECTS = 16, MAX_FLAG = 1 };
    const Repair *repair = &finding->repair;
    const Benefit *benefit = &finding->benefit;
    bool is_near = false;
    for (size_t i = 0; i < MIN(lead->suspects.count, NEAR_SUSPECTS); i++)
        is_near |= history->values[lead->suspects.items[i]].producer == repair->event;
    bool is_next = history->later[repair->read] == repair->wanted ||
                   history->earlier[repair->read] == repair->wanted;
    bool is_flag = history->values[repair->wanted].word <= MAX_FLAG;
    bool has_marks = has_marks_of_order(history, repair);
    if (benefit->help == MENDS_THIS_INPUT)
        return (is_near && has_marks) || (is_next && !is_flag) || benefit->walkers > 1;
    if (has_marks)
        return (is_near && !is_flag) || (is_near && is_next) ||
               (benefit->help == HELPS_ALL && benefit->walkers > MAX_HELPED_BY_CHANCE);
    return benefit->help == HELPS_ALL && benefit->slots > 1 && benefit->is_wide;
}

static bool is_evidence(Inquiry *self, const RepairFinding *finding, const Lead *lead) {
    const Benefit *benefit = &finding->benefit;
    if (benefit->help == HELPS_NOT || benefit->help == MENDS_ALL_INPUTS)
        return benefit->help;
    if (finding->repair.kind == REPAIR_ORDER)
        return is_believed_order(self->history, finding, lead);
    // In the first rounds the walkers share their nodes, and a number can be made to fit those.
    if (repair_has_large_constant(&finding->repair) && lead->steps % STEPS_PER_ROUND == 1 &&
        history_node_of(self->history, finding->repair.number) == NO_NODE)
        return false;
    return benefit->help >= HELPS_ALL &&
           MAX(benefit->walkers, benefit->words) > MAX_HELPED_BY_CHANCE;
}

static Benefit try_repair(Inquiry *self, const Repair *repair, const Lead *lead) {
    RepairFinding finding = {.repair = *repair};
    finding.benefit = experiments_try(&self->experiments, &finding.repair, lead,
                                      inquiry_best(self) == MENDS_ALL_INPUTS);
    if (!is_evidence(self, &finding, lead))
        return finding.benefit;
    finding.belief = belief_in(&self->experiments, &finding.repair);
    ARRAY_PUSH(self->findings, finding);
    RepairFinding *findings = self->findings.items;
    size_t at = self->findings.count - 1;
    for (; at && is_better(self, &finding, &findings[at - 1]); at--)
        findings[at] = findings[at - 1];
    findings[at] = finding;
    return finding.benefit;
}

Help inquiry_best(const Inquiry *self) {
    return self->findings.count ? self->findings.items[0].benefit.help : HELPS_NOT;
}

bool inquiry_is_settled(const Inquiry *self) {
    return inquiry_best(self) == MENDS_ALL_INPUTS &&
           self->findings.items[0].belief != BELIEF_PART_OF_LINE;
}

// Such a word is not right by chance.
static bool supplies_large_word(const History *history, const RepairFinding *finding) {
    const Repair *repair = &finding->repair;
    const Benefit *benefit = &finding->benefit;
    if (repair->wanted == NO_VALUE)
        return repair->kind == REPAIR_CONSTANT &&
               history_node_of(history, repair->number) != NO_NODE;
    const Value *wanted = &history->values[repair->wanted];
    return word_is_large(wanted->word) && (wanted->last_read == NEVER || benefit->words) &&
           (benefit->is_wide || benefit->slots == 1 || repair->kind == REPAIR_ORDER);
}

// Getting to the same point a few rounds on may be a coincidence: in the first rounds, many a
// formula gives the right index. Another order may just do a round again.
static bool gets_past_trouble(const RepairFinding *finding, const Lead *lead) {
    enum { MAX_CHANCE_STEPS = 3 * STEPS_PER_ROUND };
    uint32_t steps = finding->benefit.step + 1;
    return finding->benefit.words || (steps - lead->steps) % STEPS_PER_ROUND ||
           (steps > lead->steps + MAX_CHANCE_STEPS && finding->repair.kind != REPAIR_ORDER);
}

bool inquiry_is_convincing(const Inquiry *self, const Lead *lead) {
    const RepairFinding *best = self->findings.items;
    if (inquiry_best(self) != HELPS_ALL)
        return inquiry_best(self) > HELPS_ALL;
    return supplies_large_word(self->history, best) ||
           (best->benefit.is_wide && gets_past_trouble(best, lead));
}

// How much work is worth doing, to better a finding.
static uint64_t further_work(const Inquiry *self, uint64_t runs) {
    uint64_t each = MAX(2 * self->history->recording->events.count, MIN_RUN_WORK);
    bool is_weak = self->findings.items[0].belief >= FIRST_WEAK_BELIEF;
    return MIN(runs * each * (is_weak ? WEAK_FACTOR : 1), MAX_FURTHER_WORK);
}

// On all the slots like the repair's own, by each meaning of "like", until one mends the kernel.
static void try_spread(Inquiry *self, Repair repair, const Lead *lead) {
    enum { CALL = SAME_OPERATION | SAME_CALLER };
    static const Scope scopes[] = {CALL | SAME_CONSTANTS,
                                   CALL,
                                   CALL | EITHER_WIDTH,
                                   CALL | SAME_SOURCES | SAME_CONSTANTS,
                                   CALL | SAME_SOURCES,
                                   CALL | SAME_STEP,
                                   CALL | SAME_STEP | SAME_SOURCES | SAME_CONSTANTS,
                                   CALL | SAME_STEP | EITHER_WIDTH,
                                   SAME_OPERATION,
                                   SAME_CALLER,
                                   0};
    bool has_line = history_origin(self->history, repair.slot).line;
    for (size_t i = 0; i < (self->history->is_lone_slip ? 1 : COUNT_OF(scopes)); i++) {
        repair.scope = scopes[i];
        if (!has_line && !(repair.scope & SAME_SOURCES) &&
            !(repair.scope & SAME_CONSTANTS && repair.constants))
            continue;
        for (repair.rule = 0; repair.rule < RULE_COUNT; repair.rule++)
            if (try_repair(self, &repair, lead).help == MENDS_ALL_INPUTS)
                return;
    }
}

// Whether the best finding so far makes the repair not worth a run.
static bool is_outdone(const Inquiry *self, const Repair *repair) {
    if (!inquiry_is_settled(self))
        return false;
    const RepairFinding *best = self->findings.items;
    Belief most = belief_at_most(repair->kind);
    if (most >= best->belief && (most >= FIRST_WEAK_BELIEF ||
                                 history_are_alike(self->history, repair->slot, best->repair.slot)))
        return true;
    return best->belief < FIRST_WEAK_BELIEF && !self->history->has_lines &&
           (repair->kind == REPAIR_ORDER || repair->slot == best->repair.slot);
}

static void try_and_spread(Inquiry *self, const Repair *repair, const Lead *lead) {
    if (is_outdone(self, repair))
        return;
    Benefit benefit = try_repair(self, repair, lead);
    if (benefit.helps_peers && benefit.help < MENDS_ALL_INPUTS)
        try_spread(self, *repair, lead);
}

static void try_guesses(Inquiry *self, Repairs repairs, const Lead *lead, uint64_t max_work) {
    // Orders and other repairs each have their share, so that neither crowds the other out.
    uint32_t tried[2] = {0}, most = MAX_GUESSES;
    bool is_winding_up = false;
    for (size_t i = 0; i < repairs.count && work_done(self) < max_work; i++) {
        const Repair *repair = &repairs.items[i];
        uint32_t *own = &tried[repair->kind == REPAIR_ORDER];
        if (is_outdone(self, repair) || ++*own > most)
            continue;
        try_and_spread(self, repair, lead);
        if (is_winding_up || !inquiry_is_settled(self))
            continue;
        is_winding_up = true;
        // With lines, which of two equal repairs is told matters more.
        if (self->history->has_lines)
            max_work = work_done(self) + further_work(self, RUNS_AFTER_SUCCESS);
        else
            most = tried[0] + GUESSES_AFTER_SUCCESS;
    }
    ARRAY_FREE(repairs);
}

void inquiry_try_guesses(Inquiry *self, const Lead *lead, uint64_t max_work) {
    enum { QUICK_SHARE = 4 }; // one part in so many
    uint64_t done = MIN(work_done(self), max_work);
    try_guesses(self, guess_repairs(self->history, lead, GUESS_QUICKLY), lead,
                done + (max_work - done) / QUICK_SHARE);
    if (!inquiry_is_settled(self) || self->findings.items[0].belief >= FIRST_WEAK_BELIEF)
        try_guesses(self, guess_repairs(self->history, lead, GUESS_THOROUGHLY), lead, max_work);
}

void inquiry_try_probes(Inquiry *self, const Lead *lead, uint64_t max_work) {
    Repairs repairs = probe_repairs(&self->experiments.spreader, lead);
    for (size_t i = 0; i < repairs.count && work_done(self) < max_work; i++) {
        try_and_spread(self, &repairs.items[i], lead);
        if (inquiry_is_settled(self))
            max_work = MIN(max_work, work_done(self) + further_work(self, RUNS_AFTER_SUCCESS));
    }
    ARRAY_FREE(repairs);
}

void inquiry_try_neighbours(Inquiry *self, const Lead *lead) {
    enum { MAX_MOVES = 2 }; // of the best finding to another line
    uint32_t last = NO_SLOT;
    for (unsigned move = 0; move < MAX_MOVES && self->findings.count; move++) {
        Repair best = self->findings.items[0].repair;
        if (last != NO_SLOT && history_are_alike(self->history, last, best.slot))
            return;
        last = best.slot;
        Repairs repairs = probe_neighbours(&self->experiments.spreader, lead, &best);
        uint64_t start = work_done(self);
        for (size_t i = 0;
             i < repairs.count && work_done(self) - start < further_work(self, RUNS_FOR_NEIGHBOURS);
             i++)
            try_and_spread(self, &repairs.items[i], lead);
        ARRAY_FREE(repairs);
    }
}
