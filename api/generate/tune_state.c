// A search's progress as a small YAML file.
#include "api/generate/tune.h"

#include "support/file.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

// All but its plan.
static void format_aim(Text *text, const TuneJob *job) {
    const Target *target = &job->target;
    if (job->passes)
        pass_search_format(text, job->passes);
    text_printf(text, "contract %s, height %u, rounds %u, batch %u, slots",
                contract_names[target->contract], target->shape.height, target->shape.rounds,
                target->shape.batch);
    for (unsigned engine = 0; engine < ENGINE_COUNT; engine++)
        text_printf(text, " %u", target->machine.slots[engine]);
    text_printf(text, ", scratch %u, seed %" PRIu64 ", effort %" PRIu64 ", shard %u/%u, plan ",
                target->machine.scratch_words, job->seed, job->effort / EFFORT_UNIT, job->shard + 1,
                job->shard_count);
}

static void job_format(Text *text, const TuneJob *job) {
    format_aim(text, job);
    text_add_char(text, '{');
    plan_format(text, &job->given, ", ");
    text_add_char(text, '}');
}

// The state of a source or a program used to have "base {A}, fixed {B}, " before the rest, with an
// empty plan at its end. The plan was that part of A whose keys B has neither as 0 nor as false.
static void add_migrated_job(Text *text, const char *saved) {
    const char *base = strstr(saved, "base {"), *fixed = base ? strstr(base, "}, fixed {") : NULL;
    const char *rest = fixed ? strstr(fixed + 1, "}, ") : NULL;
    if (!rest || !strstr(rest, "{}")) {
        text_add(text, saved);
        return;
    }
    rest += strlen("}, ");
    text_printf(text, "%.*s%.*s{", (int)(base - saved), saved, (int)(strstr(rest, "{}") - rest),
                rest);
    const char *choice = base + strlen("base"), *flag = fixed + strlen("}, fixed");
    for (; *choice != '}' && *flag != '}'; choice += strcspn(choice, ",}")) {
        choice += strspn(choice, " {,");
        flag += strcspn(flag, ":}");
        if (strncmp(flag, ": 0", 3) != 0 && strncmp(flag, ": false", 7) != 0)
            text_printf(text, "%.*s, ", (int)strcspn(choice, ",}"), choice);
        flag += strcspn(flag, ",}");
    }
    text_add_char(text, '}');
}

// Its plan is read like any other, as its keys may be those of an earlier release.
static bool is_same_job(const char *saved, const TuneJob *job) {
    Text aim = {0}, text = {0};
    format_aim(&aim, job);
    add_migrated_job(&text, saved);
    YamlFile file;
    Error ignored;
    bool is_same = false;
    if (!strncmp(text_string(&text), aim.chars, aim.length) &&
        yaml_parse(&file, (Source){"", text.chars + aim.length, text.length - aim.length},
                   &ignored)) {
        Plan plan;
        is_same = plan_from_yaml(&plan, file.root, &ignored) && plans_equal(&plan, &job->given);
        yaml_close(&file);
    }
    text_free(&aim);
    text_free(&text);
    return is_same;
}

static bool check_job(const YamlNode *root, const TuneJob *job, Error *error) {
    const char *saved = NULL;
    if (!yaml_require(root, "job", error) || !yaml_string(yaml_get(root, "job"), &saved, error))
        return false;
    Text wanted = {0};
    job_format(&wanted, job);
    bool is_same =
        is_same_job(saved, job) ||
        yaml_fail(error, yaml_get(root, "job"),
                  "this is the state of another search; the flags now ask for %s", wanted.chars);
    text_free(&wanted);
    return is_same;
}

static bool state_from_yaml(TuneState *state, const TuneJob *job, const YamlNode *root,
                            Error *error) {
    const YamlNode *unfinished = yaml_get(root, "unfinished");
    uint32_t effort = 0;
    if (!yaml_map(root, YAML_NAMES("job", "next", "unfinished", "cycles", "candidate", "effort"),
                  error) ||
        !check_job(root, job, error) || !yaml_list(unfinished, error) ||
        !yaml_u32(yaml_get(root, "next"), 0, INT32_MAX, &state->next, error) ||
        !yaml_u32(yaml_get(root, "cycles"), 0, INT32_MAX, &state->cycles, error) ||
        !yaml_u32(yaml_get(root, "candidate"), 0, INT32_MAX, &state->candidate, error) ||
        !yaml_u32(yaml_get(root, "effort"), 0, MAX_COUNT, &effort, error))
        return false;
    state->effort = (uint64_t)effort * EFFORT_UNIT;
    YAML_EACH (item, unfinished) {
        ARRAY_PUSH(state->unfinished, 0);
        if (!yaml_u32(item, 0, INT32_MAX, &ARRAY_LAST(state->unfinished), error))
            return false;
    }
    return true;
}

bool tune_state_read(TuneState *state, const TuneJob *job, const char *path, Error *error) {
    if (access(path, F_OK) && errno == ENOENT)
        return true;
    YamlFile file;
    if (!yaml_read(&file, path, error))
        return false;
    bool is_read = state_from_yaml(state, job, file.root, error);
    yaml_close(&file);
    return is_read;
}

bool tune_state_write(const TuneState *state, const TuneJob *job, const char *path, Error *error) {
    Text text = {0};
    text_add(&text, "job: '");
    job_format(&text, job);
    text_printf(&text, "'\nnext: %u\nunfinished: [", state->next);
    for (size_t i = 0; i < state->unfinished.count; i++)
        text_printf(&text, "%s%u", i ? ", " : "", state->unfinished.items[i]);
    text_printf(&text, "]\ncycles: %u\ncandidate: %u\neffort: %" PRIu64 "\n", state->cycles,
                state->candidate, state->effort / EFFORT_UNIT);
    bool is_written = file_write(path, text.chars, text.length, error);
    text_free(&text);
    return is_written;
}
