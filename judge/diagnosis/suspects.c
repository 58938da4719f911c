// Suspects are ranked by experiment. For a few wrong words, each small change that would set that
// word's lane right is made in the whole program, and run. A change that mends the kernel comes
// first, then one that helps every walker that it touches. The rest of the list is the slots
// nearest to where the trouble began. tests/judge/diagnosis/mutation.c measures how well this does.
#include "judge/diagnosis/suspects.h"

#include "judge/diagnosis/experiment.h"
#include "judge/diagnosis/guess.h"

enum {
    MAX_LEADS = 5,
    MAX_FINDINGS = 3,
    EXPERIMENT_STEPS = 12000000, // of all runs together: about half a second
    MAX_RUNS_PER_LEAD = 60,
    RUNS_AFTER_SUCCESS = 6, // for another repair that does as well
};

typedef struct {
    Diagnosis *diagnosis;
    History history;
    Experiments experiments;
    ARRAY(Suspect) findings; // the best first
    ARRAY(Repair) doubted;   // orders that helped, perhaps by chance
} Inquiry;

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

    bool is_believed = (is_near && has_marks_of_order(recording, repair)) ||
                       (wanted->word > MAX_FLAG && suspect->benefit.help == MENDS_THIS_INPUT) ||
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
    if (benefit->help < (suspect->repair.must_mend ? MENDS_THIS_INPUT : HELPS_SOME))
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

static Help best_help(const Inquiry *self) {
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

static void test_lead(Inquiry *self, const Lead *lead, uint64_t max_steps) {
    Repairs repairs = guess_repairs(&self->history, lead);
    // Orders and other repairs each have their share, so that neither crowds the other out.
    uint32_t runs[2] = {0}, max_runs = MAX_RUNS_PER_LEAD;
    for (size_t i = 0; i < repairs.count && self->experiments.steps < max_steps; i++) {
        uint32_t *own_runs = &runs[repairs.items[i].kind == REPAIR_ORDER];
        if (*own_runs >= max_runs || is_outdone(self, &repairs.items[i]))
            continue;
        bool was_mended = best_help(self) == MENDS_ALL_INPUTS;
        *own_runs += try_repair(self, repairs.items[i], lead);
        if (!was_mended && best_help(self) == MENDS_ALL_INPUTS)
            max_runs = *own_runs + RUNS_AFTER_SUCCESS;
    }
    ARRAY_FREE(repairs);
}

// When its walker left the reference, as a value's number; last for any other word.
static ValueId trouble_time(const Diagnosis *diagnosis, uint32_t address) {
    if (!diagnosis->reached || address < shape_layout(diagnosis->workload->shape).values)
        return NO_VALUE;
    ValueId reached = diagnosis->reached[diagnosis_walker_at(diagnosis, address)];
    return reached == NO_VALUE ? 0 : reached;
}

// The wrong word whose trouble began first, among those a vector away from the chosen ones. Later
// trouble often follows from it.
static uint32_t next_address(const Diagnosis *diagnosis, const Lead *chosen, size_t count) {
    uint32_t best = NO_ADDRESS;
    ARRAY_EACH (const uint32_t, address, diagnosis->wrong) {
        bool is_apart = true;
        for (size_t i = 0; i < count; i++)
            is_apart &= diagnosis->wrong.count > VLEN
                            ? *address - chosen[i].address + VLEN - 1 > 2 * (VLEN - 1)
                            : *address != chosen[i].address;
        if (is_apart && (best == NO_ADDRESS ||
                         trouble_time(diagnosis, *address) < trouble_time(diagnosis, best)))
            best = *address;
    }
    return best;
}

// A slot that shares its cause with a listed one adds nothing, and nor does another of its line.
static void list(Diagnosis *diagnosis, Suspect suspect) {
    const Program *program = diagnosis->recording.program;
    ARRAY_EACH (const Suspect, listed, diagnosis->suspects) {
        Repair wide = listed->repair;
        wide.scope = program_origin(program, wide.slot).line ? SCOPE_LINE : wide.scope;
        if (repair_covers(&wide, program, suspect.repair.slot))
            return;
    }
    if (diagnosis->suspects.count < MAX_SUSPECTS)
        ARRAY_PUSH(diagnosis->suspects, suspect);
}

static Suspect untried(const Recording *recording, EventId id, RepairKind kind) {
    const Event *event = &recording->events.items[id];
    return (Suspect){.repair = {kind, SCOPE_SLOT, event->slot, event->pc, .event = id}};
}

static void list_event(Diagnosis *diagnosis, EventId id) {
    list(diagnosis, untried(&diagnosis->recording, id, REPAIR_NONE));
}

// An operand that holds the wrong word may have been computed wrongly.
static void list_makers(Diagnosis *diagnosis, ValueId value) {
    enum { MAX_MAKERS = 2 };
    const Recording *recording = &diagnosis->recording;
    for (unsigned i = 0; i < MAX_MAKERS && value != NO_VALUE; i++) {
        if (recording->values.items[value].producer != NO_EVENT)
            list_event(diagnosis, recording->values.items[value].producer);
        Inputs causes = value_causes(recording, value);
        value = causes.count ? causes.items[0] : NO_VALUE;
        for (uint32_t at = 1; at < causes.count; at++)
            value = MAX(value, causes.items[at]);
    }
}

// The slot that filled a lane beside the stale one, if single slots of one kind filled all the
// others since. Otherwise NO_EVENT.
static EventId neighbour_of_gap(const Recording *recording, const ValueId lanes[VLEN],
                                uint32_t gap) {
    const Value *values = recording->values.items;
    EventId stale = values[lanes[gap]].producer,
            neighbour = values[lanes[gap ? gap - 1 : 1]].producer;
    for (uint32_t lane = 0; lane < VLEN; lane++) {
        EventId maker = values[lanes[lane]].producer;
        if (lane != gap &&
            (maker == NO_EVENT || neighbour == NO_EVENT || (stale != NO_EVENT && maker <= stale) ||
             recording->events.items[maker].write_count != 1 ||
             recording->events.items[maker].op != recording->events.items[neighbour].op))
            return NO_EVENT;
    }
    bool is_alike = stale != NO_EVENT &&
                    recording->events.items[stale].op == recording->events.items[neighbour].op;
    return is_alike ? NO_EVENT : neighbour;
}

// A slot that is missing cannot be repaired, but it leaves a gap.
static void list_missing_lane(Diagnosis *diagnosis, const Lead *lead) {
    enum { NEAREST = 6 };
    const Recording *recording = &diagnosis->recording;
    for (size_t i = 0; i < MIN(lead->suspects.count, NEAREST); i++) {
        ValueId value = lead->suspects.items[i];
        const Event *event = &recording->events.items[recording->values.items[value].producer];
        uint32_t lane = value - event->first_write;
        for (uint32_t at = 0; event_engine(event) == ENGINE_VALU && at + VLEN <= event->read_count;
             at += VLEN) {
            const ValueId *lanes = event_reads(recording, event) + at;
            EventId neighbour = neighbour_of_gap(recording, lanes, lane);
            if (neighbour != NO_EVENT) {
                Suspect suspect = untried(recording, neighbour, REPAIR_MISSING);
                suspect.repair.read = lanes[lane];
                list(diagnosis, suspect);
                return;
            }
        }
    }
}

static void list_suspects(Inquiry *self, const Lead *leads, size_t lead_count) {
    Diagnosis *diagnosis = self->diagnosis;
    const Recording *recording = &diagnosis->recording;
    bool is_mended = best_help(self) == MENDS_ALL_INPUTS;
    ARRAY_EACH (const Suspect, finding, self->findings) {
        // Beside the best, a lesser finding or a partial one of another kind is mostly chance.
        const Suspect *best = self->findings.items;
        if (diagnosis->suspects.count >= MAX_FINDINGS ||
            finding->benefit.help != best->benefit.help)
            break;
        if (!is_mended && finding->repair.kind != best->repair.kind)
            continue;
        // The same constant, further back, needs no second explanation.
        if (finding != best && best->repair.kind == REPAIR_CONSTANT &&
            finding->repair.kind == REPAIR_CONSTANT &&
            finding->repair.number == best->repair.number)
            list_event(diagnosis, finding->repair.event);
        else
            list(diagnosis, *finding);

        if (finding->repair.kind == REPAIR_ORDER)
            list_event(diagnosis, repair_partner(recording, &finding->repair));
    }
    // A change to many slots that mends the kernel leaves no doubt.
    if (is_mended && self->findings.items[0].benefit.slots > 1)
        return;
    if (self->findings.count && self->findings.items[0].repair.kind == REPAIR_CONSTANT)
        list_makers(diagnosis, self->findings.items[0].repair.read);
    if (!self->findings.count)
        list_missing_lane(diagnosis, leads);
    // A second lead counts once the first has given its nearest.
    enum { FROM_FIRST_LEAD = 4 };
    for (size_t rank = 0; rank < (is_mended ? FROM_FIRST_LEAD / 2 : 2 * MAX_SUSPECTS); rank++) {
        for (size_t i = 0; i < lead_count; i++) {
            size_t at = rank - (i ? FROM_FIRST_LEAD : 0);
            if (at < leads[i].suspects.count)
                list_event(diagnosis,
                           recording->values.items[leads[i].suspects.items[at]].producer);
        }
    }
}

void suspects_find(Diagnosis *diagnosis) {
    const Recording *recording = &diagnosis->recording;
    if (diagnosis->wrong.count)
        diagnosis->symptom = next_address(diagnosis, NULL, 0);
    if (recording->truncated ||
        (!diagnosis->wrong.count && diagnosis_offender(diagnosis) == NO_VALUE))
        return;
    Inquiry self = {diagnosis, .history = history_make(diagnosis)};
    bool can_test = diagnosis->expected && !recording->first_cycle;
    if (can_test)
        self.experiments = experiments_make(&self.history);
    Lead leads[MAX_LEADS];
    size_t count = 0;
    do {
        uint32_t address = next_address(diagnosis, leads, count);
        if (count && address == NO_ADDRESS)
            break;
        leads[count] = lead_follow(&self.history, address);
        if (can_test)
            test_lead(&self, &leads[count], (EXPERIMENT_STEPS + self.experiments.steps) / 2);
    } while (++count < MAX_LEADS && best_help(&self) < MENDS_ALL_INPUTS &&
             (count < 2 || best_help(&self) < HELPS_ALL));
    list_suspects(&self, leads, count);
    while (count--)
        lead_free(&leads[count]);
    ARRAY_FREE(self.findings);
    ARRAY_FREE(self.doubted);
    experiments_free(&self.experiments);
    history_free(&self.history);
}
