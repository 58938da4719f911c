#include "judge/diagnosis/probe.h"

#include "judge/workloads/hash.h"

enum {
    MAX_NEAR_LINES = 24,
    MAX_STEERING_LINES = 32,
    MAX_LINES = 96,
    FELLOWS_EACH_WAY = 3,
    MAX_FELLOW_DISTANCE = 2048, // slots; a line may make one for each walker before the next begins
    MAX_JUMP_SLIP = 3,          // bundles
    NEIGHBOURHOOD = 16,         // scratch words on either side, among which a pointer's fellows lie
};

typedef ARRAY(EventId) EventList;

typedef struct {
    const History *history;
    Spreader *spreader;
    const Lead *lead;
    Repairs repairs, rarer;
    EventList probed;
    SlotList made; // the slots that ran, in the order in which they were made, if that is known
} Prober;

static const Slot *slot_of(const Prober *self, const Repair *repair) {
    return &self->history->program->slots.items[repair->slot];
}

static Scope scope_of(const Prober *self, uint32_t slot) {
    if (self->history->is_lone_slip)
        return SAME_SLOT;
    bool has_line = program_origin(self->history->program, slot).line;
    return SAME_OPERATION | (has_line ? SAME_CALLER : SAME_SOURCES | SAME_CONSTANTS);
}

static void add(Prober *self, Repair repair, Rule rule, uint32_t number) {
    repair.scope = scope_of(self, repair.slot);
    repair.rule = rule;
    repair.number = number;
    bool is_address = repair.kind == REPAIR_OPERAND || repair.kind == REPAIR_DESTINATION;
    bool is_common = repair.kind != REPAIR_RESULT && repair.kind != REPAIR_REMOVAL &&
                     (!is_address || rule == RULE_LANE || repair.wanted != NO_VALUE);
    Repairs *list = is_common ? &self->repairs : &self->rarer;
    ARRAY_PUSH(*list, repair);
}

// The rarer repairs of some lines come after all their common ones, and before the next lines'.
static void end_lines(Prober *self) {
    ARRAY_EACH (const Repair, repair, self->rarer)
        ARRAY_PUSH(self->repairs, *repair);
    self->rarer.count = 0;
}

static bool is_listed(const Prober *self, const EventList *list, EventId id) {
    const History *history = self->history;
    ARRAY_EACH (const EventId, other, *list)
        if (history_are_alike(history, history->events[id].slot, history->events[*other].slot))
            return true;
    return false;
}

static void probe_constant(Prober *self, Repair repair, uint32_t word, bool steers) {
    for (size_t i = 0; i < COUNT_OF(common_slips); i++)
        add(self, repair, RULE_SHIFT, word + (uint32_t)common_slips[i]);
    if (!steers)
        return;
    const uint32_t words[] = {VLEN, 2 * word, word / 2, VLEN * word, word / VLEN, 0, 1};
    for (size_t i = 0; i < COUNT_OF(words); i++)
        add(self, repair, RULE_SAME, words[i]);
    const Workload *workload = self->history->diagnosis->workload;
    for (uint32_t i = 0; workload->is_tree_walk && i < HEADER_WORDS; i++) {
        uint32_t size = self->history->diagnosis->start[i];
        add(self, repair, RULE_SAME, size);
        add(self, repair, RULE_SHIFT, word + size);
        add(self, repair, RULE_SHIFT, word - size);
    }
    repair.scope = scope_of(self, repair.slot);
    uint32_t first = spreader_first_constant(self->spreader, &repair);
    const uint32_t distances[] = {VLEN * (word - first), 2 * (word - first), (word - first) / 2,
                                  (word - first) / VLEN};
    for (size_t i = 0; i < COUNT_OF(distances); i++)
        add(self, repair, RULE_SCALE, first + distances[i]);
}

static void probe_address(Prober *self, Repair repair, bool steers) {
    const History *history = self->history;
    uint32_t address = slot_of(self, &repair)->operands[repair.index];
    for (size_t i = 0; i < COUNT_OF(common_slips); i++)
        add(self, repair, RULE_SHIFT, address + (uint32_t)common_slips[i]);
    for (uint32_t other = address - MIN(address, NEIGHBOURHOOD);
         steers && other <= address + NEIGHBOURHOOD &&
         other < history->recording->run.scratch_words;
         other++) {
        ValueId held = recording_holds(history->recording, false, other);
        if (held != NO_VALUE && history->is_constant[held])
            add(self, repair_wanting(history, repair, held), RULE_SHIFT, other);
    }
}

// A line is best compared with its neighbours by the first slot that each made.
static Repair first_of_line(const Prober *self, Repair repair) {
    repair.scope = scope_of(self, repair.slot);
    repair.slot = spreader_slots(self->spreader, &repair)->items[0];
    const Event *first = &self->history->events[self->history->first_run[repair.slot]];
    return first->write_count
               ? repair_of(self->history, first->first_write, repair.kind, repair.index, 0)
               : repair;
}

// The operand may be another of a slot nearby, or have forgotten its lane or its group.
static void probe_variables(Prober *self, Repair repair, const SlotList *fellows) {
    repair = first_of_line(self, repair);
    uint32_t own = slot_of(self, &repair)->operands[repair.index];
    add(self, repair, RULE_LANE, own);
    add(self, repair, RULE_NO_LANE, own);
    ARRAY_EACH (const uint32_t, fellow, *fellows) {
        const Slot *slot = &self->history->program->slots.items[*fellow];
        repair.fellow = *fellow;
        for (uint32_t i = 0; i < MAX_OPERANDS; i++) {
            if (!role_words(op_table[slot->op].roles[i]))
                continue;
            repair.fellow_index = i;
            add(self, repair, RULE_FOLLOW, slot->operands[i]);
            add(self, repair, RULE_PAIR, slot->operands[i]);
            if (*fellow == repair.slot)
                add(self, repair, RULE_PAIR, own);
        }
    }
}

static bool makes_constant(Op op) {
    return op == OP_CONST || op == OP_VBROADCAST;
}

// The first slot of each run of slots that one line made, on one side of a slot.
static void list_fellows(const Prober *self, size_t position, int direction, SlotList *fellows) {
    const History *history = self->history;
    size_t first = fellows->count;
    uint32_t last = self->made.items[position];
    for (size_t i = 1; i < MAX_FELLOW_DISTANCE; i++) {
        size_t at = position + i * (size_t)direction;
        if (at >= self->made.count)
            return;
        uint32_t slot = self->made.items[at];
        if (makes_constant(history->program->slots.items[slot].op) &&
            !makes_constant(history->program->slots.items[self->made.items[position]].op))
            continue;
        if (!history_are_alike(history, slot, last) && fellows->count == first + FELLOWS_EACH_WAY)
            return;
        if (!history_are_alike(history, slot, last))
            ARRAY_PUSH(*fellows, slot);
        else if (direction < 0 && fellows->count > first)
            ARRAY_LAST(*fellows) = slot;
        last = slot;
    }
}

static void probe_fellows(Prober *self, ValueId value) {
    Repair repair = first_of_line(self, repair_of(self->history, value, REPAIR_REMOVAL, 0, 0));
    size_t position = 0;
    while (position < self->made.count && self->made.items[position] != repair.slot)
        position++;
    if (position == self->made.count)
        return;
    SlotList fellows = {0};
    ARRAY_PUSH(fellows, repair.slot);
    list_fellows(self, position, 1, &fellows);
    list_fellows(self, position, -1, &fellows);
    const uint8_t *roles = op_table[slot_of(self, &repair)->op].roles;
    for (uint32_t i = 0; i < MAX_OPERANDS; i++)
        if (role_words(roles[i]) || roles[i] == ROLE_OFFSET)
            probe_variables(self,
                            repair_of(self->history, value,
                                      role_writes(roles[i]) ? REPAIR_DESTINATION : REPAIR_OPERAND,
                                      i, 0),
                            &fellows);
    ARRAY_FREE(fellows);
}

// A read in the cycle of a write, or just after a write that buried something unread.
static void probe_order(Prober *self, Repair repair) {
    const History *history = self->history;
    ValueId later = history->later[repair.read], earlier = history->earlier[repair.read];
    if (later != NO_VALUE && history->values[later].producer != repair.event &&
        history_maker(history, later)->cycle == history->events[repair.event].cycle) {
        repair.wanted = later;
        add(self, repair, RULE_SAME, 0);
    }
    if (earlier != NO_VALUE && history->values[earlier].last_read == NEVER) {
        repair.wanted = earlier;
        add(self, repair, RULE_SAME, 0);
    }
}

// One step of a walk is short by an operation.
static void probe_result(Prober *self, ValueId value) {
    const Lead *lead = self->lead;
    Repair plus = repair_of(self->history, value, REPAIR_RESULT, OP_ADD, 0), with_xor = plus,
           times = plus;
    with_xor.index = OP_XOR;
    times.index = OP_MUL;
    add(self, plus, RULE_SAME, 1);
    add(self, plus, RULE_SAME, UINT32_MAX);
    if (lead->walker == NO_WALKER)
        return;
    add(self, with_xor, RULE_SAME, HASH_MASK);
    uint32_t phase = (lead->steps + STEPS_PER_ROUND - 1) % STEPS_PER_ROUND;
    if (phase) {
        const HashStage *stage = &hash_stages[phase - 1];
        add(self, stage->mix == OP_ADD ? plus : with_xor, RULE_SAME, stage->constant);
    } else {
        // An index may count from 0 or from 1, or be an address.
        const uint32_t bases[] = {HEADER_WORDS, -(uint32_t)HEADER_WORDS, HEADER_WORDS - 1,
                                  1U - HEADER_WORDS};
        for (size_t i = 0; i < COUNT_OF(bases); i++)
            add(self, plus, RULE_SAME, bases[i]);
        add(self, times, RULE_SAME, 2);
        add(self, with_xor, RULE_SAME, 1);
    }
}

// Whether the word has been written more than once by slots that depend on it.
static bool is_counter(const History *history, ValueId value) {
    ValueId later = history->later[value];
    return history->has_jumps && (history->earlier[value] != NO_VALUE || later != NO_VALUE);
}

static void probe_operand(Prober *self, ValueId value, uint32_t index, bool steers) {
    const History *history = self->history;
    Repair repair = repair_of(history, value, REPAIR_CONSTANT, index, 0);
    const Slot *slot = slot_of(self, &repair);
    Role role = op_table[slot->op].roles[index];
    if (role == ROLE_OFFSET)
        add(self, repair, RULE_SAME, 0);
    if (role == ROLE_IMMEDIATE)
        probe_constant(self, repair, slot->operands[index], steers);
    else if (role_reads(role) && history->is_constant[repair.read] &&
             !is_counter(history, repair.read))
        probe_constant(self, repair, history->values[repair.read].word,
                       steers || !history_maker(history, repair.read) ||
                           op_scalar_form(slot->op) == OP_LT);
    if (role != ROLE_IMMEDIATE)
        probe_address(self,
                      repair_of(history, value,
                                role_writes(role) ? REPAIR_DESTINATION : REPAIR_OPERAND, index, 0),
                      steers && role == ROLE_READ);
}

static void probe_value(Prober *self, ValueId value, bool steers) {
    const History *history = self->history;
    EventId id = history->values[value].producer;
    if (is_listed(self, &self->probed, id))
        return;
    ARRAY_PUSH(self->probed, id);
    Op own = history->events[id].op;
    const OpInfo *info = &op_table[own];
    for (uint32_t i = 0; i < value_inputs(history->recording, value).count; i++)
        probe_order(self, repair_of(history, value, REPAIR_ORDER, operand_index(own, i), 0));
    for (uint32_t i = 0; i < info->operand_count; i++) {
        probe_operand(self, value, i, steers);
        for (uint32_t j = 0; j < i; j++)
            add(self, repair_of(history, value, REPAIR_SWAP, j, 0), RULE_SAME, i);
    }
    probe_fellows(self, value);
    for (Op op = 0; op <= OP_COREID; op++)
        if (op != own && op_is_pure(own) &&
            memcmp(op_table[op].roles, info->roles, sizeof info->roles) == 0)
            add(self, repair_of(history, value, REPAIR_OPERATION, 0, 0), RULE_SAME, op);
    add(self, repair_of(history, value, REPAIR_OPERATION, 0, 0), RULE_SAME, op_other_width(own));
    add(self, repair_of(history, value, REPAIR_REMOVAL, 0, 0), RULE_SAME, 0);
    if (!history->is_constant[value])
        probe_result(self, value);
}

static void probe_jump(Prober *self, EventId id) {
    const History *history = self->history;
    const OpInfo *info = &op_table[history->events[id].op];
    Repair repair = repair_of_event(history, id, REPAIR_CONSTANT, info->operand_count - 1U, 0);
    uint32_t target = slot_of(self, &repair)->operands[repair.index];
    for (uint32_t slip = 1; !role_reads(info->roles[repair.index]) && slip <= MAX_JUMP_SLIP;
         slip++) {
        add(self, repair, RULE_SHIFT, target - slip);
        add(self, repair, RULE_SHIFT, target + slip);
    }
    if (!role_reads(info->roles[0]))
        return;
    probe_address(self, repair_of_event(history, id, REPAIR_OPERAND, 0, 0), true);
    repair = repair_of_event(history, id, REPAIR_ORDER, 0, 0);
    repair.read = event_reads(history->recording, &history->events[id])[0];
    probe_order(self, repair);
}

// A jump, or a load or store of what the walkers own. If one is never begun, its load may be
// anywhere.
static bool steers(const History *history, const Event *event, bool is_begun) {
    if (!op_reads_memory(event->op) && !op_writes_memory(event->op))
        return op_jumps(event->op);
    ValueId address = event_reads(history->recording, event)[0];
    return history->is_constant[address] &&
           (!history->walks.words ||
            history->values[address].word >= HEADER_WORDS + (is_begun ? history->walks.nodes : 0));
}

static void list_makers(Prober *self, EventList *list, const Event *event) {
    const History *history = self->history;
    for (uint32_t i = 0; i < event->read_count && list->count < MAX_STEERING_LINES; i++) {
        ValueId read = event_reads(history->recording, event)[i];
        EventId maker = history->values[read].producer;
        if (maker != NO_EVENT && history->is_constant[read] && !is_listed(self, list, maker))
            ARRAY_PUSH(*list, maker);
    }
}

// The lines that steer, after those that they take their constants from.
static void probe_steering(Prober *self) {
    const History *history = self->history;
    EventList list = {0};
    for (EventId id = (EventId)history->recording->events.count;
         id-- && list.count < MAX_STEERING_LINES / 2;)
        if (steers(history, &history->events[id], self->lead->steps) && !is_listed(self, &list, id))
            ARRAY_PUSH(list, id);
    size_t users = list.count;
    for (size_t at = 0; at < list.count; at++) {
        const Event *event = &history->events[list.items[at]];
        list_makers(self, &list, event);
        Repair first =
            first_of_line(self, repair_of_event(history, list.items[at], REPAIR_REMOVAL, 0, 0));
        list_makers(self, &list, &history->events[history->first_run[first.slot]]);
    }
    for (size_t i = 0; i < list.count; i++) {
        EventId id = list.items[(users + i) % list.count];
        if (history->events[id].write_count)
            probe_value(self, history->events[id].first_write, true);
        else
            probe_jump(self, id);
    }
    ARRAY_FREE(list);
    end_lines(self);
}

static void probe_suspects(Prober *self) {
    size_t most = self->probed.count + MAX_NEAR_LINES;
    for (size_t i = 0; i < self->lead->suspects.count && self->probed.count < most; i++)
        probe_value(self, self->lead->suspects.items[i], false);
}

// A line none of whose results is read may have put them in the wrong place, or be overlooked.
static void probe_lines(Prober *self, bool unread_only) {
    const History *history = self->history;
    if (!self->made.count)
        return;
    spreader_list_lines(self->spreader);
    const SlotTraits *start = self->spreader->by_line.items,
                     *last = start + self->spreader->by_line.count;
    for (const SlotTraits *end = start; start < last; start = end) {
        ptrdiff_t unread = 0;
        for (; end < last && end->line == start->line; end++)
            unread += event_is_unread(history->recording,
                                      &history->events[history->first_run[end->slot]]);
        if (unread_only && 2 * unread <= end - start)
            continue;
        for (const SlotTraits *each = start;
             each < end && each - start < MAX_LINES && self->probed.count < MAX_LINES; each++) {
            const Event *event = &history->events[history->first_run[each->slot]];
            if (event->write_count)
                probe_value(self, event->first_write, false);
        }
    }
}

static SlotList list_as_made(const History *history) {
    const Program *program = history->program;
    uint32_t last = 0;
    ARRAY_EACH (const Origin, origin, program->origins)
        last = MAX(last, origin->serial);
    uint32_t *by_serial = NEW(uint32_t, (size_t)last + 1); // the slot plus one
    for (uint32_t slot = 0; slot < program->origins.count; slot++)
        if (history->first_run[slot] != NO_EVENT)
            by_serial[program->origins.items[slot].serial] = slot + 1;
    SlotList made = {0};
    for (size_t serial = 1; serial <= last; serial++)
        if (by_serial[serial])
            ARRAY_PUSH(made, by_serial[serial] - 1);
    memory_free(by_serial);
    return made;
}

static Repairs finish(Prober *self) {
    end_lines(self);
    ARRAY_FREE(self->rarer);
    ARRAY_FREE(self->probed);
    ARRAY_FREE(self->made);
    return self->repairs;
}

Repairs probe_makers(Spreader *spreader, const Lead *lead, ValueId constant) {
    enum { MAX_MAKERS = 3 };
    const History *history = spreader->history;
    Prober self = {history, spreader, lead, .made = {0}};
    for (unsigned i = 0; i < MAX_MAKERS && constant != NO_VALUE && history_maker(history, constant);
         i++) {
        probe_value(&self, constant, true);
        Inputs inputs = value_inputs(history->recording, constant);
        constant = inputs.count ? inputs.items[0] : NO_VALUE;
    }
    return finish(&self);
}

Repairs probe_repairs(Spreader *spreader, const Lead *lead) {
    const History *history = spreader->history;
    Prober self = {history, spreader, lead, .made = list_as_made(history)};
    // A walker that is never begun, or that is right to the end, was wrongly steered.
    if (!lead->steps || lead->steps == history->walks.steps ||
        (history->has_jumps && lead->deadline == NO_EVENT))
        probe_steering(&self);
    probe_lines(&self, true);
    end_lines(&self);
    probe_suspects(&self);
    end_lines(&self);
    probe_steering(&self);
    probe_lines(&self, false);
    return finish(&self);
}
