// What values a form can take. A range may hold more than that, and never less.
#ifndef VLIW_JUDGE_PROOF_FORMS_RANGE_H
#define VLIW_JUDGE_PROOF_FORMS_RANGE_H

#include "judge/proof/forms/form.h"

static inline bool range_wraps(FormRange range) {
    return range.start + range.span < range.start;
}

static inline uint32_t range_lowest(FormRange range) {
    return range_wraps(range) ? 0 : range.start;
}

static inline uint32_t range_highest(FormRange range) {
    return range_wraps(range) ? range.ones : range.start + range.span;
}

static inline bool range_holds(FormRange range, uint32_t value) {
    return value - range.start <= range.span && !(value & ~range.ones);
}

FormRange range_of_node(const Forms *forms, const FormNode *node);
FormRange range_of_leaves(const Forms *forms, const Form *leaves, size_t count);
// Narrows `range`, which is the form's, to the inputs on which a bit has that value.
FormRange range_given(const Forms *forms, Form form, FormRange range, Form bit, bool value);

#endif
