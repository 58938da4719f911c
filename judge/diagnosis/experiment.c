#include "judge/diagnosis/experiment.h"

enum {
    LUCKY_SHARE = 32,     // one walker in so many may have got further by luck, and lose that
    WITNESSES = 12,       // more than one vector has
    WORK_SLACK = 4,       // a repaired loop may run this many times as long
    WORK_PER_ROUND = 128, // or as long as a plain scalar walk, which has this much for each walker
    WORK_PER_WORD = 256,  // or, for another workload, this much for each word of memory
};

static const Diagnosis *diagnosis_of(const Experiments *self) {
    return self->history->diagnosis;
}

static Rerun make_rerun(const History *history, const Program *program) {
    const Workload *workload = history->diagnosis->workload;
    Rerun rerun = rerun_make(program, &history->recording->machine, workload->memory_words,
                             &history->walks, history->walks.words ? workload->shape.batch : 0);
    uint64_t plain = workload->is_tree_walk
                         ? (uint64_t)WORK_PER_ROUND * workload->shape.batch * workload->shape.rounds
                         : (uint64_t)WORK_PER_WORD * workload->memory_words;
    rerun.max_work = program->slots.count + program->bundles.count +
                     MAX(plain, WORK_SLACK * history->recording->events.count);
    return rerun;
}

void experiments_start(Experiments *self, const History *history) {
    *self = (Experiments){history, spreader_make(history),
                          .rerun = make_rerun(history, history->program)};
    Rerun *rerun = &self->rerun, *in_order = &self->in_order;
    rerun_patched(rerun, &self->patch, history->diagnosis->start, NO_FOCUS);
    self->before = memory_copy(rerun->steps, rerun->walker_count, sizeof *self->before);
    if (!sequence_make(&self->sequence, history))
        return;
    *in_order = make_rerun(history, &self->sequence.program);
    in_order->positions = self->sequence.positions;
    rerun_patched(in_order, &self->patch, history->diagnosis->start, NO_FOCUS);
    self->prefers_order =
        !history->has_jumps &&
        memcmp(rerun->memory, in_order->memory, rerun->memory_words * sizeof(uint32_t)) == 0;
}

void experiments_free(Experiments *self) {
    spreader_free(&self->spreader);
    rerun_free(&self->rerun);
    rerun_free(&self->in_order);
    sequence_free(&self->sequence);
    ARRAY_FREE(self->patch.edits);
    ARRAY_FREE(self->patch.writers);
    memory_free(self->before);
    for (unsigned i = 0; i < OTHER_INPUTS; i++) {
        memory_free(self->others[i][0]);
        memory_free(self->others[i][1]);
    }
    ARRAY_FREE(self->tried);
}

uint64_t experiments_work(const Experiments *self) {
    return self->rerun.work + self->in_order.work + self->spreader.work;
}

// Of the words that the contract requires.
typedef struct {
    uint32_t gained, lost, wrong;
} WordCounts;

static WordCounts count_words(const Experiments *self, const Rerun *rerun,
                              const uint32_t *expected) {
    const Diagnosis *diagnosis = diagnosis_of(self);
    const uint32_t *old = diagnosis->recording.run.memory;
    WordCounts counts = {0};
    for (uint32_t r = 0; r < diagnosis->workload->region_count; r++) {
        const Region *region = &diagnosis->workload->regions[r];
        for (uint32_t at = region->start;
             region->required_by <= diagnosis->contract && at < region->start + region->length;
             at++) {
            bool was_right = old[at] == expected[at], is_right = rerun->memory[at] == expected[at];
            counts.gained += is_right && !was_right;
            counts.lost += was_right && !is_right;
            counts.wrong += !is_right;
        }
    }
    return counts;
}

static bool mends_other_inputs(Experiments *self, Rerun *rerun) {
    const Workload *workload = diagnosis_of(self)->workload;
    for (unsigned i = 0; i < OTHER_INPUTS; i++) {
        uint32_t **images = self->others[i];
        if (!images[0]) {
            images[0] = NEW(uint32_t, workload->memory_words);
            workload_draw(workload, (Input){.seed = ~i, .wide = diagnosis_of(self)->wide},
                          images[0]);
            images[1] = memory_copy(images[0], workload->memory_words, sizeof(uint32_t));
            if (!workload->reference(workload, images[1], &(Error){0}))
                return false;
        }
        rerun_patched(rerun, &self->patch, images[0], NO_FOCUS);
        if (rerun->has_faulted || count_words(self, rerun, images[1]).wrong)
            return false;
    }
    return true;
}

// When an event comes in a rerun.
static uint64_t time_of(const Experiments *self, const Rerun *rerun, EventId id) {
    const Event *event = &self->history->events[id];
    return rerun->positions ? rerun->positions[event->slot] : event->cycle;
}

// When a walker that stopped at the lead's step did so, or UINT64_MAX for any other.
static uint64_t time_of_peer(const Experiments *self, const Rerun *rerun, const Lead *lead,
                             uint32_t walker) {
    ValueId reached = diagnosis_of(self)->reached[walker];
    if (self->before[walker] != self->before[lead->walker] ||
        self->before[walker] == self->history->walks.steps)
        return UINT64_MAX;
    return reached == NO_VALUE ? 0 : time_of(self, rerun, self->history->values[reached].producer);
}

static bool is_stuck_peer(const Experiments *self, const Rerun *rerun, const Lead *lead,
                          uint32_t walker, uint64_t stopped_by) {
    return rerun->steps[walker] <= self->before[walker] &&
           time_of_peer(self, rerun, lead, walker) < stopped_by;
}

// Whether every walker gets further that a changed slot touches, and that stopped where the lead's
// did, by a certain time. Half of all changes to a flag suit any one walker.
static bool helps_peers(const Experiments *self, const Rerun *rerun, const Repair *repair,
                        const Lead *lead, uint64_t stopped_by) {
    const History *history = self->history;
    const Patch *patch = &self->patch;
    // One word helps one walker, whichever its wrong operands make it seem to belong to.
    if (patch->edits.count == 1 && history->events[repair->event].write_count == 1)
        return true;
    ARRAY_EACH (const SlotEdit, edit, patch->edits) {
        const Event *event =
            &history->events[edit->index == repair->slot ? repair->event
                                                         : history->first_run[edit->index]];
        for (uint32_t lane = 0; lane < event->write_count; lane++) {
            Mark mark = diagnosis_of(self)->marks[event->first_write + lane];
            if (mark.walker != NO_WALKER && mark.distance < PART_DISTANCE &&
                (patch->twist != TWIST_RECORDED || patch->lanes >> lane & 1) &&
                is_stuck_peer(self, rerun, lead, mark.walker, stopped_by))
                return false;
        }
    }
    return true;
}

static Benefit judge(Experiments *self, Rerun *rerun, const Repair *repair, const Lead *lead) {
    const Diagnosis *diagnosis = diagnosis_of(self);
    Benefit benefit = {.slots = (uint32_t)self->patch.edits.count, .walker = lead->walker};
    WordCounts words = count_words(self, rerun, diagnosis->expected);
    benefit.gain = benefit.words = words.gained;
    uint32_t peers = 0, helped = 0;
    for (uint32_t walker = 0; walker < rerun->walker_count; walker++) {
        uint32_t before = self->before[walker], after = rerun->steps[walker];
        benefit.walkers += after > before;
        benefit.gain += after - MIN(before, after);
        words.lost += after < before;
        bool is_peer = lead->walker != NO_WALKER && before == self->before[lead->walker];
        peers += is_peer;
        helped += is_peer && after > before;
    }
    benefit.is_wide = 2 * helped > peers || 2 * words.gained > diagnosis->wrong.count;
    if (!words.wrong && !rerun->has_faulted) {
        bool mends_all = self->patch.twist != TWIST_RECORDED && mends_other_inputs(self, rerun);
        benefit.help = mends_all ? MENDS_ALL_INPUTS : MENDS_THIS_INPUT;
        benefit.helps_peers = true;
        return benefit;
    }
    bool gets_further =
        lead->walker != NO_WALKER && rerun->steps[lead->walker] > self->before[lead->walker];
    bool comes_right = lead->address != NO_ADDRESS &&
                       rerun->memory[lead->address] == diagnosis->expected[lead->address];
    if (!gets_further && !comes_right)
        return benefit;
    benefit.step = gets_further ? rerun->steps[lead->walker] - 1 : 0;
    benefit.words = comes_right ? benefit.words : 0;
    benefit.helps_peers =
        lead->walker == NO_WALKER || helps_peers(self, rerun, repair, lead, UINT64_MAX);
    benefit.help =
        benefit.helps_peers && LUCKY_SHARE * words.lost < MAX(benefit.walkers, words.gained)
            ? HELPS_ALL
            : HELPS_SOME;
    return benefit;
}

static uint64_t mix(uint64_t hash, uint64_t word) {
    hash = (hash ^ word) * UINT64_C(0x9E3779B97F4A7C15);
    return hash ^ hash >> 32;
}

static bool is_new(Experiments *self, const Lead *lead) {
    const Patch *patch = &self->patch;
    const uint32_t parts[] = {
        lead->address,         patch->twist ? patch->operand : 0,
        patch->twist,          patch->formula.factor,
        patch->formula.addend, patch->formula.mask,
        patch->earlier_runs,   patch->writers.count ? patch->writers.items[0] : 0};
    uint64_t hash = 1;
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        hash = mix(hash, parts[i]);
    for (uint32_t lane = 0; lane < VLEN; lane++)
        hash = mix(hash, patch->words[lane]);
    ARRAY_EACH (const SlotEdit, edit, patch->edits) {
        hash = mix(hash, (uint64_t)edit->slot.op << 32 | edit->index);
        for (unsigned i = 0; i < MAX_OPERANDS; i++)
            hash = mix(hash, edit->slot.operands[i]);
    }
    self->spreader.work += self->tried.count / VLEN;
    ARRAY_EACH (const uint64_t, tried, self->tried)
        if (*tried == hash)
            return false;
    ARRAY_PUSH(self->tried, hash);
    return true;
}

static uint64_t deadline_of(const Experiments *self, const Rerun *rerun, const Lead *lead) {
    const History *history = self->history;
    // In a loop, a repair may move the event.
    if (lead->deadline != NO_EVENT)
        return (1 + history->has_jumps) * time_of(self, rerun, lead->deadline);
    // A loop that has begun with the first walker comes to the next ones soon, or never.
    if (history->has_jumps && lead->walker != NO_WALKER && !lead->steps && self->before[0])
        return history->program->bundles.count +
               (uint64_t)WORK_PER_ROUND * history->walks.rounds * (lead->walker + 1);
    return UINT64_MAX;
}

// Most repairs fail this, which is much quicker to find out.
static bool helps_lead(Experiments *self, Rerun *rerun, const Lead *lead, uint64_t deadline) {
    const Diagnosis *diagnosis = diagnosis_of(self);
    rerun_patched(rerun, &self->patch, diagnosis->start, (Focus){lead->walker, deadline});
    return rerun->steps[lead->walker] > self->before[lead->walker] ||
           rerun->memory[lead->address] == diagnosis->expected[lead->address];
}

// Just after the time by which the first few peers have stopped; 0 if there are not so many.
static uint64_t time_of_witnesses(const Experiments *self, const Rerun *rerun, const Lead *lead) {
    uint64_t soonest[WITNESSES];
    memset(soonest, 0xFF, sizeof soonest);
    for (uint32_t walker = 0; walker < rerun->walker_count; walker++) {
        uint64_t time = time_of_peer(self, rerun, lead, walker);
        for (size_t i = 0; i < WITNESSES; i++) {
            uint64_t later = MAX(time, soonest[i]);
            soonest[i] = MIN(time, soonest[i]);
            time = later;
        }
    }
    return soonest[WITNESSES - 1] + 1;
}

// Whether a run that goes only as far as the lead's first few peers shows all that is worth
// knowing: that the repair helps by chance, or that it must be spread.
static bool is_judged_early(Experiments *self, Rerun *rerun, const Repair *repair, const Lead *lead,
                            uint64_t deadline, Benefit *benefit) {
    const History *history = self->history;
    uint64_t stopped_by = time_of_witnesses(self, rerun, lead),
             own = time_of_peer(self, rerun, lead, lead->walker);
    if (!stopped_by || own >= deadline || self->patch.twist == TWIST_RECORDED)
        return false;
    rerun_patched(rerun, &self->patch, diagnosis_of(self)->start,
                  (Focus){NO_WALKER, stopped_by + deadline - own});
    *benefit = (Benefit){.helps_peers = helps_peers(self, rerun, repair, lead, stopped_by)};
    const Event *event = &history->events[repair->event];
    bool is_walkers_own = repair->scope & SAME_SLOT && !history->has_jumps && event->write_count &&
                          diagnosis_of(self)->marks[event->first_write].walker != NO_WALKER;
    for (uint32_t walker = 0; is_walkers_own && walker < rerun->walker_count; walker++)
        if (is_stuck_peer(self, rerun, lead, walker, stopped_by))
            return true;
    return !benefit->helps_peers;
}

Benefit experiments_try(Experiments *self, Repair *repair, const Lead *lead) {
    if (!spreader_patch(&self->spreader, repair, &self->patch) || !is_new(self, lead))
        return (Benefit){0};
    bool is_in_order = self->prefers_order && self->patch.twist != TWIST_NEWER;
    Rerun *rerun = is_in_order ? &self->in_order : &self->rerun;
    uint64_t deadline = deadline_of(self, rerun, lead);
    Benefit benefit = {0};
    if (lead->walker != NO_WALKER &&
        (!helps_lead(self, rerun, lead, deadline) ||
         (lead->deadline != NO_EVENT &&
          is_judged_early(self, rerun, repair, lead, deadline, &benefit))))
        return benefit;
    rerun_patched(rerun, &self->patch, diagnosis_of(self)->start, NO_FOCUS);
    return judge(self, rerun, repair, lead);
}

Benefit experiments_try_builders_order(Experiments *self, const Lead *lead) {
    if (!self->in_order.program || self->prefers_order)
        return (Benefit){0};
    self->patch.edits.count = self->patch.writers.count = 0;
    self->patch.twist = TWIST_NONE;
    rerun_patched(&self->in_order, &self->patch, diagnosis_of(self)->start, NO_FOCUS);
    return judge(self, &self->in_order, NULL, lead);
}
