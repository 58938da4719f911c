#include "judge/diagnosis/experiment.h"

enum {
    LUCKY_SHARE = 32,     // one walker in so many may have got further by luck, and lose that
    TRIED_SIZE = 1 << 14, // a patch that loses its place there may be run again
};

static const Diagnosis *diagnosis_of(const Experiments *self) {
    return self->history->diagnosis;
}

void experiments_start(Experiments *self, const History *history) {
    *self = (Experiments){history, spreader_make(history), watch_of_all(&history->walks),
                          .tried = NEW(uint64_t, TRIED_SIZE)};
    Rerun *rerun = &self->rerun, *in_order = &self->in_order;
    rerun_make(rerun, history, history->program, &self->all);
    self->before = memory_copy(self->all.steps, self->all.walker_count, sizeof *self->before);
    if (!sequence_make(&self->sequence, history))
        return;
    rerun_make(in_order, history, &self->sequence.program, &self->all);
    in_order->positions = self->sequence.positions;
    self->prefers_order =
        memcmp(rerun->memory, in_order->memory, rerun->memory_words * sizeof(uint32_t)) == 0 &&
        memcmp(self->before, self->all.steps, self->all.walker_count * sizeof(uint32_t)) == 0;
}

void experiments_free(Experiments *self) {
    spreader_free(&self->spreader);
    watch_free(&self->all);
    rerun_free(&self->rerun);
    rerun_free(&self->in_order);
    sequence_free(&self->sequence);
    screen_free(&self->screens[0]);
    screen_free(&self->screens[1]);
    ARRAY_FREE(self->patch.edits);
    ARRAY_FREE(self->patch.writers);
    memory_free(self->before);
    for (unsigned i = 0; i < OTHER_INPUTS; i++) {
        memory_free(self->others[i][0]);
        memory_free(self->others[i][1]);
    }
    memory_free(self->tried);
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

static void run_whole(Experiments *self, Rerun *rerun, const uint32_t *image, Watch *watch) {
    rerun_start(rerun, &self->patch, image, watch);
    rerun_until(rerun, UINT64_MAX);
}

static bool comes_right(Experiments *self, Rerun *rerun, const uint32_t *image,
                        const uint32_t *expected) {
    run_whole(self, rerun, image, NULL);
    return !rerun->has_faulted && !count_words(self, rerun, expected).wrong;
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
        if (!comes_right(self, rerun, images[0], images[1]))
            return false;
    }
    return true;
}

// From a whole run.
static Benefit judge(Experiments *self, const Screen *screen, const Repair *repair) {
    const Diagnosis *diagnosis = diagnosis_of(self);
    const Lead *lead = screen->lead;
    const uint32_t *steps = self->all.steps;
    Rerun *rerun = screen->rerun;
    run_whole(self, rerun, NULL, &self->all);
    Benefit benefit = {.slots = (uint32_t)self->patch.edits.count, .walker = lead->walker};
    WordCounts words = count_words(self, rerun, diagnosis->expected);
    benefit.gain = benefit.words = words.gained;
    uint32_t peers = 0, helped = 0;
    for (uint32_t walker = 0; walker < self->all.walker_count; walker++) {
        uint32_t before = self->before[walker], after = steps[walker];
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
        lead->walker != NO_WALKER && steps[lead->walker] > self->before[lead->walker];
    bool is_word_right = rerun->memory[lead->address] == diagnosis->expected[lead->address];
    if (!gets_further && !is_word_right)
        return benefit;
    benefit.step = gets_further ? steps[lead->walker] - 1 : 0;
    benefit.words = is_word_right ? benefit.words : 0;
    benefit.helps_peers = !repair || screen_helps_peers(screen, repair, &self->patch, &self->all);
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

static uint64_t hash_of(const Patch *patch, const Lead *lead) {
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
    // A sum, so that the edits need not wait for each other.
    ARRAY_EACH (const SlotEdit, edit, patch->edits) {
        uint64_t own = mix(edit->slot.op, (uint64_t)edit->index << 32);
        for (unsigned i = 0; i < MAX_OPERANDS; i += 2)
            own = mix(own, (uint64_t)edit->slot.operands[i] << 32 | edit->slot.operands[i + 1]);
        hash += own;
    }
    return hash;
}

static uint64_t *place_of(const Experiments *self, uint64_t hash) {
    return &self->tried[hash % TRIED_SIZE];
}

static Screen *screen_for(Experiments *self, const Lead *lead, bool is_in_order) {
    Screen *screen = &self->screens[is_in_order];
    if (screen->lead != lead) {
        screen_free(screen);
        *screen = screen_make(self->history, lead, is_in_order ? &self->in_order : &self->rerun,
                              is_in_order ? &self->sequence : NULL, self->before);
    }
    return screen;
}

// Only the part of a patch that comes before the screen's horizon is made at first. Many repairs
// have the same part, and unless it may mend the kernel, the first stands for them all.
Benefit experiments_try(Experiments *self, Repair *repair, const Lead *lead, bool must_mend) {
    bool needs_bundles =
        op_jumps(self->history->events[repair->event].op) ||
        (repair->kind == REPAIR_ORDER && repair_is_same_cycle(self->history, repair));
    Screen *screen = screen_for(self, lead, self->prefers_order && !needs_bundles);
    Repair begun = *repair;
    Horizon horizon = {screen->horizon, screen->rerun->positions};
    if (!spreader_patch(&self->spreader, &begun, horizon, &self->patch))
        return (Benefit){0};
    uint64_t part = hash_of(&self->patch, lead);
    if (*place_of(self, part) == part)
        return (Benefit){0};
    Screening screening = screen_patch(screen, &begun, &self->patch);
    Benefit little = {.helps_peers = screening.helps_peers};
    if (!screening.may_mend)
        *place_of(self, part) = part;
    if (!screening.helps_lead || screening.is_judged || (must_mend && !screening.may_mend))
        return little;

    if (!spreader_patch(&self->spreader, repair, NO_HORIZON, &self->patch))
        return little;
    uint64_t whole = hash_of(&self->patch, lead);
    if (screening.may_mend && *place_of(self, whole) == whole)
        return (Benefit){0};
    *place_of(self, whole) = whole;
    if (must_mend && !comes_right(self, screen->rerun, NULL, diagnosis_of(self)->expected))
        return little;
    return judge(self, screen, repair);
}

Benefit experiments_try_builders_order(Experiments *self, const Lead *lead) {
    if (!self->in_order.program || self->prefers_order)
        return (Benefit){0};
    self->patch.edits.count = self->patch.writers.count = 0;
    self->patch.twist = TWIST_NONE;
    return judge(self, screen_for(self, lead, true), NULL);
}
