#include "judge/diagnosis/progress.h"

#include "judge/workloads/walk.h"

enum {
    MAX_FOLLOWED_ROUNDS = 1 << 20, // over all walkers; no whole run of more can be recorded
    PART_REACH = 3,                // steps ahead, which covers two fused stages
};

Walks walks_follow(Shape shape, const uint32_t *start) {
    Layout layout = shape_layout(shape);
    Walks walks = {.steps = 1 + shape.rounds * STEPS_PER_ROUND,
                   .walkers = shape.batch,
                   .rounds = shape.rounds,
                   .nodes = layout.nodes};
    uint32_t *word = walks.words = NEW(uint32_t, (size_t)walks.steps * shape.batch);
    uint32_t *child = walks.children = NEW(uint32_t, (size_t)shape.rounds * shape.batch);
    WalkRound rounds[MAX_ROUNDS];
    for (uint32_t walker = 0; walker < shape.batch; walker++) {
        walk_follow(shape, start, walker, rounds);
        *word++ = start[layout.values + walker];
        for (uint32_t round = 0; round < shape.rounds; round++) {
            *child++ = round ? rounds[round - 1][WALK_NEXT_IDX] : 0;
            *word++ = rounds[round][WALK_VAL] ^ rounds[round][WALK_NODE_VAL];
            for (uint32_t stage = 0; stage < HASH_STAGE_COUNT; stage++)
                *word++ = rounds[round][WALK_HASH_STAGE + stage];
        }
    }
    return walks;
}

void walks_free(Walks *walks) {
    memory_free(walks->words);
    memory_free(walks->children);
}

static Match compare(uint32_t word, uint32_t expected) {
    if (word == expected)
        return MATCH_EXACT;
    return (word ^ HASH_MASK) == expected ? MATCH_MASKED : MATCH_NONE;
}

// Whether `word` is a term of the hash stage that makes step `step` of the walk.
static bool is_term(uint32_t word, const uint32_t *walk, uint32_t step) {
    uint32_t phase = (step - 1) % STEPS_PER_ROUND, input = walk[step - 1];
    if (phase == 0)
        return false;
    const HashStage *stage = &hash_stages[phase - 1];
    uint32_t shifted = op_evaluate(stage->shift, input, stage->amount, 0);
    return word == shifted || word == op_evaluate(stage->mix, input, stage->constant, 0) ||
           (stage->mix == OP_XOR && word == (input ^ shifted));
}

// Whether `word` is on the way to the node that a walker needs next, if it is between rounds.
static bool is_lookup(uint32_t word, const Walks *walks, const uint32_t *walk, Mark from,
                      bool loaded) {
    if (from.step % STEPS_PER_ROUND || from.step + 1U == walks->steps)
        return false;
    if (compare(word, walk[from.step] ^ walk[from.step + 1]) != MATCH_NONE)
        return true;
    // Computed words this small are too common to be told apart, except for the parity itself.
    if (word <= 2 && !loaded)
        return from.match >= MATCH_MASKED &&
               word == ((walk[from.step] ^ (from.match == MATCH_MASKED ? HASH_MASK : 0)) & 1);
    uint32_t child =
        walks->children[(size_t)from.walker * walks->rounds + from.step / STEPS_PER_ROUND];
    uint32_t index = child < walks->nodes ? child : 0;
    return word == child || word == index || word == HEADER_WORDS + index;
}

// The mark of a word that was computed from a value marked `from`.
static Mark advance(const Walks *walks, Mark from, uint32_t word, bool loaded) {
    const uint32_t *walk = walks->words + (size_t)from.walker * walks->steps;
    uint32_t last = MIN(from.step + (uint32_t)STEPS_PER_ROUND, walks->steps - 1);
    for (uint32_t step = from.step + (from.match == MATCH_NONE); step <= last; step++) {
        Match match = compare(word, walk[step]);
        // The last stage's first term is its input xor the same constant.
        if (match == MATCH_MASKED && step % STEPS_PER_ROUND == STEPS_PER_ROUND - 1)
            return (Mark){from.walker, (uint16_t)step, MATCH_PART, 1};
        if (match != MATCH_NONE)
            return (Mark){from.walker, (uint16_t)step, (uint8_t)match, 0};
    }
    if (from.distance == PART_DISTANCE)
        return (Mark){from.walker, from.step, MATCH_NONE, PART_DISTANCE};
    bool is_part = is_lookup(word, walks, walk, from, loaded);
    last = from.match == MATCH_NONE ? 0 : MIN(last, from.step + (uint32_t)PART_REACH);
    for (uint32_t step = from.step + 1U; step <= last; step++)
        is_part = is_part || is_term(word, walk, step);
    return (Mark){from.walker, from.step, is_part ? MATCH_PART : MATCH_NONE, from.distance + 1};
}

bool mark_says_more(Mark a, Mark b) {
    if (b.walker == NO_WALKER)
        return true;
    if (a.match != b.match)
        return a.match > b.match;
    return a.step != b.step ? a.step > b.step : a.distance > b.distance;
}

// Arithmetic that changes nothing has more likely met a stray zero than made a copy.
static bool changes_nothing(const Value *values, ValueId value, Inputs inputs) {
    uint32_t word = values[value].word;
    return word > 1 &&
           (word == values[inputs.items[0]].word || word == values[inputs.items[1]].word);
}

static Mark mark_computed(const Recording *recording, const Walks *walks, const Mark *marks,
                          ValueId value) {
    const Value *values = recording->values.items;
    Mark best = {.walker = NO_WALKER};
    Inputs inputs = value_causes(recording, value);
    for (uint32_t i = 0; i < inputs.count; i++) {
        Mark from = marks[inputs.items[i]];
        if (from.walker == NO_WALKER || (from.walker == best.walker && from.step < best.step))
            continue;
        Mark mark = advance(walks, from, values[value].word, values[inputs.items[i]].in_memory);
        if (mark_says_more(mark, best))
            best = mark;
    }
    if (best.walker == NO_WALKER)
        return best;
    Op op = op_scalar_form(recording->events.items[values[value].producer].op);
    if (op_is_scalar_binary(op) && changes_nothing(values, value, inputs))
        best.match = MATCH_NONE;
    // The xor with the node has failed, so all that follows is noise.
    if (op == OP_XOR && best.match == MATCH_NONE && best.step % STEPS_PER_ROUND == 0 &&
        word_is_large(values[value].word))
        best.distance = PART_DISTANCE;
    return best;
}

Mark *progress_mark(const Recording *recording, Shape shape, const uint32_t *start) {
    if ((uint64_t)shape.batch * shape.rounds > MAX_FOLLOWED_ROUNDS)
        return NULL;
    Walks walks = walks_follow(shape, start);
    uint32_t inputs = shape_layout(shape).values;
    Mark *marks = NEW(Mark, recording->values.count);
    for (ValueId id = 0; id < recording->values.count; id++) {
        const Value *value = &recording->values.items[id];
        if (value->producer == NO_EVENT && value->in_memory &&
            value->address - inputs < shape.batch)
            marks[id] = (Mark){value->address - inputs, 0, MATCH_EXACT, 0};
        else
            marks[id] = mark_computed(recording, &walks, marks, id);
    }
    walks_free(&walks);
    return marks;
}

void step_format(Text *text, uint32_t step) {
    uint32_t round = (step - 1) / STEPS_PER_ROUND, phase = (step - 1) % STEPS_PER_ROUND;
    if (step == 0)
        text_add(text, "its input");
    else if (phase == 0)
        text_printf(text, "round %u, value ^ node", round);
    else
        text_printf(text, "round %u, hash stage %u", round, phase - 1);
}
