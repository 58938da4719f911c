#include "codegen/passes/plan.h"

#include "support/memory.h"

#include <string.h>

static const char *const hash_form_names[] = {"stages", "multiply_add", "fused", NULL};
static const char *const area_names[] = {"tree", "indices", "values", NULL};
static const char *const switch_names[] = {"false", "true", NULL};

// X(the key as released plans have it, the key that now has its meaning)
#define RETIRED_KEYS(X) X(flow_relief, arithmetic_steps)

enum { LAST_RELEASED_EDITION = 3 };

typedef struct {
    const char *name;
    size_t offset;
    uint32_t greatest;
    const char *const *names;
    uint8_t since[PLAN_USE_COUNT];
    uint32_t plain;
} PlanKey;

#define KEY_ROW(key, greatest, names, walks, programs, plain, variation)                           \
    {#key, offsetof(Plan, key), greatest, names, {walks, programs}, plain},
static const PlanKey key_rows[] = {PLAN_KEYS(KEY_ROW)};
static const struct {
    const PlanKey *items;
    size_t count;
} keys = {key_rows, COUNT_OF(key_rows)};

static uint32_t *field(Plan *plan, const PlanKey *key) {
    return (uint32_t *)((char *)plan + key->offset);
}

static uint32_t value_of(const Plan *plan, const PlanKey *key) {
    return *(const uint32_t *)((const char *)plan + key->offset);
}

Plan plan_open(void) {
    Plan plan;
    memset(&plan, 0xFF, sizeof plan);
    return plan;
}

static Plan or_plain(Plan plan, PlanUse use) {
    ARRAY_EACH (const PlanKey, key, keys)
        if (key->since[use] && value_of(&plan, key) == OPEN)
            *field(&plan, key) = key->plain;
    return plan;
}

Plan plan_plain(void) {
    return or_plain(plan_open(), PLAN_FOR_PROGRAMS);
}

bool plans_equal(const Plan *a, const Plan *b) {
    return memcmp(a, b, sizeof *a) == 0;
}

bool plan_is_plain(const Plan *plan) {
    Plan plain = plan_plain();
    return plans_equal(plan, &plain) || plans_equal(plan, &(Plan){0});
}

bool plan_is_made(const Plan *plan, PlanUse use) {
    ARRAY_EACH (const PlanKey, key, keys)
        if (key->since[use] && value_of(plan, key) == OPEN &&
            (use == PLAN_FOR_WALKS || key->plain != OPEN))
            return false;
    return true;
}

const char *plan_foreign_key(const Plan *plan, PlanUse use) {
    ARRAY_EACH (const PlanKey, key, keys)
        if (!key->since[use] && value_of(plan, key) != OPEN)
            return key->name;
    return NULL;
}

bool plan_uses_any(const Plan *plan, const Plan *bans, const Plan *given) {
    ARRAY_EACH (const PlanKey, key, keys)
        if (value_of(given, key) == OPEN && value_of(bans, key) != OPEN &&
            value_of(plan, key) != value_of(bans, key))
            return true;
    return false;
}

Plan plan_merge(Plan choices, const Plan *defaults) {
    ARRAY_EACH (const PlanKey, key, keys)
        if (value_of(&choices, key) == OPEN)
            *field(&choices, key) = value_of(defaults, key);
    return choices;
}

Plan plan_or_least(Plan choices) {
    ARRAY_EACH (const PlanKey, key, keys)
        if (key->since[PLAN_FOR_WALKS] && value_of(&choices, key) == OPEN)
            *field(&choices, key) = 0;
    return choices;
}

// Of a key that is left out, `node` is null.
static bool read_choice(Plan *plan, const PlanKey *key, const YamlNode *node, Error *error) {
    if (!node || !key->names)
        return yaml_u32(node, 0, key->greatest, field(plan, key), error);
    bool is_on = false;
    int index = 0;
    bool is_read = key->names == switch_names ? yaml_bool(node, &is_on, error)
                                              : yaml_choice(node, key->names, &index, error);
    *field(plan, key) = is_on ? 1 : (uint32_t)index;
    return is_read;
}

static bool read_retired(Plan *plan, const YamlNode *node, size_t successor, Error *error) {
    const PlanKey *key = keys.items;
    while (key->offset != successor)
        key++;
    if (node && value_of(plan, key) != OPEN)
        return yaml_fail(error, node, "this is an older name of %s, which is given too", key->name);
    return read_choice(plan, key, node, error);
}

// Whether it makes just the choices that there were in that edition.
static bool is_whole_in(const Plan *plan, PlanUse use, unsigned edition) {
    bool has_any = false;
    ARRAY_EACH (const PlanKey, key, keys) {
        bool existed = key->since[use] && key->since[use] <= edition;
        if (existed != (value_of(plan, key) != OPEN))
            return false;
        has_any |= existed;
    }
    return has_any;
}

bool plan_from_yaml(Plan *plan, const YamlNode *node, Error *error) {
#define KEY_NAME(key, ...) #key,
#define READ_RETIRED(key, successor)                                                               \
    &&read_retired(plan, yaml_get(node, #key), offsetof(Plan, successor), error)
    static const char *const names[] = {PLAN_KEYS(KEY_NAME) RETIRED_KEYS(KEY_NAME) NULL};
    *plan = plan_open();
    bool is_read = yaml_map(node, names, error);
    ARRAY_EACH (const PlanKey, key, keys)
        is_read = is_read && read_choice(plan, key, yaml_get(node, key->name), error);
    if (!(is_read RETIRED_KEYS(READ_RETIRED)))
        return false;
    for (PlanUse use = 0; use < PLAN_USE_COUNT; use++)
        for (unsigned edition = 1; edition <= LAST_RELEASED_EDITION; edition++)
            if (is_whole_in(plan, use, edition))
                *plan = or_plain(*plan, use);
    return plan->groups_in_flight ||
           yaml_fail(error, yaml_get(node, "groups_in_flight"), "expected at least one group");
}

void plan_format(Text *text, const Plan *plan, const char *separator) {
    const char *before = "";
    ARRAY_EACH (const PlanKey, key, keys) {
        uint32_t value = value_of(plan, key);
        if (value == OPEN)
            continue;
        text_printf(text, "%s%s: ", before, key->name);
        if (key->names)
            text_add(text, key->names[value]);
        else
            text_add_integer(text, value);
        before = separator;
    }
}

void plan_json(Json *json, const char *name, const Plan *plan) {
    json_open_object(json, name);
    ARRAY_EACH (const PlanKey, key, keys) {
        uint32_t value = value_of(plan, key);
        if (value == OPEN)
            continue;
        if (key->names == switch_names)
            json_bool(json, key->name, value);
        else if (key->names)
            json_string(json, key->name, key->names[value]);
        else
            json_integer(json, key->name, value);
    }
    json_close_object(json);
}
