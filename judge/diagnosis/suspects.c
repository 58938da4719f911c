// Suspects are ranked by experiment. For a few wrong words, each small change that would set that
// word's lane right is made in the whole program, and run. A change that mends the kernel comes
// first, then one that helps every walker that it touches. The rest of the list is the slots
// nearest to where the trouble began. tests/judge/diagnosis/mutation.c measures how well this does.
#include "judge/diagnosis/suspects.h"

#include "judge/diagnosis/findings.h"

enum {
    MAX_LEADS = 5,
    MAX_FINDINGS = 3,
    EXPERIMENT_STEPS = 12000000, // of all runs together: about half a second
};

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

// If another word would do as the operand, the slot that wrote it may have chosen the wrong place.
static void list_other_maker(Diagnosis *diagnosis, const Repair *repair) {
    const Recording *recording = &diagnosis->recording;
    if (repair->event == NO_EVENT)
        return;
    for (ValueId id = recording->events.items[repair->event].first_write; id--;) {
        const Value *value = &recording->values.items[id];
        if (value->in_memory || value->address != repair->number)
            continue;
        if (value->producer != NO_EVENT)
            list_event(diagnosis, value->producer);
        return;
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
    bool is_mended = findings_best(self) == MENDS_ALL_INPUTS;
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
    if (self->findings.count && self->findings.items[0].repair.kind == REPAIR_OPERAND)
        list_other_maker(diagnosis, &self->findings.items[0].repair);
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
            findings_add(&self, &leads[count], (EXPERIMENT_STEPS + self.experiments.steps) / 2);
    } while (++count < MAX_LEADS && findings_best(&self) < MENDS_ALL_INPUTS &&
             (count < 2 || findings_best(&self) < HELPS_ALL));
    list_suspects(&self, leads, count);
    while (count--)
        lead_free(&leads[count]);
    ARRAY_FREE(self.findings);
    ARRAY_FREE(self.doubted);
    experiments_free(&self.experiments);
    history_free(&self.history);
}
