#include "judge/proof/term.h"

#include "isa/fault.h"
#include "judge/proof/forms/algebra.h"
#include "judge/proof/forms/choice.h"
#include "judge/proof/forms/combine.h"
#include "judge/proof/forms/range.h"

// Stores that are looked through for a set of which one always lands.
enum { MAX_COVERING_STORES = 64, FEW_PARTS = 8 };
// A thorough run makes every step of a shorter chain, for rules and for sweeping to see.
enum { LONG_CHAIN = 6 };

Terms terms_new(Forms *forms) {
    return (Terms){.forms = forms,
                   .nodes = POOL(forms->work, TermNode, op),
                   .lists = POOL(forms->work, WordList, words),
                   .slot = NOWHERE};
}

void terms_free(Terms *terms) {
    pool_free(&terms->nodes);
    pool_free(&terms->lists);
    ARRAY_FREE(terms->pending);
}

static FormKind kind_of(uint32_t op) {
    return op == OP_XOR ? FORM_LINEAR : op == OP_ADD || op == OP_SUB ? FORM_SUM : FORM_OPERATION;
}

static void note_use(Terms *terms, LazyWord word) {
    if (word_is_term(word) && term_node(terms, word)->uses < 2)
        term_node(terms, word)->uses++;
}

static LazyWord intern(Terms *terms, const uint32_t *words, size_t count) {
    LazyWord latest = 0;
    for (size_t i = 1; i < count; i++)
        latest = MAX(latest, words[i]);
    Chain *chain = word_is_term(latest) ? &term_node(terms, latest)->users : NULL;
    bool is_new;
    LazyWord word = pool_intern(&terms->nodes, chain, words, count, &is_new) | TERM_FLAG;
    if (is_new) {
        TermNode *node = term_node(terms, word);
        node->slot = terms->slot;
        for (size_t i = 1; i < count; i++) {
            note_use(terms, words[i]);
            const TermNode *operand = word_is_term(words[i]) ? term_node(terms, words[i]) : NULL;
            if (operand && kind_of(operand->op) == kind_of(node->op))
                node->chain = MAX(node->chain, MIN(operand->chain + 1, LONG_CHAIN));
        }
    }
    return word;
}

// Null unless the word is known to be a constant.
static const FormNode *constant_node(const Terms *terms, LazyWord word) {
    Form form = word_known_form(terms, word);
    return form != NO_FORM && form_is_constant(terms->forms, form) ? form_node(terms->forms, form)
                                                                   : NULL;
}

LazyWord word_apply(Terms *terms, Op op, LazyWord a, LazyWord b) {
    const FormNode *x = constant_node(terms, a), *y = constant_node(terms, b);
    if (x && y && op != OP_TRACE_WRITE)
        return form_constant(terms->forms, operation_value(op, x->value, y->value));
    // Kernels copy and clear with these, and what they clear may be dead.
    if (a == b && (op == OP_XOR || op == OP_SUB || op == OP_AND || op == OP_OR))
        return op == OP_AND || op == OP_OR ? a : FORM_0;
    if ((a == FORM_0 || b == FORM_0) && (op == OP_MUL || op == OP_AND))
        return FORM_0;
    if ((a == FORM_0 || b == FORM_0) && (op == OP_ADD || op == OP_XOR || op == OP_OR))
        return a == FORM_0 ? b : a;
    return intern(terms, (uint32_t[]){op, a, b}, 3);
}

LazyWord word_select(Terms *terms, LazyWord condition, LazyWord a, LazyWord b) {
    const FormNode *known = constant_node(terms, condition);
    if (known || a == b)
        return known && known->value ? a : b;
    return intern(terms, (uint32_t[]){OP_SELECT, condition, a, b}, 4);
}

uint32_t word_list(Terms *terms, const LazyWord *words, size_t count) {
    for (size_t i = 0; i < count; i++)
        note_use(terms, words[i]);
    return pool_intern(&terms->lists, NULL, words, count, NULL);
}

LazyWord word_pick(Terms *terms, Form cases, uint32_t list) {
    return intern(terms, (uint32_t[]){TERM_PICK, cases, list}, 3);
}

LazyWord word_read(Terms *terms, uint32_t list, Form offset, uint32_t stride) {
    return intern(terms, (uint32_t[]){TERM_READ, offset, list, form_constant(terms->forms, stride)},
                  4);
}

LazyWord word_stored(Terms *terms, Form cases, Form address, LazyWord value, LazyWord old) {
    return value == old ? old
                        : intern(terms, (uint32_t[]){TERM_STORED, cases, address, value, old}, 5);
}

// What follows works out the form of one term. Each returns NO_FORM if it must wait for operands,
// which it has then put on the pending stack.

static Form want(Terms *terms, LazyWord word) {
    Form form = word_known_form(terms, word);
    if (form == NO_FORM)
        ARRAY_PUSH(terms->pending, word);
    return form;
}

// What a term does to its first operand, as a factor in a form of that kind; 0 if it is none. A
// factor that leaves one bit is not taken, so that the bit is made where the program makes it.
static uint32_t factor_of(Terms *terms, const TermNode *node, FormKind kind) {
    if (node->op >= OP_VADD || word_is_term(node->operands[1]) ||
        !form_is_constant(terms->forms, node->operands[1]))
        return 0;
    uint32_t value = form_value(terms->forms, node->operands[1]);
    bool is_shift = value < WORD_BITS - 1;
    if (kind == FORM_SUM)
        return node->op == OP_MUL && value != TOP_BIT ? value
               : node->op == OP_SHL && is_shift       ? 1U << value
                                                      : 0;
    return node->op == OP_SHR && is_shift
               ? matrix_shift(&terms->forms->matrices, UINT32_MAX, -(int)value)
               : 0;
}

// A whole tree of additions, or of xors, is made at once. One at a time, a sum of n words would
// take the square of n.
static Form combination_form(Terms *terms, LazyWord root) {
    ProofWork *work = terms->forms->work;
    FormKind kind = kind_of(term_node(terms, root)->op);
    Part buffers[2][FEW_PARTS];
    PartList open = {buffers[0], 0, FEW_PARTS}, parts = {buffers[1], 0, FEW_PARTS};
    bool is_ready = true;
    for (parts_push(work, &open, (Part){root, 1}); open.count;) {
        Part part = open.items[--open.count];
        const TermNode *node = word_is_term(part.atom) ? term_node(terms, part.atom) : NULL;
        bool is_private = node && (part.atom == root ||
                                   (!node->has_form && node->uses < 2 &&
                                    (!terms->forms->is_thorough || node->chain == LONG_CHAIN)));
        work_spend(work, 2);
        if (is_private && kind_of(node->op) == kind) {
            parts_push(work, &open, (Part){node->operands[0], part.factor});
            parts_push(work, &open,
                       (Part){node->operands[1], node->op == OP_SUB ? -part.factor : part.factor});
            continue;
        }
        // In a linear form the factor so far is the identity, which is 1.
        uint32_t factor = is_private ? factor_of(terms, node, kind) : 0;
        if (factor)
            part = (Part){node->operands[0], part.factor * factor};
        part.atom = want(terms, part.atom);
        is_ready &= part.atom != NO_FORM;
        parts_push(work, &parts, part);
    }
    if (!is_ready)
        return NO_FORM;
    if (parts.count == 2 && parts.items[0].factor == 1 && parts.items[1].factor == 1)
        return form_apply(terms->forms, kind == FORM_SUM ? OP_ADD : OP_XOR, parts.items[0].atom,
                          parts.items[1].atom);
    return combine(terms->forms, kind, 0, parts.items, parts.count);
}

static Form select_form(Terms *terms, Form condition, LazyWord a, LazyWord b) {
    if (condition == NO_FORM)
        return NO_FORM;
    if (!form_is_cases(terms->forms, condition))
        condition = form_truth(terms->forms, condition);
    if (form_is_constant(terms->forms, condition))
        return want(terms, condition == FORM_0 ? b : a);
    Form x = want(terms, a), y = want(terms, b);
    return x == NO_FORM || y == NO_FORM ? NO_FORM : form_select(terms->forms, condition, x, y);
}

// Null if it must wait.
static Form *leaves_of(Terms *terms, const LazyWord *words, uint32_t count) {
    work_spend(terms->forms->work, 2 * (uint64_t)count);
    Form *leaves = BORROW(terms->forms->work, Form, count);
    size_t waiting = terms->pending.count;
    for (uint32_t i = 0; i < count; i++)
        leaves[i] = want(terms, words[i]);
    if (terms->pending.count > waiting)
        return NULL;
    for (uint32_t i = 0; i < count; i++)
        leaves[i] = form_settle(terms->forms, leaves[i]);
    return leaves;
}

static Form lookup_form(Terms *terms, const TermNode *node) {
    Forms *forms = terms->forms;
    WordList *list = terms->lists.entries.items[node->operands[1]];
    if (!list->has_table) {
        const Form *leaves = leaves_of(terms, list->words, list->length);
        if (!leaves)
            return NO_FORM;
        list->table = table_intern(forms, leaves, list->length);
        list->has_table = true;
    }
    if (node->op == TERM_PICK)
        return choice_pick_table(forms, node->operands[0], list->table);
    return form_read(forms, list->table, node->operands[0], form_value(forms, node->operands[2]));
}

// Where one of the latest stores to a word always lands, what it held before is dead.
static Form stored_form(Terms *terms, const TermNode *newest) {
    Forms *forms = terms->forms;
    LazyWord values[MAX_COVERING_STORES];
    Form which = FORM_0; // counted from 1, or 0 where none has landed
    const TermNode *node = newest;
    for (uint32_t count = 0; count < MAX_COVERING_STORES && node->op == TERM_STORED;) {
        Form lands = choice_apply(forms, OP_EQ, node->operands[0], node->operands[1]);
        if (choice_joint_width(forms, which, lands) > SMALL_WIDTH)
            break;
        values[count++] = node->operands[2];
        which = choice_apply(forms, APPLY_FIRST_NONZERO, which,
                             choice_apply(forms, OP_MUL, lands, form_constant(forms, count)));
        if (range_lowest(form_range(forms, which))) {
            Choice cases;
            choice_view(forms, which, &cases);
            LazyWord words[1 << SMALL_WIDTH];
            for (uint32_t entry = 0; entry < 1U << cases.width; entry++)
                words[entry] = values[form_value(forms, cases.leaves[entry]) - 1];
            const Form *leaves = leaves_of(terms, words, 1U << cases.width);
            return leaves ? choice_pick(forms, which, leaves) : NO_FORM;
        }
        if (!word_is_term(node->operands[3]))
            break;
        node = term_node(terms, node->operands[3]);
    }
    return select_form(terms, choice_apply(forms, OP_EQ, newest->operands[0], newest->operands[1]),
                       newest->operands[2], newest->operands[3]);
}

static Form term_form(Terms *terms, LazyWord word) {
    const TermNode *node = term_node(terms, word);
    switch (node->op) {
    case OP_ADD:
    case OP_SUB:
    case OP_XOR:
        return combination_form(terms, word);
    case OP_SELECT:
        return select_form(terms, want(terms, node->operands[0]), node->operands[1],
                           node->operands[2]);
    case TERM_PICK:
    case TERM_READ:
        return lookup_form(terms, node);
    case TERM_STORED:
        return stored_form(terms, node);
    default: {
        Form a = want(terms, node->operands[0]), b = want(terms, node->operands[1]);
        return a == NO_FORM || b == NO_FORM ? NO_FORM : form_apply(terms->forms, node->op, a, b);
    }
    }
}

Form word_form(Terms *terms, LazyWord word) {
    ProofWork *work = terms->forms->work;
    terms->pending.count = 0;
    for (want(terms, word); terms->pending.count;) {
        TermNode *node = term_node(terms, ARRAY_LAST(terms->pending));
        if (!node->has_form) {
            WorkMark top = work->top;
            Form form = term_form(terms, ARRAY_LAST(terms->pending));
            work->top = top;
            if (form == NO_FORM)
                continue;
            node->form = terms->sweep ? sweep_match(terms->sweep, form) : form;
            node->has_form = true;
        }
        terms->pending.count--;
    }
    return word_known_form(terms, word);
}
