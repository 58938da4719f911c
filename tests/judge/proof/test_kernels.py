"""What the prover can follow: the kernels that we ship, the tricks of others, branches, sources."""

import random
import unittest

from cli import ROOT, CliTest
from tricks import HASHES, INDICES, LOOKUPS, PARITIES, Kernel

SHAPE = ["--height", 5, "--rounds", 8, "--batch", 10]
CHOICES = [HASHES, PARITIES, INDICES, LOOKUPS]


class ProofTest(CliTest):
    def proved(self, *arguments):
        result = self.vliw_json("prove", *arguments)
        self.assertEqual(result["verdict"], "proved")
        return result["fewest_cycles"], result["most_cycles"]


class ShippedTest(ProofTest):
    def test_the_stored_kernels_within_the_budget_of_score(self):
        for path in sorted((ROOT / "programs/treewalk").glob("*.vasm")):
            with self.subTest(path.name):
                self.assertEqual(self.vliw_json("score", path, "--wide")["proof"], "proved")

    def test_each_rung_of_the_ladder(self):
        for plan in sorted((ROOT / "programs/treewalk/ladder").glob("*.yaml")):
            with self.subTest(plan.name):
                made = f"{plan.stem}.vasm"
                self.vliw("gen", "--plan", plan, "--effort", 0, "-o", made)
                self.proved(made, "--wide")

    def test_a_generated_kernel_against_the_source_of_the_walk(self):
        self.vliw("gen", *SHAPE, "--effort", 0, "-o", "walk.vasm")
        self.proved("walk.vasm", *SHAPE, "--reference", ROOT / "programs/treewalk/walk.vk")

    def test_sources(self):
        for path, *flags in [
            ("treewalk/walk.vk", *SHAPE),
            ("retrieval/score.vk", "-D", "candidates=16"),
            ("retrieval/shard.vk", "-D", "candidates=32"),
            ("retrieval/simhash.vk",),
        ]:
            with self.subTest(path):
                self.proved(ROOT / "programs" / path, *flags)


class TrickTest(ProofTest):
    def prove_mix(self, mix):
        with self.subTest(mix):
            self.proved(self.write("walk.json", Kernel(5, 8, 10, *mix).bundles), *SHAPE, "--wide")

    def test_each_trick(self):
        for position, tricks in enumerate(CHOICES):
            for trick in tricks:
                mix = ["fused", "and", "heap", "gather"]
                mix[position] = trick
                self.prove_mix(mix)

    def test_tricks_together(self):
        draw = random.Random(1)
        for _ in range(20):
            self.prove_mix([draw.choice(tricks) for tricks in CHOICES])

    def test_one_wrong_leaf_of_a_copied_tree(self):
        class Spoilt(Kernel):
            def mirror_tree(self):
                super().mirror_tree()
                self.store(self.nodes - 1000, self.load(self.nodes - 1000) + 1)

        kernel = Spoilt(12, 13, 1, "fused", "and", "heap", "copied_tree")
        shape = ["--height", 12, "--rounds", 13, "--batch", 1]
        self.vliw("score", self.write("walk.json", kernel.bundles), *shape, "--runs=8", "--seed=1")
        self.vliw("score", "walk.json", *shape, "--seed=1", status=1)

    def test_one_wrong_entry_of_a_jump_table(self):
        bundles = Kernel(4, 5, 2, "fused", "and", "heap", "jump_table").bundles
        bundles[-100 * 6] = {}
        shape = ["--height", 4, "--rounds", 5, "--batch", 2]
        self.vliw("score", self.write("walk.json", bundles), *shape, "--runs=8", "--seed=1")
        self.vliw("score", "walk.json", *shape, "--seed=1", status=1)


class CyclesTest(ProofTest):
    def cycles(self, text):
        self.write("image.json", [0] * 4)
        self.write("a.vasm", "load load 0, 9\nload const 1, 1\nalu & 0, 0, 1\n" + text)
        return self.proved("a.vasm", "--against", "a.vasm", "--memory", "image.json")

    def test_one_branch(self):
        self.assertEqual(self.cycles("flow cond_jump_rel 0, 2\n" + "alu + 2, 2, 1\n" * 2), (4, 6))

    def test_branches_that_cancel(self):
        skip = "flow cond_jump_rel 0, 1\nalu + 2, 2, 1\n"
        self.assertEqual(self.cycles(skip + "alu ^ 0, 0, 1\n" + skip), (7, 7))

    def test_a_table_whose_entries_fall_through(self):
        table = "load load 0, 1\nload const 2, 3\nalu & 0, 0, 2\nflow add_imm 0, 0, 8\n"
        self.assertEqual(
            self.cycles(table + "flow jump_indirect 0\n" + "alu + 2, 2, 1\n" * 4), (9, 12)
        )


class SourceTest(ProofTest):
    def source(self, name, inputs, body):
        return self.write(name, f"{inputs}\noutput word y[64];\nvoid main() {{ {body} }}")

    def test_every_input_means_all_that_can_be_drawn_and_no_more(self):
        for inputs, status in [
            ("input word x = random(1000);", 0),
            ("input word x = random(1001);", 1),
            ("input word x = 2 * random() + 1;", 0),
            ("input word x; void setup() { x = random(500) + random(501); }", 0),
            ("input word x; void setup() { x = random(501) + random(501); }", 1),
        ]:
            with self.subTest(inputs):
                self.source("right.vk", inputs, "y[0] = 1;")
                self.source("near.vk", inputs, "y[0] = x != 1000;")
                self.vliw("prove", "near.vk", "--reference", "right.vk", status=status)

    def test_a_count_with_few_values_is_taken_case_by_case(self):
        inputs = "input word n = 50 + random(9); input word x[64] = random();"
        self.source("plain.vk", inputs, "for (word i = 0; i < n; i++) y[i] = x[i] + 1;")
        pairs = "word i = 0; for (; i + 1 < n; i += 2) y[i:2] = x[i:2] + 1;"
        self.source("pairs.vk", inputs, pairs + "if (n & 1) y[n - 1] = x[n - 1] + 1;")
        self.source("short.vk", inputs, pairs + "if (n & 1 && n != 57) y[n - 1] = x[n - 1] + 1;")
        fewest, most = self.proved("pairs.vk", "--reference", "plain.vk")
        self.assertLess(fewest, most)
        self.vliw("prove", "short.vk", "--reference", "plain.vk", status=1)

    def test_an_index_that_a_test_guards(self):
        body = "if (x < 64) y[x] = 1;"
        self.proved(self.source("guarded.vk", "input word x = random();", body))

    def test_a_source_that_fails_on_one_input_is_not_proved(self):
        self.source("fails.vk", "input word x = random();", "y[0] = 5 / (x - 77777);")
        self.assertIn("division by zero", self.vliw("prove", "fails.vk", status=2).stderr)

    def test_a_loop_with_no_known_count_names_its_line(self):
        body = "word v = x;\nwhile (v > 1) { v = v & 1 ? v / 3 : v - 1; y[0]++; }"
        self.source("loop.vk", "input word x = random();", body)
        result = self.vliw("prove", "loop.vk", status=3)
        self.assertIn("loop.vk:4: the count of this loop depends on the input", result.stdout)


if __name__ == "__main__":
    unittest.main()
