#include "judge/diagnosis/rerun.h"

#include "support/guard.h"
#include "support/simd.h"

enum { SLOT_TWISTED = 1, SLOT_WRITER = 2 };
enum { WATCH_SIZE = 1 << 14, LOOKUP_WORK = 1, WORDS_PER_WORK = 64 };

struct PendingWrite {
    uint32_t at, length; // in the state
    uint32_t words[VLEN];
};

// One of the reference's values. A word and the same xor the hash's last constant are one.
struct WalkWord {
    uint32_t key;
    uint16_t walker, step; // an input is left out, so that step 0 marks a free entry
};

static WalkWord *find_word(const Rerun *self, uint32_t word) {
    uint32_t key = MIN(word, word ^ HASH_MASK), last = UINT32_MAX >> self->table_shift;
    uint32_t at = key * 0x9E3779B1 >> self->table_shift;
    while (self->table[at].step && self->table[at].key != key)
        at = (at + 1) & last;
    return &self->table[at];
}

static void fill_table(Rerun *self) {
    enum { ROOM = 4 };
    uint32_t steps = self->walks->steps;
    self->table_shift = 31;
    while (UINT32_MAX >> self->table_shift < (uint64_t)ROOM * self->walker_count * steps)
        self->table_shift--;
    self->table = NEW(WalkWord, (size_t)(UINT32_MAX >> self->table_shift) + 1);
    for (uint32_t walker = 0; walker < self->walker_count; walker++) {
        for (uint32_t step = 1; step < steps; step++) {
            uint32_t word = self->walks->words[(size_t)walker * steps + step];
            *find_word(self, word) =
                (WalkWord){MIN(word, word ^ HASH_MASK), (uint16_t)walker, (uint16_t)step};
        }
    }
}

Rerun rerun_make(const Program *program, const Machine *machine, uint32_t memory_words,
                 const Walks *walks, uint32_t walker_count) {
    size_t words = (size_t)machine->scratch_words + memory_words + VLEN, widest = 0;
    Rerun self = {program,
                  walks,
                  walker_count,
                  machine->scratch_words,
                  memory_words,
                  .steps = NEW(uint32_t, walker_count),
                  .slots = memory_copy(program->slots.items, program->slots.count, sizeof(Slot)),
                  .slot_roles = NEW(uint8_t, program->slots.count),
                  .is_bad = NEW(bool, program->bundles.count),
                  .state = NEW(uint32_t, words),
                  .overwritten = NEW(uint32_t, words),
                  .overwriting = NEW(uint32_t, words),
                  .focused = NO_WALKER,
                  .is_watched = NEW(bool, WATCH_SIZE)};
    memset(self.is_watched, walker_count != 0, WATCH_SIZE);
    self.memory = self.state + self.scratch_words;
    SlotBounds bounds = slot_bounds(machine);
    for (size_t pc = 0; pc < program->bundles.count; pc++) {
        self.is_bad[pc] = !bundle_is_within(program, &program->bundles.items[pc], &bounds);
        widest = MAX(widest, program->bundles.items[pc].slot_count);
    }
    self.pending = NEW(PendingWrite, widest);
    fill_table(&self);
    return self;
}

void rerun_free(Rerun *self) {
    void *blocks[] = {self->steps, self->slots,       self->slot_roles,  self->is_bad,
                      self->state, self->overwritten, self->overwriting, self->pending,
                      self->table, self->is_watched};
    for (size_t i = 0; i < COUNT_OF(blocks); i++)
        memory_free(blocks[i]);
}

// One run.
typedef struct {
    Rerun *rerun;
    const Patch *patch;
    const Bundle *bundle;
    uint32_t next_pc, twisted_runs;
} Pass;

// A copy of `length` words of the state, as the patch would have them read.
static const uint32_t *twist_input(Pass *pass, uint32_t at, uint32_t length, uint32_t copy[VLEN]) {
    const Rerun *self = pass->rerun;
    const Patch *patch = pass->patch;
    bool is_recorded =
        patch->twist == TWIST_RECORDED && pass->twisted_runs++ == patch->earlier_runs;
    for (uint32_t lane = 0; lane < length; lane++, at++) {
        copy[lane] = self->state[at];
        if (patch->twist == TWIST_INPUT)
            copy[lane] = formula_apply(patch->formula, copy[lane]);
        if (patch->twist == TWIST_OLDER && self->overwriting[at] == copy[lane])
            copy[lane] = self->overwritten[at];
        if (is_recorded && patch->lanes >> lane & 1)
            copy[lane] = patch->words[lane];
        for (uint32_t i = 0; patch->twist == TWIST_NEWER && i < pass->bundle->slot_count; i++)
            if (at - self->pending[i].at < self->pending[i].length)
                copy[lane] = self->pending[i].words[at - self->pending[i].at];
    }
    return copy;
}

ALWAYS_INLINE const uint32_t *input(Pass *pass, bool is_twisted, uint32_t operand, uint32_t at,
                                    uint32_t length, uint32_t copy[VLEN]) {
    return is_twisted && operand == pass->patch->operand ? twist_input(pass, at, length, copy)
                                                         : pass->rerun->state + at;
}

// The place in the state.
ALWAYS_INLINE uint32_t reach_memory(Rerun *self, uint32_t address, uint32_t length) {
    self->has_faulted |= (uint64_t)address + length > self->memory_words;
    return self->scratch_words + MIN(address, self->memory_words + VLEN - length);
}

// With a constant `op`, it compiles to little more than the operation.
ALWAYS_INLINE void evaluate_as(Op op, Pass *pass, const Slot *slot, bool is_twisted,
                               const uint8_t roles[MAX_OPERANDS], PendingWrite *write) {
    uint32_t offset = op == OP_LOAD_OFFSET ? slot->operands[2] : 0, copy[VLEN];
    const uint32_t *in[MAX_OPERANDS];
    for (uint32_t i = 0; i < MAX_OPERANDS; i++)
        in[i] = role_reads(roles[i]) ? input(pass, is_twisted, i, slot->operands[i] + offset,
                                             role_words(roles[i]), copy)
                                     : &slot->operands[i];
    uint32_t length = role_writes(roles[0]) ? role_words(roles[0]) : 0;
    uint32_t at = slot->operands[0] + offset, words[VLEN] = {0};
    if (op_is_pure(op)) {
        for (uint32_t lane = 0; lane < length; lane++) {
            uint32_t b = in[2][roles[2] == ROLE_VREAD ? lane : 0];
            if (op_divides(op) && !b)
                pass->rerun->has_faulted = true;
            else
                words[lane] = op_evaluate(op, in[1][roles[1] == ROLE_VREAD ? lane : 0], b,
                                          in[3][roles[3] == ROLE_VREAD ? lane : 0]);
        }
    } else if (op_reads_memory(op)) {
        uint32_t from = reach_memory(pass->rerun, *in[1], length);
        memcpy(words, input(pass, is_twisted, 2, from, length, copy), length * sizeof *words);
    } else if (op_writes_memory(op)) {
        length = role_words(roles[1]);
        at = reach_memory(pass->rerun, *in[0], length);
        memcpy(words, in[1], length * sizeof *words);
    } else if (op == OP_HALT || op == OP_JUMP_INDIRECT) {
        pass->next_pc = op == OP_HALT ? UINT32_MAX : *in[0];
    } else if (op_jumps(op) && (op == OP_JUMP || *in[0])) {
        slot_target(slot, pass->next_pc - 1, &pass->next_pc);
        pass->rerun->has_faulted |= (int32_t)pass->next_pc < 0;
    }
    write->at = at;
    write->length = length;
    memcpy(write->words, words, length * sizeof *words);
}

ALWAYS_INLINE void evaluate(Pass *pass, const Slot *slot, PendingWrite *write) {
#define AS(op, a, b, c, d)                                                                         \
    case op:                                                                                       \
        evaluate_as(op, pass, slot, false,                                                         \
                    (const uint8_t[]){ROLE_##a, ROLE_##b, ROLE_##c, ROLE_##d}, write);             \
        break;
#define AS_BINARY(name, ...)                                                                       \
    AS(OP_##name, WRITE, READ, READ, NONE) AS(OP_V##name, VWRITE, VREAD, VREAD, NONE)
#define AS_OTHER(name, mnemonic, engine, a, b, c, d) AS(OP_##name, a, b, c, d)
    switch (slot->op) {
        BINARY_OPS(AS_BINARY)
        PURE_OPS(AS_OTHER)
        OTHER_OPS(AS_OTHER)
    default:
        write->length = 0;
    }
}

static void evaluate_twisted(Pass *pass, const Slot *slot, PendingWrite *write) {
    const Patch *patch = pass->patch;
    bool is_output = patch->twist == TWIST_OUTPUT;
    evaluate_as(slot->op, pass, slot, !is_output, op_table[slot->op].roles, write);
    for (uint32_t lane = 0; is_output && lane < write->length; lane++)
        write->words[lane] = formula_apply(patch->formula, write->words[lane]);
}

// Only a step soon after the last counts, so none is reached by chance.
static void note_word(Rerun *self, uint32_t word) {
    const WalkWord *found = find_word(self, word);
    if (found->step && found->step - self->steps[found->walker] <= STEPS_PER_ROUND)
        self->steps[found->walker] = found->step + 1U;
    self->work += LOOKUP_WORK;
}

ALWAYS_INLINE void land(Rerun *self, const PendingWrite *write) {
    const bool *is_watched = self->is_watched;
    if (write->length == 1) {
        self->state[write->at] = write->words[0];
        if (is_watched[write->words[0] % WATCH_SIZE])
            note_word(self, write->words[0]);
    } else if (write->length) {
        memcpy(self->state + write->at, write->words, sizeof write->words);
        for (uint32_t lane = 0; lane < VLEN; lane++)
            if (is_watched[write->words[lane] % WATCH_SIZE])
                note_word(self, write->words[lane]);
    }
}

static void evaluate_patched(Pass *pass, const Slot *slots, const uint8_t *roles) {
    Rerun *self = pass->rerun;
    for (uint32_t i = 0; i < pass->bundle->slot_count; i++) {
        PendingWrite *write = &self->pending[i];
        if (roles[i] & SLOT_TWISTED)
            evaluate_twisted(pass, &slots[i], write);
        for (uint32_t lane = 0; roles[i] & SLOT_WRITER && lane < write->length; lane++) {
            self->overwritten[write->at + lane] = self->state[write->at + lane];
            self->overwriting[write->at + lane] = write->words[lane];
        }
    }
}

ALWAYS_INLINE void run_bundle(Pass *pass) {
    Rerun *self = pass->rerun;
    uint32_t count = pass->bundle->slot_count, roles_met = 0;
    const Slot *slots = self->slots + pass->bundle->first_slot;
    const uint8_t *roles = self->slot_roles + pass->bundle->first_slot;
    PendingWrite *pending = self->pending;
    for (uint32_t i = 0; i < count; i++) {
        roles_met |= roles[i];
        if (roles[i] & SLOT_TWISTED)
            pending[i].length = 0;
        else
            evaluate(pass, &slots[i], &pending[i]);
    }
    if (roles_met)
        evaluate_patched(pass, slots, roles);
    for (uint32_t i = 0; i < count; i++)
        land(self, &pending[i]);
}

VECTORIZED static void run(Rerun *self, const Patch *patch, Focus focus) {
    const Program *program = self->program;
    Pass pass = {self, patch, .next_pc = 0};
    uint64_t cycle = 0, work = 0;
    while (pass.next_pc < program->bundles.count) {
        uint32_t pc = pass.next_pc++;
        pass.bundle = &program->bundles.items[pc];
        work += 1 + pass.bundle->slot_count;
        if (self->is_bad[pc] || work > self->max_work) {
            self->has_faulted = true;
            break;
        }
        if (!bundle_costs_cycle(pass.bundle))
            continue;
        run_bundle(&pass);
        if (cycle++ == focus.last_cycle)
            break;
    }
    self->work += work;
}

static void focus_on(Rerun *self, uint32_t walker) {
    if (walker == self->focused)
        return;
    self->focused = walker;
    memset(self->is_watched, walker == NO_WALKER, WATCH_SIZE);
    for (uint32_t step = 0; walker != NO_WALKER && step < self->walks->steps; step++) {
        uint32_t word = self->walks->words[(size_t)walker * self->walks->steps + step];
        self->is_watched[word % WATCH_SIZE] = self->is_watched[(word ^ HASH_MASK) % WATCH_SIZE] =
            true;
    }
}

static void set_patch(Rerun *self, const Patch *patch, bool is_on) {
    ARRAY_EACH (const SlotEdit, edit, patch->edits) {
        uint32_t at = self->positions ? self->positions[edit->index] : edit->index;
        self->slots[at] = is_on ? edit->slot : self->program->slots.items[at];
        self->slot_roles[at] = is_on && patch->twist ? SLOT_TWISTED : 0;
    }
    ARRAY_EACH (const uint32_t, writer, patch->writers) {
        uint8_t *roles = &self->slot_roles[self->positions ? self->positions[*writer] : *writer];
        *roles = is_on ? *roles | SLOT_WRITER : 0;
    }
}

void rerun_patched(Rerun *self, const Patch *patch, const uint32_t *image, Focus focus) {
    guard_poll();
    size_t words = (size_t)self->scratch_words + self->memory_words + VLEN;
    memset(self->state, 0, words * sizeof *self->state);
    memcpy(self->memory, image, self->memory_words * sizeof *image);
    memset(self->steps, 0, self->walker_count * sizeof *self->steps);
    if (patch->twist == TWIST_OLDER) {
        memset(self->overwritten, 0, words * sizeof *self->overwritten);
        memset(self->overwriting, 0, words * sizeof *self->overwriting);
    }
    self->has_faulted = false;
    self->work += words / WORDS_PER_WORK + patch->edits.count;
    set_patch(self, patch, true);
    focus_on(self, focus.walker);
    run(self, patch, focus);
    set_patch(self, patch, false);
}
