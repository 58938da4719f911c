// Interned 32 by 32 matrices over GF(2): the maps of a word that xor, masks and shifts can make.
#ifndef VLIW_JUDGE_PROOF_FORMS_MATRIX_H
#define VLIW_JUDGE_PROOF_FORMS_MATRIX_H

#include "judge/proof/forms/pool.h"

enum { WORD_BITS = 32 };
#define TOP_BIT 0x80000000U

typedef uint32_t Matrix;
enum { MATRIX_ZERO, MATRIX_IDENTITY };

typedef struct {
    uint32_t reads, writes; // the bits that matter, and those that can come out
    bool is_rank_one;       // it gives `writes` or 0, by the parity of the bits that it reads
    bool is_shift; // it moves the bits that it reads left by `shift`, which may be negative
    int32_t shift;
    POOL_ENTRY;
    uint32_t columns[WORD_BITS]; // the image of each bit
} MatrixNode;

typedef struct {
    Pool pool, memos;
} Matrices;

void matrices_init(Matrices *matrices, ProofWork *work);
void matrices_free(Matrices *matrices);

static inline const MatrixNode *matrix_node(const Matrices *matrices, Matrix matrix) {
    return matrices->pool.entries.items[matrix];
}

Matrix matrix_of_columns(Matrices *matrices, const uint32_t columns[WORD_BITS]);
// x -> (x & mask) shifted left by -31 to 31 places.
Matrix matrix_shift(Matrices *matrices, uint32_t mask, int shift);
// x -> parity(x & mask) ? value : 0
Matrix matrix_parity(Matrices *matrices, uint32_t mask, uint32_t value);
Matrix matrix_add(Matrices *matrices, Matrix a, Matrix b);
// x -> outer(inner(x))
Matrix matrix_compose(Matrices *matrices, Matrix outer, Matrix inner);
uint32_t matrix_apply(const Matrices *matrices, Matrix matrix, uint32_t word);

#endif
