#include "tools/cli/generation.h"

#include "isa/formats/formats.h"
#include "support/json.h"

#include <string.h>

Target invocation_target(const Invocation *invocation) {
    return (Target){invocation->load.shape, invocation->score.contract, invocation->load.machine};
}

bool invocation_plan(const Invocation *invocation, Plan *plan, Error *error) {
    const char *given = flag_value(invocation, "plan");
    *plan = plan_open();
    if (!given)
        return true;
    YamlFile file;
    bool is_inline = given[0] == '{';
    if (!(is_inline ? yaml_parse(&file, (Source){"--plan", given, strlen(given)}, error)
                    : yaml_read(&file, given, error)))
        return false;
    bool is_read = plan_from_yaml(plan, file.root, error);
    yaml_close(&file);
    return is_read;
}

bool invocation_search(const Invocation *invocation, SearchOptions *search, Error *error) {
    int64_t effort = (int64_t)(search->effort / EFFORT_UNIT);
    if (!flag_integer(invocation, "effort", 0, MAX_COUNT, &effort, error))
        return false;
    search->effort = (uint64_t)effort * EFFORT_UNIT;
    search->jobs = invocation->score.jobs;
    if (flag_value(invocation, "seed"))
        search->seed = invocation->score.seed;
    return true;
}

static bool read_passes(const Invocation *invocation, const char *flag, PassSet *set,
                        Error *error) {
    const char *list = flag_value(invocation, flag);
    return !list || pass_set_parse(list, set, error) || error_prefix(error, "--%s: ", flag);
}

bool invocation_passes(const Invocation *invocation, PassOptions *passes, Error *error) {
    return read_passes(invocation, "dump", &passes->dump, error) &&
           read_passes(invocation, "skip", &passes->skip, error);
}

bool write_kernel(const Invocation *invocation, const Program *program, Error *error) {
    return !invocation->output ||
           program_write(program, invocation->output, invocation->force, error);
}

void report_kernel_json(Json *json, const Invocation *invocation, uint64_t cycles,
                        const Generated *generated) {
    json_integer(json, "cycles", (int64_t)cycles);
    json_string(json, "contract", contract_names[invocation->score.contract]);
    json_bool(json, "correct", true);
    json_string(json, "output", invocation->output);
    if (generated) {
        json_integer(json, "bound", generated->bound.cycles);
        json_open_object(json, "bounds");
        json_number(json, "arithmetic", generated->bound.arithmetic);
        for (unsigned engine = 0; engine < ENGINE_COUNT; engine++)
            json_number(json, engine_names[engine], generated->bound.engines[engine]);
        json_close_object(json);
        plan_json(json, "plan", &generated->plan);
    }
}

// A plan file, with what it achieved as comments.
static void print_plan(const Target *target, const Generated *generated) {
    static const char *const lookup_names[] = {"select", "record", "child", "gather"};
    Text text = {0};
    text_printf(&text, "# bounds in cycles: arithmetic %.1f", generated->bound.arithmetic);
    for (unsigned engine = 0; engine < ENGINE_COUNT; engine++)
        text_printf(&text, ", %s %.1f", engine_names[engine], generated->bound.engines[engine]);
    text_add(&text, "\n# lookups by depth:");
    for (uint32_t depth = 0; depth < shape_depths(target->shape); depth++)
        text_printf(&text, " %s", lookup_names[plan_lookup(&generated->plan, depth)]);
    text_add_char(&text, '\n');
    plan_format(&text, &generated->plan, "\n");
    puts(text.chars);
    text_free(&text);
}

void report_kernel(const Invocation *invocation, uint64_t cycles, const Generated *generated) {
    if (invocation->json) {
        Json *json = json_to_stream(stdout);
        json_open_object(json, NULL);
        report_kernel_json(json, invocation, cycles, generated);
        json_close_object(json);
        json_finish(json);
        return;
    }
    Target target = invocation_target(invocation);
    bool shows_plan = flag_value(invocation, "show-plan");
    printf("%s%s cycles, correct under contract %s", shows_plan ? "# " : "", grouped(cycles).chars,
           contract_names[target.contract]);
    if (generated)
        printf(" (height %u, rounds %u, batch %u; bound %s)", target.shape.height,
               target.shape.rounds, target.shape.batch, grouped(generated->bound.cycles).chars);
    putchar('\n');
    if (shows_plan)
        print_plan(&target, generated);
}
