#include "judge/diagnosis/replay.h"

#include "support/simd.h"
#include "support/sort.h"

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
    } else {
        for (uint32_t lane = 0; lane < VLEN; lane++)
            ARRAY_PUSH(replay.addresses, lead->address - lane);
    }
    if (!replay.goals.count)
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
    return count_below(lead->members.items, lead->members.count, sizeof(ValueId), value);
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
    dependent.op = slot->op;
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

static bool is_among(uint32_t word, const uint32_t *words, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (words[i] == word)
            return true;
    return false;
}

// For a load or a store: the word of memory that it now goes to.
static uint32_t address_of(const Replay *replay, const Dependent *dependent, uint32_t base) {
    return base + dependent->value - history_maker(replay->history, dependent->value)->first_write;
}

static uint32_t load_afresh(const Replay *replay, const Dependent *dependent, uint32_t base) {
    const History *history = replay->history;
    uint32_t address = address_of(replay, dependent, base);
    return address < history->recording->run.memory_words
               ? history_memory_at(history, address,
                                   history_maker(history, dependent->value)->cycle)
               : 0;
}

// Works out one dependent afresh, and returns its first operand.
ALWAYS_INLINE uint32_t redo(Replay *replay, size_t at, Op first_op,
                            const uint32_t operands[MAX_OPERANDS - 1]) {
    const Dependent *dependent = &replay->dependents.items[at];
    uint32_t *words = replay->words.items, *out = &words[at * WORDS_EACH];
    uint32_t a = at ? words[dependent->operands[0]] : operands[0],
             b = at ? words[dependent->operands[1]] : operands[1],
             c = at ? words[dependent->operands[2]] : operands[2];
    Op op = at ? dependent->op : first_op;
    if (op_is_pure(op))
        *out = op_divides(op) && !b ? 0 : op_evaluate(op, a, b, c);
    else
        *out = op_writes_memory(op) || a == out[1] ? b : load_afresh(replay, dependent, a);
    return a;
}

// Whether a stored word would then be in one of its own walker's places.
static bool goes_home(const History *history, ValueId stored, uint32_t address) {
    const Diagnosis *diagnosis = history->diagnosis;
    if (!diagnosis->marks)
        return false;
    uint32_t owner = diagnosis->marks[value_inputs(history->recording, stored).items[1]].walker;
    return owner != NO_WALKER && diagnosis_walker_at(diagnosis, address) == owner;
}

// Whether a store now puts the lead's word right, or a walker's word where it belongs.
static bool stores_rightly(const Replay *replay, const Dependent *dependent, uint32_t base,
                           uint32_t word) {
    const History *history = replay->history;
    const Value *was = &history->values[dependent->value];
    uint32_t address = address_of(replay, dependent, base);
    if (address == replay->lead->address && word == history->diagnosis->expected[address] &&
        (word != was->word || address != was->address))
        return true;
    return address != was->address && goes_home(history, dependent->value, address);
}

bool replay_try(Replay *replay, Op op, const uint32_t operands[MAX_OPERANDS - 1]) {
    size_t goals = has_near_goals(replay) ? replay->goals.count : 0;
    replay->steps += replay->dependents.count;
    for (size_t at = 0; at < replay->dependents.count; at++) {
        const Dependent *dependent = &replay->dependents.items[at];
        uint32_t base = redo(replay, at, op, operands), word = replay->words.items[at * WORDS_EACH];
        if (op_writes_memory(dependent->op) && stores_rightly(replay, dependent, base, word))
            return true;
        if (!at && word == replay->history->values[dependent->value].word)
            break;
        if (is_among(word, replay->goals.items, goals) &&
            word != replay->history->values[dependent->value].word)
            return true;
    }
    return false;
}

// How many of a dependent's low bits are those of the goal.
static int bits_right(Replay *replay, Op op, const uint32_t operands[MAX_OPERANDS - 1],
                      size_t dependent, uint32_t goal) {
    replay->steps += dependent + 1;
    for (size_t at = 0; at <= dependent; at++)
        redo(replay, at, op, operands);
    uint32_t wrong = replay->words.items[dependent * WORDS_EACH] ^ goal;
    return wrong ? __builtin_ctz(wrong) : 32;
}

uint32_t replay_solve(Replay *replay, Op op, const uint32_t operands[MAX_OPERANDS - 1],
                      uint32_t input, size_t dependent, uint32_t goal) {
    uint32_t tried[MAX_OPERANDS - 1];
    memcpy(tried, operands, sizeof tried);
    tried[input] = 0;
    int right = bits_right(replay, op, tried, dependent, goal);
    for (int bit = 0; bit <= right && right < 32; bit++) {
        tried[input] ^= 1U << bit;
        int with_bit = bits_right(replay, op, tried, dependent, goal);
        tried[input] ^= (uint32_t)(with_bit <= right) << bit;
        right = MAX(right, with_bit);
    }
    return right == 32 ? tried[input] : operands[input];
}
