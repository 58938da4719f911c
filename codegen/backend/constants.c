#include "codegen/backend/constants.h"

#include <string.h>

enum {
    // The first constants are derived in whatever order is quickest, by any operation. The rest are
    // mostly pointers, and go in turn: each is an earlier one plus or minus one of the opening's.
    OPENING = 56,
    OPENING_SPAN = 1 << 13, // operations
    FEWEST_GIVEN = 12,      // places for given words; those left over take later constants
    MOST_GIVEN = 64,
    // How many constants ago a source may have been made, since it stays in scratch meanwhile. Any
    // of the nearest will do, so among those the soonest ready is best.
    NEAR = 24,
    FAR = 192,
    LONGEST_CHAIN = 48, // of derivations; one chain gives only a constant a cycle
    RECENT_BITS = 11,
    FIRST_CYCLE_IMMEDIATES = 2,
};
#define NEVER UINT32_MAX

typedef struct {
    Op op;
    Word left, right;
    uint32_t ready;
    uint32_t chain; // derivations since an immediate or the opening
} Derivation;

typedef struct {
    KnownWord known;
    uint32_t serial; // from 1
    uint32_t chain;
} Recent;

typedef struct {
    KnownWord opening[MOST_GIVEN + OPENING];
    Recent recent[1 << RECENT_BITS]; // by a hash of the value; a collision forgets the older
    uint32_t most_sources;
    bool has_opening;
    uint32_t count;  // of sources so far
    uint32_t kept;   // immediates so far
    uint32_t excess; // constants beyond the budget
} Deriver;

static uint32_t opening_count(const Deriver *deriver) {
    return MIN(deriver->count, deriver->most_sources);
}

static Recent *recent(Deriver *deriver, uint32_t value) {
    return &deriver->recent[value * 0x9E3779B1U >> (32 - RECENT_BITS)];
}

// Null unless the value was made lately enough to be a source.
static const Recent *find_recent(Deriver *deriver, uint32_t value) {
    const Recent *found = recent(deriver, value);
    bool is_near = found->serial && deriver->count - found->serial <= FAR;
    return is_near && found->known.value == value ? found : NULL;
}

static void add_source(Deriver *deriver, KnownWord known, uint32_t chain) {
    if (deriver->count < COUNT_OF(deriver->opening))
        deriver->opening[deriver->count] = known;
    *recent(deriver, known.value) = (Recent){known, ++deriver->count, chain};
}

static void try_pair(Derivation *best, uint32_t value, const KnownWord *a, const KnownWord *b) {
    uint32_t ready = MAX(a->ready, b->ready) + 1;
    for (Op op = OP_ADD; op_is_scalar_binary(op) && ready < best->ready; op++)
        if ((b->value || !op_divides(op)) && op_evaluate(op, a->value, b->value, 0) == value)
            *best = (Derivation){op, a->word, b->word, ready, 0};
}

// Tries one of the opening's sources with itself and each before it, on either side.
static void try_source(Derivation *best, const Deriver *deriver, uint32_t value, uint32_t source) {
    for (uint32_t other = 0; other <= source; other++) {
        try_pair(best, value, &deriver->opening[source], &deriver->opening[other]);
        try_pair(best, value, &deriver->opening[other], &deriver->opening[source]);
    }
}

// Rewrites the const if it has a derivation and the budget calls for one.
static void settle(Deriver *deriver, IrOp *op, Derivation derivation) {
    KnownWord known = {op->operands[1], op->operands[0], derivation.ready};
    if (derivation.ready == NEVER || !deriver->excess) {
        deriver->kept++;
        derivation.chain = 0;
        known.ready = deriver->kept <= FIRST_CYCLE_IMMEDIATES ? 1 : deriver->kept - 1;
    } else {
        deriver->excess--;
        op->op = derivation.op;
        op->operands[1] = derivation.left;
        op->operands[2] = derivation.right;
    }
    add_source(deriver, known, derivation.chain);
}

// Settles the operations, and leaves them in the order in which it did.
static void settle_opening(Deriver *deriver, IrOp *ops, size_t count) {
    Derivation best[OPENING];
    for (size_t i = 0; i < count; i++) {
        best[i] = (Derivation){.ready = NEVER};
        for (uint32_t source = 0; source < deriver->count; source++)
            try_source(&best[i], deriver, ops[i].operands[1], source);
    }
    for (size_t done = 0; done < count; done++) {
        size_t next = done;
        // Nothing derived can be as early as the first cycle's immediates.
        if (deriver->kept < FIRST_CYCLE_IMMEDIATES)
            best[next].ready = NEVER;
        else
            for (size_t i = done; i < count; i++)
                next = best[i].ready < best[next].ready ? i : next;
        IrOp op = ops[next];
        settle(deriver, &op, best[next]);
        memmove(ops + done + 1, ops + done, (next - done) * sizeof *ops);
        memmove(best + done + 1, best + done, (next - done) * sizeof *best);
        ops[done] = op;
        for (size_t i = done + 1; i < count; i++)
            try_source(&best[i], deriver, ops[i].operands[1], deriver->count - 1);
    }
}

// Tries each recent constant with the one other that a sum, difference, xor or product would need.
static void try_all_recent(Derivation *best, Deriver *deriver, uint32_t value) {
    for (const Recent *a = deriver->recent; a < deriver->recent + COUNT_OF(deriver->recent); a++) {
        uint32_t left = a->known.value;
        if (!left || deriver->count - a->serial > FAR)
            continue;
        const uint32_t rights[] = {value - left, left - value, value ^ left, value / left};
        for (size_t i = 0; i < COUNT_OF(rights); i++) {
            const Recent *b = find_recent(deriver, rights[i]);
            if (b)
                try_pair(best, value, &a->known, &b->known);
        }
    }
}

static void settle_in_turn(Deriver *deriver, IrOp *op) {
    Derivation best = {.ready = NEVER};
    uint64_t best_cost = UINT64_MAX;
    for (uint32_t i = 0; i < 2 * opening_count(deriver); i++) {
        const KnownWord *step = &deriver->opening[i / 2];
        uint32_t wanted = i % 2 ? op->operands[1] + step->value : op->operands[1] - step->value;
        const Recent *from = find_recent(deriver, wanted);
        if (!from || from->chain >= LONGEST_CHAIN)
            continue;
        uint32_t age = deriver->count - from->serial;
        uint32_t ready = MAX(from->known.ready, step->ready) + 1;
        uint64_t cost = (uint64_t)MAX(age, NEAR) << 32 | ready;
        if (cost < best_cost) {
            best_cost = cost;
            best = (Derivation){i % 2 ? OP_SUB : OP_ADD, from->known.word, step->word, ready,
                                from->chain + 1};
        }
    }
    // After an opening of its own, a program has small constants enough for most others.
    for (uint32_t source = 0;
         deriver->has_opening && best.ready == NEVER && source < opening_count(deriver); source++)
        try_source(&best, deriver, op->operands[1], source);
    if (deriver->has_opening && best.ready == NEVER)
        try_all_recent(&best, deriver, op->operands[1]);
    settle(deriver, op, best);
}

// Moves the opening's constants up to the very first, and returns where that is. They are the first
// few, and the first that are broadcast, which can keep valu busy until there is real work.
static size_t gather_opening(Ir *ir, size_t *count) {
    IrOp *ops = ir->ops.items;
    size_t first = 0;
    while (!is_free_constant(ir, &ops[first]))
        first++;
    size_t end = MIN(ir->ops.count, first + OPENING_SPAN);
    bool *is_broadcast = NEW(bool, ir->block_of.count);
    for (size_t at = first; at < end; at++)
        if (ops[at].op == OP_VBROADCAST)
            is_broadcast[ops[at].operands[1]] = true;
    uint32_t others = 0;
    *count = 0;
    for (size_t at = first; at < end && *count < OPENING; at++) {
        IrOp op = ops[at];
        if (!is_free_constant(ir, &op) ||
            (!is_broadcast[op.operands[0]] && others++ >= OPENING / 2))
            continue;
        size_t to = first + (*count)++;
        memmove(ops + to + 1, ops + to, (at - to) * sizeof op);
        ops[to] = op;
    }
    memory_free(is_broadcast);
    return first;
}

// The constants from here on stay loads.
static size_t end_of_settled(const Ir *ir) {
    bool has_opening = false;
    size_t end = ir->ops.count;
    ARRAY_EACH (const IrOp, op, ir->ops) {
        has_opening |= op->hint == HINT_OPENING;
        if (has_opening && op_reads_memory(op->op) && is_gather_range(op->memory))
            end = (size_t)(op - ir->ops.items) + 1;
    }
    return end;
}

uint32_t constants_after_gathers(const Ir *ir) {
    uint32_t count = 0;
    for (size_t at = end_of_settled(ir); at < ir->ops.count; at++)
        count += ir->ops.items[at].op == OP_CONST;
    return count;
}

void constants_keep_off_load(Ir *ir, Word zero, uint32_t allowed) {
    uint32_t seen = 0;
    for (IrOp *op = ir->ops.items, *end = op + end_of_settled(ir); op < end; op++) {
        if (op->op != OP_CONST)
            continue;
        // The opening's loads need their slots, so only its first const may take one.
        bool is_displaced = op->hint == HINT_OPENING && seen;
        if (is_displaced || seen++ >= allowed) {
            op->op = OP_ADD_IMM;
            op->operands[2] = op->operands[1];
            op->operands[1] = zero;
        }
    }
}

void constants_derive(Ir *ir, const KnownWord *given, size_t given_count, uint32_t immediates) {
    Deriver deriver = {.most_sources =
                           OPENING + (uint32_t)MIN(MAX(given_count, FEWEST_GIVEN), MOST_GIVEN)};
    ARRAY_EACH (const IrOp, op, ir->ops)
        deriver.kept += op->op == OP_CONST && op->hint == HINT_OPENING;
    deriver.has_opening = deriver.kept;
    immediates -= MIN(immediates, deriver.kept);
    for (size_t i = 0; i < MIN(given_count, MOST_GIVEN); i++)
        add_source(&deriver, given[i], 0);
    size_t end = end_of_settled(ir);
    for (size_t at = 0; at < end; at++)
        deriver.excess += is_free_constant(ir, &ir->ops.items[at]);
    deriver.excess -= MIN(deriver.excess, immediates);
    if (deriver.excess) {
        size_t count = 0, first = 0;
        if (!deriver.has_opening) {
            first = gather_opening(ir, &count);
            settle_opening(&deriver, ir->ops.items + first, count);
        }
        for (size_t at = first + count; at < end && deriver.excess; at++)
            if (is_free_constant(ir, &ir->ops.items[at]))
                settle_in_turn(&deriver, &ir->ops.items[at]);
    }
}
