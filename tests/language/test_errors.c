// Bad sources: each gets its message, at its place.
#include "tests/language/agree.h"
#include "tests/suite.h"

#define MAIN(body) "input word in[8] = 9; output word out[8]; void main() { " body " }"

// The @ marks the place, and is no part of the source.
static const struct {
    const char *text, *message;
} cases[] = {
    {"@", "no `void main()`"},
    {"void main() {}@", "there is no memory"},
    {"@#define N 8", "no preprocessor"},
    {"@/* open", "never ends"},
    {"import f from @\"a.vk;", "does not end on its line"},
    {"const N = @\xE2\x80\x93 1;", "only ASCII"},
    {"const N = @010;", "no octal"},
    {"const N = @1.5;", "must be whole"},
    {"const N = @12abc;", "must be whole"},
    {"const N = @0x100000000;", "does not fit"},
    {"const N = 1 @/ 0;", "division by zero"},
    {"param @N;", "needs a value"},
    {"param N = 4; @assert(N > 8, \"N is small\");", "N is small"},
    {"word @x;", "put input, output or memory first"},
    {"input @vec x;", "what memory holds"},
    {"output(@all) word x;", "values, indices or exact"},
    {"input word x[@0];", "size of 0"},
    {"input word x[2] = {1, 2, @3};", "too many values"},
    {"input word @x[65536][65536][65536];", "too large"},
    {"input word @x[1][1][1][1];", "at most 3 dimensions"},
    {"pragma skip @\"folding\"; output word a[1]; void main() {}", "fold"},
    {"import f from @\"notes.txt\";", "only a .vk file"},
    {"import f from @\"absent.vk\";", "absent.vk"},
    {"word @main() { return 0; }", "`void main()`"},
    {"word @f(word x) { if (x) return 1; }", "no return"},
    {"word @f(word x) { while (1) if (x) break; }", "no return"},
    {"word f(word x) { return @f(x); }", "cannot call itself"},
    {"void f() { @return 1; }", "is void"},
    {"void f(word a[@8]) {}", "leave the size out"},
    {"void f() @{ if (1) { }", "never closed"},
    {"void f(word a[]) { a[0] = 1; }" MAIN("f(@in);"), "is an input"},
    {"word f() { return random(); }" MAIN("out[0] = @f();"), "only setup can call"},
    {"void f(word a[][]) {}" MAIN("f(@out);"), "2-dimensional"},
    {"void f(const k) {}" MAIN("f(@in[0]);"), "must be const"},
    {"void f() {}" MAIN("out[0] = @f();"), "returns nothing"},
    {MAIN("out[0] = 1@ out[1] = 2;"), "expected ';'"},
    {MAIN("out[0] = @;"), "expected a value"},
    {MAIN("out[0] == 1@;"), "expected an assignment"},
    {MAIN("@int i = 0;"), "unknown type 'int'"},
    {MAIN("word total; @totl = 1;"), "did you mean 'total'"},
    {MAIN("word x; vec @x;"), "already declared"},
    {MAIN("@in[0] = 1;"), "is an input"},
    {MAIN("out[0] = @random();"), "drawing inputs"},
    {MAIN("out[0] = @in;"), "is an array"},
    {MAIN("out[0] = @in[0:8];"), "not a vec"},
    {MAIN("if (@in[0:8]) {}"), "use any()"},
    {MAIN("out[0] = in[0][@0];"), "too many indices"},
    {MAIN("out[0] = @min(1);"), "too few arguments"},
    {MAIN("vec v = @{1, 2};"), "8 lanes"},
    {MAIN("const k = 1; @k = 2;"), "const cannot be assigned"},
    {MAIN("unroll (i = 0; i < 2; i++) @i++;"), "const cannot be assigned"},
    {MAIN("unroll (i = 0; i @< in[0]; i++) {}"), "must be const"},
    {MAIN("unroll (@word i = 0; i < 2; i++) {}"), "no type"},
    {MAIN("@break;"), "no loop"},
    {"param @t[2] = {1, 2};", "make it const"},
    {"const t[2] = {1, 2}; const k = t[@2];", "past the end"},
    {"const t[2] = {1, 2};" MAIN("@t[in[0]] = 1;"), "const cannot be assigned"},
    {"const t[2] = {1, 2}; void f(word a[]) { a[0] = 1; }" MAIN("f(@t);"),
     "const cannot be assigned"},
    {"const t[2] = {1, 2};" MAIN("out[0] = t[@in[0]];"), "is a const table"},
    {MAIN("const t[2] = {1, @in[0]};"), "must be const"},
    {"const f(word @x) { return x; }", "only const numbers"},
    {"input word x; word g() { return x; } const @f() { return g(); }", "cannot use memory"},
    {"const f(const k) { @assert(k, \"no zero\"); return k; }" MAIN("out[0] = f(0);"), "no zero"},
    {MAIN("print(\"all\", @in);"), "is an array"},
    {MAIN("word t[4]; for (word i = 0; i < in[0]; i++) t[@i] = 1;"), "lies in scratch"},
    {MAIN("word t[4], n = 3; for (word i = 0; i @< n; i++) { t[i] = 1; n = in[i]; }"),
     "known when compiling"},

    // Found while unrolling.
    {MAIN("unroll (i = 0; i <= 8; i++) out[@i] = 0;"), "index 8 is past the end of 'out'"},
    {MAIN("out[@1:8] = 0;"), "8 words from index 1"},
    {MAIN("out[0:@9] = 0;"), "from 1 to 8"},
    {MAIN("out[0:8] = shift(lane, @9);"), "from 0 to 8"},
    {MAIN("out[0] = lane[@8];"), "from 0 to 7"},
    {MAIN("word t[4]; out[0] = t[@in[0]];"), "lies in scratch"},
    {MAIN("word @t[100000];"), "too large"},
    {MAIN("@unroll (i = 0; i < 1; i += 0) out[0] += in[0];"), "unrolls too far"},

    // Found by the interpreter.
    {MAIN("out[@in[0]] = 1;"), "index 9 is past the end of 'out'"},
    {MAIN("out[0] = 1 @% (in[0] - 9);"), "division by zero"},
    {MAIN("@assert(in[0] < 9);"), "does not hold"},
    {"output word x = random(@0); void main() {}", "from 1 to"},
};

static void expect_refusal(const char *text, Error *error) {
    Machine machine = machine_default();
    ck_assert_msg(!source_agrees(text, &machine, CONTRACT_EXACT, 1, NULL, 0, error), "took %s",
                  text);
}

START_TEST(names_the_fault_and_its_place) {
    const char *marked = cases[_i].text;
    int column = (int)strcspn(marked, "@");
    Text text = {0};
    text_printf(&text, "%.*s%s", column, marked, marked + column + 1);
    Error error;
    expect_refusal(text_string(&text), &error);
    ASSERT_CONTAINS(error.message, cases[_i].message);
    text_truncate(&text, 0);
    text_printf(&text, "test.vk:1:%d: ", column + 1);
    ASSERT_CONTAINS(error.message, text.chars);
    text_free(&text);
}

static const struct {
    const char *start, *repeated;
} deep[] = {
    {"out = ", "("}, {"out = ", "-~"}, {"out = ", "1 + "}, {"out = ", "1 ? 1 : "},
    {"", "{"},       {"", "if (1) "},  {"out = ", "min("}, {"", "if (1) ; else "},
};

START_TEST(refuses_deep_nesting) {
    Text text = {0};
    text_printf(&text, "output word out; void main() { %s", deep[_i].start);
    text_add_repeated(&text, deep[_i].repeated, 50000);
    Error error;
    expect_refusal(text.chars, &error);
    ASSERT_CONTAINS(error.message, "nests more than");
    text_free(&text);
}

START_TEST(counts_nesting_through_calls) {
    Text text = {0};
    text_add(&text, "void f0() {}\n");
    for (int i = 1; i <= MAX_NESTING; i++)
        text_printf(&text, "void f%d() { f%d(); }\n", i, i - 1);
    Error error;
    expect_refusal(text.chars, &error);
    ASSERT_CONTAINS(error.message, "nests more than");
    text_free(&text);
}

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, names_the_fault_and_its_place, 0, COUNT_OF(cases));
    tcase_add_loop_test(tests, refuses_deep_nesting, 0, COUNT_OF(deep));
    tcase_add_test(tests, counts_nesting_through_calls);
}
