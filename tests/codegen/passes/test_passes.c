// What each pass is for: a small program, and the operations that are left of it.
#include "codegen/front/lift/lift.h"
#include "isa/formats/formats.h"
#include "tests/suite.h"

typedef struct {
    const char *pass;
    const char *code; // between START and END
    Op op;            // counted in its scalar form if it has one
    unsigned with, without;
} Case;

// The vector at s8 comes from memory and goes back there; s1 and the vector at s16 are ones.
#define START "load vload s8, s0\nload const s1, 1\nvalu vbroadcast s16, s1\n"
#define END "store vstore s0, s8\n"
#define SPLAT(word, value) "load const s2, " #value "\nvalu vbroadcast s" #word ", s2\n"
#define FOUR(line) line line line line

static const Case cases[] = {
    {"fold", "alu ^ s2, s8, s8\nalu * s9, s9, s2\n", OP_MUL, 0, 1},
    {"share", "alu % s2, s8, s9\nalu % s3, s8, s9\nalu % s8, s2, s10\nalu % s9, s3, s11\n", OP_MOD,
     3, 4},
    {"ranges",
     "alu & s2, s8, s1\nload const s3, 2\nalu < s2, s2, s3\nflow select s8, s2, s9, s10\n", OP_LT,
     0, 1},
    {"forward", "load const s2, 20\nstore store s2, s9\nload load s8, s2\n", OP_LOAD, 0, 1},
    {"dead", "store store s1, s8\n", OP_STORE, 0, 1},
    {"affine", SPLAT(24, 12) "valu << s32, s8, s24\nvalu + s8, s8, s16\nvalu + s8, s8, s32\n",
     OP_MULTIPLY_ADD, 1, 0},
    // Two affine functions of one value are one operation each, and their shared step is gone.
    {"affine",
     SPLAT(24, 5) "valu * s8, s8, s24\nvalu + s8, s8, s16\nvalu << s32, s8, s24\n"
                  "valu + s8, s8, s24\nvalu ^ s8, s8, s32\n",
     OP_MULTIPLY_ADD, 2, 0},
    {"xor",
     SPLAT(24, 77) "load load s3, s1\nvalu vbroadcast s32, s3\nvalu ^ s8, s8, s24\n"
                   "valu ^ s8, s8, s32\n",
     OP_XOR, VLEN + 1, 2 * VLEN},
};

static Program compile(const char *code, const char *skipped, const Machine *machine) {
    Text text = {0};
    text_printf(&text, START "%s" END, code);
    Program source = {0}, program = {0};
    Flow flow = {0};
    FlowOptions options = {0};
    Error error;
    ASSERT_OK(
        program_parse_assembly(&source, &(Source){"", text.chars, text.length}, machine, &error) &&
            lift_program(&flow, &source, machine, &error) &&
            pass_set_parse(skipped, &options.passes.skip, &error) &&
            flow_compile(&flow, machine, &options, &program, &error),
        error);
    flow_free(&flow);
    program_free(&source);
    text_free(&text);
    return program;
}

// The pc of the last slot of that operation.
static uint32_t pc_of(const Program *program, Op op, Slot *found) {
    for (uint32_t pc = (uint32_t)program->bundles.count; pc--;) {
        BUNDLE_EACH (slot, program, &program->bundles.items[pc]) {
            *found = *slot;
            if (slot->op == op)
                return pc;
        }
    }
    ck_abort_msg("no %s", op_table[op].name);
}

// Lanes of a binary operation, or slots of any other.
static unsigned count_left(const Case *c, const char *skipped) {
    Machine machine = machine_default();
    Program program = compile(c->code, skipped, &machine);
    unsigned count = 0;
    ARRAY_EACH (const Slot, slot, program.slots)
        if (op_scalar_form(slot->op) == c->op)
            count += op_is_vector_binary(slot->op) ? VLEN : 1;
    program_free(&program);
    return count;
}

START_TEST(a_pass_removes_its_work) {
    const Case *c = &cases[_i];
    char skipped[64];
    snprintf(skipped, sizeof skipped, "constants,%s", c->pass);
    ck_assert_uint_eq(count_left(c, "constants"), c->with);
    ck_assert_uint_eq(count_left(c, skipped), c->without);
}
END_TEST

START_TEST(shifted_windows_need_no_copies) {
    const char *sum = "valu + s24, s8, s12\nvalu + s32, s24, s26\nalu + s2, s32, s33\n"
                      "flow trace_write s2\n";
    ck_assert_uint_eq(count_left(&(Case){.code = sum, .op = OP_OR}, "constants"), 0);
    ck_assert_uint_eq(count_left(&(Case){.code = sum, .op = OP_OR}, "all"), 0);
}
END_TEST

START_TEST(selects_move_to_the_idler_engine) {
    Text selects = {0}, sums = {0};
    for (unsigned i = 0; i < 32; i++) {
        const char *bit = "load const s2, %u\nvalu vbroadcast s24, s2\nvalu >> s32, s8, s24\n"
                          "valu & s32, s32, s16\n";
        text_printf(&selects, bit, i);
        text_add(&selects, "load load s3, s2\nvalu vbroadcast s40, s3\n"
                           "flow vselect s32, s32, s40, s16\nstore vstore s9, s32\n");
        text_printf(&sums, bit, i);
        text_add(&sums, "valu multiply_add s32, s32, s24, s24\n" FOUR(
                            FOUR("valu % s32, s8, s32\n")) "store vstore s9, s32\n");
    }
    ck_assert_uint_lt(count_left(&(Case){.code = selects.chars, .op = OP_VSELECT}, "constants"),
                      32);
    ck_assert_uint_gt(count_left(&(Case){.code = sums.chars, .op = OP_VSELECT}, "constants"), 0);
    text_free(&selects);
    text_free(&sums);
}
END_TEST

START_TEST(a_loop_makes_no_constants) {
    const char *loop = "top: load const s2, 77\nalu % s8, s8, s2\nflow cond_jump s8, top\n";
    for (unsigned hoists = 0; hoists < 2; hoists++) {
        Machine machine = machine_default();
        Program program = compile(loop, hoists ? "constants,pipeline" : "hoist,pipeline", &machine);
        Slot jump;
        uint32_t last = pc_of(&program, OP_COND_JUMP, &jump);
        ck_assert_uint_eq(last + 1 - jump.operands[1], hoists ? 2 : 3);
        program_free(&program);
    }
}
END_TEST

START_TEST(a_way_out_is_moved_from_a_loop_under_a_fetch_model) {
    const char *loop = "top: alu + s8, s8, s9\nflow cond_jump s10, stay\n"
                       "flow trace_write s8\nflow jump out\n"
                       "stay: alu % s9, s9, s8\nflow cond_jump s9, top\nout:\n";
    for (unsigned fetches = 0; fetches < 2; fetches++) {
        Machine machine = machine_default();
        machine.fetch = fetches ? (Fetch){.block_bytes = 64, .slot_bytes = 4} : (Fetch){0};
        Program program = compile(loop, "constants", &machine);
        Slot slot;
        bool is_after = pc_of(&program, OP_TRACE_WRITE, &slot) > pc_of(&program, OP_MOD, &slot);
        ck_assert_int_eq(is_after, fetches);
        program_free(&program);
    }
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, a_pass_removes_its_work, 0, COUNT_OF(cases));
    tcase_add_test(tests, shifted_windows_need_no_copies);
    tcase_add_test(tests, selects_move_to_the_idler_engine);
    tcase_add_test(tests, a_loop_makes_no_constants);
    tcase_add_test(tests, a_way_out_is_moved_from_a_loop_under_a_fetch_model);
}
