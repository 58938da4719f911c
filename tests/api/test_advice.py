"""The advice of vliw analyze: that its prices are true, and that it points at the right place."""

import json
import os
import random
import unittest

from cli import ROOT, CliTest

BUILDERS = ROOT / "tests/builders"
SMALL = ["--height", 4, "--rounds", 6, "--batch", 128]
# With no rounds, a program that leaves memory alone is right.
TRIVIAL = ["--height", 1, "--rounds", 0, "--batch", 8]


def traced(*addresses):
    return [{"flow": [["trace_write", address]]} for address in addresses]


def random_program(draw):
    """With forward jumps, and so few addresses that slots swap and overwrite words."""

    def word():
        return draw.randrange(2, 14)

    def slot():
        return draw.choice([
            ("alu", [draw.choice("+-*^"), word(), word(), word()]),
            ("valu", [draw.choice("+^"), word(), word(), word()]),
            ("load", ["load", word(), draw.randrange(2)]),
            ("load", ["load_offset", word(), 0, 1]),
            ("load", ["const", word(), draw.randrange(3)]),
            ("store", [draw.choice(["store", "vstore"]), draw.randrange(2), word()]),
            ("flow", ["trace_write", word()]),
            ("flow", ["cond_jump_rel", word(), draw.randrange(4)]),
        ])  # fmt: skip

    program = [{"load": [["const", 0, 8], ["const", 1, 9]]}]
    for _ in range(30):
        bundle = {}
        for engine, made in (slot() for _ in range(draw.randrange(1, 4))):
            if len(bundle.setdefault(engine, [])) < (1 if engine == "flow" else 2):
                bundle[engine].append(made)
        program.append(bundle)
    return program + traced(*range(2, 8))


def changes(report):
    return {change["step"]: change for line in report["advice"] for change in line["changes"]}


class AdviceTest(CliTest):
    def analyze(self, program, *flags, status=0):
        path = self.write("k.json", program)
        return self.vliw_json("analyze", path, *TRIVIAL, *flags, status=status)

    def packed(self, path, *flags, **options):
        output = ["-o", "out.vasm", "--force"]
        return self.vliw_json("pack", path, *flags, *output, **options)["cycles"]

    def check_prices(self, path, *flags, status=0, **options):
        """Each line's flags give its figure, and the worths add up."""
        report = self.vliw_json("analyze", path, *flags, status=status, **options)
        left = report["cycles"]
        for line in report["advice"]:
            left -= line["worth"]
            self.assertGreater(line["worth"], 0)
            self.assertEqual(line["cycles"], left)
            self.assertEqual(self.packed(path, *line["flags"], **options), left, line)
        return report

    def test_shared_temporaries_are_named(self):
        environment = {**os.environ, "MISTAKE": "shared-temporaries"}
        report = self.check_prices(BUILDERS / "mistakes.py", *SMALL, env=environment)
        best = max(report["advice"], key=lambda line: line["worth"])
        self.assertEqual(best["step"], "rename")
        self.assertEqual(sorted(best["changes"][0]["scratch"]), ["left0", "right0"])
        self.assertRegex(best["text"], "left0 and right0|right0 and left0")
        self.assertGreater(best["worth"], report["cycles"] / 2)

    def test_the_loads_to_replace_are_named(self):
        report = self.vliw_json("analyze", BUILDERS / "mistakes.py")
        lookup = changes(report)["lookup"]
        self.assertIn('"load", "load"', lookup["places"][0]["code"])
        self.assertEqual(lookup["memory"]["first"], 7 + 7)  # the first node of depth 3
        self.assertNotIn("scratch", changes(report).get("rename", {}))

    def test_a_scalar_loop_is_told_to_unroll_and_vectorise(self):
        report = self.check_prices(BUILDERS / "looped.py", *SMALL)
        self.assertLessEqual({"unroll", "vectorise", "fuse"}, set(changes(report)))

    def test_tied_engines_get_advice(self):
        report = self.check_prices(BUILDERS / "tied_engines.py", status=1)
        self.assertLess(report["advice"][-1]["cycles"], report["cycles"] / 10)

    def test_no_loop_is_never_told_to_unroll(self):
        text = self.vliw("analyze", BUILDERS / "forward_jumps.py", status=1).stdout
        self.assertNotRegex(text.split("--up-to STEP")[1], "(?i)unroll|loop")

    def test_nor_is_a_source_without_one_that_waits_for_code(self):
        sums = " ".join(f"y[{i}] = x[{i}] * x[{i + 1}] + {i};" for i in range(24))
        source = f"input word x[25] = random(9); output word y[24]; void main() {{ {sums} }}"
        machine = self.write("m.yaml", "fetch: {block_bytes: 16, slot_bytes: 4}")
        report = self.vliw_json("analyze", self.write("k.vk", source), "--machine", machine)
        self.assertGreater(report["fetch_stalls"], 0)
        self.assertNotRegex(json.dumps([report["advice"], report["outlook"]]), "(?i)unroll|loop")

    def test_reordering_keeps_scratch_and_follows_jumps(self):
        swap = {"alu": [["|", 1, 2, 2], ["|", 2, 1, 1]]}
        body = [{"alu": [["+", 10 + i, 10 + i, 1]]} for i in range(12)]
        step = [{"flow": [["add_imm", 0, 0, -1]]}, {"flow": [["cond_jump_rel", 0, -15]]}]
        start = [{"load": [["const", i, 5 + i]]} for i in range(3)]
        path = self.write("k.json", [*start, swap, *body, *step, *traced(10, 21)])
        flags = [*TRIVIAL, "--up-to", "reorder"]
        self.assertEqual(self.packed(path, *flags), 2 + 5 * 3 + 2)
        self.assertRegex(self.read("out.vasm"), r"\+ +s21, s21, s1\b")
        refusal = self.vliw("pack", path, "--up-to", "x", status=2).stderr
        self.assertIn("choose from reorder", refusal)

    def test_every_step_packs_random_programs_rightly(self):
        """pack itself compares the result with the original, and fails if they differ."""
        for seed in range(int(os.environ.get("SEEDS", 6))):
            path = self.write("k.json", random_program(random.Random(seed)))
            with self.subTest(seed=seed):
                self.packed(path, *TRIVIAL, "--up-to", "reorder")
                self.packed(path, *TRIVIAL, "--up-to", "rename")
                output = self.run_shell(f"vliw analyze {path} {' '.join(map(str, TRIVIAL))} --json")
                for line in json.loads(output.stdout)["advice"]:
                    self.assertEqual(self.packed(path, *line["flags"]), line["cycles"])

    def test_the_advice_comes_close_to_all_that_pack_can_do(self):
        flags = [BUILDERS / "vector.py", "--batch", 32, "--contract", "values"]
        left = self.vliw_json("analyze", *flags)["advice"][-1]["cycles"]
        self.assertLessEqual(left, 1.05 * self.packed(*flags))

    def test_a_chain_has_only_an_outlook(self):
        chain = [{"load": [["load", 0, 0]]}] + [{"alu": [["*", 0, 0, 0]]}] * 30
        start = [{"load": [["const", 0, 8]]}]
        report = self.analyze(start + chain + traced(0))
        self.assertEqual(report["advice"], [])
        self.assertIn("critical path", report["outlook"])

    def test_a_chain_of_constants_is_for_the_builder(self):
        chain = [{"load": [["const", 0, 3]]}] + [{"alu": [["*", 0, 0, 0]]}] * 30
        [line] = self.analyze(chain + traced(0))["advice"]
        self.assertEqual((line["worth"], line["slots"]["alu"]), (30, -30))
        self.assertIn("in the builder", line["text"])

    def test_a_fault_gets_what_the_bounds_show(self):
        queue = [[{"alu": [["+", 1, i, i]]}, {"alu": [["+", i, 1, 1]]}] for i in range(2, 242)]
        sums = [{"alu": [["+", 300 + i, 0, 0]]} for i in range(120)]
        fault = [{"alu": [["%", 0, 0, 0]]}]
        report = self.analyze([b for pair in queue for b in pair] + sums + fault, status=1)
        self.assertIn("faults", report["outlook"])
        packing, renaming = report["advice"]
        self.assertEqual((packing["tried"], packing["worth"], renaming["worth"]), (False, 359, 191))
        self.assertIn("queues for s1.", renaming["text"])

    def test_advice_does_not_depend_on_threads(self):
        flags = [BUILDERS / "vector.py", *SMALL, "--seed", 1]
        alone, together = (self.vliw("analyze", *flags, "--jobs", n).stdout for n in (1, 3))
        self.assertEqual(alone, together)


if __name__ == "__main__":
    unittest.main()
