// In a finished form, atoms are distinct and none is a constant or of the form's own kind. A choice
// among them has factor 1 and no constant in its first leaf; it shares no bit with another, and
// holds the whole of any atom that varies among its leaves.
#include "judge/proof/forms/combine.h"

#include "judge/proof/forms/algebra.h"
#include "judge/proof/forms/choice.h"
#include "judge/proof/forms/parity.h"

#include <string.h>

enum {
    FIRST_PARTS = 8,
    FEW_PARTS = 16,           // are sorted by insertion
    MAX_CHOICES_SEARCHED = 4, // for atoms that stand outside them too
    MAX_TURNS = 64,           // of the rules on one form, which might undo each other

};

typedef struct {
    Forms *forms;
    FormKind kind;
    uint32_t constant;
    PartList parts;
} Combination;

void parts_push(ProofWork *work, PartList *list, Part part) {
    if (list->count == list->capacity) {
        list->capacity = MAX(2 * list->capacity, FIRST_PARTS);
        Part *items = BORROW(work, Part, list->capacity);
        if (list->count)
            memcpy(items, list->items, list->count * sizeof *items);
        list->items = items;
    }
    list->items[list->count++] = part;
}

void parts_sort(ProofWork *work, PartList *list) {
    // A long list is mostly in order, so insertion is tried for as long as it is the quicker.
    uint64_t moves = 0, max_moves = (uint64_t)FEW_PARTS * list->count;
    for (uint32_t i = 1; i < list->count && moves <= max_moves; i++) {
        Part part = list->items[i];
        uint32_t at = i;
        for (; at && list->items[at - 1].atom > part.atom; at--, moves++)
            list->items[at] = list->items[at - 1];
        list->items[at] = part;
    }
    if (moves > max_moves)
        qsort(list->items, list->count, sizeof *list->items, compare_first_words);
    work_spend(work, 2 * list->count + (moves > max_moves ? moves : moves / 4));
}

static bool is_sum(const Combination *self) {
    return self->kind == FORM_SUM;
}

static uint32_t factor_times(Combination *self, uint32_t outer, uint32_t inner) {
    return is_sum(self) ? outer * inner : matrix_compose(&self->forms->matrices, outer, inner);
}

static void add_constant(Combination *self, uint32_t value, uint32_t factor) {
    if (is_sum(self))
        self->constant += value * factor;
    else
        self->constant ^= matrix_apply(&self->forms->matrices, factor, value);
}

static void add_atom(Combination *self, Form atom, uint32_t factor) {
    parts_push(self->forms->work, &self->parts, (Part){atom, factor});
}

static void add_form(Combination *self, Form form, uint32_t factor);

static bool is_power_of_two(uint32_t word) {
    return word && !(word & (word - 1));
}

// The factor goes to the leaves, and the first leaf's constant comes out. One bit of a choice among
// words is a new bit, though, and not a choice among as many bits as there are leaves.
static void add_choice(Combination *self, Form choice, uint32_t factor) {
    Forms *forms = self->forms;
    bool takes_bit =
        !form_is_cases(forms, choice) &&
        (is_sum(self) ? factor == TOP_BIT : matrix_node(&forms->matrices, factor)->is_rank_one);
    if (factor != 1 && !takes_bit) {
        add_form(self,
                 is_sum(self) ? choice_apply(forms, OP_MUL, choice, form_constant(forms, factor))
                              : choice_apply(forms, APPLY_MATRIX, choice, factor),
                 1);
        return;
    }
    Form first = table_node(forms, form_node(forms, choice)->value)->leaves[0];
    uint32_t constant = parts_constant(forms, self->kind, first);
    if (constant) {
        add_constant(self, constant, factor);
        choice = choice_apply(forms, is_sum(self) ? OP_SUB : OP_XOR, choice,
                              form_constant(forms, constant));
    }
    if (form_is_choice(forms, choice))
        add_atom(self, choice, factor);
    else
        add_form(self, choice, factor);
}

// x ^ 2^31 is x + 2^31, and ~x is -x - 1. So of the four forms that differ by these, one stands for
// all where a sum and a linear form meet: the one without the top bit in its constant, and with an
// even constant or a positive first factor.
static void add_without_complement(Combination *self, Form form, uint32_t factor) {
    Forms *forms = self->forms;
    const FormNode *node = form_node(forms, form);
    bool complements = is_sum(self) ? node->value & 1 : node_part(node, 0).factor > TOP_BIT;
    uint32_t constant = complements ? ~node->value : node->value;
    if (node->range.span < TOP_BIT || (!complements && constant < TOP_BIT)) {
        add_atom(self, form, factor);
        return;
    }
    uint32_t count = node_child_count(node);
    Part *parts = BORROW(forms->work, Part, count);
    for (uint32_t i = 0; i < count; i++) {
        parts[i] = node_part(node, i);
        parts[i].factor = complements && !is_sum(self) ? -parts[i].factor : parts[i].factor;
    }
    add_constant(self, (constant & TOP_BIT) ^ (complements ? UINT32_MAX : 0), factor);
    add_form(self, combine(forms, node->kind, constant & ~TOP_BIT, parts, count),
             complements && is_sum(self) ? -factor : factor);
}

// A form of the other kind.
static void add_foreign(Combination *self, Form form, uint32_t factor) {
    Forms *forms = self->forms;
    const FormNode *node = form_node(forms, form);
    Form settled = node->nesting ? form_settle(forms, form) : form;
    Part first = node_part(node, 0);
    if (settled != form) {
        add_form(self, settled, factor);
    } else if (!is_sum(self) && node_child_count(node) == 1 && is_power_of_two(first.factor) &&
               node->value < first.factor) {
        // A left shift, with a constant in the bits that it clears.
        Matrix shift = matrix_shift(&forms->matrices, UINT32_MAX, __builtin_ctz(first.factor));
        add_constant(self, node->value, factor);
        add_form(self, first.atom, factor_times(self, factor, shift));
    } else if (forms->is_thorough) {
        add_without_complement(self, form, factor);
    } else {
        add_atom(self, form, factor);
    }
}

static void add_form(Combination *self, Form form, uint32_t factor) {
    const FormNode *node = form_node(self->forms, form);
    if (!factor)
        return;
    work_enter(self->forms->work);
    if (node->kind == FORM_CONSTANT) {
        add_constant(self, node->value, factor);
    } else if (node->kind == self->kind) {
        add_constant(self, node->value, factor);
        for (uint32_t i = 0; i < node_operand_count(node) / 2; i++) {
            Part part = node_part(node, i);
            uint32_t product = factor_times(self, factor, part.factor);
            if (factor != 1 && product && node->nesting && form_is_choice(self->forms, part.atom))
                add_choice(self, part.atom, product);
            else
                add_atom(self, part.atom, product);
        }
    } else if (node->kind == FORM_CHOICE) {
        add_choice(self, form, factor);
    } else if (node->kind == FORM_SUM || node->kind == FORM_LINEAR) {
        add_foreign(self, form, factor);
    } else {
        add_atom(self, form, factor);
    }
    work_leave(self->forms->work);
}

// The one matrix for all those that treat the atom's possible bits alike.
static Matrix restricted(Forms *forms, Matrix matrix, uint32_t ones) {
    if (matrix == MATRIX_IDENTITY || ones == UINT32_MAX)
        return matrix;
    Matrix mask = matrix_shift(&forms->matrices, ones, 0);
    matrix = matrix_compose(&forms->matrices, matrix, mask);
    return matrix == mask && ones ? MATRIX_IDENTITY : matrix;
}

// Sorts the parts and adds up those of one atom. Returns how many are choices.
static uint32_t collect(Combination *self) {
    Forms *forms = self->forms;
    PartList *list = &self->parts;
    parts_sort(forms->work, list);
    uint32_t count = 0, choices = 0;
    for (uint32_t i = 0; i < list->count;) {
        Part part = list->items[i++];
        for (; i < list->count && list->items[i].atom == part.atom; i++)
            part.factor = is_sum(self)
                              ? part.factor + list->items[i].factor
                              : matrix_add(&forms->matrices, part.factor, list->items[i].factor);
        const FormNode *atom = form_node(forms, part.atom);
        if (!is_sum(self))
            part.factor = restricted(forms, part.factor, atom->range.ones);
        if (part.factor) {
            list->items[count++] = part;
            choices += atom->kind == FORM_CHOICE;
        }
    }
    list->count = count;
    return choices;
}

static bool is_whole_choice(const Combination *self, Part part) {
    return part.factor == 1 && form_is_choice(self->forms, part.atom);
}

// Puts `form` in place of the choice at `index` and that of another form.
static void join_into(Combination *self, uint32_t index, Form other) {
    Part *part = &self->parts.items[index];
    part->factor = 0;
    add_form(self, choice_apply(self->forms, is_sum(self) ? OP_ADD : OP_XOR, part->atom, other), 1);
}

// A choice that was added to itself has a factor again.
static bool scale_choice(Combination *self) {
    for (uint32_t i = 0; i < self->parts.count; i++) {
        Part part = self->parts.items[i];
        if (is_sum(self) && part.factor != 1 && part.factor != TOP_BIT &&
            form_is_choice(self->forms, part.atom)) {
            self->parts.items[i].factor = 0;
            add_choice(self, part.atom, part.factor);
            return true;
        }
    }
    return false;
}

static bool join_choices_that_share_a_bit(Combination *self) {
    Forms *forms = self->forms;
    uint32_t mark = forms_new_mark(forms);
    for (uint32_t i = 0; i < self->parts.count; i++) {
        Part part = self->parts.items[i];
        if (!is_whole_choice(self, part))
            continue;
        const FormNode *node = form_node(forms, part.atom);
        work_spend(forms->work, node->length);
        for (uint32_t b = 0; b < node_operand_count(node); b++) {
            FormNode *bit = form_node(forms, node->operands[b]);
            if (bit->mark == mark &&
                choice_may_join(forms, self->parts.items[bit->note].atom, part.atom)) {
                self->parts.items[i].factor = 0;
                join_into(self, bit->note, part.atom);
                return true;
            }
            bit->mark = mark;
            bit->note = i;
        }
    }
    return false;
}

// a + select(c, b - a, 0) is select(c, b, a).
static bool move_atoms_into_choice(Combination *self) {
    Forms *forms = self->forms;
    for (uint32_t i = 0, searched = 0; i < self->parts.count && searched < MAX_CHOICES_SEARCHED;
         i++) {
        Part choice = self->parts.items[i];
        if (!is_whole_choice(self, choice) || form_is_cases(forms, choice.atom))
            continue;
        searched++;
        PartList moved = {0};
        for (uint32_t j = 0; j < self->parts.count; j++) {
            Part *part = &self->parts.items[j];
            if (j != i && choice_has_atom(forms, choice.atom, self->kind, part->atom)) {
                parts_push(forms->work, &moved, *part);
                part->factor = 0;
            }
        }
        work_spend(forms->work, self->parts.count);
        if (moved.count) {
            Form other = combine(forms, self->kind, 0, moved.items, moved.count);
            self->parts.items[i].factor = 0;
            add_form(
                self,
                choice_apply_to_leaves(forms, is_sum(self) ? OP_ADD : OP_XOR, choice.atom, other),
                1);
            return true;
        }
    }
    return false;
}

// Where only one Boolean function varies, apart from choices among constants, it becomes a bit.
static bool make_bit(Combination *self) {
    Forms *forms = self->forms;
    uint32_t value = 0;
    for (uint32_t i = 0; i < self->parts.count; i++) {
        Part part = self->parts.items[i];
        if (is_whole_choice(self, part) && form_is_cases(forms, part.atom))
            continue;
        const MatrixNode *matrix = is_sum(self) ? NULL : matrix_node(&forms->matrices, part.factor);
        uint32_t writes = matrix ? matrix->writes : part.factor;
        if (!(matrix ? matrix->is_rank_one : writes == TOP_BIT) || (value && writes != value))
            return false;
        value = writes;
    }
    if (!value)
        return false;
    PartList masked = {0};
    for (uint32_t i = 0; i < self->parts.count; i++) {
        Part *part = &self->parts.items[i];
        if (part->factor == 1)
            continue;
        uint32_t mask = is_sum(self) ? 1 : matrix_node(&forms->matrices, part->factor)->reads;
        parts_push(forms->work, &masked, (Part){part->atom, mask});
        part->factor = 0;
    }
    Form flag = parity_of(forms, masked.items, masked.count);
    add_form(self, choice_apply(forms, OP_MUL, flag, form_constant(forms, value)), 1);
    return true;
}

// A linear form with one part that a sum says as well, or NO_FORM.
static Form linear_as_sum(Combination *self) {
    Forms *forms = self->forms;
    Part part = self->parts.items[0];
    const MatrixNode *matrix = matrix_node(&forms->matrices, part.factor);
    FormRange range = form_range(forms, part.atom);
    if (matrix->is_shift && matrix->shift > 0 && !(self->constant >> matrix->shift) &&
        !((range.ones & ~matrix->reads) << matrix->shift))
        return combine(forms, FORM_SUM, self->constant, &(Part){part.atom, 1U << matrix->shift}, 1);
    bool complements = self->constant & 1;
    if (forms->is_thorough && part.factor == MATRIX_IDENTITY && range.span >= TOP_BIT &&
        !((complements ? ~self->constant : self->constant) << 1))
        return combine(forms, FORM_SUM, self->constant,
                       &(Part){part.atom, complements ? UINT32_MAX : 1}, 1);
    return NO_FORM;
}

static Form finish(Combination *self) {
    Forms *forms = self->forms;
    for (uint32_t turn = 0, choices = collect(self); turn < MAX_TURNS;
         turn++, choices = collect(self))
        if (!(make_bit(self) || (choices && scale_choice(self)) ||
              (choices > 1 && join_choices_that_share_a_bit(self)) ||
              (choices && move_atoms_into_choice(self))))
            break;

    const PartList *parts = &self->parts;
    if (!parts->count)
        return form_constant(forms, self->constant);
    if (parts->count == 1 && parts->items[0].factor == 1 && !self->constant)
        return parts->items[0].atom;
    if (parts->count == 1 && is_whole_choice(self, parts->items[0]))
        return choice_apply(forms, is_sum(self) ? OP_ADD : OP_XOR, parts->items[0].atom,
                            form_constant(forms, self->constant));
    Form form = parts->count == 1 && !is_sum(self) ? linear_as_sum(self) : NO_FORM;
    if (form == NO_FORM && forms->is_thorough)
        form = parity_combine(forms, self->kind, self->constant, parts->items, parts->count);
    if (form != NO_FORM)
        return form;
    return form_intern(forms, self->kind, self->constant, parts->items, 2 * (size_t)parts->count);
}

Form combine(Forms *forms, FormKind kind, uint32_t constant, const Part *parts, size_t count) {
    work_enter(forms->work);
    WorkMark top = forms->work->top;
    Part first[FIRST_PARTS];
    Combination self = {forms, kind, constant, {first, 0, FIRST_PARTS}};
    for (size_t i = 0; i < count; i++)
        add_form(&self, parts[i].atom, parts[i].factor);
    Form form = finish(&self);
    forms->work->top = top;
    work_leave(forms->work);
    return form;
}
