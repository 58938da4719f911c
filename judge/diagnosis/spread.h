// Spreads a repair of one slot over the others that the same line made.
#ifndef VLIW_JUDGE_DIAGNOSIS_SPREAD_H
#define VLIW_JUDGE_DIAGNOSIS_SPREAD_H

#include "judge/diagnosis/repair.h"
#include "judge/diagnosis/rerun.h"

typedef ARRAY(uint32_t) SlotList;

// Its position, or the count if it is not there.
static inline size_t slot_list_find(const SlotList *list, uint32_t slot) {
    size_t at = 0;
    while (at < list->count && list->items[at] != slot)
        at++;
    return at;
}

// What a scope may ask of a slot that ran.
typedef struct {
    uint32_t slot, line, caller, serial;
    uint32_t sources; // a hash of the operations that made its operands
    uint32_t step;    // of the walk, with its distance from that; 0 for none
} SlotTraits;

// Slots that first run after a cycle need not be patched for a run that ends there.
typedef struct {
    uint64_t cycle;
    const uint32_t *positions; // by slot: its cycle, if not the recorded one; or null
} Horizon;
#define NO_HORIZON ((Horizon){UINT64_MAX, NULL})

// The slots in a repair's scope. Repairs come in runs that share theirs, so the last is kept.
typedef struct {
    SlotList slots; // in the order in which they were made
    uint32_t slot;
    Scope scope;
    uint8_t constants;
    Horizon horizon; // or all zeros
    size_t needed;   // of the slots, from the first, for that horizon
} Selection;

typedef struct {
    const History *history;
    ARRAY(SlotTraits) by_line; // each line's as they were made; listed when needed
    uint8_t *lanes;            // by scratch word, while lanes are counted
    Selection own, others;
    SlotList distinct; // some of the others
    uint64_t work;     // in slots that were looked at
} Spreader;

Spreader spreader_make(const History *history);
void spreader_free(Spreader *self);

void spreader_list_lines(Spreader *self);
// The slots in the repair's scope, in the order in which they were made. Good until the next call.
const SlotList *spreader_slots(Spreader *self, const Repair *repair);
// How many of those, from the first, a run needs.
size_t spreader_needed(Spreader *self, Horizon horizon);
// Likewise, the slots like the one that an event ran.
const SlotList *spreader_others(Spreader *self, EventId event);
// What the first slot in scope has for the constant of a REPAIR_CONSTANT.
uint32_t spreader_first_constant(Spreader *self, const Repair *repair);
// False if the rule does not fit the repair, changes nothing, or leads outside scratch. A repair
// that leaves its own slot as it is moves to the first slot that it changes.
bool spreader_patch(Spreader *self, Repair *repair, Horizon horizon, Patch *patch);

#endif
