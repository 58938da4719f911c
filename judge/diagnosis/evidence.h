// What a run that went wrong shows of its values, whichever wrong word is traced back.
#ifndef VLIW_JUDGE_DIAGNOSIS_EVIDENCE_H
#define VLIW_JUDGE_DIAGNOSIS_EVIDENCE_H

#include "judge/diagnosis/diagnosis.h"

// A value is cleared if it is known to be right, as a word of the final memory or as a failed
// walker's last reference value, or if such a value was made from it.
typedef enum { UNCLEARED, ENDS_RIGHT, LEADS_RIGHT } Clearance;

typedef struct {
    uint8_t *clearance;    // by value
    ARRAY(EventId) unread; // slots whose results were lost, or would have been but for a fault
} Evidence;

Evidence evidence_gather(const Diagnosis *diagnosis);
void evidence_free(Evidence *evidence);

#endif
