#include "codegen/passes/plan.h"

PassPlan pass_plan_with(PassPlan plan, const PassChoices *choices) {
#define TAKE_KEY(key, most) plan.key = choices->is_given.key ? choices->values.key : plan.key;
    PASS_PLAN_KEYS(TAKE_KEY)
    return plan;
}

PassChoices pass_choices_of(PassPlan plan) {
#define GIVE_KEY(key, most) .key = 1,
    return (PassChoices){plan, {PASS_PLAN_KEYS(GIVE_KEY)}};
}

static bool read_key(const YamlNode *node, uint32_t most, uint32_t *value, uint32_t *is_given,
                     Error *error) {
    *is_given |= node != NULL;
    if (most > 1)
        return yaml_u32(node, 0, most, value, error);
    bool is_set = *value;
    bool ok = yaml_bool(node, &is_set, error);
    *value = is_set;
    return ok;
}

bool pass_choices_from_yaml(PassChoices *choices, const YamlNode *node, Error *error) {
#define KEY_NAME(key, most) #key,
#define READ_KEY(key, most)                                                                        \
    &&read_key(yaml_get(node, #key), most, &choices->values.key, &choices->is_given.key, error)
    static const char *const names[] = {PASS_PLAN_KEYS(KEY_NAME) NULL};
    return yaml_map(node, names, error) PASS_PLAN_KEYS(READ_KEY);
}

bool pass_plan_is_in(const YamlNode *node) {
#define HAS_KEY(key, most) || yaml_get(node, #key)
    return node->kind == YAML_MAP && (false PASS_PLAN_KEYS(HAS_KEY));
}

static void format_key(Text *text, const char *key, uint32_t most, uint32_t value) {
    if (most > 1)
        text_printf(text, "%s: %u", key, value);
    else
        text_printf(text, "%s: %s", key, value ? "true" : "false");
}

void pass_plan_format(Text *text, const PassPlan *plan, const char *separator) {
#define FORMAT_KEY(key, most) format_key(text, #key, most, plan->key), text_add(text, separator);
    PASS_PLAN_KEYS(FORMAT_KEY)
    text_truncate(text, text->length - strlen(separator));
}
