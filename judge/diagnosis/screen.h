// A short run that tells whether a repair is worth a whole one. It follows only the lead's walker
// and its first few peers, which are the walkers that stopped at the same step.
#ifndef VLIW_JUDGE_DIAGNOSIS_SCREEN_H
#define VLIW_JUDGE_DIAGNOSIS_SCREEN_H

#include "judge/diagnosis/lead.h"
#include "judge/diagnosis/repair.h"
#include "judge/diagnosis/rerun.h"
#include "judge/diagnosis/sequence.h"

typedef struct {
    const History *history;
    const Lead *lead;
    Rerun *rerun;
    const SlotSequence *sequence; // that it runs, or null for the scheduled program
    const uint32_t *before;       // by walker: its right steps with no repair
    Watch watch;
    ARRAY(uint32_t) witnesses; // the lead's walker, and then the peers that are followed
    bool has_enough;           // of those, to tell that a repair helps by chance
    // In cycles of the rerun, or UINT64_MAX for its end.
    uint64_t deadline; // by which the lead's walker must have got further
    uint64_t horizon;  // and the other witnesses
} Screen;

typedef struct {
    bool helps_lead, helps_peers;
    bool is_judged; // it helps by chance, or must be spread: a whole run would tell no more
    bool may_mend;
} Screening;

Screen screen_make(const History *history, const Lead *lead, Rerun *rerun,
                   const SlotSequence *sequence, const uint32_t *before);
void screen_free(Screen *self); // accepts all zeros

// The patch may leave out the slots beyond the horizon.
Screening screen_patch(Screen *self, const Repair *repair, const Patch *patch);
// After a run: whether every peer got further that it watched, and that a changed slot touches.
bool screen_helps_peers(const Screen *self, const Repair *repair, const Patch *patch,
                        const Watch *watch);

#endif
