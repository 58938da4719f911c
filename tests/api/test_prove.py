"""Proofs and references, as the commands offer them."""

import json
import unittest

from cli import ROOT, CliTest
from samples import SUM, WALK

BUILDERS = ROOT / "tests/builders"
HISTOGRAM = """\
param n = 64, bins = 16;
input word x[n] = random(bins);
output word counts[bins];
void main() { %s }
"""
PLAIN = HISTOGRAM % "unroll (i = 0; i < n; i++) counts[x[i]] += 1;"
LOSSY = HISTOGRAM % "unroll (i = 0; i < n; i += 8) counts[x[i:8]] += 1;"
# Each goes before the walk, and reads the walker's input into `value`.
READ = "load const p, 11\nload load value, p\n"
NEEDLE = READ + "load const k, 123456789\nalu - t, value, k\nalu // t, k, t\n"
NARROW = READ + "load const k, 0x3FFFFFFF\nalu & value, value, k\nstore store p, value\n"
BRANCH = READ + "load const k, 1\nalu & t, value, k\nflow cond_jump t, on\nalu + t, t, t\non:\n"
SPIN = (READ + "load const k, 65535\nalu & t, value, k\nload const k, 8\nalu >> t, t, k\n"
        "load const k, 40503\nload const p, 255\n"
        "top: alu * value, value, k\nalu + value, value, t\nalu + value, value, p\n"
        "alu % t, value, p\nflow cond_jump t, top\n")


def before_walk(start):
    return WALK.replace("{ load const t, 7", start + "{ load const t, 7")


class Prove(CliTest):
    def test_the_verdict_says_for_which_inputs(self):
        self.write("k.vasm", before_walk(NARROW))
        self.assertIn("proved for all inputs of 30 bits", self.vliw("prove", "k.vasm").stdout)
        refuted = self.vliw_json("prove", "k.vasm", "--wide", status=1)
        self.assertEqual(refuted["verdict"], "refuted")
        self.assertGreaterEqual(refuted["counterexample"][11], 1 << 30)

    def test_a_counterexample_can_be_saved_and_run(self):
        self.write("k.vasm", before_walk(NEEDLE))
        report = self.vliw("prove", "k.vasm", "--save", "input.json", status=1).stdout
        self.assertIn("division by zero", report)
        self.assertEqual(json.loads(self.read("input.json"))[11], 123456789)
        self.vliw("run", "k.vasm", "--memory", "input.json", status=1)

    def test_cycles_that_depend_on_the_input(self):
        proof = self.vliw_json("prove", self.write("k.vasm", before_walk(BRANCH)))
        self.assertEqual((proof["fewest_cycles"], proof["most_cycles"]), (40, 41))
        self.assertTrue(self.vliw_json("score", "k.vasm")["cycles_vary"])

    def test_unknown_is_never_shown_as_proved(self):
        self.write("k.vasm", before_walk(SPIN))
        proof = self.vliw_json("prove", "k.vasm", "--effort", 1, status=3)
        self.assertEqual(proof["verdict"], "unknown")
        self.assertIn(f"pc {proof['pc']}", proof["reason"])
        report = self.vliw("score", "k.vasm").stdout
        self.assertIn("right on 1,000 inputs", report.splitlines()[0])
        self.assertNotIn("proved", report)


class ByDefault(CliTest):
    def test_score_proves_unless_runs_are_given(self):
        self.write("k.vasm", WALK)
        self.assertIn("proved for all inputs", self.vliw("score", "k.vasm").stdout.split("\n")[0])
        self.assertEqual(self.vliw_json("score", "k.vasm")["proof"], "proved")
        sampled = self.vliw_json("score", "k.vasm", "--runs", 5)
        self.assertEqual((sampled["proof"], sampled["runs"]), ("skipped", 5))

    def test_a_rare_mistake_is_caught(self):
        rare = BUILDERS / "rarely_wrong.py"
        self.vliw("score", rare, "--runs", 100)
        score = self.vliw_json("score", rare, status=1)
        self.assertEqual((score["proof"], len(score["counterexample"])), ("refuted", 2566))
        self.write("k.vasm", before_walk(NEEDLE))
        self.write("cycles.yaml", "- {program: k.vasm}")
        self.vliw("check", "--update", status=1)
        self.assertFalse(self.vliw_json("pack", "k.vasm", "-o", "p.vasm")["correct"])

    def test_what_is_written_is_proved(self):
        small = ["--height", 3, "--rounds", 5, "--batch", 16, "--effort", 0]
        for command in (["gen"], ["tune", "--candidates", 1], ["pack", BUILDERS / "looped.py"]):
            made = self.vliw_json(*command, *small, "-o", f"{command[0]}.vasm")
            self.assertEqual(made["proof"], "proved")


class References(CliTest):
    def setUp(self):
        super().setUp()
        self.write("plain.vk", PLAIN)
        self.write("lossy.vk", LOSSY)

    def test_a_source_is_wrong_against_another(self):
        self.vliw("score", "lossy.vk")
        for command in (["score"], ["prove"], ["analyze"], ["trace", "-o", "t.html"]):
            self.vliw(*command, "lossy.vk", "--reference", "plain.vk", status=1)
            self.vliw(*command, "plain.vk", "--reference", "plain.vk")

    def test_check_records_no_wrong_gain(self):
        for entry, flags in [("", ["--reference", "plain.vk"]), (", reference: plain.vk", [])]:
            listed = f"- {{program: lossy.vk{entry}, cycles: 9999}}\n"
            self.write("cycles.yaml", listed)
            self.vliw("check", "--update", *flags, status=1)
            self.assertEqual(self.read("cycles.yaml"), listed)

    def test_a_program_of_any_format_gets_a_workload(self):
        for name in ("k.vasm", "k.json", "k.py"):
            self.vliw("gen", "plain.vk", "-D", "n=8", "-o", name)
            flags = [name, "--reference", "plain.vk"]
            self.assertTrue(self.vliw_json("score", *flags, "-D", "n=8")["correct"])
            self.vliw("score", *flags, status=1)

    def test_layouts_must_agree(self):
        self.write("other.vk", PLAIN.replace("n = 64", "n = 32"))
        refusal = self.vliw("score", "other.vk", "--reference", "plain.vk", status=2)
        self.assertIn("`x` in 32 words", refusal.stderr)


class Against(CliTest):
    def test_two_kernels_are_compared_under_the_weaker_claim(self):
        self.write("a.vasm", WALK)
        self.vliw("gen", "--height", 1, "--rounds", 1, "--batch", 1, "-o", "b.vasm")
        self.assertEqual(self.vliw_json("prove", "a.vasm", "--against", "b.vasm")["verdict"],
                         "proved")
        self.vliw("prove", "b.vasm", "--against", BUILDERS / "looped.py")
        self.vliw("prove", "a.vasm", "--against", "b.vasm", "--contract", "indices", status=1)
        self.write("c.vasm", before_walk(NEEDLE))
        refuted = self.vliw_json("prove", "a.vasm", "--against", "c.vasm", status=1)
        self.assertIn("c.vasm faults", refuted["report"])

    def test_other_programs_must_agree_in_every_word(self):
        self.write("sum.vasm", SUM)
        self.write("moved.vasm", SUM.replace("store store count", "store store one"))
        self.write("image.json", [0] * 5)
        self.vliw("pack", "sum.vasm", "--memory", "image.json", "-o", "packed.vasm")
        for flags in ([], ["--memory", "image.json"]):
            self.vliw("prove", "sum.vasm", "--against", "packed.vasm", *flags)
            self.vliw("prove", "sum.vasm", "--against", "moved.vasm", *flags, status=1)


if __name__ == "__main__":
    unittest.main()
