#include "judge/proof/forms/search.h"

#include "judge/proof/forms/combine.h"
#include "judge/proof/forms/range.h"

#include <string.h>

enum {
    UNDER_A = 1,
    UNDER_B = 2,
    ATTEMPTS = 3,          // at one suspect, in one trial
    MAX_TWIN_SEARCH = 256, // forms of the other side, among which a choice may have the same bits
};

typedef struct {
    Sample *sample;
    Forms *forms;
    Random *random;
    PartList sides[2]; // the forms under only one, in rising order: a cause before its effects
} Search;

static void note_side(Search *self, PartList *all, uint32_t mark, Form form, uint32_t side) {
    FormNode *node = form_node(self->forms, form);
    if (node->kind == FORM_CONSTANT || (node->mark == mark && node->note & side))
        return;
    node->note = node->mark == mark ? node->note | side : side;
    node->mark = mark;
    parts_push(self->forms->work, all, (Part){form, side});
}

static void find_suspects(Search *self, const Goal *goal) {
    Forms *forms = self->forms;
    uint32_t mark = forms_new_mark(forms);
    PartList all = {0};
    note_side(self, &all, mark, goal->a, UNDER_A);
    note_side(self, &all, mark, goal->b, UNDER_B);
    for (uint32_t at = 0; at < all.count; at++) {
        Part part = all.items[at];
        const FormNode *node = form_node(forms, part.atom);
        const TableNode *table = node_has_table(node) ? table_node(forms, node->value) : NULL;
        work_spend(forms->work, node->length + (table ? table->length : 0));
        for (uint32_t i = 0; i < node_child_count(node); i++)
            note_side(self, &all, mark, node_child(node, i), part.factor);
        for (uint32_t i = 0; table && !table->is_constant && i < table->length; i++)
            note_side(self, &all, mark, table->leaves[i], part.factor);
    }
    parts_sort(forms->work, &all);
    uint32_t first = 0;
    while (first < all.count && all.items[first].atom < goal->known)
        first++;
    // With nothing to compare it with, all that is known of a fault is where it ends.
    bool is_backward = form_is_constant(forms, goal->b);
    for (uint32_t i = 0; i < all.count; i++) {
        Part part = all.items[is_backward ? all.count - 1 - i : (first + i) % all.count];
        uint32_t side = form_node(forms, part.atom)->note;
        if (side != (UNDER_A | UNDER_B))
            parts_push(forms->work, &self->sides[side == UNDER_B], part);
    }
}

// Mostly an early one, at every scale. The list must not be empty.
static Form pick(Search *self, const PartList *list) {
    uint32_t scales = WORD_BITS + 1 - __builtin_clz(list->count);
    uint32_t scale = 1 + random_below(self->random, 1 + random_below(self->random, scales));
    return list->items[random_below(self->random, MIN(list->count, 1U << scale))].atom;
}

// The leaves of a choice among the others that has the same bits, or null.
static const Form *twin_leaves(const Search *self, const FormNode *node, const PartList *others) {
    for (uint32_t at = 0; at < MIN(others->count, MAX_TWIN_SEARCH); at++) {
        const FormNode *other = form_node(self->forms, others->items[at].atom);
        if (other->kind == FORM_CHOICE && other->length == node->length &&
            !memcmp(other->operands, node->operands, node_operand_count(node) * sizeof(Form)))
            return table_node(self->forms, other->value)->leaves;
    }
    return NULL;
}

// Turns most of a choice's comparisons, if it has any. In a large table, few entries have several
// rare ones at once.
static bool turn_comparisons(Search *self, Form choice) {
    const FormNode *node = form_node(self->forms, choice);
    uint32_t present = 0, turned = 0;
    for (uint32_t i = 0; i < node_operand_count(node); i++) {
        present |= sample_value(self->sample, node->operands[i]) << i;
        if (form_node(self->forms, node->operands[i])->kind != FORM_PARITY &&
            !random_one_in(self->random, 8))
            turned |= 1U << i;
    }
    solve_entry(self->sample, self->random, choice, ~present, turned);
    return turned;
}

// Sends a choice to an entry where it differs from its twin, or else to another leaf than now.
static void steer_choice(Search *self, Form choice, const PartList *others) {
    const FormNode *node = form_node(self->forms, choice);
    const TableNode *table = table_node(self->forms, node->value);
    const Form *twin = twin_leaves(self, node, others);
    if (!twin && random_one_in(self->random, 2) && turn_comparisons(self, choice))
        return;
    sample_value(self->sample, choice);
    Form present = sample_leaf(self->sample, node);
    uint32_t entry = 0;
    work_spend(self->forms->work, MAX_TWIN_SEARCH + table->length);
    for (uint32_t i = 0, seen = 0; i < table->length; i++)
        if (table->leaves[i] != (twin ? twin[i] : present) && random_one_in(self->random, ++seen))
            entry = i;
    solve_entry(self->sample, self->random, choice, entry, UINT32_MAX);
}

// Sends a word to a corner of its range, and a bit to its other value.
static void steer_word(Search *self, Form word) {
    FormRange range = form_range(self->forms, word);
    uint32_t value = range.span == 1
                         ? range.start + (sample_value(self->sample, word) == range.start)
                     : random_one_in(self->random, 2)
                         ? 0
                         : range.start + corner_word(random_next(self->random), range.span);
    for (unsigned i = 0; i < ATTEMPTS; i++)
        if (solve_value(self->sample, self->random, word, value))
            return;
}

// Side A is the program's, where most faults are.
static void steer(Search *self) {
    bool is_b = random_one_in(self->random, 4);
    if (!self->sides[is_b].count)
        return;
    Form suspect = pick(self, &self->sides[is_b]);
    if (form_is_choice(self->forms, suspect))
        steer_choice(self, suspect, &self->sides[!is_b]);
    else
        steer_word(self, suspect);
}

static bool is_met(Sample *sample, const Goal *goal) {
    for (size_t i = 0; i < goal->flag_count; i++)
        if (!sample_value(sample, goal->flags[i]))
            return false;
    return sample_value(sample, goal->a) != sample_value(sample, goal->b);
}

static bool trial(Search *self, const Goal *goal) {
    DrawStyle style =
        random_one_in(self->random, 4) ? random_below(self->random, DRAW_STYLES) : DRAW_EVENLY;
    sample_draw(self->sample, random_next(self->random), style);
    if (is_met(self->sample, goal))
        return true;
    do {
        for (size_t i = goal->flag_count; i--;)
            solve_value(self->sample, self->random, goal->flags[i], 1);
        if (is_met(self->sample, goal))
            return true;
        steer(self);

        if (is_met(self->sample, goal))
            return true;
    } while (random_one_in(self->random, 2));
    return false;
}

bool search_goal(Sample *sample, Random *random, const Goal *goal, uint32_t trials) {
    Search self = {sample, sample->forms, .random = random};
    WorkMark top = self.forms->work->top;
    find_suspects(&self, goal);
    bool is_found = false;
    for (uint32_t i = 0; i < trials && !is_found; i++)
        is_found = trial(&self, goal);
    self.forms->work->top = top;
    return is_found;
}
