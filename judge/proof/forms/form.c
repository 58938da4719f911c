#include "judge/proof/forms/form.h"

#include "judge/proof/forms/range.h"

#include <string.h>

enum { MIN_DENSE_WIDTH = 12, SPARE_DENSE_WIDTH = 2 };

void forms_init(Forms *forms, ProofWork *work, uint32_t memory_words, bool is_thorough) {
    uint32_t address_bits = WORD_BITS - __builtin_clz(memory_words | 1);
    *forms = (Forms){.work = work,
                     .nodes = POOL(work, FormNode, kind),
                     .tables = POOL(work, TableNode, leaves),
                     .memos = POOL(work, Memo, question),
                     .dense_width = MAX(address_bits + SPARE_DENSE_WIDTH, MIN_DENSE_WIDTH),
                     .is_thorough = is_thorough};
    matrices_init(&forms->matrices, work);
    for (uint32_t value = 0; value <= 1; value++)
        form_intern(forms, FORM_CONSTANT, value, NULL, 0);
}

void forms_free(Forms *forms) {
    pool_free(&forms->nodes);
    pool_free(&forms->tables);
    pool_free(&forms->memos);
    matrices_free(&forms->matrices);
}

static uint32_t nesting_of(const Forms *forms, const FormNode *node) {
    if (node->kind == FORM_CHOICE)
        return 1 + table_node(forms, node->value)->nesting;
    uint32_t nesting = 0;
    if (node->kind == FORM_SUM || node->kind == FORM_LINEAR) {
        for (uint32_t i = 0; i < node_child_count(node); i++) {
            const FormNode *atom = form_node(forms, node_child(node, i));
            if (atom->kind == FORM_CHOICE)
                nesting = MAX(nesting, atom->nesting);
        }
    }
    return nesting;
}

Form form_intern(Forms *forms, FormKind kind, uint32_t value, const void *operands, size_t count) {
    WorkMark top = forms->work->top;
    uint32_t few[WORD_BITS];
    uint32_t *words = count + 2 <= COUNT_OF(few) ? few : BORROW(forms->work, uint32_t, count + 2);
    words[0] = kind;
    words[1] = value;
    if (count)
        memcpy(words + 2, operands, count * sizeof *words);
    // The last operand is the latest, as a rule.
    Chain *chain = NULL;
    if (count && kind != FORM_INPUT) {
        bool has_parts = kind == FORM_SUM || kind == FORM_LINEAR || kind == FORM_PARITY;
        Form last = words[2 + count - 1 - has_parts];
        chain = &form_node(forms, form_is_constant(forms, last) ? words[2] : last)->users;
    }
    bool is_new;
    Form form = pool_intern(&forms->nodes, chain, words, count + 2, &is_new);
    forms->work->top = top;
    if (is_new) {
        FormNode *node = form_node(forms, form);
        node->range = range_of_node(forms, node);
        node->nesting = nesting_of(forms, node);
    }
    return form;
}

Form form_constant(Forms *forms, uint32_t value) {
    return value <= 1 ? value : form_intern(forms, FORM_CONSTANT, value, NULL, 0);
}

Table table_intern(Forms *forms, const Form *leaves, size_t count) {
    uint32_t mark = forms_new_mark(forms);
    bool is_new;
    Table table = pool_intern(&forms->tables, NULL, leaves, count, &is_new);
    if (!is_new)
        return table;
    TableNode *node = table_node(forms, table);
    node->is_constant = true;
    for (size_t i = 0; i < count; i++) {
        FormNode *leaf = form_node(forms, leaves[i]);
        node->distinct += leaf->mark != mark;
        leaf->mark = mark;
        node->is_constant &= leaf->kind == FORM_CONSTANT;
        node->has_choices |= leaf->kind == FORM_CHOICE;
        node->nesting = MAX(node->nesting, leaf->nesting);
        node->highest = MAX(node->highest, leaf->kind == FORM_CONSTANT ? 0 : leaves[i]);
    }
    node->range = range_of_leaves(forms, leaves, count);
    return table;
}
