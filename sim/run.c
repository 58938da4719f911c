#include "sim/run.h"

#include <string.h>

// The fast loop buffers some writes above the top of scratch.
enum { WRITE_BUFFER_WORDS = ENGINE_COUNT * MAX_ENGINE_SLOTS * VLEN };

void run_init(Run *run, const Machine *machine, uint32_t memory_words, uint64_t max_cycles) {
    *run = (Run){
        .memory = NEW(uint32_t, memory_words),
        .scratch = NEW(uint32_t, machine->scratch_words + WRITE_BUFFER_WORDS),
        .memory_words = memory_words,
        .scratch_words = machine->scratch_words,
        .max_cycles = max_cycles ? max_cycles : DEFAULT_MAX_CYCLES,
    };
}

void run_start(Run *run, const uint32_t *memory) {
    if (run->memory_words)
        memcpy(run->memory, memory, run->memory_words * sizeof *memory);
    memset(run->scratch, 0, run->scratch_words * sizeof *run->scratch);
    run->trace.count = 0;
    run->cycles = run->stalls = run->free_bundles = run->pc = 0;
    run->halted = false;
    run->fault.kind = FAULT_NONE;
}

void run_free(Run *run) {
    memory_free(run->memory);
    memory_free(run->scratch);
    ARRAY_FREE(run->trace);
    *run = (Run){0};
}
