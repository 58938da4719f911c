// A small change to a program, which may undo a mistake, and what came of trying it.
#ifndef VLIW_JUDGE_DIAGNOSIS_REPAIR_H
#define VLIW_JUDGE_DIAGNOSIS_REPAIR_H

#include "judge/diagnosis/history.h"

typedef enum {
    REPAIR_ORDER,       // the event reads `wanted`, which its word held at another time
    REPAIR_SWAP,        // operands `index` and `number` change places
    REPAIR_DESTINATION, // the slot writes to address `number`
    REPAIR_CONSTANT,    // operand `index`, an immediate or a constant in scratch, is `number`
    REPAIR_OPERATION,   // the operation is `number`
    REPAIR_OPERAND,     // operand `index` is address `number`
    REPAIR_REMOVAL,     // the slot is left out
    REPAIR_RESULT,      // a slot is missing after it, with operation `index` and constant `number`
} RepairKind;

// One line of a builder makes many slots. A scope says what the others on the line must share with
// the repair's own slot, to get the same change.
typedef enum {
    SAME_OPERATION = 1,
    SAME_CALLER = 2,
    SAME_CONSTANTS = 4, // the operands in `constants`
    SAME_SOURCES = 8,   // the operations that make the other operands
    SAME_STEP = 16,     // of the walk
    SAME_SLOT = 32,
    EITHER_WIDTH = 64, // and those that the same call spells for the other of alu and valu
} ScopeBit;
typedef uint8_t Scope;

// How an address or a constant changes in the other slots.
typedef enum {
    RULE_SAME,    // to the same
    RULE_SHIFT,   // by the same amount
    RULE_SCALE,   // its distance from the first slot's grows by one factor: VLEN for an address
    RULE_LANE,    // by the lane: the slot's number among those that have this address, up to VLEN
    RULE_NO_LANE, // back by the lane, where one word is meant for all
    RULE_FOLLOW,  // to the same distance from an operand of the nearest slot like `fellow`
    RULE_PAIR,    // likewise, where those slots and these go together in their order
    RULE_CYCLE,   // through the addresses that those slots have, again and again
    RULE_COUNT,
} Rule;

#define NO_SLOT UINT32_MAX

typedef struct {
    RepairKind kind;
    Scope scope;
    Rule rule;
    EventId event;
    uint32_t slot;
    uint32_t index, number;
    ValueId read, wanted; // what the operand was, and what it should have been; or NO_VALUE
    uint32_t fellow, fellow_index; // a slot that has the new address too, or NO_SLOT
    uint8_t constants;             // bit i: operand i is a constant, or was broadcast
} Repair;

typedef ARRAY(Repair) Repairs;

// How far off a number most often is.
static const int32_t common_slips[] = {1, -1, VLEN, -VLEN};

typedef enum {
    HELPS_NOT,
    HELPS_SOME,       // of the walkers that it touches where they went wrong
    HELPS_ALL,        // of those, and harms no other; the program has further mistakes
    MENDS_THIS_INPUT, // the whole run is right
    MENDS_ALL_INPUTS, // that were tried
} Help;

typedef struct {
    Help help;
    bool helps_peers;      // as HELPS_ALL does, whatever it harms
    bool is_wide;          // it helps most of the walkers that stopped where the lead's did
    uint32_t slots;        // that were changed
    uint32_t walkers;      // that get further
    uint32_t walker, step; // the one under study, and how far it then gets
    uint32_t words;        // of memory that come right
    uint64_t gain;         // those words, and the steps that all the walkers gain
} Benefit;

// Among thousands of changes, some suit a walker or two by chance.
enum { MAX_HELPED_BY_CHANCE = 2 };

static inline bool repair_has_large_constant(const Repair *repair) {
    return repair->kind == REPAIR_CONSTANT && word_is_large(repair->number) &&
           word_is_large(-repair->number);
}

static inline bool repair_is_of_address(const Repair *repair) {
    return repair->kind == REPAIR_OPERAND || repair->kind == REPAIR_DESTINATION;
}

// For operand `index` of the slot that made a value, and for that slot alone.
Repair repair_of(const History *history, ValueId value, RepairKind kind, uint32_t index,
                 uint32_t number);
// The same for a slot that writes nothing.
Repair repair_of_event(const History *history, EventId event, RepairKind kind, uint32_t index,
                       uint32_t number);
// A REPAIR_OPERAND, told what it would read.
Repair repair_wanting(const History *history, Repair repair, ValueId wanted);
// The same operation on one word for a vector, or on a vector for one word; or the one given.
Op op_other_width(Op op);
// The other slot of a missed dependency.
EventId repair_partner(const History *history, const Repair *repair);
bool repair_is_same_cycle(const History *history, const Repair *repair); // as its partner
// Whether an order is of a word that is written over too soon, by a slot that the builder itself
// put there. The scheduler then had no say in it, and the writer is the one to look at.
bool repair_is_overwrite(const History *history, const Repair *repair);

// "it multiplies by 4096 (k); 4097, in all 512 slots like it, makes the kernel right"
void repair_format(Text *text, const History *history, const Repair *repair, Benefit benefit);
// "it reads x too early, before pc 9, valu slot 0 writes it"
void repair_format_order(Text *text, const History *history, const Repair *repair);
// "makes the kernel right on the inputs tried"
void benefit_format(Text *text, Benefit benefit);

#endif
