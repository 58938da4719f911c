#include "judge/proof/walk.h"

#include "judge/proof/forms/algebra.h"
#include "judge/proof/forms/choice.h"
#include "judge/proof/forms/combine.h"
#include "judge/workloads/hash.h"

enum { NARROW_BITS = 30 };

void symbolic_walk_start(Symbolic *symbolic, RunPath *path, Shape shape, bool wide) {
    Layout layout = shape_layout(shape);
    uint32_t header[HEADER_WORDS], highest = wide ? UINT32_MAX : (1U << NARROW_BITS) - 1;
    shape_header(shape, header);
    for (uint32_t at = 0; at < layout.words; at++) {
        if (at < HEADER_WORDS)
            path_set(&symbolic->paths, path, at, form_constant(&symbolic->forms, header[at]));
        else if (at < layout.indices || at >= layout.values)
            path_set(&symbolic->paths, path, at, symbolic_input(symbolic, highest));
    }
}

static Form with_constant(Forms *forms, Op op, Form form, uint32_t constant) {
    return form_apply(forms, op, form, form_constant(forms, constant));
}

static Form hash_stage_form(Forms *forms, const HashStage *stage, Form a) {
    // Where a stage is one sum or one linear form, its halves need no forms of their own.
    if (stage->mix == OP_ADD && stage->combine == OP_ADD && stage->shift == OP_SHL)
        return combine(forms, FORM_SUM, stage->constant, &(Part){a, 1 + (1U << stage->amount)}, 1);
    if (stage->mix == OP_XOR && stage->combine == OP_XOR && stage->shift == OP_SHR) {
        Matrix shift = matrix_shift(&forms->matrices, UINT32_MAX, -(int)stage->amount);
        return combine(forms, FORM_LINEAR, stage->constant, (Part[]){{a, 1}, {a, shift}}, 2);
    }
    Form mixed = with_constant(forms, stage->mix, a, stage->constant);
    return form_apply(forms, stage->combine, mixed,
                      with_constant(forms, stage->shift, a, stage->amount));
}

void symbolic_walk(Symbolic *symbolic, RunPath *path, Shape shape) {
    Forms *forms = &symbolic->forms;
    Layout layout = shape_layout(shape);
    for (uint32_t walker = 0; walker < shape.batch; walker++) {
        Form index = FORM_0, value = path_get(path, layout.values + walker);
        for (uint32_t round = 0; round < shape.rounds; round++) {
            // The node is that many cells on from the index.
            CellReach at = reach_of(symbolic, path, index, 0, layout.nodes - 1);
            Form node = word_form(&symbolic->terms, reach_load(symbolic, path, &at, layout.tree));
            value = form_apply(forms, OP_XOR, value, node);
            for (unsigned stage = 0; stage < HASH_STAGE_COUNT; stage++)
                value = hash_stage_form(forms, &hash_stages[stage], value);
            // The tree is perfect, so a walker passes its end just when it leaves the last depth.
            if (round % (shape.height + 1) == shape.height) {
                index = FORM_0;
                continue;
            }
            Form step = choice_apply(forms, OP_ADD, with_constant(forms, OP_AND, value, 1), FORM_1);
            index = choice_apply(forms, OP_ADD, with_constant(forms, OP_MUL, index, 2), step);
        }
        path_set(&symbolic->paths, path, layout.indices + walker, index);
        path_set(&symbolic->paths, path, layout.values + walker, value);
    }
}
