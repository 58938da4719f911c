#include "api/check/list.h"

#include "support/file.h"
#include "support/intern.h"

#include <string.h>

// Fixed, so that a kernel whose time depends on its input always gets the same figure.
enum { DEFAULT_SEED = 1 };

static bool read_shape(const YamlNode *node, LoadOptions *load, Error *error) {
    const YamlNode *height = yaml_get(node, "height"), *rounds = yaml_get(node, "rounds"),
                   *batch = yaml_get(node, "batch");
    load->given |=
        (height ? GIVEN_HEIGHT : 0) | (rounds ? GIVEN_ROUNDS : 0) | (batch ? GIVEN_BATCH : 0);
    if (!yaml_u32(height, 0, MAX_HEIGHT, &load->shape.height, error) ||
        !yaml_u32(rounds, 0, MAX_ROUNDS, &load->shape.rounds, error) ||
        !yaml_u32(batch, 0, MAX_BATCH, &load->shape.batch, error))
        return false;
    Error reason;
    return shape_check(load->shape, &reason) || yaml_fail(error, node, "%s", reason.message);
}

static bool read_contract(const YamlNode *node, Entry *entry, Error *error) {
    int contract = entry->program ? CONTRACT_VALUES : CONTRACT_EXACT; // as gen and score have it
    if (!yaml_choice(node, contract_names, &contract, error))
        return false;
    entry->load.contract = entry->score.contract = (Contract)contract;
    entry->load.given |= node ? GIVEN_CONTRACT : 0;
    return true;
}

static bool read_machine(const YamlNode *node, Machine *machine, Error *error) {
    if (!node)
        return true;
    if (node->kind != YAML_SCALAR)
        return machine_from_yaml(machine, node, error);
    char *path = path_beside(node->source->path, node->text);
    bool ok = machine_read(machine, path, error);
    memory_free(path);
    return ok;
}

static bool read_defines(const YamlNode *node, Arena *arena, LoadOptions *load, Error *error) {
    if (!node)
        return true;
    if (node->kind != YAML_MAP)
        return yaml_fail(error, node, "expected parameters and their values, such as {N: 64}");
    Define *defines = ARENA_NEW(arena, Define, node->count);
    load->defines = defines;
    YAML_EACH (value, node) {
        Define *define = &defines[load->define_count++];
        define->name = value->key->text;
        if (!yaml_integer(value, INT32_MIN, UINT32_MAX, &define->value, error))
            return false;
    }
    return true;
}

static bool read_count(const YamlNode *node, int64_t min, uint64_t *count, Error *error) {
    int64_t value = (int64_t)*count;
    bool ok = yaml_integer(node, min, INT64_MAX, &value, error);
    *count = (uint64_t)value;
    return ok;
}

static bool read_scoring(const YamlNode *node, ScoreOptions *score, Error *error) {
    bool wide = false;
    bool ok = read_count(yaml_get(node, "seed"), 0, &score->seed, error) &&
              read_count(yaml_get(node, "runs"), 1, &score->runs, error) &&
              read_count(yaml_get(node, "max-cycles"), 1, &score->max_cycles, error) &&
              yaml_bool(yaml_get(node, "wide"), &wide, error);
    score->inputs = wide ? INPUTS_WIDE : INPUTS_NARROW;
    return ok;
}

static bool read_plan(const YamlNode *node, Plan *plan, Error *error) {
    if (node->kind != YAML_SCALAR)
        return plan_from_yaml(plan, node, error);
    char *path = path_beside(node->source->path, node->text);
    YamlFile file;
    bool ok = yaml_read(&file, path, error);
    if (ok) {
        ok = plan_from_yaml(plan, file.root, error);
        yaml_close(&file);
    }
    memory_free(path);
    return ok;
}

static bool read_effort(const YamlNode *node, SearchOptions *search, Error *error) {
    *search = GENERATE_SEARCH;
    uint32_t effort = (uint32_t)(search->effort / EFFORT_UNIT);
    bool ok = yaml_u32(node, 0, MAX_COUNT, &effort, error);
    search->effort = (uint64_t)effort * EFFORT_UNIT;
    return ok;
}

static bool read_kernel(const YamlNode *node, Entry *entry, Error *error) {
    const YamlNode *program = yaml_get(node, "program"), *plan = yaml_get(node, "plan");
    if (!program == !plan)
        return yaml_fail(error, node, "an entry needs either `program` or `plan`, and not both");
    const YamlNode *misfit = yaml_get(node, plan ? "define" : "effort");
    if (misfit)
        return yaml_fail(error, misfit->key, "`%s` does not go with `%s`", misfit->key->text,
                         plan ? "plan" : "program");
    if (plan) {
        entry->name = plan->kind == YAML_SCALAR ? plan->text : NULL;
        return read_plan(plan, &entry->plan, error) &&
               read_effort(yaml_get(node, "effort"), &entry->search, error);
    }
    if (!yaml_string(program, &entry->name, error))
        return false;
    entry->program = path_beside(node->source->path, entry->name);
    return true;
}

static bool read_entry(const YamlNode *node, Arena *arena, Entry *entry, Error *error) {
    *entry = (Entry){.node = node, .load = load_defaults(), .score = {.seed = DEFAULT_SEED}};
    if (!yaml_map(node,
                  YAML_NAMES("name", "program", "plan", "cycles", "height", "rounds", "batch",
                             "contract", "machine", "define", "effort", "seed", "runs", "wide",
                             "max-cycles", "timeout"),
                  error))
        return false;
    entry->figure = yaml_get(node, "cycles");
    return read_kernel(node, entry, error) &&
           yaml_string(yaml_get(node, "name"), &entry->name, error) &&
           (entry->name || yaml_require(node, "name", error)) &&
           read_count(entry->figure, 0, &entry->cycles, error) &&
           read_shape(node, &entry->load, error) &&
           read_contract(yaml_get(node, "contract"), entry, error) &&
           read_machine(yaml_get(node, "machine"), &entry->load.machine, error) &&
           read_defines(yaml_get(node, "define"), arena, &entry->load, error) &&
           read_scoring(node, &entry->score, error) &&
           yaml_u32(yaml_get(node, "timeout"), 1, UINT32_MAX, &entry->load.builder_seconds, error);
}

static bool check_name(const Entry *entry, Strings *names, Error *error) {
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
        ARRAY_PUSH(list->entries, (Entry){0});
        Entry *entry = &ARRAY_LAST(list->entries);
        ok = read_entry(node, &list->file.arena, entry, error) && check_name(entry, &names, error);
    }
    strings_free(&names);
    if (!ok)
        regression_free(list);
    return ok;
}

void regression_free(RegressionList *list) {
    ARRAY_EACH (Entry, entry, list->entries)
        memory_free(entry->program);
    ARRAY_FREE(list->entries);
    yaml_close(&list->file);
}

// Copies the file up to where an entry's first figure belongs, adds the key, and returns how far
// it copied. The figure follows the entry's last one-line value.
static size_t add_figure_key(Text *text, const Entry *entry, size_t copied) {
    const char *old = entry->node->source->text;
    const YamlNode *anchor = entry->node->first;
    YAML_EACH (value, entry->node)
        if (value->kind == YAML_SCALAR)
            anchor = value;
    if (old[entry->node->start] == '{') {
        text_add_bytes(text, old + copied, anchor->end - copied);
        text_add(text, ", cycles: ");
        return anchor->end;
    }
    size_t line_end = anchor->end + strcspn(old + anchor->end, "\r\n"), line = anchor->key->start;
    while (line && old[line - 1] != '\n')
        line--;
    text_add_bytes(text, old + copied, line_end - copied);
    text_add(text, strstr(old, "\r\n") ? "\r\n" : "\n");
    text_add_repeated(text, " ", anchor->key->start - line);
    text_add(text, "cycles: ");
    return line_end;
}

static void add_rewritten(Text *text, const RegressionList *list, const uint64_t *figures) {
    const Source *old = &list->file.source;
    size_t copied = 0;
    for (size_t i = 0; i < list->entries.count; i++) {
        const Entry *entry = &list->entries.items[i];
        if (figures[i] == KEEP_FIGURE)
            continue;
        if (entry->figure) {
            text_add_bytes(text, old->text + copied, entry->figure->start - copied);
            copied = entry->figure->end;
        } else {
            copied = add_figure_key(text, entry, copied);
        }
        text_add_integer(text, (int64_t)figures[i]);
    }
    text_add(text, old->text + copied);
}

// A check can take long enough for someone to edit the list meanwhile.
static bool is_unchanged(const Source *old, Error *error) {
    Source now;
    if (!source_read(&now, old->path, old->size + MEGABYTES(1), error))
        return false;
    bool same = strcmp(now.text, old->text) == 0;
    source_free(&now);
    return same ||
           error_set(error, "%s changed during the check, so it was not updated", old->path);
}

static bool still_parses(Source source, Error *error) {
    YamlFile file;
    if (!yaml_parse(&file, source, error))
        return error_set(error, "%s: cannot tell where `cycles` goes; add it by hand", source.path);
    yaml_close(&file);
    return true;
}

bool regression_rewrite(const RegressionList *list, const uint64_t *figures, Error *error) {
    const Source *old = &list->file.source;
    Text text = {0};
    text_add(&text, source_had_mark(old) ? "\xEF\xBB\xBF" : "");
    size_t mark = text.length;
    add_rewritten(&text, list, figures);
    bool ok = still_parses((Source){old->path, text.chars + mark, text.length - mark}, error) &&
              is_unchanged(old, error) && file_write(old->path, text.chars, text.length, error);
    text_free(&text);
    return ok;
}
