// One loop, compiled for two widths: a single run, and a lockstep of runs in lockstep whose scratch
// words are interleaved, so that even an alu slot is one vector instruction of the host.
//
// The loop does nothing for a cycle. Cycles are added up a region at a time, at each taken jump,
// and anything unusual is left to the stepper, which alone words faults.
#include "sim/sim.h"

#include "sim/decode.h"
#include "sim/step.h"
#include "support/guard.h"
#include "support/simd.h"

#include <string.h>

struct Sim {
    const Program *program;
    Machine machine;
    Code code;
    CodeLayout layout;
};

Sim *sim_new(const Program *program, const Machine *machine) {
    Sim *sim = NEW(Sim, 1);
    *sim = (Sim){program, *machine, code_decode(program, machine),
                 code_layout(program, &machine->fetch)};
    return sim;
}

void sim_free(Sim *sim) {
    if (!sim)
        return;
    code_free(&sim->code);
    memory_free(sim->layout.offsets);
    memory_free(sim);
}

// Word `address` of run r is at scratch[address * width + r], and memory[r * words + address].
typedef struct {
    size_t width;
    uint32_t *scratch, *memory;
    uint32_t memory_words;
} State;

enum { MAX_WORDS = VLEN * LOCKSTEP_RUNS };

ALWAYS_INLINE uint32_t *operand(State state, const Instruction *instruction, unsigned index) {
    return state.scratch + instruction->operands[index] * state.width;
}

// One word of a source operand, whatever its role.
ALWAYS_INLINE uint32_t input(State state, const Instruction *instruction, unsigned index, Role role,
                             size_t word) {
    if (!role_reads(role))
        return instruction->operands[index];
    return operand(state, instruction, index)[role == ROLE_READ ? word % state.width : word];
}

ALWAYS_INLINE bool any_zero(const uint32_t *words, size_t count) {
    uint32_t zeros = 0;
    for (size_t i = 0; i < count; i++)
        zeros += !words[i];
    return zeros;
}

// The result is gathered before any of it is written, since vectors may overlap.
ALWAYS_INLINE bool compute(State state, const Instruction *instruction, Op op, Role destination,
                           Role a, Role b, Role c) {
    uint32_t result[MAX_WORDS];
    size_t count = role_words(destination) * state.width;
    if (op_divides(op) && any_zero(operand(state, instruction, 2), count))
        return false;
    for (size_t i = 0; i < count; i++)
        result[i] =
            op_evaluate(op, input(state, instruction, 1, a, i), input(state, instruction, 2, b, i),
                        input(state, instruction, 3, c, i));
    memcpy(operand(state, instruction, 0), result, count * sizeof *result);
    return true;
}

ALWAYS_INLINE bool all_in_memory(State state, const uint32_t *addresses, size_t length) {
    uint32_t highest = 0;
    for (size_t run = 0; run < state.width; run++)
        highest = MAX(highest, addresses[run]);
    return (uint64_t)highest + length <= state.memory_words;
}

ALWAYS_INLINE bool load(State state, const Instruction *instruction, size_t length) {
    const uint32_t *addresses = operand(state, instruction, 1);
    if (!all_in_memory(state, addresses, length))
        return false;
    uint32_t *destination = operand(state, instruction, 0);
    for (size_t run = 0; run < state.width; run++) {
        uint32_t words[VLEN];
        memcpy(words, state.memory + run * state.memory_words + addresses[run],
               length * sizeof *words);
        for (size_t i = 0; i < length; i++)
            destination[i * state.width + run] = words[i];
    }
    return true;
}

ALWAYS_INLINE bool store(State state, const Instruction *instruction, size_t length) {
    const uint32_t *addresses = operand(state, instruction, 0);
    const uint32_t *source = operand(state, instruction, 1);
    if (!all_in_memory(state, addresses, length))
        return false;
    for (size_t run = 0; run < state.width; run++) {
        uint32_t words[VLEN];
        for (size_t i = 0; i < length; i++)
            words[i] = source[i * state.width + run];
        memcpy(state.memory + run * state.memory_words + addresses[run], words,
               length * sizeof *words);
    }
    return true;
}

ALWAYS_INLINE bool copy(State state, const Instruction *instruction, size_t length) {
    memcpy(operand(state, instruction, 0), operand(state, instruction, 1),
           length * state.width * sizeof(uint32_t));
    return true;
}

// Slots of one operation come in runs, and a run needs only one trip through the switch.
#define CASE(code, execute)                                                                        \
    case code:                                                                                     \
        do {                                                                                       \
            if (!(execute))                                                                        \
                return next;                                                                       \
        } while ((++next)->op == (code));                                                          \
        break;
#define PURE_CASE(name, mnemonic, engine, destination, a, b, c)                                    \
    CASE(OP_##name,                                                                                \
         compute(state, next, OP_##name, ROLE_##destination, ROLE_##a, ROLE_##b, ROLE_##c))
#define BINARY_CASES(name, mnemonic, result)                                                       \
    PURE_CASE(name, mnemonic, ALU, WRITE, READ, READ, NONE)                                        \
    PURE_CASE(V##name, mnemonic, VALU, VWRITE, VREAD, VREAD, NONE)

// Executes instructions for as long as they only move data, and returns the first that does
// something else or would fault.
ALWAYS_INLINE const Instruction *move_data(State state, const Instruction *next) {
    for (;;) {
        switch (next->op) {
            BINARY_OPS(BINARY_CASES)
            PURE_OPS(PURE_CASE)
            CASE(OP_LOAD, load(state, next, 1))
            CASE(OP_VLOAD, load(state, next, VLEN))
            CASE(OP_STORE, store(state, next, 1))
            CASE(OP_VSTORE, store(state, next, VLEN))
            CASE(DO_COPY, copy(state, next, 1))
            CASE(DO_VCOPY, copy(state, next, VLEN))
        default:
            return next;
        }
    }
}

VECTORIZED static const Instruction *move_one(const Run *run, const Instruction *next) {
    return move_data((State){1, run->scratch, run->memory, run->memory_words}, next);
}

VECTORIZED static const Instruction *move_lockstep(const Run *run, const Instruction *next) {
    return move_data((State){LOCKSTEP_RUNS, run->scratch, run->memory, run->memory_words}, next);
}

// Adds the cycles from the run's pc up to `end_pc`, and returns how many they are.
static uint32_t advance(const Sim *sim, Run *run, uint32_t end_pc) {
    uint32_t cycles = sim->code.entries[end_pc].cycle - sim->code.entries[run->pc].cycle;
    run->cycles += cycles;
    run->free_bundles += end_pc - run->pc - cycles;
    run->pc = end_pc;
    return cycles;
}

static void end_region(const Sim *sim, Run *run, uint32_t end_pc) {
    uint32_t first_pc = run->pc;
    uint64_t stalls = region_stalls(&sim->layout, first_pc, end_pc, advance(sim, run, end_pc));
    run->cycles += stalls;
    run->stalls += stalls;
}

// What the bundle that is executing has asked for so far.
typedef struct {
    bool jumps, halts, pauses;
    uint32_t target;
} Control;

// Notes a jump, a halt, a pause or a trace word. False if it is none of these, would fault, or is
// not the same for all runs.
static bool steer(Run *run, size_t width, const Instruction *instruction, Control *control) {
    Op op = instruction->op;
    if (op == OP_HALT)
        return control->halts = true;
    if (op == OP_PAUSE)
        return control->pauses = true;
    if (!op_jumps(op) && op != OP_TRACE_WRITE)
        return false;
    const uint32_t *words = run->scratch + (op == OP_JUMP ? 0 : instruction->operands[0] * width);
    if (op == OP_TRACE_WRITE) {
        if (width > 1 || run->trace.count >= MAX_TRACE_WORDS)
            return false;
        ARRAY_PUSH(run->trace, *words);
        return true;
    }
    for (size_t i = 1; op != OP_JUMP && i < width; i++)
        if (op == OP_COND_JUMP ? !words[i] != !*words : words[i] != *words)
            return false;
    if (op == OP_COND_JUMP && !*words)
        return true;
    control->jumps = true;
    control->target = op == OP_JUMP_INDIRECT ? *words : instruction->operands[op == OP_COND_JUMP];
    return op == OP_JUMP_INDIRECT || (int32_t)control->target >= 0;
}

// Runs the region at the run's pc, and moves on to the next. Returns the instruction at which it
// gave up, if it did. A pause ends the region only if there is a `paused` to set.
static const Instruction *run_region(const Sim *sim, Run *run, size_t width, bool *paused) {
    const Instruction *next = sim->code.instructions.items + sim->code.entries[run->pc].instruction;
    for (Control control = {0};; next++) {
        next = width == 1 ? move_one(run, next) : move_lockstep(run, next);
        if (next->op == DO_FINISH) {
            end_region(sim, run, (uint32_t)sim->program->bundles.count);
            return NULL;
        }
        if (next->op != DO_TRANSFER && !steer(run, width, next, &control))
            return next;
        if (next->op == DO_TRANSFER &&
            (control.jumps || control.halts || (control.pauses && paused))) {
            if (paused)
                *paused = control.pauses;
            end_region(sim, run, next->operands[0] + 1);
            run->pc = control.jumps ? control.target : run->pc;
            run->halted = control.halts;
            return NULL;
        }
    }
}

// Whether the run would keep within its limits even if it went straight on to the last bundle.
static bool is_far_from_limits(const Sim *sim, const Run *run) {
    size_t end = sim->program->bundles.count;
    uint32_t cycles = sim->code.entries[end].cycle - sim->code.entries[run->pc].cycle;
    return run->cycles + cycles <= run->max_cycles &&
           run->free_bundles + (end - run->pc - cycles) <= run_max_free_bundles(run);
}

static const Instruction *run_regions(const Sim *sim, Run *run, size_t width) {
    const Instruction *stuck = NULL;
    for (unsigned count = 1;
         !stuck && !run_has_ended(run, sim->program) && is_far_from_limits(sim, run); count++) {
        stuck = run_region(sim, run, width, NULL);
        if (count % POLL_INTERVAL == 0)
            guard_poll();
    }
    return stuck;
}

// The pc of the bundle that holds an instruction, which is no earlier than `pc`.
static uint32_t find_pc(const Code *code, uint32_t pc, const Instruction *instruction) {
    while (code->instructions.items + code->entries[pc + 1].instruction <= instruction)
        pc++;
    return pc;
}

bool sim_run(const Sim *sim, Run *run) {
    const Instruction *stuck = run_regions(sim, run, 1);
    if (stuck)
        advance(sim, run, find_pc(&sim->code, run->pc, stuck));
    if (stuck && stuck->op != DO_REFUSE) {
        slot_diagnose(sim->program, stuck->operands[OPERAND_SLOT], run);
    } else if (!run_has_ended(run, sim->program)) {
        Stepper stepper = stepper_start(sim->program, &sim->machine, run);
        while (stepper_next(&stepper))
            continue;
        stepper_free(&stepper);
    }
    return !run->fault.kind;
}

SimStop sim_advance(const Sim *sim, Run *run, bool heeds_pauses, uint64_t bundles) {
    uint64_t enough = run->cycles + run->free_bundles + bundles;
    bool paused = false;
    while (!paused && !run_has_ended(run, sim->program)) {
        if (run->cycles + run->free_bundles >= enough)
            return SIM_BUSY;
        if (run_region(sim, run, 1, heeds_pauses ? &paused : NULL))
            return SIM_STUCK;
    }
    return paused ? SIM_PAUSED : SIM_ENDED;
}

enum { CACHE_LINE = 64, MAX_LOCKSTEP_WORDS = 1 << 17 };

static size_t lockstep_scratch_bytes(const Sim *sim) {
    size_t words = sim->machine.scratch_words + sim->code.buffer_words;
    return words * LOCKSTEP_RUNS * sizeof(uint32_t);
}

bool lockstep_pays(const Sim *sim, uint32_t memory_words) {
    return memory_words + sim->machine.scratch_words <= MAX_LOCKSTEP_WORDS;
}

bool lockstep_init(Lockstep *lockstep, const Sim *sim, uint32_t memory_words, uint64_t max_cycles) {
    *lockstep = (Lockstep){0};
    if (!lockstep_pays(sim, memory_words))
        return false;
    char *block = memory_resize(NULL, lockstep_scratch_bytes(sim) + CACHE_LINE, 1);
    *lockstep = (Lockstep){.sim = sim,
                           .memory = NEW(uint32_t, (size_t)memory_words * LOCKSTEP_RUNS),
                           .memory_words = memory_words,
                           .scratch = (void *)(block + -(uintptr_t)block % CACHE_LINE),
                           .scratch_block = block,
                           .max_cycles = max_cycles ? max_cycles : DEFAULT_MAX_CYCLES};
    return true;
}

bool lockstep_run(Lockstep *lockstep) {
    const Sim *sim = lockstep->sim;
    Run run = {.memory = lockstep->memory,
               .scratch = memset(lockstep->scratch, 0, lockstep_scratch_bytes(sim)),
               .memory_words = lockstep->memory_words,
               .max_cycles = lockstep->max_cycles};
    run_regions(sim, &run, LOCKSTEP_RUNS);
    lockstep->cycles = run.cycles;
    lockstep->stalls = run.stalls;
    return run_has_ended(&run, sim->program);
}

void lockstep_free(Lockstep *lockstep) {
    memory_free(lockstep->memory);
    memory_free(lockstep->scratch_block);
}
