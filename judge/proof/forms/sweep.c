#include "judge/proof/forms/sweep.h"

#include "judge/proof/forms/algebra.h"
#include "judge/proof/forms/choice.h"
#include "judge/proof/forms/combine.h"
#include "judge/proof/forms/parity.h"

enum {
    MAX_CASES = 1 << 12,       // in one comparison: a choice among the leaves of a tree
    MAX_DIFFERING_FORMS = 256, // that are searched for a bit to split on
    // For one comparison. It halves with each that fails dearly, since a rare fault makes many look
    // alike.
    MOST_UNITS = 1 << 21,
    LEAST_UNITS = 1 << 14,
    WASTE_SHARE = 8, // matching stops once failures have taken the budget divided by this

};

// A form's signature is how its later samples differ from its first, so that it is the same for
// x and x ^ c, or for x and x + c. Returns where to note the form, or null if it hardly varies.
static Memo *signature_of(Sweep *sweep, Form form, Op difference) {
    uint32_t words[WORD_SAMPLES] = {difference}, first = sample_value(sweep->samples, form);
    bool varies = false;
    for (unsigned i = 1; i < WORD_SAMPLES; i++) {
        words[i] = operation_value(difference, sample_value(&sweep->samples[i], form), first);
        varies |= words[i] != 0;
    }
    return varies ? memo_find(&sweep->signatures, NULL, words, WORD_SAMPLES) : NULL;
}

static bool is_worth_matching(const Forms *forms, Form form) {
    return form_node(forms, form)->kind < FORM_PARITY && !form_is_cases(forms, form);
}

void sweep_init(Sweep *sweep, Forms *forms) {
    *sweep = (Sweep){forms, forms_count(forms), .units = MOST_UNITS,
                     .signatures = POOL(forms->work, Memo, question)};
    for (unsigned i = 0; i < FLAG_SAMPLES; i++) {
        sweep->samples[i].forms = forms;
        sample_draw(&sweep->samples[i], i, DRAW_EVENLY);
    }
    for (Form form = 0; form < sweep->known; form++) {
        if (!is_worth_matching(forms, form))
            continue;
        for (unsigned i = 0; i < 2; i++) {
            Memo *memo = signature_of(sweep, form, i ? OP_SUB : OP_XOR);
            if (memo && !memo->is_known)
                memo_keep(memo, form);
        }
    }
}

void sweep_free(Sweep *sweep) {
    for (unsigned i = 0; i < FLAG_SAMPLES; i++)
        sample_free(&sweep->samples[i]);
    pool_free(&sweep->signatures);
}

// The forms under two others, highest first, each with the sides that it is under.
typedef struct {
    Forms *forms;
    uint32_t mark;
    PartList open;
    uint32_t one_sided; // among the open ones
} Descent;
enum { BOTH_SIDES = 3 };

static void reach(Descent *descent, Form form, uint32_t sides) {
    FormNode *node = form_node(descent->forms, form);
    if (node->kind == FORM_CONSTANT)
        return;
    if (node->mark != descent->mark) {
        node->mark = descent->mark;
        node->note = 0;
        parts_push(descent->forms->work, &descent->open, (Part){.atom = form});
    }
    descent->one_sided -= node->note && node->note != BOTH_SIDES;
    node->note |= sides;
    descent->one_sided += node->note != BOTH_SIDES;
}

static Form take_highest(Descent *descent) {
    PartList *open = &descent->open;
    work_spend(descent->forms->work, open->count);
    Part *highest = open->items;
    for (uint32_t i = 1; i < open->count; i++)
        highest = open->items[i].atom > highest->atom ? &open->items[i] : highest;
    Form form = highest->atom;
    *highest = open->items[--open->count];
    descent->one_sided -= form_node(descent->forms, form)->note != BOTH_SIDES;
    return form;
}

// The latest bit of a choice that only one of them has, or NO_FORM. A bit that only one has comes
// last, since settling the others may make it the same as one of theirs.
static Form bit_to_split(Forms *forms, Form a, Form b) {
    enum { MAX_LEAVES_FOLLOWED = 16 };
    WorkMark top = forms->work->top;
    Descent descent = {forms, .mark = forms_new_mark(forms)};
    PartList bits = {0};
    reach(&descent, a, 1);
    reach(&descent, b, 2);
    for (uint32_t seen = 0; descent.one_sided && seen < MAX_DIFFERING_FORMS; seen++) {
        const FormNode *node = form_node(forms, take_highest(&descent));
        work_spend(forms->work, node->length);
        for (uint32_t i = 0; i < node_child_count(node); i++) {
            reach(&descent, node_child(node, i), node->note);
            if (node->kind == FORM_CHOICE && node->note != BOTH_SIDES)
                parts_push(forms->work, &bits, (Part){.atom = node->operands[i]});
        }
        const TableNode *table = node_has_table(node) ? table_node(forms, node->value) : NULL;
        for (uint32_t i = 0; table && table->length <= MAX_LEAVES_FOLLOWED && i < table->length;
             i++)
            reach(&descent, table->leaves[i], node->note);
    }
    Form shared = NO_FORM, earliest = NO_FORM;
    for (uint32_t i = 0; i < bits.count; i++) {
        Form bit = bits.items[i].atom;
        earliest = MIN(earliest, bit);
        if (form_node(forms, bit)->note == BOTH_SIDES && (shared == NO_FORM || bit > shared))
            shared = bit;
    }
    forms->work->top = top;
    return shared != NO_FORM ? shared : earliest;
}

static Form given(Forms *forms, Form form, Form bit, Form value, uint32_t depth);

static Form rebuild_table(Forms *forms, const FormNode *node, const Form *operands, Form bit,
                          Form value, uint32_t depth) {
    const TableNode *old = table_node(forms, node->value);
    Table table = node->value;
    if (old->highest > bit) {
        Form *leaves = BORROW(forms->work, Form, old->length);
        for (uint32_t entry = 0; entry < old->length; entry++)
            leaves[entry] = given(forms, old->leaves[entry], bit, value, depth);
        table = table_intern(forms, leaves, old->length);
    }
    if (node->kind == FORM_READ)
        return form_read(forms, table, operands[0], form_value(forms, operands[1]));
    Part *digits = BORROW(forms->work, Part, node_operand_count(node));
    for (uint32_t i = 0; i < node_operand_count(node); i++)
        digits[i] = (Part){operands[i], 1U << i};
    return form_read(forms, table, combine(forms, FORM_SUM, 0, digits, node_operand_count(node)),
                     1);
}

// A bit comes out as a word that is 0 or 1.
static Form rebuild(Forms *forms, const FormNode *node, const Form *operands) {
    uint32_t count = node_child_count(node);
    if (node_has_parts(node)) {
        Part *parts = BORROW(forms->work, Part, count);
        for (uint32_t i = 0; i < count; i++)
            parts[i] = (Part){operands[i], node_part(node, i).factor};
        return node->kind == FORM_PARITY ? parity_of(forms, parts, count)
                                         : combine(forms, node->kind, node->value, parts, count);
    }
    if (node->kind == FORM_EQUAL)
        return form_apply(forms, OP_EQ, operands[0], form_constant(forms, node->value));
    Form form = operands[0];
    for (uint32_t i = 1; i < count; i++)
        form = form_apply(forms, node->kind == FORM_LESS ? OP_LT : node->value, form, operands[i]);
    return form;
}

// A form that equals this one wherever the bit has that value. It looks only so deep.
static Form given(Forms *forms, Form form, Form bit, Form value, uint32_t depth) {
    enum { MAX_DEPTH = 64 };
    const FormNode *node = form_node(forms, form);
    if (form == bit)
        return value;
    if (form < bit || depth == MAX_DEPTH || !node_child_count(node))
        return node->kind >= FORM_PARITY ? choice_of_bit(forms, form, FORM_0, FORM_1) : form;
    Memo *memo =
        MEMO_IN(&forms->memos, &form_node(forms, form)->memos, ASK_GIVEN, form, bit, value);
    if (memo->is_known)
        return memo->answer[0];
    WorkMark top = forms->work->top;
    Form *operands = BORROW(forms->work, Form, node_child_count(node));
    bool is_changed = node_has_table(node) || node->kind >= FORM_PARITY;
    for (uint32_t i = 0; i < node_child_count(node); i++) {
        operands[i] = given(forms, node_child(node, i), bit, value, depth + 1);
        is_changed |= operands[i] != node_child(node, i);
    }
    if (is_changed)
        form = node_has_table(node) ? rebuild_table(forms, node, operands, bit, value, depth + 1)
                                    : rebuild(forms, node, operands);
    forms->work->top = top;
    return memo_keep(memo, form);
}

static bool are_equal(Sweep *sweep, Form a, Form b) {
    Forms *forms = sweep->forms;
    if (a == b)
        return true;
    for (unsigned i = 0; i < 2; i++) {
        Form difference = form_settle(forms, form_apply(forms, i ? OP_SUB : OP_XOR, a, b));
        if (form_is_constant(forms, difference))
            return difference == FORM_0;
    }
    Form bit = sweep->cases_left ? bit_to_split(forms, a, b) : NO_FORM;
    if (bit == NO_FORM)
        return false;
    sweep->cases_left--;
    work_enter(forms->work);
    bool is_equal = true;
    for (Form value = FORM_0; is_equal && value <= FORM_1; value++) {
        Form x = given(forms, a, bit, value, 0), y = given(forms, b, bit, value, 0);
        is_equal = (x != a || y != b) && are_equal(sweep, x, y);
    }
    work_leave(forms->work);
    return is_equal;
}

typedef struct {
    Sweep *sweep;
    Form a, b;
    bool is_equal;
} FormPair;

static void compare(void *context) {
    FormPair *comparison = context;
    comparison->is_equal = are_equal(comparison->sweep, comparison->a, comparison->b);
}

bool sweep_equal(Sweep *sweep, Form a, Form b) {
    ProofWork *work = sweep->forms->work;
    if (a == b)
        return true;
    for (unsigned i = 0; i < WORD_SAMPLES; i++)
        if (sample_value(&sweep->samples[i], a) != sample_value(&sweep->samples[i], b))
            return false;
    FormPair comparison = {sweep, a, b, false};

    sweep->cases_left = MAX_CASES;
    uint64_t before = work->spent;
    work_try(work, before + sweep->units, compare, &comparison);
    sweep->wasted += comparison.is_equal ? 0 : work->spent - before;
    if (comparison.is_equal)
        sweep->units = MIN(2 * sweep->units, MOST_UNITS);
    else if (work->spent - before > sweep->units / 2)
        sweep->units = MAX(sweep->units / 2, LEAST_UNITS);

    return comparison.is_equal;
}

// Where to note a word with two values, by the samples on which it is not as on the first.
static Memo *flag_signature_of(Sweep *sweep, Form form) {
    uint32_t differs = 0, first = sample_value(sweep->samples, form);
    for (unsigned i = 1; i < FLAG_SAMPLES; i++)
        differs |= (uint32_t)(sample_value(&sweep->samples[i], form) != first) << i;
    return differs ? MEMO(&sweep->signatures, differs) : NULL;
}

// Whether it has two values, and takes several bits to choose, of which the last is new.
static bool is_new_flag(const Sweep *sweep, Form form) {
    Choice choice;
    choice_view(sweep->forms, form, &choice);
    return choice.distinct == 2 && choice.width > 1 && form_is_cases(sweep->forms, form) &&
           choice.bits[choice.width - 1] >= sweep->known;
}

// A parity that was taken on both sides of a choice may be one of the reference's bits.
static Form match_flag(Sweep *sweep, Form form) {
    Forms *forms = sweep->forms;
    for (Form bit = 0; !sweep->knows_flags && bit < sweep->known; bit++) {
        Memo *memo =
            form_node(forms, bit)->kind >= FORM_PARITY ? flag_signature_of(sweep, bit) : NULL;
        if (memo && !memo->is_known)
            memo_keep(memo, bit);
    }
    sweep->knows_flags = true;
    const Memo *memo = flag_signature_of(sweep, form);
    if (!memo || !memo->is_known)
        return form;
    Form values[2];
    choice_distinct_leaves(forms, form, values);
    bool is_swapped = (sample_value(sweep->samples, form) == form_value(forms, values[0])) ==
                      sample_value(sweep->samples, memo->answer[0]);
    Form match = choice_of_bit(forms, memo->answer[0], values[is_swapped], values[!is_swapped]);
    return sweep_equal(sweep, form, match) ? match : form;
}

Form sweep_match(Sweep *sweep, Form form) {
    Forms *forms = sweep->forms;
    if (sweep->wasted > forms->work->budget / WASTE_SHARE)
        return form;
    if (form >= sweep->known && is_new_flag(sweep, form))
        return match_flag(sweep, form);
    if (form < sweep->known || !is_worth_matching(forms, form))
        return form;
    for (unsigned i = 0; i < 2; i++) {
        Memo *memo = signature_of(sweep, form, i ? OP_SUB : OP_XOR);
        if (!memo || !memo->is_known)
            continue;
        uint32_t difference =
            operation_value(i ? OP_SUB : OP_XOR, sample_value(sweep->samples, form),
                            sample_value(sweep->samples, memo->answer[0]));
        Form match = form_apply(forms, i ? OP_ADD : OP_XOR, memo->answer[0],
                                form_constant(forms, difference));
        return sweep_equal(sweep, form, match) ? match : form;
    }
    return form;
}
