// Borrowed memory: words that a pass may use as it likes for the whole of a region. A word can be
// lent if every access to it has a constant address and none follows a store to it. Its loads then
// move to the start and its store to the end, and if it must end as it began, it waits in scratch.
//
//     Lender lender = lender_survey(dag, NULL);
//     lender_take(&lender, 64, 0, &range);
//     lender_open(&lender, &rewrite);
//     ... rewrite each node that is not lender_moves(&lender, id) ...
//     lender_close(&lender, &rewrite);
#ifndef VLIW_CODEGEN_PASSES_BORROW_H
#define VLIW_CODEGEN_PASSES_BORROW_H

#include "codegen/ir/dag_builder.h"

// Neighbouring words that the same accesses touch.
typedef struct {
    MemoryRange range;
    uint32_t price; // of each word
} MemoryOffer;

typedef struct {
    uint32_t address;
    DagId value;
} SavedVector;

typedef struct {
    const Dag *dag;
    ARRAY(MemoryOffer) offers; // by rising address
    ARRAY(MemoryRange) loans;
    uint64_t budget; // that is left, as a price
    Stamps lent;
    Stamps must_return; // the words that must end as they began
    ARRAY(SavedVector) saved;
} Lender;

// `is_dropped`, which may be null, marks the loads that the borrower does away with. If the size of
// memory is not known there is nothing to lend.
Lender lender_survey(const Dag *dag, const bool *is_dropped);
void lender_free(Lender *lender);

// Finds the cheapest `words` adjacent words, rounded up to whole vectors, that have `overrun` more
// words of memory after them. False if there are none, or if the loans would take half of scratch.
bool lender_take(Lender *lender, uint32_t words, uint32_t overrun, MemoryRange *range);

// Builds what must come before any use of the lent words.
void lender_open(Lender *lender, Rewrite *rewrite);
// Whether an old node is built by lender_open or lender_close, and not in its turn.
bool lender_moves(const Lender *lender, DagId id);
// Builds what must come after their last use.
void lender_close(Lender *lender, Rewrite *rewrite);

#endif
