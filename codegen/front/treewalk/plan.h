// A plan: every choice that goes into a tree-walk kernel. docs/generating.md explains each.
#ifndef VLIW_CODEGEN_FRONT_TREEWALK_PLAN_H
#define VLIW_CODEGEN_FRONT_TREEWALK_PLAN_H

#include "isa/machine.h"
#include "isa/shape.h"
#include "support/json.h"
#include "support/memory.h"

// What a kernel is for.
typedef struct {
    Shape shape;
    Contract contract;
    Machine machine;
} Target;

typedef enum { HASH_STAGES, HASH_MULTIPLY_ADD, HASH_FUSED } HashForm;
typedef enum { AREA_TREE, AREA_INDICES, AREA_VALUES, AREA_COUNT } MemoryArea;

enum { MAX_SELECT_DEPTHS = 7, MAX_RECORD_LEVELS = (MAX_HEIGHT + 1) / 2, MAX_COUNT = 1 << 20 };

// X(key, greatest value, the names of its values or null)
#define PLAN_CHOICES(X)                                                                            \
    X(hash, HASH_FUSED, hash_form_names)                                                           \
    X(deferred_constant, 1, switch_names)                                                          \
    X(select_depths, MAX_SELECT_DEPTHS, NULL)                                                      \
    X(record_levels, MAX_RECORD_LEVELS, NULL)                                                      \
    X(deepest_records_in, AREA_VALUES, area_names)                                                 \
    X(other_records_in, AREA_VALUES, area_names)                                                   \
    X(address_shortcuts, 1, switch_names)                                                          \
    X(paired_broadcasts, 1, switch_names)                                                          \
    X(picked_pointers, MAX_COUNT, NULL)                                                            \
    X(picked_children, MAX_COUNT, NULL)                                                            \
    X(scattered_records, MAX_COUNT, NULL)                                                          \
    X(early_records, MAX_COUNT, NULL)                                                              \
    X(flow_relief, MAX_COUNT, NULL)                                                                \
    X(scalar_offload, 1, switch_names)                                                             \
    X(groups_in_flight, MAX_COUNT, NULL)                                                           \
    X(stagger, MAX_COUNT, NULL)                                                                    \
    X(immediates, MAX_COUNT, NULL)                                                                 \
    X(load_immediates, MAX_COUNT, NULL)                                                            \
    X(memory_broadcasts, MAX_COUNT, NULL)                                                          \
    X(select_broadcasts, MAX_COUNT, NULL)                                                          \
    X(scalar_constants, 1, switch_names)                                                           \
    X(constant_search, 1, switch_names)

#define PLAN_FIELD(key, ...) uint32_t key;
typedef struct {
    PLAN_CHOICES(PLAN_FIELD)
} Plan;
#undef PLAN_FIELD

#define OPEN UINT32_MAX // a choice that is left to the planner

// Every choice open.
Plan plan_open(void);
bool plan_is_made(const Plan *plan);
// Whether `plan` departs from any of the `bans` that `given` leaves open.
bool plan_uses_any(const Plan *plan, const Plan *bans, const Plan *given);
// `choices`, with its open ones taken from `defaults`.
Plan plan_merge(Plan choices, const Plan *defaults);

// Keys that are left out stay open.
bool plan_from_yaml(Plan *plan, const YamlNode *node, Error *error);
// The plan without the keys that a whole plan of an older release lacks, if that means the same.
Plan plan_as_older(Plan plan);
// "key: value" for each choice that is made, with `separator` between them.
void plan_format(Text *text, const Plan *plan, const char *separator);
// Of a plan whose choices are all made.
void plan_json(Json *json, const char *key, const Plan *plan);

typedef enum { LOOKUP_SELECT, LOOKUP_RECORD, LOOKUP_CHILD, LOOKUP_GATHER } LookupMethod;

// How the nodes of a depth are found: selects come first, then pairs of depths, then gathers.
LookupMethod plan_lookup(const Plan *plan, uint32_t depth);

// The depth at which the selects and the records end.
static inline uint32_t plan_first_gather(const Plan *plan) {
    return MAX(plan->select_depths, 1) + 2 * plan->record_levels;
}

// How many depths the walkers reach.
static inline uint32_t shape_depths(Shape shape) {
    return shape.rounds < shape.height + 1 ? shape.rounds : shape.height + 1;
}

// The depth at which the walkers end.
static inline uint32_t shape_final_depth(Shape shape) {
    return shape.rounds % (shape.height + 1);
}

static inline uint32_t shape_groups(Shape shape) {
    return (shape.batch + VLEN - 1) / VLEN;
}

#endif
