"""Records and plans, as a user meets them. `gen` and `pack` check each kernel that they write."""

import os
import random
import re
import unittest

from cli import ROOT, CliTest

WALK = ROOT / "programs/treewalk/walk.vk"
SMALL = ["--height", 6, "--rounds", 9, "--batch", 64]
LOOPED_WALKERS = 16384  # too many to be unrolled
CASES = int(os.environ.get("VLIW_TEST_CASES", 30))


def draw_choice(draw):
    """Among four words by two bits. It is a lookup only if their places follow from the bits."""
    w, x, y, z = (f"b[{i}]" for i in draw.choice([(0, 1, 2, 3), (3, 1, 2, 0), (0, 1, 3, 2)]))
    first, second = "(v & 1)", "(v >> 31)"
    low = draw.choice([f"({second} ? {x} : {w})", f"({second} * ({x} - {w}) + {w})",
                       f"({w} ^ (({w} ^ {x}) & (0 - {second})))", f"({second} ? {x} ^ 1 : {w})"])
    return f"({first} ? ({second} ? {z} : {y}) : {low})"


def draw_descent(draw, is_looped):
    """A source that goes down one or two tables, by bits or digits, among arrays of every kind."""
    ways, depth = draw.choice([2, 2, 2, 3, 4]), draw.randint(2, 5)
    walkers = LOOPED_WALKERS if is_looped else draw.choice([8, 20, 48])
    digit = draw.choice({2: ["v & 1", "v >> 31", "1 - (v & 1)", "v < n", "(v & 4) == 0"],
                         3: ["v % 3", "2 - v % 3"], 4: ["v & 3", "2 * (v & 1) + (v >> 31)"]}[ways])
    size = ways ** (depth + 1) + 2
    first, step = draw.choice([(0, f"{ways} * at + 1 + d"), (1, f"at * {ways} + d"),
                               (0, "at + d * stride"), (size - 2, "at - d * stride")])
    node = draw.choice(["a[at]", "a[at]", "a[at] + b[at]", "a[at] * 3 - a[at + 1]", "a[at] ^ 99",
                        "v < 77777777 ? a[at + 1] ^ 5 : a[at] ^ " + draw.choice("56"),
                        "a[at] + " + draw_choice(draw)])
    # Table `a` may be made from `b` or from itself, in a way that may or may not be undone.
    word = draw.choice(["b[i] ^ 99", f"b[{size - 1} - i]", "a[i] ^ 99", "b[i] + 1", "b[i ^ 1]"])
    copy = draw.choice(["", "", f"unroll (i = 0; i < {size - size % 2}; i++) a[i] = {word};"])
    kinds = [draw.choice(["output", "output(indices)"]) for _ in "ab"]
    arrays = [f"{kinds[0]} word a[{size}] = random();", f"{kinds[1]} word b[{size}] = random();",
              f"{draw.choice(['input', 'output'])} word start[{walkers}] = random();",
              f"output word result[{walkers}];", f"output(indices) word place[{walkers}];"]
    draw.shuffle(arrays)
    return "\n".join(arrays) + f"""
        void main() {{
            {copy}
            {"for (word" if is_looped else "unroll ("} g = 0; g < {walkers}; g += 8) {{
                const lanes = {8 if is_looped else f"min(8, {walkers} - g)"};
                vec v = start[g:lanes], at = 0;
                unroll (turn = 0; turn < {draw.randint(1, 2)}; turn++) {{
                    at = {first};
                    unroll (stride = {ways ** (depth - 1)}; stride > 0; stride /= {ways}) {{
                        vec n = {node};
                        v = (v {draw.choice("^^+")} n) * 0x9E3779B1;
                        v = (v ^ {draw.choice([0, 0x12345, 0x54320])}) ^ (v >> 13);
                        vec d = {digit};
                        at = {step};
                    }}
                    {draw.choice(["", "", "", "", "a[2] = 7;", "b[0:2] = v;"])}
                }}
                result[g:lanes] = v;
                place[g:lanes] = at;
            }}
        }}"""


def draw_plan(draw):
    keys = {"undo_lookups": "true", "select_entries": draw.choice([1, 1, 2, 4]),
            "record_steps": draw.randint(1, 3), "largest_table": draw.choice([24, 1000, 1000]),
            "paired_picks": draw.choice(["true", "false"]),
            "anchored_addresses": draw.choice(["true", "true", "false"]), "chains_at_once": 0}
    return "{" + ", ".join(f"{key}: {value}" for key, value in keys.items()) + "}"


class Descents(CliTest):
    def test_random_descents_are_right_under_random_plans(self):
        with_windows = 0
        for seed in range(CASES):
            draw = random.Random(seed)
            with self.subTest(seed=seed):
                self.write("k.vk", draw_descent(draw, is_looped=False))
                flags = ["--contract", draw.choice(["values", "exact"]), "--plan", draw_plan(draw)]
                dump = self.vliw("gen", "k.vk", *flags, "--effort", 0, "--dump", "lower").stdout
                with_windows += bool(re.search(r"vload \S+ %\d+\[7\]", dump))
        self.assertGreater(with_windows, CASES / 6)


class Loops(CliTest):
    def test_random_descents_are_right_in_long_loops(self):
        for seed in range(CASES // 10):
            with self.subTest(seed=seed):
                self.write("k.vk", draw_descent(random.Random(seed), is_looped=True))
                self.assertTrue(self.vliw_json("gen", "k.vk", "--effort", 0)["correct"])

    def test_a_long_loop_has_its_records_built_before_it(self):
        source = WALK.read_text().replace("unroll (first", "for (word first")
        self.write("k.vk", source.replace("min(8, batch - first)", "8"))
        flags = ["gen", "k.vk", "--batch", LOOPED_WALKERS, "--rounds", 9, "--effort", 0]
        cycles = self.vliw_json(*flags)["cycles"]
        self.assertLessEqual(cycles, 34660)
        self.assertLess(cycles, 0.95 * self.vliw_json(*flags, "--skip", "tables")["cycles"])


class Plans(CliTest):
    def test_a_shown_plan_makes_the_same_kernel(self):
        self.vliw("gen", WALK, *SMALL, "--skip", "plan", "-o", "plain.vasm")
        for job in ["gen", WALK], ["pack", "plain.vasm", "--reference", WALK]:
            flags = [*job, *SMALL, "--effort", 1]
            plan = self.vliw(*flags, "--show-plan", "-o", "first.json").stdout
            self.assertRegex(plan, "(?m)^record_steps: [23]$")
            self.vliw(*flags, "--plan", self.write("plan.yaml", plan), "-o", "second.json")
            self.assertEqual(self.read("first.json"), self.read("second.json"))

    def test_the_planner_fills_in_what_a_plan_leaves_open(self):
        free = self.vliw_json("gen", WALK, *SMALL, "--effort", 0)
        fixed = self.vliw_json("gen", WALK, *SMALL, "--effort", 0, "--plan", "{record_steps: 0}")
        self.assertEqual(fixed["plan"]["record_steps"], 0)
        self.assertLess(free["cycles"], fixed["cycles"])

    def test_a_plan_for_the_other_compiler_is_refused(self):
        for source, plan, message in (([WALK], "{select_depths: 3}", "tree-walk generator, not"),
                                      ([], "{record_steps: 2}", "is for a source"),
                                      ([WALK], "{record_steps: 4}", "0 to 3")):
            self.assertIn(message, self.vliw("gen", *source, "--plan", plan, status=2).stderr)

    def test_tune_takes_a_source_or_a_program_and_says_how_to_make_its_best_again(self):
        self.vliw("gen", *SMALL, "--plan", "{record_levels: 0}", "--effort", 0, "-o", "plain.vasm")
        for kernel, word in (WALK, "SOURCE"), ("plain.vasm", "PROGRAM"):
            flags = ["tune", kernel, *SMALL, "--effort", 1, "-o", f"{word}.json",
                     "--state", f"{word}.yaml"]
            first = self.vliw_json(*flags, "--candidates", 1)
            best = self.vliw_json(*flags, "--candidates", 4)
            self.assertEqual(best["candidates"], [1, 2, 3])
            self.assertLessEqual(best["cycles"], first["cycles"])
            self.assertNotIn("output_kept", best)
            command = best["command"].replace(word, f"'{kernel}'").replace("-o FILE", "")
            self.shell(command + " -o again.json")
            self.assertEqual(self.read("again.json"), self.read(f"{word}.json"))

    def test_tune_keeps_a_file_that_holds_another_kernel(self):
        self.vliw("gen", "--height", 2, "--effort", 0, "-o", "other.vasm")
        before = self.read("other.vasm")
        report = self.vliw_json("tune", WALK, *SMALL, "--effort", 0, "--candidates", 1,
                                "-o", "other.vasm")
        self.assertIn("another", report["output_kept"])
        self.assertEqual(self.read("other.vasm"), before)

    def test_tune_refuses_a_wrong_program(self):
        result = self.vliw("tune", self.write("empty.json", []), *SMALL, status=1)
        self.assertIn("nothing to tune", result.stderr)


if __name__ == "__main__":
    unittest.main()
