// Choices. In one that these functions return, every bit matters, leaves that are choices have been
// joined into the table unless it would grow too sparse, and what all leaves share stands outside.
#ifndef VLIW_JUDGE_PROOF_FORMS_CHOICE_H
#define VLIW_JUDGE_PROOF_FORMS_CHOICE_H

#include "judge/proof/forms/form.h"

enum {
    MAX_WIDTH = 22,  // bits of any table: the deepest tree's, and one to spare
    SMALL_WIDTH = 8, // a table of constants may have this many, however few of them differ
};

// What choice_apply can do besides the machine's binary operations.
enum {
    APPLY_MATRIX = OP_COUNT, // b is a Matrix
    APPLY_MINIMUM,           // these two only on constants
    APPLY_FIRST_NONZERO,
};

// Any form as a choice: one that is none has no bits, and itself as its one leaf.
typedef struct {
    uint32_t width, distinct;
    const Form *bits, *leaves;
    Form self;
} Choice;
void choice_view(const Forms *forms, Form form, Choice *choice);
// Fills in each leaf once, and returns how many there are.
uint32_t choice_distinct_leaves(Forms *forms, Form form, Form *leaves);

// The word that is `one` where the bit is set, and `zero` elsewhere.
Form choice_of_bit(Forms *forms, Form bit, Form zero, Form one);
// The choice with the bits of `selector`, and for each of its entries one of these leaves.
Form choice_pick(Forms *forms, Form selector, const Form *leaves);
Form choice_pick_table(Forms *forms, Form selector, Table leaves);

// How many bits the two have together.
uint32_t choice_joint_width(const Forms *forms, Form a, Form b);
// Whether one table over the bits of both is worth its size.
bool choice_may_join(const Forms *forms, Form a, Form b);
// Applies the operation leaf by leaf. The joint width must be at most MAX_WIDTH.
Form choice_apply(Forms *forms, uint32_t op, Form a, Form b);

// The same, but `other` goes whole to each leaf, even if it is a choice.
Form choice_apply_to_leaves(Forms *forms, Op op, Form choice, Form other);

// Whether the atom is a part of some leaf, seen as a form of that kind; or for a choice, whether
// such a part has one of its bits.
bool choice_has_atom(Forms *forms, Form choice, FormKind kind, Form atom);

#endif
