// A plan: the choices that the passes do not make for themselves, because each pays only together
// with others. The planner finds one by trial, and a user may fix any part of it.
#ifndef VLIW_CODEGEN_PASSES_PLAN_H
#define VLIW_CODEGEN_PASSES_PLAN_H

#include "isa/machine.h"
#include "support/text.h"

enum { MAX_SELECT_ENTRIES = 64, MAX_RECORD_STEPS = 3, MAX_CHAINS_AT_ONCE = 1 << 16 };

// X(key, most). A key whose most is 1 is written as true or false.
// clang-format off
#define PASS_PLAN_KEYS(X) \
    X(undo_lookups,       1)                  /* gathers: hand-made lookups become gathers first */ \
    X(select_entries,     MAX_SELECT_ENTRIES) /* lookup: takes tables up to this size; 0 weighs each */ \
    X(record_steps,       MAX_RECORD_STEPS)   /* records: the steps of a descent that one serves */ \
    X(largest_table,      MAX_MEMORY_WORDS)   /* records: in words, that may be laid out again */ \
    X(paired_picks,       1)                  /* records: two selects pick a child, with no copies */ \
    X(anchored_addresses, 1)                  /* addresses: each is made from an earlier one */ \
    X(chains_at_once,     MAX_CHAINS_AT_ONCE) /* stagger: under way together; 0 tries several */
// clang-format on

// All zeros is the plan of a program that has no use for any of this.
typedef struct {
#define PASS_PLAN_MEMBER(key, most) uint32_t key;
    PASS_PLAN_KEYS(PASS_PLAN_MEMBER)
#undef PASS_PLAN_MEMBER
    uint32_t keeps_shared_sums, arithmetic_steps, groups_in_flight, stagger, paired_broadcasts,
        immediates, load_immediates, memory_broadcasts, select_broadcasts, constant_search;
} PassPlan;

// Part of a plan. All zeros leaves every choice to the planner.
typedef struct {
    PassPlan values;
    PassPlan is_given; // 1 for each key that is
} PassChoices;

// `plan`, but for the keys that are given.
PassPlan pass_plan_with(PassPlan plan, const PassChoices *choices);
PassChoices pass_choices_of(PassPlan plan); // with every key given

bool pass_choices_from_yaml(PassChoices *choices, const YamlNode *node, Error *error);
// Whether a map has any of these keys.
bool pass_plan_is_in(const YamlNode *node);
// As YAML that reads back, with the separator between the keys.
void pass_plan_format(Text *text, const PassPlan *plan, const char *separator);

#endif
