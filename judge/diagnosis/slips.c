#include "judge/diagnosis/slips.h"

enum {
    FELLOWS_EACH_WAY = 3,
    MAX_FELLOW_DISTANCE = 2048, // slots; a line may make one for each walker before the next begins
    MAX_JUMP_SLIP = 3,          // bundles
    NEIGHBOURHOOD = 16,         // scratch words on either side, among which a pointer's fellows lie
};

static const Slot *slot_of(const Prober *self, const Repair *repair) {
    return &self->history->program->slots.items[repair->slot];
}

static Scope scope_of(const Prober *self, uint32_t slot) {
    if (self->history->is_lone_slip)
        return SAME_SLOT;
    bool has_line = history_origin(self->history, slot).line;
    return SAME_OPERATION | (has_line ? SAME_CALLER : SAME_SOURCES | SAME_CONSTANTS);
}

bool slips_is_listed_constant(const Prober *self, uint32_t slot) {
    const History *history = self->history;
    return op_sets_constant(history->program->slots.items[slot].op) &&
           spreader_others(self->spreader, history->first_run[slot])->count <= MAX_LISTED_CONSTANTS;
}

static void add(Prober *self, Repair repair, Rule rule, uint32_t number) {
    repair.scope = scope_of(self, repair.slot);
    repair.rule = rule;
    repair.number = number;
    bool is_address = repair_is_of_address(&repair);
    bool is_common =
        repair.kind != REPAIR_RESULT && repair.kind != REPAIR_REMOVAL &&
        (!is_address || rule == RULE_LANE || rule == RULE_SCALE || repair.wanted != NO_VALUE);
    Repairs *list = is_common ? &self->repairs : &self->rarer;
    ARRAY_PUSH(*list, repair);
    repair.scope = SAME_SLOT;
    if (is_common && slips_is_listed_constant(self, repair.slot))
        ARRAY_PUSH(*list, repair);
}

static void add_constant(Prober *self, Repair repair, uint32_t word, bool steers) {
    for (size_t i = 0; i < COUNT_OF(common_slips); i++)
        add(self, repair, RULE_SHIFT, word + (uint32_t)common_slips[i]);
    if (!steers)
        return;
    const uint32_t words[] = {VLEN, 2 * word, word / 2, VLEN * word, word / VLEN, 0, 1};
    for (size_t i = 0; i < COUNT_OF(words); i++)
        add(self, repair, RULE_SAME, words[i]);
    if (MIN(word, -word) <= VLEN) // a step in the wrong direction
        add(self, repair, RULE_SAME, -word);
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

static void add_address(Prober *self, Repair repair, bool steers) {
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

Repair slips_first_of_line(const Prober *self, Repair repair) {
    repair.scope = scope_of(self, repair.slot);
    repair.slot = spreader_slots(self->spreader, &repair)->items[0];
    const Event *first = history_first_run(self->history, repair.slot);
    return first->write_count
               ? repair_of(self->history, first->first_write, repair.kind, repair.index, 0)
               : repair;
}

// The operand may be another of a slot nearby, have forgotten its lane or its group, or step by
// words where vectors are meant.
static void add_variables(Prober *self, Repair repair, const SlotList *fellows) {
    repair = slips_first_of_line(self, repair);
    uint32_t own = slot_of(self, &repair)->operands[repair.index];
    add(self, repair, RULE_LANE, own);
    add(self, repair, RULE_NO_LANE, own);
    add(self, repair, RULE_SCALE, own);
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
        if (op_sets_constant(history->program->slots.items[slot].op) &&
            !op_sets_constant(history->program->slots.items[self->made.items[position]].op))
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

static void add_fellows(Prober *self, ValueId value) {
    Repair repair =
        slips_first_of_line(self, repair_of(self->history, value, REPAIR_REMOVAL, 0, 0));
    size_t position = slot_list_find(&self->made, repair.slot);
    if (position == self->made.count)
        return;
    SlotList fellows = {0};
    ARRAY_PUSH(fellows, repair.slot);
    list_fellows(self, position, 1, &fellows);
    list_fellows(self, position, -1, &fellows);
    const uint8_t *roles = op_table[slot_of(self, &repair)->op].roles;
    for (uint32_t i = 0; i < MAX_OPERANDS; i++)
        if (role_words(roles[i]) || roles[i] == ROLE_OFFSET)
            add_variables(self,
                          repair_of(self->history, value,
                                    role_writes(roles[i]) ? REPAIR_DESTINATION : REPAIR_OPERAND, i,
                                    0),
                          &fellows);
    ARRAY_FREE(fellows);
}

// A read in the cycle of a write, or just after a write that buried something unread.
static void add_order(Prober *self, Repair repair) {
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
static void add_result(Prober *self, ValueId value) {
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

static void add_operand(Prober *self, ValueId value, uint32_t index, bool steers) {
    const History *history = self->history;
    Repair repair = repair_of(history, value, REPAIR_CONSTANT, index, 0);
    const Slot *slot = slot_of(self, &repair);
    Role role = op_table[slot->op].roles[index];
    if (role == ROLE_OFFSET)
        add(self, repair, RULE_SAME, 0);
    if (role == ROLE_IMMEDIATE)
        add_constant(self, repair, slot->operands[index], steers);
    else if (role_reads(role) && history->is_constant[repair.read] &&
             !history_is_counter(history, repair.read))
        add_constant(self, repair, history->values[repair.read].word,
                     steers || !history_maker(history, repair.read) ||
                         op_scalar_form(slot->op) == OP_LT);
    if (role != ROLE_IMMEDIATE)
        add_address(self,
                    repair_of(history, value,
                              role_writes(role) ? REPAIR_DESTINATION : REPAIR_OPERAND, index, 0),
                    steers && role == ROLE_READ);
}

void slips_of_value(Prober *self, ValueId value, bool steers) {
    const History *history = self->history;
    Op own = history_maker(history, value)->op;
    const OpInfo *info = &op_table[own];
    for (uint32_t i = 0; i < value_inputs(history->recording, value).count; i++)
        add_order(self, repair_of(history, value, REPAIR_ORDER, operand_index(own, i), 0));
    for (uint32_t i = 0; i < info->operand_count; i++) {
        add_operand(self, value, i, steers);
        for (uint32_t j = 0; j < i; j++)
            add(self, repair_of(history, value, REPAIR_SWAP, j, 0), RULE_SAME, i);
    }
    add_fellows(self, value);
    for (Op op = 0; op <= OP_COREID; op++)
        if (op != own && op_is_pure(own) &&
            memcmp(op_table[op].roles, info->roles, sizeof info->roles) == 0)
            add(self, repair_of(history, value, REPAIR_OPERATION, 0, 0), RULE_SAME, op);
    add(self, repair_of(history, value, REPAIR_OPERATION, 0, 0), RULE_SAME, op_other_width(own));
    add(self, repair_of(history, value, REPAIR_REMOVAL, 0, 0), RULE_SAME, 0);
    if (!history->is_constant[value])
        add_result(self, value);
}

// It may have the label of another jump, or be meant for the bundle after one.
static void add_labels(Prober *self, Repair repair) {
    enum { MAX_LABELS = 16 };
    const History *history = self->history;
    const Slot *own = slot_of(self, &repair);
    uint32_t own_target = 0, target = 0, found = 0;
    slot_target(own, history->events[repair.event].pc, &own_target);
    for (uint32_t pc = 0; pc < history->program->bundles.count && found < MAX_LABELS; pc++) {
        BUNDLE_EACH (slot, history->program, &history->program->bundles.items[pc]) {
            if (!slot_target(slot, pc, &target))
                continue;
            add(self, repair, RULE_SHIFT, own->operands[repair.index] + target - own_target);
            add(self, repair, RULE_SHIFT, own->operands[repair.index] + pc + 1 - own_target);
            found++;
        }
    }
}

void slips_of_jump(Prober *self, EventId id) {
    const History *history = self->history;
    const OpInfo *info = &op_table[history->events[id].op];
    Repair repair = repair_of_event(history, id, REPAIR_CONSTANT, info->operand_count - 1U, 0);
    uint32_t target = slot_of(self, &repair)->operands[repair.index];
    for (uint32_t slip = 1; !role_reads(info->roles[repair.index]) && slip <= MAX_JUMP_SLIP;
         slip++) {
        add(self, repair, RULE_SHIFT, target - slip);
        add(self, repair, RULE_SHIFT, target + slip);
    }
    if (!role_reads(info->roles[repair.index]))
        add_labels(self, repair);
    if (!role_reads(info->roles[0]))
        return;
    add_address(self, repair_of_event(history, id, REPAIR_OPERAND, 0, 0), true);
    repair = repair_of_event(history, id, REPAIR_ORDER, 0, 0);
    repair.read = event_reads(history->recording, &history->events[id])[0];
    add_order(self, repair);
}
