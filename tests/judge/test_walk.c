// The tree walk's inputs and reference, against images recorded from the take-home's own code.
#include "judge/workloads/walk.h"
#include "support/file.h"
#include "support/memory.h"
#include "support/yaml.h"
#include "tests/suite.h"

static int64_t field(const YamlNode *map, const char *key) {
    int64_t value = -1;
    Error error;
    ASSERT_OK(yaml_integer(yaml_get(map, key), 0, INT64_MAX, &value, &error), error);
    return value;
}

static uint32_t crc32(const uint32_t *words, size_t count) {
    uint32_t crc = UINT32_MAX;
    for (size_t i = 0; i < count; i++) {
        crc ^= words[i];
        for (int bit = 0; bit < 32; bit++)
            crc = crc >> 1 ^ (crc & 1 ? 0xEDB88320 : 0);
    }
    return ~crc;
}

static void check_walk(const YamlNode *record) {
    Workload *walk = walk_workload(
        (Shape){field(record, "height"), field(record, "rounds"), field(record, "batch")});
    ck_assert_int_eq(walk->memory_words, field(record, "words"));
    uint32_t *memory = NEW(uint32_t, walk->memory_words);
    walk->draw(walk, (Input){.seed = field(record, "seed")}, memory);
    ck_assert_int_eq(crc32(memory, walk->memory_words), field(record, "start_crc32"));
    Error error;
    ASSERT_OK(walk->reference(walk, memory, &error), error);
    ck_assert_int_eq(crc32(memory, walk->memory_words), field(record, "end_crc32"));
    memory_free(memory);
    workload_free(walk);
}

START_TEST(walks_match_the_recorded_ones) {
    Source source;
    Error error;
    ASSERT_OK(
        source_read(&source, test_path("tests/sim/conformance/walks.jsonl"), MEGABYTES(1), &error),
        error);
    int count = 0;
    for (const char *line = source.text; *line; count++) {
        size_t length = strcspn(line, "\n");
        YamlFile record; // JSON is YAML
        ASSERT_OK(yaml_parse(&record, (Source){source.path, line, length}, &error), error);
        check_walk(record.root);
        yaml_close(&record);
        line += length + strspn(line + length, "\n");
    }
    ck_assert_int_eq(count, 8);
    source_free(&source);
}
END_TEST

START_TEST(wide_inputs_are_pythons_getrandbits) {
    Workload *walk = walk_workload((Shape){.height = 0, .rounds = 1, .batch = 2});
    uint32_t memory[12];
    walk->draw(walk, (Input){.seed = 0, .wide = true}, memory);
    ck_assert_uint_eq(memory[7], 3626764237);
    ck_assert_uint_eq(memory[10], 1654615998);
    ck_assert_uint_eq(memory[11], 3255389356);
    workload_free(walk);
}
END_TEST

START_TEST(debug_keys_lead_to_the_final_image) {
    Shape shape = {.height = 2, .rounds = 5, .batch = 3};
    Layout layout = shape_layout(shape);
    Workload *walk = walk_workload(shape);
    uint32_t start[20], end[20], value;
    Error error;
    walk->draw(walk, (Input){.seed = 9}, start);
    memcpy(end, start, sizeof end);
    ASSERT_OK(walk->reference(walk, end, &error), error);
    ck_assert(walk_value(shape, start, (DebugKey){4, 2, WALK_HASHED_VAL}, &value));
    ck_assert_uint_eq(value, end[layout.values + 2]);
    ck_assert(walk_value(shape, start, (DebugKey){4, 1, WALK_WRAPPED_IDX}, &value));
    ck_assert_uint_eq(value, end[layout.indices + 1]);
    ck_assert(!walk_value(shape, start, (DebugKey){5, 0, WALK_IDX}, &value));
    ck_assert(!walk_value(shape, start, (DebugKey){0, 3, WALK_IDX}, &value));
    workload_free(walk);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, walks_match_the_recorded_ones);
    tcase_add_test(tests, wide_inputs_are_pythons_getrandbits);
    tcase_add_test(tests, debug_keys_lead_to_the_final_image);
}
