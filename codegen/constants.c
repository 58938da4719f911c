#include "codegen/constants.h"

// Sources are the first constants, which are mostly small and widely used, and the latest, which
// are mostly neighbouring pointers. Any others would have to stay in scratch for long.
enum { FIRST_SOURCES = 20, LATEST_SOURCES = 12, SOURCES = FIRST_SOURCES + LATEST_SOURCES };

typedef struct {
    Known items[SOURCES];
    size_t added;
} Sources;

typedef struct {
    Op op;
    Word left, right;
    uint32_t ready;
} Derivation;

static void add_source(Sources *sources, Known known) {
    size_t nth = sources->added++;
    sources->items[nth < SOURCES ? nth : FIRST_SOURCES + nth % LATEST_SOURCES] = known;
}

static void try_operation(Derivation *best, const Sources *sources, Op op, uint32_t value) {
    const Known *end = sources->items + MIN(sources->added, SOURCES);
    for (const Known *a = sources->items; a < end; a++) {
        for (const Known *b = sources->items; b < end; b++) {
            uint32_t ready = MAX(a->ready, b->ready) + 1;
            if (ready < best->ready && (b->value || !op_divides(op)) &&
                op_evaluate(op, a->value, b->value, 0) == value)
                *best = (Derivation){op, a->word, b->word, ready};
        }
    }
}

// `ready` is UINT32_MAX if there is none.
static Derivation find_derivation(const Sources *sources, uint32_t value) {
    Derivation best = {.ready = UINT32_MAX};
    // Once the start is over, a cycle no longer matters, and pointers are sums.
    bool any_will_do = sources->added > SOURCES;
    for (Op op = OP_ADD; op_is_scalar_binary(op) && !(any_will_do && best.ready < UINT32_MAX); op++)
        try_operation(&best, sources, op, value);
    return best;
}

void constants_derive(Ir *ir, const Known *given, size_t given_count, uint32_t immediates) {
    Sources sources = {0};
    for (size_t i = 0; i < given_count; i++)
        add_source(&sources, given[i]);
    uint32_t left = 0;
    ARRAY_EACH (const IrOp, op, ir->ops)
        left += op->op == OP_CONST;

    uint32_t kept = 0;
    for (IrOp *op = ir->ops.items; left > immediates && kept < left; op++) {
        if (op->op != OP_CONST)
            continue;
        Known known = {op->operands[1], op->operands[0], 0};
        Derivation derivation = find_derivation(&sources, known.value);
        if (derivation.ready == UINT32_MAX) {
            known.ready = ++kept;
        } else {
            known.ready = derivation.ready;
            op->op = derivation.op;
            op->operands[1] = derivation.left;
            op->operands[2] = derivation.right;
            left--;
        }
        add_source(&sources, known);
    }
}
