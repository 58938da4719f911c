// Repairs that a replay of one lane bears out.
#include "judge/diagnosis/guess.h"

#include "judge/diagnosis/guesser.h"

enum {
    MAX_VERSIONS = 16,       // of a word, before and after the one that was read
    MAX_SOLVED = 10,         // dependents whose distance from a goal suggests a constant
    MAX_PER_OPERAND = 3,     // other words that would do; a flag has hundreds
    LOST_VALUE_REACH = 4096, // how far back a result that went astray is looked for, in values
    MAX_REPLAY_STEPS = 4000000,
    NEAR_SUSPECTS = 8, // for which some repairs are run without a replay
    QUICK_SUSPECTS = 12,
    FITTED_SUSPECTS = 24, // for which constants are solved for; one can be found for any slot
};

void guess_keep(Guesser *self, Repair repair, uint32_t doubt) {
    ARRAY_EACH (RankedRepair, guess, self->guesses) {
        const Repair *kept = &guess->repair;
        if (kept->kind == repair.kind && kept->slot == repair.slot && kept->index == repair.index &&
            kept->number == repair.number && kept->wanted == repair.wanted) {
            guess->doubt = MIN(guess->doubt, doubt);
            return;
        }
    }
    RankedRepair guess = {repair, doubt, (uint32_t)self->guesses.count};
    ARRAY_PUSH(self->guesses, guess);
}

static bool try_input(Guesser *self, uint32_t input, uint32_t word) {
    if (word == self->operands[input] || self->replay.steps > MAX_REPLAY_STEPS)
        return false;
    uint32_t operands[MAX_OPERANDS - 1];
    memcpy(operands, self->operands, sizeof operands);
    operands[input] = word;
    return replay_try(&self->replay, self->event->op, operands);
}

static void keep_if(Guesser *self, bool is_promising, Repair repair, uint32_t doubt) {
    if (is_promising)
        guess_keep(self, repair, doubt);
}

// Going back to an earlier step of a walker only does a round again.
static bool steps_back(const Guesser *self, ValueId read, ValueId other) {
    const Mark *marks = self->history->diagnosis->marks;
    return marks && other < read && marks[read].match >= MATCH_MASKED &&
           marks[other].walker == marks[read].walker && marks[read].walker == self->lead->walker;
}

static void guess_order(Guesser *self, uint32_t input, bool is_later) {
    const ValueId *next = is_later ? self->history->later : self->history->earlier;
    ValueId read = self->inputs.items[input], other = next[read];
    for (unsigned i = 0; i < MAX_VERSIONS && other != NO_VALUE; i++, other = next[other]) {
        if (value_at(self, other)->producer == value_at(self, self->value)->producer ||
            steps_back(self, read, other))
            return;
        bool is_promising = try_input(self, input, value_at(self, other)->word);
        Repair repair = repair_of(self->history, self->value, REPAIR_ORDER,
                                  operand_index(self->event->op, input), 0);
        repair.wanted = other;
        bool is_likely = i < MAX_VERSIONS / 2;
        keep_if(self, is_promising, repair, is_likely ? LIKELY : FAR_FETCHED);
        if (is_promising && !is_later && !i)
            hunch_near_destinations(self, read);
    }
}

static void guess_swaps(Guesser *self) {
    const uint8_t *roles = op_table[self->event->op].roles;
    for (uint32_t i = 0; i < self->inputs.count; i++) {
        for (uint32_t j = i + 1; j < self->inputs.count; j++) {
            uint32_t a = operand_index(self->event->op, i), b = operand_index(self->event->op, j);
            uint32_t operands[MAX_OPERANDS - 1];
            memcpy(operands, self->operands, sizeof operands);
            operands[i] = self->operands[j];
            operands[j] = self->operands[i];
            Repair repair = repair_of(self->history, self->value, REPAIR_SWAP, a, b);
            // The address and the data of a vstore differ in size, so one lane cannot tell.
            if (roles[a] == roles[b])
                keep_if(self, replay_try(&self->replay, self->event->op, operands), repair, LIKELY);
            else if (op_writes_memory(self->event->op))
                guess_keep(self, repair, PLAUSIBLE);
        }
    }
}

static void guess_operations(Guesser *self) {
    Op own = self->event->op;
    uint32_t found = 0;
    for (Op op = 0; op <= OP_COREID; op++) {
        if (op == own || !op_is_pure(own) ||
            memcmp(op_table[op].roles, op_table[own].roles, sizeof op_table[op].roles) != 0)
            continue;
        bool is_promising = replay_try(&self->replay, op, self->operands);
        keep_if(self, is_promising, repair_of(self->history, self->value, REPAIR_OPERATION, 0, op),
                found < 2 ? LIKELY : PLAUSIBLE);
        found += is_promising;
    }
}

// In a vector of one constant, any lane would do for this one, but only one for all.
static bool is_other_lane(const Guesser *self, uint32_t input, ValueId other) {
    const Event *maker = history_maker(self->history, other);
    return maker && maker->op == OP_VBROADCAST &&
           op_table[self->event->op].roles[operand_index(self->event->op, input)] == ROLE_VREAD &&
           other - maker->first_write != self->value - self->event->first_write;
}

static void keep_operand(Guesser *self, uint32_t input, ValueId other, Doubt doubt) {
    uint32_t index = operand_index(self->event->op, input);
    Repair repair = repair_of(self->history, self->value, REPAIR_OPERAND, index, 0);
    repair.number = slot_of(self, &repair)->operands[index] + value_at(self, other)->address -
                    value_at(self, self->inputs.items[input])->address;
    guess_keep(self, repair_wanting(self->history, repair, other), doubt);
}

// The number may be there already, in a constant that nothing reads.
static void guess_unread_constant(Guesser *self, uint32_t input, uint32_t word) {
    for (uint32_t address = 0; address < self->recording->run.scratch_words; address++) {
        ValueId other = self->scratch[address];
        if (other != NO_VALUE && value_at(self, other)->word == word &&
            value_at(self, other)->last_read == NEVER && !is_other_lane(self, input, other)) {
            keep_operand(self, input, other, LIKELY);
            return;
        }
    }
}

static void try_constant(Guesser *self, uint32_t input, uint32_t word, Doubt doubt,
                         uint32_t *found) {
    if ((*found >= MAX_PER_OPERAND && doubt != FITTED) || !try_input(self, input, word))
        return;
    ++*found;
    guess_keep(self,
               repair_of(self->history, self->value, REPAIR_CONSTANT,
                         operand_index(self->event->op, input), word),
               doubt);
    if (input < self->inputs.count && doubt != FITTED)
        guess_unread_constant(self, input, word);
}

// The constants that would bring one of the next few dependents to a goal.
static void fit_constant(Guesser *self, uint32_t input, uint32_t goal, Doubt doubt,
                         uint32_t *found) {
    try_constant(self, input, goal, doubt, found);
    for (size_t at = 0; at < MIN(self->replay.dependents.count, MAX_SOLVED); at++)
        try_constant(self, input,
                     replay_solve(&self->replay, self->event->op, self->operands, input, at, goal),
                     doubt, found);
}

// A constant that all rounds share would have been found out in the first ones.
static bool may_be_mistyped(const Guesser *self) {
    bool is_unwritten = self->inputs.count && !history_maker(self->history, self->inputs.items[0]);
    bool is_shared =
        self->history->has_jumps || (op_sets_constant(self->event->op) && !is_unwritten);
    return self->rank < FITTED_SUSPECTS && (!is_shared || self->lead->steps <= 2 * STEPS_PER_ROUND);
}

static void guess_constants(Guesser *self, uint32_t input) {
    uint32_t own = self->operands[input], found = 0;
    for (size_t i = 0; i < COUNT_OF(common_slips); i++)
        try_constant(self, input, own + (uint32_t)common_slips[i], i < 2 ? LIKELY : PLAUSIBLE,
                     &found);
    // A constant that was never broadcast is right in its first lane.
    if (input < self->inputs.count) {
        uint32_t lane = self->value - self->event->first_write;
        uint32_t address = value_at(self, self->inputs.items[input])->address;
        if (address >= lane && self->scratch[address - lane] != NO_VALUE)
            try_constant(self, input, value_at(self, self->scratch[address - lane])->word, LIKELY,
                         &found);
    }
    ARRAY_EACH (const uint32_t, address, self->replay.addresses)
        fit_constant(self, input, *address, PLAUSIBLE, &found);
    for (const HashStage *stage = hash_stages; stage < hash_stages + HASH_STAGE_COUNT; stage++) {
        const uint32_t words[] = {stage->constant, 1U << stage->amount, (1U << stage->amount) + 1};
        for (size_t i = 0; self->lead->walker != NO_WALKER && i < COUNT_OF(words); i++)
            try_constant(self, input, words[i], PLAUSIBLE, &found);
    }
    for (uint32_t i = 0; self->lead->walker != NO_WALKER && i < HEADER_WORDS; i++)
        try_constant(self, input, self->history->diagnosis->start[i], PLAUSIBLE, &found);
    const uint32_t relatives[] = {2 * own, own / 2, -own, own + 2, own - 2};
    for (size_t i = 0; i < COUNT_OF(relatives); i++)
        try_constant(self, input, relatives[i], PLAUSIBLE, &found);
    for (uint32_t word = 0; word <= 32; word++)
        try_constant(self, input, word, FAR_FETCHED, &found);
    for (size_t i = 0; may_be_mistyped(self) && i < self->replay.goals.count; i++)
        fit_constant(self, input, self->replay.goals.items[i], FITTED, &found);
}

// The slot that made the wanted value should have put it where the suspect looked.
static void guess_destination(Guesser *self, uint32_t input, ValueId wanted, bool is_promising) {
    const Value *read = value_at(self, self->inputs.items[input]), *made = value_at(self, wanted);
    if (made->producer == NO_EVENT ||
        (read->producer != NO_EVENT && self->inputs.items[input] > wanted))
        return;
    Repair repair = repair_of(self->history, wanted,
                              made->in_memory ? REPAIR_CONSTANT : REPAIR_DESTINATION, 0, 0);
    repair.number = (made->in_memory ? value_at(self, repair.read)->word
                                     : slot_of(self, &repair)->operands[0]) +
                    read->address - made->address;
    repair.fellow = self->event->slot;
    repair.fellow_index = operand_index(self->event->op, input);
    keep_if(self, is_promising, repair, made->last_read == NEVER ? LIKELY : PLAUSIBLE);
}

// A value that has two readers is missed by both, so neither alone can be set right.
static void guess_misplaced_front(Guesser *self, uint32_t input) {
    const Diagnosis *diagnosis = self->history->diagnosis;
    ValueId front = self->lead->steps ? diagnosis->reached[self->lead->walker] : NO_VALUE;
    if (front < self->event->first_write && front != self->inputs.items[input] &&
        !value_at(self, front)->in_memory && !self->history->is_constant[self->inputs.items[input]])
        guess_destination(self, input, front, true);
}

static void guess_lost_values(Guesser *self, uint32_t input) {
    bool in_memory = value_at(self, self->inputs.items[input])->in_memory;
    ValueId end = self->event->first_write;
    uint32_t found = 0;
    for (ValueId id = end; id-- > end - MIN(end, LOST_VALUE_REACH) && found < MAX_PER_OPERAND;) {
        const Value *value = value_at(self, id);
        if (value->last_read != NEVER || value->in_memory != in_memory ||
            self->recording->events.items[value->producer].cycle >= self->event->cycle)
            continue;
        bool is_promising = try_input(self, input, value->word);
        guess_destination(self, input, id, is_promising);
        if (is_promising && !in_memory && self->scratch[value->address] == id &&
            !is_other_lane(self, input, id))
            keep_operand(self, input, id, LIKELY);
        found += is_promising;
    }
}

// What a load or a const would have fetched from, as a load; or NO_ADDRESS.
static uint32_t address_as_load(const Guesser *self, ValueId value) {
    const Event *event = &self->recording->events.items[value_at(self, value)->producer];
    if (event->op == OP_LOAD)
        return history_address(self->history, event);
    uint32_t pointer = value_at(self, value)->word;
    if (event->op != OP_CONST || pointer >= self->recording->run.scratch_words)
        return NO_ADDRESS;
    ValueId held = self->scratch[pointer];
    while (held != NO_VALUE && held >= value)
        held = self->history->earlier[held];
    return held == NO_VALUE ? NO_ADDRESS : value_at(self, held)->word;
}

// The operand may be a lane that a narrow load just below it left stale, or a pointer's place
// where the word that it points to was meant.
static void guess_loads(Guesser *self, uint32_t input) {
    ValueId read = self->inputs.items[input];
    uint32_t address = value_at(self, read)->address;
    for (uint32_t lane = 0; lane < VLEN && lane <= address; lane++) {
        for (ValueId below = self->scratch[address - lane], tries = 0;
             below != NO_VALUE && tries < VLEN && value_at(self, below)->producer != NO_EVENT &&
             (below >= read || value_at(self, read)->producer == NO_EVENT);
             below = self->history->earlier[below], tries++) {
            const Event *event = &self->recording->events.items[value_at(self, below)->producer];
            uint32_t from = address_as_load(self, below);
            if (from == NO_ADDRESS || from + lane >= self->recording->run.memory_words)
                continue;
            bool is_promising =
                try_input(self, input, history_memory_at(self->history, from + lane, event->cycle));
            keep_if(self, is_promising,
                    repair_of(self->history, below, REPAIR_OPERATION, 0, lane ? OP_VLOAD : OP_LOAD),
                    LIKELY);
        }
    }
}

// A word that nothing else reads, is the walker's own, or lies close by, is the likelier meant.
static Doubt doubt_of_operand(const Guesser *self, ValueId read, ValueId other) {
    const Mark *marks = self->history->diagnosis->marks;
    uint32_t apart = (uint32_t)abs((int32_t)value_at(self, read)->address -
                                   (int32_t)value_at(self, other)->address);
    if (value_at(self, other)->last_read == NEVER ||
        (marks && marks[other].walker == self->lead->walker))
        return LIKELY;
    return apart == 1 || apart == VLEN || self->history->is_constant[other] ? PLAUSIBLE
                                                                            : FAR_FETCHED;
}

static void guess_operands(Guesser *self, uint32_t input) {
    uint32_t found[FITTED] = {0};
    for (uint32_t address = 0; address < self->recording->run.scratch_words; address++) {
        ValueId other = self->scratch[address];
        if (other == NO_VALUE)
            continue;
        Doubt doubt = doubt_of_operand(self, self->inputs.items[input], other);
        if (found[doubt] == MAX_PER_OPERAND || is_other_lane(self, input, other) ||
            !try_input(self, input, value_at(self, other)->word))
            continue;
        found[doubt]++;
        keep_operand(self, input, other, doubt);
        guess_destination(self, input, other, true);
    }
}

// Brings `scratch` to the start of a cycle, forward or back.
static void wind_scratch(Guesser *self, uint32_t cycle) {
    const Recording *recording = self->recording;
    EventId first = recording_first_event(recording, cycle);
    ValueId until = first < recording->events.count ? recording->events.items[first].first_write
                                                    : (ValueId)recording->values.count;
    for (; self->scratch_until < until; self->scratch_until++)
        if (!value_at(self, self->scratch_until)->in_memory)
            self->scratch[value_at(self, self->scratch_until)->address] = self->scratch_until;
    while (self->scratch_until > until)
        if (!value_at(self, --self->scratch_until)->in_memory)
            self->scratch[value_at(self, self->scratch_until)->address] =
                self->history->earlier[self->scratch_until];
}

static void turn_to_suspect(Guesser *self, size_t rank) {
    self->rank = rank;
    self->value = self->lead->suspects.items[rank];
    self->event = history_maker(self->history, self->value);
    self->inputs = value_inputs(self->recording, self->value);
    wind_scratch(self, self->event->cycle);
    replay_start(&self->replay, self->value, self->operands);
}

static void guess_for_suspect(Guesser *self, size_t rank) {
    turn_to_suspect(self, rank);
    for (uint32_t input = 0; input < self->inputs.count; input++) {
        ValueId read = self->inputs.items[input];
        guess_order(self, input, false);
        guess_order(self, input, true);
        if (rank < QUICK_SUSPECTS)
            guess_lost_values(self, input);
        if (value_at(self, read)->in_memory)
            continue;
        guess_loads(self, input);
        if (self->history->is_constant[read])
            guess_constants(self, input);
        if (rank < NEAR_SUSPECTS && self->event->write_count > 1)
            hunch_widening(self, false, value_at(self, read)->address, read);
        if (rank < NEAR_SUSPECTS)
            guess_misplaced_front(self, input);
    }
    if (self->event->op == OP_CONST || self->event->op == OP_ADD_IMM)
        guess_constants(self, self->inputs.count);
    if (op_writes_memory(self->event->op))
        hunch_other_pointers(self);
    guess_swaps(self);
    guess_operations(self);
}

static void search_for_suspect(Guesser *self, size_t rank) {
    turn_to_suspect(self, rank);
    for (uint32_t input = 0; input < self->inputs.count; input++) {
        if (rank >= QUICK_SUSPECTS)
            guess_lost_values(self, input);
        if (!value_at(self, self->inputs.items[input])->in_memory)
            guess_operands(self, input);
    }
}

static int by_belief(const void *left, const void *right) {
    const RankedRepair *a = left, *b = right;
    if (a->doubt != b->doubt)
        return a->doubt < b->doubt ? -1 : 1;
    if (a->repair.kind != b->repair.kind)
        return a->repair.kind < b->repair.kind ? -1 : 1;
    return a->number < b->number ? -1 : 1;
}

Repairs guess_repairs(const History *history, const Lead *lead, GuessDepth depth) {
    const Run *run = &history->recording->run;
    Guesser self = {history, history->recording, lead, replay_make(history, lead),
                    .scratch = NEW(ValueId, run->scratch_words)};
    memset(self.scratch, 0xFF, run->scratch_words * sizeof *self.scratch);
    size_t count = MIN(lead->suspects.count, depth == GUESS_QUICKLY ? QUICK_SUSPECTS : SIZE_MAX);
    for (size_t i = 0; i < count && self.replay.steps < MAX_REPLAY_STEPS; i++)
        guess_for_suspect(&self, i);
    // Searching all of scratch is dear, so it comes second.
    for (size_t i = 0;
         depth == GUESS_THOROUGHLY && i < count && self.replay.steps < MAX_REPLAY_STEPS; i++)
        search_for_suspect(&self, i);
    hunch_widening(&self, true, lead->address, lead->end);

    Repairs repairs = {0};
    if (self.guesses.count)
        qsort(self.guesses.items, self.guesses.count, sizeof(RankedRepair), by_belief);
    ARRAY_EACH (const RankedRepair, guess, self.guesses)
        ARRAY_PUSH(repairs, guess->repair);
    ARRAY_FREE(self.guesses);
    memory_free(self.scratch);
    replay_free(&self.replay);
    return repairs;
}
