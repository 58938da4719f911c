// Runs a program again with a patch, and sees how far each walker gets. It is a simulator of its
// own because it must be fast, go on past a fault as a lenient run does, watch every word that is
// written, and do things that no program can.
#ifndef VLIW_JUDGE_DIAGNOSIS_RERUN_H
#define VLIW_JUDGE_DIAGNOSIS_RERUN_H

#include "judge/diagnosis/progress.h"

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

// A run that follows only one walker is several times as fast.
typedef struct {
    uint32_t walker; // or NO_WALKER for all
    uint64_t last_cycle;
} Focus;
#define NO_FOCUS ((Focus){NO_WALKER, UINT64_MAX})

typedef struct PendingWrite PendingWrite;
typedef struct WalkWord WalkWord;

typedef struct {
    const Program *program;
    const Walks *walks;
    uint32_t walker_count, scratch_words, memory_words;
    const uint32_t *positions; // of a patch's slots in this program; null if they are the same
    uint64_t max_work;         // for one run, in slots and bundles

    // How the last run ended.
    uint32_t *memory;
    uint32_t *steps; // by walker: how many were right
    bool has_faulted;
    uint64_t work; // of all runs so far, in slots, bundles and words that were looked up

    Slot *slots;
    uint8_t *slot_roles;
    bool *is_bad;                                // by pc
    uint32_t *state, *overwritten, *overwriting; // scratch and then memory
    PendingWrite *pending;
    WalkWord *table;
    uint32_t table_shift;
    uint32_t focused; // a walker, or NO_WALKER
    bool *is_watched; // by the low bits of a word: whether it may be one of that walker's
} Rerun;

// `walks` is all zeros, and `walker_count` 0, if there are none to follow.
Rerun rerun_make(const Program *program, const Machine *machine, uint32_t memory_words,
                 const Walks *walks, uint32_t walker_count);
void rerun_free(Rerun *self);
void rerun_patched(Rerun *self, const Patch *patch, const uint32_t *image, Focus focus);

#endif
