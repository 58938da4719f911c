// Each file in cases/ is one test of one pass: YAML, a graph, and the graph that the pass must make
// of it, with lines of "---" between them. The two graphs must also leave the same memory.
//
//     pass: records       for `lower` the last part is IR, and for `constants` both are
//     after: fold,share   the passes that count as having run
//     words: 64           of memory; `discarded: [first, last]`, `machine` and `plan` may follow
//
// With VLIW_UPDATE=1 the last part of each file is rewritten.
#include "codegen/backend/constants.h"
#include "codegen/ir/verify.h"
#include "codegen/passes/list.h"
#include "codegen/passes/lower.h"
#include "support/file.h"
#include "tests/codegen/backend/random_ir.h"
#include "tests/suite.h"

#include <glob.h>

enum { IMAGES = 16 };
static const char divider[] = "\n---\n";
static glob_t files;

typedef struct {
    Source file;
    char *header, *graph;
    const char *expected;
    Pass pass;
    Machine machine;
    MemoryRange discarded;
    Dag dag;
    Ir ir; // in place of the graph
} PassCase;

static char *take_part(const char **text) {
    const char *end = strstr(*text, divider);
    ck_assert_msg(end, "a case has three parts");
    char *part = NEW(char, (size_t)(end - *text) + 1);
    memcpy(part, *text, (size_t)(end - *text));
    *text = end + strlen(divider);
    return part;
}

static bool read_header(PassCase *c, const YamlNode *root, Error *error) {
    const char *pass = "", *after = "input";
    const YamlNode *discarded = yaml_get(root, "discarded"), *machine = yaml_get(root, "machine");
    RegionFacts *facts = &c->dag.facts;
    Plan given, plain = plan_plain();
    c->machine = machine_default();
    *facts = (RegionFacts){.machine = &c->machine, .memory.words = RANDOM_MEMORY_WORDS};
    if (!yaml_map(root, YAML_NAMES("pass", "after", "words", "discarded", "machine", "plan"),
                  error) ||
        !yaml_string(yaml_get(root, "pass"), &pass, error) ||
        !yaml_string(yaml_get(root, "after"), &after, error) ||
        !pass_set_parse(after, &c->dag.done, error) ||
        !yaml_u32(yaml_get(root, "words"), 0, RANDOM_MEMORY_WORDS, &facts->memory.words, error) ||
        (machine && !machine_from_yaml(&c->machine, machine, error)) ||
        !plan_from_yaml(&given, yaml_get(root, "plan"), error))
        return false;
    facts->plan = plan_merge(given, &plain);
    c->pass = pass_named(pass, strlen(pass));
    if (discarded) {
        ck_assert(yaml_u32(discarded->first, 0, UINT32_MAX, &c->discarded.start, error) &&
                  yaml_u32(discarded->first->next, 0, UINT32_MAX, &c->discarded.end, error));
        c->discarded.end++;
        ARRAY_PUSH(facts->memory.discarded, c->discarded);
    }
    return c->pass < PASS_COUNT || error_set(error, "there is no pass '%s'", pass);
}

static void case_read(PassCase *c, const char *path) {
    *c = (PassCase){0};
    Error error;
    ASSERT_OK(source_read(&c->file, path, MEGABYTES(1), &error), error);
    c->expected = c->file.text;
    c->header = take_part(&c->expected);
    c->graph = take_part(&c->expected);
    YamlFile header;
    ASSERT_OK(yaml_parse(&header, (Source){path, c->header, strlen(c->header)}, &error) &&
                  read_header(c, header.root, &error),
              error);
    yaml_close(&header);
    Source code = {path, c->graph, strlen(c->graph)};
    if (c->pass == PASS_CONSTANTS) {
        ASSERT_OK(ir_parse(&c->ir, &code, &error), error);
        return;
    }
    ASSERT_OK(dag_parse(&c->dag, &code, &error), error);
    rebuild_graph(&c->dag);
}

static void case_free(PassCase *c) {
    memory_facts_free(&c->dag.facts.memory);
    dag_free(&c->dag);
    ir_free(&c->ir);
    memory_free(c->header);
    memory_free(c->graph);
    source_free(&c->file);
}

static Ir lowered(const Dag *dag) {
    Ir ir = {0};
    Error error;
    dag_lower(dag, &(Pins){0}, &ir);
    ASSERT_OK(dag_verify(dag, &error) && ir_verify(&ir, &error), error);
    return ir;
}

static void assert_same_memory(const PassCase *c, const Ir *before, const Ir *after) {
    Random random = {0};
    for (unsigned image = 0; image < IMAGES; image++) {
        uint32_t expected[RANDOM_MEMORY_WORDS], memory[RANDOM_MEMORY_WORDS];
        for (unsigned at = 0; at < RANDOM_MEMORY_WORDS; at++)
            expected[at] = memory[at] = random_word(&random);
        ir_evaluate(before, expected);
        ir_evaluate(after, memory);
        for (unsigned at = 0; at < RANDOM_MEMORY_WORDS; at++)
            ck_assert_msg(memory[at] == expected[at] ||
                              (at >= c->discarded.start && at < c->discarded.end),
                          "%s: word %u differs", c->file.path, at);
    }
}

static void assert_reads_back(const Text *dump) {
    Dag dag = {0};
    Text again = {0};
    Error error;
    ASSERT_OK(dag_parse(&dag, &(Source){"dump", dump->chars, dump->length}, &error), error);
    dag_format(&again, &dag);
    ck_assert_str_eq(again.chars, dump->chars);
    text_free(&again);
    dag_free(&dag);
}

// Returns the IR as it reads back.
static Ir dump_and_read_back(Text *dump, const Ir *ir) {
    Ir read = {0};
    Text again = {0};
    Error error;
    ir_format(dump, ir);
    ASSERT_OK(ir_parse(&read, &(Source){"dump", dump->chars, dump->length}, &error), error);
    ir_format(&again, &read);
    ck_assert_str_eq(again.chars, dump->chars);
    text_free(&again);
    return read;
}

static void update(const PassCase *c, const Text *made) {
    Text file = {0};
    Error error;
    text_printf(&file, "%s%s%s%s%s", c->header, divider, c->graph, divider, made->chars);
    ASSERT_OK(file_write(c->file.path, file.chars, file.length, &error), error);
    text_free(&file);
}

START_TEST(a_pass_makes_what_its_case_says) {
    PassCase c;
    case_read(&c, files.gl_pathv[_i]);
    Text made = {0};
    Error error;
    Ir before = c.ir.ops.count ? dump_and_read_back(&made, &c.ir) : lowered(&c.dag), after;
    text_truncate(&made, 0);
    if (c.pass == PASS_LOWER) {
        after = dump_and_read_back(&made, &before);
    } else if (c.pass == PASS_CONSTANTS) {
        constants_derive(&c.ir, NULL, 0, 0);
        after = dump_and_read_back(&made, &c.ir);
    } else {
        ASSERT_OK(pass_run(&c.dag, c.pass, &error), error);
        after = lowered(&c.dag);
        dag_format(&made, &c.dag);
        assert_reads_back(&made);
    }
    assert_same_memory(&c, &before, &after);
    ir_free(&after);
    if (getenv("VLIW_UPDATE"))
        update(&c, &made);
    else
        ck_assert_msg(!strcmp(made.chars, c.expected), "%s: it makes\n%.1500s", c.file.path,
                      made.chars);
    text_free(&made);
    ir_free(&before);
    case_free(&c);
}
END_TEST

START_TEST(every_pass_over_a_graph_has_a_case) {
    PassSet tested = 0;
    for (size_t i = 0; i < files.gl_pathc; i++) {
        PassCase c;
        case_read(&c, files.gl_pathv[i]);
        tested |= PASS_BIT(c.pass);
        case_free(&c);
    }
    for (Pass pass = 0; pass < PASS_COUNT; pass++)
        ck_assert_msg(pass_table[pass].scope != SCOPE_GRAPH || tested >> pass & 1, "%s has none",
                      pass_name(pass));
}
END_TEST

static const struct {
    const char *graph, *message;
} malformed[] = {
    {"s1 = const 1\nv2 = + s1 s1\n", "node 2: an argument has the wrong width"},
    {"s1 = const 1\ns2 = + s1\n", "wrong number of arguments"},
    {"s1 = const 1\ns2 = store s1 s1\ns3 = + s1 s2\n", "has no value"},
    {"s1 = const 1\nv2 = load s1\ns3 = lane v2 8\n", "no such lane"},
    {"s1 = const 1\nv2 = vload s1\n", "no place in a graph"},
    {"s1 = const 1 range=0..3\n", "not its value"},
    {"s1 = const 1\ncond_jump s1\ncond_jump s1\n", "second jump"},
    {"s1 = const 1\ns2 = + s1 s3\n", "graph:2:11: no earlier line"},
    {"s1 = plus\n", "expected an operation"},
};

START_TEST(a_malformed_graph_is_refused) {
    Dag dag = {0};
    Error error;
    const char *graph = malformed[_i].graph;
    ck_assert(!dag_parse(&dag, &(Source){"graph", graph, strlen(graph)}, &error));
    ASSERT_CONTAINS(error.message, malformed[_i].message);
    dag_free(&dag);
}
END_TEST

static const struct {
    const char *code, *message;
} malformed_ir[] = {
    {"flow halt\nload const %0 1\n", "operation 0: it jumps, but is not the last"},
    {"alu + %0 %1 %1 lanes=3\n", "other lanes than the first"},
    {"load load_offset %0 %1 2\n", "no place in the IR"},
    {"load const %0 1\nalu + %1 %0 7\n", "ir:2:13: expected '%'"},
    {"alu vload %0 %1\n", "expected an engine and one of its operations"},
    {"load const %0[1 1\n", "expected ']'"},
};

START_TEST(a_malformed_ir_is_refused) {
    Ir ir = {0};
    Error error;
    const char *code = malformed_ir[_i].code;
    ck_assert(!ir_parse(&ir, &(Source){"ir", code, strlen(code)}, &error));
    ASSERT_CONTAINS(error.message, malformed_ir[_i].message);
    ir_free(&ir);
}
END_TEST

START_TEST(a_vector_must_lie_within_its_block) {
    static const char code[] = "valu + %0[0]@16 %0[0]@16 %0[1]@17\n";
    Ir ir = {0};
    Error error;
    ASSERT_OK(ir_parse(&ir, &(Source){"ir", code, strlen(code)}, &error), error);
    ck_assert(ir.blocks.items[0].width == VLEN + 1 && ir.blocks.items[0].pinned_at == 16);
    ir.ops.items[0].operands[2]++;
    ck_assert(!ir_verify(&ir, &error));
    ASSERT_CONTAINS(error.message, "past the end of its block");
    ir_free(&ir);
}
END_TEST

void add_tests(TCase *tests) {
    glob(test_path("tests/codegen/passes/cases/*.txt"), 0, NULL, &files);
    tcase_add_loop_test(tests, a_pass_makes_what_its_case_says, 0, (int)files.gl_pathc);
    tcase_add_test(tests, every_pass_over_a_graph_has_a_case);
    tcase_add_loop_test(tests, a_malformed_graph_is_refused, 0, COUNT_OF(malformed));
    tcase_add_loop_test(tests, a_malformed_ir_is_refused, 0, COUNT_OF(malformed_ir));
    tcase_add_test(tests, a_vector_must_lie_within_its_block);
}
