// A small change to a program, which may undo a mistake, and what came of trying it.
#ifndef VLIW_JUDGE_DIAGNOSIS_REPAIR_H
#define VLIW_JUDGE_DIAGNOSIS_REPAIR_H

#include "sim/analysis/recording.h"

// Where two do equally well, the earlier kind is believed: it has fewer ways to help by chance.
typedef enum {
    REPAIR_ORDER,       // the event reads `wanted`, which its word held at another time
    REPAIR_SWAP,        // operands `index` and `number` change places
    REPAIR_DESTINATION, // the slot writes to address `number`
    REPAIR_CONSTANT,    // operand `index`, an immediate or a constant in scratch, is `number`
    REPAIR_OPERATION,   // the operation is `number`
    REPAIR_OPERAND,     // operand `index` is address `number`
    REPAIR_MISSING,     // not tried: no slot like this one wrote `read`, the lane beside its own
    REPAIR_NONE,
} RepairKind;

// Which slots get the same change. One line of a builder makes many.
typedef enum {
    SCOPE_SLOT,
    SCOPE_ALIKE, // those with its operation, its line and its constant operands
    SCOPE_LINE,  // those with its operation and its line
} Scope;

typedef struct {
    RepairKind kind;
    Scope scope;
    uint32_t slot, pc;
    EventId event; // or NO_EVENT for the slot that faulted
    uint32_t index, number;
    ValueId read, wanted; // what the operand was, or NO_VALUE; and for an order, should have been
    bool must_mend;       // to count, since any way past a fault takes walkers further
    uint8_t constants;    // bit i: operand i owes nothing to the input
} Repair;

typedef enum {
    HELPS_NOT,
    HELPS_SOME,       // of the walkers that it touches where they went wrong
    HELPS_ALL,        // of those, and harms no other; the program has further mistakes
    MENDS_THIS_INPUT, // the whole run is right
    MENDS_ALL_INPUTS, // that were tried
} Help;

typedef struct {
    Help help;
    uint32_t slots;        // that were changed
    uint32_t walkers;      // that get further
    uint32_t walker, step; // the one under study, and how far it then gets
    uint32_t words;        // of memory that come right
} Benefit;

// Whether another slot is within the repair's scope.
bool repair_covers(const Repair *repair, const Program *program, uint32_t slot);

// "it multiplies by 4096 (k); 4097 in all 512 slots like it makes the kernel right"
void repair_format(Text *text, const Recording *recording, const Repair *repair, Benefit benefit);
// The other slot of a missed dependency, or NO_EVENT.
EventId repair_partner(const Recording *recording, const Repair *repair);

// A scratch word by its name, or a word of memory.
void value_format_place(Text *text, const Recording *recording, ValueId value);

#endif
