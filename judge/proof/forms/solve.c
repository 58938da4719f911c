#include "judge/proof/forms/solve.h"

#include "judge/proof/forms/choice.h"
#include "judge/proof/forms/combine.h"
#include "judge/proof/forms/range.h"

enum {
    MAX_CONE = 4096,  // forms under one that are searched for an input
    BLIND_TRIES = 12, // enough for a goal that one bit decides
    BIT_TRIES = 4,    // for each bit of a choice

    MAX_SOLVING_DEPTH = 8,
};

typedef struct {
    Sample *sample;
    Forms *forms;
    Random *random;
    uint32_t depth;
    Form changed; // the latest input, or NO_FORM
    uint32_t old_value;
} Solver;

// Forms in rising order, of which the last is a function of the first through the rest.
typedef struct {
    Solver *solver;
    const Part *forms;
    uint32_t count;
    uint32_t wanted;
} Inversion;

static void change(Solver *self, Form input, uint32_t value) {
    sample_forget(self->sample);
    self->changed = input;
    self->old_value = sample_value(self->sample, input);
    sample_choose(self->sample, input, value);
}

// The operands through which a change passes while every choice stays as it is.
static uint32_t active_count(const FormNode *node) {
    return node_has_table(node) ? 1 : node_child_count(node);
}

static Form active_operand(const Solver *self, const FormNode *node, uint32_t index) {
    return node_has_table(node) ? sample_leaf(self->sample, node) : node_child(node, index);
}

// By how much the stage misses its goal, as the bits that differ.
static uint32_t miss(const Inversion *stage, uint32_t tried) {
    Sample *sample = stage->solver->sample;
    uint32_t value = sample->values.items[stage->forms[0].atom].value = tried;
    for (uint32_t i = 1; i < stage->count; i++)
        value = sample->values.items[stage->forms[i].atom].value =
            sample_step(sample, stage->forms[i].atom);
    return value ^ stage->wanted;
}

static uint32_t invert_affine(const Inversion *stage, uint32_t start, uint32_t ones) {
    // By their highest bit: changes of the result, and the changes of the operand that make them.
    uint32_t effects[WORD_BITS] = {0}, causes[WORD_BITS] = {0}, missed = miss(stage, start);
    for (; ones; ones &= ones - 1) {
        uint32_t cause = ones & -ones, effect = miss(stage, start ^ cause) ^ missed;
        for (; effect && effects[__builtin_clz(effect)]; effect ^= effects[__builtin_clz(effect)])
            cause ^= causes[__builtin_clz(effect)];
        if (effect) {
            effects[__builtin_clz(effect)] = effect;
            causes[__builtin_clz(effect)] = cause;
        }
    }
    for (; missed && effects[__builtin_clz(missed)]; missed ^= effects[__builtin_clz(missed)])
        start ^= causes[__builtin_clz(missed)];
    return start;
}

// For sums, products and xors with left shifts, where no bit affects a lower one.
static uint32_t invert_upward(const Inversion *stage, uint32_t start, uint32_t ones) {
    for (uint32_t missed = miss(stage, start); ones && missed; ones &= ones - 1) {
        uint32_t flipped = start ^ (ones & -ones), now = miss(stage, flipped);
        if (!now || __builtin_ctz(now) > __builtin_ctz(missed)) {
            start = flipped;
            missed = now;
        }
    }
    return start;
}

// For a function that never falls, such as a quotient.
static uint32_t invert_downward(const Inversion *stage, uint32_t start, uint32_t ones) {
    start = 0;
    for (uint32_t bit = TOP_BIT; bit; bit >>= 1)
        if (ones & bit && (miss(stage, start | bit) ^ stage->wanted) <= stage->wanted)
            start |= bit;
    return start;
}

// For a remainder.
static uint32_t invert_by_difference(const Inversion *stage, uint32_t start, uint32_t ones) {
    (void)ones;
    return start + stage->wanted - (miss(stage, start) ^ stage->wanted);
}

// A constant of the stage or one beside it, which is where a comparison turns.
static uint32_t near_a_constant(const Inversion *stage, uint32_t choice) {
    const Solver *solver = stage->solver;
    const FormNode *node =
        form_node(solver->forms, stage->forms[1 + choice % (stage->count - 1)].atom);
    uint32_t value = node->value;
    if (!node_has_parts(node) && node->kind != FORM_EQUAL)
        value = solver->sample->values
                    .items[node_child(node, random_below(solver->random, node_child_count(node)))]
                    .value;
    value = random_one_in(solver->random, 2) ? value : -value;
    return random_one_in(solver->random, 2) ? value : value + random_below(solver->random, 3) - 1;
}

static bool invert(const Inversion *stage, uint32_t *found) {
    Solver *solver = stage->solver;
    FormRange range = form_range(solver->forms, stage->forms[0].atom);
    uint32_t start = solver->sample->values.items[stage->forms[0].atom].value;
    uint32_t (*const methods[])(const Inversion *, uint32_t, uint32_t) = {
        invert_affine, invert_upward, invert_downward, invert_by_difference};
    for (uint32_t i = 0; i < COUNT_OF(methods) + 3 * BLIND_TRIES; i++) {
        uint64_t random = random_next(solver->random);
        *found = i < COUNT_OF(methods) ? methods[i](stage, start, range.ones)
                 : i % 3 == 0          ? range.start + corner_word(random, range.span)
                 : i % 3 == 1          ? near_a_constant(stage, (uint32_t)random)
                                       : (uint32_t)random & range.ones;
        if (range_holds(range, *found) && !miss(stage, *found))
            return true;
    }
    return false;
}

// The forms that the goal's value now passes through, nearest first.
static PartList find_cone(Solver *self, Form goal) {
    PartList cone = {0};
    uint32_t mark = forms_new_mark(self->forms);
    parts_push(self->forms->work, &cone, (Part){.atom = goal});
    for (uint32_t at = 0; at < cone.count && cone.count < MAX_CONE; at++) {
        const FormNode *node = form_node(self->forms, cone.items[at].atom);
        work_spend(self->forms->work, node->length);
        for (uint32_t i = 0; i < active_count(node); i++) {
            Form operand = active_operand(self, node, i);
            if (form_node(self->forms, operand)->mark != mark)
                parts_push(self->forms->work, &cone, (Part){.atom = operand});
            form_node(self->forms, operand)->mark = mark;
        }
    }
    return cone;
}

// Mostly a near one: a far one has more stages, and is more likely to upset a choice.
static Form pick_input(Solver *self, const PartList *cone, Form except) {
    Form input = NO_FORM;
    for (uint32_t i = 0; i < cone->count; i++) {
        if (form_node(self->forms, cone->items[i].atom)->kind != FORM_INPUT ||
            cone->items[i].atom == except)
            continue;
        input = cone->items[i].atom;
        if (!random_one_in(self->random, 4))
            break;
    }
    return input;
}

// Keeps the forms that depend on the input, in rising order. A factor becomes the position of the
// form's earliest operand among them.
static void keep_dependents(Solver *self, PartList *cone, Form input) {
    parts_sort(self->forms->work, cone);
    uint32_t mark = forms_new_mark(self->forms), count = 0;
    for (uint32_t at = 0; at < cone->count; at++) {
        Form form = cone->items[at].atom;
        FormNode *node = form_node(self->forms, form);
        uint32_t earliest = form == input ? 0 : UINT32_MAX;
        for (uint32_t i = 0; i < active_count(node); i++) {
            const FormNode *operand = form_node(self->forms, active_operand(self, node, i));
            earliest = MIN(earliest, operand->mark == mark ? operand->note : UINT32_MAX);
        }
        if (earliest != UINT32_MAX) {
            node->mark = mark;
            node->note = count;
            cone->items[count++] = (Part){form, earliest};
        }
    }
    cone->count = count;
}

static bool solve_through_input(Solver *self, PartList *cone, Form input, uint32_t value) {
    keep_dependents(self, cone, input);
    for (uint32_t last = cone->count - 1; last;) {
        uint32_t first = cone->items[last].factor;
        for (uint32_t at = last - 1; at > first; at--)
            first = MIN(first, cone->items[at].factor);
        Inversion stage = {self, cone->items + first, last - first + 1, value};
        if (!invert(&stage, &value)) {
            sample_forget(self->sample);
            return false;
        }
        last = first;
    }
    change(self, input, value);
    return true;
}

// Most parities are fair coins, and a toss costs far less than an inversion.
static void redraw(Solver *self, Form input) {
    uint64_t values = (uint64_t)form_node(self->forms, input)->operands[0] + 1;
    change(self, input, (uint32_t)(random_word(self->random) * values >> WORD_BITS));
}

static bool solve(Solver *self, Form form, uint32_t value);

// How many of the first of these bits are as wanted. A factor is a bit's place in the choice.
static uint32_t bits_in_place(Solver *self, const FormNode *choice, const PartList *order,
                              uint32_t entry) {
    uint32_t count = 0;
    for (; count < order->count; count++) {
        uint32_t place = order->items[count].factor;
        if (sample_value(self->sample, choice->operands[place]) != (entry >> place & 1))
            break;
    }
    return count;
}

// One bit after another, by the age of what they test. A change that upsets an earlier one is
// mostly taken back.
static bool solve_bits(Solver *self, const FormNode *choice, uint32_t entry, uint32_t mask) {
    Part room[MAX_WIDTH];
    PartList order = {room, 0, MAX_WIDTH};
    for (uint32_t i = 0; i < node_operand_count(choice); i++) {
        const FormNode *bit = form_node(self->forms, choice->operands[i]);
        if (mask >> i & 1)
            room[order.count++] = (Part){node_child(bit, node_child_count(bit) - 1), i};
    }
    parts_sort(self->forms->work, &order);
    uint32_t done = bits_in_place(self, choice, &order, entry),
             most = BIT_TRIES * (1 + order.count);
    for (uint32_t tries = 0; done < order.count && tries < most; tries++) {
        self->changed = NO_FORM;
        solve(self, choice->operands[room[done].factor], entry >> room[done].factor & 1);
        if (self->changed != NO_FORM && bits_in_place(self, choice, &order, entry) < done &&
            !random_one_in(self->random, most))
            sample_choose(self->sample, self->changed, self->old_value);
        done = bits_in_place(self, choice, &order, entry);
    }
    return done == order.count;
}

// Moves a choice or a read under the goal to another leaf: one that is the value, if there is one.
static void solve_through_table(Solver *self, const PartList *cone, uint32_t value) {
    const FormNode *node = NULL;
    for (uint32_t i = 0, seen = 0; i < cone->count; i++)
        if (node_has_table(form_node(self->forms, cone->items[i].atom)) &&
            random_one_in(self->random, ++seen))
            node = form_node(self->forms, cone->items[i].atom);
    if (!node)
        return;
    const TableNode *table = table_node(self->forms, node->value);
    Form present = sample_leaf(self->sample, node);
    uint32_t entry = random_below(self->random, table->length), other = entry;
    work_spend(self->forms->work, table->length);
    for (uint32_t i = 0; i < table->length; i++, entry = (entry + 1) % table->length) {
        const FormNode *leaf = form_node(self->forms, table->leaves[entry]);
        other = table->leaves[other] == present ? entry : other;
        if (leaf->kind == FORM_CONSTANT && leaf->value == value &&
            table->leaves[entry] != present) {
            other = entry;
            break;
        }
    }
    if (node->kind == FORM_CHOICE)
        solve_bits(self, node, other, UINT32_MAX);
    else
        solve(self, node->operands[0], other * form_value(self->forms, node->operands[1]));
}

// A comparison holds or fails when one side is set against the other.
static void solve_comparison(Solver *self, const FormNode *node, bool holds) {
    if (node->kind == FORM_EQUAL) {
        solve(self, node->operands[0], node->value);
        return;
    }
    bool moves_second =
        form_is_constant(self->forms, node->operands[0]) ||
        (!form_is_constant(self->forms, node->operands[1]) && random_one_in(self->random, 2));
    FormRange range = form_range(self->forms, node->operands[moves_second]);
    uint32_t fixed = sample_value(self->sample, node->operands[!moves_second]);
    bool goes_up = holds == moves_second;
    uint32_t edge = goes_up ? fixed + holds : fixed - holds;
    uint32_t room = goes_up ? range_highest(range) - edge : edge - range_lowest(range);
    uint32_t beyond = random_one_in(self->random, 2) ? 0 : random_below(self->random, room);
    solve(self, node->operands[moves_second], goes_up ? edge + beyond : edge - beyond);
}

static bool solve(Solver *self, Form form, uint32_t value) {
    const FormNode *node = form_node(self->forms, form);
    if (sample_value(self->sample, form) == value)
        return true;
    if (self->depth == MAX_SOLVING_DEPTH || !range_holds(node->range, value))
        return false;
    self->depth++;
    WorkMark top = self->forms->work->top;
    if (node->kind == FORM_LESS || (node->kind == FORM_EQUAL && value)) {
        solve_comparison(self, node, value);
    } else {
        PartList cone = find_cone(self, form);
        Form input = pick_input(self, &cone, NO_FORM), other = pick_input(self, &cone, input);
        if (input == NO_FORM || (node->kind < FORM_PARITY && random_one_in(self->random, 8)))
            solve_through_table(self, &cone, value);
        else if (node->kind == FORM_PARITY && !random_one_in(self->random, 3))
            redraw(self, input);
        else if (!solve_through_input(self, &cone, input, value) && other != NO_FORM)
            redraw(self, other); // or the next try would fail alike
    }
    self->forms->work->top = top;
    self->depth--;
    return sample_value(self->sample, form) == value;
}

bool solve_value(Sample *sample, Random *random, Form form, uint32_t value) {
    return solve(&(Solver){sample, sample->forms, .random = random}, form, value);
}

bool solve_entry(Sample *sample, Random *random, Form choice, uint32_t entry, uint32_t mask) {
    return solve_bits(&(Solver){sample, sample->forms, .random = random},
                      form_node(sample->forms, choice), entry, mask);
}
