#include "tests/judge/proof/pair_draw.h"

#include "judge/proof/forms/sample.h"
#include "support/random.h"

// Scratch: the variables, a counter for each depth of loop, and temporaries that are reused in
// turn.
enum { VARIABLES = 12, COUNTERS = 16, TEMPORARIES = 32, SCRATCH = 96, MAX_DEPTH = 3 };

typedef struct {
    Program *program;
    Random meaning, spelling;
    uint32_t temporaries;
} Drawer;

Machine pair_machine(uint64_t seed) {
    Machine machine = machine_default();
    machine.scratch_words = SCRATCH;
    machine.slots[ENGINE_FLOW] = 2;
    if (seed % 4 == 3)
        machine.fetch =
            (Fetch){.block_bytes = 4, .slot_bytes = 4 + seed / 4 % 3, .offset = seed % 3};
    return machine;
}

static uint32_t mean(Drawer *self, uint32_t bound) {
    return random_below(&self->meaning, bound);
}

static uint32_t spell(Drawer *self, uint32_t bound) {
    return random_below(&self->spelling, bound);
}

static uint32_t here(const Drawer *self) {
    return (uint32_t)self->program->bundles.count;
}

// Returns the slot's index.
static uint32_t emit(Drawer *self, Slot slot) {
    program_add_bundle(self->program);
    return program_add_slot(self->program, slot);
}

static uint32_t temporary(Drawer *self) {
    return TEMPORARIES + self->temporaries++ % (SCRATCH - TEMPORARIES);
}

static uint32_t number(Drawer *self, uint32_t value) {
    uint32_t word = temporary(self);
    emit(self, SLOT(OP_CONST, word, value));
    return word;
}

static uint32_t plain(Drawer *self, Op op, uint32_t a, uint32_t b) {
    uint32_t word = temporary(self);
    emit(self, SLOT(op, word, a, b));
    return word;
}

static uint32_t plain_with(Drawer *self, Op op, uint32_t a, uint32_t value) {
    return plain(self, op, a, number(self, value));
}

static void copy(Drawer *self, uint32_t to, uint32_t from) {
    emit(self, spell(self, 2) ? SLOT(OP_OR, to, from, from) : SLOT(OP_ADD_IMM, to, from, 0));
}

static uint32_t with_number(Drawer *self, Op op, uint32_t a, uint32_t value) {
    uint32_t part = random_word(&self->spelling);
    if (spell(self, 2))
        return plain_with(self, op, a, value);
    if (op == OP_SHL && value < 32)
        return plain_with(self, OP_MUL, a, 1U << value);
    if (op == OP_SHR && value < 32)
        return plain_with(self, OP_DIV, a, 1U << value);
    if (op == OP_AND && value != UINT32_MAX && !(value & (value + 1)))
        return plain_with(self, OP_MOD, a, value + 1);
    if (op == OP_AND || op == OP_OR)
        return plain(self, OP_XOR, a,
                     op == OP_AND
                         ? plain_with(self, OP_AND, a, ~value)
                         : plain_with(self, OP_AND, plain_with(self, OP_XOR, a, value), value));
    if (op == OP_XOR && (value == UINT32_MAX || value == TOP_BIT))
        return value == TOP_BIT ? plain_with(self, OP_ADD, a, value)
                                : plain(self, OP_SUB, number(self, value), a);
    if (op == OP_ADD || op == OP_XOR)
        return plain_with(self, op, plain_with(self, op, a, part),
                          op == OP_ADD ? value - part : value ^ part);
    if (op == OP_MUL)
        return plain(self, OP_ADD, plain_with(self, op, a, part),
                     plain_with(self, op, a, value - part));
    if (op == OP_LT && value)
        return plain_with(self, OP_XOR, plain(self, OP_LT, number(self, value - 1), a), 1);
    if (op == OP_EQ)
        return plain_with(self, OP_LT, plain_with(self, spell(self, 2) ? OP_XOR : OP_SUB, a, value),
                          1);
    return plain_with(self, op, a, value);
}

static uint32_t parity(Drawer *self, uint32_t a) {
    switch (spell(self, 6)) {
    case 0:
        return with_number(self, OP_SHR, with_number(self, OP_SHL, a, 31), 31);
    case 1:
        return with_number(self, OP_ADD, with_number(self, OP_OR, a, ~1U), 2);
    case 2:
        return plain(self, OP_SUB, a, with_number(self, OP_AND, a, ~1U));
    default:
        return with_number(self, OP_AND, a, 1);
    }
}

static uint32_t variable(Drawer *self) {
    return mean(self, 2) ? mean(self, 3) : mean(self, VARIABLES);
}

static uint32_t some_number(Drawer *self) {
    uint64_t random = random_next(&self->meaning);
    return mean(self, 2) ? corner_word(random, UINT32_MAX)
                         : (uint32_t)random >> (mean(self, 2) ? 27 : 0);
}

static uint32_t flag(Drawer *self) {
    uint32_t a = variable(self), b = variable(self);
    switch (mean(self, 6)) {
    case 0:
        return plain(self, OP_LT, a, b);
    case 1:
        return with_number(self, mean(self, 2) ? OP_LT : OP_EQ, a, some_number(self));
    case 2:
        return spell(self, 2) ? plain(self, OP_EQ, a, b)
                              : with_number(self, OP_EQ, plain(self, OP_XOR, b, a), 0);
    case 3:
        return parity(self, with_number(self, OP_SHR, a, mean(self, 32)));
    default:
        return parity(self, a);
    }
}

static void aim(Drawer *self, uint32_t jump, uint32_t target) {
    Slot *slot = &self->program->slots.items[jump];
    slot->operands[slot->op != OP_JUMP] = target;
}

static uint32_t selected(Drawer *self, uint32_t condition, uint32_t a, uint32_t b) {
    uint32_t word = temporary(self);
    switch (spell(self, 6)) {
    case 0:
        return plain(self, OP_ADD, plain(self, OP_MUL, condition, plain(self, OP_SUB, a, b)), b);
    case 1: {
        uint32_t mask = plain(self, OP_SUB, number(self, 0), condition);
        return plain(self, OP_XOR, b, plain(self, OP_AND, mask, plain(self, OP_XOR, a, b)));
    }
    case 2:
        copy(self, word, a);
        emit(self, SLOT(OP_COND_JUMP_REL, condition, 1));
        copy(self, word, b);
        return word;
    case 3:
        emit(self, SLOT(OP_SELECT, word, with_number(self, OP_EQ, condition, 0), b, a));
        return word;
    default:
        emit(self, SLOT(OP_SELECT, word, condition, a, b));
        return word;
    }
}

// A word below `bound`, or very seldom any word.
static uint32_t index_below(Drawer *self, uint32_t bound) {
    uint32_t a = variable(self);
    switch (mean(self, 5)) {
    case 0:
        return mean(self, 40) ? with_number(self, OP_MOD, a, bound) : a;
    case 1:
        return selected(self, plain_with(self, OP_LT, a, bound), a, number(self, bound - 1));
    case 2:
        return with_number(self, OP_AND, a, mean(self, bound));
    default: {
        uint32_t high = with_number(self, OP_MUL, flag(self), mean(self, (bound + 1) / 2));
        return plain(self, OP_ADD, high,
                     with_number(self, OP_MUL, flag(self), mean(self, bound / 2 + 1)));
    }
    }
}

static uint32_t address(Drawer *self, uint32_t length) {
    uint32_t bound = 1 + mean(self, 24), base = mean(self, PAIR_MEMORY_WORDS + 2 - length - bound);
    return mean(self, 4) ? with_number(self, OP_ADD, index_below(self, bound), base)
                         : number(self, base);
}

static uint32_t binary(Drawer *self) {
    static const Op common[] = {OP_ADD, OP_XOR, OP_SUB, OP_MUL, OP_AND};
    Op op = mean(self, 2) ? common[mean(self, COUNT_OF(common))] : (Op)mean(self, OP_VADD);
    uint32_t a = variable(self), b = variable(self);
    if (mean(self, 2)) {
        uint32_t value = op == OP_SHL || op == OP_SHR ? mean(self, 34) : some_number(self);
        return with_number(self, op, a, op_divides(op) ? MAX(value, 1) : value);
    }
    if (op_divides(op) && mean(self, 30))
        b = mean(self, 2) ? with_number(self, OP_OR, b, 1 << mean(self, 31))
                          : with_number(self, OP_ADD, index_below(self, 9), 1);
    bool commutes = op == OP_ADD || op == OP_MUL || op == OP_XOR || op == OP_AND || op == OP_OR;
    return commutes && spell(self, 2) ? plain(self, op, b, a) : plain(self, op, a, b);
}

static uint32_t value(Drawer *self) {
    switch (mean(self, 10)) {
    case 0:
        return flag(self);
    case 1:
    case 2: {
        uint32_t condition = flag(self),
                 a = mean(self, 3) ? variable(self) : number(self, some_number(self));
        return selected(self, condition, a, variable(self));
    }
    case 3: {
        uint32_t from = address(self, 1), word = temporary(self), offset = spell(self, 5);
        emit(self, offset ? SLOT(OP_LOAD_OFFSET, word - offset, from - offset, offset)
                          : SLOT(OP_LOAD, word, from));
        return word;
    }
    case 4:
        return index_below(self, 1 + mean(self, 300));
    default:
        return binary(self);
    }
}

static void block(Drawer *self, uint32_t depth);

static void branch(Drawer *self, uint32_t depth) {
    uint32_t condition = mean(self, 4) ? flag(self) : variable(self);
    uint32_t to_else;
    if (spell(self, 2)) {
        to_else = emit(self, SLOT(OP_COND_JUMP, with_number(self, OP_EQ, condition, 0), 0));
    } else {
        // The later of two jumps wins.
        to_else = emit(self, SLOT(OP_JUMP, 0));
        program_add_slot(self->program, SLOT(OP_COND_JUMP_REL, condition, 0));
    }
    block(self, depth);
    if (!mean(self, 25))
        emit(self, SLOT(OP_HALT, 0));
    uint32_t to_end = emit(self, SLOT(OP_JUMP, 0));
    aim(self, to_else, here(self));
    if (mean(self, 2))
        block(self, depth);
    aim(self, to_end, here(self));
}

// A few passes, with a way out that depends on the input.
static void loop(Drawer *self, uint32_t depth) {
    uint32_t passes = 1 + mean(self, 3), counter = COUNTERS + depth, exits[3], exit_count = 0;
    bool may_leave = !mean(self, 3), is_unrolled = spell(self, 2);
    emit(self, SLOT(OP_CONST, counter, passes));
    Random meaning = self->meaning;
    for (uint32_t pass = 0, top = here(self); pass < (is_unrolled ? passes : 1); pass++) {
        self->meaning = meaning;
        block(self, depth);
        if (may_leave)
            exits[exit_count++] = emit(self, SLOT(OP_COND_JUMP, flag(self), 0));
        emit(self, SLOT(OP_ADD_IMM, counter, counter, UINT32_MAX));
        if (!is_unrolled)
            emit(self, SLOT(OP_COND_JUMP, counter, top));
    }
    for (uint32_t i = 0; i < exit_count; i++)
        aim(self, exits[i], here(self));
}

static void table(Drawer *self, uint32_t depth) {
    enum { MOST = 5 };
    uint32_t cases = 2 + mean(self, MOST - 1), entries[MOST], exits[MOST];
    uint32_t index = with_number(self, OP_MOD, index_below(self, 8), cases);
    bool is_table = spell(self, 2), returns_indirectly = spell(self, 2);
    if (is_table) {
        uint32_t target = temporary(self);
        emit(self, SLOT(OP_ADD_IMM, target, index, here(self) + 2));
        emit(self, SLOT(OP_JUMP_INDIRECT, target));
    }
    for (uint32_t i = 0; i < cases; i++)
        entries[i] = is_table || i + 1 == cases
                         ? emit(self, SLOT(OP_JUMP, 0))
                         : emit(self, SLOT(OP_COND_JUMP, plain_with(self, OP_EQ, index, i), 0));
    for (uint32_t i = 0; i < cases; i++) {
        aim(self, entries[i], here(self));
        block(self, depth + 1);
        uint32_t target = temporary(self);
        exits[i] = emit(self, returns_indirectly ? SLOT(OP_CONST, target, 0) : SLOT(OP_JUMP, 0));
        if (returns_indirectly)
            emit(self, SLOT(OP_JUMP_INDIRECT, target));
        program_add_bundle(self->program);
    }
    for (uint32_t i = 0; i < cases; i++)
        aim(self, exits[i], here(self));
}

// Two slots of one bundle, whose reads and writes overlap.
static void vectors(Drawer *self) {
    uint32_t windows[4];
    for (unsigned i = 0; i < COUNT_OF(windows); i++)
        windows[i] = mean(self, VARIABLES - VLEN + 1);
    static const Op ops[] = {OP_VADD, OP_VXOR, OP_VSUB, OP_MULTIPLY_ADD, OP_VSELECT, OP_VBROADCAST};
    uint32_t at = address(self, VLEN);
    Op op = ops[mean(self, COUNT_OF(ops))];
    emit(self, mean(self, 2) ? SLOT(OP_VLOAD, windows[0], at) : SLOT(OP_VSTORE, at, windows[0]));
    if (mean(self, 2))
        program_add_slot(self->program, SLOT(op, windows[1], windows[2], windows[3], windows[0]));
}

static void statement(Drawer *self, uint32_t depth) {
    uint32_t kind = mean(self, depth < MAX_DEPTH ? 24 : 20);
    if (kind == 0) {
        vectors(self);
    } else if (kind == 1) {
        emit(self, SLOT(OP_TRACE_WRITE, variable(self)));
    } else if (kind < 5) {
        uint32_t at = address(self, 1);
        emit(self, SLOT(OP_STORE, at, variable(self)));
    } else if (kind < 20) {
        uint32_t result = value(self);
        copy(self, variable(self), result);
    } else {
        (kind == 20 ? loop : kind == 21 ? table : branch)(self, depth + 1);
    }
}

static void block(Drawer *self, uint32_t depth) {
    for (uint32_t count = 1 + mean(self, depth ? 3 : 16); count--;)
        statement(self, depth);
}

void pair_draw(Program *program, uint64_t meaning, uint64_t spelling) {
    Drawer self = {program, {meaning}, {spelling}, 0};
    emit(&self, SLOT(OP_VLOAD, 0, number(&self, 0)));
    block(&self, 0);
    emit(&self, SLOT(OP_VSTORE, number(&self, 0), 0));
    emit(&self, SLOT(OP_VSTORE, number(&self, VLEN), VARIABLES - VLEN));
}

void mutate(Program *program, uint64_t seed) {
    Random random = {seed};
    Slot *slot;
    do
        slot = &program->slots.items[random_below(&random, (uint32_t)program->slots.count)];
    while (slot->engine == ENGINE_DEBUG || !op_table[slot->op].operand_count);
    const Slot *other =
        &program->slots.items[random_below(&random, (uint32_t)program->slots.count)];
    uint32_t index = random_below(&random, op_table[slot->op].operand_count);
    switch (random_below(&random, 4)) {
    case 0:
        if (slot->op < 2 * OP_VADD) {
            uint32_t scalar =
                (op_scalar_form(slot->op) + 1 + random_below(&random, OP_VADD - 1)) % OP_VADD;
            slot->op = (uint8_t)(op_is_vector_binary(slot->op) ? op_vector_form(scalar) : scalar);
            break;
        }
        // fall through
    case 1:
        slot->operands[index] += random_one_in(&random, 2) ? 1 : UINT32_MAX;
        break;
    case 2:
        index = op_table[slot->op].operand_count - 1;
        slot->operands[index] ^= 1U << random_below(&random, slot->op == OP_CONST ? 32 : 4);
        break;
    default:
        slot->operands[index] = other->operands[0];
    }
}
