// Why a bundle cannot run: what can be seen in the program alone, and how any fault is worded.
#ifndef VLIW_ISA_FAULT_H
#define VLIW_ISA_FAULT_H

#include "isa/program.h"

typedef enum {
    FAULT_NONE,
    FAULT_TOO_MANY_SLOTS,
    FAULT_INVALID_SLOT,
    FAULT_SCRATCH_RANGE,
    FAULT_MEMORY_RANGE,
    FAULT_ZERO_DIVISOR,
    FAULT_NEGATIVE_JUMP,
    FAULT_LIMIT, // the run went on for too long; there is no slot
} FaultKind;

enum { NOWHERE = -1 };

typedef struct {
    FaultKind kind;
    uint64_t cycle;
    uint32_t pc;
    int32_t slot;      // index into the program's slots, or NOWHERE
    int32_t lane;      // or NOWHERE
    int32_t scratch;   // the word that held the bad address or the zero, or NOWHERE
    char message[256]; // what is wrong, without the place
} Fault;

// False, with the first fault, if the bundle would fault on this machine whatever the data.
// Debug slots are ignored.
bool bundle_check(const Program *program, uint32_t pc, const Machine *machine, Fault *fault);

// The same verdict with no reason, several times as fast, for going over a whole program.
typedef struct {
    // An operand is good if its masked bits are below its end.
    uint32_t masks[OP_COUNT][MAX_OPERANDS], ends[OP_COUNT][MAX_OPERANDS];
    uint32_t slots[ENGINE_COUNT];
} SlotBounds;
SlotBounds slot_bounds(const Machine *machine);
bool bundle_is_within(const Program *program, const Bundle *bundle, const SlotBounds *bounds);

// Fills in a fault at cycle 0 with no lane or scratch word, and returns false.
bool fault_set(Fault *fault, FaultKind kind, uint32_t pc, int32_t slot, const char *format, ...)
    PRINTF_LIKE(5);

// "cycle 3, pc 4, valu slot 1, lane 2: division by zero", then the slot and its origin on
// lines of their own.
void fault_format(Text *text, const Program *program, const Fault *fault);

// A slot's number among those of its engine in the bundle at `pc`.
uint32_t slot_position(const Program *program, uint32_t pc, uint32_t slot_index);

#endif
