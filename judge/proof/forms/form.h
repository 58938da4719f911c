// A form is a 32-bit function of the inputs. Forms are interned, and algebra.h builds them so that
// most ways to compute one function arrive at one form. Equal forms are always equal functions;
// unequal ones may be so too. A form's operands, and its table's leaves, have lower numbers.
#ifndef VLIW_JUDGE_PROOF_FORMS_FORM_H
#define VLIW_JUDGE_PROOF_FORMS_FORM_H

#include "isa/ops.h"
#include "judge/proof/forms/matrix.h"

typedef uint32_t Form;
enum { FORM_0, FORM_1, NO_FORM = INT32_MAX };

typedef uint32_t Table;

typedef enum {
    FORM_CONSTANT, // value
    FORM_INPUT,    // input number `value`, from 0 up to the word in operands[0]
    FORM_SUM,      // value + factor * atom + ..., over its parts
    FORM_LINEAR,   // value ^ factor(atom) ^ ..., where each factor is a Matrix
    FORM_CHOICE,   // table `value` at the index whose binary digits, lowest first, are the operands
    FORM_READ,     // table `value` at operands[0] / operands[1], or 0 past its end
    FORM_OPERATION, // Op `value` over all operands, from the left; dividing by zero gives 0
    // The bits. They appear only as the operands of a choice, in rising order.
    FORM_PARITY, // of (atom & factor) ^ ..., over its parts
    FORM_EQUAL,  // operands[0] == value
    FORM_LESS,   // operands[0] < operands[1]
} FormKind;

// Two operands of a sum, a linear form or a parity. Parts stand in the order of their atoms.
typedef struct {
    Form atom;
    uint32_t factor;
} Part;

// What a word can be: `start` plus at most `span`, which may wrap, with no bit set outside `ones`.
typedef struct {
    uint32_t start, span, ones;
} FormRange;

typedef struct {
    FormRange range;
    uint32_t nesting;    // of the choices on its surface
    uint32_t mark, note; // for one walk at a time: see forms_new_mark
    Chain users, memos;
    POOL_ENTRY;
    uint32_t kind, value, operands[];
} FormNode;

// The atoms of a table's leaves, in rising order.
typedef struct {
    const Form *atoms; // null until they are wanted
    uint32_t count;
} AtomSet;

// A table is kept apart from the bits that index it, so work on it serves every walker.
typedef struct {
    AtomSet atoms[2]; // with the leaves seen as sums, and as linear forms
    FormRange range;
    uint32_t distinct, nesting;
    Form highest; // of the leaves that are not constants
    bool is_constant, has_choices;
    POOL_ENTRY;
    Form leaves[];
} TableNode;

// The questions in Forms.memos.
typedef enum {
    ASK_APPLY,
    ASK_FLATTEN,
    ASK_SHARED,
    ASK_REDUCE,
    ASK_TABULATE,
    ASK_INDICES,

    ASK_GIVEN,
    ASK_COMPARED,
    ASK_ASSUMED,
    ASK_WORDS_AT_CASES,
    ASK_WORDS_IN_RANGE,
} Question;

typedef struct {
    ProofWork *work;
    Pool nodes, tables, memos;
    Matrices matrices;
    uint32_t marks;
    uint32_t dense_width; // the most bits of a table that is not an address's
    bool is_thorough;     // use the rules that cost much and are seldom needed
} Forms;

// No table that is worth having is much larger than the memory that it indexes.
void forms_init(Forms *forms, ProofWork *work, uint32_t memory_words, bool is_thorough);
void forms_free(Forms *forms);

static inline uint32_t forms_count(const Forms *forms) {
    return (uint32_t)forms->nodes.entries.count;
}

// A number that no node's `mark` has yet. No form may be made while it is in use.
static inline uint32_t forms_new_mark(Forms *forms) {
    if (forms->marks == UINT32_MAX)
        work_give_up(forms->work, "there are too many words to tell apart");
    return ++forms->marks;
}

static inline FormNode *form_node(const Forms *forms, Form form) {
    return forms->nodes.entries.items[form];
}

static inline TableNode *table_node(const Forms *forms, Table table) {
    return forms->tables.entries.items[table];
}

static inline uint32_t node_operand_count(const FormNode *node) {
    return node->length - 2;
}

static inline bool node_has_parts(const FormNode *node) {
    return node->kind == FORM_SUM || node->kind == FORM_LINEAR || node->kind == FORM_PARITY;
}

static inline bool node_has_table(const FormNode *node) {
    return node->kind == FORM_CHOICE || node->kind == FORM_READ;
}

// The operands that are forms: of parts, the atoms.
static inline uint32_t node_child_count(const FormNode *node) {
    return node->kind == FORM_INPUT ? 0 : node_operand_count(node) >> node_has_parts(node);
}

static inline Form node_child(const FormNode *node, uint32_t index) {
    return node->operands[index << node_has_parts(node)];
}

static inline Part node_part(const FormNode *node, uint32_t index) {
    return (Part){node->operands[2 * index], node->operands[2 * index + 1]};
}

static inline bool form_is_constant(const Forms *forms, Form form) {
    return form_node(forms, form)->kind == FORM_CONSTANT;
}

static inline bool form_is_choice(const Forms *forms, Form form) {
    return form_node(forms, form)->kind == FORM_CHOICE;
}

// Whether it is a constant, or a choice among constants.
static inline bool form_is_cases(const Forms *forms, Form form) {
    const FormNode *node = form_node(forms, form);
    return node->kind == FORM_CONSTANT ||
           (node->kind == FORM_CHOICE && table_node(forms, node->value)->is_constant);
}

// Of a constant.
static inline uint32_t form_value(const Forms *forms, Form form) {
    return form_node(forms, form)->value;
}

static inline FormRange form_range(const Forms *forms, Form form) {
    return form_node(forms, form)->range;
}

// These apply no rule. The operands are `count` words.
Form form_intern(Forms *forms, FormKind kind, uint32_t value, const void *operands, size_t count);
Form form_constant(Forms *forms, uint32_t value);
Table table_intern(Forms *forms, const Form *leaves, size_t count);

// As the machine does it, but with 0 for a division by zero, which is a fault to rule out apart.
static inline uint32_t operation_value(Op op, uint32_t a, uint32_t b) {
    return op_divides(op) && !b ? 0 : op_evaluate(op, a, b, 0);
}

#endif
