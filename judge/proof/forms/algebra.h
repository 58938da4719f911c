// The machine's operations on forms.
#ifndef VLIW_JUDGE_PROOF_FORMS_ALGEBRA_H
#define VLIW_JUDGE_PROOF_FORMS_ALGEBRA_H

#include "judge/proof/forms/form.h"

// Input number `number`, which may be any word up to `highest`.
Form form_input(Forms *forms, uint32_t number, uint32_t highest);

// Any alu operation. OP_TRACE_WRITE stands for the trace `a` with `b` added: no rule applies to it,
// so two such forms are equal only if the traces are.
Form form_apply(Forms *forms, Op op, Form a, Form b);
Form form_select(Forms *forms, Form condition, Form a, Form b);
// 1 where the word is not zero, as a constant or a choice among constants.
Form form_truth(Forms *forms, Form form);
// The table's entry number offset / stride, or 0 past its end.
Form form_read(Forms *forms, Table table, Form offset, uint32_t stride);

// A sum of choices among constants stays a sum while more is added, since a count of many flags
// would need a huge table. Where it is put to another use, this makes it one choice if that is
// small or dense, as an index is. Any other form is returned as it is.
Form form_settle(Forms *forms, Form form);
// The form as a constant or a choice among constants however sparse, or NO_FORM. Atoms with at most
// `split_bits` bits in all are split into them.
Form form_cases(Forms *forms, Form form, uint32_t split_bits);

#endif
