#include "judge/proof/forms/search.h"

#include "judge/proof/forms/combine.h"
#include "judge/proof/forms/range.h"

#include <string.h>

enum {
    UNDER_A = 1,
    UNDER_B = 2,
    ATTEMPTS = 4,         // at one suspect, in one trial
    MAX_TWIN_SEARCH = 64, // suspects after a choice, among which another may have its bits
};

// Each list is in rising order, so a cause stands before its effects. A factor is the side.
typedef struct {
    Sample *sample;
    Forms *forms;
    Random *random;
    PartList choices, words; // that are under one side only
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
    for (uint32_t at = 0; at < all.count; at++) {
        const FormNode *node = form_node(forms, all.items[at].atom);
        if (node->note != (UNDER_A | UNDER_B))
            parts_push(forms->work, node->kind == FORM_CHOICE ? &self->choices : &self->words,
                       all.items[at]);
    }
}

// Mostly an early one, at every scale.
static uint32_t pick_position(Search *self, uint32_t count) {
    uint32_t scale = random_below(self->random, WORD_BITS + 1 - __builtin_clz(count));
    return random_below(self->random, MIN(count, 1U << scale));
}

// The leaves of a choice on the other side that has the same bits, or null.
static const Form *twin_leaves(const Search *self, uint32_t position) {
    Part own = self->choices.items[position];
    const FormNode *node = form_node(self->forms, own.atom);
    uint32_t first = position > MAX_TWIN_SEARCH ? position - MAX_TWIN_SEARCH : 0;
    for (uint32_t at = first; at < MIN(self->choices.count, position + MAX_TWIN_SEARCH); at++) {
        const FormNode *other = form_node(self->forms, self->choices.items[at].atom);
        if (self->choices.items[at].factor != own.factor && other->length == node->length &&
            !memcmp(other->operands, node->operands, node_operand_count(node) * sizeof(Form)))
            return table_node(self->forms, other->value)->leaves;
    }
    return NULL;
}

// Sends a choice to an entry where it differs from its twin, or else to another leaf than now.
static bool steer_choice(Search *self) {
    uint32_t position = pick_position(self, self->choices.count);
    Form choice = self->choices.items[position].atom;
    const FormNode *node = form_node(self->forms, choice);
    const TableNode *table = table_node(self->forms, node->value);
    const Form *twin = twin_leaves(self, position);
    sample_value(self->sample, choice);
    Form present = sample_leaf(self->sample, node);
    uint32_t entry = 0;
    work_spend(self->forms->work, MAX_TWIN_SEARCH + table->length);
    for (uint32_t i = 0, seen = 0; i < table->length; i++)
        if (table->leaves[i] != (twin ? twin[i] : present) && random_one_in(self->random, ++seen))
            entry = i;
    for (unsigned i = 0; i < ATTEMPTS; i++)
        if (solve_entry(self->sample, self->random, choice, entry))
            return true;
    return false;
}

// Sends a word to a corner of its range.
static bool steer_word(Search *self) {
    Form word = self->words.items[pick_position(self, self->words.count)].atom;
    Range range = form_range(self->forms, word);
    uint32_t value = random_one_in(self->random, 2)
                         ? 0
                         : range.start + corner_word(random_next(self->random), range.span);
    for (unsigned i = 0; i < ATTEMPTS; i++)
        if (solve_value(self->sample, self->random, word, value))
            return true;
    return false;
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
        if (self->choices.count && (!self->words.count || !random_one_in(self->random, 3)))
            steer_choice(self);
        else if (self->words.count)
            steer_word(self);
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
