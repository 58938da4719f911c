#include "tests/sim/model.h"

#include <string.h>

#define IS(name) (strcmp(slot->op, name) == 0)

enum { ALU, VALU, LOAD, STORE, FLOW };

// Slots read `now` and write `next`. Any fault is noted in `next`.
typedef struct {
    const ModelState *now;
    ModelState *next;
} Cycle;

static bool inside(Cycle cycle, int64_t address, int64_t size) {
    cycle.next->faulted |= address < 0 || address >= size;
    return address >= 0 && address < size;
}

static uint64_t get(Cycle cycle, int64_t address) {
    return inside(cycle, address, MODEL_SCRATCH) ? cycle.now->scratch[address] : 0;
}

static void set(Cycle cycle, int64_t address, uint64_t value) {
    if (inside(cycle, address, MODEL_SCRATCH))
        cycle.next->scratch[address] = (uint32_t)value;
}

static uint64_t arithmetic(Cycle cycle, const ModelSlot *slot, uint64_t a, uint64_t b) {
    if (IS("+") || IS("-") || IS("*"))
        return IS("+") ? a + b : IS("-") ? a - b : a * b;
    if (IS("^") || IS("&") || IS("|"))
        return IS("^") ? a ^ b : IS("&") ? a & b : a | b;
    if (IS("<<") || IS(">>"))
        return b > 31 ? 0 : IS("<<") ? a << b : a >> b;
    if (IS("<") || IS("=="))
        return IS("<") ? a < b : a == b;
    if (b && (IS("//") || IS("%") || IS("cdiv")))
        return IS("//") ? a / b : IS("%") ? a % b : (a + b - 1) / b;
    cycle.next->faulted = true;
    return 0;
}

static void compute(Cycle cycle, const ModelSlot *slot, int lanes) {
    const int64_t *x = slot->operands;
    for (int i = 0; i < lanes; i++) {
        if (IS("vbroadcast"))
            set(cycle, x[0] + i, get(cycle, x[1]));
        else if (IS("multiply_add"))
            set(cycle, x[0] + i,
                get(cycle, x[1] + i) * get(cycle, x[2] + i) + get(cycle, x[3] + i));
        else
            set(cycle, x[0] + i,
                arithmetic(cycle, slot, get(cycle, x[1] + i), get(cycle, x[2] + i)));
    }
}

static void load(Cycle cycle, const ModelSlot *slot) {
    const int64_t *x = slot->operands;
    if (IS("const")) {
        set(cycle, x[0], (uint64_t)x[1]);
        return;
    }
    int64_t shift = IS("load_offset") ? x[2] : 0, address = (int64_t)get(cycle, x[1] + shift);
    for (int i = 0; i < (IS("vload") ? 8 : 1); i++)
        if (inside(cycle, address + i, MODEL_MEMORY))
            set(cycle, x[0] + shift + i, cycle.now->memory[address + i]);
}

static void store(Cycle cycle, const ModelSlot *slot) {
    int64_t address = (int64_t)get(cycle, slot->operands[0]);
    for (int i = 0; i < (IS("vstore") ? 8 : 1); i++)
        if (inside(cycle, address + i, MODEL_MEMORY))
            cycle.next->memory[address + i] = (uint32_t)get(cycle, slot->operands[1] + i);
}

static void jump(Cycle cycle, int64_t target) {
    cycle.next->faulted |= target < 0;
    cycle.next->jumped = true;
    cycle.next->pc = target;
}

static void flow(Cycle cycle, const ModelSlot *slot) {
    const int64_t *x = slot->operands;
    for (int i = 0; i < (IS("vselect") ? 8 : IS("select")); i++) {
        uint64_t chosen = get(cycle, x[2] + i), other = get(cycle, x[3] + i);
        set(cycle, x[0] + i, get(cycle, x[1] + i) ? chosen : other);
    }
    if (IS("add_imm"))
        set(cycle, x[0], get(cycle, x[1]) + (uint64_t)x[2]);
    else if (IS("coreid"))
        set(cycle, x[0], 0);
    else if (IS("trace_write"))
        cycle.next->trace[cycle.next->trace_count++] = (uint32_t)get(cycle, x[0]);
    else if (IS("halt"))
        cycle.next->halted = true;
    else if (IS("jump"))
        jump(cycle, x[0]);
    else if (IS("jump_indirect"))
        jump(cycle, (int64_t)get(cycle, x[0]));
    else if (IS("cond_jump") && get(cycle, x[0]))
        jump(cycle, x[1]);
    else if (IS("cond_jump_rel") && get(cycle, x[0]))
        jump(cycle, cycle.now->pc + 1 + x[1]);
}

static void run_bundle(const ModelProgram *program, const ModelBundle *bundle, Cycle cycle) {
    for (const ModelKey *key = bundle->keys; key < bundle->keys + bundle->count; key++) {
        cycle.next->faulted |= key->count > program->limits[key->engine];
        for (const ModelSlot *slot = key->slots; slot < key->slots + key->count; slot++) {
            if (key->engine == ALU || key->engine == VALU)
                compute(cycle, slot, key->engine == ALU ? 1 : 8);
            else
                (key->engine == LOAD ? load : key->engine == STORE ? store : flow)(cycle, slot);
        }
    }
}

static int bytes_before(const ModelProgram *program, int64_t pc) {
    int bytes = program->offset;
    for (int i = 0; i < pc; i++)
        for (int key = 0; key < program->bundles[i].count; key++)
            bytes += program->bundles[i].keys[key].count * program->slot_bytes;
    return bytes;
}

static int count_blocks(const ModelProgram *program, int64_t first_pc, int64_t last_pc) {
    int start = bytes_before(program, first_pc), end = bytes_before(program, last_pc + 1);
    int blocks = 0;
    for (int byte = start; program->block_bytes && byte < end; byte++)
        blocks += byte == start || byte % program->block_bytes == 0;
    return blocks;
}

void model_run(const ModelProgram *program, ModelState *state) {
    int64_t region_pc = 0;
    int region_cycle = 0;
    while (!state->halted && state->pc < program->count) {
        const ModelBundle *bundle = &program->bundles[state->pc];
        ModelState next = *state;
        next.pc++;
        next.jumped = false;
        next.faulted = bundle->count && state->cycles >= MODEL_MAX_CYCLES;
        next.cycles += bundle->count > 0;
        if (!next.faulted)
            run_bundle(program, bundle, (Cycle){state, &next});
        if (next.faulted) {
            state->faulted = true;
            return;
        }
        if (next.jumped || next.halted || next.pc == program->count) {
            int fetched = region_cycle + count_blocks(program, region_pc, state->pc);
            region_cycle = next.cycles = fetched > next.cycles ? fetched : next.cycles;
            region_pc = next.pc;
        }
        *state = next;
    }
}
