#include "judge/diagnosis/replay.h"

enum {
    WORDS_EACH = MAX_OPERANDS,
    NEAR_DEPENDENTS = 48,  // enough to reach a walker's next step
    FAR_DEPENDENTS = 1024, // where only the result can tell
};

static void add_walker_goals(Replay *replay) {
    const Walks *walks = &replay->history->walks;
    const Lead *lead = replay->lead;
    const uint32_t *walk = walks->words + (size_t)lead->walker * walks->steps;
    // Any load can fetch an input, so that alone is no goal.
    uint32_t first = MAX(lead->steps, 1);
    for (uint32_t step = first; step < MIN(first + STEPS_PER_ROUND / 2, walks->steps); step++) {
        ARRAY_PUSH(replay->goals, walk[step]);
        ARRAY_PUSH(replay->goals, walk[step] ^ HASH_MASK);
    }
    uint32_t round = lead->steps / STEPS_PER_ROUND;
    uint32_t home = shape_layout(replay->history->diagnosis->workload->shape).values + lead->walker;
    if (lead->steps && round < walks->rounds) {
        uint32_t child = walks->children[(size_t)lead->walker * walks->rounds + round];
        ARRAY_PUSH(replay->addresses, HEADER_WORDS + (child < walks->nodes ? child : 0));
    } else {
        ARRAY_PUSH(replay->addresses, home);
        ARRAY_PUSH(replay->addresses, home - lead->walker % VLEN);
    }
}

Replay replay_make(const History *history, const Lead *lead) {
    Replay replay = {history, lead, .places = NEW(uint32_t, lead->members.count)};
    if (lead->walker != NO_WALKER) {
        add_walker_goals(&replay);
    } else if (lead->address != NO_ADDRESS) {
        for (uint32_t lane = 0; lane < VLEN; lane++)
            ARRAY_PUSH(replay.addresses, lead->address - lane);
    }
    if (!replay.goals.count && lead->address != NO_ADDRESS)
        ARRAY_PUSH(replay.goals, history->diagnosis->expected[lead->address]);
    return replay;
}

void replay_free(Replay *replay) {
    ARRAY_FREE(replay->goals);
    ARRAY_FREE(replay->addresses);
    ARRAY_FREE(replay->dependents);
    ARRAY_FREE(replay->words);
    memory_free(replay->places);
}

// Whether a goal can be met on the way, and not only in the result.
static bool has_near_goals(const Replay *replay) {
    return replay->lead->walker != NO_WALKER && replay->lead->steps < replay->history->walks.steps;
}

static size_t member_position(const Lead *lead, ValueId value) {
    size_t low = 0, high = lead->members.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (lead->members.items[middle] < value)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

// The first is added whatever its operands are.
static void add_if_dependent(Replay *replay, size_t member) {
    const Recording *recording = replay->history->recording;
    const Lead *lead = replay->lead;
    ValueId value = lead->members.items[member];
    Inputs inputs = value_inputs(recording, value);
    Dependent dependent = {.value = value};
    bool depends = !replay->dependents.count;
    for (uint32_t i = 0; i < MAX_OPERANDS - 1; i++) {
        size_t at = i < inputs.count ? member_position(lead, inputs.items[i]) : member;
        uint32_t place =
            at < member && lead->members.items[at] == inputs.items[i] ? replay->places[at] : 0;
        dependent.operands[i] =
            place ? (place - 1) * WORDS_EACH : (uint32_t)replay->words.count + 1 + i;
        depends |= place != 0;
    }
    if (!depends)
        return;
    const Value *values = recording->values.items;
    const Slot *slot =
        &recording->program->slots.items[recording->events.items[values[value].producer].slot];
    ARRAY_PUSH(replay->words, values[value].word);
    for (uint32_t i = 0; i < MAX_OPERANDS - 1; i++)
        ARRAY_PUSH(replay->words,
                   i < inputs.count ? values[inputs.items[i]].word : slot->operands[i + 1]);
    ARRAY_PUSH(replay->dependents, dependent);
    replay->places[member] = (uint32_t)replay->dependents.count;
}

void replay_start(Replay *replay, ValueId value, uint32_t operands[MAX_OPERANDS - 1]) {
    const Lead *lead = replay->lead;
    ARRAY_EACH (const Dependent, dependent, replay->dependents)
        replay->places[member_position(lead, dependent->value)] = 0;
    replay->dependents.count = replay->words.count = 0;
    size_t most = has_near_goals(replay) ? NEAR_DEPENDENTS : FAR_DEPENDENTS;
    for (size_t member = member_position(lead, value);
         member < lead->members.count && replay->dependents.count < most; member++) {
        add_if_dependent(replay, member);
        replay->steps += MAX_OPERANDS;
    }
    memcpy(operands, replay->words.items + 1, (MAX_OPERANDS - 1) * sizeof *operands);
}

uint32_t replay_memory_at(const History *history, uint32_t address, uint32_t cycle) {
    const Recording *recording = history->recording;
    ValueId held = recording_holds(recording, true, address);
    for (; held != NO_VALUE; held = history->earlier[held]) {
        const Value *value = &recording->values.items[held];
        if (value->producer == NO_EVENT || recording->events.items[value->producer].cycle < cycle)
            return value->word;
    }
    return history->diagnosis->start[address];
}

static bool is_among(uint32_t word, const uint32_t *words, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (words[i] == word)
            return true;
    return false;
}

static Promise judge_offender(const Replay *replay, uint32_t word) {
    const Run *run = &replay->history->recording->run;
    if (run->fault.kind == FAULT_ZERO_DIVISOR)
        return word ? AVOIDS_FAULT : LEADS_NOWHERE;
    return is_among(word, replay->addresses.items, replay->addresses.count) ? REACHES_GOAL
           : word < run->memory_words                                       ? AVOIDS_FAULT
                                                                            : LEADS_NOWHERE;
}

Promise replay_try(Replay *replay, Op op, const uint32_t operands[MAX_OPERANDS - 1]) {
    const Recording *recording = replay->history->recording;
    const Lead *lead = replay->lead;
    uint32_t *words = replay->words.items;
    bool is_near = has_near_goals(replay);
    Promise promise = LEADS_NOWHERE;
    for (size_t at = 0; at < replay->dependents.count; at++) {
        const Dependent *dependent = &replay->dependents.items[at];
        const Value *value = &recording->values.items[dependent->value];
        const Event *event = &recording->events.items[value->producer];
        uint32_t in[MAX_OPERANDS - 1], *out = &words[at * WORDS_EACH];
        for (uint32_t i = 0; i < MAX_OPERANDS - 1; i++)
            in[i] = at ? words[dependent->operands[i]] : operands[i];
        op = at ? event->op : op;
        uint32_t address = in[0] + (dependent->value - event->first_write);
        replay->steps++;
        if (op_is_pure(op)) {
            *out = op_divides(op) && !in[1] ? 0 : op_evaluate(op, in[0], in[1], in[2]);
        } else if (op_writes_memory(op) || in[0] == out[1]) {
            *out = in[1];
        } else {
            *out = address < recording->run.memory_words
                       ? replay_memory_at(replay->history, address, event->cycle)
                       : 0;
        }
        if (op_writes_memory(op) && address == lead->address && address != NO_ADDRESS &&
            *out == replay->history->diagnosis->expected[address] &&
            (*out != value->word || address != value->address))
            return REACHES_GOAL;
        if (*out == value->word) {
            if (!at)
                break;
        } else if (is_near && is_among(*out, replay->goals.items, replay->goals.count)) {
            return REACHES_GOAL;
        } else if (dependent->value == lead->end && lead->address == NO_ADDRESS) {
            promise = judge_offender(replay, *out);
        }
    }
    return promise;
}
