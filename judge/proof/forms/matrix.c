#include "judge/proof/forms/matrix.h"

enum { ASK_SHIFT, ASK_PARITY, ASK_ADD, ASK_COMPOSE };

static uint32_t shifted(uint32_t word, int shift) {
    return shift < 0 ? word >> -shift : word << shift;
}

static void describe(MatrixNode *node) {
    for (unsigned bit = 0; bit < WORD_BITS; bit++) {
        node->reads |= (uint32_t)(node->columns[bit] != 0) << bit;
        node->writes |= node->columns[bit];
    }
    if (!node->reads)
        return;
    node->shift = __builtin_ctz(node->writes) - __builtin_ctz(node->reads);
    node->is_rank_one = node->is_shift = true;
    for (unsigned bit = 0; bit < WORD_BITS; bit++) {
        uint32_t column = node->columns[bit];
        node->is_rank_one &= !column || column == node->writes;
        node->is_shift &= !column || column == shifted(1U << bit, node->shift);
    }
}

Matrix matrix_of_columns(Matrices *matrices, const uint32_t columns[WORD_BITS]) {
    bool is_new;
    Matrix matrix = pool_intern(&matrices->pool, NULL, columns, WORD_BITS, &is_new);
    if (is_new)
        describe(matrices->pool.entries.items[matrix]);
    return matrix;
}

static uint32_t column_of(const Matrices *matrices, const uint32_t *question, unsigned bit) {
    uint32_t a = question[1], b = question[2];
    switch (question[0]) {
    case ASK_SHIFT:
        return shifted(a & 1U << bit, (int32_t)b);
    case ASK_PARITY:
        return a >> bit & 1 ? b : 0;
    case ASK_ADD:
        return matrix_node(matrices, a)->columns[bit] ^ matrix_node(matrices, b)->columns[bit];
    default:
        return matrix_apply(matrices, a, matrix_node(matrices, b)->columns[bit]);
    }
}

static Matrix ask(Matrices *matrices, uint32_t kind, uint32_t a, uint32_t b) {
    Memo *memo = MEMO(&matrices->memos, kind, a, b);
    if (memo->is_known)
        return memo->answer[0];
    work_spend(matrices->pool.work, 2 * WORD_BITS);
    uint32_t columns[WORD_BITS];
    for (unsigned bit = 0; bit < WORD_BITS; bit++)
        columns[bit] = column_of(matrices, memo->question, bit);
    return memo_keep(memo, matrix_of_columns(matrices, columns));
}

Matrix matrix_shift(Matrices *matrices, uint32_t mask, int shift) {
    return ask(matrices, ASK_SHIFT, mask, (uint32_t)shift);
}

Matrix matrix_parity(Matrices *matrices, uint32_t mask, uint32_t value) {
    return ask(matrices, ASK_PARITY, mask, value);
}

Matrix matrix_add(Matrices *matrices, Matrix a, Matrix b) {
    return a == b ? MATRIX_ZERO : ask(matrices, ASK_ADD, a, b);
}

Matrix matrix_compose(Matrices *matrices, Matrix outer, Matrix inner) {
    if (outer == MATRIX_IDENTITY || inner == MATRIX_IDENTITY)
        return outer == MATRIX_IDENTITY ? inner : outer;
    return ask(matrices, ASK_COMPOSE, outer, inner);
}

uint32_t matrix_apply(const Matrices *matrices, Matrix matrix, uint32_t word) {
    const MatrixNode *node = matrix_node(matrices, matrix);
    word &= node->reads;
    if (node->is_shift)
        return shifted(word, node->shift);
    uint32_t image = 0;
    for (; word; word &= word - 1)
        image ^= node->columns[__builtin_ctz(word)];
    return image;
}

void matrices_init(Matrices *matrices, ProofWork *work) {
    *matrices = (Matrices){POOL(work, MatrixNode, columns), POOL(work, Memo, question)};
    matrix_shift(matrices, 0, 0);
    matrix_shift(matrices, UINT32_MAX, 0);
}

void matrices_free(Matrices *matrices) {
    pool_free(&matrices->pool);
    pool_free(&matrices->memos);
}
