#include "judge/diagnosis/experiment.h"

#include "sim/step.h"

enum {
    CYCLE_SLACK = 4,        // a repaired run may take this many times as long
    FAULT_CYCLES = 1 << 20, // or, after a fault, this many more
};

static const Diagnosis *diagnosis_of(const Experiments *self) {
    return self->history->diagnosis;
}

static uint32_t walker_count(const Experiments *self) {
    return self->history->walks.words ? diagnosis_of(self)->workload->shape.batch : 0;
}

// A word and the same xor the hash's last constant are one.
static uint32_t *place_of(const Experiments *self, uint32_t word) {
    const uint32_t *words = self->history->walks.words;
    uint32_t masked = word ^ HASH_MASK;
    for (size_t at = (MIN(word, masked) * UINT64_C(0x9E3779B97F4A7C15)) >> 32;; at++) {
        uint32_t *place = &self->places[at & (self->place_count - 1)];
        if (!*place || words[*place - 1] == word || words[*place - 1] == masked)
            return place;
    }
}

// Only a step soon after the last counts, so none is reached by chance. Nor does an input count.
static void note_words(const Experiments *self, const Effect *effect) {
    for (uint32_t lane = 0; lane < effect->access.write.length; lane++) {
        uint32_t place = *place_of(self, effect->output[lane]), steps = self->history->walks.steps;
        if (!place--)
            continue;
        uint32_t *reached = &self->after[place / steps];
        if (place % steps && place % steps - *reached <= STEPS_PER_ROUND)
            *reached = place % steps + 1;
    }
}

// Whether the word that far from the wanted value was written with it, and so goes with it.
static bool shifts_with(const Recording *recording, const Repair *repair, int32_t offset) {
    const Value *values = recording->values.items;
    ValueId other = repair->wanted + (uint32_t)offset;
    return !offset || (other < recording->values.count && values[other].producer != NO_EVENT &&
                       values[other].producer == values[repair->wanted].producer);
}

// For one cycle, the slot reads a copy of its operand, as it stood at another time.
static const Step *step_with_other_operand(Experiments *self, Stepper *stepper,
                                           const Repair *repair) {
    const Recording *recording = self->history->recording;
    const Value *wanted = &recording->values.items[repair->wanted];
    Slot *slot = &self->program.slots.items[repair->slot];
    Span span = slot_span(slot, repair->index);
    uint32_t *copy = self->run.scratch + recording->machine.scratch_words;
    for (uint32_t lane = 0; lane < span.length; lane++) {
        int32_t offset = (int32_t)(span.address + lane - wanted->address);
        copy[lane] = shifts_with(recording, repair, offset)
                         ? wanted[offset].word
                         : self->run.scratch[span.address + lane];
    }
    slot->operands[repair->index] += recording->machine.scratch_words - span.address;
    const Step *step = stepper_next(stepper);
    *slot = recording->program->slots.items[repair->slot];
    return step;
}

// A load gives what memory held at another time.
static const Step *step_with_other_memory(Experiments *self, Stepper *stepper,
                                          const Repair *repair) {
    const Recording *recording = self->history->recording;
    const Value *wanted = &recording->values.items[repair->wanted];
    const Step *step = stepper_next(stepper);
    for (uint32_t i = 0; step && i < step->effect_count; i++) {
        const Effect *effect = &step->effects[i];
        for (uint32_t lane = 0; effect->index == repair->slot && lane < effect->memory.length;
             lane++) {
            int32_t offset = (int32_t)(effect->memory.address + lane - wanted->address);
            if (shifts_with(recording, repair, offset))
                self->run.scratch[effect->access.write.address + lane] = wanted[offset].word;
        }
    }
    return step;
}

static const Step *next_step(Experiments *self, Stepper *stepper, const Repair *repair) {
    const Recording *recording = self->history->recording;
    if (repair->kind != REPAIR_ORDER || self->run.pc != repair->pc ||
        self->run.cycles != recording->events.items[repair->event].cycle)
        return stepper_next(stepper);
    return recording->values.items[repair->wanted].in_memory
               ? step_with_other_memory(self, stepper, repair)
               : step_with_other_operand(self, stepper, repair);
}

static void run(Experiments *self, const Repair *repair, const uint32_t *image, bool follows) {
    const Recording *recording = self->history->recording;
    run_start(&self->run, image);
    for (uint32_t lane = 0; lane < VLEN; lane++)
        self->run.scratch[recording->machine.scratch_words + lane] = repair->number;
    follows &= walker_count(self) != 0;
    if (follows)
        memset(self->after, 0, walker_count(self) * sizeof *self->after);
    Stepper stepper = stepper_start(&self->program, &self->machine, &self->run);
    for (const Step *step; (step = next_step(self, &stepper, repair));) {

        self->steps += 1 + step->effect_count;
        for (uint32_t i = 0; follows && i < step->effect_count; i++)
            note_words(self, &step->effects[i]);
    }
    stepper_free(&stepper);
    self->steps += (self->run.memory_words + self->run.scratch_words) / VLEN;
}

Experiments experiments_make(const History *history) {
    const Recording *recording = history->recording;
    const Program *program = recording->program;
    Experiments self = {history, *program, recording->machine,
                        .is_changed = NEW(bool, program->slots.count)};
    self.program.slots.items =
        memory_copy(program->slots.items, program->slots.count, sizeof(Slot));
    self.machine.scratch_words += VLEN;
    self.machine.slots[ENGINE_VALU] += self.machine.slots[ENGINE_ALU];
    uint64_t cycles =
        CYCLE_SLACK * recording->run.cycles + (recording->run.fault.kind ? FAULT_CYCLES : 1);
    run_init(&self.run, &self.machine, recording->run.memory_words,
             MIN(cycles, recording->run.max_cycles));

    uint32_t walkers = walker_count(&self), count = walkers * history->walks.steps;
    for (self.place_count = 1; self.place_count < 4 * (size_t)count;)
        self.place_count *= 2;
    self.places = NEW(uint32_t, self.place_count);
    for (uint32_t place = 0; place < count; place++)
        *place_of(&self, history->walks.words[place]) = place + 1;
    self.after = NEW(uint32_t, walkers);
    run(&self, &(Repair){.kind = REPAIR_NONE}, history->diagnosis->start, true);
    self.before = memory_copy(self.after, walkers, sizeof *self.after);
    return self;
}

void experiments_free(Experiments *self) {
    memory_free(self->program.slots.items);
    run_free(&self->run);
    memory_free(self->places);
    memory_free(self->before);
    memory_free(self->after);
    for (unsigned i = 0; i < OTHER_INPUTS; i++) {
        memory_free(self->others[i][0]);
        memory_free(self->others[i][1]);
    }
    ARRAY_FREE(self->changed);
    memory_free(self->is_changed);
}

uint32_t experiments_count_slots(Experiments *self, const Repair *repair) {
    const Program *program = self->history->recording->program;
    self->changed.count = 0;
    if (repair->scope == SCOPE_SLOT)
        ARRAY_PUSH(self->changed, repair->slot);
    for (uint32_t slot = 0; repair->scope != SCOPE_SLOT && slot < program->slots.count; slot++)
        if (repair_covers(repair, program, slot))
            ARRAY_PUSH(self->changed, slot);
    return (uint32_t)self->changed.count;
}

static void change_slot(const Experiments *self, const Repair *repair, Slot *slot) {
    const Recording *recording = self->history->recording;
    const Slot *own = &recording->program->slots.items[repair->slot];
    uint32_t *operand = &slot->operands[repair->index], old = *operand;
    if (repair->kind == REPAIR_SWAP) {
        *operand = slot->operands[repair->number];
        slot->operands[repair->number] = old;
    } else if (repair->kind == REPAIR_OPERATION) {
        slot->op = (uint8_t)repair->number;
        slot->engine = op_table[slot->op].engine;
    } else if (repair->kind == REPAIR_CONSTANT) {
        Span span = slot_span(slot, repair->index);
        *operand =
            span.length ? old + recording->machine.scratch_words - span.address : repair->number;
    } else if (repair->kind != REPAIR_ORDER) {
        // The slots of one line mostly have their words at the same distances from each other.
        *operand += repair->number - own->operands[repair->index];
    }
}

// How many required words are right now that were wrong, and the other way round.
static void compare_results(const Experiments *self, const uint32_t *expected, uint32_t *gained,
                            uint32_t *lost, uint32_t *wrong) {
    const Diagnosis *diagnosis = diagnosis_of(self);
    const uint32_t *old = diagnosis->recording.run.memory;
    for (uint32_t r = 0; r < diagnosis->workload->region_count; r++) {
        const Region *region = &diagnosis->workload->regions[r];
        for (uint32_t at = region->start;
             region->required_by <= diagnosis->contract && at < region->start + region->length;
             at++) {
            bool was_right = old[at] == expected[at],
                 is_right = self->run.memory[at] == expected[at];
            *gained += is_right && !was_right;
            *lost += was_right && !is_right;
            *wrong += !is_right;
        }
    }
}

static bool mends_other_inputs(Experiments *self, const Repair *repair) {
    const Workload *workload = diagnosis_of(self)->workload;
    for (unsigned i = 0; i < OTHER_INPUTS; i++) {
        uint32_t **images = self->others[i], ignored = 0, wrong = 0;
        if (!images[0]) {
            images[0] = NEW(uint32_t, workload->memory_words);
            workload_draw(workload, (Input){.seed = ~i, .wide = diagnosis_of(self)->wide},
                          images[0]);
            images[1] = memory_copy(images[0], workload->memory_words, sizeof(uint32_t));
            if (!workload->reference(workload, images[1], &(Error){0}))
                return false;
        }
        run(self, repair, images[0], false);
        compare_results(self, images[1], &ignored, &ignored, &wrong);
        if (wrong || self->run.fault.kind)
            return false;
    }
    return true;
}

// Whether every walker gets further that a changed slot touches, and that stopped where the lead's
// did. Half of all changes to a flag suit any one walker.
static bool helps_all_peers(const Experiments *self, const Repair *repair, const Lead *lead) {
    const Recording *recording = self->history->recording;
    ARRAY_EACH (const Event, event, recording->events) {
        if (!self->is_changed[event->slot] ||
            (repair->kind == REPAIR_ORDER && event != &recording->events.items[repair->event]))
            continue;
        bool is_one_lane = repair->kind == REPAIR_ORDER && !shifts_with(recording, repair, 1) &&
                           !shifts_with(recording, repair, -1);
        for (uint32_t lane = 0; lane < event->write_count && !is_one_lane; lane++) {
            uint32_t walker = diagnosis_of(self)->marks[event->first_write + lane].walker;
            if (walker != NO_WALKER && self->before[walker] == self->before[lead->walker] &&
                self->after[walker] == self->before[walker] &&
                self->before[walker] < self->history->walks.steps)
                return false;
        }
    }
    return true;
}

static Benefit judge(Experiments *self, const Repair *repair, const Lead *lead) {
    const Diagnosis *diagnosis = diagnosis_of(self);
    Benefit benefit = {.slots = (uint32_t)self->changed.count};
    uint32_t lost = 0, wrong = 0;
    compare_results(self, diagnosis->expected, &benefit.words, &lost, &wrong);
    if (!wrong && !self->run.fault.kind) {
        bool mends_all = repair->kind != REPAIR_ORDER && mends_other_inputs(self, repair);
        benefit.help = mends_all ? MENDS_ALL_INPUTS : MENDS_THIS_INPUT;
    }
    for (uint32_t walker = 0; walker < walker_count(self); walker++) {
        benefit.walkers += self->after[walker] > self->before[walker];
        lost += self->after[walker] < self->before[walker];
    }
    if (benefit.help)
        return benefit;
    bool gets_further =
        lead->walker != NO_WALKER && self->after[lead->walker] > self->before[lead->walker];
    bool comes_right = lead->address != NO_ADDRESS &&
                       self->run.memory[lead->address] == diagnosis->expected[lead->address];
    if (!gets_further && !comes_right)
        return benefit;
    benefit.walker = lead->walker;
    benefit.step = gets_further ? self->after[lead->walker] - 1 : 0;
    benefit.words = comes_right ? benefit.words : 0;
    // What a fault cuts short may have been wrong before, in another way.
    bool is_clean = (!lost || self->run.fault.kind) &&
                    (lead->walker == NO_WALKER || helps_all_peers(self, repair, lead));
    benefit.help = is_clean ? HELPS_ALL : HELPS_SOME;
    return benefit;
}

Benefit experiments_try(Experiments *self, const Repair *repair, const Lead *lead) {
    experiments_count_slots(self, repair);
    ARRAY_EACH (const uint32_t, slot, self->changed) {
        change_slot(self, repair, &self->program.slots.items[*slot]);
        self->is_changed[*slot] = true;
    }
    run(self, repair, diagnosis_of(self)->start, true);
    Benefit benefit = judge(self, repair, lead);
    ARRAY_EACH (const uint32_t, slot, self->changed) {
        self->program.slots.items[*slot] = self->history->recording->program->slots.items[*slot];
        self->is_changed[*slot] = false;
    }
    return benefit;
}
