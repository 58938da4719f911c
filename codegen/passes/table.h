// The table of passes, in the order in which they run. To add one, write its function in a file of
// its own and give it a row: its name, prototype, --skip, --dump and verification all follow.
//
// X(NAME, name, scope, function, spends, step, needs)
//   scope   NODE      a rule that build() applies to each node from here on; like PROGRAM
//           GRAPH     void function(Dag *), for each region
//           PROGRAM   void function(Compilation *), once
//           SCHEDULE  a step of every trial in flow/schedule.c
//   spends  how much scratch it trades for cycles: NOTHING, SOME or MUCH
//   step    the step of `pack --up-to` (api/pack/steps.h) that turns it on
//   needs   earlier passes, without which it is left out and says so
#ifndef VLIW_CODEGEN_PASSES_TABLE_H
#define VLIW_CODEGEN_PASSES_TABLE_H

// clang-format off
#define PASSES(X) \
    X(INPUT,      input,      PROGRAM,  import_regions,      NOTHING, RENAME,    0) \
    X(FOLD,       fold,       NODE,     rebuild_regions,     NOTHING, SIMPLIFY,  0) \
    X(SHARE,      share,      NODE,     rebuild_regions,     NOTHING, SIMPLIFY,  0) \
    X(RANGES,     ranges,     NODE,     propagate_ranges,    NOTHING, SIMPLIFY,  0) \
    X(FORWARD,    forward,    NODE,     rebuild_regions,     SOME,    FORWARD,   0) \
    X(BRANCHES,   branches,   PROGRAM,  branches_to_selects, SOME,    BRANCHES,  NEEDS(FOLD)) \
    X(CARRY,      carry,      PROGRAM,  carry_in_variables,  SOME,    UNROLL,    NEEDS(FOLD)) \
    X(UNROLL,     unroll,     PROGRAM,  unroll_loops,        MUCH,    UNROLL,    NEEDS(FOLD)) \
    X(NESTS,      nests,      PROGRAM,  widen_nests,         MUCH,    VECTORISE, NEEDS(UNROLL)) \
    X(SCAN,       scan,       PROGRAM,  scan_loops,          MUCH,    VECTORISE, NEEDS(UNROLL) | NEEDS(RANGES)) \
    X(WIDEN,      widen,      PROGRAM,  widen_loops,         MUCH,    VECTORISE, NEEDS(UNROLL)) \
    X(DEAD,       dead,       GRAPH,    remove_dead_code,    NOTHING, FORWARD,   0) \
    X(VECTORISE,  vectorise,  GRAPH,    vectorise,           SOME,    VECTORISE, 0) \
    X(AFFINE,     affine,     GRAPH,    combine_affine,      NOTHING, FUSE,      0) \
    X(PLAN,       plan,       PROGRAM,  choose_plans,        MUCH,    RECORDS,   NEEDS(SHARE) | NEEDS(RANGES)) \
    X(GATHERS,    gathers,    GRAPH,    restore_gathers,     MUCH,    RECORDS,   NEEDS(PLAN)) \
    X(LOOKUP,     lookup,     GRAPH,    lookups_to_selects,  MUCH,    LOOKUP,    NEEDS(SHARE)) \
    X(XOR,        xor,        GRAPH,    defer_xor_constants, SOME,    ALGEBRA,   NEEDS(FOLD) | NEEDS(SHARE)) \
    X(RECORDS,    records,    GRAPH,    gathers_to_records,  MUCH,    RECORDS,   NEEDS(PLAN)) \
    X(TABLES,     tables,     PROGRAM,  move_tables_out_of_loops, MUCH, RECORDS,  NEEDS(RECORDS)) \
    X(ADDRESSES,  addresses,  GRAPH,    anchor_addresses,    SOME,    RECORDS,   NEEDS(PLAN)) \
    X(WINDOWS,    windows,    GRAPH,    loads_to_windows,    SOME,    VECTORISE, 0) \
    X(TREES,      trees,      GRAPH,    chains_to_trees,     SOME,    ALGEBRA,   0) \
    X(SELECTS,    selects,    GRAPH,    balance_selects,     NOTHING, LOOKUP,    0) \
    X(INVARIANTS, invariants, PROGRAM,  move_invariants,     MUCH,    UNROLL,    0) \
    X(PIPELINE,   pipeline,   PROGRAM,  pipeline_loops,      MUCH,    UNROLL,    NEEDS(UNROLL)) \
    X(HOIST,      hoist,      PROGRAM,  hoist_constants,     SOME,    UNROLL,    0) \
    X(SPECULATE,  speculate,  PROGRAM,  speculate,           SOME,    UNROLL,    0) \
    X(STAGGER,    stagger,    SCHEDULE, stagger,             NOTHING, STAGGER,   0) \
    X(FIT,        fit,        SCHEDULE, fit_graph,           NOTHING, ALGEBRA,   0) \
    X(LOWER,      lower,      SCHEDULE, dag_lower,           NOTHING, RENAME,    0) \
    X(CONSTANTS,  constants,  SCHEDULE, constants_derive,    NOTHING, ALGEBRA,   0) \
    X(OFFLOAD,    offload,    SCHEDULE, op_unit,             NOTHING, OFFLOAD,   0)
// clang-format on

#endif
