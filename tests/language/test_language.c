// What each construct means, against values worked out by hand, in the interpreter and compiled.
#include "language/interpret.h"
#include "tests/language/agree.h"
#include "tests/suite.h"

typedef struct {
    const char *functions, *body;
    uint32_t out[VLEN];
} Case;

// The compiler cannot know these values, so what follows from them happens at run time.
static const char arrays[] = "output word out[8];\n"
                             "input word n[8] = {0, 1, 2, 3, 4, 5, 6, 7};\n"
                             "input word grid[2][8] = {10, 11, 12, 13, 14, 15, 16, 17, 20, 21};\n"
                             "memory word calls;\n"
                             "word note(word x) { calls = 10 * calls + x; return x; }\n";

#define MULHI(i) (uint32_t)((uint64_t)(uint32_t)((i)*0x24924925U) * 0xFFFF0007U >> 32)

static const Case cases[] = {
    {"",
     "out[0:8] = {n[7] + n[2] * 3, n[1] - n[2], n[7] / n[2], n[7] % n[4], n[1] << 4 + 1, n[6] & 3 "
     "| 8, n[5] ^ 1, cdiv(n[7], 2)};",
     {13, UINT32_MAX, 3, 3, 32, 10, 4, 4}},
    {"",
     "out[0:8] = {-n[1], ~n[0], !n[0], !n[5], +n[3], n[1] << 32, -n[1] >> 31, 0xFFFFFFFFu * n[2]};",
     {UINT32_MAX, UINT32_MAX, 1, 0, 3, 0, 1, UINT32_MAX - 1}},
    {"",
     "vec v = n[0:8]; out[0:8] = (v < 2) + 2 * (v <= 2) + 4 * (v > 5) + 8 * (v >= 5) + 16 * (v == "
     "3) + 32 * (v != 4);",
     {35, 35, 34, 48, 0, 40, 44, 44}},
    {"",
     "vec v = n[0:8]; out[0:8] = (v && v - 2) + 2 * (v & 4 || v == 1);",
     {0, 3, 0, 1, 3, 3, 3, 3}},
    {"", "out[0:8] = max(min(n[0:8], 5), n[2]);", {2, 2, 2, 3, 4, 5, 5, 5}},
    {"", "out[0:8] = n[0:8] & 1 ? lane : 9;", {9, 1, 9, 3, 9, 5, 9, 7}},
    {"",
     "word x = n[5]; x += 3; x *= 4; x -= 2; x /= 3; out[0] = x; x %= 7; x <<= 3; x >>= 1; out[1] "
     "= x; x |= 1; x &= 7; x ^= 2; x++; ++x; x--; out[2] = x;",
     {10, 12, 8}},

    // Signed numbers and wide products, as consts, words and vecs.
    {"",
     "vec v = n[0:8] - 3; out[0:8] = slt(v, -1) + 2 * sle(v, 0) + 4 * sgt(v, -3) + 8 * sge(v, "
     "n[4]);",
     {3, 7, 6, 6, 4, 4, 4, 12}},
    {"const k = sar(-64, 4), m = mulhi(0xFFFFFFFF, 0xFFFFFFFF);",
     "out[0:8] = {k, m, sar(-n[7], n[1]), sar(n[7], 1), sar(-n[1], 40), sar(n[5], n[4] * 8), "
     "smin(-n[2], 1), smax(-n[2], 1)};",
     {-4U, -2U, -4U, 3, -1U, 0, -2U, 1}},
    {"",
     "out[0:8] = mulhi(n[0:8] * 0x24924925, 0xFFFF0007);",
     {0, MULHI(1), MULHI(2), MULHI(3), MULHI(4), MULHI(5), MULHI(6), MULHI(7)}},
    {"word sar(word a, word b) { return 9; } void print(word a) { out[1] = a; }",
     "out[0] = sar(1, 2); print(4);",
     {9, 4}},

    // Tables and functions that are worked out when compiling.
    {"const bits(const x) { word count = 0; for (word left = x; left; left >>= 1) count++; return "
     "count; }\n"
     "const t[2][4] = {1, 2, 4, 8, bits(255), 6}; const size = t[1][0] + len(t);\n"
     "word second(word list[]) { return list[1]; } const twice(const i) { return 2 * t[0][i]; }",
     "word local[size]; const u[2] = {twice(3), 5}; out[0:8] = {len(local), u[0], second(t[1]), "
     "t[1][3], n[u[1]], sum(t[0][0:4]), (t[0][lane & 3])[6], bits(u[0])};",
     {10, 16, 6, 0, 5, 15, 4, 5}},

    // A plain loop is written out where an index into scratch needs that.
    {"const w[3] = {100, 10, 1}; void set(word list[], word at, word x) { list[at] = x; }",
     "word t[8]; for (word i = 0; i < 8; i++) { if (n[i] == 6) break; if (n[i] & 1) continue; "
     "set(t, 7 - i, n[i] + 1); }\n"
     "for (word j = 0; j < n[2]; j++) for (word i = 0; i < len(w); i++) for (word k = 0; k < n[1]; "
     "k++) t[0] += w[i] * n[i + j]; out[0:8] = t[0:8];",
     {135, 0, 0, 5, 0, 3, 0, 1}},

    // What is only printed or asserted is still worked out, for what it does on the way.
    {"", "print(\"calls\", note(1), n[0:8]); assert(note(2)); out[0] = calls;", {12}},

    // Operands go from left to right, and a word's && || ?: stop early.
    {"", "out[0] = note(1) > note(2); out[note(3)] = note(4); out[1] = calls;", {0, 1234, 0, 4}},
    {"",
     "out[0] = n[0] && note(1); out[1] = n[2] || note(2); out[2] = n[2] && note(3); out[3] = n[0] "
     "? note(4) : note(5); out[4] = calls;",
     {0, 1, 1, 5, 35}},
    {"", "word i = n[7] + 99; out[0] = i < 8 && n[i]; out[1] = n[0] ? 5 / n[0] : 6;", {0, 6}},
    {"", "vec v = lane; unroll (i = 6; i < 10; i++) out[0] += i < 8 && v[i];", {2}},

    // Lanes.
    {"", "out[0:8] = shift(n[0:8], 3);", {3, 4, 5, 6, 7, 0, 0, 0}},
    {"", "out[0:8] = shift(9, n[0:8], 6);", {9, 9, 0, 1, 2, 3, 4, 5}},
    {"",
     "vec v = n[0:8]; v = shift(v, v, 1); v[0] = (v + 1)[6]; out[0:8] = v;",
     {8, 2, 3, 4, 5, 6, 7, 0}},
    {"", "vec v = n[0:8]; out[0:8] = v[lane ^ 1];", {1, 0, 3, 2, 5, 4, 7, 6}},
    {"",
     "vec v = n[0:8]; out[0:8] = {sum(v), any(v > 6), any(v > 7), all(v), all(v + 1), any(v << "
     "30), sum(1), len(grid) * len(grid[0])};",
     {28, 1, 0, 0, 1, 1, 8, 16}},

    // Memory.
    {"", "out[0:8] = grid[n[0:8] & 1][lane / 2];", {10, 20, 11, 21, 12, 0, 13, 0}},
    {"", "out[n[0:8] / 2] = lane;", {1, 3, 5, 7}},
    {"", "out[0:8] = 9; out[n[1]:4] = n[5:3]; out[5:2] /= n[2:2];", {9, 5, 6, 7, 0, 4, 3, 9}},
    {"",
     "word t[10] = {1, 2, n[3]}; vec pair[2] = n[4]; t[2:8] += pair[1]; out[0:8] = t[1:8];",
     {2, 7, 4, 4, 4, 4, 4, 4}},

    // Control.
    {"",
     "for (word i = 0; i < n[7]; i++) { if (i == 1) continue; if (i == 5) break; out[i] = i + 1; }",
     {1, 0, 3, 4, 5}},
    {"",
     "unroll (i = 0; i < 8; i++) { if (i == n[1]) continue; if (i == n[5]) break; out[i] = i + 1; "
     "}",
     {1, 0, 3, 4, 5}},
    {"",
     "word a = n[1], b = n[2]; while (a < 20) { word t = a; a = b; b += t; } out[0] = a; out[1] = "
     "b;",
     {21, 34}},
    {"",
     "vec v = lane; for (word i = 0; i < n[3]; i++) { v = shift(v, v, 7); v[0] += 10; } out[0:8] = "
     "v;",
     {15, 16, 17, 0, 1, 2, 3, 4}},
    {"",
     "for (word i = 0; i < n[3]; i++) { word fresh; fresh += i + 1; out[i] = fresh; }",
     {1, 2, 3}},
    {"",
     "word x = 1; while (n[0]) x = 2; if (n[1]) { word x = 7; out[1] = x; } else x = 3; out[0] = "
     "x;",
     {1, 7}},

    // Calls.
    {"word find(word list[], word x) { for (word i = 0;; i++) if (list[i] == x) return i; }",
     "out[0] = n[7] * 10 + find(grid[n[1]], 21); out[1] = find(n, find(grid[0], 15));",
     {71, 5}},
    {"word minus(word a, word b) { a -= b; return a; }",
     "word x = n[7]; out[0] = minus(minus(x, 1), minus(3, n[1])); out[1] = x;",
     {4, 7}},
    {"word bump(word t[]) { t[0]++; return 0; }",
     "word t[1] = n[4]; out[0] = t[0] + bump(t); if (n[1]) bump(t); out[1] = t[0];",
     {4, 6}},
    {"vec ramp(const size) { word t[size]; unroll (i = 0; i < size; i++) { if (i == 3) return "
     "t[0:size]; t[i] = n[i + 1]; } return 0; }",
     "out[0:8] = ramp(5) + ramp(2);",
     {1, 2, 3}},
};

START_TEST(means_what_it_says) {
    const Case *test = &cases[_i];
    Text text = {0};
    text_printf(&text, "%s%s\nvoid main() { %s }\n", arrays, test->functions, test->body);
    Machine machine = machine_default();
    uint32_t out[VLEN];
    Error error;
    ASSERT_OK(source_agrees(text.chars, &machine, CONTRACT_EXACT, 1, out, VLEN, &error), error);
    for (unsigned i = 0; i < VLEN; i++)
        ck_assert_msg(out[i] == test->out[i], "out[%u] is %u after %s", i, out[i], test->body);
    text_free(&text);
}

static void lower_text(const char *text, Contract contract, Flow *flow) {
    Source source = {"test.vk", text, strlen(text)};
    Module module;
    Error error;
    ASSERT_OK(module_parse(&module, &source, NULL, 0, &error), error);
    ASSERT_OK(module_lower(&module, contract, flow, &error), error);
    module_free(&module);
}

static const IrOp *find_op(const Flow *flow, Op op, unsigned skip) {
    ARRAY_EACH (const IrOp, found, flow->ir.ops)
        if (found->op == op && !skip--)
            return found;
    ck_abort_msg("there is no such %s", op_table[op].name);
}

START_TEST(operations_carry_their_origin_and_reach) {
    Flow flow = {0};
    lower_text("input word a[4][16]; output word b[4];\n"
               "word twice(word x) {\n"
               "    return x * 2;\n"
               "}\n"
               "void main() {\n"
               "    unroll (i = 0; i < 4; i++) {\n"
               "        word x = twice(b[i]);\n"
               "        stage last;\n"
               "        b[i] = sum(a[i][x:8]);\n"
               "    }\n"
               "}\n",
               CONTRACT_VALUES, &flow);
    Origin product = find_op(&flow, OP_MUL, 2)->origin;
    ck_assert_uint_eq(product.line, 3);
    ck_assert_int_eq(product.group, 2);
    ck_assert_str_eq(strings_get(&flow.ir.strings, product.purpose), "twice");
    Origin sum = find_op(&flow, OP_VADD, 0)->origin;
    ck_assert_uint_eq(sum.line, 9);
    ck_assert_str_eq(strings_get(&flow.ir.strings, sum.purpose), "last");
    MemoryRange row = find_op(&flow, OP_VLOAD, 1)->memory;
    ck_assert(row.start == 16 && row.end == 32);
    ck_assert_uint_eq(flow.memory.discarded.count, 1);
    ck_assert_uint_eq(flow.memory.discarded.items[0].end, 64);
    ck_assert_uint_eq(flow.labels.count, 0);
    flow_free(&flow);
}

// A jump costs the compiler nothing for the variables that have not changed since the last.
START_TEST(many_branches_beside_a_large_array_compile) {
    static const char *const branches[] = {"if (x[%d] > 5) { t += x[0] / x[1]; big[%d] = t; }\n",
                                           "if (x[%d] == 1000 + %d) return;\n"};
    Text text = {0};
    text_add(&text, "input word x[500] = 1 + random(9); output word y;\n"
                    "void main() { word big[60000], t = 0; big[59999] = x[3];\n");
    for (int i = 0; i < 500; i++)
        text_printf(&text, branches[_i], i, i);
    text_add(&text, "y = t + big[7] + big[59999] + big[30000]; }");
    Machine machine = machine_default();
    Error error;
    ASSERT_OK(source_agrees(text.chars, &machine, CONTRACT_EXACT, 2, NULL, 0, &error), error);
    text_free(&text);
}

START_TEST(print_shows_words_and_vectors_with_their_line) {
    static const char text[] =
        "output word y;\nvoid main() {\n"
        "for (word i = 0; i < 2; i++) print(\"step\", i, lane * i);\nprint(7);\n}";
    Module module;
    Error error;
    Text printed = {0};
    uint32_t memory = 0;
    Source source = {"k.vk", text, sizeof text - 1};
    ASSERT_OK(module_parse(&module, &source, NULL, 0, &error), error);
    ASSERT_OK(interpret_main_printing(&module, &memory, &printed, &error), error);
    ck_assert_str_eq(text_string(&printed), "k.vk:3: step 0 {0, 0, 0, 0, 0, 0, 0, 0}\n"
                                            "k.vk:3: step 1 {0, 1, 2, 3, 4, 5, 6, 7}\nk.vk:4: 7\n");
    text_free(&printed);
    module_free(&module);
}

void add_tests(TCase *tests) {
    tcase_add_test(tests, print_shows_words_and_vectors_with_their_line);
    tcase_add_loop_test(tests, many_branches_beside_a_large_array_compile, 0, 2);
    tcase_add_loop_test(tests, means_what_it_says, 0, COUNT_OF(cases));
    tcase_add_test(tests, operations_carry_their_origin_and_reach);
}
