#include "tests/language/source_draw.h"

#include "language/module.h"
#include "support/random.h"

enum { MAX_NAMES = 256, MAX_FUNCTIONS = 3 };

typedef struct {
    Text *text;
    Random random;
    // Variable i is named vi.
    struct {
        Type type;
        bool can_change;
    } names[MAX_NAMES];
    unsigned name_count;
    Type results[MAX_FUNCTIONS + 1];
    unsigned function; // being written; it may call those before it
    unsigned calls_left, loops;
    bool has_jumps; // half of all sources have no run-time if or loop
} Drawer;

static void draw_value(Drawer *self, Type type, unsigned depth);
static void draw_block(Drawer *self, unsigned depth);

static uint32_t below(Drawer *self, uint32_t bound) {
    return random_below(&self->random, bound);
}

#define PICK(self, choices) ((choices)[below(self, COUNT_OF(choices))])

static Type draw_type(Drawer *self) {
    return below(self, 2) ? TYPE_VEC : TYPE_WORD;
}

static const char *type_name(Type type) {
    return type == TYPE_VEC ? "vec" : "word";
}

static void draw_number(Drawer *self) {
    static const uint32_t edges[] = {0, 1, 1, 2, 2, 31, 32, 33, 255, 1U << 31, UINT32_MAX};
    uint32_t kind = below(self, 4);
    text_printf(self->text, "%u",
                kind == 0   ? random_word(&self->random)
                : kind == 1 ? below(self, 16)
                            : PICK(self, edges));
}

// Writes the name of a variable of that type, if there is one.
static bool draw_name(Drawer *self, Type type, bool to_change) {
    unsigned start = below(self, self->name_count);
    for (unsigned n = 0; n < self->name_count; n++) {
        unsigned i = (start + n) % self->name_count;
        if (self->names[i].type == type && (self->names[i].can_change || !to_change)) {
            text_printf(self->text, "v%u", i);
            return true;
        }
    }
    return false;
}

// Copies the pattern, with a value for each of C, W and V (const, word, vec), T (the type at hand),
// N (a number below 8) and L (a length from 1 to 8).
static void draw_pattern(Drawer *self, const char *pattern, Type type, unsigned depth) {
    for (const char *c = pattern; *c; c++) {
        if (*c == 'C' || *c == 'W' || *c == 'V')
            draw_value(self, *c == 'C' ? TYPE_CONST : *c == 'W' ? TYPE_WORD : TYPE_VEC, depth);
        else if (*c == 'T')
            draw_value(self, type, depth);
        else if (*c == 'N' || *c == 'L')
            text_printf(self->text, "%u", below(self, VLEN) + (*c == 'L'));
        else
            text_add_char(self->text, *c);
    }
}

static void draw_leaf(Drawer *self, Type type) {
    static const char *const words[] = {"in[N]", "out[N]", "few[N]", "local[N]", "C", "C"};
    static const char *const vectors[] = {"in[N:8]", "few[N:8]", "out[N:L]", "local[N:8]",
                                          "(lane + C)"};
    if (below(self, 3) && draw_name(self, type, false))
        return;
    if (type == TYPE_CONST)
        draw_number(self);
    else
        draw_pattern(self, type == TYPE_VEC ? PICK(self, vectors) : PICK(self, words), type, 0);
}

static bool draw_call(Drawer *self, Type type, unsigned depth) {
    static const char *const arguments[] = {"(W, V, C, grid[W & 3])", "(W, W, C, work)"};
    unsigned callee = below(self, self->function);
    if (!self->function || !self->calls_left || self->results[callee] != type)
        return false;
    self->calls_left--;
    text_printf(self->text, "f%u", callee);
    draw_pattern(self, PICK(self, arguments), type, depth);
    return true;
}

// A vec pattern holds a T wherever it needs a vec, so the value has exactly the type asked for.
static void draw_value(Drawer *self, Type type, unsigned depth) {
    static const char *const any[] = {
        "(T + T)",   "(T - T)",     "(T * T)",         "(T ^ T)",       "(T & T)",
        "(T | T)",   "(T << N)",    "(T >> (T & 63))", "(T / (T | 1))", "(T % L)",
        "(T < T)",   "(T <= T)",    "(T > C)",         "(T >= T)",      "(T == T)",
        "(T != C)",  "(T && T)",    "(T || T)",        "(!T)",          "(~T)",
        "(-T)",      "(T ? T : T)", "min(T, T)",       "max(T, C)",     "(T * C + C)",
        "(T + C)",   "(T ^ C)",     "(T & 1)",         "cdiv(T, L)",    "(2 * T + (T & 1))",
        "slt(T, T)", "sar(T, N)",   "mulhi(T, C)",     "smax(T, T)",    "(T << 9 | T >> 23)",
    };
    static const char *const loads[] = {"in[T & 31]",   "in[N + (T & 3)]",
                                        "out[T % 32]",  "grid[T & 3][T & 15]",
                                        "list[T & 15]", "few[2 * (T & 1) + (T < T)]"};
    static const char *const words[] = {"(V)[N]", "sum(V)", "any(V)", "all(V)"};
    static const char *const vectors[] = {
        "shift(V, N)", "shift(V, V, L)",           "in[W % 25:8]",   "list[W & 7:L]", "(V + W)",
        "(W ? V : W)", "{W, W, C, 0, W, C, W, W}", "local[lane ^ N]"};
    uint32_t kind = type == TYPE_CONST ? 0 : below(self, 8);
    if (!depth || !below(self, 5))
        draw_leaf(self, type);
    else if (kind < 4)
        draw_pattern(self, PICK(self, any), type, depth - 1);
    else if (kind == 4)
        draw_pattern(self, PICK(self, loads), type, depth - 1);
    else if (kind == 5 || !draw_call(self, type, depth - 1))
        draw_pattern(self, type == TYPE_VEC ? PICK(self, vectors) : PICK(self, words), type,
                     depth - 1);
}

static unsigned add_name(Drawer *self, Type type, bool can_change) {
    self->names[self->name_count].type = type;
    self->names[self->name_count].can_change = can_change;
    return self->name_count++;
}

static void draw_declaration(Drawer *self) {
    Type type = draw_type(self);
    text_printf(self->text, "%s v%u = ", type_name(type), self->name_count);
    draw_pattern(self, "T;\n", type, 3);
    add_name(self, type, true);
}

static void draw_assignment(Drawer *self) {
    static const char *const targets[] = {"out[T & 31]", "work[T & 15]", "list[T & 15]",
                                          "grid[N & 3][T & 15]"};
    static const char *const words[] = {"out[N]", "local[N]"};
    static const char *const vectors[] = {"out[N + N:8]", "out[W % 25:L]", "local[N:L]",
                                          "work[N:8]"};
    static const char *const signs[] = {" = T;\n", " = T;\n", " += T;\n", " ^= W;\n",
                                        " /= T | 1;\n"};
    Type type = draw_type(self);
    uint32_t kind = below(self, 5);
    if (kind == 0)
        draw_pattern(self, PICK(self, targets), type, 1);
    else if (kind == 1 || !draw_name(self, type, true))
        draw_pattern(self, type == TYPE_VEC ? PICK(self, vectors) : PICK(self, words), type, 1);
    else if (kind == 2 && type == TYPE_VEC)
        draw_pattern(self, "[N]", type = TYPE_WORD, 0);
    draw_pattern(self, PICK(self, signs), type, 3);
}

static void draw_condition(Drawer *self) {
    static const char *const run_time[] = {"if (W & 1) ",
                                           "if (W < W) ",
                                           "if (few[N]) ",
                                           "if (few[W & 15] && !(few[N] || C)) ",
                                           "if (W < W || few[W & 15] && C) ",
                                           "if (C) "};
    draw_pattern(self, self->has_jumps ? PICK(self, run_time) : "if (C & 1) ", TYPE_WORD, 1);
}

static void draw_loop(Drawer *self, unsigned depth) {
    unsigned name = self->name_count;
    bool unrolled = !self->has_jumps || below(self, 2);
    text_printf(self->text, "%sv%u = 0; v%u < ", unrolled ? "unroll (" : "for (word ", name, name);
    draw_pattern(self, unrolled ? "N % 4" : "W % 5", TYPE_WORD, 1);
    text_printf(self->text, "; v%u++) ", add_name(self, unrolled ? TYPE_CONST : TYPE_WORD, false));
    self->loops++;
    draw_block(self, depth);
    self->loops--;
    self->name_count = name;
}

static void draw_exit(Drawer *self) {
    Type result = self->results[self->function];
    if (self->loops && below(self, 4))
        text_add(self->text, below(self, 2) ? "break;\n" : "continue;\n");
    else
        draw_pattern(self, result == TYPE_VOID ? "return;\n" : "return T;\n", result, 2);
}

static void draw_statement(Drawer *self, unsigned depth) {
    uint32_t kind = below(self, depth ? 12 : 8);
    if (kind < 2) {
        draw_declaration(self);
    } else if (kind < 7 ||
               (kind == 7 && !self->loops && self->results[self->function] == TYPE_VOID)) {
        draw_assignment(self);
    } else if (kind == 7) {
        draw_condition(self);
        draw_exit(self);
    } else if (kind < 10) {
        draw_loop(self, depth - 1);
    } else {
        draw_condition(self);
        draw_block(self, depth - 1);
        if (below(self, 2)) {
            text_add(self->text, "else ");
            draw_block(self, depth - 1);
        }
    }
}

static void draw_block(Drawer *self, unsigned depth) {
    unsigned names = self->name_count;
    text_add(self->text, "{\n");
    for (uint32_t n = 1 + below(self, 3); n; n--)
        draw_statement(self, depth);
    if (!below(self, 12))
        draw_exit(self);
    text_add(self->text, "}\n");
    self->name_count = names;
}

static void draw_function(Drawer *self) {
    Type result = self->results[self->function] = draw_type(self);
    text_printf(self->text,
                "%s f%u(word v0, vec v1, const v2, word list[]) {\nword local[16] = v0;\n",
                type_name(result), self->function);
    self->name_count = 0;
    add_name(self, TYPE_WORD, true);
    add_name(self, TYPE_VEC, true);
    add_name(self, TYPE_CONST, false);
    self->calls_left = 1;
    draw_block(self, 1);
    draw_pattern(self, "return T;\n}\n", result, 2);
}

// Ends by storing every variable, so that no wrong value goes unseen.
static void draw_main(Drawer *self) {
    self->results[self->function] = TYPE_VOID;
    self->name_count = 0;
    self->calls_left = 3;
    text_add(self->text, "void main() {\nword local[16] = {in[0], in[1], 2, 3, in[4]};\n");
    for (uint32_t n = 3 + below(self, 6); n; n--)
        draw_statement(self, 2);
    for (unsigned i = 0; i < self->name_count; i++)
        text_printf(self->text, "last[%u][0:8] = v%u;\n", i + 2, i);
    text_add(self->text, "last[0][0:8] = local[0:8];\nlast[1][0:8] = local[8:8];\n}\n");
}

void source_draw(Text *text, uint64_t seed) {
    Drawer self = {.text = text, .random = {seed}, .has_jumps = seed % 2};
    text_add(text, "input word in[32] = random(), few[16] = random(3);\n"
                   "output word out[32] = random(), last[10][8];\n"
                   "output(indices) word grid[4][16] = random();\n"
                   "memory word work[16], list[16] = random();\n");
    for (uint32_t count = below(&self, MAX_FUNCTIONS + 1); self.function < count; self.function++)
        draw_function(&self);
    draw_main(&self);
}
