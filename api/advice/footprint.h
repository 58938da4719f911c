// What one run of a program did, site by site. Two footprints show what a step of packing changed.
#ifndef VLIW_API_ADVICE_FOOTPRINT_H
#define VLIW_API_ADVICE_FOOTPRINT_H

#include "api/advice/sites.h"
#include "isa/cost.h"
#include "sim/analysis/recording.h"

// The kinds of work that advice speaks of. They overlap: the back end moves work between engines as
// it pleases, and only a kind that spans both shows whether there is less of it.
typedef enum {
    WORK_LANES, // of alu and valu together; the other kinds count slots
    WORK_ALU,
    WORK_VALU,
    WORK_LOADS, // from memory
    WORK_STORES,
    WORK_CHOICES, // selects and jumps
    WORK_JUMPS,
    WORK_CONSTANTS, // the next two together
    WORK_CONST,
    WORK_ADD_IMM,
    WORK_KIND_COUNT,
} WorkKind;

typedef struct {
    uint64_t slots, work[WORK_KIND_COUNT];
    double cycles; // each is shared among its slots
} SiteCost;

typedef struct {
    SlotCounts counts; // with no path
    uint64_t work[WORK_KIND_COUNT];
    uint64_t cycles, stall_cycles;
    uint64_t turnabouts; // cycles that load and do not store, straight after one that stored
    bool has_loop;
    SiteCost *sites;       // by SiteId
    ARRAY(uint32_t) loads; // by memory address, up to the last that was loaded
} Footprint;

// The trial's program is the marked one of the sites, or was compiled from it.
void footprint_take(Footprint *footprint, const Trial *trial, const Sites *sites);
void footprint_free(Footprint *footprint);

// The cycles for which the engine that does a kind of work is busy, with that and all else.
double footprint_busy(const Footprint *footprint, WorkKind kind, const Machine *machine);
// The cycles that an amount of it would add to those.
double footprint_cost(const Footprint *footprint, WorkKind kind, uint64_t amount,
                      const Machine *machine);

#endif
