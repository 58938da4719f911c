// What is learnt in running a take-home file, besides its program.
#include "api/takehome/builder.h"
#include "isa/origin.h"
#include "support/file.h"
#include "tests/suite.h"

#include <unistd.h>

#define BUILDER(body)                                                                              \
    "import random\n"                                                                              \
    "class KernelBuilder:\n"                                                                       \
    " def debug_info(self): pass\n"                                                                \
    " def build_kernel(self, *shape):\n"                                                           \
    "  self.instrs = []\n"                                                                         \
    "  " body "\n"

static Program program;
static BuilderReport report;
static BuilderOptions options;
static Error error;
static char folder[] = "/tmp/vliw-test-XXXXXX";

static bool read_file(const char *path) {
    program_free(&program);
    builder_report_free(&report);
    Machine machine = machine_default();
    options.shape = SCORED_SHAPE;
    return builder_read(&program, &report, path, &machine, &options, &error);
}

static void write_file(const char *name, const char *text) {
    ASSERT_OK(file_write(name, text, strlen(text), &error), error);
}

static bool read_text(const char *text) {
    write_file("k.py", text);
    return read_file("k.py");
}

static void enter_folder(void) {
    ck_assert(mkdtemp(folder) && chdir(folder) == 0);
}

static void leave_folder(void) {
    program_free(&program);
    builder_report_free(&report);
    const char *const names[] = {"k.py", "helper.py", "table.txt", "cache.txt"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        unlink(names[i]);
    ck_assert(rmdir(folder) == 0);
}

START_TEST(names_the_class_and_the_others) {
    ASSERT_OK(read_file(test_path("tests/builders/other_class.py")), error);
    ck_assert_str_eq(report.class_name, "KernelBuilder");
    ck_assert(report.other_classes.count == 1 && !report.upstream_failure);
    ck_assert_str_eq(report.other_classes.items[0], "ShortBuilder");
    options.class_name = "ShortBuilder";
    ASSERT_OK(read_file(test_path("tests/builders/other_class.py")), error);
    ck_assert_int_eq(program.bundles.items[0].slot_count, 2);
    ASSERT_CONTAINS(report.upstream_failure, "KernelBuilder, not ShortBuilder");
}
END_TEST

#define ONLY "class Only:\n def build_kernel(self, *shape): self.instrs = []\n"

START_TEST(another_name_serves_unless_there_is_a_choice) {
    ASSERT_OK(read_text(ONLY "Alias = Only"), error);
    ck_assert_str_eq(report.class_name, "Only");
    ASSERT_CONTAINS(report.upstream_failure, "called Only");
    ck_assert(!read_text(ONLY "class Other(Only): pass") && error.kind == ERROR_BUILDER);
    ASSERT_CONTAINS(error.message, "its builders are Only, Other");
    ck_assert_str_eq(error.setting, "builder");
}
END_TEST

static const char *const upstream_failures[][2] = {
    {BUILDER("del KernelBuilder.debug_info"), "has no debug_info"},
    {BUILDER("self.debug_info = lambda: 1 / 0"), "raises ZeroDivisionError"},
    {BUILDER("self.instrs = iter([{}])"), "not a list"},
    {BUILDER("self.instrs = [{}, {'alu': iter([])}]"), "instrs[1]['alu'] is an iterator"},
    {BUILDER("self.instrs = [{'flow': [iter(['halt'])]}]"), "a slot in instrs[0]['flow']"},
    {"[{}]", "no KernelBuilder"},
    {BUILDER("self.instrs = ({'debug': iter([]), 'alu': ()},)"), NULL},
    {BUILDER("self.instrs = {0: {'flow': {('halt',)}}}"), NULL},
};

START_TEST(says_why_upstream_would_fail) {
    ASSERT_OK(read_text(upstream_failures[_i][0]), error);
    if (upstream_failures[_i][1])
        ASSERT_CONTAINS(report.upstream_failure, upstream_failures[_i][1]);
    else
        ck_assert(!report.upstream_failure && program.bundles.count == 1);
}
END_TEST

#define DRAWS(number) "self.instrs = [{'load': [('const', 0, " number ")]}]"

static const struct {
    const char *text;
    bool drew;
} draws[] = {
    {BUILDER(DRAWS("random.getrandbits(32)")), true},
    {BUILDER(DRAWS("random.Random().getrandbits(32)")), true},
    {BUILDER("random.seed(); " DRAWS("random.getrandbits(32)")), true},
    {BUILDER("random.random(); random.seed(1); " DRAWS("0")), true},
    {BUILDER("random.seed(1); " DRAWS("random.getrandbits(32)")), false},
    {BUILDER("import tempfile; tempfile.mktemp(); " DRAWS("hash('text')")), false},
};

START_TEST(starts_from_one_random_state) {
    ASSERT_OK(read_text(draws[_i].text), error);
    uint32_t first = program.slots.items[0].operands[1];
    setenv("PYTHONHASHSEED", "random", 1);
    ASSERT_OK(read_file("k.py"), error);
    ck_assert_uint_eq(program.slots.items[0].operands[1], first);
    ck_assert(report.drew_random == draws[_i].drew);
}
END_TEST

START_TEST(lists_the_files_of_a_build_that_dies) {
    write_file("helper.py", "import decimal, os\nopen('table.txt').read()");
    write_file("table.txt", "1");
    write_file("cache.txt", "2");
    ck_assert(!read_text(BUILDER("import helper; open('cache.txt'); open('cache.txt', 'a'); "
                                 "helper.os._exit(1)")));
    const char *const names[] = {"/k.py", "/helper.py", "/table.txt"};
    ck_assert_uint_eq(report.files.count, COUNT_OF(names));
    for (size_t i = 0; i < COUNT_OF(names); i++)
        ck_assert_str_eq(strrchr(report.files.items[i], '/'), names[i]);
}
END_TEST

START_TEST(finds_each_slots_line_and_its_caller) {
    options.wants_lines = true;
    write_file("helper.py", "\n\ndef const(n):\n    return ('const', n, n)");
    ASSERT_OK(read_text(BUILDER("from helper import const\n"
                                "  self.instrs.append({'load': [const(n) for n in (1, 2)]})\n"
                                "  self.instrs.append({'flow': [('halt',)]})")),
              error);
    Text text = {0};
    for (uint32_t slot = 1; slot < 3; slot++)
        origin_format_block(&text, &program, program_origin(&program, slot), "");
    ck_assert_str_eq(text.chars, "\nat helper.py:4 from k.py:7\n  return ('const', n, n)"
                                 "\nat k.py:8\n  self.instrs.append({'flow': [('halt',)]})");
    text_free(&text);
}
END_TEST

START_TEST(ends_at_a_stop) {
    atomic_bool stop = true;
    options.monitor.stop = &stop;
    options.seconds = 600;
    ck_assert(!read_text(BUILDER("while True: pass")) && error.kind == ERROR_INTERRUPTED);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_checked_fixture(tests, enter_folder, leave_folder);
    tcase_add_test(tests, names_the_class_and_the_others);
    tcase_add_test(tests, another_name_serves_unless_there_is_a_choice);
    tcase_add_loop_test(tests, says_why_upstream_would_fail, 0, COUNT_OF(upstream_failures));
    tcase_add_loop_test(tests, starts_from_one_random_state, 0, COUNT_OF(draws));
    tcase_add_test(tests, lists_the_files_of_a_build_that_dies);
    tcase_add_test(tests, finds_each_slots_line_and_its_caller);
    tcase_add_test(tests, ends_at_a_stop);
}
