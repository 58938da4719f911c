#include "judge/diagnosis/screen.h"

enum {
    WITNESSES = 12,     // more than one vector has
    MAX_WITNESSES = 24, // with those that go wrong at the same time as the last
    WATCHED_STEPS = 2 * STEPS_PER_ROUND,
};

// When an event comes in the rerun.
static uint64_t time_of(const Screen *self, EventId id) {
    return self->sequence ? sequence_cycle(self->sequence, self->history, id)
                          : self->history->events[id].cycle;
}

static bool is_peer(const Screen *self, uint32_t walker) {
    return self->before[walker] == self->before[self->lead->walker] &&
           self->before[walker] != self->history->walks.steps;
}

// UINT64_MAX for a walker that is no peer.
static uint64_t time_of_trouble(const Screen *self, uint32_t walker) {
    const History *history = self->history;
    ValueId first = history->diagnosis->troubled[walker];
    if (!is_peer(self, walker))
        return UINT64_MAX;
    if (first == history->recording->values.count)
        return history->recording->events.count + history->recording->cycles; // after all else
    return history_maker(history, first) ? time_of(self, history->values[first].producer) : 0;
}

// Where the walker leaves no trail to go by. A repair that makes a loop endless is common, and must
// not be followed for long.
static uint64_t deadline_in_loop(const Screen *self) {
    const History *history = self->history;
    const Lead *lead = self->lead;
    uint64_t setup = self->rerun->program->bundles.count,
             cycles =
                 self->sequence ? history->recording->events.count : history->recording->cycles;
    if (!lead->steps && !self->before[0] && self->before[history->walks.walkers - 1])
        return UINT64_MAX; // it counts down
    if (!lead->steps)
        return setup + (uint64_t)WORK_PER_ROUND * history->walks.rounds * (lead->walker + 1);
    if (lead->steps == history->walks.steps)
        return setup + 2 * cycles;
    uint64_t round = cycles / MAX(lead->steps / STEPS_PER_ROUND, 1);
    EventId last = history->values[history->diagnosis->reached[lead->walker]].producer;
    return setup + 2 * (time_of(self, last) + round);
}

static uint64_t find_deadline(const Screen *self) {
    bool has_jumps = self->history->has_jumps;
    // In a loop, a repair may move the event.
    if (self->lead->deadline != NO_EVENT)
        return (1 + has_jumps) * time_of(self, self->lead->deadline);
    return has_jumps ? deadline_in_loop(self) : UINT64_MAX;
}

// Returns when the last of them went wrong.
static uint64_t choose_witnesses(Screen *self) {
    uint64_t soonest[WITNESSES], last = 0;
    uint32_t walkers = self->history->walks.walkers;
    memset(soonest, 0xFF, sizeof soonest);
    for (uint32_t walker = 0; walker < walkers; walker++) {
        uint64_t time = time_of_trouble(self, walker);
        for (size_t i = 0; i < WITNESSES; i++) {
            uint64_t later = MAX(time, soonest[i]);
            soonest[i] = MIN(time, soonest[i]);
            time = later;
        }
    }
    for (size_t i = 0; i < WITNESSES && soonest[i] != UINT64_MAX; i++)
        last = soonest[i];
    self->has_enough = soonest[WITNESSES - 1] != UINT64_MAX;
    ARRAY_PUSH(self->witnesses, self->lead->walker);
    for (uint32_t walker = 0; walker < walkers && self->witnesses.count < MAX_WITNESSES; walker++)
        if (time_of_trouble(self, walker) <= last && walker != self->lead->walker)
            ARRAY_PUSH(self->witnesses, walker);
    return last;
}

Screen screen_make(const History *history, const Lead *lead, Rerun *rerun,
                   const SlotSequence *sequence, const uint32_t *before) {
    Screen self = {
        history, lead, rerun, sequence, before, .deadline = UINT64_MAX, .horizon = UINT64_MAX};
    if (lead->walker != NO_WALKER) {
        uint64_t last = choose_witnesses(&self), own = time_of_trouble(&self, lead->walker);
        self.horizon = self.deadline = find_deadline(&self);
        if (lead->deadline != NO_EVENT && own <= self.deadline) {
            self.horizon += MAX(last, own) - own;
        } else if (self.deadline != UINT64_MAX) { // nothing says when the others' turn comes
            self.has_enough = false;
            self.witnesses.count = 1;
        }
    }
    self.watch = watch_of_some(&history->walks, self.witnesses.items, self.witnesses.count, before,
                               WATCHED_STEPS);
    return self;
}

void screen_free(Screen *self) {
    watch_free(&self->watch);
    ARRAY_FREE(self->witnesses);
}

static bool is_stuck(const Screen *self, const Watch *watch, uint32_t walker) {
    return is_peer(self, walker) && watch->steps[walker] <= self->before[walker];
}

static bool is_witness(const Screen *self, uint32_t walker) {
    ARRAY_EACH (const uint32_t, witness, self->witnesses)
        if (*witness == walker)
            return true;
    return false;
}

// Half of all changes to a flag suit any one walker.
bool screen_helps_peers(const Screen *self, const Repair *repair, const Patch *patch,
                        const Watch *watch) {
    const History *history = self->history;
    // One word helps one walker, whichever its wrong operands make it seem to belong to.
    if (self->lead->walker == NO_WALKER ||
        (repair->scope & SAME_SLOT && history->events[repair->event].write_count == 1))
        return true;
    ARRAY_EACH (const SlotEdit, edit, patch->edits) {
        const Event *event = edit->index == repair->slot ? &history->events[repair->event]
                                                         : history_first_run(history, edit->index);
        for (uint32_t lane = 0; lane < event->write_count; lane++) {
            Mark mark = history->diagnosis->marks[event->first_write + lane];
            if (mark.walker != NO_WALKER && mark.distance < PART_DISTANCE &&
                (patch->twist != TWIST_RECORDED || patch->lanes >> lane & 1) &&
                is_stuck(self, watch, mark.walker) &&
                (watch != &self->watch || is_witness(self, mark.walker)))
                return false;
        }
    }
    return true;
}

static bool is_for_one_walker(const History *history, const Repair *repair) {
    const Event *event = &history->events[repair->event];
    return repair->scope & SAME_SLOT && !history->has_jumps && event->write_count &&
           history->diagnosis->marks[event->first_write].walker != NO_WALKER;
}

static uint32_t steps_gained(const Screen *self) {
    uint32_t walker = self->lead->walker;
    return walker == NO_WALKER ? 0 : self->watch.steps[walker] - self->before[walker];
}

static bool has_come_right(const Screen *self) {
    uint32_t address = self->lead->address;
    return self->rerun->memory[address] == self->history->diagnosis->expected[address];
}

Screening screen_patch(Screen *self, const Repair *repair, const Patch *patch) {
    rerun_start(self->rerun, patch, NULL, &self->watch);
    rerun_until(self->rerun, self->deadline);
    if (!steps_gained(self) && !has_come_right(self))
        return (Screening){0};
    rerun_until(self->rerun, self->horizon);
    size_t stuck = 0;
    ARRAY_EACH (const uint32_t, walker, self->witnesses)
        stuck += is_stuck(self, &self->watch, *walker);
    // The deadline leaves time for more than a round.
    bool goes_on =
        self->horizon != UINT64_MAX && is_peer(self, self->lead->walker) &&
        steps_gained(self) >= MIN(STEPS_PER_ROUND, self->history->walks.steps - self->lead->steps);
    if (!stuck)
        return (Screening){
            .helps_lead = true, .helps_peers = true, .may_mend = goes_on || has_come_right(self)};
    bool helps_few = self->witnesses.count - stuck <= MAX_HELPED_BY_CHANCE,
         needs_spreading = is_for_one_walker(self->history, repair);
    // Some large number suits any one walker.
    bool helps_peers = !(helps_few && repair_has_large_constant(repair) && !needs_spreading) &&
                       screen_helps_peers(self, repair, patch, &self->watch);
    bool is_judged =
        (helps_few && repair->kind != REPAIR_ORDER) ||
        (self->has_enough && patch->twist != TWIST_RECORDED && (!helps_peers || needs_spreading));
    return (Screening){.helps_lead = true, .helps_peers = helps_peers, .is_judged = is_judged};
}
