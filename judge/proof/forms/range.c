#include "judge/proof/forms/range.h"

#include <string.h>

#define ANY_WORD ((FormRange){0, UINT32_MAX, UINT32_MAX})

static uint32_t bits_up_to(uint32_t highest) {
    return highest ? UINT32_MAX >> __builtin_clz(highest) : 0;
}

// Lets the interval and the mask narrow each other.
static FormRange tidy(uint32_t start, uint64_t span, uint32_t ones) {
    if (span > UINT32_MAX || (start + span > UINT32_MAX && span >= ones))
        return (FormRange){0, ones, ones};
    if (start + span > UINT32_MAX)
        return (FormRange){start, (uint32_t)span, ones};
    ones &= bits_up_to(start + (uint32_t)span);
    return (FormRange){start, start <= ones ? MIN((uint32_t)span, ones - start) : 0, ones};
}

static FormRange between(uint32_t lowest, uint64_t highest, uint32_t ones) {
    return tidy(lowest, highest - lowest, ones);
}

// The bits from the lowest of `ones` up: those that a multiple or a sum can have.
static uint32_t bits_from_lowest(uint32_t ones) {
    return ones | -ones;
}

static FormRange range_scaled(FormRange range, uint32_t factor, uint32_t addend) {
    bool is_negative = factor >= TOP_BIT;
    return tidy(addend + factor * (range.start + (is_negative ? range.span : 0)),
                (uint64_t)(is_negative ? -factor : factor) * range.span,
                bits_from_lowest(addend | (range.ones & -range.ones) * factor));
}

static FormRange range_of_sum(const Forms *forms, const FormNode *node) {
    uint32_t start = node->value, ones = node->value;
    uint64_t span = 0;
    for (uint32_t i = 0; i < node_child_count(node); i++) {
        Part part = node_part(node, i);
        FormRange scaled = range_scaled(form_range(forms, part.atom), part.factor, 0);
        start += scaled.start;
        span += scaled.span;
        ones |= scaled.ones;
    }
    return tidy(start, span, bits_from_lowest(ones));
}

static FormRange range_of_linear(const Forms *forms, const FormNode *node) {
    uint32_t varying = 0;
    for (uint32_t i = 0; i < node_child_count(node); i++) {
        Part part = node_part(node, i);
        varying |= part.factor == MATRIX_IDENTITY
                       ? form_range(forms, part.atom).ones
                       : matrix_node(&forms->matrices, part.factor)->writes;
    }
    uint32_t highest = node->value | varying;
    const MatrixNode *matrix = matrix_node(&forms->matrices, node_part(node, 0).factor);
    if (node_child_count(node) == 1 && !node->value && matrix->is_shift && matrix->shift <= 0)
        highest = range_highest(form_range(forms, node_child(node, 0))) >> -matrix->shift;
    return between(node->value & ~varying, highest, node->value | varying);
}

static FormRange range_of_pair(Op op, FormRange a, FormRange b) {
    uint32_t a_low = range_lowest(a), a_high = range_highest(a);
    uint32_t b_low = range_lowest(b), b_high = range_highest(b);
    switch (op) {
    case OP_MUL:
        if ((uint64_t)a_high * b_high > UINT32_MAX)
            return ANY_WORD;
        return between(a_low * b_low, a_high * b_high, UINT32_MAX);
    case OP_AND:
        return between(0, MIN(a_high, b_high), a.ones & b.ones);
    case OP_OR:
        return between(MAX(a_low, b_low), a.ones | b.ones, a.ones | b.ones);
    case OP_SHL:
        if (b_high >= WORD_BITS || (uint64_t)a_high << b_high > UINT32_MAX)
            return ANY_WORD;
        return between(a_low << b_low, a_high << b_high, UINT32_MAX);
    case OP_SHR:
        return between(operation_value(op, a_low, b_high), operation_value(op, a_high, b_low),
                       UINT32_MAX);
    case OP_DIV:
    case OP_CDIV:
        return between(b_low ? operation_value(op, a_low, b_high) : 0,
                       operation_value(op, a_high, MAX(b_low, 1)), UINT32_MAX);
    case OP_MOD:
        return between(0, MIN(a_high, MAX(b_high, 1) - 1), UINT32_MAX);
    default:
        return ANY_WORD;
    }
}

// The narrower of the two intervals that hold them all, unsigned and signed.
typedef struct {
    uint32_t lowest[2], highest[2], ones;
} Hull;
#define EMPTY_HULL ((Hull){.lowest = {UINT32_MAX, UINT32_MAX}})

static void hull_add(Hull *hull, FormRange range) {
    hull->ones |= range.ones;
    for (unsigned is_signed = 0; is_signed < 2; is_signed++, range.start += TOP_BIT) {
        bool wraps = range_wraps(range);
        hull->lowest[is_signed] = MIN(hull->lowest[is_signed], wraps ? 0 : range.start);
        hull->highest[is_signed] =
            MAX(hull->highest[is_signed], wraps ? UINT32_MAX : range.start + range.span);
    }
}

static FormRange hull_range(const Hull *hull) {
    bool is_signed = hull->highest[1] - hull->lowest[1] < hull->highest[0] - hull->lowest[0];
    return tidy(hull->lowest[is_signed] + is_signed * TOP_BIT,
                hull->highest[is_signed] - hull->lowest[is_signed], hull->ones);
}

FormRange range_of_leaves(const Forms *forms, const Form *leaves, size_t count) {
    Hull hull = EMPTY_HULL;
    for (size_t i = 0; i < count; i++)
        hull_add(&hull, form_range(forms, leaves[i]));
    return hull_range(&hull);
}

// Whether form is factor * base + addend, for a factor that is not hard to find.
static bool is_multiple(const Forms *forms, Form form, Form base, uint32_t *factor,
                        uint32_t *addend) {
    const FormNode *node = form_node(forms, form), *of = form_node(forms, base);
    *factor = 1;
    *addend = 0;
    if (form == base)
        return true;
    if (node->kind == FORM_SUM && node_child_count(node) == 1 && node_child(node, 0) == base) {
        *factor = node_part(node, 0).factor;
        *addend = node->value;
        return true;
    }
    if (of->kind != FORM_SUM)
        return false;
    if (node->kind != FORM_SUM) {
        *addend = -of->value;
        return node_child_count(of) == 1 && node_child(of, 0) == form &&
               node_part(of, 0).factor == 1;
    }
    *addend = node->value - of->value;
    return node->length == of->length &&
           !memcmp(node->operands, of->operands, node_operand_count(of) * sizeof(Form));
}

// Narrows `range`, if the form follows from `base` and that lies within these bounds.
static FormRange narrow(const Forms *forms, Form form, FormRange range, Form base, int64_t lowest,
                        int64_t highest) {
    FormRange own = form_range(forms, base);
    lowest = MAX(lowest, range_lowest(own));
    highest = MIN(highest, range_highest(own));
    uint32_t factor, addend;
    if (lowest > highest || !is_multiple(forms, form, base, &factor, &addend))
        return range;
    FormRange given = range_scaled(between((uint32_t)lowest, highest, own.ones), factor, addend);
    if (range_wraps(given) || range_wraps(range))
        return given.span < range.span ? given : range;
    uint32_t start = MAX(given.start, range.start);
    uint32_t end = MIN(range_highest(given), range_highest(range));
    return start <= end ? between(start, end, range.ones) : range;
}

FormRange range_given(const Forms *forms, Form form, FormRange range, Form bit, bool value) {
    const FormNode *node = form_node(forms, bit);
    if (node->kind == FORM_EQUAL) {
        // Where it does not hold, it tells something only at an end of the range.
        FormRange own = form_range(forms, node->operands[0]);
        int64_t lowest = range_lowest(own), highest = range_highest(own);
        return value ? narrow(forms, form, range, node->operands[0], node->value, node->value)
                     : narrow(forms, form, range, node->operands[0],
                              lowest + (lowest == node->value), highest - (highest == node->value));
    }
    if (node->kind != FORM_LESS)
        return range;
    // low < high where it holds, and low <= high where it does not.
    Form low = node->operands[!value], high = node->operands[value];
    range =
        narrow(forms, form, range, low, 0, (int64_t)range_highest(form_range(forms, high)) - value);
    return narrow(forms, form, range, high, (int64_t)range_lowest(form_range(forms, low)) + value,
                  UINT32_MAX);
}

// A minimum, a maximum or a clamp is narrower than its leaves.
static FormRange range_of_choice(const Forms *forms, const FormNode *node) {
    enum { MAX_CLAMP_WIDTH = 2 };
    const TableNode *table = table_node(forms, node->value);
    if (table->is_constant || node_operand_count(node) > MAX_CLAMP_WIDTH)
        return table->range;
    Hull hull = EMPTY_HULL;
    for (uint32_t entry = 0; entry < table->length; entry++) {
        Form leaf = table->leaves[entry];
        FormRange range = form_range(forms, leaf);
        for (uint32_t i = 0; i < node_operand_count(node); i++)
            range = range_given(forms, leaf, range, node->operands[i], entry >> i & 1);
        hull_add(&hull, range);
    }
    return hull_range(&hull);
}

static FormRange range_of_read(const Forms *forms, const FormNode *node) {
    const TableNode *table = table_node(forms, node->value);
    Hull hull = EMPTY_HULL;
    hull_add(&hull, table->range);
    if (range_highest(form_range(forms, node->operands[0])) /
            form_value(forms, node->operands[1]) >=
        table->length)
        hull_add(&hull, (FormRange){0});
    return hull_range(&hull);
}

FormRange range_of_node(const Forms *forms, const FormNode *node) {
    switch (node->kind) {
    case FORM_CONSTANT:
        return (FormRange){node->value, 0, node->value};
    case FORM_INPUT:
        return between(0, node->operands[0], UINT32_MAX);
    case FORM_SUM:
        return range_of_sum(forms, node);
    case FORM_LINEAR:
        return range_of_linear(forms, node);
    case FORM_CHOICE:
        return range_of_choice(forms, node);
    case FORM_READ:
        return range_of_read(forms, node);
    case FORM_OPERATION: {
        FormRange range = form_range(forms, node->operands[0]);
        for (uint32_t i = 1; i < node_operand_count(node); i++)
            range = range_of_pair(node->value, range, form_range(forms, node->operands[i]));
        return range;
    }
    default:
        return (FormRange){0, 1, 1};
    }
}
