#include "api/check/list.h"

#include "support/intern.h"

// Fixed, so that a kernel whose time depends on its input always gets the same figure.
enum { DEFAULT_SEED = 1 };

static bool read_number(const YamlNode *node, SettingId id, Settings *settings, Error *error) {
    int64_t least, greatest, value = 0;
    setting_range(id, &least, &greatest);
    int contract = 0;
    bool is_on = false;
    if (id == SETTING_CONTRACT)
        return yaml_choice(node, contract_names, &contract, error) &&
               settings_set_number(settings, id, (uint64_t)contract, error);
    if (id == SETTING_WIDE)
        return yaml_bool(node, &is_on, error) && settings_set_number(settings, id, is_on, error);
    return yaml_integer(node, least, greatest, &value, error) &&
           settings_set_number(settings, id, (uint64_t)value, error);
}

static bool read_defines(const YamlNode *node, Settings *settings, Error *error) {
    if (node->kind != YAML_MAP)
        return yaml_fail(error, node, "expected parameters and their values, such as {N: 64}");
    YAML_EACH (item, node) {
        int64_t value = 0;
        if (!yaml_integer(item, INT32_MIN, UINT32_MAX, &value, error))
            return false;
        settings_define(settings, item->key->text, value);
    }
    return true;
}

// A path counts from the list's folder.
static bool read_file(const YamlNode *node, SettingId id, Settings *settings, Error *error) {
    const char *name = NULL;
    if (!yaml_string(node, &name, error))
        return false;
    char *path = path_beside(node->source->path, name);
    bool is_read = settings_set(settings, id, path, error);
    memory_free(path);
    return is_read;
}

static bool read_setting(const YamlNode *node, SettingId id, Settings *settings, Error *error) {
    const char *text = NULL;
    if (setting_is_number(id))
        return read_number(node, id, settings, error);
    if (id == SETTING_DEFINE)
        return read_defines(node, settings, error);
    if (id == SETTING_BUILDER)
        return yaml_string(node, &text, error) && settings_set(settings, id, text, error);
    if (id == SETTING_MACHINE && node->kind != YAML_SCALAR)
        return machine_from_yaml(&settings->machine, node, error);
    if (id == SETTING_PLAN && node->kind != YAML_SCALAR)
        return plan_from_yaml(&settings->plan, node, error);
    return read_file(node, id, settings, error);
}

static bool read_kernel(const YamlNode *node, ListEntry *entry, Error *error) {
    const YamlNode *program = yaml_get(node, "program"), *plan = yaml_get(node, "plan");
    if (!program == !plan)
        return yaml_fail(error, node, "an entry needs either `program` or `plan`, and not both");
    for (const char *const *key = plan ? YAML_NAMES("define", "builder", "reference")
                                       : YAML_NAMES("effort");
         *key; key++)
        if (yaml_get(node, *key))
            return yaml_fail(error, yaml_get(node, *key)->key, "`%s` does not go with `%s`", *key,
                             plan ? "plan" : "program");
    if (plan) {
        entry->name = plan->kind == YAML_SCALAR ? plan->text : NULL;
        return true;
    }
    if (!yaml_string(program, &entry->name, error))
        return false;
    entry->program = path_beside(node->source->path, entry->name);
    return true;
}

static bool read_entry(const YamlNode *node, ListEntry *entry, Error *error) {
    *entry = (ListEntry){.node = node, .settings = settings_default()};
    settings_set_number(&entry->settings, SETTING_SEED, DEFAULT_SEED, error);
    if (!yaml_map(node,
                  YAML_NAMES("name", "program", "plan", "cycles", "height", "rounds", "batch",
                             "contract", "machine", "define", "effort", "seed", "runs", "wide",
                             "max-cycles", "timeout", "builder", "reference"),
                  error))
        return false;
    entry->figure = yaml_get(node, "cycles");
    int64_t cycles = 0;
    if (!read_kernel(node, entry, error) ||
        !yaml_string(yaml_get(node, "name"), &entry->name, error) ||
        (!entry->name && !yaml_require(node, "name", error)) ||
        !yaml_integer(entry->figure, 0, INT64_MAX, &cycles, error))
        return false;
    entry->cycles = (uint64_t)cycles;
    YAML_EACH (value, node) {
        SettingId id = setting_find(value->key->text);
        if (id != SETTING_COUNT && !read_setting(value, id, &entry->settings, error))
            return false;
    }
    return true;
}

static bool check_name(const ListEntry *entry, Strings *names, Error *error) {
    if (!*entry->name || strpbrk(entry->name, "\r\n"))
        return yaml_fail(error, entry->node, "an entry's name must be one line of text");
    if (strings_find(names, entry->name))
        return yaml_fail(error, entry->node, "another entry is already called '%s'", entry->name);
    strings_intern(names, entry->name);
    return true;
}

bool regression_read(RegressionList *list, const char *path, Error *error) {
    *list = (RegressionList){0};
    if (!yaml_read(&list->file, path, error))
        return false;
    const YamlNode *root = list->file.root;
    bool ok = (root->kind == YAML_LIST && root->count) ||
              yaml_fail(error, root,
                        "expected a list of entries, such as "
                        "`- {name: mine, program: perf_takehome.py, cycles: 1361}`");
    Strings names = {0};
    for (const YamlNode *node = root->first; ok && node; node = node->next) {
        ARRAY_PUSH(list->entries, (ListEntry){0});
        ListEntry *entry = &ARRAY_LAST(list->entries);
        ok = read_entry(node, entry, error) && check_name(entry, &names, error);
    }
    strings_free(&names);
    if (!ok)
        regression_free(list);
    return ok;
}

void regression_free(RegressionList *list) {
    ARRAY_EACH (ListEntry, entry, list->entries) {
        memory_free(entry->program);
        settings_free(&entry->settings);
    }
    ARRAY_FREE(list->entries);
    yaml_close(&list->file);
}
