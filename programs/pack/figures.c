#include "programs/pack/figures.h"

#include "sim/analysis/bounds.h"
#include "sim/step.h"

PackFigures pack_figures(const Program *program, const Machine *machine, Run *run,
                         const Machine *target) {
    Work work = {0};
    uint32_t words = 0;
    Stepper stepper = stepper_start(program, machine, run);
    for (const Step *step; (step = stepper_next(&stepper));) {
        for (uint32_t i = 0; i < step->effect_count; i++) {
            const Effect *effect = &step->effects[i];
            if (effect->slot->engine == ENGINE_DEBUG)
                continue;
            work.slots[effect->slot->engine]++;
            words = MAX(words, effect->access.write.address + effect->access.write.length);
        }
    }
    stepper_free(&stepper);
    Bound binding = bound_binding(&work, target);
    return (PackFigures){run->cycles, words, bound_cycles(binding, &work, target),
                         bound_name(binding)};
}
