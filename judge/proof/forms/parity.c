#include "judge/proof/forms/parity.h"

#include "judge/proof/forms/choice.h"
#include "judge/proof/forms/combine.h"

#include <string.h>

enum {
    MAX_SUM_BITS = 4,  // of one sum in a parity, for each to be taken apart
    MAX_ROW_PARTS = 3, // of a sum whose bits may cancel
    MAX_ROW_ATOMS = 2, // under them
    MAX_ROWS_LEFT = 2,
};

// The parity of its parts, xor a choice among 0 and 1.
typedef struct {
    Forms *forms;
    PartList parts;
    Form rest;
} Parity;

// Which bits of a word decide the parity of the matrix's image under the mask.
static uint32_t pull_back(const Matrices *matrices, Matrix factor, uint32_t mask) {
    if (factor == MATRIX_IDENTITY)
        return mask;
    const MatrixNode *matrix = matrix_node(matrices, factor);
    uint32_t pulled = 0;
    for (uint32_t reads = matrix->reads; reads; reads &= reads - 1)
        pulled |=
            __builtin_parity(matrix->columns[__builtin_ctz(reads)] & mask) ? reads & -reads : 0;
    return pulled;
}

static void flip(Parity *self, Form flag) {
    if (flag != FORM_0)
        self->rest = choice_apply(self->forms, OP_XOR, self->rest, flag);
}

// The parity bit that alone decides a choice, or null.
static const FormNode *sole_parity(const Forms *forms, Form form) {
    const FormNode *node = form_node(forms, form);
    if (node->kind != FORM_CHOICE || node_operand_count(node) != 1 || !form_is_cases(forms, form))
        return NULL;
    const FormNode *bit = form_node(forms, node->operands[0]);
    return bit->kind == FORM_PARITY ? bit : NULL;
}

// The sum whose top bit stands for a bit of this one, and how that differs: by the lowest bits of
// some atoms, and by a constant.
//
// Any bit of a sum is the top bit of a multiple. There the top bit of a factor causes no carry, and
// only adds the atom's lowest bit; so x * (2^31 + 2^15) has bit 0 xor bit 16 of x on top. Of a sum
// and its complement one is taken, and bits of the constant that no carry reaches are dropped.
typedef struct {
    PartList carrying, lowest;
    uint32_t constant;
    bool flips;
} TopBit;

static TopBit as_top_bit(Forms *forms, const FormNode *sum, uint32_t bit) {
    uint32_t shift = WORD_BITS - 1 - bit, first = 0, all = 0;
    for (uint32_t i = 0; i < node_child_count(sum); i++) {
        uint32_t factor = node_part(sum, i).factor << shift & ~TOP_BIT;
        first = first ? first : factor;
        all |= factor;
    }
    bool complements = first > TOP_BIT / 2;
    uint32_t constant = complements ? ~(sum->value << shift) : sum->value << shift;
    TopBit top = {.constant = constant & ~TOP_BIT & (all | -all),
                  .flips = complements != (constant >= TOP_BIT)};
    for (uint32_t i = 0; i < node_child_count(sum); i++) {
        Part part = node_part(sum, i);
        uint32_t factor = (complements ? -part.factor : part.factor) << shift;
        parts_push(forms->work, &top.carrying, (Part){part.atom, factor & ~TOP_BIT});
        parts_push(forms->work, &top.lowest, (Part){part.atom, factor >= TOP_BIT});
    }
    return top;
}

static void add_masked(Parity *self, Form form, uint32_t mask, bool opens_sums);

// Only the first sum is opened. The lowest bit of a hash leads back through every round.
static void add_bit_of_sum(Parity *self, Form sum, uint32_t bit) {
    Forms *forms = self->forms;
    TopBit top = as_top_bit(forms, form_node(forms, sum), bit);
    flip(self, top.flips);
    add_masked(self, combine(forms, FORM_SUM, top.constant, top.carrying.items, top.carrying.count),
               TOP_BIT, false);
    for (uint32_t i = 0; i < top.lowest.count; i++)
        add_masked(self, top.lowest.items[i].atom, top.lowest.items[i].factor, false);
}

static void add_masked(Parity *self, Form form, uint32_t mask, bool opens_sums) {
    Forms *forms = self->forms;
    const FormNode *node = form_node(forms, form);
    mask &= node->range.ones;
    if (!mask)
        return;
    work_enter(forms->work);
    Part first = node_has_parts(node) ? node_part(node, 0) : (Part){0};
    if (form_is_cases(forms, form) && choice_joint_width(forms, form, self->rest) <= SMALL_WIDTH) {
        flip(self,
             choice_apply(forms, APPLY_MATRIX, form, matrix_parity(&forms->matrices, mask, 1)));
    } else if (node->kind == FORM_LINEAR) {
        flip(self, __builtin_parity(node->value & mask));
        work_spend(forms->work, WORD_BITS / 4 * node_child_count(node));
        for (uint32_t i = 0; i < node_child_count(node); i++) {
            Part part = node_part(node, i);
            add_masked(self, part.atom, pull_back(&forms->matrices, part.factor, mask), opens_sums);
        }
    } else if (node->kind == FORM_SUM && node_child_count(node) == 1 &&
               !(first.factor & (first.factor - 1)) && node->value < first.factor) {
        flip(self, __builtin_parity(node->value & mask));
        add_masked(self, first.atom, mask >> __builtin_ctz(first.factor), opens_sums);
    } else if (node->kind == FORM_SUM && opens_sums && !node->nesting &&
               __builtin_popcount(mask) <= MAX_SUM_BITS) {
        for (; mask; mask &= mask - 1)
            add_bit_of_sum(self, form, __builtin_ctz(mask));
    } else {
        parts_push(forms->work, &self->parts, (Part){form, mask});
    }
    work_leave(forms->work);
}

static Form finish(Parity *self) {
    Forms *forms = self->forms;
    PartList *list = &self->parts;
    parts_sort(forms->work, list);
    uint32_t count = 0;
    for (uint32_t i = 0; i < list->count;) {
        Part part = list->items[i++];
        for (; i < list->count && list->items[i].atom == part.atom; i++)
            part.factor ^= list->items[i].factor;
        if (part.factor)
            list->items[count++] = part;
    }
    if (count) {
        Form bit = form_intern(forms, FORM_PARITY, 0, list->items, 2 * (size_t)count);
        flip(self, choice_of_bit(forms, bit, FORM_0, FORM_1));
    }
    return self->rest;
}

Form parity_of(Forms *forms, const Part *parts, size_t count) {
    WorkMark top = forms->work->top;
    Parity self = {forms, .rest = FORM_0};
    for (size_t i = 0; i < count; i++)
        add_masked(&self, parts[i].atom, parts[i].factor, true);
    Form form = finish(&self);
    forms->work->top = top;
    return form;
}

// Parts of a linear form that are each one value times a parity.
static Form join_parities(Forms *forms, uint32_t constant, const Part *parts, size_t count) {
    Parity joint = {forms, .rest = FORM_0};
    Form value = NO_FORM;
    for (size_t i = 0; i < count; i++) {
        const FormNode *bit = sole_parity(forms, parts[i].atom);
        if (!bit || parts[i].factor != MATRIX_IDENTITY)
            return NO_FORM;
        const Form *leaves = table_node(forms, form_node(forms, parts[i].atom)->value)->leaves;
        if (leaves[0] != FORM_0 || (i && leaves[1] != value))
            return NO_FORM;
        value = leaves[1];
        for (uint32_t j = 0; j < node_child_count(bit); j++)
            parts_push(forms->work, &joint.parts, node_part(bit, j));
    }
    return choice_apply(forms, OP_XOR, choice_apply(forms, OP_MUL, finish(&joint), value),
                        form_constant(forms, constant));
}

// A bit of a linear form, as a mask for each of a few atoms, and its weight in a sum.
typedef struct {
    uint32_t masks[MAX_ROW_ATOMS];
    uint32_t weight;
} Row;

typedef struct {
    Form atoms[MAX_ROW_ATOMS];
    Row rows[MAX_ROW_PARTS * WORD_BITS];
    uint32_t atom_count, row_count, constant;
} Rows;

static bool add_rows(const Forms *forms, Rows *rows, Part summand) {
    Row own[WORD_BITS] = {0};
    for (uint32_t i = 0; i < parts_count(forms, FORM_LINEAR, summand.atom); i++) {
        Part part = parts_at(forms, FORM_LINEAR, summand.atom, i);
        uint32_t at = 0;
        while (at < rows->atom_count && rows->atoms[at] != part.atom)
            at++;
        if (at == MAX_ROW_ATOMS)
            return false;
        rows->atoms[at] = part.atom;
        rows->atom_count += at == rows->atom_count;
        const MatrixNode *matrix = matrix_node(&forms->matrices, part.factor);
        for (uint32_t ones = form_range(forms, part.atom).ones; ones; ones &= ones - 1)
            for (uint32_t to = matrix->columns[__builtin_ctz(ones)]; to; to &= to - 1)
                own[__builtin_ctz(to)].masks[at] |= ones & -ones;
    }
    uint32_t flipped = parts_constant(forms, FORM_LINEAR, summand.atom);
    for (uint32_t bit = 0; bit < WORD_BITS; bit++) {
        // A flipped bit is 1 - bit.
        uint32_t weight = summand.factor << bit, at = 0;
        rows->constant += flipped >> bit & 1 ? weight : 0;
        while (at < rows->row_count &&
               memcmp(rows->rows[at].masks, own[bit].masks, sizeof own->masks) != 0)
            at++;
        if (at == rows->row_count)
            rows->rows[rows->row_count++] = own[bit];
        rows->rows[at].weight += flipped >> bit & 1 ? -weight : weight;
    }
    return true;
}

static bool share_an_atom(const Forms *forms, Form a, Form b) {
    return parts_at(forms, FORM_LINEAR, a, 0).atom == parts_at(forms, FORM_LINEAR, b, 0).atom;
}

// Parts of a sum that are linear in the same few atoms, and whose bits nearly all cancel.
static Form cancel_rows(Forms *forms, uint32_t constant, const Part *parts, size_t count) {
    if (count < 2 || count > MAX_ROW_PARTS || !share_an_atom(forms, parts[0].atom, parts[1].atom))
        return NO_FORM;
    work_spend(forms->work, (uint64_t)count * WORD_BITS * WORD_BITS / 4);
    Rows rows = {.constant = constant};
    for (size_t i = 0; i < count; i++)
        if (!add_rows(forms, &rows, parts[i]))
            return NO_FORM;
    const Row *left[MAX_ROWS_LEFT];
    uint32_t left_count = 0;
    for (const Row *row = rows.rows; row < rows.rows + rows.row_count; row++) {
        if (!row->weight || !memcmp(row->masks, (Row){0}.masks, sizeof row->masks))
            continue;
        if (left_count == MAX_ROWS_LEFT)
            return NO_FORM;
        left[left_count++] = row;
    }
    Part flags[MAX_ROWS_LEFT];
    for (uint32_t i = 0; i < left_count; i++) {
        Part masked[MAX_ROW_ATOMS];
        for (uint32_t at = 0; at < rows.atom_count; at++)
            masked[at] = (Part){rows.atoms[at], left[i]->masks[at]};
        flags[i] = (Part){parity_of(forms, masked, rows.atom_count), left[i]->weight};
    }
    return combine(forms, FORM_SUM, rows.constant, flags, left_count);
}

Form parity_combine(Forms *forms, FormKind kind, uint32_t constant, const Part *parts,
                    size_t count) {
    return kind == FORM_SUM ? cancel_rows(forms, constant, parts, count)
                            : join_parities(forms, constant, parts, count);
}
