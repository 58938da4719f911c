#include "judge/proof/bundle.h"

enum { LANE_UNITS = 2 };

// What a slot will write at the end of the cycle.
typedef struct {
    CellReach reach;
    uint32_t count;
    LazyWord words[VLEN];
} Write;

typedef struct {
    Symbolic *symbolic;
    Terms *terms;
    RunPath *path;
    uint32_t scratch; // its first cell
} BundleRun;

static LazyWord constant(const BundleRun *self, uint32_t value) {
    return form_constant(self->terms->forms, value);
}

static LazyWord operand(const BundleRun *self, const Slot *slot, unsigned index, uint32_t lane) {
    Span span = slot_span(slot, index);
    if (!span.length)
        return constant(self, slot->operands[index]);
    return path_get(self->path, self->scratch + span.address + (span.length > 1 ? lane : 0));
}

static LazyWord compute(const BundleRun *self, const Slot *slot, uint32_t lane) {
    if (slot->op == OP_COREID)
        return FORM_0;
    LazyWord a = operand(self, slot, 1, lane);
    if (slot->op == OP_CONST || slot->op == OP_VBROADCAST)
        return a;
    LazyWord b = operand(self, slot, 2, lane);
    switch (slot->op) {
    case OP_MULTIPLY_ADD:
        return word_apply(self->terms, OP_ADD, word_apply(self->terms, OP_MUL, a, b),
                          operand(self, slot, 3, lane));
    case OP_SELECT:
    case OP_VSELECT:
        return word_select(self->terms, a, b, operand(self, slot, 3, lane));
    case OP_ADD_IMM:
        return word_apply(self->terms, OP_ADD, a, b);
    default:
        if (op_divides(slot->op))
            require_nonzero(self->symbolic, self->path, b, "the divisor may be zero");
        return word_apply(self->terms, op_scalar_form(slot->op), a, b);
    }
}

static CellReach reach_memory(const BundleRun *self, LazyWord address, uint32_t length) {
    const char *reason = "the address may be outside memory";
    uint32_t words = self->symbolic->memory_words;
    if (length > words)
        symbolic_fault(self->symbolic, self->path, reason);
    require_at_most(self->symbolic, self->path, address, words - length, reason);
    return reach_of(self->symbolic, self->path, address, 0, words - length);
}

// A slot that writes scratch or memory.
static void prepare_write(const BundleRun *self, const Slot *slot, Write *write) {
    if (op_writes_memory(slot->op)) {
        write->count = slot_span(slot, 1).length;
        write->reach = reach_memory(self, operand(self, slot, 0, 0), write->count);
        for (uint32_t lane = 0; lane < write->count; lane++)
            write->words[lane] = operand(self, slot, 1, lane);
        return;
    }
    Span span = slot_span(slot, 0);
    write->count = span.length;
    write->reach.first = write->reach.last = self->scratch + span.address;
    if (op_reads_memory(slot->op)) {
        CellReach from = reach_memory(self, operand(self, slot, 1, 0), span.length);
        for (uint32_t lane = 0; lane < span.length; lane++)
            write->words[lane] = reach_load(self->symbolic, self->path, &from, lane);
    } else {
        for (uint32_t lane = 0; lane < span.length; lane++)
            write->words[lane] = compute(self, slot, lane);
    }
}

// The bundle's target, given the one from its earlier slots: the last jump that is taken wins.
static LazyWord jump(const BundleRun *self, const Slot *slot, uint32_t pc, uint32_t end,
                     LazyWord earlier) {
    if (slot->op == OP_JUMP_INDIRECT) {
        LazyWord target = operand(self, slot, 0, 0), last = constant(self, end);
        return word_select(self->terms, word_apply(self->terms, OP_LT, last, target), last, target);
    }
    uint32_t target;
    slot_target(slot, pc, &target);
    LazyWord is_taken = slot->op == OP_JUMP ? FORM_1 : operand(self, slot, 0, 0);
    if ((int32_t)target < 0)
        require_at_most(self->symbolic, self->path, is_taken, 0, "it may jump to a negative pc");
    return word_select(self->terms, is_taken, constant(self, MIN(target, end)), earlier);
}

BundleOutcome bundle_follow(Symbolic *symbolic, RunPath *path, const Program *program,
                            uint32_t pc) {
    ProofWork *work = symbolic->forms.work;
    const Bundle *bundle = &program->bundles.items[pc];
    BundleRun self = {symbolic, &symbolic->terms, path, symbolic->memory_words + CELL_SCRATCH};
    BundleOutcome outcome = {.target = NO_FORM};
    WorkMark top = work->top;
    Write *writes = BORROW(work, Write, bundle->slot_count);
    for (uint32_t i = 0; i < bundle->slot_count; i++) {
        const Slot *slot = &program->slots.items[bundle->first_slot + i];
        self.terms->slot = (int32_t)(bundle->first_slot + i);
        writes[i].count = 0;
        if (op_jumps(slot->op)) {
            outcome.target =
                jump(&self, slot, pc, (uint32_t)program->bundles.count,
                     outcome.target == NO_FORM ? constant(&self, NO_JUMP) : outcome.target);
            outcome.is_indirect |= slot->op == OP_JUMP_INDIRECT;
        } else if (slot->op == OP_TRACE_WRITE) {
            uint32_t cell = symbolic->memory_words + CELL_TRACE;
            path_set(&symbolic->paths, path, cell,
                     word_apply(self.terms, OP_TRACE_WRITE, path_get(path, cell),
                                operand(&self, slot, 0, 0)));
            outcome.traced++;
        } else if (op_is_pure(slot->op) || op_reads_memory(slot->op) ||
                   op_writes_memory(slot->op)) {
            prepare_write(&self, slot, &writes[i]);
        }
        outcome.halts |= slot->op == OP_HALT;
        work_spend(work, LANE_UNITS * (1 + writes[i].count));
    }
    for (uint32_t i = 0; i < bundle->slot_count; i++) {
        self.terms->slot = (int32_t)(bundle->first_slot + i);
        for (uint32_t lane = 0; lane < writes[i].count; lane++)
            reach_store(symbolic, path, &writes[i].reach, lane, writes[i].words[lane]);
    }
    work->top = top;
    return outcome;
}
