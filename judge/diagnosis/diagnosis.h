// One run of a program, recorded and judged, with the reasons if it went wrong.
#ifndef VLIW_JUDGE_DIAGNOSIS_DIAGNOSIS_H
#define VLIW_JUDGE_DIAGNOSIS_DIAGNOSIS_H

#include "judge/diagnosis/progress.h"
#include "judge/kernel.h"
#include "support/json.h"

typedef enum {
    VERDICT_FINISHED, // with no reference to judge it by
    VERDICT_CORRECT,
    VERDICT_WRONG,
    VERDICT_FAULT,
} Verdict;

// A slot to look at.
typedef struct {
    uint32_t slot, pc;
    uint64_t cycle;
    EventId event;  // or NO_EVENT if the recording does not have it, as past a fault
    char *clue;     // what was found out about it, or null
    uint32_t slots; // that the clue is about
    bool mends;     // the run, if it is changed as the clue says
    Origin origin;  // the slot's; but a constant has the line that asked a helper for it
} Suspect;

enum { MAX_SUSPECTS = 9 };

typedef struct {
    Recording recording;
    Verdict verdict;
    const Workload *workload;   // null without a reference
    uint32_t *start, *expected; // memory images; null without a reference
    Contract contract;
    bool wide;             // whether the input is
    ARRAY(uint32_t) wrong; // the addresses that break the contract

    // For a tree walk that went wrong; otherwise null.
    Mark *marks;      // by value
    ValueId *reached; // by walker: its furthest reference value, or NO_VALUE
    // By walker: the first value that shows it to be wrong, or the count of values if none does.
    // That may be long after its last right one, if it waits between rounds.
    ValueId *troubled;

    // Unless the run was right. The symptom is the wrong word whose trouble began first.
    uint32_t symptom;
    ARRAY(Suspect) suspects; // the likeliest first
} Diagnosis;

// Runs the kernel, which must outlive the diagnosis, on one input. False only if the reference
// failed, and there is then nothing to free.
bool diagnosis_make(Diagnosis *diagnosis, const Kernel *kernel, Contract contract, Input input,
                    uint64_t max_cycles, Error *error);
// The same with no reference, so that only a fault counts as going wrong.
void diagnosis_make_unchecked(Diagnosis *diagnosis, const Trial *trial);
void diagnosis_free(Diagnosis *diagnosis);

// A mark for each value, or null if the run is no tree walk that can be followed from its start.
// Release with memory_free().
Mark *diagnosis_mark(const Diagnosis *diagnosis);
// The slot to look at first, or NO_EVENT. The faulting bundle itself has no events.
EventId diagnosis_trouble(const Diagnosis *diagnosis);
// The walker whose index or value lives at a memory address, or NO_WALKER.
uint32_t diagnosis_walker_at(const Diagnosis *diagnosis, uint32_t address);
// The bad address or the zero divisor of a fault, or NO_VALUE.
ValueId diagnosis_offender(const Diagnosis *diagnosis);
// Whether the run ended without a walker's right value in its place.
bool diagnosis_walker_failed(const Diagnosis *diagnosis, uint32_t walker);

// The report, in under 30 whole lines. Adds nothing for a run that did not go wrong.
void diagnosis_format(Text *text, const Diagnosis *diagnosis);
// Adds "report", "suspects" and "wrong_walkers" to an open object.
void diagnosis_json(Json *json, const Diagnosis *diagnosis);

#endif
