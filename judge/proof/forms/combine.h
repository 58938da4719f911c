// Sums and linear forms. Both are a constant and parts, so one routine makes either; they differ in
// what adds (+ or xor) and in what a factor is (a word or a Matrix). In both, factor 0 gives
// nothing and factor 1 the atom itself.
#ifndef VLIW_JUDGE_PROOF_FORMS_COMBINE_H
#define VLIW_JUDGE_PROOF_FORMS_COMBINE_H

#include "judge/proof/forms/form.h"

// The form of the constant and the parts together. `kind` is FORM_SUM or FORM_LINEAR. The atoms may
// be any forms, in any order.
Form combine(Forms *forms, FormKind kind, uint32_t constant, const Part *parts, size_t count);

// A form seen as one of that kind: a constant has no parts, and any other kind is its own one part.
static inline uint32_t parts_count(const Forms *forms, FormKind kind, Form form) {
    const FormNode *node = form_node(forms, form);
    return node->kind == kind ? node_operand_count(node) / 2 : node->kind != FORM_CONSTANT;
}

static inline Part parts_at(const Forms *forms, FormKind kind, Form form, uint32_t index) {
    const FormNode *node = form_node(forms, form);
    return node->kind == kind ? node_part(node, index) : (Part){form, 1};
}

static inline uint32_t parts_constant(const Forms *forms, FormKind kind, Form form) {
    const FormNode *node = form_node(forms, form);
    return node->kind == kind || node->kind == FORM_CONSTANT ? node->value : 0;
}

// A growing list in borrowed room. All zeros is the empty one.
typedef struct {
    Part *items;
    uint32_t count, capacity;
} PartList;

void parts_push(ProofWork *work, PartList *list, Part part);
void parts_sort(ProofWork *work, PartList *list);

#endif
