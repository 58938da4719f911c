// Each public call, with one of its allocations after another made to fail. It must say so, give
// back what it took, and leave the context fit for the next call.
#include "api/vliw.h"
#include "tests/suite.h"

#include <stdatomic.h>
#include <stdlib.h>

enum { FAILURES_TRIED = 40 }; // for each call, spread over its allocations

// The linker's --wrap sends the library's calls here.
void *real_malloc(size_t size) __asm__("__real_malloc");
void *real_calloc(size_t count, size_t size) __asm__("__real_calloc");
void *real_realloc(void *block, size_t size) __asm__("__real_realloc");
void real_free(void *block) __asm__("__real_free");
void *counted_malloc(size_t size) __asm__("__wrap_malloc");
void *counted_calloc(size_t items, size_t size) __asm__("__wrap_calloc");
void *counted_realloc(void *block, size_t size) __asm__("__wrap_realloc");
void counted_free(void *block) __asm__("__wrap_free");

static atomic_bool is_counting; // off while Check runs, since it allocates too
static atomic_long allocations, first_to_fail = -1, live_blocks;

static bool fails(void) {
    return is_counting && allocations++ >= first_to_fail && first_to_fail >= 0;
}

static void *count(void *block) {
    live_blocks += block && is_counting;
    return block;
}

void *counted_malloc(size_t size) {
    return fails() ? NULL : count(real_malloc(size));
}

void *counted_calloc(size_t items, size_t size) {
    return fails() ? NULL : count(real_calloc(items, size));
}

void *counted_realloc(void *block, size_t size) {
    if (fails())
        return NULL;
    return block ? real_realloc(block, size) : count(real_realloc(block, size));
}

void counted_free(void *block) {
    live_blocks -= block && is_counting;
    real_free(block);
}

static const char source[] = "input word x[16] = random(8); output word y[16];"
                             "void main() { for (word i = 0; i < 16; i++) y[i] = x[x[i]] * 3; }";
static const char scalar[] = "load const 0, 7\nload load 1, 0\nalu + 1, 1, 0\nstore store 0, 1\n";

static VliwKernel *load(VliwContext *vliw, const char *text, VliwFormat format) {
    return vliw_load_bytes(vliw, text, strlen(text), format, NULL);
}

// Each returns whether it succeeded, and frees all that it made.
static bool use(VliwKernel *kernel) {
    vliw_kernel_free(kernel);
    return kernel;
}

static bool generate_and_judge(VliwContext *vliw) {
    VliwKernel *kernel = vliw_generate(vliw, "{stagger: 1}");
    bool is_done = kernel && vliw_score(vliw, kernel, NULL) == VLIW_OK &&
                   vliw_report(vliw, VLIW_AS_JSON) && vliw_print(vliw, kernel, VLIW_FORMAT_PYTHON);
    return use(kernel) && is_done;
}

static bool compile_and_analyze(VliwContext *vliw) {
    VliwKernel *kernel = load(vliw, source, VLIW_FORMAT_SOURCE);
    bool is_done = kernel && vliw_analyze(vliw, kernel, NULL) == VLIW_OK &&
                   vliw_report(vliw, VLIW_AS_TEXT) &&
                   vliw_prove(vliw, kernel, NULL, NULL) == VLIW_OK;
    return use(kernel) && is_done;
}

static bool pack_and_explain(VliwContext *vliw) {
    VliwKernel *kernel = load(vliw, scalar, VLIW_FORMAT_ASSEMBLY);
    bool is_done = kernel && use(vliw_pack(vliw, kernel, NULL, 0)) &&
                   vliw_score(vliw, kernel, NULL) == VLIW_WRONG && vliw_report(vliw, VLIW_AS_TEXT);
    return use(kernel) && is_done;
}

static bool read_json(VliwContext *vliw) {
    return use(
        load(vliw, "[{\"load\": [[\"const\", 0, 1]], \"debug\": [[\"note\"]]}]", VLIW_FORMAT_JSON));
}

static bool build_and_step(VliwContext *vliw) {
    VliwProgram *program = vliw_program_new(vliw);
    bool is_built = program && vliw_add_name(vliw, program, "one", 0, 1);
    for (int i = 0; is_built && i < 20; i++)
        is_built = vliw_add_bundle(vliw, program) &&
                   vliw_add_slot(vliw, program, &(VliwSlot){VLIW_FLOW, "trace_write", {0}});
    if (!is_built) {
        vliw_program_free(program);
        return false;
    }
    VliwKernel *kernel = vliw_program_finish(vliw, program);
    VliwRun *run = kernel ? vliw_run_new(vliw, kernel, NULL, 0) : NULL;
    bool is_done = run && vliw_resume(vliw, run) == VLIW_OK &&
                   vliw_run(vliw, kernel, NULL, 0, NULL) == VLIW_OK;
    vliw_run_free(run);
    return use(kernel) && is_done;
}

static const struct {
    bool (*run)(VliwContext *vliw);
    bool has_shape;
} scenarios[] = {{generate_and_judge, true},
                 {compile_and_analyze, false},
                 {pack_and_explain, true},
                 {read_json, false},
                 {build_and_step, false}};

typedef struct {
    bool is_done, said_why, recovered;
    long allocations, leaked;
} Attempt;

static Attempt attempt(int scenario, long failing) {
    first_to_fail = -1;
    live_blocks = 0;
    is_counting = true;
    VliwContext *vliw = vliw_context_new();
    vliw_set(vliw, VLIW_EFFORT, 0);
    vliw_set(vliw, VLIW_SEED, 1);
    vliw_set(vliw, VLIW_JOBS, 2);
    if (scenarios[scenario].has_shape) {
        vliw_set(vliw, VLIW_HEIGHT, 2);
        vliw_set(vliw, VLIW_ROUNDS, 2);
        vliw_set(vliw, VLIW_BATCH, 8);
    }
    allocations = 0;
    first_to_fail = failing;
    Attempt result = {.is_done = scenarios[scenario].run(vliw)};
    result.allocations = allocations;
    result.said_why = vliw_error(vliw).kind == VLIW_ERROR_MEMORY &&
                      strcmp(vliw_message(vliw), "out of memory") == 0;
    first_to_fail = -1;
    result.recovered = read_json(vliw);
    vliw_context_free(vliw);
    is_counting = false;
    result.leaked = live_blocks;
    return result;
}

START_TEST(a_failed_allocation_is_an_error_that_leaks_nothing) {
    Attempt whole = attempt(_i, -1);
    ck_assert(whole.is_done);
    ck_assert_int_eq(whole.leaked, 0);
    long tries = test_cases(FAILURES_TRIED), failures = 0;
    for (long i = 0; i < tries; i++) {
        long failing = whole.allocations * i / tries;
        Attempt result = attempt(_i, failing);
        ck_assert_msg(result.is_done || result.said_why, "no reason at allocation %ld", failing);
        ck_assert_msg(!result.leaked, "%ld blocks leaked at allocation %ld", result.leaked,
                      failing);
        ck_assert(result.recovered);
        failures += !result.is_done;
    }
    ck_assert_int_gt(failures, tries / 2);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, a_failed_allocation_is_an_error_that_leaks_nothing, 0,
                        (int)(sizeof scenarios / sizeof *scenarios));
}
