// A counted loop that holds others, seen as work for lanes: which of its values differ from one of
// its iterations to the next, and in which regions the iterations part ways.
#ifndef VLIW_CODEGEN_PASSES_LOOPS_NEST_H
#define VLIW_CODEGEN_PASSES_LOOPS_NEST_H

#include "codegen/passes/flow/loops.h"
#include "codegen/passes/loops/body.h"

enum {
    MAX_NEST_REGIONS = 24,
    MAX_NEST_VARIABLES = 64,
    MAX_NEST_GROUPS = 8, // of VLEN iterations, side by side
};

typedef uint64_t NestVariables; // bit i for the i-th that the nest writes

// Of a value, from one lane to the next. MOTION_FIXED is kept for what the nest never changes.
typedef struct {
    Motion motion;
    uint32_t stride; // which may be 0
} LaneShape;

typedef struct {
    const CodeRegion *code;
    LaneShape *shapes; // by node
    NestVariables reads, writes, live;
    NestVariables blended; // that it must leave alone in the lanes that are elsewhere
    bool parts_lanes;      // they may leave it by different ways, or skip what others run
    bool is_masked;        // only some lanes may be in it
    unsigned loop_end;     // the last region that jumps back to it, or 0
} NestRegion;

typedef struct {
    CfgLoop loop;
    NestRegion regions[MAX_NEST_REGIONS];
    unsigned region_count;
    VariableId variables[MAX_NEST_VARIABLES];
    LaneShape shapes[MAX_NEST_VARIABLES];
    unsigned variable_count;
    NestVariables counters, carried; // the second are all others that an iteration hands on
    LoopBody ending;                 // the last region
    bool ends_serially;              // so that region must run for one lane after another
    unsigned most_groups;
} Nest;

// False if its iterations cannot run side by side; `*why` is then a remark or null. Free the nest
// either way. It lasts until regions are added.
bool nest_analyse(const Compilation *compilation, CfgLoop loop, Nest *nest, const char **why);
void nest_free(Nest *nest);

// A step of that. Sets `most_groups`, and may set `ends_serially`.
void nest_limit_by_memory(Nest *nest);

// Its bit, or 0 if the nest does not write it.
NestVariables nest_variable(const Nest *nest, VariableId variable);

static inline unsigned nest_index(NestVariables variable) {
    return (unsigned)__builtin_ctzll(variable);
}

// Counted from the head. The last region has none.
unsigned nest_successors(const Nest *nest, unsigned region, unsigned successors[2]);

static inline bool shape_is_uniform(LaneShape shape) {
    return shape.motion != MOTION_VARIES && !shape.stride;
}

#endif
