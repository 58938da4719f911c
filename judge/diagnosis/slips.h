// The slips that people make in one line, for probe.c to choose lines for.
#ifndef VLIW_JUDGE_DIAGNOSIS_SLIPS_H
#define VLIW_JUDGE_DIAGNOSIS_SLIPS_H

#include "judge/diagnosis/lead.h"
#include "judge/diagnosis/spread.h"

typedef ARRAY(EventId) EventList;

typedef struct {
    const History *history;
    Spreader *spreader;
    const Lead *lead;
    Repairs repairs, rarer;
    EventList probed;
    SlotList made; // the slots that ran, in the order in which they were made, if that is known
} Prober;

// Whether the slot makes one of a few constants that a line lists. Each is then a slip of its own.
bool slips_is_listed_constant(const Prober *self, uint32_t slot);
// For the line that made a value. One that steers a loop or a pointer has more that it could mean.
void slips_of_value(Prober *self, ValueId value, bool steers);
void slips_of_jump(Prober *self, EventId id);
// The same repair, for the first slot of its line. Lines are best compared by their first slots.
Repair slips_first_of_line(const Prober *self, Repair repair);

#endif
