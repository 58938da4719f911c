// What varies between machines: slots per engine, scratch, and the optional fetch model.
#ifndef VLIW_ISA_MACHINE_H
#define VLIW_ISA_MACHINE_H

#include "isa/ops.h"
#include "support/yaml.h"

enum { MAX_ENGINE_SLOTS = 64, MAX_SCRATCH_WORDS = 1 << 24, MAX_MEMORY_WORDS = 1 << 24 };

// Code is laid out in order from `offset`, `slot_bytes` for each slot that is not a debug slot, and
// the front end delivers one aligned block a cycle. Off when `block_bytes` is zero.
typedef struct {
    uint32_t block_bytes, slot_bytes, offset;
} Fetch;

typedef struct {
    uint32_t slots[ENGINE_COUNT];
    uint32_t scratch_words;
    Fetch fetch;
} Machine;

// The take-home's machine.
Machine machine_default(void);
bool machine_is_default(const Machine *machine);

// Of arithmetic in a cycle, on alu and valu together.
static inline uint32_t machine_lanes(const Machine *machine) {
    return machine->slots[ENGINE_ALU] + VLEN * machine->slots[ENGINE_VALU];
}

// Keys that are left out keep the default machine's values.
bool machine_from_yaml(Machine *machine, const YamlNode *node, Error *error);
bool machine_read(Machine *machine, const char *path, Error *error);

// The blocks touched by the code bytes from `start` up to, but not including, `end`.
uint64_t fetch_blocks(const Fetch *fetch, uint64_t start, uint64_t end);

#endif
