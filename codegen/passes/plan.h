// A plan: the choices that the passes do not make for themselves, because each pays only together
// with others. The planner finds one by trial, and a user may fix any part of it. docs/passes.md
// and docs/generating.md explain the keys.
#ifndef VLIW_CODEGEN_PASSES_PLAN_H
#define VLIW_CODEGEN_PASSES_PLAN_H

#include "isa/machine.h"
#include "support/json.h"
#include "support/random.h"

typedef enum { HASH_STAGES, HASH_MULTIPLY_ADD, HASH_FUSED } HashForm;
typedef enum { AREA_TREE, AREA_INDICES, AREA_VALUES, AREA_COUNT } MemoryArea;

enum {
    MAX_COUNT = 1 << 20,
    MAX_SELECT_DEPTHS = 7,
    MAX_SELECT_ENTRIES = 1 << (MAX_SELECT_DEPTHS - 1),
    MAX_RECORD_LEVELS = 10,
    MAX_RECORD_STEPS = 3,
    MAX_CHAINS_AT_ONCE = 1 << 16,
};

#define OPEN UINT32_MAX // a choice that is left to the planner, or to the pass that it is for

// X(key, greatest, names, walks, programs, plain, variation)
//   names      of its values, or null for a number
//   walks      the first edition of plans in which the tree-walk generator has the key, or 0
//   programs   the same for sources and packed programs
//   plain      its value where the technique is not wanted, or OPEN if the pass can weigh it alone.
//              A whole plan of an earlier edition is read as having this
//   variation  how a search varies it: see plan_vary.c
// Editions 1 to 3 have been released, so a new key belongs to edition 4.
// clang-format off
#define PLAN_KEYS(X) \
    X(undo_lookups,       1,                  switch_names,    0, 2, false,      FIXED) \
    X(select_entries,     MAX_SELECT_ENTRIES, NULL,            0, 2, 0,          SCALED) \
    X(record_steps,       MAX_RECORD_STEPS,   NULL,            0, 2, 0,          TURNED) \
    X(largest_table,      MAX_MEMORY_WORDS,   NULL,            0, 2, 0,          SCALED) \
    X(paired_picks,       1,                  switch_names,    0, 2, false,      TURNED) \
    X(anchored_addresses, 1,                  switch_names,    0, 2, false,      FIXED) \
    X(chains_at_once,     MAX_CHAINS_AT_ONCE, NULL,            0, 2, 0,          DRAWN) \
    X(hash,               HASH_FUSED,         hash_form_names, 1, 0, HASH_FUSED, FIXED) \
    X(deferred_constant,  1,                  switch_names,    1, 0, true,       FIXED) \
    X(select_depths,      MAX_SELECT_DEPTHS,  NULL,            1, 0, 0,          FIXED) \
    X(record_levels,      MAX_RECORD_LEVELS,  NULL,            1, 0, 0,          FIXED) \
    X(deepest_records_in, AREA_VALUES,        area_names,      1, 0, AREA_TREE,  FIXED) \
    X(other_records_in,   AREA_VALUES,        area_names,      1, 0, AREA_TREE,  FIXED) \
    X(address_shortcuts,  1,                  switch_names,    1, 0, false,      FIXED) \
    X(paired_broadcasts,  1,                  switch_names,    1, 0, false,      FIXED) \
    X(picked_pointers,    MAX_COUNT,          NULL,            2, 0, 0,          NUDGED) \
    X(picked_children,    MAX_COUNT,          NULL,            2, 0, 0,          NUDGED) \
    X(scattered_records,  MAX_COUNT,          NULL,            1, 0, 0,          NUDGED) \
    X(early_records,      MAX_COUNT,          NULL,            1, 0, 0,          NUDGED) \
    X(merged_lanes,       1,                  switch_names,    3, 0, false,      FIXED) \
    X(shifted_pointers,   MAX_COUNT,          NULL,            3, 0, 0,          FIXED) \
    X(jump_tables,        MAX_COUNT,          NULL,            3, 0, 0,          FIXED) \
    X(summed_positions,   MAX_COUNT,          NULL,            3, 0, 3,          NUDGED) \
    X(early_parities,     MAX_COUNT,          NULL,            4, 0, 0,          FIXED) \
    X(arithmetic_steps,   MAX_COUNT,          NULL,            1, 3, OPEN,       NUDGED) \
    X(scalar_offload,     1,                  switch_names,    1, 0, true,       FIXED) \
    X(groups_in_flight,   MAX_COUNT,          NULL,            1, 3, OPEN,       NUDGED) \
    X(stagger,            MAX_COUNT,          NULL,            1, 3, OPEN,       NUDGED) \
    X(saves_scratch,      1,                  switch_names,    4, 0, false,      FIXED) \
    X(immediates,         MAX_COUNT,          NULL,            1, 3, OPEN,       NUDGED) \
    X(load_immediates,    MAX_COUNT,          NULL,            1, 3, OPEN,       NUDGED) \
    X(memory_broadcasts,  MAX_COUNT,          NULL,            1, 0, 0,          NUDGED) \
    X(select_broadcasts,  MAX_COUNT,          NULL,            2, 0, 0,          NUDGED) \
    X(scalar_constants,   1,                  switch_names,    2, 0, false,      FIXED) \
    X(constant_search,    1,                  switch_names,    2, 3, false,      FIXED)
// clang-format on

// In a region's facts, all zeros will do for the plain plan.
typedef struct {
#define PLAN_MEMBER(key, ...) uint32_t key;
    PLAN_KEYS(PLAN_MEMBER)
#undef PLAN_MEMBER
} Plan;

// Each front end has a use for only some of the keys, and leaves the others open.
typedef enum { PLAN_FOR_WALKS, PLAN_FOR_PROGRAMS, PLAN_USE_COUNT } PlanUse;

// Every choice open.
Plan plan_open(void);
// For a program that has no use for any of this.
Plan plan_plain(void);
bool plan_is_plain(const Plan *plan);
bool plans_equal(const Plan *a, const Plan *b);
// Whether the planner has nothing left to choose.
bool plan_is_made(const Plan *plan, PlanUse use);
// The first key that is not open though it has no such use, or null.
const char *plan_foreign_key(const Plan *plan, PlanUse use);
// Whether `plan` departs from any of the `bans` that `given` leaves open.
bool plan_uses_any(const Plan *plan, const Plan *bans, const Plan *given);
// `choices`, with its open ones taken from `defaults`.
Plan plan_merge(Plan choices, const Plan *defaults);
// The same with the least value of each key that the generator has.
Plan plan_or_least(Plan choices);
// In plan_vary.c: a plan near this one, with the same choices where they are `given`.
Plan plan_vary(Plan plan, const Plan *given, Random *random);

// Keys that are left out stay open. It reads the plans of every release.
bool plan_from_yaml(Plan *plan, const YamlNode *node, Error *error);
// "key: value" for each choice that is made, with `separator` between them.
void plan_format(Text *text, const Plan *plan, const char *separator);
void plan_json(Json *json, const char *name, const Plan *plan);

#endif
