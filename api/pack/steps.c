#include "api/pack/steps.h"

#include <strings.h>

const char *pack_step_name(PackStep step) {
#define STEP_NAME(upper, name) #name,
    static const char *const names[] = {PACK_STEPS(STEP_NAME)};
    return names[step];
}

bool pack_step_parse(const char *name, PackStep *step, Error *error) {
    Text choices = {0};
    for (PackStep each = 0; each < PACK_STEP_COUNT; each++) {
        if (strcasecmp(name, pack_step_name(each)) == 0) {
            *step = each;
            text_free(&choices);
            return true;
        }
        text_printf(&choices, "%s%s", each ? ", " : "", pack_step_name(each));
    }
    error_set(error, "unknown step '%.64s'; choose from %s", name, choices.chars);
    text_free(&choices);
    return false;
}

// With less, the planner has too few trials to find the best plan for a small batch.
uint64_t pack_step_effort(PackStep step) {
    enum { PLANNING_EFFORT = 4 };
    return step >= PACK_RECORDS ? PLANNING_EFFORT : 0;
}

// Each does at least a sixteenth of the other's lanes.
static bool shares_arithmetic(const Program *program) {
    enum { LEAST_SHARE = 16 };
    uint64_t scalar = 0, vector = 0;
    ARRAY_EACH (const Slot, slot, program->slots) {
        scalar += slot->engine == ENGINE_ALU;
        vector += slot->engine == ENGINE_VALU ? VLEN : 0;
    }
    return MIN(scalar, vector) * LEAST_SHARE > MAX(scalar, vector);
}

PackOrder pack_order(const Program *program) {
    bool offloads_early = shares_arithmetic(program);
    PackOrder order;
    PackStep *next = order.steps;
    for (PackStep step = 0; step < PACK_STEP_COUNT; step++) {
        if (step != PACK_OFFLOAD || !offloads_early)
            *next++ = step;
        if (step == PACK_VECTORISE && offloads_early)
            *next++ = PACK_OFFLOAD;
    }
    return order;
}

PassSet pack_passes_after(const PackOrder *order, PackStep step) {
#define STEP_OF_PASS(upper, name, scope, function, its_step, needs) PACK_##its_step,
    static const PackStep steps_by_pass[PASS_COUNT] = {PASSES(STEP_OF_PASS)};
    PassSet later = 0;
    for (const PackStep *each = order->steps + PACK_STEP_COUNT - 1; *each != step; each--)
        for (Pass pass = 0; pass < PASS_COUNT; pass++)
            later |= (PassSet)(steps_by_pass[pass] == *each) << pass;
    return later;
}
