#include "judge/diagnosis/findings.h"

#include "judge/diagnosis/guess.h"

enum {
    MAX_RUNS_PER_LEAD = 60,
    MAX_RUNS_FOR_FAULT = 300, // which is the only lead, and whose replays tell less
    RUNS_AFTER_SUCCESS = 6,   // for another repair that does as well
};

// With lines, the slot that uses a wrong constant is on the line that asked for it. Without, the
// slot that makes it says more.
static uint32_t distance_from_user(const Inquiry *self, const Suspect *suspect) {
    const Program *program = self->diagnosis->recording.program;
    Op op = program->slots.items[suspect->repair.slot].op;
    uint32_t depth = op == OP_CONST ? 0 : op == OP_VBROADCAST || op == OP_ADD_IMM ? 1 : 2;
    return program_origin(program, suspect->repair.slot).line ? 2 - depth : depth;
}

// A value that nothing reads, or a read in the cycle of the write, is seldom there by chance.
static bool has_marks_of_order(const Recording *recording, const Repair *repair) {
    const Event *events = recording->events.items;
    return recording->values.items[repair->wanted].last_read == NEVER ||
           events[repair_partner(recording, repair)].cycle == events[repair->event].cycle;
}

static bool is_better(const Inquiry *self, const Suspect *a, const Suspect *b) {
    if (a->benefit.help != b->benefit.help)
        return a->benefit.help > b->benefit.help;
    bool is_order = a->repair.kind == REPAIR_ORDER;
    if (is_order != (b->repair.kind == REPAIR_ORDER))
        return is_order;

    // A cause comes before its effects.
    if (is_order)
        return a->repair.event < b->repair.event;
    uint32_t gain = a->benefit.walkers + a->benefit.words,
             other = b->benefit.walkers + b->benefit.words;
    if (a->benefit.help < MENDS_THIS_INPUT && gain != other)
        return gain > other;
    const Program *program = self->diagnosis->recording.program;
    if (!program_origin(program, a->repair.slot).line && a->benefit.slots != b->benefit.slots)
        return a->benefit.slots < b->benefit.slots;
    if (a->repair.kind == REPAIR_CONSTANT && b->repair.kind == REPAIR_CONSTANT)
        return distance_from_user(self, a) < distance_from_user(self, b);
    return a->repair.kind < b->repair.kind;
}

static bool have_one_cause(const Recording *recording, const Repair *a, const Repair *b) {
    Repair wide = *a;
    wide.scope = SCOPE_LINE;
    const Event *events = recording->events.items;
    return a->event != b->event && a->index == b->index &&
           repair_covers(&wide, recording->program, b->slot) &&
           events[repair_partner(recording, a)].op == events[repair_partner(recording, b)].op;
}

// An order that helps one walker may do so by chance: any flag is right half the time. It counts if
// it bears the marks of a missed dependency, or if the same one helps another walker elsewhere.
static bool is_believed_order(Inquiry *self, const Suspect *suspect, const Lead *lead) {
    enum { NEAR_SUSPECTS = 16, MAX_FLAG = 1 };
    const Recording *recording = &self->diagnosis->recording;
    const Repair *repair = &suspect->repair;
    const Value *wanted = &recording->values.items[repair->wanted];
    bool is_near = false;
    for (size_t i = 0; i < MIN(lead->suspects.count, NEAR_SUSPECTS); i++)
        is_near |= recording->values.items[lead->suspects.items[i]].producer == repair->event;

    bool is_next = self->history.later[repair->read] == repair->wanted ||
                   self->history.earlier[repair->read] == repair->wanted;
    bool is_believed =
        (is_near && has_marks_of_order(recording, repair)) ||
        (is_next && wanted->word > MAX_FLAG && suspect->benefit.help == MENDS_THIS_INPUT) ||
        (suspect->benefit.walkers > 1 && suspect->benefit.help >= HELPS_ALL);
    ARRAY_EACH (const Repair, earlier, self->doubted)
        is_believed |= have_one_cause(recording, earlier, repair);
    if (!is_believed)
        ARRAY_PUSH(self->doubted, *repair);
    return is_believed;
}

// Among thousands of changes, some suit a walker or two by chance.
static bool is_evidence(Inquiry *self, const Suspect *suspect, const Lead *lead) {
    const Benefit *benefit = &suspect->benefit;
    // A number can be fitted to any one walker, and past a fault all the others go further too.
    bool may_be_fitted = lead->address == NO_ADDRESS && suspect->repair.kind == REPAIR_CONSTANT &&
                         benefit->slots == 1 && suspect->repair.read != NO_VALUE;
    if (benefit->help <
        (suspect->repair.must_mend || may_be_fitted ? MENDS_THIS_INPUT : HELPS_SOME))
        return false;
    if (suspect->repair.kind == REPAIR_ORDER)
        return is_believed_order(self, suspect, lead);
    return benefit->help == MENDS_ALL_INPUTS ||
           (benefit->help >= HELPS_ALL && MAX(benefit->walkers, benefit->words) > 2);
}

static void note_finding(Inquiry *self, Suspect suspect, const Lead *lead) {
    if (!is_evidence(self, &suspect, lead))
        return;
    ARRAY_PUSH(self->findings, suspect);
    Suspect *findings = self->findings.items;
    size_t at = self->findings.count - 1;
    for (; at && is_better(self, &suspect, &findings[at - 1]); at--)
        findings[at] = findings[at - 1];
    findings[at] = suspect;
}

Help findings_best(const Inquiry *self) {
    return self->findings.count ? self->findings.items[0].benefit.help : HELPS_NOT;
}

// On its own slot, and where many walkers are wrong, on all that are like it. Returns the runs.
static uint32_t try_repair(Inquiry *self, Repair repair, const Lead *lead) {
    const Program *program = self->diagnosis->recording.program;
    bool may_spread = repair.kind != REPAIR_ORDER &&
                      (self->diagnosis->wrong.count > 1 || lead->address == NO_ADDRESS);
    // A constant belongs to the slots that share it.
    Scope widest = !may_spread ? SCOPE_SLOT
                   : repair.kind == REPAIR_CONSTANT || !program_origin(program, repair.slot).line
                       ? SCOPE_ALIKE
                       : SCOPE_LINE;
    if (repair.kind == REPAIR_CONSTANT)
        repair.constants = (uint8_t)(1U << repair.index);
    uint32_t runs = 0;
    for (uint32_t slots = 0; repair.scope <= widest; repair.scope++) {
        uint32_t count = experiments_count_slots(&self->experiments, &repair);
        if (count == slots)
            continue;
        slots = count;
        Suspect suspect = {repair, experiments_try(&self->experiments, &repair, lead)};
        runs++;
        note_finding(self, suspect, lead);
        if (suspect.benefit.help >= MENDS_THIS_INPUT ||
            (suspect.benefit.help < HELPS_ALL && repair.event != NO_EVENT))
            break;
    }
    return runs;
}

// Whether the best finding so far makes the repair not worth a run.
static bool is_outdone(const Inquiry *self, const Repair *repair) {
    if (!self->findings.count)
        return false;
    const Suspect *best = self->findings.items;
    if (best->benefit.help == MENDS_ALL_INPUTS)
        return repair->kind == REPAIR_ORDER || repair->slot == best->repair.slot;
    return best->benefit.help >= HELPS_ALL && best->repair.kind == REPAIR_ORDER &&
           repair->kind == REPAIR_ORDER && repair->event >= best->repair.event;
}

void findings_add(Inquiry *self, const Lead *lead, uint64_t max_steps) {
    Repairs repairs = guess_repairs(&self->history, lead);
    // Orders and other repairs each have their share, so that neither crowds the other out.
    uint32_t runs[2] = {0},
             max_runs = lead->address == NO_ADDRESS ? MAX_RUNS_FOR_FAULT : MAX_RUNS_PER_LEAD;
    for (size_t i = 0; i < repairs.count && self->experiments.steps < max_steps; i++) {
        uint32_t *own_runs = &runs[repairs.items[i].kind == REPAIR_ORDER];
        if (*own_runs >= max_runs || is_outdone(self, &repairs.items[i]))
            continue;
        bool was_mended = findings_best(self) == MENDS_ALL_INPUTS;
        *own_runs += try_repair(self, repairs.items[i], lead);
        if (!was_mended && findings_best(self) == MENDS_ALL_INPUTS)
            max_runs = *own_runs + RUNS_AFTER_SUCCESS;
    }
    ARRAY_FREE(repairs);
}
