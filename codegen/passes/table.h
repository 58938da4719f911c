// The table of passes, in the order in which they run. To add one, write its function in a file of
// its own and give it a row: its name, prototype, --skip, --dump and verification all follow.
//
// X(NAME, name, scope, function, needs, spends)
//   scope   NODE      a rule that build() applies to each node from here on; like PROGRAM
//           GRAPH     void function(Dag *), for each region
//           PROGRAM   void function(Compilation *), once
//           SCHEDULE  a step of every trial in flow/schedule.c
//   needs   earlier passes, without which it is left out and says so
//   spends  how much scratch it trades for cycles: NOTHING, SOME or MUCH
#ifndef VLIW_CODEGEN_PASSES_TABLE_H
#define VLIW_CODEGEN_PASSES_TABLE_H

// clang-format off
#define PASSES(X) \
    X(INPUT,     input,     PROGRAM,  import_regions,      0,                          NOTHING) \
    X(BRANCHES,  branches,  NODE,     rebuild_regions,     0,                          SOME) \
    X(FOLD,      fold,      NODE,     rebuild_regions,     0,                          NOTHING) \
    X(SHARE,     share,     NODE,     rebuild_regions,     0,                          NOTHING) \
    X(RANGES,    ranges,    NODE,     propagate_ranges,    0,                          NOTHING) \
    X(FORWARD,   forward,   NODE,     rebuild_regions,     0,                          NOTHING) \
    X(DEAD,      dead,      GRAPH,    remove_dead_code,    0,                          NOTHING) \
    X(VECTORISE, vectorise, GRAPH,    vectorise,           0,                          SOME) \
    X(AFFINE,    affine,    GRAPH,    combine_affine,      0,                          NOTHING) \
    X(PLAN,      plan,      PROGRAM,  choose_plans,        NEEDS(SHARE) | NEEDS(RANGES), MUCH) \
    X(GATHERS,   gathers,   GRAPH,    restore_gathers,     NEEDS(PLAN),                MUCH) \
    X(LOOKUP,    lookup,    GRAPH,    lookups_to_selects,  NEEDS(SHARE),               MUCH) \
    X(XOR,       xor,       GRAPH,    defer_xor_constants, NEEDS(FOLD) | NEEDS(SHARE), SOME) \
    X(RECORDS,   records,   GRAPH,    gathers_to_records,  NEEDS(PLAN),                MUCH) \
    X(ADDRESSES, addresses, GRAPH,    anchor_addresses,    NEEDS(PLAN),                SOME) \
    X(TREES,     trees,     GRAPH,    chains_to_trees,     0,                          SOME) \
    X(SELECTS,   selects,   GRAPH,    balance_selects,     0,                          NOTHING) \
    X(UNROLL,    unroll,    PROGRAM,  unroll_loops,        0,                          MUCH) \
    X(HOIST,     hoist,     PROGRAM,  hoist_constants,     0,                          SOME) \
    X(STAGGER,   stagger,   SCHEDULE, stagger,             0,                          NOTHING) \
    X(LOWER,     lower,     SCHEDULE, dag_lower,           0,                          NOTHING) \
    X(CONSTANTS, constants, SCHEDULE, constants_derive,    0,                          NOTHING)
// clang-format on

#endif
