#include "tests/language/loop_draw.h"

#include "support/memory.h"
#include "support/random.h"

typedef struct {
    Text *text;
    Random random;
    uint32_t wildness; // one statement in this many is of the kinds that keep a loop serial
} LoopDrawer;

#define PICK(self, choices) ((choices)[random_below(&(self)->random, COUNT_OF(choices))])

// In each the counter `i` stays from 0 to MAX_DRAWN_COUNT + 8.
static const char *const heads[] = {
    "for (word i = 0; i < #; i++)",
    "for (word i = 0; i < #; i++)",
    "for (word i = 0; i < n; i++)",
    "for (word i = 0; i < n; i++)",
    "for (word i = D; i < #; i += L)",
    "for (word i = 1; i <= #; i += L)",
    "for (word i = #; i > 0; i--)",
    "for (word i = # + 8; i >= 8; i -= L)",
    "for (word i = 0; i != #; i++)",
    "for (word i = 0; i != # / 3 * 3; i += 3)",
    "for (word i = few[0]; i < #; i += few[1] + 1)",
    "for (word i = 1; i < #; i *= 2)",
    "unroll (i = 0; i < 3L; i++)",
    "unroll (i = D; i < 1D; i++)",
    "for (word j = 0 - #, i = 0; j > 200; j += L)", // it ends by wrapping
    "for (word j = 0 - 40, i = 0; j > 200 || j < # % 7; j += 3)",
    "for (word j = 0 - 1 - # % 16, i = 0; j < 0 - 1; j += 1)",
    "for (word j = #, i = 0; j != 0 - 3; j--)",
    "for (word j = # << 28, i = 0; j < 0xF0000000; j += 0x30000000)", // several laps
};
static const char *const indices[] = {"i",     "i",         "i",       "i + D", "i + D",
                                      "i + 8", "2 * i + D", "170 - i", "D",     "i + few[2]"};
static const char *const wild_indices[] = {"V & 63", "k & 255", "few[i] + i", "i / 2"};
static const char *const leaves[] = {"a[I]", "a[I]", "a[I]", "few[I]", "i", "C", "a[D]", "u"};
static const char *const wild_leaves[] = {"p[I]", "q[I]", "s", "t", "k", "total", "previous"};
static const char *const values[] = {"(V + V)",       "(V - V)",   "(V * V)",
                                     "(V ^ V)",       "(V & V)",   "(V >> D)",
                                     "(V * C + V)",   "min(V, V)", "(T ? V : V)",
                                     "(V / (V | 1))", "(V < V)",   "(V << L | V >> 24)",
                                     "max(V, C)",     "(V % L)",   "(V << 8 ^ (V & 255))"};
static const char *const tests[] = {
    "few[I]", "!few[I]", "V & 1", "V < V", "i > D", "few[I] && V & 2", "few[I] == 1 || V < V"};
static const char *const statements[] = {
    "p[I] = V;", "p[i] = V;", "q[i + D] = V;", "p[i] += V;", "u = V;", "s += V;", "s -= V;",
    "t ^= V;", "m = max(m, V);", "if (V < m) m = a[i];", "if (a[i] < m) m = a[i];", "total += V;",
    "if (T) S", "if (T) S else S", "if (T) q[i] = V;", "if (T) p[i] = V; else p[i] = V;",
    "if (T) total++;", "if (few[i] + L > best) { best = few[i] + 8; at = i; }",
    "if (few[i] > best) { best = few[i]; at = i; u = V; }",
    "if (few[i] <= best) { best = few[i]; at = i; }", "if (T) { q[k & 255] = V; k++; }",
    "{ q[i] = a[i] - previous; previous = a[i]; }", "{ s += V; q[i] = s; }",
    // Each of these would fault if it were done where its test fails.
    "if (i < 5) edge[i] = V;", "if (i < 5) s += edge[i];", "if (i) u += a[i - 1];",
    "if (few[i]) t += V / few[i];", "if (i < 3 && edge[i + 2] & 1) S",
    "if (few[i] == 2) p[i + (few[i] - 2) * 100000] = V;"};
static const char *const wild_statements[] = {
    "p[i + L] = p[i] + V;",
    "p[i + 1] = p[i] ^ V;",
    "p[i] = p[i + L] + V;",
    "p[V & 7]++;",
    "for (word j = 0; j < 9; j++) if (few[i + j] == few[j] + 1) q[i] = 1;",
    "p[a[i] % 37] |= V;",
    "if (T) p[few[i]] ^= V;",
    "if (T) s += V; else s -= V;",
    "if (T) t ^= V; else t ^= V;",
    "q[i] = slt(V, 0) ? 0 : a[(i + D) % 64];",
    "if (T) q[length] += V;",
    "if (few[2] == 1 && (T)) p[few[2] * 100000 - 99999]++;",
    "if (few[i] >= 1 && few[i] < L || a[i] < C || a[i] > C) S",
    "u = few[i] * 3 > D && few[i] * 3 > D || few[i] * 3 <= D && few[i] * 3 >= D;",
    "{ s = s * C + V; q[i] = s; }",
    "{ s = s * a[D] + C; t ^= s >> L; }",
    "{ u = V - (t << L); t = u * a[3] - t; q[199 - i] = u; }",
    "{ u = (s * C - V + t * C - V) >> L; t = s; s = u; }",
    "s = (s ^ V ^ V) * C - V - V;",
    "if (T || T && T) S else if (T && T || T) S else S",
    "if (T) { if (T) u = V; else if (T) u = V; } else if (T || T) u = V;",
    "s = s * 31 + V;",
    "{ u = s; s = t; t = u + V; }",
    "{ u = s; s = t; t = u; }",
    "{ u = p[i]; p[i] = q[I]; q[i] = u; }",
    "if (a[i] > m) { m = a[i]; t = i; }",
    "if (V % 16 == 0) break;",
    "if (T) continue;",
    "p[few[i]] += V;",
    "t = (t << 5) - t + V;",
    "if (T) at = i;",
    "q[i] = (i > L % 3 ? a[i - 1] : C) + (i + L < length ? a[i + L] : i == D);",
    "if (i == length - 1 || i < D || length - D < i) S",
    "edge[few[i]] += V;",
    "if (T) p[a[i] % 11] += V;",
    "if (T) edge[few[i]]++;",
    "{ m = max(m, V); q[i] = m; }",
    "{ q[i] = s; s += V; p[i] = s; if (i >= 2L) s -= a[i - 20]; }",
    "if (a[i + 1] < a[place + 1]) place = i;",
    "if (few[2 * place] <= few[2 * i]) place = i;",
    "if (sgt(a[i], m)) m = a[i];",
    "t = smin(t, V);",
    "if (T) flag = 0; else if (!flag) { flag = 1; s++; }",
    "if (flag) S else flag = few[i] == 1;",
    "if (T) { p[k & 255] = V; k++; } else q[i] = V;",
    "if (T) p[i] = V; else q[length] = V;",
    "q[i] = a[(i + D) % 4] + V;",
    "q[199 - i] = a[180 - i] + V;",
    "for (word j = 0; j < L; j++) s += a[i + j] * few[j];",
    "for (word j = 0; j < few[i]; j++) S",
    "for (word j = 0; j < 20; j++) p[i + j] ^= a[j] + i;",
    "for (word j = i; j < i + L; j++) s += a[j];",
    "for (word j = i - L; j <= i + D; j++) t += a[j + 8] * j;",
    "unroll (j = 0; j < 11; j++) q[2 * i + j] = a[i + j] * u;",
    "p[i:8] = a[I:8] + q[I:8];",
    "w += a[I:8] * V;",
    "w = max(w, a[i:8]);",
    "{ q[i:8] = w; w = shift(w, a[i:8], L); }",
    "if (T) q[I:8] = w + V;",
    "if (T) w ^= p[I:8];",
    "p[a[i:8] & 63] = w + lane + i;",
    "w += a[few[i:8] + i];",
    "p[i:8] = a[i:8] + a[i + 1:8] + a[i + 2:8] + a[i + 5:8];",
    "if (i < 2) edge[i:4] = w;"};

// Loops that mostly go straight on. R is a test that seldom holds.
static const char *const rare_tests[] = {"a[I] % 64 == 0",
                                         "!(a[i] & 63)",
                                         "a[i] < 60000000",
                                         "i == length - few[1]",
                                         "i > 20 && a[i] > 0xF8000000",
                                         "a[i] % 50 == 1 || a[i + 1] % 50 == 2",
                                         "(s + a[i]) % 99 == 0",
                                         "p[i + D] % 40 == 0",
                                         "a[a[i] & 511] < 50000000",
                                         "few[i] && a[i] / few[i] % 70 == 0",
                                         "any(a[i:8] < 9000000)",
                                         "i + D >= 2 * length - i"};
static const char *const scans[] = {
    "H { if (R) break; S }", "H { S if (R) { at = i; break; } }",
    "H if (R) { for (word j = 0; j <= few[i]; j++) S k++; }",
    "H { if (R) { u += i; continue; } if (R) return; S }",
    "{ word i = 0; while (i < # && !(R)) { S i++; } at = i; }",
    "{ word i = #; while (i > 0 && !(R)) { p[i] = p[i - 1]; i--; } at = i; }",
    "{ word ok = 1; for (word i = 0; i < # && ok; i++) if (R) ok = 0; u += ok; }",
    // These read up to the ends of memory.
    "{ word i = 0; while (i < 2 * # && p[699 - i] % 128) i++; at = i; }",
    "{ word i = 0; while (i <= # && tail[i + 150 - #] % 128) i++; at = i; }",
    "{ word i = #; while (a[i] % 64 && i) i--; at = i; }"};
// Loops in loops, whose outer iterations are mostly independent.
static const char *const nests[] = {
    "H { word x = V; for (word j = 0; j < few[9] + L; j++) x = x * C + a[i + j]; q[i] = x; }",
    "H { word x = p[i], c = 0; while (x) { x >>= L; c++; } p[i] = c; S }",
    "H { word x = a[i] | 1, y = few[i] * C; while (y) { word r = x % y; x = y; y = r; } q[i] = x; "
    "}",
    "H { word j = 0; while (j < 9 && a[i + j] & 3) j++; if (j > 1) s += j; q[i + D] = j; }",
    "H { word x = 0; for (word j = i; j < i + few[i]; j++) x += a[j] / few[i]; S p[i] = x; }",
    "H { word x = 7; for (word j = 0; j < 6; j++) if (a[i + j] % 4 == 0) { x = j; break; } q[i] = "
    "x; }",
    "H for (word j = 0; j <= few[4]; j++) p[128 * j + i] += V;",
    "H for (word j = 0; j <= few[4]; j++) q[16 * j + i] = q[16 * j + i + D] + V;",
    "for (word r = 0; r <= few[6]; r++) for (word i = 0; i < #; i++) q[r * length + i] = V;",
    "for (word h = 1; h < 20; h *= 2) for (word i = h; i < 3 * h; i++) S",
    "{ word z[16]; H unroll (j = 0; j < 16; j++) z[j] = z[j] * C + a[i + j]; unroll (j = 0; j < "
    "16; j++) q[j] = z[j]; }",
    "H { u = V; for (word j = 0; j < few[i]; j++) for (word z = j; z < few[7] + 2; z++) u += a[z]; "
    "}",
    "H { word x = i; if (few[8]) while (x & 1) x = x / 2 >> few[x]; else x = V; q[i] = x; }",
    "for (word r = 0; r <= few[6]; r++) for (word i = 0; i < #; i++) { q[64 * r + i] = V; s += "
    "a[64 * r + i]; }",
    "for (word r = 0; r <= few[6]; r++) for (word i = #; i; i--) { p[48 * r + i] += V; u = V; }"};

// Inner loops that span a constant, some with ends that wrap, or a length that doubles or halves.
static const char *const spans[] = {
    "for (word h = 1; h < #; h *= 2) for (word r = 0; r < length; r += 2 * h) for (word i = r; i < "
    "r + h; i++) { u = p[i + h]; p[i + h] = p[i] - u; p[i] += u; }",
    "for (word h = # / 2; h; h /= 2) for (word r = 0; r <= few[D]; r++) for (word i = 0; i < h; "
    "i++) S",
    "for (word w2 = L; w2 < #; w2 <<= 1) { word h = w2 / 2; if (few[w2]) for (word r = 0; r < "
    "length; r += w2) { for (word i = 0; i < h; i++) p[r + i + h] ^= p[r + i] * a[i]; if (p[r] % 9 "
    "== 0) h = D; } s += h; }",
    "for (word w2 = 2; w2 < #; w2 += w2) { word h = w2 / 2; for (word r = 0; r < length; r += w2) "
    "for (word i = 0; i < h; i++) q[r + i] += V; if (q[w2] % 5 == 0) break; }",
    "H { word x = 0; for (word j = i; j < i + L; j++) x += a[j] * V; q[i] = x; }",
    "H for (word j = i; j < i + 2 * L; j += 2) p[j] += V;",
    "H for (word j = i + L; j > i; j--) S",
    "H for (word x = 0; x < few[D]; x++) for (word j = i; j < i + L; j++) p[j + x] += a[j - i];",
    ("for (word r = 0; r != (# + 3) * 0x7FFFFFFF; r += 0x7FFFFFFF) { for (word x = 0; x < (r < 1) "
     "+ "
     "few[D] / 3; x++) for (word j = r; j < r + L; j++) s += a[j]; for (word j = r; j < r + L; "
     "j++) t += j; }"),
    ("for (word r = 0; r != (# + 3) * 0x7FFFFFFF; r += 0x7FFFFFFF) { for (word x = 0; x < "
     "few[D] / 3; x++) for (word j = r; j < r + L; j++) s += a[j]; for (word j = r; j < r + L; "
     "j++) t += j; }"),
    "H for (word j = i + 1 + L; j >= i + 1; j--) { if (R) break; p[j] ^= V; }",
    "H for (word j = i - D; j != i + L; j++) s = s * 3 + j;",
    "H { for (word j = i - D; j < i + D; j++) s += j; q[i] = s; }",
    "H for (word y = i - 1; y <= i + 1; y++) for (word x = y; x < y + L; x++) s += a[x + 1];",
    "H for (word j = few[i] - 6; j < few[i] - 6 + L; j++) S",
    "H for (word j = p[3]; j < p[3] + L; j++) { s += j; if (T) p[3] -= 1; }",
    "for (word i = 0; i < # * 0x1000000; i += 0x1000000) for (word j = i; j < i + L; j++) s += j;",
    "for (word r = 0 - 1 - # % 16; r < 0 - 1; r++) for (word j = r; j < r + L; j++) s += j;",
    "for (word r = 0; r < 0 - few[D]; r += 0x3FFFFFFF) { for (word j = r; j < r + L; j++) s += j; "
    "if (r > 0xF0000000) break; }",
    "{ word r = 0; H { for (word j = r; j < r + L; j++) p[i] += j; r += 0x55555555; } }",
    "for (word i = 0; i < #; i += L) { word h = i; for (word j = i; j < h + L; j++) h -= a[j] & 1 "
    "&& h; s += h; }"};

// Loops whose accesses lie apart by gaps that are known only at run time, and may or may not meet.
static const char *const gaps[] = {
    "H p[i + G] += p[i + G] * V;",
    "H { p[i + G] = V; u = p[i + G]; S }",
    "H { word x = p[i + G], y = p[i + length]; p[i + length] = x - y; p[i] = x + y; }",
    "H { word x = p[i]; p[i] = p[160 + few[9] * length - i]; q[i] = x; }",
    "{ k = few[D] * L; H if (T) { p[k] = p[i + D]; k++; } }",
    "H { u = p[2 * i + few[1]]; if (u & 1) { k += 2; p[k & 511] = u; } s += p[2 * i + D]; }",
    "{ k = D; H { if (p[2 * i + 1] & 1) { k += 2; p[k] = i; } s += p[2 * i + D]; } }",
    "{ k = 1; H if (few[i] != q[k - 1]) { q[k] = few[i]; k++; } }",
    "{ k = few[D]; H if (p[i + 1] % 3 == p[k] % 3) S else { k++; p[k] = p[i + 1]; } }",
    "{ k = 2; H if (V > q[k - 1 - few[0] / 2]) { q[k] = V; k++; } }",
    "{ word g = G; H { s += a[i]; if (i >= g) s -= a[i - g]; q[i] = s; } }",
    "{ word g = G; H if (i + D > g) p[i] += p[i + 8 - g]; else if (T) S }",
    "{ word g = G; H if (i - L < g) p[i + D] = V; }",
    "H p[i + G] = p[(V & 15) + G] + p[few[i] % 4 * 3 + 300];",
    "H { p[(a[i] & 31) + few[D] * 90] += p[i + G]; S }",
    "{ k = few[D] * 90; H if (p[i + G] & 1) { p[k] = i; k++; } }",
    "H if (p[i + G] & 1) p[i + few[8] * 150] = V;",
    "H p[i + G] -= p[G] * p[i + 300];",
    "H p[3 * i + few[8]] ^= p[3 * i + few[7] * few[6]] + V;",
    "H p[2 * i + G] = p[i + G] + p[400 - i];",
    "H if (T) p[400 - i - few[3]] = p[400 - i - few[4] * L];",
    "for (word r = 0; r <= few[6]; r++) H p[48 * r + i] += p[48 * few[r] + i + D];",
    "for (word h = 1; h < #; h *= 2) for (word i = 0; i < h; i++) p[i + h] ^= p[i];",
    ("for (word h = 16; h; h /= 2) for (word r = 0; r < 32; r += 2 * h) "
     "for (word i = r; i < r + h; i++) { u = p[i + h] * a[h + r]; "
     "p[i + h] = (p[i] - u) >> 1; p[i] = (p[i] + u) >> 1; }")};
static const char *const gap_sizes[] = {"few[D]",          "few[D] * L", "few[D] * 30", "length",
                                        "length + few[D]", "D",          "a[D] % 50"};

// Copies the pattern, with a statement for each S, a value for V, a test for T, an index for I, a
// number for C, one below 8 for D, one from 1 to 8 for L, and a count for #. H is a loop's head,
// and G a gap.
static void draw(LoopDrawer *self, const char *pattern, unsigned depth, const char *count) {
    Random *random = &self->random;
    for (const char *c = pattern; *c; c++) {
        bool is_wild = random_one_in(random, self->wildness);
        if (*c == 'S')
            draw(self,
                 !depth    ? "s += V;"
                 : is_wild ? PICK(self, wild_statements)
                           : PICK(self, statements),
                 depth - !!depth, count);
        else if (*c == 'V' && depth && !random_one_in(random, 3))
            draw(self, PICK(self, values), depth - 1, count);
        else if (*c == 'V')
            draw(self, is_wild ? PICK(self, wild_leaves) : PICK(self, leaves), 0, count);
        else if (*c == 'T')
            draw(self, PICK(self, tests), 0, count);
        else if (*c == 'R')
            draw(self, PICK(self, rare_tests), 0, count);
        else if (*c == 'H')
            draw(self, PICK(self, heads), 0, count);
        else if (*c == 'G')
            draw(self, PICK(self, gap_sizes), 0, count);
        else if (*c == 'I')
            draw(self, is_wild ? PICK(self, wild_indices) : PICK(self, indices), 0, count);
        else if (*c == 'C')
            text_printf(self->text, "%u", random_word(random) >> random_below(random, 32));
        else if (*c == 'D' || *c == 'L')
            text_printf(self->text, "%u", random_below(random, 8) + (*c == 'L'));
        else if (*c == '#')
            text_add(self->text, count);
        else
            text_add_char(self->text, *c);
    }
}

static void draw_loop(LoopDrawer *self) {
    Text count = {0};
    if (random_one_in(&self->random, 3))
        text_printf(&count, "%u", random_below(&self->random, MAX_DRAWN_COUNT + 1));
    else
        text_add(&count, "length");
    uint32_t kind = random_below(&self->random, 12);
    if (kind < 7) {
        draw(self,
             kind < 2   ? PICK(self, nests)
             : kind < 4 ? PICK(self, scans)
             : kind < 6 ? PICK(self, gaps)
                        : PICK(self, spans),
             2, count.chars);
        text_add(self->text, "\n");
    } else {
        draw(self, "H {\n", 0, count.chars);
        for (uint32_t left = 1 + random_below(&self->random, 3); left; left--)
            draw(self, "    S\n", 2 + random_below(&self->random, 2), "");
        text_add(self->text, "}\n");
    }
    text_free(&count);
}

static void start_source(const LoopDrawer *self, uint64_t seed, const char *more_arrays) {
    Text *text = self->text;
    // With every array written there is no word for a guarded store to go to.
    bool writes_all = seed % 7 == 0;
    text_printf(text, "%s word n, a[700] = random(), few[700] = random(3);\n",
                writes_all ? "memory" : "input");
    text_add(text, more_arrays);
    text_add(text, "output word p[700] = random(), q[700] = random(), total = 5, last[16], edge[5] "
                   "= random(), tail[151] = random();\n"
                   "void main() {\n"
                   "word length = n, s = 1, t = a[0], u = 0, m = a[1], k = 0, previous = 3, best = "
                   "few[5], at = 999;\n"
                   "word flag = 0, place = 0;\nvec w = lane;\n");
    if (writes_all)
        text_add(text, "n = length; a[length] = 7; few[length] = 1;\n");
}
#define SOURCE_END "last[0:8] = {s, t, u, m, k, previous, best, at};\nlast[8:8] = w + place;\n}\n"

// More variables than a small scratch holds. Some can be worked out again, and the others have the
// words that they came from to wait in, unless a loop uses those.
static const char *const crowd_starts[] = {"spare[8 * i:8] * C", "a[8 * i:8] + C",
                                           "spare[8 * i:8] ^ w"};
static const char *const crowd_uses[] = {"", "H crowd[D] += V;\n", "H s += spare[i];\n",
                                         "H if (R) { few_more[D] = V; spare[D] = V; }\n"};

void crowd_draw(Text *text, uint64_t seed) {
    LoopDrawer self = {text, {seed}, 24};
    start_source(&self, seed, "output word spare[192] = random();\n");
    draw(&self, "vec crowd[20]; word few_more[24];\nunroll (i = 0; i < 20; i++) crowd[i] = ", 0,
         "");
    draw(&self, PICK(&self, crowd_starts), 0, "");
    text_add(text, ";\nunroll (i = 0; i < 24; i++) few_more[i] = spare[160 + i] + 1;\n");
    draw_loop(&self);
    draw(&self, PICK(&self, crowd_uses), 1, "length");
    text_add(text, "unroll (i = 0; i < 20; i++) spare[8 * i:8] = crowd[i] + s;\n"
                   "unroll (i = 0; i < 24; i++) spare[160 + i] = few_more[23 - i];\n");
    text_add(text, SOURCE_END);
}

void loop_draw(Text *text, uint64_t seed) {
    LoopDrawer self = {text, {seed}, seed % 2 ? 3 : 24};
    start_source(&self, seed, "");
    bool is_nested = random_one_in(&self.random, 6);
    text_add(text, is_nested ? "for (word round = 0; round <= few[3]; round++) {\n" : "");
    for (uint32_t left = 1 + random_below(&self.random, 2); left; left--)
        draw_loop(&self);
    text_add(text, is_nested ? "}\n" : "");
    text_add(text, SOURCE_END);
}
