#include "tools/cli/options.h"

#include "support/suggest.h"
#include "tools/cli/progress.h"

#include <getopt.h>
#include <string.h>

enum { FIRST_FLAG_CODE = 256 };

static const struct {
    unsigned group;
    Flag flag;
} shared_flags[] = {
    {TAKES_OUTPUT, {"output", "FILE", "where to write; the extension picks the format"}},
    {TAKES_FORCE, {"force", NULL, "replace an input, or a file that vliw did not write"}},
    {TAKES_SHAPE, {"height", "N", "height of the tree (default 10)"}},
    {TAKES_SHAPE, {"rounds", "N", "rounds to walk (default 16)"}},
    {TAKES_SHAPE, {"batch", "N", "number of walkers (default 256)"}},
    {TAKES_CONTRACT, {"contract", "NAME", "what must match: values, indices or exact"}},
    {TAKES_MACHINE, {"machine", "FILE", "a machine description in YAML"}},
    {TAKES_DEFINES, {"define", "NAME=N", "set a parameter of a .vk source"}},
    {TAKES_REFERENCE,
     {"reference", "FILE", "take the inputs and the right answer from this .vk source"}},
    {TAKES_SEED, {"seed", "N", "the seed to draw from"}},
    {TAKES_WIDE, {"wide", NULL, "use full 32-bit inputs, not the take-home's 30-bit ones"}},
    {TAKES_RUNS, {"runs", "N", "try this many inputs, and no proof"}},
    {TAKES_MAX_CYCLES, {"max-cycles", "N", "stop a run after this long (default 10000000)"}},
    {TAKES_BUILDER, {"builder", "NAME", "the class of a .py file to build with"}},
    {TAKES_BUILDER, {"timeout", "SECONDS", "time allowed to a Python builder (default 120)"}},
    {TAKES_JOBS, {"jobs", "N", "threads to use (default: one for each processor)"}},
    {TAKES_JSON, {"json", NULL, "print one JSON object"}},
    {0, {"help", NULL, "show this help"}},
};

static const struct {
    char letter;
    const char *name;
} short_flags[] = {{'o', "output"}, {'D', "define"}, {'j', "jobs"}, {'h', "help"}};

size_t command_flags(const Command *command, Flag flags[MAX_FLAGS]) {
    size_t count = 0;
    for (const Flag *flag = command->flags; flag && flag->name; flag++)
        flags[count++] = *flag;
    for (size_t i = 0; i < COUNT_OF(shared_flags); i++)
        if (!(shared_flags[i].group & ~command->takes))
            flags[count++] = shared_flags[i].flag;
    return count;
}

char flag_letter(const char *name) {
    for (size_t i = 0; i < COUNT_OF(short_flags); i++)
        if (strcmp(short_flags[i].name, name) == 0)
            return short_flags[i].letter;
    return 0;
}

static bool refuse_unknown(const char *typed, const Flag *flags, size_t count, Error *error) {
    const char *names[MAX_FLAGS + 1] = {0};
    for (size_t i = 0; i < count; i++)
        names[i] = flags[i].name;
    char name[64];
    const char *bare = typed + strspn(typed, "-");
    snprintf(name, sizeof name, "%.*s", (int)strcspn(bare, "="), bare);
    const char *near = suggest(name, names);
    if (near)
        return error_set(error, "unknown flag '%s'; did you mean '--%s'?", typed, near);
    return error_set(error, "unknown flag '%s'", typed);
}

static bool collect_flags(Invocation *invocation, const Command *command, int argc, char **argv,
                          Error *error) {
    Flag flags[MAX_FLAGS];
    size_t count = command_flags(command, flags), letter_count = 1;
    struct option options[MAX_FLAGS + 1] = {0};
    char letters[2 * COUNT_OF(short_flags) + 2] = ":";
    for (size_t i = 0; i < count; i++) {
        char letter = flag_letter(flags[i].name);
        options[i] = (struct option){flags[i].name, flags[i].value != NULL, NULL,
                                     letter ? letter : FIRST_FLAG_CODE + (int)i};
        if (letter)
            letters[letter_count++] = letter;
        if (letter && flags[i].value)
            letters[letter_count++] = ':';
    }
    for (int code; (code = getopt_long(argc, argv, letters, options, NULL)) != -1;) {
        int wanted = code == ':' || code == '?' ? optopt : code;
        const struct option *option = options;
        while (option->name && option->val != wanted)
            option++;
        if (!option->name) {
            const char letter[] = {'-', (char)optopt, '\0'};
            return refuse_unknown(optopt ? letter : argv[optind - 1], flags, count, error);
        }
        if (code != wanted)
            return error_set(error, "--%s %s value", option->name,
                             code == ':' ? "needs a" : "takes no");
        ARRAY_PUSH(invocation->flags,
                   (GivenFlag){option->name, option->has_arg ? optarg : "", !option->has_arg});
    }
    invocation->arguments = argv + optind;
    invocation->argument_count = argc - optind;
    return true;
}

static bool read_settings(Invocation *invocation, Error *error) {
    ARRAY_EACH (const GivenFlag, flag, invocation->flags) {
        SettingId id = setting_find(flag->name);
        if (id != SETTING_COUNT &&
            !settings_set(&invocation->settings, id, flag->is_switch ? "1" : flag->value, error))
            return false;
    }
    return true;
}

static bool check_arguments(const Invocation *invocation, const Command *command, Error *error) {
    if (invocation->argument_count < command->min_arguments)
        return error_set(error, "usage: vliw %s %s", command->name, command->arguments);
    if (invocation->argument_count > command->max_arguments)
        return error_set(error, "unexpected argument '%s'",
                         invocation->arguments[command->max_arguments]);
    return true;
}

bool invocation_parse(Invocation *invocation, const Command *command, int argc, char **argv,
                      Error *error) {
    invocation->settings = settings_default();
    invocation->settings.inputs = &invocation->inputs;
    invocation->settings.passes.dump_text = &invocation->dump;
    invocation->settings.monitor = progress_monitor();
    if (!collect_flags(invocation, command, argc, argv, error))
        return false;
    if (flag_value(invocation, "help"))
        return true;
    invocation->output = flag_value(invocation, "output");
    invocation->json = flag_value(invocation, "json");
    return check_arguments(invocation, command, error) && read_settings(invocation, error);
}

void invocation_free(Invocation *invocation) {
    ARRAY_FREE(invocation->flags);
    settings_free(&invocation->settings);
    path_list_free(&invocation->inputs);
    text_free(&invocation->dump);
}
