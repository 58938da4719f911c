// The values of forms on one input, worked out as they are wanted.
#ifndef VLIW_JUDGE_PROOF_FORMS_SAMPLE_H
#define VLIW_JUDGE_PROOF_FORMS_SAMPLE_H

#include "judge/proof/forms/form.h"

typedef enum {
    DRAW_EVENLY,
    DRAW_SOME_CORNERS, // 0, 1, the highest value, a lone bit and the like
    DRAW_ONLY_CORNERS,
    DRAW_ALL_ALIKE, // one corner for every input
    DRAW_STYLES,
} DrawStyle;

typedef struct {
    uint32_t value, epoch;
} Dated;

// `Sample sample = {forms};`, then sample_draw.
typedef struct {
    Forms *forms;
    uint64_t seed;
    DrawStyle style;
    uint32_t epoch, draw_epoch;
    ARRAY(Dated) values; // by form
    ARRAY(Dated) chosen; // by input number
    ARRAY(Form) pending;
} Sample;

// Starts on a new input, which follows from the seed.
void sample_draw(Sample *sample, uint64_t seed, DrawStyle style);
// Changes one word of it. The value must be in the input's range.
void sample_choose(Sample *sample, Form input, uint32_t value);
// Forgets what has been worked out.
void sample_forget(Sample *sample);
void sample_free(Sample *sample);

uint32_t sample_value(Sample *sample, Form form);

// For a caller that tries out values by writing them here: the form's value from its operands',
// as they stand. They must have been worked out.
uint32_t sample_step(Sample *sample, Form form);
// The leaf that a choice or a read takes, likewise.
Form sample_leaf(const Sample *sample, const FormNode *node);

// A word from 0 to `highest` that arithmetic often gets wrong, picked by `random`.
uint32_t corner_word(uint64_t random, uint32_t highest);

#endif
