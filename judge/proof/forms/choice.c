#include "judge/proof/forms/choice.h"

#include "judge/proof/forms/algebra.h"
#include "judge/proof/forms/combine.h"

#include <string.h>

enum {
    FREE_WIDTH = 4,         // any table may have this many bits
    SPARSENESS = 4,         // a wider one may have this many entries for each leaf that differs
    MAX_CHOICE_NESTING = 2, // deeper than this a choice becomes a read, which no rule looks into
};

typedef struct {
    uint32_t width;
    Form bits[MAX_WIDTH];
} Bits;

// A table without the bits that do not matter, and which bits are left.
typedef struct {
    Table table;
    uint32_t kept;
} Reduced;

void choice_view(const Forms *forms, Form form, Choice *choice) {
    const FormNode *node = form_node(forms, form);
    *choice =
        (Choice){.distinct = 1, .bits = node->operands, .leaves = &choice->self, .self = form};
    if (node->kind == FORM_CHOICE) {
        const TableNode *table = table_node(forms, node->value);
        choice->width = node_operand_count(node);
        choice->distinct = table->distinct;
        choice->leaves = table->leaves;
    }
}

// False if they would be too many.
static bool bits_add(Bits *bits, const Form *added, uint32_t count) {
    for (uint32_t i = 0, at = 0; i < count; i++) {
        while (at < bits->width && bits->bits[at] < added[i])
            at++;
        if (at < bits->width && bits->bits[at] == added[i])
            continue;
        if (bits->width == MAX_WIDTH)
            return false;
        for (uint32_t j = bits->width++; j > at; j--)
            bits->bits[j] = bits->bits[j - 1];
        bits->bits[at] = added[i];
    }
    return true;
}

// Where some of the bits stand among them all.
static uint32_t bits_mask(const Bits *bits, const Form *some, uint32_t count) {
    uint32_t mask = 0;
    for (uint32_t i = 0, at = 0; i < bits->width && at < count; i++) {
        if (bits->bits[i] == some[at]) {
            mask |= 1U << i;
            at++;
        }
    }
    return mask;
}

// The digits of `entry` under the mask, closed up.
static uint32_t extract(uint32_t entry, uint32_t mask) {
    if (!(mask & (mask + 1)))
        return entry & mask;
    uint32_t index = 0;
    for (uint32_t digit = 1; mask; mask &= mask - 1, digit <<= 1)
        index |= entry & mask & -mask ? digit : 0;
    return index;
}

static Form *borrow_leaves(Forms *forms, uint32_t width) {
    work_spend(forms->work, (uint64_t)2 << width);
    return BORROW(forms->work, Form, (size_t)1 << width);
}

static Reduced reduce(Forms *forms, const Form *leaves, uint32_t width) {
    uint32_t count = 1U << width, kept = 0;
    for (uint32_t digit = 1; digit < count; digit <<= 1) {
        uint32_t entry = 0;
        while (entry < count && leaves[entry] == leaves[entry | digit])
            entry++;
        kept |= entry < count ? digit : 0;
        work_spend(forms->work, entry / 4);
    }
    if (kept == count - 1)
        return (Reduced){table_intern(forms, leaves, count), kept};
    WorkMark top = forms->work->top;
    Form *fewer = borrow_leaves(forms, __builtin_popcount(kept));
    uint32_t length = 0, entry = 0;
    do {
        fewer[length++] = leaves[entry];
        entry = (entry - kept) & kept;
    } while (entry);
    Table table = table_intern(forms, fewer, length);
    forms->work->top = top;
    return (Reduced){table, kept};
}

static Reduced keep_reduced(Memo *memo, Reduced reduced) {
    memo->answer[1] = reduced.kept;
    memo_keep(memo, reduced.table);
    return reduced;
}

static Reduced known_reduced(const Memo *memo) {
    return (Reduced){memo->answer[0], memo->answer[1]};
}

static Form finish(Forms *forms, const Form *all_bits, Reduced reduced);

static bool is_worth(const Forms *forms, uint32_t width, uint32_t widest, uint64_t distinct,
                     bool is_constant) {
    return width <= MAX(widest, is_constant ? SMALL_WIDTH : FREE_WIDTH) ||
           (width <= MIN(forms->dense_width, MAX_WIDTH) && distinct * SPARSENESS >= 1U << width);
}

// The bits of a choice and of its leaves, if one table over them all is worth having.
static bool find_flat_bits(Forms *forms, const Bits *outer, const TableNode *table, Bits *all) {
    uint32_t mark = forms_new_mark(forms), widest = outer->width;
    uint64_t distinct = 0;
    bool is_constant = true;
    *all = *outer;
    for (uint32_t entry = 0; entry < table->length; entry++) {
        FormNode *node = form_node(forms, table->leaves[entry]);
        if (node->mark == mark)
            continue;
        node->mark = mark;
        Choice leaf;
        choice_view(forms, table->leaves[entry], &leaf);
        work_spend(forms->work, 1 + leaf.width);
        if (!bits_add(all, leaf.bits, leaf.width))
            return false;
        widest = MAX(widest, leaf.width);
        distinct += leaf.distinct;
        is_constant &= form_is_cases(forms, table->leaves[entry]);
    }
    return is_worth(forms, all->width, widest, distinct, is_constant);
}

// A choice among choices as one table, or NO_FORM.
static Form flatten(Forms *forms, const Bits *outer, const TableNode *table) {
    Bits all;
    if (!find_flat_bits(forms, outer, table, &all))
        return NO_FORM;
    WorkMark top = forms->work->top;
    // For each entry a leaf and 0, or a table and where its bits stand.
    size_t length = 2 + 2 * (size_t)table->length;
    uint32_t *question = BORROW(forms->work, uint32_t, length), *inner = question + 2;
    uint32_t outer_mask = bits_mask(&all, outer->bits, outer->width);
    question[0] = ASK_FLATTEN;
    question[1] = outer_mask;
    for (size_t entry = 0; entry < table->length; entry++) {
        const FormNode *leaf = form_node(forms, table->leaves[entry]);
        bool is_choice = leaf->kind == FORM_CHOICE;
        inner[2 * entry] = is_choice ? leaf->value : table->leaves[entry];
        inner[2 * entry + 1] =
            is_choice ? bits_mask(&all, leaf->operands, node_operand_count(leaf)) : 0;
    }
    Memo *memo = memo_find(&forms->memos, NULL, question, length);
    if (!memo->is_known) {
        Form *leaves = borrow_leaves(forms, all.width);
        for (uint32_t entry = 0; entry < 1U << all.width; entry++) {
            const uint32_t *leaf = inner + 2 * (size_t)extract(entry, outer_mask);
            leaves[entry] =
                leaf[1] ? table_node(forms, leaf[0])->leaves[extract(entry, leaf[1])] : leaf[0];
        }
        keep_reduced(memo, reduce(forms, leaves, all.width));
    }
    forms->work->top = top;
    return finish(forms, all.bits, known_reduced(memo));
}

// The parts that every leaf has, as one form of that kind; FORM_0 if there are none.
static Form shared_parts(Forms *forms, const TableNode *table, FormKind kind) {
    WorkMark top = forms->work->top;
    uint32_t count = parts_count(forms, kind, table->leaves[0]);
    Part *shared = BORROW(forms->work, Part, count);
    for (uint32_t i = 0; i < count; i++)
        shared[i] = parts_at(forms, kind, table->leaves[0], i);
    for (uint32_t entry = 1; count && entry < table->length; entry++) {
        Form leaf = table->leaves[entry];
        uint32_t kept = 0, own = parts_count(forms, kind, leaf);
        work_spend(forms->work, count + own);
        for (uint32_t i = 0, at = 0; i < own && at < count; i++) {
            Part part = parts_at(forms, kind, leaf, i);
            while (at < count && shared[at].atom < part.atom)
                at++;
            if (at < count && shared[at].atom == part.atom && shared[at].factor == part.factor)
                shared[kept++] = shared[at++];
        }
        count = kept;
    }
    Form form = count ? combine(forms, kind, 0, shared, count) : FORM_0;
    forms->work->top = top;
    return form;
}

static Reduced apply_to_leaves(Forms *forms, uint32_t op, uint32_t width,
                               const uint32_t operands[4]);

// select(c, v ^ a, v ^ b) is v ^ select(c, a, b), and likewise for a sum. NO_FORM if the leaves
// share nothing.
static Form take_out_shared(Forms *forms, const Bits *bits, Table table) {
    Memo *memo = MEMO(&forms->memos, ASK_SHARED, table);
    if (!memo->is_known) {
        Form shared = shared_parts(forms, table_node(forms, table), FORM_LINEAR);
        memo->answer[1] = shared != FORM_0;
        memo_keep(memo, shared ? shared : shared_parts(forms, table_node(forms, table), FORM_SUM));
    }
    Form shared = memo->answer[0];
    bool is_linear = memo->answer[1];
    if (shared == FORM_0)
        return NO_FORM;
    uint32_t operands[] = {table, (1U << bits->width) - 1, shared, 0};
    Form rest = finish(forms, bits->bits,
                       apply_to_leaves(forms, is_linear ? OP_XOR : OP_SUB, bits->width, operands));
    return combine(forms, is_linear ? FORM_LINEAR : FORM_SUM, 0, (Part[]){{shared, 1}, {rest, 1}},
                   2);
}

static Form as_read(Forms *forms, const Bits *bits, Table table) {
    Memo *memo = MEMO(&forms->memos, ASK_INDICES, bits->width);
    if (!memo->is_known) {
        WorkMark top = forms->work->top;
        Form *indices = borrow_leaves(forms, bits->width);
        for (uint32_t entry = 0; entry < 1U << bits->width; entry++)
            indices[entry] = form_constant(forms, entry);
        memo_keep(memo, table_intern(forms, indices, (size_t)1 << bits->width));
        forms->work->top = top;
    }
    Form index = form_intern(forms, FORM_CHOICE, memo->answer[0], bits->bits, bits->width);
    return form_intern(forms, FORM_READ, table, (Form[]){index, FORM_1}, 2);
}

static Form finish(Forms *forms, const Form *all_bits, Reduced reduced) {
    const TableNode *table = table_node(forms, reduced.table);
    if (!reduced.kept)
        return table->leaves[0];
    Bits bits;
    bits.width = 0;
    for (uint32_t kept = reduced.kept; kept; kept &= kept - 1)
        bits.bits[bits.width++] = all_bits[__builtin_ctz(kept)];
    Form form = NO_FORM;
    if (!table->is_constant) {
        work_enter(forms->work);
        if (table->has_choices)
            form = flatten(forms, &bits, table);
        if (form == NO_FORM)
            form = take_out_shared(forms, &bits, reduced.table);
        if (form == NO_FORM && table->nesting >= MAX_CHOICE_NESTING)
            form = as_read(forms, &bits, reduced.table);
        work_leave(forms->work);
    }
    return form != NO_FORM ? form
                           : form_intern(forms, FORM_CHOICE, reduced.table, bits.bits, bits.width);
}

Form choice_of_bit(Forms *forms, Form bit, Form zero, Form one) {
    return finish(forms, &bit, reduce(forms, (Form[]){zero, one}, 1));
}

Form choice_pick(Forms *forms, Form selector, const Form *leaves) {
    Choice choice;
    choice_view(forms, selector, &choice);
    return finish(forms, choice.bits, reduce(forms, leaves, choice.width));
}

Form choice_pick_table(Forms *forms, Form selector, Table leaves) {
    Choice choice;
    choice_view(forms, selector, &choice);
    Memo *memo = MEMO(&forms->memos, ASK_REDUCE, leaves);
    if (!memo->is_known)
        keep_reduced(memo, reduce(forms, table_node(forms, leaves)->leaves, choice.width));
    return finish(forms, choice.bits, known_reduced(memo));
}

uint32_t choice_joint_width(const Forms *forms, Form a, Form b) {
    Choice x, y;
    choice_view(forms, a, &x);
    choice_view(forms, b, &y);
    uint32_t width = x.width + y.width;
    for (uint32_t i = 0, j = 0; i < x.width && j < y.width;) {
        Form first = x.bits[i], second = y.bits[j];
        width -= first == second;
        i += first <= second;
        j += second <= first;
    }
    return width;
}

bool choice_may_join(const Forms *forms, Form a, Form b) {
    Choice x, y;
    choice_view(forms, a, &x);
    choice_view(forms, b, &y);
    return is_worth(forms, choice_joint_width(forms, a, b), MAX(x.width, y.width),
                    (uint64_t)x.distinct * y.distinct,
                    form_is_cases(forms, a) && form_is_cases(forms, b));
}

static Form apply_to_leaf(Forms *forms, uint32_t op, Form a, Form b) {
    switch (op) {
    case APPLY_MATRIX:
        return combine(forms, FORM_LINEAR, 0, &(Part){a, b}, 1);
    case APPLY_MINIMUM:
        return form_value(forms, a) < form_value(forms, b) ? a : b;
    case APPLY_FIRST_NONZERO:
        return a != FORM_0 ? a : b;
    default:
        return form_apply(forms, op, a, b);
    }
}

// Each of the two operands is a table and where its bits stand, or one leaf and 0.
static Reduced apply_to_leaves(Forms *forms, uint32_t op, uint32_t width,
                               const uint32_t operands[4]) {
    Memo *memo =
        MEMO(&forms->memos, ASK_APPLY, op, operands[0], operands[1], operands[2], operands[3]);
    if (memo->is_known)
        return known_reduced(memo);
    work_enter(forms->work);
    WorkMark top = forms->work->top;
    const Form *a = operands[1] ? table_node(forms, operands[0])->leaves : &operands[0];
    const Form *b = operands[3] ? table_node(forms, operands[2])->leaves : &operands[2];
    Form *leaves = borrow_leaves(forms, width);
    for (uint32_t entry = 0, last_x = 0, last_y = 0; entry < 1U << width; entry++) {
        Form x = a[extract(entry, operands[1])], y = b[extract(entry, operands[3])];
        bool repeats = entry && x == last_x && y == last_y;
        leaves[entry] = repeats ? leaves[entry - 1] : apply_to_leaf(forms, op, x, y);
        last_x = x;
        last_y = y;
    }
    Reduced reduced = reduce(forms, leaves, width);
    forms->work->top = top;
    work_leave(forms->work);
    return keep_reduced(memo, reduced);
}

Form choice_apply(Forms *forms, uint32_t op, Form a, Form b) {
    uint32_t operands[4] = {a, 0, b, 0};
    const FormNode *nodes[2] = {form_node(forms, a), form_node(forms, op == APPLY_MATRIX ? 0 : b)};
    Bits bits;
    bits.width = 0;
    for (unsigned i = 0; i < 2; i++)
        if (nodes[i]->kind == FORM_CHOICE &&
            !bits_add(&bits, nodes[i]->operands, node_operand_count(nodes[i])))
            work_give_up(forms->work, "a word depends on more than %d choices", MAX_WIDTH);
    if (!bits.width)
        return apply_to_leaf(forms, op, a, b);
    for (unsigned i = 0; i < 2; i++) {
        if (nodes[i]->kind == FORM_CHOICE) {
            operands[2 * i] = nodes[i]->value;
            operands[2 * i + 1] =
                bits_mask(&bits, nodes[i]->operands, node_operand_count(nodes[i]));
        }
    }
    return finish(forms, bits.bits, apply_to_leaves(forms, op, bits.width, operands));
}

// What stands for an atom in a set: itself, or the bits of a choice, whose table changes with its
// factor.
static Choice members_of(const Forms *forms, const Form *atom) {
    const FormNode *node = form_node(forms, *atom);
    return node->kind == FORM_CHOICE
               ? (Choice){.width = node_operand_count(node), .bits = node->operands}
               : (Choice){.width = 1, .bits = atom};
}

static AtomSet find_atoms(Forms *forms, const TableNode *table, FormKind kind) {
    WorkMark top = forms->work->top;
    PartList found = {0};
    uint32_t mark = forms_new_mark(forms);
    for (uint32_t entry = 0; entry < table->length; entry++) {
        for (uint32_t i = 0; i < parts_count(forms, kind, table->leaves[entry]); i++) {
            Form atom = parts_at(forms, kind, table->leaves[entry], i).atom;
            Choice members = members_of(forms, &atom);
            work_spend(forms->work, 2 * members.width);
            for (const Form *member = members.bits; member < members.bits + members.width;
                 member++) {
                if (form_node(forms, *member)->mark != mark)
                    parts_push(forms->work, &found, (Part){.atom = *member});
                form_node(forms, *member)->mark = mark;
            }
        }
    }
    parts_sort(forms->work, &found);
    Form *atoms = ARENA_NEW(&forms->tables.arena, Form, found.count + 1);
    for (uint32_t i = 0; i < found.count; i++)
        atoms[i] = found.items[i].atom;
    forms->work->top = top;
    return (AtomSet){atoms, found.count};
}

bool choice_has_atom(Forms *forms, Form choice, FormKind kind, Form atom) {
    TableNode *table = table_node(forms, form_node(forms, choice)->value);
    AtomSet *set = &table->atoms[kind == FORM_LINEAR];
    if (!set->atoms)
        *set = find_atoms(forms, table, kind);
    Choice members = members_of(forms, &atom);
    for (const Form *member = members.bits; member < members.bits + members.width; member++)
        if (set->count && *member <= set->atoms[set->count - 1] &&
            bsearch(member, set->atoms, set->count, sizeof *member, compare_first_words))
            return true;
    return false;
}

Form choice_apply_to_leaves(Forms *forms, Op op, Form choice, Form other) {
    const FormNode *node = form_node(forms, choice);
    uint32_t width = node_operand_count(node);
    uint32_t operands[] = {node->value, (1U << width) - 1, other, 0};
    return finish(forms, node->operands, apply_to_leaves(forms, op, width, operands));
}

uint32_t choice_distinct_leaves(Forms *forms, Form form, Form *leaves) {
    Choice choice;
    choice_view(forms, form, &choice);
    work_spend(forms->work, (uint64_t)1 << choice.width);
    uint32_t mark = forms_new_mark(forms), count = 0;
    for (uint32_t entry = 0; entry < 1U << choice.width; entry++) {
        FormNode *leaf = form_node(forms, choice.leaves[entry]);
        if (leaf->mark != mark)
            leaves[count++] = choice.leaves[entry];
        leaf->mark = mark;
    }
    return count;
}
