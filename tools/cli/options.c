#include "tools/cli/options.h"

#include "support/random.h"
#include "support/suggest.h"

#include <getopt.h>
#include <string.h>

enum { MAX_JOBS = 1024, MAX_TIMEOUT = 86400, FIRST_FLAG_CODE = 256 };

static const struct {
    unsigned group;
    Flag flag;
} shared_flags[] = {
    {TAKES_OUTPUT, {"output", "FILE", "where to write; the extension picks the format"}},
    {TAKES_FORCE, {"force", NULL, "replace a Python file that vliw did not write"}},
    {TAKES_SHAPE, {"height", "N", "height of the tree (default 10)"}},
    {TAKES_SHAPE, {"rounds", "N", "rounds to walk (default 16)"}},
    {TAKES_SHAPE, {"batch", "N", "number of walkers (default 256)"}},
    {TAKES_CONTRACT, {"contract", "NAME", "what must match: values, indices or exact"}},
    {TAKES_MACHINE, {"machine", "FILE", "a machine description in YAML"}},
    {TAKES_DEFINES, {"define", "NAME=N", "set a parameter of a .vk source"}},
    {TAKES_SEED, {"seed", "N", "the seed to draw from"}},
    {TAKES_WIDE, {"wide", NULL, "draw full 32-bit inputs, not the take-home's 30-bit ones"}},
    {TAKES_RUNS, {"runs", "N", "how many inputs to try (default 8)"}},
    {TAKES_MAX_CYCLES, {"max-cycles", "N", "stop a run after this long (default 10000000)"}},
    {TAKES_TIMEOUT, {"timeout", "SECONDS", "time allowed to a Python builder (default 120)"}},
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
        ARRAY_PUSH(invocation->flags, (GivenFlag){option->name, option->has_arg ? optarg : ""});
    }
    invocation->arguments = argv + optind;
    invocation->argument_count = argc - optind;
    return true;
}

static bool read_shape(Invocation *invocation, Error *error) {
    LoadOptions *load = &invocation->load;
    const struct {
        const char *name;
        int64_t min, max;
        uint32_t *value;
        unsigned given;
    } parts[] = {{"height", 0, MAX_HEIGHT, &load->shape.height, GIVEN_HEIGHT},
                 {"rounds", 0, MAX_ROUNDS, &load->shape.rounds, GIVEN_ROUNDS},
                 {"batch", 1, MAX_BATCH, &load->shape.batch, GIVEN_BATCH}};
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        int64_t value = *parts[i].value;
        if (!flag_integer(invocation, parts[i].name, parts[i].min, parts[i].max, &value, error))
            return false;
        *parts[i].value = (uint32_t)value;
        load->given |= flag_value(invocation, parts[i].name) ? parts[i].given : 0;
    }
    return true;
}

static bool read_contract(Invocation *invocation, const Command *command, Error *error) {
    const char *name = flag_value(invocation, "contract");
    int contract = name ? choose(name, contract_names, "contract", error) : (int)command->contract;
    if (contract < 0)
        return false;
    invocation->score.contract = invocation->load.contract = contract;
    invocation->load.given |= name ? GIVEN_CONTRACT : 0;
    return true;
}

static bool read_defines(Invocation *invocation, Error *error) {
    ARRAY_EACH (const GivenFlag, flag, invocation->flags) {
        if (strcmp(flag->name, "define") != 0)
            continue;
        const char *equals = strchr(flag->value, '=');
        Define define;
        if (!equals || equals == flag->value || !parse_integer(equals + 1, &define.value))
            return error_set(error, "-D needs NAME=NUMBER, not '%s'", flag->value);
        define.name = arena_string(&invocation->arena, flag->value, (size_t)(equals - flag->value));
        ARRAY_PUSH(invocation->defines, define);
    }
    invocation->load.defines = invocation->defines.items;
    invocation->load.define_count = invocation->defines.count;
    return true;
}

static bool read_numbers(Invocation *invocation, Error *error) {
    int64_t seed = random_fresh_seed(), runs = 0, max_cycles = 0, jobs = 0, timeout = 0;
    bool ok = flag_integer(invocation, "seed", 0, INT64_MAX, &seed, error) &&
              flag_integer(invocation, "runs", 1, UINT32_MAX, &runs, error) &&
              flag_integer(invocation, "max-cycles", 1, INT64_MAX, &max_cycles, error) &&
              flag_integer(invocation, "jobs", 1, MAX_JOBS, &jobs, error) &&
              flag_integer(invocation, "timeout", 1, MAX_TIMEOUT, &timeout, error);
    invocation->score.seed = (uint64_t)seed;
    invocation->score.runs = (uint64_t)runs;
    invocation->score.max_cycles = (uint64_t)max_cycles;
    invocation->score.jobs = invocation->load.jobs = (unsigned)jobs;
    invocation->load.builder_seconds = (unsigned)timeout;
    return ok;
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
    *invocation = (Invocation){.load = load_defaults()};
    if (!collect_flags(invocation, command, argc, argv, error))
        return false;
    if (flag_value(invocation, "help"))
        return true;
    invocation->output = flag_value(invocation, "output");
    invocation->json = flag_value(invocation, "json");
    invocation->force = flag_value(invocation, "force");
    invocation->score.inputs = flag_value(invocation, "wide") ? INPUTS_WIDE : INPUTS_NARROW;
    return check_arguments(invocation, command, error) && read_shape(invocation, error) &&
           read_contract(invocation, command, error) && read_defines(invocation, error) &&
           read_numbers(invocation, error);
}

void invocation_free(Invocation *invocation) {
    ARRAY_FREE(invocation->flags);
    ARRAY_FREE(invocation->defines);
    arena_free(&invocation->arena);
}
