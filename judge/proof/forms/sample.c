#include "judge/proof/forms/sample.h"

#include "support/random.h"

#include <string.h>

enum { STEP_UNITS = 4, CORNER_ODDS = 4 };

// Lengthens an array of Dated with entries of no epoch.
#define EXTEND(array, needed)                                                                      \
    do {                                                                                           \
        ARRAY_RESERVE(array, needed);                                                              \
        for (; (array).count < (needed); (array).count++)                                          \
            (array).items[(array).count] = (Dated){0};                                             \
    } while (0)

void sample_forget(Sample *sample) {
    sample->epoch++;
}

void sample_draw(Sample *sample, uint64_t seed, DrawStyle style) {
    sample->seed = random_next(&(Random){seed});
    sample->style = style;
    sample->draw_epoch++;
    sample_forget(sample);
}

void sample_choose(Sample *sample, Form input, uint32_t value) {
    size_t number = form_node(sample->forms, input)->value;
    EXTEND(sample->chosen, number + 1);
    sample->chosen.items[number] = (Dated){value, sample->draw_epoch};
    sample_forget(sample);
}

void sample_free(Sample *sample) {
    ARRAY_FREE(sample->values);
    ARRAY_FREE(sample->chosen);
    ARRAY_FREE(sample->pending);
}

uint32_t corner_word(uint64_t random, uint32_t highest) {
    uint32_t bit = 1U << (random >> 8) % WORD_BITS;
    const uint32_t corners[] = {0, 0, 1, 2, highest, highest - 1, TOP_BIT, bit, bit - 1, ~bit};
    return (uint32_t)(corners[(random >> 16) % COUNT_OF(corners)] % ((uint64_t)highest + 1));
}

static uint32_t input_value(const Sample *sample, uint32_t number, uint32_t highest) {
    if (number < sample->chosen.count && sample->chosen.items[number].epoch == sample->draw_epoch)
        return sample->chosen.items[number].value;
    Random random = {sample->seed + (sample->style == DRAW_ALL_ALIKE ? 0 : number)};
    uint64_t drawn = random_next(&random);
    if (sample->style == DRAW_EVENLY || (sample->style == DRAW_SOME_CORNERS && drawn % CORNER_ODDS))
        return (uint32_t)((drawn >> 32) * ((uint64_t)highest + 1) >> 32);
    return corner_word(drawn, highest);
}

static uint32_t stored(const Sample *sample, Form form) {
    return sample->values.items[form].value;
}

Form sample_leaf(const Sample *sample, const FormNode *node) {
    const TableNode *table = table_node(sample->forms, node->value);
    uint32_t entry = 0;
    if (node->kind == FORM_READ)
        entry = stored(sample, node->operands[0]) / stored(sample, node->operands[1]);
    else
        for (uint32_t i = 0; i < node_operand_count(node); i++)
            entry |= (stored(sample, node->operands[i]) & 1) << i;
    return entry < table->length ? table->leaves[entry] : FORM_0;
}

static uint32_t value_of_parts(const Sample *sample, const FormNode *node) {
    uint32_t value = node->value;
    for (uint32_t i = 0; i < node_child_count(node); i++) {
        Part part = node_part(node, i);
        uint32_t atom = stored(sample, part.atom);
        if (node->kind == FORM_SUM)
            value += atom * part.factor;
        else if (node->kind == FORM_LINEAR)
            value ^= matrix_apply(&sample->forms->matrices, part.factor, atom);
        else
            value ^= __builtin_parity(atom & part.factor);
    }
    return value;
}

static uint32_t value_of_operation(const Sample *sample, const FormNode *node) {
    uint32_t value = stored(sample, node->operands[0]);
    for (uint32_t i = 1; i < node_operand_count(node); i++) {
        uint32_t operand = stored(sample, node->operands[i]);
        value = node->value == OP_TRACE_WRITE
                    ? random_word(&(Random){(uint64_t)value << 32 | operand})
                    : operation_value(node->value, value, operand);
    }
    return value;
}

uint32_t sample_step(Sample *sample, Form form) {
    const FormNode *node = form_node(sample->forms, form);
    work_spend(sample->forms->work, STEP_UNITS + node->length);
    switch (node->kind) {
    case FORM_CONSTANT:
        return node->value;
    case FORM_INPUT:
        return input_value(sample, node->value, node->operands[0]);
    case FORM_CHOICE:
    case FORM_READ:
        return stored(sample, sample_leaf(sample, node));
    case FORM_OPERATION:
        return value_of_operation(sample, node);
    case FORM_EQUAL:
        return stored(sample, node->operands[0]) == node->value;
    case FORM_LESS:
        return stored(sample, node->operands[0]) < stored(sample, node->operands[1]);
    default:
        return value_of_parts(sample, node);
    }
}

static void want(Sample *sample, Form form) {
    if (sample->values.items[form].epoch != sample->epoch)
        ARRAY_PUSH(sample->pending, form);
}

uint32_t sample_value(Sample *sample, Form form) {
    if (form >= sample->values.count) {
        work_spend(sample->forms->work, 2 * (form + 1 - sample->values.count));
        EXTEND(sample->values, (size_t)form + 1);
    }
    sample->pending.count = 0;
    for (want(sample, form); sample->pending.count;) {
        size_t waiting = sample->pending.count;
        Form next = ARRAY_LAST(sample->pending);
        if (sample->values.items[next].epoch != sample->epoch) {
            const FormNode *node = form_node(sample->forms, next);
            for (uint32_t i = 0; i < node_child_count(node); i++)
                want(sample, node_child(node, i));
            if (sample->pending.count == waiting && node_has_table(node))
                want(sample, sample_leaf(sample, node));
            if (sample->pending.count > waiting)
                continue;
            sample->values.items[next] = (Dated){sample_step(sample, next), sample->epoch};
        }
        sample->pending.count--;
    }
    return stored(sample, form);
}
