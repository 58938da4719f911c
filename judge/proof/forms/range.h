// What values a form can take. A range may hold more than that, and never less.
#ifndef VLIW_JUDGE_PROOF_FORMS_RANGE_H
#define VLIW_JUDGE_PROOF_FORMS_RANGE_H

#include "judge/proof/forms/form.h"

static inline bool range_wraps(Range range) {
    return range.start + range.span < range.start;
}

static inline uint32_t range_lowest(Range range) {
    return range_wraps(range) ? 0 : range.start;
}

static inline uint32_t range_highest(Range range) {
    return range_wraps(range) ? range.ones : range.start + range.span;
}

static inline bool range_holds(Range range, uint32_t value) {
    return value - range.start <= range.span && !(value & ~range.ones);
}

Range range_of_node(const Forms *forms, const FormNode *node);
Range range_of_leaves(const Forms *forms, const Form *leaves, size_t count);
// Narrows `range`, which is the form's, to the inputs on which a bit has that value.
Range range_given(const Forms *forms, Form form, Range range, Form bit, bool value);

#endif
