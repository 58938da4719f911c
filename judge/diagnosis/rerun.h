// Runs a program again with a patch, and sees how far each walker gets. It is a simulator of its
// own because it must be fast, go on past a fault as a lenient run does, watch every word that is
// written, and do things that no program can.
#ifndef VLIW_JUDGE_DIAGNOSIS_RERUN_H
#define VLIW_JUDGE_DIAGNOSIS_RERUN_H

#include "judge/diagnosis/history.h"
#include "judge/diagnosis/watch.h"

// What is done to the words that a patched slot reads or writes.
typedef enum {
    TWIST_NONE,
    TWIST_INPUT,    // the operand goes through the patch's formula
    TWIST_OUTPUT,   // the result does
    TWIST_NEWER,    // the operand has what the same bundle writes
    TWIST_OLDER,    // the operand has what one of the patch's `writers` overwrote
    TWIST_RECORDED, // in one run of the slot, some lanes of the operand are given
} Twist;

typedef struct {
    uint32_t index;
    Slot slot;
} SlotEdit;

// It makes a word into `(word * factor + addend) ^ mask`.
typedef struct {
    uint32_t factor, addend, mask;
} Formula;

static inline uint32_t formula_apply(Formula formula, uint32_t word) {
    return (word * formula.factor + formula.addend) ^ formula.mask;
}

typedef struct {
    ARRAY(SlotEdit) edits; // whose operands must lie within scratch
    Twist twist;           // for all of those
    uint32_t operand;      // one past a load's address stands for the memory that it reads
    Formula formula;
    ARRAY(uint32_t) writers;
    uint32_t earlier_runs, lanes, words[VLEN]; // for TWIST_RECORDED; `lanes` has a bit for each
} Patch;

// Work is counted in slots and bundles. A plain scalar walk has this much for a walker's round.
enum { WORK_PER_ROUND = 128 };

typedef struct PendingWrite PendingWrite;
typedef struct RerunSnapshot RerunSnapshot;

typedef struct {
    const Program *program;
    const uint32_t *positions; // of a patch's slots in this program; null if they are the same
    const uint32_t *start;     // the image that went wrong
    uint32_t scratch_words, memory_words;
    uint64_t max_work; // for one run
    uint64_t work;     // of all runs so far

    // The run at hand.
    const Patch *patch;
    Watch *watch;
    uint32_t pc, next_pc, twisted_runs;
    uint64_t cycle, run_work;
    uint32_t *memory;
    bool has_faulted;

    Slot *slots;
    uint8_t *slot_roles;
    ARRAY(uint32_t) patched;                     // the slots that differ from the program's
    bool *is_bad;                                // by pc
    uint32_t *state, *overwritten, *overwriting; // scratch and then memory
    PendingWrite *pending;
    ARRAY(RerunSnapshot) snapshots; // of the run with no patch
} Rerun;

// Makes one whole run with no patch, which `all` watches.
void rerun_make(Rerun *self, const History *history, const Program *program, Watch *all);
void rerun_free(Rerun *self); // accepts all zeros

// `image` is null for the one that went wrong; the run then skips what comes before the patch.
// `watch` may be null. Both it and the patch must stay as they are while the run goes on.
void rerun_start(Rerun *self, const Patch *patch, const uint32_t *image, Watch *watch);
// Through that cycle, or to the end.
void rerun_until(Rerun *self, uint64_t cycle);

#endif
