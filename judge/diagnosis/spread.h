// Spreads a repair of one slot over the others that the same line made.
#ifndef VLIW_JUDGE_DIAGNOSIS_SPREAD_H
#define VLIW_JUDGE_DIAGNOSIS_SPREAD_H

#include "judge/diagnosis/repair.h"
#include "judge/diagnosis/rerun.h"

typedef ARRAY(uint32_t) SlotList;

// What a scope may ask of a slot that ran.
typedef struct {
    uint32_t slot, line, caller, serial;
    uint32_t sources; // a hash of the operations that made its operands
    uint32_t step;    // of the walk, plus one; 0 for none
} SlotTraits;

typedef struct {
    const History *history;
    ARRAY(SlotTraits)
    by_line;        // each line's in the order in which they were made; listed when needed
    uint8_t *lanes; // by scratch word, while lanes are counted
    SlotList own, others;
    uint64_t work; // in slots that were looked at
} Spreader;

Spreader spreader_make(const History *history);
void spreader_free(Spreader *self);

void spreader_list_lines(Spreader *self);
// The slots in the repair's scope, in the order in which they were made. Good until the next call.
const SlotList *spreader_slots(Spreader *self, const Repair *repair);
// Likewise, the slots like the one that an event ran.
const SlotList *spreader_others(Spreader *self, EventId event);
// What the first slot in scope has for the constant of a REPAIR_CONSTANT.
uint32_t spreader_first_constant(Spreader *self, const Repair *repair);
// False if the rule does not fit the repair, changes nothing, or leads outside scratch. A repair
// that leaves its own slot as it is moves to the first slot that it changes.
bool spreader_patch(Spreader *self, Repair *repair, Patch *patch);

#endif
