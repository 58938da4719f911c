// YAML, as a machine, a plan and a regression list, and after the form feed as a search's state.
#include "api/check/list.h"
#include "api/generate/tune.h"
#include "tests/fuzz/fuzz.h"

static void read_state(void) {
    TuneJob job = {.given = plan_open(), .shard_count = 1};
    TuneState state = {0};
    Error error;
    tune_state_read(&state, &job, ".", &error); // any path that exists
    ARRAY_FREE(state.unfinished);
}

void fuzz_target(void) {
    read_state();
    Error error;
    YamlFile file;
    if (!yaml_read(&file, INPUT_FILE, &error))
        return;
    Machine machine = machine_default();
    machine_from_yaml(&machine, file.root, &error);
    Plan plan = plan_open();
    plan_from_yaml(&plan, file.root, &error);
    yaml_close(&file);
    RegressionList list;
    if (regression_read(&list, INPUT_FILE, &error))
        regression_free(&list);
}
