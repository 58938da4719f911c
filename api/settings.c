#include "api/settings.h"

#include "judge/workloads/source.h"
#include "support/random.h"
#include "support/suggest.h"

#include <inttypes.h>

_Static_assert(SETTING_COUNT <= 32, "`given` has a bit for each");

typedef bool SettingReader(Settings *settings, const Source *source, Error *error);
#define DECLARE_READER(id, name, reader) static SettingReader reader;
TEXT_SETTINGS(DECLARE_READER)

static const struct {
    const char *name;
    int64_t least, greatest;
    SettingReader *read; // null for a number
} table[SETTING_COUNT] = {
#define NUMBER_ROW(id, name, member, least, greatest) {name, least, greatest, NULL},
#define TEXT_ROW(id, name, reader) {name, 0, 0, reader},
    NUMBER_SETTINGS(NUMBER_ROW) TEXT_SETTINGS(TEXT_ROW)};

// Of the settings that name a file.
static const size_t max_file_bytes[SETTING_COUNT] = {
    [SETTING_MACHINE] = MEGABYTES(1),
    [SETTING_MEMORY] = MAX_PROGRAM_BYTES,
    [SETTING_PLAN] = MEGABYTES(1),
    [SETTING_REFERENCE] = MAX_SOURCE_BYTES,
};

Settings settings_default(void) {
    return (Settings){.machine = machine_default(), .shape = SCORED_SHAPE, .plan = plan_open()};
}

void settings_free(Settings *settings) {
    source_free(&settings->reference);
    ARRAY_FREE(settings->memory);
    arena_free(&settings->arena);
}

SettingId setting_find(const char *name) {
    SettingId id = 0;
    while (id < SETTING_COUNT && strcmp(table[id].name, name) != 0)
        id++;
    return id;
}

const char *setting_name(SettingId id) {
    return table[id].name;
}

bool setting_is_number(SettingId id) {
    return !table[id].read;
}

void setting_range(SettingId id, int64_t *least, int64_t *greatest) {
    *least = table[id].least;
    *greatest = table[id].greatest;
}

// For an error whose message opens with the setting's name.
static bool blame(Error *error, SettingId id) {
    return error_remedy(error, table[id].name, NULL);
}

bool settings_set_number(Settings *settings, SettingId id, uint64_t value, Error *error) {
    if (value < (uint64_t)table[id].least || value > (uint64_t)table[id].greatest) {
        error_set(error, "%s must be from %" PRId64 " to %" PRId64 ", not %" PRIu64, table[id].name,
                  table[id].least, table[id].greatest, value);
        return blame(error, id);
    }
    switch (id) {
#define ASSIGN(id, name, member, ...)                                                              \
    case SETTING_##id:                                                                             \
        settings->member = value;                                                                  \
        break;
        NUMBER_SETTINGS(ASSIGN)
    default:
        break;
    }
    settings->given |= UINT32_C(1) << id;
    return true;
}

static const char *keep(Settings *settings, const char *string) {
    return arena_string(&settings->arena, string, strlen(string));
}

void settings_define(Settings *settings, const char *name, int64_t value) {
    size_t count = settings->define_count, index = 0;
    while (index < count && strcmp(settings->defines[index].name, name) != 0)
        index++;
    Define *defines = (Define *)settings->defines; // they lie in the arena
    if (index == count) {
        defines = ARENA_NEW(&settings->arena, Define, count + 1);
        for (size_t i = 0; i < count; i++)
            defines[i] = settings->defines[i];
        defines[count++].name = keep(settings, name);
    }
    defines[index].value = value;
    settings->defines = defines;
    settings->define_count = count;
    settings->given |= GIVEN(DEFINE);
}

static bool read_define(Settings *settings, const Source *source, Error *error) {
    const char *text = source->text, *equals = strchr(text, '=');
    int64_t value;
    if (!equals || equals == text || !parse_integer(equals + 1, &value)) {
        error_set(error, "define needs NAME=NUMBER, not '%s'", text);
        return blame(error, SETTING_DEFINE);
    }
    settings_define(settings, arena_string(&settings->arena, text, (size_t)(equals - text)), value);
    return true;
}

static bool read_builder(Settings *settings, const Source *source, Error *error) {
    (void)error;
    settings->builder = keep(settings, source->text);
    return true;
}

static bool read_passes(PassSet *set, SettingId id, const char *list, Error *error) {
    PassSet named = 0;
    if (!pass_set_parse(list, &named, error))
        return error_in_setting(error, table[id].name);
    *set = named;
    return true;
}

static bool read_dump(Settings *settings, const Source *source, Error *error) {
    return read_passes(&settings->passes.dump, SETTING_DUMP, source->text, error);
}

static bool read_skip(Settings *settings, const Source *source, Error *error) {
    return read_passes(&settings->passes.skip, SETTING_SKIP, source->text, error);
}

static bool read_up_to(Settings *settings, const Source *source, Error *error) {
    return pack_step_parse(source->text, &settings->up_to, error) ||
           error_in_setting(error, table[SETTING_UP_TO].name);
}

static bool read_machine(Settings *settings, const Source *source, Error *error) {
    YamlFile file;
    if (!yaml_parse(&file, *source, error))
        return false;
    Machine machine = machine_default();
    bool is_read = machine_from_yaml(&machine, file.root, error);
    if (is_read)
        settings->machine = machine;
    yaml_close(&file);
    return is_read;
}

static bool read_plan(Settings *settings, const Source *source, Error *error) {
    YamlFile file;
    if (!yaml_parse(&file, *source, error))
        return false;
    Plan plan;
    bool is_read = plan_from_yaml(&plan, file.root, error);
    if (is_read)
        settings->plan = plan;
    yaml_close(&file);
    return is_read;
}

static void adopt_memory(Settings *settings, Image image, const char *name) {
    settings->memory_name = keep(settings, name);
    ARRAY_FREE(settings->memory);
    settings->memory = image;
    settings->given |= GIVEN(MEMORY);
}

void settings_set_memory(Settings *settings, const uint32_t *words, size_t count) {
    Image image = {memory_copy(words, count, sizeof *words), count, count};
    adopt_memory(settings, image, "the memory image");
}

static bool read_memory(Settings *settings, const Source *source, Error *error) {
    Image image = {0};
    ARRAY_RESERVE(image, 1); // an empty image is an image too
    if (!image_parse(&image, source, error)) {
        ARRAY_FREE(image);
        return false;
    }
    adopt_memory(settings, image, source->path);
    return true;
}

static bool read_reference(Settings *settings, const Source *source, Error *error) {
    (void)error; // it is parsed once its parameters are known
    Source copy = source_copy(source);
    source_free(&settings->reference);
    settings->reference = copy;
    return true;
}

bool settings_set_source(Settings *settings, SettingId id, const Source *source, Error *error) {
    if (!table[id].read(settings, source, error))
        return false;
    settings->given |= UINT32_C(1) << id;
    return true;
}

static bool set_from_file(Settings *settings, SettingId id, const char *path, Error *error) {
    if (id == SETTING_REFERENCE && !path_has_extension(path, ".vk")) {
        error_set(error, "reference needs a .vk source, not %s", path);
        return blame(error, id);
    }
    settings_note_input(settings, path);
    Source source;
    bool is_set = source_read(&source, path, max_file_bytes[id], error) &&
                  settings_set_source(settings, id, &source, error);
    source_free(&source);
    return is_set;
}

static bool set_from_number(Settings *settings, SettingId id, const char *text, Error *error) {
    int64_t value;
    if (id == SETTING_CONTRACT) {
        value = choose(text, contract_names, "contract", error);
        return value >= 0 && settings_set_number(settings, id, (uint64_t)value, error);
    }
    return parse_bounded(text, table[id].name, table[id].least, table[id].greatest, &value,
                         error) &&
           settings_set_number(settings, id, (uint64_t)value, error);
}

bool settings_set(Settings *settings, SettingId id, const char *text, Error *error) {
    if (setting_is_number(id))
        return set_from_number(settings, id, text, error);
    bool is_written_out = id == SETTING_PLAN && *text == '{';
    if (max_file_bytes[id] && !is_written_out)
        return set_from_file(settings, id, text, error);
    return settings_set_source(settings, id, &(Source){table[id].name, text, strlen(text)}, error);
}

Input settings_input(const Settings *settings) {
    return (Input){.seed = settings->given & GIVEN(SEED) ? settings->seed : random_fresh_seed(),
                   .wide = settings->wide};
}

ScoreOptions settings_sampling(const Settings *settings, Contract contract) {
    return (ScoreOptions){.contract = contract,
                          .seed = settings_input(settings).seed,
                          .runs = settings->runs,
                          .inputs = settings->wide ? INPUTS_WIDE : INPUTS_NARROW,
                          .max_cycles = settings->max_cycles,
                          .jobs = settings->jobs,
                          .monitor = settings->monitor};
}

SearchOptions settings_search(const Settings *settings, SearchOptions defaults) {
    SearchOptions search = defaults;
    if (settings->given & GIVEN(EFFORT))
        search.effort = settings->effort * EFFORT_UNIT;
    search.seed = settings->seed;
    search.jobs = settings->jobs;
    search.monitor = settings->monitor;
    return search;
}

bool settings_check_image_contract(const Settings *settings, Error *error) {
    if (!(settings->given & GIVEN(MEMORY)) ||
        settings_contract(settings, CONTRACT_EXACT) == CONTRACT_EXACT)
        return true;
    error_set(error, "contract must be exact with an image, which has no regions to drop");
    return blame(error, SETTING_CONTRACT);
}

bool settings_check_plan(const Settings *settings, PlanUse use, Error *error) {
    const char *key = plan_foreign_key(&settings->plan, use);
    const char *walks = "the tree-walk generator", *programs = "a source or a program to pack";
    if (!key)
        return true;
    error_set(error, "plan is for %s, not for %s: it has %s",
              use == PLAN_FOR_WALKS ? programs : walks, use == PLAN_FOR_WALKS ? walks : programs,
              key);
    return blame(error, SETTING_PLAN);
}

void settings_note_input(const Settings *settings, const char *path) {
    if (settings->inputs)
        path_list_add(settings->inputs, path);
}
