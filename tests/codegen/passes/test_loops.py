"""Loops, branches and reductions, which the compiler must not leave running one step at a time."""

import unittest

from cli import CliTest

SOURCE = """
    input word x[256] = random(1000), n = {length};
    output word total, y[256] = random();
    void main() {{ word t = 0, length = n; {loop} total = t; }}"""

SUM = "for (word i = 0; i < length; i++) t += x[i];"
MAP = "for (word i = 0; i < length; i++) y[i] = x[i] * 3 + 1;"


class Loops(CliTest):
    def cycles(self, loop, length, *flags):
        self.write("k.vk", SOURCE.format(loop=loop, length=length))
        score = self.vliw_json("score", "k.vk", "--contract", "exact", "--seed", 1, *flags)
        self.assertTrue(score["correct"])
        return score["cycles"]

    def test_every_number_of_passes_is_right(self):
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

    def test_short_passes_overlap(self):
        for loop in SUM, MAP, MAP.replace("x[i]", "y[i]"):
            self.assertLess(self.cycles(loop, 200), 1.5 * 200)

    def test_a_short_branch_does_not_keep_passes_apart(self):
        loop = "for (word i = 0; i < length; i++) if (x[i] > 500) t++;"
        self.cycles(loop, "random(40)", "--runs", 100)
        self.assertLess(self.cycles(loop, 200), 1.5 * 200)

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


if __name__ == "__main__":
    unittest.main()
