#include "codegen/backend/opening.h"

#include "codegen/backend/graph.h"

#include <string.h>

enum {
    // Of the constants that are looked at. Each that is made early holds a word until it is used.
    MOST_CONSTANTS = 256,
    BUCKET_BITS = 10,
};

// A const, with the broadcast of it if there is one.
typedef struct WantedConstant {
    OpId scalar, vector; // IR_NONE once it is settled, or if there is none
    uint32_t value;
    uint32_t readers;    // of the scalar
    uint32_t ready;      // when the scalar is, or UINT32_MAX
    bool is_loaded_from; // in the opening
    Op with;             // how it follows from `left` and `right` in this cycle, or OP_CONST
    Word left, right;
    struct WantedConstant *next; // in its bucket
} WantedConstant;

typedef struct {
    Ir *ir;
    KnownScratch *known;
    ARRAY(WantedConstant) wanted;
    ARRAY(IrOp) front;
    bool *is_taken;      // by operation: moved to the front, or dropped
    uint32_t *wanted_of; // by word, from 1
    bool *holds_zero;    // by word: read before it is written
} Opening;

void known_scratch_free(KnownScratch *known) {
    ARRAY_FREE(known->words);
    ARRAY_FREE(known->vectors);
}

static void find_wanted(Opening *opening) {
    const Ir *ir = opening->ir;
    uint32_t *wanted_of = opening->wanted_of;
    bool *is_written = NEW(bool, ir->block_of.count);
    ARRAY_EACH (const KnownWord, known, opening->known->words) {
        ARRAY_PUSH(opening->wanted,
                   (WantedConstant){IR_NONE, IR_NONE, known->value, .ready = known->ready});
        wanted_of[known->word] = (uint32_t)opening->wanted.count;
    }
    for (OpId id = 0; id < ir->ops.count; id++) {
        const IrOp *op = &ir->ops.items[id];
        Word reads[IR_MAX_READS];
        for (unsigned i = ir_reads(op, reads); i--;) {
            opening->holds_zero[reads[i]] |= !is_written[reads[i]];
            if (!wanted_of[reads[i]])
                continue;
            WantedConstant *wanted = &opening->wanted.items[wanted_of[reads[i]] - 1];
            wanted->readers++;
            wanted->is_loaded_from |= op_reads_memory(op->op) && op->hint == HINT_OPENING;
            if (op->op == OP_VBROADCAST && op->lanes == ALL_LANES)
                wanted->vector = id;
        }
        for (unsigned i = 0; i < ir_write_width(op); i++)
            is_written[op->operands[0] + i] = true;
        if (is_free_constant(ir, op) && opening->wanted.count < MOST_CONSTANTS) {
            ARRAY_PUSH(opening->wanted,
                       (WantedConstant){id, IR_NONE, op->operands[1], .ready = UINT32_MAX});
            wanted_of[op->operands[0]] = (uint32_t)opening->wanted.count;
        }
    }
    memory_free(is_written);
}

static bool rewrite(IrOp *op, Op to, Word a, Word b, Word c) {
    op->op = to;
    op->operands[1] = a;
    op->operands[2] = b;
    op->operands[3] = c;
    return true;
}

// Makes a broadcast a binary operation on two known vectors, or a multiply-add on three.
static bool derive_vector(IrOp *op, uint32_t value, const KnownWords *vectors, uint32_t cycle) {
    ARRAY_EACH (const KnownWord, a, *vectors) {
        ARRAY_EACH (const KnownWord, b, *vectors) {
            if (MAX(a->ready, b->ready) > cycle)
                continue;
            uint32_t result;
            for (Op with = OP_ADD; op_is_scalar_binary(with); with++)
                if (op_fold(with, a->value, b->value, 0, &result) && result == value)
                    return rewrite(op, op_vector_form(with), a->word, b->word, 0);
            ARRAY_EACH (const KnownWord, c, *vectors)
                if (c->ready <= cycle && a->value * b->value + c->value == value)
                    return rewrite(op, OP_MULTIPLY_ADD, a->word, b->word, c->word);
        }
    }
    return false;
}

static uint32_t bucket_of(uint32_t value) {
    return value * 0x9E3779B1U >> (32 - BUCKET_BITS);
}

// Notes a derivation for each const that follows from two known words.
static void derive_scalars(Opening *opening, uint32_t cycle) {
    WantedConstant *buckets[1 << BUCKET_BITS] = {0};
    ARRAY_EACH (WantedConstant, wanted, opening->wanted) {
        wanted->next = buckets[bucket_of(wanted->value)];
        buckets[bucket_of(wanted->value)] = wanted;
        wanted->with = OP_CONST;
    }
    ARRAY_EACH (const KnownWord, a, opening->known->words) {
        ARRAY_EACH (const KnownWord, b, opening->known->words) {
            uint32_t result;
            for (Op with = OP_ADD; MAX(a->ready, b->ready) <= cycle && op_is_scalar_binary(with);
                 with++) {
                if (!op_fold(with, a->value, b->value, 0, &result))
                    continue;
                for (WantedConstant *at = buckets[bucket_of(result)]; at; at = at->next) {
                    if (at->value == result && at->with == OP_CONST) {
                        at->with = with;
                        at->left = a->word;
                        at->right = b->word;
                    }
                }
            }
        }
    }
}

static bool follows_from_vectors(const Opening *opening, const WantedConstant *wanted,
                                 uint32_t cycle) {
    IrOp trial = {.op = OP_VBROADCAST};
    return cycle < OPENING_CYCLES && wanted->readers == 1 &&
           derive_vector(&trial, wanted->value, &opening->known->vectors, cycle);
}

static void add_to_front(Opening *opening, IrOp op) {
    op.hint = HINT_OPENING;
    ARRAY_PUSH(opening->front, op);
}

// The word that holds the constant from `ready` on, in place of its const.
static void settle_scalar(Opening *opening, WantedConstant *wanted, Word word, uint32_t ready) {
    ARRAY_PUSH(opening->known->words, (KnownWord){wanted->value, word, ready});
    opening->is_taken[wanted->scalar] = true;
    wanted->scalar = IR_NONE;
    wanted->ready = ready;
}

static void issue_scalar(Opening *opening, WantedConstant *wanted, uint32_t cycle) {
    IrOp op = opening->ir->ops.items[wanted->scalar];
    add_to_front(opening, op);
    settle_scalar(opening, wanted, op.operands[0], cycle + 1);
}

// Each of these returns the slots that are left. A derived vector needs no scalar, so it goes
// first.
static uint32_t issue_vectors(Opening *opening, uint32_t cycle, uint32_t slots, bool by_broadcast) {
    ARRAY_EACH (WantedConstant, wanted, opening->wanted) {
        if (!slots || wanted->vector == IR_NONE || (wanted->ready <= cycle) != by_broadcast)
            continue;
        IrOp *op = &opening->ir->ops.items[wanted->vector];
        if (!by_broadcast && !derive_vector(op, wanted->value, &opening->known->vectors, cycle))
            continue;
        slots--;
        add_to_front(opening, *op);
        ARRAY_PUSH(opening->known->vectors, (KnownWord){wanted->value, op->operands[0], cycle + 1});
        opening->is_taken[wanted->vector] = true;
        wanted->vector = IR_NONE;
        if (!by_broadcast && wanted->readers == 1 && wanted->scalar != IR_NONE)
            settle_scalar(opening, wanted, op->operands[0], cycle + 1);
    }
    return slots;
}

static uint32_t issue_scalars(Opening *opening, uint32_t cycle, uint32_t slots, bool are_urgent) {
    ARRAY_EACH (WantedConstant, wanted, opening->wanted) {
        bool is_broadcast = wanted->vector != IR_NONE;
        if (!slots || wanted->scalar == IR_NONE ||
            (is_broadcast || wanted->is_loaded_from) != are_urgent ||
            (is_broadcast && follows_from_vectors(opening, wanted, cycle + 1)) ||
            wanted->with == OP_CONST)
            continue;
        slots--;
        rewrite(&opening->ir->ops.items[wanted->scalar], wanted->with, wanted->left, wanted->right,
                0);
        issue_scalar(opening, wanted, cycle);
    }
    return slots;
}

// The first const that is a load's pointer, or else the first that is broadcast and will not follow
// from others.
static void issue_immediate(Opening *opening, uint32_t cycle, bool is_pointer) {
    enum { SMALL = 64 }; // below which a constant is sure to follow soon
    ARRAY_EACH (WantedConstant, wanted, opening->wanted) {
        bool suits = is_pointer ? wanted->is_loaded_from
                                : wanted->vector != IR_NONE && wanted->value + SMALL > 2 * SMALL &&
                                      !follows_from_vectors(opening, wanted, cycle + 1);
        if (wanted->scalar != IR_NONE && suits) {
            issue_scalar(opening, wanted, cycle);
            return;
        }
    }
}

static WantedConstant *wanted_at(const Opening *opening, Word word) {
    uint32_t entry = opening->wanted_of[word];
    return entry ? &opening->wanted.items[entry - 1] : NULL;
}

// The first lane in which a vector within its block could have the word; VLEN if there is none.
static unsigned first_lane_for(const Ir *ir, Word word) {
    const Block *block = ir_block_of(ir, word);
    uint32_t left = block->first + block->width - word;
    return block->width < VLEN ? VLEN : VLEN - MIN(left, VLEN);
}

static bool may_be_in_lane(const Ir *ir, Word word, unsigned lane) {
    return lane >= first_lane_for(ir, word) && lane <= word - ir_block_of(ir, word)->first;
}

// Whether a vector may be written there before all else: its other words are all written later.
static bool is_blank_window(const Opening *opening, Word word) {
    for (unsigned lane = 0; lane < VLEN; lane++) {
        const WantedConstant *wanted = wanted_at(opening, word + lane);
        if (opening->holds_zero[word + lane] || (wanted && wanted->scalar == IR_NONE))
            return false;
    }
    return true;
}

// The lanes in which the consts of one window are those of another, known one plus `step`.
static LaneMask lanes_in_step(const Opening *opening, Word to, Word from, uint32_t step,
                              uint32_t cycle) {
    unsigned lanes = 0;
    for (unsigned lane = 0; lane < VLEN; lane++) {
        const WantedConstant *sum = wanted_at(opening, to + lane);
        const WantedConstant *term = wanted_at(opening, from + lane);
        lanes |= (sum && term && term->ready <= cycle && sum->value == term->value + step) << lane;
    }
    return (LaneMask)lanes;
}

// Makes the operation add `step` to its last operand, as a product of two known vectors.
static bool find_factors(IrOp *op, uint32_t step, const KnownWords *vectors, uint32_t cycle) {
    ARRAY_EACH (const KnownWord, a, *vectors)
        ARRAY_EACH (const KnownWord, b, *vectors)
            if (MAX(a->ready, b->ready) <= cycle && a->value * b->value == step)
                return rewrite(op, OP_MULTIPLY_ADD, a->word, b->word, op->operands[3]);
    return false;
}

// Consts that lie side by side, as in a table, may all be the same step from others that do. Then
// one vector operation makes them, which costs nothing where valu would be idle.
static void issue_window(Opening *opening, uint32_t cycle) {
    const Ir *ir = opening->ir;
    IrOp best = {0};
    ARRAY_EACH (const WantedConstant, wanted, opening->wanted) {
        if (wanted->scalar == IR_NONE)
            continue;
        IrOp op = ir->ops.items[wanted->scalar];
        unsigned lane = first_lane_for(ir, op.operands[0]);
        if (lane == VLEN || !is_blank_window(opening, op.operands[0] -= lane))
            continue;
        ARRAY_EACH (const KnownWord, from, opening->known->words) {
            uint32_t step = wanted->value - from->value;
            if (!may_be_in_lane(ir, from->word, lane))
                continue;
            op.operands[3] = from->word - lane;
            op.lanes = lanes_in_step(opening, op.operands[0], op.operands[3], step, cycle);
            if (lane_count(op.lanes) > MAX(1, lane_count(best.lanes)) &&
                find_factors(&op, step, &opening->known->vectors, cycle))
                best = op;
        }
    }
    EACH_LANE (lane, best.lanes)
        settle_scalar(opening, wanted_at(opening, best.operands[0] + lane), best.operands[0] + lane,
                      cycle + 1);
    if (best.lanes)
        add_to_front(opening, best);
}

// The front goes where the first const was, or the first broadcast that it takes over.
static void reorder(Opening *opening) {
    Ir *ir = opening->ir;
    IrOp *ops = ir->ops.items;
    size_t first = 0;
    while (!opening->is_taken[first] && !is_free_constant(ir, &ops[first]))
        first++;
    size_t kept = ir->ops.count;
    for (size_t at = ir->ops.count; at-- > first;) {
        if (!opening->is_taken[at])
            ops[--kept] = ops[at];
    }
    memcpy(ops + first, opening->front.items, opening->front.count * sizeof *ops);
    first += opening->front.count;
    memmove(ops + first, ops + kept, (ir->ops.count - kept) * sizeof *ops);
    ir->ops.count -= kept - first;
}

// What the first loads leave of valu: each that lands starts a chain of an operation a cycle. In
// cycle 1, only what was loaded with the known words can be broadcast.
static uint32_t spare_valu(const Machine *machine, uint32_t cycle) {
    uint32_t busy = MAX(1, (cycle - 1) * machine->slots[ENGINE_LOAD]);
    return machine->slots[ENGINE_VALU] - MIN(busy, machine->slots[ENGINE_VALU]);
}

void opening_fill(Ir *ir, const Machine *machine, KnownScratch *known) {
    Opening opening = {ir, known, .is_taken = NEW(bool, ir->ops.count),
                       .wanted_of = NEW(uint32_t, ir->block_of.count),
                       .holds_zero = NEW(bool, ir->block_of.count)};
    find_wanted(&opening);
    // One load slot of cycle 0 may have fetched the known words, and the others are free for
    // consts.
    uint32_t taken = ir->ops.count && op_reads_memory(ir->ops.items[0].op);
    for (; taken < MIN(machine->slots[ENGINE_LOAD], 2); taken++)
        issue_immediate(&opening, 0, true);
    issue_immediate(&opening, 0, false);
    for (uint32_t cycle = 1; cycle < OPENING_CYCLES; cycle++) {
        uint32_t valu = issue_vectors(&opening, cycle, spare_valu(machine, cycle), false);
        for (valu = issue_vectors(&opening, cycle, valu, true); valu; valu--)
            issue_window(&opening, cycle);
        derive_scalars(&opening, cycle);
        uint32_t alu = issue_scalars(&opening, cycle, machine->slots[ENGINE_ALU], true);
        issue_scalars(&opening, cycle, alu, false);
        if (cycle + 1 < OPENING_CYCLES)
            issue_immediate(&opening, cycle, false);
    }
    if (opening.front.count)
        reorder(&opening);
    memory_free(opening.is_taken);
    memory_free(opening.wanted_of);
    memory_free(opening.holds_zero);
    ARRAY_FREE(opening.wanted);
    ARRAY_FREE(opening.front);
}
