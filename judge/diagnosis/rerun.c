#include "judge/diagnosis/rerun.h"

#include "support/guard.h"
#include "support/simd.h"

enum { SLOT_TWISTED = 1, SLOT_WRITER = 2 };
enum {
    WORK_SLACK = 4,      // a repaired loop may run this many times as long
    WORK_PER_WORD = 256, // of memory, which a workload other than the walk may take
    COPIED_PER_WORK = 64,
    MAX_SNAPSHOTS = 16,
    MAX_SNAPSHOT_WORDS = 1 << 20, // in all
};

struct PendingWrite {
    uint32_t at, length; // in the state
    uint32_t words[VLEN];
};

struct RerunSnapshot {
    uint32_t next_pc;
    uint64_t cycle;
    bool has_faulted;
    uint32_t *state, *steps;
};

// The words after memory take the accesses that miss it.
static size_t state_words(const Rerun *self) {
    return (size_t)self->scratch_words + self->memory_words + VLEN;
}

static const Bundle *bundle_at_hand(const Rerun *self) {
    return &self->program->bundles.items[self->pc];
}

// A copy of `length` words of the state, as the patch would have them read.
static const uint32_t *twist_input(Rerun *self, uint32_t at, uint32_t length, uint32_t copy[VLEN]) {
    const Patch *patch = self->patch;
    bool is_recorded =
        patch->twist == TWIST_RECORDED && self->twisted_runs++ == patch->earlier_runs;
    for (uint32_t lane = 0; lane < length; lane++, at++) {
        copy[lane] = self->state[at];
        if (patch->twist == TWIST_INPUT)
            copy[lane] = formula_apply(patch->formula, copy[lane]);
        if (patch->twist == TWIST_OLDER && self->overwriting[at] == copy[lane])
            copy[lane] = self->overwritten[at];
        if (is_recorded && patch->lanes >> lane & 1)
            copy[lane] = patch->words[lane];
        for (uint32_t i = 0; patch->twist == TWIST_NEWER && i < bundle_at_hand(self)->slot_count;
             i++)
            if (at - self->pending[i].at < self->pending[i].length)
                copy[lane] = self->pending[i].words[at - self->pending[i].at];
    }
    return copy;
}

ALWAYS_INLINE const uint32_t *input(Rerun *self, bool is_twisted, uint32_t operand, uint32_t at,
                                    uint32_t length, uint32_t copy[VLEN]) {
    return is_twisted && operand == self->patch->operand ? twist_input(self, at, length, copy)
                                                         : self->state + at;
}

// The place in the state.
ALWAYS_INLINE uint32_t reach_memory(Rerun *self, uint32_t address, uint32_t length) {
    self->has_faulted |= (uint64_t)address + length > self->memory_words;
    return self->scratch_words + MIN(address, self->memory_words + VLEN - length);
}

// With a constant `op`, it compiles to little more than the operation.
ALWAYS_INLINE void evaluate_as(Op op, Rerun *self, const Slot *slot, bool is_twisted,
                               const uint8_t roles[MAX_OPERANDS], PendingWrite *write) {
    uint32_t offset = op == OP_LOAD_OFFSET ? slot->operands[2] : 0, copy[VLEN];
    const uint32_t *in[MAX_OPERANDS];
    for (uint32_t i = 0; i < MAX_OPERANDS; i++)
        in[i] = role_reads(roles[i]) ? input(self, is_twisted, i, slot->operands[i] + offset,
                                             role_words(roles[i]), copy)
                                     : &slot->operands[i];
    uint32_t length = role_writes(roles[0]) ? role_words(roles[0]) : 0;
    uint32_t at = slot->operands[0] + offset, words[VLEN] = {0};
    if (op_is_pure(op)) {
        for (uint32_t lane = 0; lane < length; lane++) {
            uint32_t b = in[2][roles[2] == ROLE_VREAD ? lane : 0];
            if (op_divides(op) && !b)
                self->has_faulted = true;
            else
                words[lane] = op_evaluate(op, in[1][roles[1] == ROLE_VREAD ? lane : 0], b,
                                          in[3][roles[3] == ROLE_VREAD ? lane : 0]);
        }
    } else if (op_reads_memory(op)) {
        uint32_t from = reach_memory(self, *in[1], length);
        memcpy(words, input(self, is_twisted, 2, from, length, copy), length * sizeof *words);
    } else if (op_writes_memory(op)) {
        length = role_words(roles[1]);
        at = reach_memory(self, *in[0], length);
        memcpy(words, in[1], length * sizeof *words);
    } else if (op == OP_HALT || op == OP_JUMP_INDIRECT) {
        self->next_pc = op == OP_HALT ? UINT32_MAX : *in[0];
    } else if (op_jumps(op) && (op == OP_JUMP || *in[0])) {
        slot_target(slot, self->pc, &self->next_pc);
        self->has_faulted |= (int32_t)self->next_pc < 0;
    }
    write->at = at;
    write->length = length;
    memcpy(write->words, words, length * sizeof *words);
}

ALWAYS_INLINE void evaluate(Rerun *self, const Slot *slot, PendingWrite *write) {
#define AS(op, a, b, c, d)                                                                         \
    case op:                                                                                       \
        evaluate_as(op, self, slot, false,                                                         \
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

static void evaluate_twisted(Rerun *self, const Slot *slot, PendingWrite *write) {
    const Patch *patch = self->patch;
    bool is_output = patch->twist == TWIST_OUTPUT;
    evaluate_as(slot->op, self, slot, !is_output, op_table[slot->op].roles, write);
    for (uint32_t lane = 0; is_output && lane < write->length; lane++)
        write->words[lane] = formula_apply(patch->formula, write->words[lane]);
}

ALWAYS_INLINE void land(uint32_t *state, Watch *watch, const PendingWrite *write) {
    if (write->length == 1) {
        state[write->at] = write->words[0];
        if (watch)
            watch_word(watch, write->words[0]);
    } else if (write->length) {
        memcpy(state + write->at, write->words, sizeof write->words);
        for (uint32_t lane = 0; watch && lane < VLEN; lane++)
            watch_word(watch, write->words[lane]);
    }
}

static void evaluate_patched(Rerun *self, const Slot *slots, const uint8_t *roles) {
    for (uint32_t i = 0; i < bundle_at_hand(self)->slot_count; i++) {
        PendingWrite *write = &self->pending[i];
        if (roles[i] & SLOT_TWISTED)
            evaluate_twisted(self, &slots[i], write);
        for (uint32_t lane = 0; roles[i] & SLOT_WRITER && lane < write->length; lane++) {
            self->overwritten[write->at + lane] = self->state[write->at + lane];
            self->overwriting[write->at + lane] = write->words[lane];
        }
    }
}

ALWAYS_INLINE void run_bundle(Rerun *self, const Bundle *bundle) {
    uint32_t count = bundle->slot_count, roles_met = 0;
    const Slot *slots = self->slots + bundle->first_slot;
    const uint8_t *roles = self->slot_roles + bundle->first_slot;
    PendingWrite *pending = self->pending;
    for (uint32_t i = 0; i < count; i++) {
        roles_met |= roles[i];
        if (roles[i] & SLOT_TWISTED)
            pending[i].length = 0;
        else
            evaluate(self, &slots[i], &pending[i]);
    }
    if (roles_met)
        evaluate_patched(self, slots, roles);
    for (uint32_t i = 0; i < count; i++)
        land(self->state, self->watch, &pending[i]);
}

VECTORIZED static void run(Rerun *self, uint64_t last_cycle) {
    const Bundle *bundles = self->program->bundles.items;
    size_t count = self->program->bundles.count;
    uint64_t cycle = self->cycle, work = self->run_work;
    while (self->next_pc < count && cycle <= last_cycle) {
        const Bundle *bundle = &bundles[self->pc = self->next_pc++];
        work += 1 + bundle->slot_count;
        if (self->is_bad[self->pc] || work > self->max_work) {
            self->has_faulted = true;
            self->next_pc = UINT32_MAX;
        } else if (bundle_costs_cycle(bundle)) {
            run_bundle(self, bundle);
            cycle++;
        }
    }
    self->work += work - self->run_work;
    self->run_work = work;
    self->cycle = cycle;
}

void rerun_until(Rerun *self, uint64_t cycle) {
    guard_poll();
    run(self, cycle);
    if (self->watch) {
        self->work += self->watch->lookups;
        self->watch->lookups = 0;
    }
}

// Returns its position.
static uint32_t add_role(Rerun *self, uint32_t slot, uint8_t role) {
    uint32_t at = self->positions ? self->positions[slot] : slot;
    self->slot_roles[at] |= role;
    ARRAY_PUSH(self->patched, at);
    return at;
}

// Returns the first slot that it bears on.
static uint32_t set_patch(Rerun *self, const Patch *patch) {
    ARRAY_EACH (const uint32_t, at, self->patched) {
        self->slots[*at] = self->program->slots.items[*at];
        self->slot_roles[*at] = 0;
    }
    self->patched.count = 0;
    self->patch = patch;
    ARRAY_EACH (const SlotEdit, edit, patch->edits)
        self->slots[add_role(self, edit->index, patch->twist ? SLOT_TWISTED : 0)] = edit->slot;
    ARRAY_EACH (const uint32_t, writer, patch->writers)
        add_role(self, *writer, SLOT_WRITER);
    uint32_t first = UINT32_MAX;
    ARRAY_EACH (const uint32_t, at, self->patched)
        first = MIN(first, *at);
    return first;
}

// The last in which no slot from `first_slot` on has run, or null.
static const RerunSnapshot *snapshot_before(const Rerun *self, uint32_t first_slot) {
    const RerunSnapshot *last = NULL;
    ARRAY_EACH (const RerunSnapshot, snapshot, self->snapshots)
        if (self->program->bundles.items[snapshot->next_pc].first_slot <= first_slot)
            last = snapshot;
    return last;
}

// Null stands for zeros.
static void fill(uint32_t *words, const uint32_t *from, size_t count) {
    if (from)
        memcpy(words, from, count * sizeof *words);
    else
        memset(words, 0, count * sizeof *words);
}

void rerun_start(Rerun *self, const Patch *patch, const uint32_t *image, Watch *watch) {
    const RerunSnapshot *snapshot = snapshot_before(self, set_patch(self, patch));
    RerunSnapshot from = snapshot && !image ? *snapshot : (RerunSnapshot){0};
    fill(self->state, from.state, state_words(self));
    if (!from.state)
        fill(self->memory, image ? image : self->start, self->memory_words);
    if (patch->twist == TWIST_OLDER) {
        fill(self->overwritten, NULL, state_words(self));
        fill(self->overwriting, NULL, state_words(self));
    }
    if (watch)
        fill(watch->steps, watch->first_steps ? watch->first_steps : from.steps,
             watch->walker_count);
    self->watch = watch;
    self->next_pc = from.next_pc;
    self->cycle = from.cycle;
    self->has_faulted = from.has_faulted;
    self->run_work = self->twisted_runs = 0;
    self->work += state_words(self) / COPIED_PER_WORK + self->patched.count;
}

// Where there are jumps, a slot's position does not tell when it runs.
static void run_unpatched(Rerun *self, Watch *all, bool has_jumps) {
    static const Patch none;
    size_t bundles = self->program->bundles.count;
    size_t parts = has_jumps ? 0 : MIN(MAX_SNAPSHOTS, MAX_SNAPSHOT_WORDS / state_words(self));
    rerun_start(self, &none, NULL, all);
    for (size_t i = 1; i < parts; i++) {
        rerun_until(self, i * bundles / parts);
        if (self->next_pc >= bundles)
            break;
        RerunSnapshot snapshot = {self->next_pc, self->cycle, self->has_faulted,
                                  memory_copy(self->state, state_words(self), sizeof(uint32_t)),
                                  memory_copy(all->steps, all->walker_count, sizeof(uint32_t))};
        ARRAY_PUSH(self->snapshots, snapshot);
    }
    rerun_until(self, UINT64_MAX);
}

// The slots that a whole walk would run, at the pace that this one kept while it made progress.
static uint64_t slots_at_own_pace(const History *history) {
    const Diagnosis *diagnosis = history->diagnosis;
    uint64_t steps = 0, slots = 0;
    for (uint32_t walker = 0; walker < history->walks.walkers; walker++) {
        ValueId reached = diagnosis->reached[walker];
        if (reached == NO_VALUE)
            continue;
        steps += diagnosis->marks[reached].step;
        slots = MAX(slots, history->values[reached].producer);
    }
    return steps ? slots * history->walks.walkers * history->walks.steps / steps : UINT32_MAX;
}

static uint64_t work_allowed(const History *history, const Program *program) {
    const Workload *workload = history->diagnosis->workload;
    uint64_t plain = workload->is_tree_walk
                         ? (uint64_t)WORK_PER_ROUND * workload->shape.batch * workload->shape.rounds
                         : (uint64_t)WORK_PER_WORD * workload->memory_words;
    return program->slots.count + program->bundles.count +
           MIN(MAX(plain, WORK_SLACK * history->recording->events.count),
               WORK_SLACK * slots_at_own_pace(history));
}

void rerun_make(Rerun *self, const History *history, const Program *program, Watch *all) {
    const Machine *machine = &history->recording->machine;
    *self = (Rerun){.program = program,
                    .start = history->diagnosis->start,
                    .scratch_words = machine->scratch_words,
                    .memory_words = history->diagnosis->workload->memory_words,
                    .max_work = work_allowed(history, program),
                    .slots = memory_copy(program->slots.items, program->slots.count, sizeof(Slot)),
                    .slot_roles = NEW(uint8_t, program->slots.count),
                    .is_bad = NEW(bool, program->bundles.count)};
    self->state = NEW(uint32_t, state_words(self));
    self->overwritten = NEW(uint32_t, state_words(self));
    self->overwriting = NEW(uint32_t, state_words(self));
    self->memory = self->state + self->scratch_words;
    SlotBounds bounds = slot_bounds(machine);
    size_t widest = 0;
    for (size_t pc = 0; pc < program->bundles.count; pc++) {
        self->is_bad[pc] = !bundle_is_within(program, &program->bundles.items[pc], &bounds);
        widest = MAX(widest, program->bundles.items[pc].slot_count);
    }
    self->pending = NEW(PendingWrite, widest);
    run_unpatched(self, all, history->has_jumps);
}

void rerun_free(Rerun *self) {
    void *blocks[] = {self->slots,       self->slot_roles,  self->is_bad, self->state,
                      self->overwritten, self->overwriting, self->pending};
    for (size_t i = 0; i < COUNT_OF(blocks); i++)
        memory_free(blocks[i]);
    ARRAY_EACH (RerunSnapshot, snapshot, self->snapshots) {
        memory_free(snapshot->state);
        memory_free(snapshot->steps);
    }
    ARRAY_FREE(self->snapshots);
    ARRAY_FREE(self->patched);
}
