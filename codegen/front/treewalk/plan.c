#include "codegen/front/treewalk/plan.h"

#include "support/memory.h"

#include <string.h>

static const char *const hash_form_names[] = {"stages", "multiply_add", "fused", NULL};
static const char *const area_names[] = {"tree", "indices", "values", NULL};
static const char *const switch_names[] = {"false", "true", NULL};

typedef struct {
    const char *key;
    size_t offset;
    uint32_t greatest;
    const char *const *names;
} PlanKey;

#define CHOICE_ROW(key, greatest, names) {#key, offsetof(Plan, key), greatest, names},
#define CHOICE_KEY(key, ...) #key,
static const PlanKey choice_table[] = {PLAN_CHOICES(CHOICE_ROW)};
static const char *const choice_keys[] = {PLAN_CHOICES(CHOICE_KEY) NULL};

static uint32_t *field(Plan *plan, const PlanKey *choice) {
    return (uint32_t *)((char *)plan + choice->offset);
}

static uint32_t value_of(const Plan *plan, const PlanKey *choice) {
    return *(const uint32_t *)((const char *)plan + choice->offset);
}

Plan plan_open(void) {
    Plan plan;
    memset(&plan, 0xFF, sizeof plan);
    return plan;
}

bool plan_is_made(const Plan *plan) {
    for (size_t i = 0; i < COUNT_OF(choice_table); i++)
        if (value_of(plan, &choice_table[i]) == OPEN)
            return false;
    return true;
}

bool plan_uses_any(const Plan *plan, const Plan *bans, const Plan *given) {
    for (const PlanKey *key = choice_table; key < choice_table + COUNT_OF(choice_table); key++)
        if (value_of(given, key) == OPEN && value_of(bans, key) != OPEN &&
            value_of(plan, key) != value_of(bans, key))
            return true;
    return false;
}

Plan plan_merge(Plan choices, const Plan *defaults) {
    for (size_t i = 0; i < COUNT_OF(choice_table); i++)
        if (value_of(&choices, &choice_table[i]) == OPEN)
            *field(&choices, &choice_table[i]) = value_of(defaults, &choice_table[i]);
    return choices;
}

static bool read_choice(const YamlNode *node, const PlanKey *choice, uint32_t *value,
                        Error *error) {
    if (!choice->names)
        return yaml_u32(node, 0, choice->greatest, value, error);
    bool is_on = false;
    int index = 0;
    bool is_read = choice->names == switch_names ? yaml_bool(node, &is_on, error)
                                                 : yaml_choice(node, choice->names, &index, error);
    *value = is_on ? 1 : (uint32_t)index;
    return is_read;
}

// The choices that older releases lacked, as their plans made them.
static Plan newer_choices(void) {
    Plan newer = plan_open();
    newer.picked_pointers = newer.picked_children = newer.select_broadcasts = 0;
    newer.scalar_constants = newer.constant_search = false;
    return newer;
}

// A plan that makes every choice but the newer ones was written before they existed.
static void complete_older_plan(Plan *plan) {
    Plan newer = newer_choices();
    for (const PlanKey *key = choice_table; key < choice_table + COUNT_OF(choice_table); key++)
        if ((value_of(plan, key) == OPEN) == (value_of(&newer, key) == OPEN))
            return;
    *plan = plan_merge(*plan, &newer);
}

Plan plan_as_older(Plan plan) {
    Plan newer = newer_choices();
    Plan open = plan_open();
    if (!plan_is_made(&plan) || plan_uses_any(&plan, &newer, &open))
        return plan;
    for (const PlanKey *key = choice_table; key < choice_table + COUNT_OF(choice_table); key++)
        if (value_of(&newer, key) != OPEN)
            *field(&plan, key) = OPEN;
    return plan;
}

bool plan_from_yaml(Plan *plan, const YamlNode *node, Error *error) {
    *plan = plan_open();
    if (!yaml_map(node, choice_keys, error))
        return false;
    for (size_t i = 0; i < COUNT_OF(choice_table); i++) {
        const PlanKey *choice = &choice_table[i];
        const YamlNode *value = yaml_get(node, choice->key);
        if (value && !read_choice(value, choice, field(plan, choice), error))
            return false;
    }
    complete_older_plan(plan);
    if (!plan->groups_in_flight)
        return yaml_fail(error, yaml_get(node, "groups_in_flight"), "expected at least one group");
    return true;
}

void plan_format(Text *text, const Plan *plan, const char *separator) {
    const char *before = "";
    for (size_t i = 0; i < COUNT_OF(choice_table); i++) {
        const PlanKey *choice = &choice_table[i];
        uint32_t value = value_of(plan, choice);
        if (value == OPEN)
            continue;
        text_printf(text, "%s%s: ", before, choice->key);
        if (choice->names)
            text_add(text, choice->names[value]);
        else
            text_add_integer(text, value);
        before = separator;
    }
}

void plan_json(Json *json, const char *key, const Plan *plan) {
    json_open_object(json, key);
    for (size_t i = 0; i < COUNT_OF(choice_table); i++) {
        const PlanKey *choice = &choice_table[i];
        uint32_t value = value_of(plan, choice);
        if (choice->names == switch_names)
            json_bool(json, choice->key, value);
        else if (choice->names)
            json_string(json, choice->key, choice->names[value]);
        else
            json_integer(json, choice->key, value);
    }
    json_close_object(json);
}

LookupMethod plan_lookup(const Plan *plan, uint32_t depth) {
    if (!depth || depth < plan->select_depths)
        return LOOKUP_SELECT;
    if (depth >= plan_first_gather(plan))
        return LOOKUP_GATHER;
    return (depth - plan->select_depths) % 2 ? LOOKUP_CHILD : LOOKUP_RECORD;
}
