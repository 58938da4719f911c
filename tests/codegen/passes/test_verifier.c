// The driver must stop at a pass that leaves a malformed graph. The linker puts a pass of this
// file's in the place of `dead`.
#include "codegen/front/lift/lift.h"
#include "codegen/ir/dag.h"
#include "isa/formats/formats.h"
#include "tests/suite.h"

#include <signal.h>

static bool spoils;

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker's name
void __wrap_remove_dead_code(Dag *dag);
void __wrap_remove_dead_code(Dag *dag) {
    EACH_NODE (id, dag)
        if (spoils && node_at(dag, id)->op == OP_STORE)
            dag->nodes.items[id].memory = (MemoryRange){0};
}
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)

static void compile_a_store(void) {
    static const char code[] = "load const s1, 7\nstore store s0, s1\n";
    Machine machine = machine_default();
    Program source = {0}, program = {0};
    Flow flow = {0};
    Error error;
    ASSERT_OK(
        program_parse_assembly(&source, &(Source){"", code, strlen(code)}, &machine, &error) &&
            lift_program(&flow, &source, &machine, &error) &&
            flow_compile(&flow, &machine, &(FlowOptions){0}, &program, &error),
        error);
    program_free(&program);
    flow_free(&flow);
    program_free(&source);
}

START_TEST(a_sound_pass_goes_through) {
    compile_a_store();
}
END_TEST

START_TEST(a_bad_pass_aborts) {
    spoils = true;
    compile_a_store();
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, a_sound_pass_goes_through);
    tcase_add_test_raise_signal(tests, a_bad_pass_aborts, SIGABRT);
}
