// Each rewrite rule against the simulator. A row has two formulas that the rule shows to be equal,
// and a third that is nearly so. Forms and ranges must agree with runs on all three, the first two
// must be proved equal, and the third refuted.
#include "tests/judge/proof/audit.h"
#include "tests/judge/proof/formula.h"
#include "tests/suite.h"

enum { INPUTS = 200 };

typedef struct {
    const char *name, *left, *right, *near_miss;
} Rule;

#define P "a 1 & =P b 1 & =Q c 1 & =R "
#define FLAGS                                                                                      \
    "a b < =A b c < =B c d < =C d e < =D e f < =E f g < =F g h < =G h i < =H i j < =I j k < =J "
#define CHAIN                                                                                      \
    "a =M M b < M b ? =M M c < M c ? =M M d < M d ? =M M e < M e ? =M M f < M f ? =M "             \
    "M g < M g ? =M M h < M h ? =M M i < M i ? =M M j < M j ? =M M k < M k ? =M "

static const Rule plain_rules[] = {
    // Terms
    {"constants fold", "7 2 cdiv 1 32 << + a +", "a 4 +", "a 5 +"},
    {"a word with itself", "a a ^ b b - + c c & + d d | +", "c d +", "a c + d +"},
    {"a word with zero", "a 0 * 0 b & + c 0 ^ + 0 d | + 0 +", "c d +", "b c + d +"},
    {"a known select", "1 a b ? 0 c d ? + e f f ? +", "a d + f +", "b d + f +"},
    // Sums
    {"sums regroup", "a b + c - 5 +", "b 2 + c a - - 3 +", "b 2 + a c - - 3 +"},
    {"factors multiply out", "a 3 + 5 * b + 7 *", "a 35 * b 7 * + 105 +", "a 35 * b 7 * + 21 +"},
    {"a left shift is a factor", "a 12 << a + a 32 << +", "a 4097 *", "a 4098 *"},
    {"a disjoint or is a sum", "a 7 << a 25 >> |", "a 128 * a 25 >> +", "a 7 << a 24 >> |"},
    {"an or that overlaps is none", "a 7 << b 24 >> |", "b 24 >> a 7 << |", "a 128 * b 24 >> +"},
    // Linear forms
    {"xors regroup", "a b ^ 5 ^ c ^ a ^", "c 6 ^ b 3 ^ ^", "c 6 ^ b 2 ^ ^"},
    {"right shifts spread", "a b ^ 99 ^ 3 >> a 32 >> ^", "a 3 >> b 3 >> ^ 12 ^", "a 3 >> b ^ 12 ^"},
    {"masks spread", "a b ^ 0xFF0 &", "a 0xFF0 & b 4 >> 255 & 4 << ^", "a 0xFF0 & b 0xFF1 & ^"},
    {"or with a constant", "a 0xF0 |", "a -241 & 0xF0 ^", "a 0xF0 ^"},
    {"a left shift is a matrix", "a 4 << 9 + 2 >>", "a 2 << 0x3FFFFFFF & 2 ^", "a 4 << 17 + 2 >>"},
    {"a shift with a carry is not", "a 4 << 25 + 2 >>", "a 16 * 25 + 4 //", "a 4 << 25 ^ 2 >>"},
    {"a matrix is a left shift", "a 0x0FFFFFFF & 4 << 0 ^ 8 >> 8 << a 15 & 4 << ^ 3 ^ b +",
     "a 16 * b + 3 +", "a 16 * 19 ^ b +"},
    {"a shift that drops bits is no sum", "a 4 << 0x7FFFFFFF &", "a 5 << 1 >>", "a 16 *"},
    {"impossible bits are dropped", "a 200 % 255 &", "a 200 %", "a 200 % 127 &"},
    {"powers of two divide", "a 8 // b 16 % + c 1 cdiv +", "a 3 >> b 15 & + c +",
     "a 8 cdiv b 15 & + c +"},
    // Bits
    {"one bit is a choice", "a -2 | 2 +", "a 0x80000000 * 31 >>", "a 0x40000000 * 31 >>"},
    {"inverted parities agree", "a 5 ^ 1 & b c ?", "a 2 % c b ?", "a 2 % b c ?"},
    {"a parity of several", "a a 16 >> ^ 1 &", "a 16 >> a ^ 31 << 31 >>", "a 15 >> a ^ 1 &"},
    {"two bits are no bit", "a 3 & b c ?", "a 4 % 0 == c b ?", "a 1 & b c ?"},
    {"a bit of a choice", P "P d 1 ^ e 1 ^ ? 1 &", P "P d e ? 1 & 1 ^", P "P d 1 ^ e ? 1 &"},
    {"a word of one bit", "a 3 % b 2 & & c *", "a 3 % b 2 & & c 2 * 0 ?", "a 3 % b 2 & & c 0 ?"},
    {"the low bit of a sum", "a 3 * b + 1 + 1 &", "a b ^ 1 & 1 ^", "a 2 * b + 1 + 1 &"},
    {"any bit of a sum", "a 9 * 5 + =X X X 16 >> ^ 1 &", "a 0x80048000 * 0x80028000 + 31 >>",
     "a 0x80048000 * 0x80020000 + 31 >>"},
    // Comparisons
    {"equality has one form", "a b == a b ^ 0 == +", "b a - 1 < 2 *", "b a - 2 < 2 *"},
    {"constants cross an equality", "7 a 5 ^ - 3 ==", "a 1 ==", "a -7 =="},
    {"choices are compared", P "P d e ? f ==", P "f P d 3 + e 3 + ? - -3 ==", P "P e d ? f =="},
    {"a constant on the left", "9 a <", "a 10 < 1 ^", "a 9 < 1 ^"},
    {"the top bit", "a 0x80000000 <", "a 31 >> 1 ^", "a 0x80000001 <"},
    {"ranges decide less", "a 10 % 10 < b 10 % 9 + 9 < + c c < +", "1", "a 10 % 9 <"},
    {"ranges decide equality", "a 2 * 7 == b 10 % 10 == +", "0", "b 10 % 9 =="},
    // Ranges
    {"of a signed sum", "9 a 10 % - 10 <", "1", "8 a 10 % - 10 <"},
    {"of a sum that wraps", "a 10 % 5 - 3 * 15 + 28 <", "1", "a 10 % 5 - 3 * 14 + 28 <"},
    {"of a shift", "a 1000 % 3 >> 125 <", "1", "a 1000 % 3 >> 124 <"},
    {"of a product", "a 10 % b 7 % * 55 <", "1", "a 10 % b 7 % * 54 <"},
    {"of an and", "a b 10 % & 10 <", "1", "a b 10 % & 9 <"},
    {"of an or", "a 5 % 1 + b 3 % | 1 - 7 <", "1", "a 5 % 1 + b 3 % | 1 - 6 <"},
    {"of a left shift", "a 4 % b 3 % << 13 <", "1", "a 4 % b 3 % << 12 <"},
    {"of a right shift", "a 100 % b 3 % 1 + >> 50 <", "1", "a 100 % b 3 % 1 + >> 49 <"},
    {"of a quotient", "a 100 % b 3 % 3 + cdiv 34 <", "1", "a 100 % b 3 % 3 + cdiv 33 <"},
    {"of a remainder", "a 7 % b 5 % 7 + %", "a 7 %", "a 7 % b 5 % 6 + %"},
    {"of a minimum", "a 50 < a 50 ? 3 + 54 <", "1", "a 52 < a 50 ? 3 + 54 <"},
    {"of a maximum", "a 50 < 60 a ? 49 <", "0", "a 48 < 60 a ? 49 <"},
    {"of a word that is not zero", "a a 1 ? 0 ==", "0", "a 1 == 1 a ? 0 =="},
    // Products, ands and ors
    {"products regroup", "a b * c *", "c a * b *", "c a * a *"},
    {"constants leave a product", "a 2 * 3 + b 5 - *", "a b * 2 * a 10 * - b 3 * + 15 -",
     "a b * 2 * a 5 * - b 3 * + 15 -"},
    {"a square is no idempotent", "a b * a *", "a a * b *", "a b *"},
    {"ands and ors regroup", "a b & c & a & d e | f | +", "c b & a & f d | e | +",
     "c b & a & f d | +"},
    // Choices
    {"operations go to constant leaves", P "P 2 * Q + 5 + 3 %", P "P Q 2 1 ? Q 0 2 ? ?",
     P "Q P 2 1 ? P 0 2 ? ?"},
    {"a bit that does not matter", P "P Q d e ? Q d e ? 0 + ? P Q ^ P ^ +", P "Q d 1 + e ?",
     P "P d 1 + e ?"},
    {"choices nest in any order", P "P Q d e ? Q f g ? ?", P "Q P d f ? P e g ? ?",
     P "Q P d e ? P f g ? ?"},
    {"a flag spreads", P "P d * 0 Q - e & + d R >> +", P "P d 0 ? Q e 0 ? + R d 1 >> d ? +",
     P "P d 0 ? Q e 0 ? + R 1 d >> d ? +"},
    {"a multiply-add selects", P "P d e - * e +", P "P d e ?", P "P d e - * d +"},
    {"a mask selects", P "0 P - d e ^ & e ^", P "P d e ?", P "P e d ?"},
    {"shared xors come out", P "P d e ^ d f ^ ? 7 *", P "P e f ? d ^ 7 *", P "P e d f ^ ? 7 *"},
    {"shared addends come out", P "P d e + d ? 3 >>", P "P e 0 ? d + 3 >>",
     P "P d e + 2 d * ? 3 >>"},
    {"unlike factors stay in", P "P d 3 * e + d 2 * ?", P "P d e + 0 ? d 2 * +",
     P "P e 0 ? d 3 * +"},
    {"a deferred constant cancels", P "P d 9 ^ e 9 ^ ? f 9 ^ ^", P "P d e ? f ^",
     P "P d 9 ^ e ? f 9 ^ ^"},
    {"factors go to the leaves", P "P d e ? =X X X + X 3 >> ^",
     P "P d 2 * d 3 >> ^ e 2 * e 3 >> ^ ?", P "P d d 3 >> ^ e 2 * e 3 >> ^ ?"},
    {"choices on one bit join", P "P d e ? P f g ? ^", P "P d f ^ e g ^ ?", P "P d g ^ e f ^ ?"},
    {"many flags stay a sum", FLAGS "A B + C + D + E + F + G + H + I + J + 5 <",
     FLAGS "J I + H G + + F E + D C + + + B A + + 5 <",
     FLAGS "A B + C + D + E + F + G + H + I + I + 5 <"},
    {"a multiply-add selects a sum of flags",
     FLAGS "A B + C + D + E + F + G + H + I + =S J 7 S - * S +",
     FLAGS "J 7 A B + C + D + E + F + G + H + I + ?", FLAGS "J 7 A B + C + D + E + F + G + H + ?"},
    {"a conditional step adds a flag",
     FLAGS "A B + C + D + E + F + G + H + =S I S 2 + S ? =S J S S 1 - ? 5 <",
     FLAGS "J I 2 * + H + G + F + E + D + C + B + A + 1 - 5 <",
     FLAGS "J I 2 * + H + G + F + E + D + C + B + A + 5 <"},
    {"deep choices become reads", CHAIN "M 1 +", CHAIN "1 M +", CHAIN "M l < M l ? 1 +"},
    // Memory
    {"a load is a choice", P "P 2 * Q + 3 + @", P "P Q g f ? Q e d ? ?", P "P Q g f ? Q d e ? ?"},
    {"a small address is split", "a 3 % 3 + @", "a 3 % =X X 2 & f X 1 & e d ? ?",
     "a 3 % =X X 2 & g X 1 & e d ? ?"},
    {"a wide address is a read", "a 90 % 2 + @", "2 a 90 % + @", "a 90 % 1 + @"},
    {"a read has a stride", "31 7 ! a 40 % 2 * @ 31 8 !", "31 8 ! a 40 % 2 * @",
     "31 7 ! a 40 % 2 * 1 + @ 31 8 !"},
    {"a store is a choice", P "P 3 + 7 ! d", P "4 P 7 e ? ! 3 P d 7 ? ! d",
     P "4 P 7 e ? ! 3 P d 7 ? ! e"},
    {"the last store wins", P "P 3 + f ! Q 3 + g ! d 3 0 ! 4 0 !", P "Q P d f ? g ? 3 0 ! 4 0 !",
     P "P Q d g ? f ? 3 0 ! 4 0 !"},
    {"stores that cover a word", P "P 3 + f ! 4 P - g ! d 3 0 ! 4 0 !", P "P g f ? 3 0 ! 4 0 !",
     P "P d f ? 3 0 ! 4 0 !"},
    {"a wide store", "a 80 % 10 + b ! 60 @", "a 80 % 50 == b 60 @ ? a 80 % 10 + b !",
     "a 80 % 51 == b 60 @ ? a 80 % 10 + b !"},
};

// These are not proved without the dearer rules.
static const Rule thorough_rules[] = {
    {"the top bit adds", "a b + 0x80000000 ^ 3 >>", "a b + 0x80000000 + 3 >>",
     "a b + 0x40000000 ^ 3 >>"},
    {"a complement negates", "a b ^ -1 ^ 9 *", "a b ^ -9 * 9 -", "a b ^ -9 * 8 -"},
    {"a negation complements", "5 a - b - c ^", "a b + 6 - c ^ -1 ^", "a b + 5 - c ^ -1 ^"},
    {"parities join", "a 1 & b 3 >> 1 & ^ 1 ^", "a b 3 >> ^ 1 ^ 1 &", "a b 3 >> ^ 1 &"},
    {"rows cancel", "a b ^ 7 ^ =X X X 2 >> 4 * -", "a b ^ 7 ^ =X X 1 & X 2 & +", "a b ^ 3 &"},
    {"sweeping moves a choice", P "P d f * e f * ? g *", P "P d e ? f * g *",
     P "P d f * e e * ? g *"},
    {"sweeping finds a flag", P "P d f * 1 & e f * 1 & ? g h ? i *", P "P d e ? f * 1 & g h ? i *",
     P "P d f * 1 & e 1 & ? g h ? i *"},
};

static void check_rule(const Rule *rule, bool needs_thorough) {
    Program programs[3] = {0};
    const char *formulas[] = {rule->left, rule->right, rule->near_miss};
    for (unsigned i = 0; i < COUNT_OF(programs); i++)
        formula_compile(&programs[i], formulas[i]);
    Machine machine = machine_default();
    ProofClaim equal = {&programs[0], &programs[1], &machine, .memory_words = FORMULA_MEMORY_WORDS,
                        .max_cycles = DEFAULT_MAX_CYCLES};
    ProofClaim unequal = equal;
    unequal.program = &programs[2];
    unequal.other = &programs[0];
    ck_assert_msg(audit_attempt(&equal, false, INPUTS, rule->name) != needs_thorough,
                  "%s: %s by the plain rules", rule->name,
                  needs_thorough ? "proved" : "not proved");
    ck_assert_msg(audit_attempt(&equal, true, INPUTS, rule->name), "%s: not proved", rule->name);
    for (unsigned is_thorough = 0; is_thorough < 2; is_thorough++)
        ck_assert_msg(!audit_attempt(&unequal, is_thorough, INPUTS, rule->name),
                      "%s: the near miss is proved", rule->name);
    ck_assert_msg(audit_verdict(&unequal, PROOF_QUICK_BUDGET, INPUTS, rule->name) == PROOF_REFUTED,
                  "%s: the near miss is not refuted", rule->name);
    for (unsigned i = 0; i < COUNT_OF(programs); i++)
        program_free(&programs[i]);
}

START_TEST(plain_rule) {
    check_rule(&plain_rules[_i], false);
}

START_TEST(thorough_rule) {
    check_rule(&thorough_rules[_i], true);
}

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, plain_rule, 0, COUNT_OF(plain_rules));
    tcase_add_loop_test(tests, thorough_rule, 0, COUNT_OF(thorough_rules));
}
