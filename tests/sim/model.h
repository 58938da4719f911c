// A plain model of the machine, and random programs for it. It shares no code with the library:
// it knows operations by their names, and hands programs over as JSON.
#ifndef VLIW_TESTS_SIM_MODEL_H
#define VLIW_TESTS_SIM_MODEL_H

#include <stdbool.h>
#include <stdint.h>

enum {
    MODEL_ENGINES = 5,
    MODEL_SCRATCH = 48,
    MODEL_MEMORY = 64,
    MODEL_BUNDLES = 24,
    MODEL_SLOTS = 16,
    MODEL_MAX_CYCLES = 150,
};

typedef struct {
    const char *op;
    int operand_count;
    int64_t operands[4];
} ModelSlot;

typedef struct {
    int engine, count;
    ModelSlot slots[MODEL_SLOTS];
} ModelKey;

typedef struct {
    int count;
    ModelKey keys[MODEL_ENGINES];
} ModelBundle;

typedef struct {
    int limits[MODEL_ENGINES];
    int block_bytes, slot_bytes, offset; // the fetch model, if block_bytes is not zero
    int count;
    ModelBundle bundles[MODEL_BUNDLES];
} ModelProgram;

typedef struct {
    uint32_t memory[MODEL_MEMORY], scratch[MODEL_SCRATCH], trace[MODEL_MAX_CYCLES * MODEL_SLOTS];
    int trace_count, cycles;
    int64_t pc;
    bool faulted, halted, jumped;
} ModelState;

void model_draw_program(ModelProgram *program, uint64_t seed);
void model_draw_memory(ModelState *model, uint64_t seed);
// Release with memory_free().
char *model_json(const ModelProgram *program);
void model_run(const ModelProgram *program, ModelState *state);

#endif
