// Picks through stores: for each lane, one of several runs of words, chosen by flags, on
// the store engine and with no arithmetic. A store whose address a select has chosen lands in the
// lane's slot of a buffer or in a dump, so it is a conditional move. The buffer is then loaded.
//
// Where a slot is one word, even lanes need half the stores: a vector stored at the slot or one
// word before it puts either of two neighbouring words there. That spoils the odd slots on both
// sides, which are therefore filled afterwards, a word at a time.
//
// Or all lanes shift, with the even ones stored and loaded before the odd ones. That takes a load
// more, but a select less for the second condition.
#ifndef VLIW_CODEGEN_PASSES_LOOKUPS_PICKS_H
#define VLIW_CODEGEN_PASSES_LOOKUPS_PICKS_H

#include "codegen/ir/dag_builder.h"

enum { MAX_PICK_CONDITIONS = 3, MAX_PICK_CHOICES = 1 << MAX_PICK_CONDITIONS, MAX_PICK_WIDTH = 3 };

// VLEN slots of an odd width, side by side in memory.
typedef struct {
    uint32_t address, width;
    DagId slots;  // by lane, pick_slot_address()
    DagId misses; // where a store goes if the first condition fails: for wider slots, the dump
    DagId before; // the address before each slot
    DagId dump;   // in every lane, the address of the region's dump
} PickBuffer;

PickBuffer pick_buffer_build(DagBuilder *builder, uint32_t address, uint32_t width);

// Which lane a slot belongs to: the one in which it starts, once the buffer is loaded.
static inline unsigned pick_lane_of_slot(uint32_t width, unsigned slot) {
    return slot * width % VLEN;
}

uint32_t pick_slot_address(const PickBuffer *buffer, unsigned lane);
// All that picks may overwrite, but for the dump.
MemoryRange pick_buffer_range(uint32_t address, uint32_t width);

// Which lanes of one-word slots take the first condition by a shifted store.
typedef enum {
    SHIFT_EVEN_LANES,
    SHIFT_ALL_LANES, // which must then all agree on whether it is inverted
    SHIFT_NO_LANES,  // for words that are not neighbours
} PickShifts;

// A choice is a number whose bit n follows from the nth condition. Picks may be made after any of
// the conditions, and later ones share the selects of earlier ones.
typedef struct {
    PickBuffer buffer;
    LaneMask lanes;
    PickShifts shifts;
    uint32_t conditions;
    LaneMask inverted[MAX_PICK_CONDITIONS]; // the lanes in which a 0 of the choice enables a store
    DagId addresses[MAX_PICK_CHOICES];      // the slot, where all the conditions of a set enable it
} Pick;

Pick pick_start(const PickBuffer *buffer, LaneMask lanes, PickShifts shifts);
// The choice's next bit is 1 where `flag` is not zero, or in the `inverted` lanes where it is. Even
// lanes must agree on that. Takes one select for the first condition, two for the second, and so
// on.
void pick_add_condition(DagBuilder *builder, Pick *pick, DagId flag, LaneMask inverted);

// By lane and choice, the scalars of a run. They take no copying if they are neighbours in scratch,
// as one-word runs that differ only in the first bit should be too, in rising order.
typedef struct {
    DagId runs[VLEN][MAX_PICK_CHOICES][MAX_PICK_WIDTH];
} PickSources;

// Leaves each lane's run in its slot.
void pick_store(DagBuilder *builder, const Pick *pick, const PickSources *sources);

// The same for one-word runs, which it also loads. If all lanes shift, the result may be a pack.
DagId pick_words(DagBuilder *builder, const Pick *pick, const PickSources *sources);

#endif
