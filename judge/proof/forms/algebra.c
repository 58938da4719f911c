#include "judge/proof/forms/algebra.h"

#include "judge/proof/forms/choice.h"
#include "judge/proof/forms/combine.h"
#include "judge/proof/forms/parity.h"
#include "judge/proof/forms/range.h"

#include <string.h>

enum {
    MAX_SPREAD = 4,           // constants in a choice, for an operation with any word to go to each
    MAX_OPERANDS_JOINED = 64, // of one product, AND or OR
};

// A word with one value is a constant, and one with a single bit is a choice.
static Form narrowed(Forms *forms, Form form) {
    FormRange range = form_range(forms, form);
    if (!range.span)
        return form_constant(forms, range.start);
    if (range.ones & (range.ones - 1))
        return form;
    return choice_apply(forms, OP_MUL, parity_of(forms, &(Part){form, range.ones}, 1),
                        form_constant(forms, range.ones));
}

Form form_input(Forms *forms, uint32_t number, uint32_t highest) {
    return narrowed(forms, form_intern(forms, FORM_INPUT, number, &highest, 1));
}

Form form_read(Forms *forms, Table table, Form offset, uint32_t stride) {
    const TableNode *node = table_node(forms, table);
    offset = form_settle(forms, offset);
    if (!form_is_cases(forms, offset))
        return narrowed(forms, form_intern(forms, FORM_READ, table,
                                           (Form[]){offset, form_constant(forms, stride)}, 2));
    WorkMark top = forms->work->top;
    Choice cases;
    choice_view(forms, offset, &cases);
    Form *leaves = BORROW(forms->work, Form, (size_t)1 << cases.width);
    for (uint32_t entry = 0; entry < 1U << cases.width; entry++) {
        uint32_t index = form_value(forms, cases.leaves[entry]) / stride;
        leaves[entry] = index < node->length ? node->leaves[index] : FORM_0;
    }
    Form form = choice_pick(forms, offset, leaves);
    forms->work->top = top;
    return form;
}

// Adds up a sum or a linear form whose atoms have been made choices among constants.
static Form tabulate(Forms *forms, const FormNode *node, const Form *atoms) {
    Form total = form_constant(forms, node->value);
    for (uint32_t i = 0; i < node_child_count(node); i++) {
        uint32_t factor = node_part(node, i).factor;
        Form atom = atoms[i];
        if (factor != 1)
            atom = node->kind == FORM_SUM
                       ? choice_apply(forms, OP_MUL, atom, form_constant(forms, factor))
                       : choice_apply(forms, APPLY_MATRIX, atom, factor);
        total = choice_apply(forms, node->kind == FORM_SUM ? OP_ADD : OP_XOR, total, atom);
    }
    return total;
}

// A word with few bits as a choice over them, or NO_FORM.
static Form split_into_bits(Forms *forms, Form form, uint32_t *bits_left) {
    FormRange range = form_range(forms, form);
    // The bits of a sum of flags would hide the flags.
    bool has_flags = form_node(forms, form)->nesting > form_is_choice(forms, form);
    if (has_flags || (uint32_t)__builtin_popcount(range.ones) > *bits_left)
        return NO_FORM;
    *bits_left -= __builtin_popcount(range.ones);
    Form total = FORM_0;
    for (uint32_t ones = range.ones; ones; ones &= ones - 1) {
        Form flag = parity_of(forms, &(Part){form, ones & -ones}, 1);
        Form bit = choice_apply(forms, OP_MUL, flag, form_constant(forms, ones & -ones));
        if (choice_joint_width(forms, total, bit) > MAX_WIDTH)
            return NO_FORM;
        total = choice_apply(forms, OP_ADD, total, bit);
    }
    // No input reaches the entries that this changes.
    return choice_apply(forms, APPLY_MINIMUM, total, form_constant(forms, range_highest(range)));
}

static Form find_cases(Forms *forms, Form form, uint32_t max_width, uint32_t split_bits) {
    const FormNode *node = form_node(forms, form);
    bool has_parts = node->kind == FORM_SUM || node->kind == FORM_LINEAR;
    Form atoms[MAX_WIDTH];
    uint32_t count = has_parts ? node_child_count(node) : 0, done = 0, width = 0;
    for (uint32_t bits_left = split_bits; done < count && count <= MAX_WIDTH; done++) {
        Form atom = node_child(node, done);
        atoms[done] = form_is_cases(forms, atom) ? atom : split_into_bits(forms, atom, &bits_left);
        if (atoms[done] == NO_FORM)
            break;
        width += choice_joint_width(forms, atoms[done], FORM_0);
    }
    if (count && done == count && width <= max_width)
        return tabulate(forms, node, atoms);
    return split_bits ? split_into_bits(forms, form, &split_bits) : NO_FORM;
}

// A sum of n flags has few values but would need 2^n entries. An index has about as many values as
// entries.
static Form ask_cases(Forms *forms, Form form, uint32_t max_width, uint32_t split_bits) {
    FormNode *node = form_node(forms, form);
    uint32_t span_bits = WORD_BITS - __builtin_clz(node->range.span | 1);
    max_width = MAX(MAX(SMALL_WIDTH, split_bits), MIN(span_bits + 1, MIN(max_width, MAX_WIDTH)));
    Memo *memo = MEMO_IN(&forms->memos, &node->memos, ASK_TABULATE, form, max_width, split_bits);
    return memo->is_known ? memo->answer[0]
                          : memo_keep(memo, find_cases(forms, form, max_width, split_bits));
}

Form form_cases(Forms *forms, Form form, uint32_t split_bits) {
    return form_is_cases(forms, form) ? form : ask_cases(forms, form, MAX_WIDTH, split_bits);
}

Form form_settle(Forms *forms, Form form) {
    const FormNode *node = form_node(forms, form);
    if (!node->nesting || node->kind == FORM_CHOICE || node_child_count(node) > MAX_WIDTH)
        return form;
    for (uint32_t i = 0; i < node_child_count(node); i++)
        if (!form_is_cases(forms, node_child(node, i)))
            return form;
    Form cases = ask_cases(forms, form, forms->dense_width, 0);
    return cases == NO_FORM ? form : cases;
}

static Form negation(Forms *forms, Form flag) {
    return choice_apply(forms, OP_XOR, flag, FORM_1);
}

static Form flag_of(Forms *forms, FormKind kind, uint32_t value, const Form *operands,
                    size_t count) {
    return choice_of_bit(forms, form_intern(forms, kind, value, operands, count), FORM_0, FORM_1);
}

// Of a choice, that of its first leaf.
static uint32_t constant_of(const Forms *forms, FormKind kind, Form form) {
    const FormNode *node = form_node(forms, form);
    if (node->kind == FORM_CHOICE)
        form = table_node(forms, node->value)->leaves[0];
    return parts_constant(forms, kind, form);
}

// One form that stands for x, x + c and c - x in a comparison, and whether it is negated.
static const Memo *compared_form(Forms *forms, Form form) {
    Memo *memo = MEMO_IN(&forms->memos, &form_node(forms, form)->memos, ASK_COMPARED, form);
    if (memo->is_known)
        return memo;
    Form bare =
        form_apply(forms, OP_SUB, form, form_constant(forms, constant_of(forms, FORM_SUM, form)));
    const FormNode *node = form_node(forms, bare);
    bool is_plain = node->kind == FORM_SUM && !node->nesting;
    Form negated = bare;
    if (is_plain ? node_part(node, 0).factor > TOP_BIT : node->nesting && node->kind != FORM_LINEAR)
        negated = form_apply(forms, OP_SUB, FORM_0, bare);
    memo_keep(memo, is_plain ? negated : MIN(bare, negated));
    memo->answer[1] = memo->answer[0] != bare;
    return memo;
}

// The same bit comes of x == y, x - y == 0 and (x ^ y) == 0.
static Form is_equal(Forms *forms, Form form, uint32_t value) {
    // Each turn takes off a constant. The rules for complements may put one back.
    enum { MAX_TURNS = 4 };
    for (unsigned turn = 0;; turn++) {
        if (!range_holds(form_range(forms, form), value))
            return FORM_0;
        form = form_settle(forms, form);
        form = form_is_cases(forms, form) ? form : narrowed(forms, form);
        if (form_is_cases(forms, form))
            return choice_apply(forms, OP_EQ, form, form_constant(forms, value));
        const FormNode *node = form_node(forms, form);
        Form before = form;
        if (turn == MAX_TURNS) {
            break;
        } else if (node->kind == FORM_SUM || node->kind == FORM_CHOICE) {
            const Memo *compared = compared_form(forms, form);
            value -= constant_of(forms, FORM_SUM, form);
            value = compared->answer[1] ? -value : value;
            form = compared->answer[0];
        } else if (node->kind == FORM_LINEAR && node->value) {
            value ^= node->value;
            form = form_apply(forms, OP_XOR, form, form_constant(forms, node->value));
        } else if (node->kind == FORM_LINEAR && !value && node_child_count(node) == 2 &&
                   node_part(node, 0).factor == 1 && node_part(node, 1).factor == 1) {
            form = form_apply(forms, OP_SUB, node_child(node, 0), node_child(node, 1));
        }
        if (form == before)
            break;
    }
    return flag_of(forms, FORM_EQUAL, value, &form, 1);
}

Form form_truth(Forms *forms, Form form) {
    return negation(forms, is_equal(forms, form, 0));
}

static Form is_less(Forms *forms, Form a, Form b) {
    FormRange x = form_range(forms, a), y = form_range(forms, b);
    if (a == b || range_lowest(x) >= range_highest(y))
        return FORM_0;
    if (range_highest(x) < range_lowest(y))
        return FORM_1;
    if (form_is_constant(forms, a))
        return negation(forms, is_less(forms, b, form_constant(forms, x.start + 1)));
    if (b == FORM_1)
        return is_equal(forms, a, 0);
    if (form_is_constant(forms, b) && y.start == TOP_BIT)
        return negation(forms, parity_of(forms, &(Part){a, TOP_BIT}, 1));
    return flag_of(forms, FORM_LESS, 0, (Form[]){a, b}, 2);
}

// The operand at which a choice among a few constants stands goes through each of them.
static Form spread(Forms *forms, Op op, Form a, Form b, bool is_first) {
    WorkMark top = forms->work->top;
    Choice cases;
    choice_view(forms, is_first ? a : b, &cases);
    Form *leaves = BORROW(forms->work, Form, (size_t)1 << cases.width);
    Form constants[MAX_SPREAD], results[MAX_SPREAD];
    for (uint32_t entry = 0, known = 0; entry < 1U << cases.width; entry++) {
        Form constant = cases.leaves[entry];
        uint32_t at = 0;
        while (at < known && constants[at] != constant)
            at++;
        if (at == known) {
            constants[known] = constant;
            results[known++] =
                form_apply(forms, op, is_first ? constant : a, is_first ? b : constant);
        }
        leaves[entry] = results[at];
    }
    Form form = choice_pick(forms, cases.self, leaves);
    forms->work->top = top;
    return form;
}

static bool has_few_cases(const Forms *forms, Form form) {
    return form_is_choice(forms, form) && form_is_cases(forms, form) &&
           table_node(forms, form_node(forms, form)->value)->distinct <= MAX_SPREAD;
}

// A product, AND or OR, whose operands may stand in any order and grouping.
static Form commuting(Forms *forms, Op op, Form a, Form b) {
    Form operands[2 * MAX_OPERANDS_JOINED];
    uint32_t count = 0;
    for (unsigned side = 0; side < 2; side++) {
        const FormNode *node = form_node(forms, side ? b : a);
        if (node->kind == FORM_OPERATION && node->value == op &&
            node_operand_count(node) <= MAX_OPERANDS_JOINED) {
            memcpy(operands + count, node->operands, node_operand_count(node) * sizeof *operands);
            count += node_operand_count(node);
        } else {
            operands[count++] = side ? b : a;
        }
    }
    qsort(operands, count, sizeof *operands, compare_first_words);
    uint32_t kept = 1;
    for (uint32_t i = 1; i < count; i++)
        if (op == OP_MUL || operands[i] != operands[kept - 1])
            operands[kept++] = operands[i];
    work_spend(forms->work, 4 * count);
    return kept == 1 ? operands[0]
                     : narrowed(forms, form_intern(forms, FORM_OPERATION, op, operands, kept));
}

// A form as constant + factor * atom.
static Part without_constant(Forms *forms, Form form, uint32_t *constant) {
    *constant = parts_constant(forms, FORM_SUM, form);
    if (parts_count(forms, FORM_SUM, form) == 1)
        return parts_at(forms, FORM_SUM, form, 0);
    return (Part){form_apply(forms, OP_SUB, form, form_constant(forms, *constant)), 1};
}

static Form product(Forms *forms, Form a, Form b) {
    uint32_t c, d;
    Part x = without_constant(forms, a, &c), y = without_constant(forms, b, &d);
    Part parts[] = {{commuting(forms, OP_MUL, x.atom, y.atom), x.factor * y.factor},
                    {x.atom, x.factor * d},
                    {y.atom, y.factor * c}};
    return combine(forms, FORM_SUM, c * d, parts, COUNT_OF(parts));
}

static Form transform(Forms *forms, Form form, uint32_t mask, int shift, uint32_t constant) {
    return combine(forms, FORM_LINEAR, constant,
                   &(Part){form, matrix_shift(&forms->matrices, mask, shift)}, 1);
}

// An operation that a constant second operand makes a sum or a linear form, or NO_FORM.
static Form with_constant(Forms *forms, Op op, Form a, uint32_t b) {
    bool is_power = b && !(b & (b - 1));
    switch (op) {
    case OP_MUL:
        return combine(forms, FORM_SUM, 0, &(Part){a, b}, 1);
    case OP_SHL:
        return b < WORD_BITS ? with_constant(forms, OP_MUL, a, 1U << b) : FORM_0;
    case OP_SHR:
        return b < WORD_BITS ? transform(forms, a, UINT32_MAX, -(int)b, 0) : FORM_0;
    case OP_AND:
        return transform(forms, a, b, 0, 0);
    case OP_OR:
        return transform(forms, a, ~b, 0, b);
    case OP_DIV:
        return is_power ? with_constant(forms, OP_SHR, a, __builtin_ctz(b)) : NO_FORM;
    case OP_MOD:
        return is_power ? with_constant(forms, OP_AND, a, b - 1) : NO_FORM;
    case OP_CDIV:
        return b == 1 ? a : NO_FORM;
    case OP_EQ:
        return is_equal(forms, a, b);
    default:
        return NO_FORM;
    }
}

// What is left when neither the sums nor the linear forms can say it.
static Form apply_otherwise(Forms *forms, Op op, Form a, Form b) {
    bool both_cases = form_is_cases(forms, a) && form_is_cases(forms, b);
    if (both_cases && choice_may_join(forms, a, b))
        return choice_apply(forms, op, a, b);
    if (op == OP_EQ)
        return is_equal(forms, form_apply(forms, OP_SUB, a, b), 0);
    if (op == OP_LT)
        return is_less(forms, a, b);
    // A long AND or OR of flags is left whole, so that its order does not matter.
    if ((!both_cases || op == OP_MUL) && (has_few_cases(forms, a) || has_few_cases(forms, b)))
        return spread(forms, op, a, b,
                      has_few_cases(forms, a) &&
                          (!has_few_cases(forms, b) ||
                           choice_joint_width(forms, a, a) < choice_joint_width(forms, b, b)));
    if (op == OP_MUL)
        return product(forms, a, b);
    if (op == OP_AND || op == OP_OR)
        return commuting(forms, op, a, b);
    if (op == OP_MOD && range_highest(form_range(forms, a)) < range_lowest(form_range(forms, b)))
        return a;
    return narrowed(forms, form_intern(forms, FORM_OPERATION, op, (Form[]){a, b}, 2));
}

Form form_apply(Forms *forms, Op op, Form a, Form b) {
    if (op == OP_TRACE_WRITE)
        return form_intern(forms, FORM_OPERATION, op,
                           (Form[]){form_settle(forms, a), form_settle(forms, b)}, 2);
    bool commutes =
        op == OP_ADD || op == OP_MUL || op == OP_XOR || op == OP_AND || op == OP_OR || op == OP_EQ;
    if (commutes && form_is_constant(forms, a) && !form_is_constant(forms, b))
        return form_apply(forms, op, b, a);
    if (form_is_constant(forms, b)) {
        if (form_is_constant(forms, a))
            return form_constant(forms,
                                 operation_value(op, form_value(forms, a), form_value(forms, b)));
        if (form_is_cases(forms, a))
            return choice_apply(forms, op, a, b);
        Form form = with_constant(forms, op, a, form_value(forms, b));
        if (form != NO_FORM)
            return form;
    }
    if (op == OP_XOR)
        return combine(forms, FORM_LINEAR, 0, (Part[]){{a, 1}, {b, 1}}, 2);
    // With no bit in common, an OR is a sum.
    if (op == OP_ADD || op == OP_SUB ||
        (op == OP_OR && !(form_range(forms, a).ones & form_range(forms, b).ones)))
        return combine(forms, FORM_SUM, 0, (Part[]){{a, 1}, {b, op == OP_SUB ? UINT32_MAX : 1}}, 2);
    work_enter(forms->work);
    Form x = form_settle(forms, a), y = form_settle(forms, b);
    Form form = x != a || y != b ? form_apply(forms, op, x, y) : apply_otherwise(forms, op, a, b);
    work_leave(forms->work);
    return form;
}

// The constant by which two counts of flags differ, or NO_FORM.
static Form step_between(Forms *forms, Form a, Form b) {
    const FormNode *x = form_node(forms, a), *y = form_node(forms, b);
    bool are_alike =
        x->nesting && x->kind == y->kind && x->length == y->length &&
        (x->kind == FORM_SUM || (form_is_cases(forms, a) && form_is_cases(forms, b))) &&
        !memcmp(x->operands, y->operands, node_operand_count(x) * sizeof(Form));
    Form step = are_alike ? form_apply(forms, OP_SUB, a, b) : NO_FORM;
    return step != NO_FORM && form_is_constant(forms, step) ? step : NO_FORM;
}

Form form_select(Forms *forms, Form condition, Form a, Form b) {
    if (!form_is_cases(forms, condition))
        condition = form_truth(forms, condition);
    if (a == b || form_is_constant(forms, condition))
        return condition == FORM_0 ? b : a;
    // `if (c) count++` adds a flag, and does not double a table.
    Form step = step_between(forms, a, b);
    if (step != NO_FORM)
        return form_apply(forms, OP_ADD, b, form_select(forms, condition, step, FORM_0));
    a = form_settle(forms, a);
    b = form_settle(forms, b);
    WorkMark top = forms->work->top;
    Choice cases;
    choice_view(forms, condition, &cases);
    Form *leaves = BORROW(forms->work, Form, (size_t)1 << cases.width);
    for (uint32_t entry = 0; entry < 1U << cases.width; entry++)
        leaves[entry] = cases.leaves[entry] == FORM_0 ? b : a;
    Form form = choice_pick(forms, condition, leaves);
    forms->work->top = top;
    return form;
}
