// What is known of a region's values before any is given up: when each is read, what it would cost
// to get again, and where in memory one could wait. A time is a place in the order, from 1.
#ifndef VLIW_CODEGEN_PASSES_FIT_VALUES_H
#define VLIW_CODEGEN_PASSES_FIT_VALUES_H

#include "codegen/ir/dag.h"

#define NEVER_READ UINT32_MAX
enum { MAX_REMAKING_STEPS = 24 }; // beyond this even a spill on a busy machine is cheaper

typedef struct {
    bool is_name;          // only for words of other values or of variables, so it holds no scratch
    bool is_output;        // it is made in its variable, and stays
    uint32_t first_read;   // in `reads`; they end where the next node's begin
    uint32_t remade_until; // the time from which it can no longer be made again; 0 if it never can
    uint32_t steps;        // that making it again takes, if nothing that it needs is at hand
    double price;          // of those, in cycles
} ValueFacts;

// Words that nothing needs between two times.
typedef struct {
    uint32_t address, width;
    uint32_t opens, closes;
    bool is_taken;
    uint32_t soonest_opening; // of this one and those after it
} SpillSlot;

typedef struct {
    ValueFacts *facts;      // by node, and one more
    uint32_t *reads;        // times
    ARRAY(SpillSlot) slots; // by when they close
    double spill_price, reload_price;
} RegionValues;

// The names, the outputs and the reads, which are all that it takes to count the words in use.
RegionValues values_find_reads(const Dag *dag, const DagId *order);
// Adds the rest, which it takes to give a value up.
void values_find_prices(RegionValues *values, const Dag *dag, const DagId *order);
void region_values_free(RegionValues *values);

bool store_has_constant_address(const Dag *dag, const DagNode *store, uint32_t *address);

#endif
