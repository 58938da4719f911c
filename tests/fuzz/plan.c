// A plan, a shape and a machine, as an entry of a regression list. Whatever they are, the generator
// must refuse them or make a right kernel.
#include "api/check/list.h"
#include "api/generate/job.h"
#include "tests/fuzz/fuzz.h"

static bool is_small(const Target *target) {
    return target->shape.height <= 9 && target->shape.batch <= 64 && target->shape.rounds <= 12 &&
           target->machine.scratch_words <= 4096;
}

void fuzz_target(void) {
    RegressionList list;
    Error error;
    if (!regression_read(&list, INPUT_FILE, &error))
        return;
    const ListEntry *entry = list.entries.items;
    Target target = settings_target(&entry->settings);
    Generated generated;
    if (!entry->program && is_small(&target)) {
        if (generate_kernel(&generated, &target, &entry->settings.plan, &(SearchOptions){.jobs = 1},
                            &error))
            program_free(&generated.program);
        else
            require_fair_refusal(&error);
    }
    regression_free(&list);
}
