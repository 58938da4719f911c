#include "tests/codegen/backend/random_ir.h"

#include "sim/sim.h"
#include "tests/suite.h"

enum { POOL_SIZE = 6, WIDE_BLOCK = 14, REACH = 16 };

typedef struct {
    Ir *ir;
    Random *random;
    Word blocks[POOL_SIZE]; // the ones that operands come from; no word of them holds junk
} IrDrawer;

static Word draw_window(IrDrawer *drawer, uint32_t width) {
    Word first = drawer->blocks[random_below(drawer->random, POOL_SIZE)];
    return first + random_below(drawer->random, ir_block_of(drawer->ir, first)->width - width + 1);
}

// A window of an old block, or of a new one whose other words stay zero.
static Word draw_destination(IrDrawer *drawer, uint32_t width) {
    if (random_one_in(drawer->random, 3))
        return draw_window(drawer, width);
    uint32_t block_width = random_one_in(drawer->random, 8) ? WIDE_BLOCK : VLEN;
    Word first = ir_block(drawer->ir, block_width);
    drawer->blocks[random_below(drawer->random, POOL_SIZE)] = first;
    return first + random_below(drawer->random, block_width - width + 1);
}

static Word constant(IrDrawer *drawer, uint32_t value) {
    return ir_value(drawer->ir, OP_CONST, value, 0, 0);
}

static Word draw_address(IrDrawer *drawer, uint32_t width, MemoryRange *range) {
    uint32_t base = random_below(drawer->random, RANDOM_MEMORY_WORDS - REACH - VLEN);
    Word address = constant(drawer, base);
    *range = (MemoryRange){base, base + width};
    if (random_one_in(drawer->random, 2))
        return address;
    Word mask = constant(drawer, REACH - 1);
    Word offset = ir_value(drawer->ir, OP_AND, draw_window(drawer, 1), mask, 0);
    range->end += REACH - 1;
    return ir_value(drawer->ir, OP_ADD, address, offset, 0);
}

static void add_access(IrDrawer *drawer, Op op) {
    uint32_t width = op == OP_VLOAD || op == OP_VSTORE ? VLEN : 1;
    MemoryRange range;
    Word address = draw_address(drawer, width, &range);
    if (op_reads_memory(op))
        ir_add(drawer->ir, op, draw_destination(drawer, width), address, 0, 0)->memory = range;
    else
        ir_add(drawer->ir, op, address, draw_window(drawer, width), 0, 0)->memory = range;
}

static void add_pure(IrDrawer *drawer, Op op) {
    const OpInfo *info = &op_table[op];
    uint32_t operands[MAX_OPERANDS] = {0};
    for (unsigned i = 1; i < info->operand_count; i++) {
        uint32_t width = role_words(info->roles[i]);
        operands[i] = width ? draw_window(drawer, width) : random_word(drawer->random);
    }
    uint32_t width = role_words(info->roles[0]);
    if (op_divides(op)) {
        Word one = ir_value(drawer->ir, OP_VBROADCAST, constant(drawer, 1), 0, 0);
        operands[2] = ir_value(drawer->ir, width == 1 ? OP_OR : OP_VOR, operands[2], one, 0);
    }
    if (width == 1 || !random_one_in(drawer->random, 4)) {
        operands[0] = draw_destination(drawer, width);
        ir_add(drawer->ir, op, operands[0], operands[1], operands[2], operands[3]);
        return;
    }
    Word partial = ir_value(drawer->ir, op, operands[1], operands[2], operands[3]);
    LaneMask lanes = ARRAY_LAST(drawer->ir->ops).lanes =
        1 + random_below(drawer->random, ALL_LANES);
    EACH_LANE (lane, lanes) {
        Word sum = draw_window(drawer, 1);
        ir_add(drawer->ir, OP_ADD, sum, sum, partial + lane, 0);
    }
}

void random_ir(Ir *ir, Random *random, unsigned steps) {
    static const Op accesses[] = {OP_LOAD, OP_VLOAD, OP_VLOAD, OP_STORE, OP_VSTORE};
    static const Op others[] = {OP_MULTIPLY_ADD, OP_VBROADCAST, OP_CONST,
                                OP_SELECT,       OP_VSELECT,    OP_ADD_IMM};
    IrDrawer drawer = {ir, random, {0}};
    for (unsigned i = 0; i < POOL_SIZE; i++)
        drawer.blocks[i] = ir_value(ir, OP_VLOAD, constant(&drawer, i * VLEN), 0, 0);
    for (unsigned step = 0; step < steps; step++) {
        ir->hint = (int32_t)(step + random_below(random, 4));
        uint32_t kind = random_below(random, 4);
        if (kind == 0)
            add_access(&drawer, accesses[random_below(random, COUNT_OF(accesses))]);
        else if (kind == 1)
            add_pure(&drawer, others[random_below(random, COUNT_OF(others))]);
        else
            add_pure(&drawer, (Op)random_below(random, 2 * OP_VADD));
    }
    for (unsigned i = 0; i < POOL_SIZE / 2; i++)
        ir_add(ir, OP_VSTORE, constant(&drawer, i * VLEN), drawer.blocks[i], 0, 0);
}

Machine random_machine(Random *random) {
    Machine machine = machine_default();
    for (unsigned engine = 0; engine < ENGINE_COUNT; engine++)
        machine.slots[engine] = 1 + random_below(random, 2 * machine.slots[engine]);
    return machine;
}

void random_memory(uint32_t memory[RANDOM_MEMORY_WORDS], Random *random) {
    for (unsigned i = 0; i < RANDOM_MEMORY_WORDS; i++)
        memory[i] = random_word(random) >> (random_one_in(random, 3) ? 28 : 0);
}

static uint32_t operand_value(const IrOp *op, unsigned i, unsigned lane, const uint32_t *words) {
    Role role = op_table[op->op].roles[i];
    if (!role_reads(role))
        return op->operands[i];
    return words[op->operands[i] + (role == ROLE_VREAD ? lane : 0)];
}

void ir_evaluate(const Ir *ir, uint32_t *memory) {
    uint32_t *words = NEW(uint32_t, ir->block_of.count);
    ARRAY_EACH (const IrOp, op, ir->ops) {
        uint32_t results[VLEN];
        memset(results, 0xA5, sizeof results); // junk, for dead lanes
        EACH_LANE (lane, op->lanes) {
            uint32_t a = operand_value(op, 1, lane, words);
            if (op_writes_memory(op->op))
                memory[words[op->operands[0]] + lane] = a;
            else if (op_reads_memory(op->op))
                results[lane] = memory[a + lane];
            else
                results[lane] = op_evaluate(op->op, a, operand_value(op, 2, lane, words),
                                            operand_value(op, 3, lane, words));
        }
        for (unsigned i = 0; i < ir_write_width(op); i++)
            words[op->operands[0] + i] = results[i];
    }
    memory_free(words);
}

void simulate(const Program *program, const Machine *machine, uint32_t *memory, uint32_t words) {
    Run run;
    run_init(&run, machine, words, 0);
    run_start(&run, memory);
    Sim *sim = sim_new(program, machine);
    sim_run(sim, &run);
    ck_assert_int_eq(run.fault.kind, FAULT_NONE);
    memcpy(memory, run.memory, words * sizeof *memory);
    sim_free(sim);
    run_free(&run);
}
