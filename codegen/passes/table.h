// The table of passes, in the order in which they run. To add one, write its function in a file of
// its own and give it a row: its name, prototype, --skip, --dump and verification all follow.
//
// X(NAME, name, scope, function, step, needs)
//   scope   NODE      a rule that build() applies to each node from here on; like PROGRAM
//           GRAPH     void function(Dag *), for each region
//           PROGRAM   void function(Compilation *), once
//           SCHEDULE  a step of every trial in flow/schedule.c
//   step    the step of `pack --up-to` (api/pack/steps.h) that turns it on
//   needs   earlier passes, without which it is left out and says so
#ifndef VLIW_CODEGEN_PASSES_TABLE_H
#define VLIW_CODEGEN_PASSES_TABLE_H

// clang-format off
#define PASSES(X) \
    X(INPUT,      input,      PROGRAM,  import_regions,      RENAME,    0) \
    X(FOLD,       fold,       NODE,     rebuild_regions,     SIMPLIFY,  0) \
    X(SHARE,      share,      NODE,     rebuild_regions,     SIMPLIFY,  0) \
    X(RANGES,     ranges,     NODE,     propagate_ranges,    SIMPLIFY,  0) \
    X(SPILL,      spill,      PROGRAM,  spill_variables,     ALGEBRA,   NEEDS(FOLD)) \
    X(FORWARD,    forward,    NODE,     rebuild_regions,     FORWARD,   0) \
    X(BRANCHES,   branches,   PROGRAM,  branches_to_selects, BRANCHES,  NEEDS(FOLD)) \
    X(CARRY,      carry,      PROGRAM,  carry_in_variables,  UNROLL,    NEEDS(FOLD)) \
    X(UNROLL,     unroll,     PROGRAM,  unroll_loops,        UNROLL,    NEEDS(FOLD)) \
    X(NESTS,      nests,      PROGRAM,  widen_nests,         VECTORISE, NEEDS(UNROLL)) \
    X(SCAN,       scan,       PROGRAM,  scan_loops,          VECTORISE, NEEDS(UNROLL) | NEEDS(RANGES)) \
    X(WIDEN,      widen,      PROGRAM,  widen_loops,         VECTORISE, NEEDS(UNROLL)) \
    X(DEAD,       dead,       GRAPH,    remove_dead_code,    FORWARD,   0) \
    X(VECTORISE,  vectorise,  GRAPH,    vectorise,           VECTORISE, 0) \
    X(AFFINE,     affine,     GRAPH,    combine_affine,      FUSE,      0) \
    X(PLAN,       plan,       PROGRAM,  choose_plans,        RECORDS,   NEEDS(SHARE) | NEEDS(RANGES)) \
    X(GATHERS,    gathers,    GRAPH,    restore_gathers,     RECORDS,   NEEDS(PLAN)) \
    X(LOOKUP,     lookup,     GRAPH,    lookups_to_selects,  LOOKUP,    NEEDS(SHARE)) \
    X(XOR,        xor,        GRAPH,    defer_xor_constants, ALGEBRA,   NEEDS(FOLD) | NEEDS(SHARE)) \
    X(RECORDS,    records,    GRAPH,    gathers_to_records,  RECORDS,   NEEDS(PLAN)) \
    X(TABLES,     tables,     PROGRAM,  move_tables_out_of_loops, RECORDS,  NEEDS(RECORDS)) \
    X(ADDRESSES,  addresses,  GRAPH,    anchor_addresses,    RECORDS,   NEEDS(PLAN)) \
    X(WINDOWS,    windows,    GRAPH,    loads_to_windows,    VECTORISE, 0) \
    X(TREES,      trees,      GRAPH,    chains_to_trees,     ALGEBRA,   0) \
    X(SELECTS,    selects,    GRAPH,    balance_selects,     LOOKUP,    0) \
    X(INVARIANTS, invariants, PROGRAM,  move_invariants,     UNROLL,    0) \
    X(PIPELINE,   pipeline,   PROGRAM,  pipeline_loops,      UNROLL,    NEEDS(UNROLL)) \
    X(HOIST,      hoist,      PROGRAM,  hoist_constants,     UNROLL,    0) \
    X(SPECULATE,  speculate,  PROGRAM,  speculate,           UNROLL,    0) \
    X(STAGGER,    stagger,    SCHEDULE, stagger,             STAGGER,   0) \
    X(FIT,        fit,        SCHEDULE, fit_graph,           ALGEBRA,   0) \
    X(LOWER,      lower,      SCHEDULE, dag_lower,           RENAME,    0) \
    X(CONSTANTS,  constants,  SCHEDULE, constants_derive,    ALGEBRA,   0) \
    X(OFFLOAD,    offload,    SCHEDULE, op_unit,             OFFLOAD,   0)
// clang-format on

#endif
