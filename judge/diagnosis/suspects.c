// Suspects are ranked by evidence. First comes the builder's own order, if the kernel is right in
// it. Then, for a few wrong words, each small change that might help is made in the whole program
// and run. One that mends the kernel comes before what can only be observed of the run, and that
// before the slots that are merely near the trouble. tests/judge/diagnosis measures how well this
// does.
#include "judge/diagnosis/suspects.h"

#include "judge/diagnosis/findings.h"
#include "judge/diagnosis/misorder.h"
#include "judge/diagnosis/observation.h"
#include "judge/diagnosis/oddity.h"

enum {
    MAX_LEADS = 4,
    MAX_FINDINGS = 3,
    MAX_WORK = 150000000, // of all experiments together: about half a second
    RUNS_WITHOUT_LINES = 500,
};

typedef struct {
    Diagnosis *diagnosis;
    const History *history;
    Lead leads[MAX_LEADS];
    size_t lead_count;
    Text clue; // for the next suspect
} Lister;

// Last for a word that is no walker's value.
static ValueId trouble_time(const Diagnosis *diagnosis, uint32_t address) {
    if (!diagnosis->reached || address < shape_layout(diagnosis->workload->shape).values)
        return NO_VALUE;
    return diagnosis->troubled[diagnosis_walker_at(diagnosis, address)];
}

// The wrong word whose trouble began first, among those a vector away from the chosen ones. Later
// trouble often follows from it.
static uint32_t next_address(const Diagnosis *diagnosis, const Lead *chosen, size_t count) {
    uint32_t best = NO_ADDRESS;
    ARRAY_EACH (const uint32_t, address, diagnosis->wrong) {
        bool is_apart = true;
        for (size_t i = 0; i < count; i++)
            is_apart &= diagnosis->wrong.count > 2 * VLEN
                            ? *address - chosen[i].address + VLEN - 1 > 2 * (VLEN - 1)
                            : *address != chosen[i].address;
        if (is_apart && (best == NO_ADDRESS ||
                         trouble_time(diagnosis, *address) < trouble_time(diagnosis, best)))
            best = *address;
    }
    return best;
}

static bool is_listed(const Lister *self, uint32_t slot) {
    ARRAY_EACH (const Suspect, listed, self->diagnosis->suspects)
        if (history_are_alike(self->history, listed->slot, slot))
            return true;
    return false;
}

// Takes the clue. Another slot of a listed line adds nothing.
static void list_suspect(Lister *self, Suspect suspect, bool is_order) {
    const Program *program = self->history->program;
    if (self->diagnosis->suspects.count < MAX_SUSPECTS && !is_listed(self, suspect.slot)) {
        if (self->clue.length)
            suspect.clue = memory_copy(self->clue.chars, self->clue.length + 1, 1);
        // An order may be the helper's own doing.
        suspect.origin = op_sets_constant(program->slots.items[suspect.slot].op) && !is_order
                             ? history_asker(self->history, suspect.slot, &(uint32_t){0})
                             : program_origin(program, suspect.slot);
        ARRAY_PUSH(self->diagnosis->suspects, suspect);
    }
    text_truncate(&self->clue, 0);
}

// `is_order` says that the clue is about when the slot runs.
static void list_tried(Lister *self, EventId id, Benefit benefit, bool is_order) {
    const Recording *recording = self->history->recording, *own = &self->diagnosis->recording;
    const Event *event = &self->history->events[id];
    bool is_own = id < own->events.count && own->first_cycle == recording->first_cycle;
    list_suspect(self,
                 (Suspect){event->slot, event->pc, recording->first_cycle + event->cycle,
                           is_own ? id : NO_EVENT, .slots = benefit.slots,
                           .mends = benefit.help >= MENDS_THIS_INPUT},
                 is_order);
}

static void list_event(Lister *self, EventId id) {
    if (id != NO_EVENT)
        list_tried(self, id, (Benefit){0}, false);
}

// An operand that holds the wrong word may have been computed wrongly.
static void list_makers(Lister *self, ValueId value) {
    enum { MAX_MAKERS = 2 };
    for (unsigned i = 0; i < MAX_MAKERS && value != NO_VALUE; i++) {
        list_event(self, self->history->values[value].producer);
        value = history_latest_cause(self->history, value);
    }
}

static void list_findings(Lister *self, const Inquiry *inquiry) {
    const History *history = self->history;
    const RepairFinding *best = inquiry->findings.items;
    size_t most = self->diagnosis->suspects.count + MAX_FINDINGS;
    ARRAY_EACH (const RepairFinding, finding, inquiry->findings) {
        const Repair *repair = &finding->repair;
        // Beside the best, a lesser finding or a partial one of another kind is mostly chance.
        if (self->diagnosis->suspects.count >= most || finding->benefit.help != best->benefit.help)
            break;
        if (best->benefit.help < MENDS_ALL_INPUTS && repair->kind != best->repair.kind)
            continue;
        // The same constant, further back, needs no second explanation.
        if (finding == best || repair->kind != REPAIR_CONSTANT ||
            best->repair.kind != REPAIR_CONSTANT || repair->number != best->repair.number)
            repair_format(&self->clue, history, repair, finding->benefit);
        EventId partner = repair->kind == REPAIR_ORDER ? repair_partner(history, repair) : NO_EVENT;
        bool blames_partner = partner != NO_EVENT && repair_is_overwrite(history, repair);
        list_tried(self, blames_partner ? partner : repair->event,
                   self->clue.length ? finding->benefit : (Benefit){0}, partner != NO_EVENT);
        list_event(self, blames_partner ? repair->event : partner);
    }
    if (best && best->repair.kind == REPAIR_CONSTANT)
        list_makers(self, best->repair.read);
    // Of two slots that write one word, either may have meant another.
    if (best && best->repair.kind == REPAIR_DESTINATION) {
        ValueId later = history->later[history->events[best->repair.event].first_write];
        list_event(self, later == NO_VALUE ? NO_EVENT : history->values[later].producer);
    }
    // If another word would do as the operand, the slot that wrote it may have chosen wrongly.
    if (best && best->repair.kind == REPAIR_OPERAND && best->repair.wanted != NO_VALUE)
        list_event(self, history->values[best->repair.wanted].producer);
}

// A second lead counts once the first has given its nearest.
static void list_nearest(Lister *self, size_t ranks) {
    enum { FROM_FIRST_LEAD = 4 };
    for (size_t rank = 0; rank < ranks; rank++) {
        for (size_t i = 0; i < self->lead_count; i++) {
            size_t at = rank - (i ? FROM_FIRST_LEAD : 0);
            if (at >= self->leads[i].suspects.count)
                continue;
            ValueId value = self->leads[i].suspects.items[at];
            if (!self->diagnosis->suspects.count)
                observe_departure(&self->clue, self->history, &self->leads[i], value);
            list_event(self, self->history->values[value].producer);
        }
    }
}

static bool add_lead(Lister *self) {
    uint32_t address = next_address(self->history->diagnosis, self->leads, self->lead_count);
    if (self->lead_count == MAX_LEADS || (self->lead_count && address == NO_ADDRESS))
        return false;
    self->leads[self->lead_count++] = lead_follow(self->history, address);
    return true;
}

static void list_missed_dependency(Lister *self, MissedDependency missed) {
    missed_dependency_format(&self->clue, self->history, &missed);
    missed.benefit.slots = missed.reads;
    list_tried(self, missed.order.event, missed.benefit, true);
    list_event(self, repair_partner(self->history, &missed.order));
}

// Each search may use a part of the work that is left. Without lines there is less worth trying.
static uint64_t share_of_work(const Inquiry *inquiry, unsigned parts) {
    const History *history = inquiry->history;
    uint64_t done = experiments_work(&inquiry->experiments), most = MAX_WORK;
    if (!history->has_lines && !history->has_jumps)
        most = MIN(most, RUNS_WITHOUT_LINES * 2 * history->recording->events.count);
    return done + (most - MIN(done, most)) / parts;
}

static void try_repairs(Lister *self, Inquiry *inquiry) {
    inquiry_try_guesses(inquiry, self->leads, share_of_work(inquiry, 3));
    if (!inquiry_is_settled(inquiry) && add_lead(self))
        inquiry_try_guesses(inquiry, self->leads + 1, share_of_work(inquiry, 4));
    if (!inquiry_is_settled(inquiry))
        inquiry_try_probes(inquiry, self->leads, share_of_work(inquiry, 1));
    if (self->history->has_lines)
        inquiry_try_neighbours(inquiry, self->leads);
    while (inquiry_best(inquiry) < HELPS_ALL && add_lead(self))
        inquiry_try_guesses(inquiry, &self->leads[self->lead_count - 1], share_of_work(inquiry, 2));
}

// A finding that is about the same word, or about its writer, says more.
static void list_foreign_word(Lister *self, const Inquiry *inquiry) {
    const History *history = self->history;
    EventId id = observe_foreign_word(&self->clue, history, self->leads);
    const Repair *best =
        inquiry_is_convincing(inquiry, self->leads) ? &inquiry->findings.items[0].repair : NULL;
    if (id != NO_EVENT && best &&
        (best->kind == REPAIR_ORDER || best->kind == REPAIR_DESTINATION ||
         (best->kind == REPAIR_OPERAND &&
          history_are_alike(history, best->slot, history->events[id].slot))))
        text_truncate(&self->clue, 0);
    else
        list_event(self, id);
}

static void list_by_evidence(Lister *self, Inquiry *inquiry) {
    MissedDependency missed;
    bool is_missed = missed_dependency_find(&missed, &inquiry->experiments, self->leads);
    if (!is_missed || missed.benefit.help < MENDS_THIS_INPUT)
        try_repairs(self, inquiry);
    if (is_missed && inquiry_best(inquiry) < MENDS_ALL_INPUTS) {
        list_missed_dependency(self, missed);
        return;
    }
    if (inquiry_best(inquiry) < MENDS_ALL_INPUTS)
        list_event(self, observe_gap(&self->clue, self->history, self->leads));
    if (inquiry_best(inquiry) < MENDS_THIS_INPUT && !self->diagnosis->suspects.count)
        list_foreign_word(self, inquiry);
    if (!self->diagnosis->suspects.count && !inquiry_is_convincing(inquiry, self->leads))
        list_event(self, observe(&self->clue, self->history, self->leads));
    list_findings(self, inquiry);
    if (inquiry_best(inquiry) < MENDS_ALL_INPUTS)
        list_nearest(self, 2 * MAX_SUSPECTS);
    // A change to many slots that mends the kernel leaves no doubt.
    else if (inquiry->findings.items[0].benefit.slots == 1)
        list_nearest(self, 2);
}

// Where the fault is all that is wrong.
static void list_fault(Lister *self) {
    const Diagnosis *evidence = self->history->diagnosis;
    const Fault *fault = &self->diagnosis->recording.run.fault;
    if (!evidence->expected || fault->slot == NOWHERE)
        return;
    text_add(&self->clue, evidence == self->diagnosis
                              ? fault->message
                              : "the result is right if this slot is let pass, so it is not needed "
                                "here, or its address should be wrapped first");
    list_suspect(self, (Suspect){(uint32_t)fault->slot, fault->pc, fault->cycle, .event = NO_EVENT},
                 false);
}

void suspects_find(Diagnosis *diagnosis, const Diagnosis *evidence) {
    if (diagnosis->wrong.count)
        diagnosis->symptom = next_address(diagnosis, NULL, 0);
    if (evidence->recording.truncated)
        return;
    History history = history_make(evidence);
    Lister self = {diagnosis, &history, .lead_count = 0};
    add_lead(&self);
    if (evidence->wrong.count) {
        Inquiry inquiry;
        inquiry_start(&inquiry, &history);
        list_by_evidence(&self, &inquiry);
        inquiry_free(&inquiry);
    } else {
        list_fault(&self);
        list_nearest(&self, 2 * MAX_SUSPECTS);
    }
    while (self.lead_count)
        lead_free(&self.leads[--self.lead_count]);
    text_free(&self.clue);
    history_free(&history);
}
