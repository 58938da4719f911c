// YAML, as a machine, a plan and a regression list.
#include "programs/regression/list.h"
#include "tests/fuzz/fuzz.h"

void fuzz_target(void) {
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
