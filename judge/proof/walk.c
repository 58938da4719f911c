#include "judge/proof/walk.h"

#include "judge/workloads/hash.h"

enum { NARROW_BITS = 30 };

void symbolic_walk_start(Symbolic *symbolic, Path *path, Shape shape, bool wide) {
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

static Word with_constant(Terms *terms, Op op, Word word, uint32_t constant) {
    return word_apply(terms, op, word, form_constant(terms->forms, constant));
}

static Word hash(Terms *terms, Word word) {
    for (const HashStage *stage = hash_stages; stage < hash_stages + HASH_STAGE_COUNT; stage++) {
        Word mixed = with_constant(terms, stage->mix, word, stage->constant);
        word = word_apply(terms, stage->combine, mixed,
                          with_constant(terms, stage->shift, word, stage->amount));
    }
    return word;
}

void symbolic_walk(Symbolic *symbolic, Path *path, Shape shape) {
    Terms *terms = &symbolic->terms;
    Layout layout = shape_layout(shape);
    for (uint32_t walker = 0; walker < shape.batch; walker++) {
        Word index = FORM_0, value = path_get(path, layout.values + walker);
        for (uint32_t round = 0; round < shape.rounds; round++) {
            Reach node = reach_of(symbolic, with_constant(terms, OP_ADD, index, layout.tree),
                                  layout.tree, layout.indices - 1);
            value =
                hash(terms, word_apply(terms, OP_XOR, value, reach_load(symbolic, path, &node, 0)));
            Word left = with_constant(terms, OP_ADD, with_constant(terms, OP_MUL, index, 2), 1);
            index = word_apply(terms, OP_ADD, left, with_constant(terms, OP_AND, value, 1));
            index =
                word_select(terms, with_constant(terms, OP_LT, index, layout.nodes), index, FORM_0);
        }
        path_set(&symbolic->paths, path, layout.indices + walker, index);
        path_set(&symbolic->paths, path, layout.values + walker, value);
    }
}
