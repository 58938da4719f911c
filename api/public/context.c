#include "api/public/context.h"

#include <inttypes.h>
#include <string.h>

_Static_assert((int)VLIW_VALUES == CONTRACT_VALUES && (int)VLIW_INDICES == CONTRACT_INDICES &&
                   (int)VLIW_EXACT == CONTRACT_EXACT,
               "the public contracts are the library's");

static const struct {
    const char *name;
    uint64_t min, max;
} ranges[] = {
    [VLIW_HEIGHT] = {"height", 0, MAX_HEIGHT},
    [VLIW_ROUNDS] = {"rounds", 0, MAX_ROUNDS},
    [VLIW_BATCH] = {"batch", 1, MAX_BATCH},
    [VLIW_CONTRACT] = {"contract", VLIW_VALUES, VLIW_EXACT},
    [VLIW_SEED] = {"seed", 0, INT64_MAX},
    [VLIW_WIDE] = {"wide", 0, 1},
    [VLIW_RUNS] = {"runs", 1, UINT32_MAX},
    [VLIW_MAX_CYCLES] = {"max-cycles", 1, INT64_MAX},
    [VLIW_EFFORT] = {"effort", 0, MAX_COUNT},
    [VLIW_JOBS] = {"jobs", 1, UINT16_MAX},
};

const char *vliw_version(void) {
    return VERSION;
}

VliwContext *vliw_context_new(void) {
    VliwContext *context = NEW(VliwContext, 1);
    context->load = load_defaults();
    context->load.contract = CONTRACT_EXACT;
    context->score.contract = CONTRACT_VALUES;
    context->search = GENERATE_SEARCH;
    return context;
}

void vliw_context_free(VliwContext *context) {
    if (!context)
        return;
    ARRAY_FREE(context->defines);
    arena_free(&context->names);
    memory_free(context);
}

const char *vliw_message(const VliwContext *context) {
    return context->error.message;
}

static void apply(VliwContext *context, VliwSetting setting, uint64_t value) {
    LoadOptions *load = &context->load;
    ScoreOptions *score = &context->score;
    switch (setting) {
    case VLIW_HEIGHT:
        load->shape.height = (uint32_t)value;
        load->given |= GIVEN_HEIGHT;
        break;
    case VLIW_ROUNDS:
        load->shape.rounds = (uint32_t)value;
        load->given |= GIVEN_ROUNDS;
        break;
    case VLIW_BATCH:
        load->shape.batch = (uint32_t)value;
        load->given |= GIVEN_BATCH;
        break;
    case VLIW_CONTRACT:
        load->contract = score->contract = (Contract)value;
        load->given |= GIVEN_CONTRACT;
        break;
    case VLIW_SEED:
        score->seed = context->search.seed = value;
        context->has_seed = true;
        break;
    case VLIW_WIDE:
        score->inputs = value ? INPUTS_WIDE : INPUTS_NARROW;
        break;
    case VLIW_RUNS:
        score->runs = value;
        break;
    case VLIW_MAX_CYCLES:
        score->max_cycles = value;
        break;
    case VLIW_EFFORT:
        context->search.effort = value * EFFORT_UNIT;
        break;
    case VLIW_JOBS:
        load->jobs = score->jobs = context->search.jobs = (unsigned)value;
        break;
    }
}

bool vliw_set(VliwContext *context, VliwSetting setting, uint64_t value) {
    if ((size_t)setting >= COUNT_OF(ranges))
        return error_set(&context->error, "libvliw " VERSION " has no setting %d", (int)setting);
    uint64_t min = ranges[setting].min, max = ranges[setting].max;
    if (value < min || value > max)
        return error_set(&context->error,
                         "%s must be from %" PRIu64 " to %" PRIu64 ", not %" PRIu64,
                         ranges[setting].name, min, max, value);
    apply(context, setting, value);
    return true;
}

bool vliw_set_machine(VliwContext *context, const char *path) {
    Machine machine = machine_default();
    if (!machine_read(&machine, path, &context->error))
        return false;
    context->load.machine = machine;
    return true;
}

void vliw_define(VliwContext *context, const char *name, uint32_t value) {
    ARRAY_PUSH(context->defines,
               (Define){arena_string(&context->names, name, strlen(name)), value});
    context->load.defines = context->defines.items;
    context->load.define_count = context->defines.count;
}
