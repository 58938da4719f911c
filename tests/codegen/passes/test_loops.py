"""Loops, branches and reductions, which the compiler must not leave running one step at a time."""

import re
import statistics
import unittest

from cli import ROOT, CliTest

SOURCE = """
    input word x[256] = random(1000), n = {length};
    output word total, y[256] = random();
    void main() {{ word t = 0, length = n; {loop} total = t; }}"""

SUM = "for (word i = 0; i < length; i++) t += x[i];"
MAP = "for (word i = 0; i < length; i++) y[i] = x[i] * 3 + 1;"


class Loops(CliTest):
    def cycles(self, loop, length, *flags):
        self.write("k.vk", SOURCE.format(loop=loop, length=length))
        score = self.vliw_json("score", "k.vk", "--contract", "exact", "--seed", 1,
                               *(flags or ["--runs", 2]))
        self.assertTrue(score["correct"])
        return score["cycles"]

    def test_every_number_of_iterations_is_right(self):
        for loop in [
            SUM,
            MAP,
            "for (word i = length; i; i--) y[x[i] & 7] += i;",
            "for (word i = 0; i < length; i++) y[i + 1] = y[i] ^ x[i];",
            "for (word i = 0; i < length; i++) y[i + 5] += y[i];",
            "for (word i = 0; i < length; i++) { y[i] += 1; t += y[i + 2] + y[t & 7]; }",
            "for (word i = 0; i < 4 * length; i += 4) y[i + 9:8] = y[i:8] + 1;",
            "for (word i = 0; i < length; i += 3) y[i:8] = x[i:8] + y[i:8];",
            "for (word i = 0 - length; i > 100; i += 5) t = 3 * t + x[i & 255];",  # it wraps
            "for (word i = 0; i != length; i++) t += x[i] / (length - i);",  # one more would fault
            "word a = 1; for (word i = 0; i < length; i++) { word b = a; a = t; t = b + x[i]; }",
            "vec v = lane; for (; v[3] < length; v += 1) y[v] = x[v] + 1;",
        ]:
            with self.subTest(loop):
                self.cycles(loop, "random(40)", "--runs", 400)

    def test_a_fixed_address_behind_two_guards_is_left_alone_where_either_fails(self):
        loop = """word at = x[0]; for (word i = 0; i < length; i++) if (x[i] & 1)
            for (word j = 0; j < 2; j++) if (at == j + 7) y[at + j] = i;"""
        self.cycles(loop, "random(40)", "--runs", 100)

    def test_short_iterations_overlap(self):
        for loop in SUM, MAP, MAP.replace("x[i]", "y[i]"):
            self.assertLess(self.cycles(loop, 200), 200 / 3)

    def test_a_short_branch_does_not_keep_iterations_apart(self):
        loop = "for (word i = 0; i < length; i++) if (x[i] > 500) t++;"
        self.cycles(loop, "random(40)", "--runs", 100)
        self.assertLess(self.cycles(loop, 200), 200 / 3)

    def test_unrolled_branches_are_vectorised(self):
        loop = """unroll (i = 0; i < 256; i++) {
            word v = x[i];
            if (v > 500) v -= 500; else v *= 2;
            y[i] = v;
        }"""
        self.assertLess(self.cycles(loop, 0), 256 / 2)

    def test_a_long_sum_is_bound_by_its_loads(self):
        self.assertLess(self.cycles("unroll (i = 0; i < 256; i++) t += x[i];", 0), 256 / 2 * 1.15)

    def test_a_short_inner_loop_is_written_out(self):
        loop = "for (word i = 0; i < length; i++) for (word j = 0; j < 3; j++) t += x[i + j];"
        self.assertLess(self.cycles(loop, 200), 200 / 2)

    def test_an_inner_loop_that_spans_a_constant_is_written_out(self):
        outer = "for (word i = 2; i < length; i++) "
        for inner in ["for (word j = i; j < i + 5; j++) t += x[j];",
                      "for (word j = i - 2; j <= i + 2; j++) t += x[j] * x[j + 2 - i];",
                      "for (word j = i + 4; j > i; j -= 2) t += x[j];",
                      "for (word j = i - 1; j != i + 2; j++) t += x[j];",
                      "for (word j = i; j < i + 2; j++) "
                      "for (word k = i; k < i + 2; k++) t ^= x[k] + j;"]:
            with self.subTest(inner):
                self.cycles(outer + inner, "random(40)", "--runs", 50)
                self.assertLess(self.cycles(outer + inner, 200), 200)

    def test_a_square_window_or_tile_is_written_out(self):
        for most, loop in [
            (1200, """for (word r = 2; r < length - 2; r++) for (word c = 2; c < length - 2; c++)
                for (word v = r - 2; v < r + 3; v++) for (word u = c - 2; u < c + 3; u++)
                    t += x[16 * v + u];"""),
            (120, """for (word r = 0; r < length; r += 8) for (word c = 0; c < length; c += 8)
                for (word v = r; v < r + 8; v++) for (word u = c; u < c + 8; u++)
                    y[16 * u + v] = x[16 * v + u];"""),
        ]:
            with self.subTest(loop):
                self.assertLess(self.cycles(loop, 16), most)

    def test_a_span_that_wraps_is_still_skipped(self):
        inner = "for (word j = i; j < i + 5; j++) t += j;"
        for outer in ["for (word i = 0; i != (length + 3) * 0x7FFFFFFF; i += 0x7FFFFFFF)",
                      "for (word i = 0 - length; i; i++)"]:
            with self.subTest(outer):
                self.cycles(outer + inner, "random(12)", "--runs", 50)

    def test_the_short_stages_of_a_butterfly_network_of_any_size_are_written_out(self):
        stage = """for (word i = 0; i < length; i += 2 * h) for (word j = i; j < i + h; j++) {
            word a = y[j], b = y[j + h]; y[j] = a + b; y[j + h] = a - b; }"""
        for stages in ["for (word h = 1; h < length; h *= 2)",
                       "for (word h = length / 2; h; h /= 2)"]:
            with self.subTest(stages):
                self.cycles(stages + stage, "1 << random(9)", "--runs", 50)
                self.assertLess(self.cycles(stages + stage, 256), 8 * 128)

    def test_common_forms_are_vectorised(self):
        for body, most in [
            ("y[i] += x[i] * 3;", 0.25),
            ("total += x[i] * y[i];", 0.25),
            ("if (x[i] > 500) y[i] = x[i];", 0.35),
            ("if (x[i] > y[0]) { y[0] = x[i]; t = i; }", 0.55),
            ("if (x[i] > 500) { y[t] = x[i]; t++; }", 0.7),
            ("y[i + 1] = y[i] + x[i];", 0.45),
            ("y[i] = x[i] + x[i + 1] + x[i + 2] + x[i + 3] + x[i + 4] + x[i + 5];", 0.36),
        ]:
            with self.subTest(body):
                loop = f"for (word i = 0; i < length; i++) {body}"
                self.assertLess(self.cycles(loop, 250), most * 250)

    def test_further_recurrences_are_vectorised(self):
        for loop, most in [
            ("for (word i = length; i; i--) y[i - 1] = x[i - 1] * 3;", 0.18),
            ("for (word i = 0; i < length; i++) t = 31 * t + x[i];", 0.25),
            ("for (word i = 0; i < length; i++) if (x[i] == 7) t = i;", 0.5),
            ("for (word i = 0; i < length; i++) y[x[i] & 63]++;", 1.1),
            ("for (word i = 0; i < length; i++) if (x[i] < 256) y[x[i]]++;", 1.6),
            ("for (word i = 0; i < length; i++) y[x[i] & 3]++;", 0.4),
            ("for (word i = 0; i < length; i++) for (word j = 0; j < 64; j++) "
             "if (x[j] == i) y[i] = 1;", 7),
            ("for (word i = 0; i < length; i++) y[x[i] >> 5] |= 1 << x[i] % 32;", 1.2),
            ("for (word i = 0; i < length; i++) if (x[i] & 1) t += x[i]; else t -= y[i];", 0.35),
            ("for (word i = 0; i < 256; i++) y[i] = x[i] + x[(i + 3) % 256];", 0.15),
            ("for (word i = 0; i < length; i++) if (x[i] < x[t]) t = i;", 0.6),
            ("for (word i = 0; i < length; i++) if (sgt(x[i], t)) t = x[i];", 0.4),
            ("for (word i = 0; i < length; i++) { t = max(t, x[i]); y[i] = t; }", 0.7),
            ("for (word i = 0; i < length; i++) y[i] = x[i] + (i > 0 ? x[i - 1] : 0);", 0.3),
            ("word f; for (word i = 0; i < length; i++) if (x[i] < 300) f = 0; "
             "else if (!f) { f = 1; t++; }", 0.4),
        ]:
            with self.subTest(loop):
                self.assertLess(self.cycles(loop, 250), most * 250)

    def test_a_test_before_the_loop_rules_out_gaps_and_edges(self):
        for loop, most in [
            ("for (word i = 0; i < length / 2; i++) y[i + length / 2] += y[i];", 0.25),
            ("for (word i = 255; i >= 256 - length; i--) y[i] += y[i - (256 - length)];", 0.35),
            ("for (word i = 0; i < length; i++) if (y[i] & 1) { y[t] = y[i]; t++; }", 0.8),
            ("for (word i = 0; i < length; i++) y[i] = i < length / 8 ? 0 : x[i - length / 8];",
             0.4),
        ]:
            with self.subTest(loop):
                self.assertLess(self.cycles(loop, 250), most * 250)
                self.cycles(loop, "random(256)", "--runs", 200)

    def test_recurrences_are_recast(self):
        for loop, most in [
            ("for (word i = 0; i < length; i++) { t = t * 69069 + 1; y[i] = t; }", 0.25),
            ("for (word i = 0; i < length; i++) { t = t * length + x[i]; y[i] = t; }", 0.5),
            ("for (word i = 0; i < length; i++) t = (t + x[i] - i) >> 1;", 2.1),
            ("for (word i = 0; i < length; i++) if (x[i] != y[t]) { t++; y[t] = x[i]; }", 0.8),
            ("for (word r = length / 125; r; r--) for (word i = 0; i < length; i++) "
             "if (x[i] > 500) y[r]++;", 0.7),
        ]:
            with self.subTest(loop):
                self.assertLess(self.cycles(loop, 250), most * 250)

    def test_the_first_stages_of_a_butterfly_network_are_vectors(self):
        loop = """for (word half = 128; half; half /= 2)
            for (word first = 0; first < 256; first += 2 * half)
                for (word i = first; i < first + half; i++) {
                    word turned = y[i + half] * x[half] % 7681;
                    y[i + half] = y[i] - turned;
                    y[i] += turned;
                }"""
        self.assertLess(self.cycles(loop, 0), 8 * 128 * 4 / 12 * 0.7)  # of the time on alu alone

    def test_a_scan_passes_over_many_iterations_at_once(self):
        for loop in [
            "while (t < length && x[t] != 1000) t++;",
            "for (word i = 0; i < length; i++) { if (x[i] > 999) break; y[i] = x[i]; }",
            "for (word i = 0; i < length; i++) { if (t > 999999) break; t += x[i]; }",
        ]:
            with self.subTest(loop):
                self.assertLess(self.cycles(loop, 250), 250)

    def test_a_scan_that_goes_down_reads_no_further_than_memory(self):
        # At these sizes an address below 0 is brought round to the last words of memory.
        for size in 273, 280, 288:
            self.write("k.vk", f"""
                input word x[256] = random(1000), n = random(240);
                output word y[{size}];
                void main() {{
                    for (word i = n + 8; i >= 8; i -= 4) {{
                        if (x[i] % 500 == 1 || x[i + 1] % 500 == 2) break;
                        y[i] = 1;
                    }}
                }}""")
            self.assertTrue(self.vliw_json("score", "k.vk", "--seed", 1, "--runs", 500)["correct"])

    def test_a_loop_that_cannot_be_counted_is_pipelined(self):
        loop = "word at = 0; while (at < 200) { t += x[at]; at += 1 + (x[at] >> 20); }"
        remark = self.remarks(loop)[-1]
        self.assertIn("pipelined", remark["message"])
        self.assertLess(remark["cycles"], self.remarks(loop, "--skip=pipeline")[-1]["cycles"])
        self.cycles(loop, 0)

    def test_an_outer_loop_takes_the_lanes(self):
        for inner, most in [
            ("for (word j = 0; j < length; j++) v = v * 69069 + 1;", 256 * 50 / 25),
            ("while (v > 1) v = v & 1 ? v - 1 : v / 2;", 256 * 4),
        ]:
            with self.subTest(inner):
                loop = f"for (word i = 0; i < 256; i++) {{ word v = x[i]; {inner} y[i] = v; }}"
                self.assertLess(self.cycles(loop, 50), most)

    def test_a_nest_is_written_out_if_its_bounds_follow_from_its_counters(self):
        loop = """for (word half = 1; half < 256; half *= 2)
            for (word first = 0; first < 256; first += 2 * half)
                for (word i = first; i < first + half; i++) y[i + half] += y[i];"""
        self.assertLess(self.cycles(loop, 0), 100)

    def test_variables_that_step_alike_share_vectors(self):
        loop = """for (word round = 0; round < length; round++)
            for (word i = 0; i < 64; i++) y[i] = (y[i] ^ y[i] >> 7) * 69069;"""
        self.assertLess(self.cycles(loop, 100), 100 * 5)

    def test_short_rows_overlap(self):
        loop = """for (word row = 0; row < length / 2; row++)
            for (word i = 0; i < length - 4; i++) y[16 * row + i] = x[16 * row + i] + 1;"""
        self.assertLess(self.cycles(loop, 18), 9 * 12)

    def remarks(self, loop, *flags):
        self.write("k.vk", SOURCE.format(loop=loop, length=200))
        return self.vliw_json("gen", "k.vk", "-o", "k.json", "--force", *flags)["remarks"]

    def test_a_remark_gives_a_loop_its_line_cycles_and_bound(self):
        remark, = self.remarks("\nfor (word i = 0; i < length; i++) t = (t ^ x[i]) * 31;")[-1:]
        self.assertEqual((remark["line"], remark["cycles"], remark["bound"]), (5, 2, 2))

    def test_a_remark_says_what_is_in_the_way(self):
        for body, why in [
            ("t = (t ^ x[i]) * 31;", "needs a value from the one before"),
            ("y[x[i] & 7] *= 3;", "may touch a word"),
            ("i += x[i] & 1;", "cannot be counted"),
            ("{ t += y[x[i] & 7]; if (t == 9999) break; y[t & 7] = i; }", "can leave the loop"),
        ]:
            with self.subTest(body):
                self.assertIn(why, str(self.remarks(f"for (word i = 0; i < length; i++) {body}")))

    def test_a_pass_says_what_it_lacks(self):
        said = {remark["pass"]: remark["message"] for remark in self.remarks(MAP, "--skip=unroll")}
        self.assertEqual(said["pipeline"], "left out, since it needs unroll")


class Scratch(CliTest):
    def cycles(self, path, words, *flags):
        self.write("m.yaml", f"scratch_words: {words}")
        score = self.vliw_json("score", path, "--machine", "m.yaml", "--runs", 2, *flags)
        self.assertTrue(score["correct"])
        return score["cycles"]

    def test_a_product_is_tiled_at_any_size(self):
        for n, words in (21, 400), (30, 700):
            cycles = self.cycles(ROOT / "programs/kernels/product.vk", words, "-D", f"n={n}")
            vectors = n * n * -(-n // 8)  # of multiply-adds, with a row's last one partly empty
            self.assertLess(cycles, 1.4 * vectors / 6)

    def test_values_that_cannot_be_made_again_are_spilled(self):
        self.write("k.vk", """
            output word y[640] = random();
            void main() {
                vec kept[80], all = 0;
                unroll (i = 0; i < 80; i++) { kept[i] = y[8 * i:8] * 3; all ^= kept[i]; }
                unroll (i = 0; i < 80; i++) y[8 * i:8] = kept[i] + all;
            }""")
        self.assertLess(self.cycles("k.vk", 256), 1.6 * self.cycles("k.vk", 1536))

    def test_variables_that_cross_a_loop_are_spilled_or_made_again(self):
        self.write("k.vk", """
            input word n = random(9), x[640] = random();
            output word y[640] = random();
            void main() {
                vec kept[80], made[80], all = 0;
                unroll (i = 0; i < 80; i++) {
                    kept[i] = y[8 * i:8] * 3;
                    made[i] = x[8 * i:8] + 1;
                    all ^= kept[i];
                }
                for (word i = 0; i < n; i++) all = all * 5 + i;
                unroll (i = 0; i < 80; i++) y[8 * i:8] = kept[i] + all * made[i];
            }""")
        roomy = self.cycles("k.vk", 1536, "--seed", 1)
        self.assertLess(self.cycles("k.vk", 256, "--seed", 1), 1.6 * roomy)
        self.assertLess(self.cycles("k.vk", 64, "--seed", 1), 3.5 * roomy)

    def test_a_loop_keeps_its_vectors_as_scratch_shrinks(self):
        for words, most in (64, 1600), (96, 820), (128, 660):  # scalars would take 2,040
            self.assertLess(self.cycles(ROOT / "programs/kernels/scale.vk", words), most)


class Floors(unittest.TestCase):
    """The figures are those that `vliw check` holds the compiler to."""

    def test_the_kernels_are_close_to_their_floors(self):
        listed = (ROOT / "programs/cycles.yaml").read_text()
        ratios = {}
        programs = ROOT / "programs"
        for path in [*programs.glob("kernels/*.vk"), programs / "retrieval/funnel.vk"]:
            floor = re.search(r"Floor: (\d+) cycles", path.read_text())[1]
            cycles = re.search(rf"/{path.name},.* cycles: (\d+)", listed)[1]
            ratios[path.stem] = int(cycles) / int(floor)
        self.assertGreaterEqual(len(ratios), 12)
        self.assertLessEqual(statistics.geometric_mean(ratios.values()), 1.15)
        self.assertTrue(all(1 <= ratio <= 1.5 for ratio in ratios.values()), ratios)


if __name__ == "__main__":
    unittest.main()
