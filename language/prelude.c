// The built-in functions that are written in the language itself, so that the interpreter, the
// compiler and the prover need know nothing of them.
#include "language/parser.h"

// Flipping the top bit turns the order of signed numbers into that of unsigned ones. Adding it
// does that too, and lets the compiler join it to other sums.
// clang-format off
#define FOR_EACH_TYPE(T) \
    T " slt(" T " a, " T " b) { return (a + (1 << 31)) < (b + (1 << 31)); }\n" \
    T " sgt(" T " a, " T " b) { return slt(b, a); }\n" \
    T " sle(" T " a, " T " b) { return !slt(b, a); }\n" \
    T " sge(" T " a, " T " b) { return !slt(a, b); }\n" \
    T " smin(" T " a, " T " b) { return min(a + (1 << 31), b + (1 << 31)) + (1 << 31); }\n" \
    T " smax(" T " a, " T " b) { return max(a + (1 << 31), b + (1 << 31)) + (1 << 31); }\n" \
    T " sar(" T " a, " T " k) {\n" \
    "    " T " places = min(k, 31);\n" \
    "    return ((a + (1 << 31)) >> places) - (1 << 31 >> places);\n" \
    "}\n" \
    T " mulhi(" T " a, " T " b) {\n" \
    "    " T " a0 = a & 0xFFFF, a1 = a >> 16, b0 = b & 0xFFFF, b1 = b >> 16;\n" \
    "    " T " middle = a1 * b0 + (a0 * b0 >> 16), other = a0 * b1 + (middle & 0xFFFF);\n" \
    "    return a1 * b1 + (middle >> 16) + (other >> 16);\n" \
    "}\n"
// clang-format on

static const char for_vec[] = "word sum(vec v) {\n"
                              "    v += shift(v, 4);\n"
                              "    v += shift(v, 2);\n"
                              "    return v[0] + v[1];\n"
                              "}\n"
                              "word any(vec v) {\n"
                              "    v |= shift(v, 4);\n"
                              "    v |= shift(v, 2);\n"
                              "    return 0 < (v[0] | v[1]);\n"
                              "}\n"
                              "word all(vec v) {\n"
                              "    return !any(!v);\n"
                              "}\n" FOR_EACH_TYPE("vec");
static const char for_word[] = FOR_EACH_TYPE("word");
static const char for_const[] = FOR_EACH_TYPE("const");

const Source prelude_sources[PRELUDE_SOURCES] = {
    {"(built in)", for_vec, sizeof for_vec - 1},
    {"(built in)", for_word, sizeof for_word - 1},
    {"(built in)", for_const, sizeof for_const - 1},
};
