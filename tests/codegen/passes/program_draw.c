#include "tests/codegen/passes/program_draw.h"

// Scratch is the data that operands come from, then a counter for each depth, then temporaries.
enum { DATA = 40, MAX_DEPTH = 3, TEMPORARIES = DATA + MAX_DEPTH, SCRATCH = 1400 };

typedef struct {
    Program *program;
    Random *random;
    uint32_t next_temporary;
    bool has_jumps;
} Drawer;

static uint32_t below(Drawer *drawer, uint32_t bound) {
    return random_below(drawer->random, bound);
}

static uint32_t emit(Drawer *drawer, Slot slot) {
    program_add_bundle(drawer->program);
    return program_add_slot(drawer->program, slot);
}

static uint32_t temporary(Drawer *drawer, uint32_t width) {
    if (drawer->next_temporary + width > SCRATCH)
        drawer->next_temporary = TEMPORARIES;
    drawer->next_temporary += width;
    return drawer->next_temporary - width;
}

static uint32_t make(Drawer *drawer, Op op, uint32_t a, uint32_t b, uint32_t c) {
    uint32_t result = temporary(drawer, role_words(op_table[op].roles[0]));
    emit(drawer, SLOT(op, result, a, b, c));
    return result;
}

static uint32_t data(Drawer *drawer, uint32_t width) {
    return below(drawer, 4) ? below(drawer, DATA / width) * width : below(drawer, DATA - width + 1);
}

static uint32_t draw_number(Drawer *drawer) {
    static const uint32_t edges[] = {0, 1, 1, 2, 3, 4, 7, 8, 31, 32, 1U << 31, -2U, -1U};
    return below(drawer, 4) ? edges[below(drawer, COUNT_OF(edges))] : random_word(drawer->random);
}

static uint32_t constant(Drawer *drawer, uint32_t width, uint32_t value) {
    uint32_t word = make(drawer, OP_CONST, value, 0, 0);
    return width == VLEN ? make(drawer, OP_VBROADCAST, word, 0, 0) : word;
}

static uint32_t binary(Drawer *drawer, uint32_t width, Op op, uint32_t a, uint32_t b) {
    return make(drawer, width == VLEN ? op_vector_form(op) : op, a, b, 0);
}

static uint32_t with(Drawer *drawer, uint32_t width, Op op, uint32_t a, uint32_t k) {
    return binary(drawer, width, op, a, constant(drawer, width, k));
}

static void keep(Drawer *drawer, uint32_t width, uint32_t value) {
    Op op = below(drawer, 2) ? OP_OR : OP_XOR;
    uint32_t to = data(drawer, width);
    emit(drawer,
         SLOT(width == VLEN ? op_vector_form(op) : op, to, value, op == OP_OR ? value : to));
}

static uint32_t draw_test(Drawer *drawer, uint32_t width, uint32_t value) {
    uint32_t k = constant(drawer, width, draw_number(drawer));
    Op op = below(drawer, 3) ? OP_LT : OP_EQ;
    uint32_t test = below(drawer, 2) ? binary(drawer, width, op, value, k)
                                     : binary(drawer, width, op, k, value);
    return below(drawer, 2) ? test : with(drawer, width, OP_EQ, test, 0);
}

static uint32_t draw_value(Drawer *drawer, uint32_t width, unsigned depth) {
    static const Op affine[] = {OP_ADD, OP_ADD, OP_SUB, OP_MUL, OP_SHL, OP_XOR};
    if (depth == 0)
        return below(drawer, 4) ? data(drawer, width)
                                : constant(drawer, width, draw_number(drawer));
    uint32_t a = draw_value(drawer, width, depth - 1), kind = below(drawer, 10);
    Op op = (Op)below(drawer, OP_VADD);
    if (kind == 0)
        return with(drawer, width, OP_AND, a, below(drawer, 2) ? 1 : below(drawer, 16));
    if (kind == 1)
        return with(drawer, width, op, a,
                    op_divides(op) ? 1 + below(drawer, 8) : draw_number(drawer));
    if (kind == 8)
        return draw_test(drawer, width, a);
    op = kind < 6 ? affine[below(drawer, COUNT_OF(affine))] : op;
    if (kind == 2)
        return binary(drawer, width, OP_ADD, a, with(drawer, width, op, a, draw_number(drawer)));
    uint32_t b = draw_value(drawer, width, below(drawer, depth));
    if (kind == 3) {
        uint32_t c = draw_value(drawer, width, 0);
        Op vector_op = below(drawer, 2) ? OP_VSELECT : OP_MULTIPLY_ADD;
        return make(drawer, width == VLEN ? vector_op : OP_SELECT, a, b, c);
    }
    return binary(drawer, width, op, a, op_divides(op) ? with(drawer, width, OP_OR, b, 1) : b);
}

static uint32_t draw_address(Drawer *drawer, bool stores) {
    uint32_t start = stores && below(drawer, 10) ? TABLE_WORDS : 0;
    uint32_t base = start + below(drawer, (DRAWN_MEMORY_WORDS - VLEN - 7 - start) / 4) * 4;
    if (below(drawer, 3))
        return constant(drawer, 1, base);
    return with(drawer, 1, OP_ADD, with(drawer, 1, OP_AND, data(drawer, 1), 7), base);
}

static void add_accesses(Drawer *drawer) {
    uint32_t address = draw_address(drawer, true);
    for (uint32_t count = 1 + below(drawer, 4); count--;) {
        uint32_t width = below(drawer, 2) ? VLEN : 1;
        bool stores = below(drawer, 2);
        address = below(drawer, 2) ? address : draw_address(drawer, stores);
        if (stores)
            emit(drawer, SLOT(width == VLEN ? OP_VSTORE : OP_STORE, address, data(drawer, width)));
        else
            emit(drawer, SLOT(width == VLEN ? OP_VLOAD : OP_LOAD, data(drawer, width), address));
    }
}

// Steps of a walk: the bits of each value pick the word that is mixed into the next.
static void add_walk(Drawer *drawer) {
    uint32_t value = data(drawer, VLEN), index = constant(drawer, VLEN, below(drawer, 2));
    bool mirrors = below(drawer, 3) == 0;
    uint32_t base = below(drawer, 3) ? 0 : DRAWN_MEMORY_WORDS - 32;
    for (uint32_t rounds = 1 + below(drawer, 3); rounds--;) {
        value = with(drawer, VLEN, OP_XOR, value, draw_number(drawer));
        if (below(drawer, 2))
            value = binary(drawer, VLEN, OP_XOR, value, data(drawer, VLEN));
        uint32_t bits =
            with(drawer, VLEN, below(drawer, 5) ? OP_AND : OP_MOD, value, below(drawer, 4) ? 1 : 3);
        index = binary(drawer, VLEN, OP_ADD, with(drawer, VLEN, OP_MUL, index, 2), bits);
        uint32_t node = mirrors
                            ? binary(drawer, VLEN, OP_SUB, constant(drawer, VLEN, base + 31), index)
                            : with(drawer, VLEN, OP_ADD, index, base);
        for (uint32_t lane = 0; lane < VLEN; lane++)
            emit(drawer, SLOT(OP_LOAD_OFFSET, node, node, lane));
        value = binary(drawer, VLEN, OP_XOR, value, node);
    }
    keep(drawer, VLEN, value);
}

// The same scalar work on each of eight adjacent memory words.
static void add_isomorphic_work(Drawer *drawer) {
    uint32_t from = below(drawer, DRAWN_MEMORY_WORDS - VLEN), to = TABLE_WORDS + below(drawer, 64);
    Random same = *drawer->random;
    for (uint32_t lane = 0; lane < VLEN; lane++) {
        *drawer->random = same;
        uint32_t value = make(drawer, OP_LOAD, constant(drawer, 1, from + lane), 0, 0);
        for (uint32_t steps = 4 + below(drawer, 16); steps--;) {
            uint32_t other =
                below(drawer, 2) ? data(drawer, VLEN) + lane : draw_value(drawer, 1, 0);
            value = binary(drawer, 1, below(drawer, 2) ? OP_ADD : OP_XOR, value, other);
            if (below(drawer, 8) == 0)
                value = make(drawer, OP_LOAD, with(drawer, 1, OP_AND, value, 7), 0, 0);
        }
        emit(drawer, SLOT(OP_STORE, constant(drawer, 1, to + lane), value));
    }
}

static void add_selects(Drawer *drawer) {
    uint32_t width = below(drawer, 3) ? VLEN : 1;
    for (uint32_t count = 4 + below(drawer, 12); count--;) {
        uint32_t bit = with(drawer, width, OP_AND, data(drawer, width), 1);
        uint32_t a = draw_value(drawer, width, 0), b = draw_value(drawer, width, 0);
        keep(drawer, width, make(drawer, width == VLEN ? OP_VSELECT : OP_SELECT, bit, a, b));
    }
}

static void add_crowded_bundle(Drawer *drawer) {
    static const Op ops[] = {OP_ADD,     OP_OR,   OP_VXOR,  OP_VSUB,  OP_VOR,    OP_VBROADCAST,
                             OP_ADD_IMM, OP_LOAD, OP_VLOAD, OP_STORE, OP_VSTORE, OP_TRACE_WRITE};
    uint32_t address = draw_address(drawer, true);
    program_add_bundle(drawer->program);
    for (uint32_t count = 2 + below(drawer, 6); count--;) {
        Op op = ops[below(drawer, COUNT_OF(ops))];
        Slot slot = SLOT(op, 0);
        for (unsigned i = 0; i < op_table[op].operand_count; i++)
            slot.operands[i] = data(drawer, MAX(role_words(op_table[op].roles[i]), 1));
        if (op_reads_memory(op) || op_writes_memory(op))
            slot.operands[op_reads_memory(op)] = address;
        if (op_scalar_form(op) == OP_OR)
            slot.operands[2] = slot.operands[1];
        program_add_slot(drawer->program, slot);
    }
}

static void add_block(Drawer *drawer, unsigned depth, uint32_t steps);

static uint32_t add_branch(Drawer *drawer) {
    uint32_t test = below(drawer, 3) ? with(drawer, 1, OP_AND, data(drawer, 1), 1)
                                     : draw_value(drawer, 1, below(drawer, 3));
    uint32_t jump = emit(drawer, SLOT(OP_COND_JUMP, test, 0));
    if (below(drawer, 4) == 0) // too late for the jump to see
        program_add_slot(drawer->program, SLOT(OP_CONST, test, below(drawer, 2)));
    return jump;
}

static void land(Drawer *drawer, uint32_t jump) {
    Slot *slot = &drawer->program->slots.items[jump];
    slot->operands[slot->op == OP_COND_JUMP] = (uint32_t)drawer->program->bundles.count;
}

// Often so short that the branch becomes selects.
static void add_side(Drawer *drawer, unsigned depth, bool is_short) {
    static const Op ops[] = {OP_ADD, OP_SUB, OP_XOR, OP_OR, OP_LT};
    for (uint32_t n = is_short ? below(drawer, 4) : 0; n; n--) {
        Op op = ops[below(drawer, COUNT_OF(ops))];
        uint32_t to = below(drawer, VLEN), a = below(drawer, VLEN);
        emit(drawer, SLOT(op, to, a, below(drawer, DATA)));
    }
    add_block(drawer, depth, is_short ? 0 : below(drawer, 3));
}

// A long chain of one operation, which may become a tree.
static void add_reduction(Drawer *drawer) {
    static const Op ops[] = {OP_ADD, OP_MUL, OP_XOR, OP_AND, OP_OR, OP_SUB, OP_EQ};
    Op op = ops[below(drawer, COUNT_OF(ops))];
    uint32_t total = below(drawer, DATA);
    for (uint32_t n = below(drawer, 16); n; n--)
        emit(drawer, SLOT(op, total, total, below(drawer, DATA)));
}

static void add_if(Drawer *drawer, unsigned depth) {
    uint32_t jump = add_branch(drawer);
    bool is_short = below(drawer, 2);
    add_side(drawer, depth, is_short);
    if (below(drawer, 12) == 0)
        emit(drawer, SLOT(OP_HALT, 0));
    if (below(drawer, 2)) {
        uint32_t over = emit(drawer, SLOT(OP_JUMP, 0));
        land(drawer, jump);
        add_side(drawer, depth, is_short);
        jump = over;
    }
    land(drawer, jump);
}

static void add_loop(Drawer *drawer, unsigned depth) {
    uint32_t counter = DATA + depth - 1, leave = 0;
    emit(drawer, SLOT(OP_CONST, counter, 1 + below(drawer, depth == 1 ? 20 : 3)));
    uint32_t head = (uint32_t)drawer->program->bundles.count;
    add_block(drawer, depth, below(drawer, 3));
    if (below(drawer, 3) == 0) {
        uint32_t stay = add_branch(drawer);
        add_block(drawer, depth, below(drawer, 2));
        leave = emit(drawer, SLOT(OP_JUMP, 0));
        land(drawer, stay);
    }
    keep(drawer, 1, counter);
    emit(drawer, SLOT(OP_ADD_IMM, counter, counter, -1U));
    uint32_t back = head - (uint32_t)drawer->program->bundles.count - 1;
    emit(drawer, SLOT(OP_COND_JUMP_REL, counter, back));
    if (leave)
        land(drawer, leave);
}

// A loop over adjacent words whose count, from 0 to 31, is in the data. It is tested at its top or
// at its foot, and may branch around a store, store a recurrence, or load at a gap that follows
// from the count.
static void add_streaming_loop(Drawer *drawer, unsigned depth) {
    static const Op ops[] = {OP_ADD, OP_XOR, OP_SUB, OP_MUL, OP_OR};
    uint32_t i = DATA + depth - 1, width = below(drawer, 4) ? 1 : VLEN, total = below(drawer, DATA);
    uint32_t count = with(drawer, 1, OP_AND, data(drawer, 1), 31);
    emit(drawer, SLOT(OP_CONST, i, 0));
    uint32_t top = (uint32_t)drawer->program->bundles.count;
    uint32_t leave =
        emit(drawer,
             SLOT(OP_COND_JUMP, with(drawer, 1, OP_EQ, binary(drawer, 1, OP_LT, i, count), 0), 0));
    uint32_t head = (uint32_t)drawer->program->bundles.count, room = DRAWN_MEMORY_WORDS - 31 - VLEN;
    uint32_t from = with(drawer, 1, OP_ADD, i, below(drawer, room - VLEN));
    if (below(drawer, 3) == 0)
        from = binary(drawer, 1, OP_ADD, from, with(drawer, 1, OP_SHR, count, 2));
    uint32_t value = make(drawer, width == VLEN ? OP_VLOAD : OP_LOAD, from, 0, 0);
    for (uint32_t steps = below(drawer, 5); steps--;)
        value = binary(drawer, width, ops[below(drawer, COUNT_OF(ops))], value,
                       draw_value(drawer, width, 0));
    if (below(drawer, 2))
        emit(drawer, SLOT(ops[below(drawer, COUNT_OF(ops))], total, total, value));
    if (width == 1 && below(drawer, 3) == 0) {
        uint32_t multiple = with(drawer, 1, OP_MUL, total, draw_number(drawer));
        emit(drawer, SLOT(OP_ADD, total, multiple, value));
        value = total;
    }
    uint32_t skip = below(drawer, 3)
                        ? 0
                        : emit(drawer, SLOT(OP_COND_JUMP, with(drawer, 1, OP_AND, value, 1), 0));
    uint32_t index = below(drawer, 4) ? i : with(drawer, 1, OP_AND, value, 7);
    uint32_t address =
        with(drawer, 1, OP_ADD, index, TABLE_WORDS + below(drawer, room - TABLE_WORDS));
    if (below(drawer, 3))
        emit(drawer, SLOT(width == VLEN ? OP_VSTORE : OP_STORE, address, value));
    if (skip)
        land(drawer, skip);
    emit(drawer, SLOT(OP_ADD_IMM, i, i, below(drawer, 3) ? 1 : 1 + below(drawer, VLEN)));
    if (below(drawer, 2))
        emit(drawer, SLOT(OP_JUMP, top));
    else
        emit(drawer, SLOT(OP_COND_JUMP, binary(drawer, 1, OP_LT, i, count), head));
    land(drawer, leave);
}

// A search through memory, up or down, as far as its end if it finds nothing.
static void add_search(Drawer *drawer, unsigned depth) {
    uint32_t at = DATA + depth - 1, total = below(drawer, DATA);
    bool falls = below(drawer, 2);
    emit(drawer, SLOT(OP_CONST, at,
                      falls ? DRAWN_MEMORY_WORDS - 1 - below(drawer, 40) : below(drawer, 40)));
    uint32_t head = (uint32_t)drawer->program->bundles.count;
    uint32_t value = make(drawer, OP_LOAD, at, 0, 0);
    uint32_t is_found = with(drawer, 1, OP_EQ, with(drawer, 1, OP_MOD, value, 97), 50);
    uint32_t leave = emit(drawer, SLOT(OP_COND_JUMP, is_found, 0));
    if (below(drawer, 2))
        emit(drawer, SLOT(OP_ADD, total, total, value));
    emit(drawer, SLOT(OP_ADD_IMM, at, at, falls ? -1U : 1));
    emit(drawer,
         SLOT(OP_COND_JUMP, falls ? at : with(drawer, 1, OP_LT, at, DRAWN_MEMORY_WORDS), head));
    land(drawer, leave);
    keep(drawer, 1, at);
}

// For each of up to 63 adjacent words, a loop whose count depends on the word.
static void add_nest(Drawer *drawer, unsigned depth) {
    uint32_t i = DATA + depth - 1;
    uint32_t count = with(drawer, 1, OP_AND, data(drawer, 1), 63),
             start = TABLE_WORDS + below(drawer, 16);
    emit(drawer, SLOT(OP_CONST, i, 0));
    uint32_t head = (uint32_t)drawer->program->bundles.count;
    uint32_t rest = make(drawer, OP_LOAD, with(drawer, 1, OP_ADD, i, start), 0, 0);
    uint32_t total = constant(drawer, 1, draw_number(drawer));
    uint32_t inner = (uint32_t)drawer->program->bundles.count;
    emit(drawer, SLOT(below(drawer, 2) ? OP_XOR : OP_SUB, total, total, rest));
    emit(drawer, SLOT(OP_DIV, rest, rest, constant(drawer, 1, 3 + below(drawer, 200))));
    emit(drawer, SLOT(OP_COND_JUMP, rest, inner));
    emit(drawer, SLOT(OP_STORE, with(drawer, 1, OP_ADD, i, start), total));
    emit(drawer, SLOT(OP_ADD_IMM, i, i, 1));
    emit(drawer, SLOT(OP_COND_JUMP, binary(drawer, 1, OP_LT, i, count), head));
}

static void add_block(Drawer *drawer, unsigned depth, uint32_t steps) {
    static void (*const loops[])(Drawer *, unsigned) = {
        add_loop, add_loop, add_streaming_loop, add_streaming_loop, add_search, add_nest};
    static void (*const adders[])(Drawer *) = {
        add_accesses,        add_accesses,       add_walk,           add_walk,     add_selects,
        add_isomorphic_work, add_crowded_bundle, add_crowded_bundle, add_reduction};
    while (steps--) {
        uint32_t kind = below(drawer, 8), width = below(drawer, 2) ? VLEN : 1;
        if (kind < 2 && drawer->has_jumps && depth < MAX_DEPTH)
            (kind ? add_if : loops[below(drawer, COUNT_OF(loops))])(drawer, depth + 1);
        else if (kind < 5)
            keep(drawer, width, draw_value(drawer, width, below(drawer, 6)));
        else
            adders[below(drawer, COUNT_OF(adders))](drawer);
    }
}

void program_draw(Program *program, Random *random) {
    Drawer drawer = {program, random, TEMPORARIES, random_one_in(random, 2)};
    for (uint32_t word = 0; word < DATA; word += VLEN)
        if (below(&drawer, 6))
            emit(&drawer, SLOT(OP_VLOAD, word, constant(&drawer, 1, word)));
    add_block(&drawer, 0, 1 + below(&drawer, 12));
    for (uint32_t word = 0; word < DATA; word += VLEN)
        if (below(&drawer, 6))
            emit(&drawer, SLOT(OP_VSTORE, constant(&drawer, 1, 2 * DATA + word), word));
}
