"""One wrong line of a builder spoils hundreds of slots. The first finding must be on that line."""

import os
import re
import unittest

import mistakes
from cli import ROOT, CliTest

SCHEDULED = ROOT / "tests/builders/mistakes.py"
PACKED = ROOT / "tests/judge/diagnosis/slips.py"
LOOPED = ROOT / "tests/judge/diagnosis/looped.py"
SHAPE = ["--height", 4, "--rounds", 7, "--batch", 64]

# The guilty code, and the reason that must be given.
MISTAKES = {
    "swapped-select": (r"root\[odd\]", "swapping .* makes the kernel right"),
    "wrong-bound": ("wrong-bound", "compares with 6 .*; 5.* makes the kernel right"),
    "wrong-stride": ("wrong-stride", r"address \d+ .*; \d+, and steps of that size .* right on"),
    "wrong-factor": (r"\(factor\)", "multiplies by 4096 .*; 4097.* makes the kernel right"),
    "swapped-store": ("swapped-store", "swapping .* makes the kernel right"),
    "overwrites-early": ("self.emit", "too late, after .* has overwritten it"),
    "reads-early": ("multiply_add", "too early, before|in the same cycle as"),
}

SLIPS = {
    "shift-direction": "valu << in place of valu >>",
    "mistyped-constant": "0x165657B1 .*; 0x165667B1",
    "wrong-base": "; 7,|reading forest",
    "missing-lane": "",
    "wrong-engine": r"valu \^ in place of alu \^",
    "in-place": "overwrites val.* before .* has read it",
    "odd-for-even": "makes the kernel right",
    "no-broadcast": "; 2,|reading v_2",
    "wrap-test": "swapping nodes and idx",
    "wrong-pointer": "reading p_idx in place of p_val",
    "memory-order": "memory word .* in the same cycle as store",
    "gather-order": "in the same cycle as valu",
}

BLUNDERS = {
    "zero-based": "broadcasts 7 .*; 6 makes the kernel right",
    "wrong-shift": "broadcasts 15 .*; 16 makes the kernel right",
    "round-short": "makes 6; 7 makes the kernel right",
    "factor-last": "swapping .* makes the kernel right",
    "pasted-constant": "reading .* makes the kernel right",
    "add-for-xor": r"valu \^ in place of valu \+",
    "stale-parity": "reading .* makes the kernel right",
    "word-stride": "adds 1; 8 makes the kernel right",
    "same-lane": "and so on by lane .* makes the kernel right",
}


class MistakeTest(CliTest):
    def first_finding(self, builder, **environment):
        options = {"status": 1, "env": {**os.environ, **environment}}
        result = self.vliw_json("score", builder, *SHAPE, "--seed", 1, **options)
        self.assertLess(result["report"].count("\n"), 30)
        return result["suspects"][0], result["report"]

    def test_mistakes_in_a_builder_with_a_list_scheduler(self):
        for name, (code, reason) in MISTAKES.items():
            with self.subTest(name):
                finding, report = self.first_finding(SCHEDULED, MISTAKE=name)
                self.assertTrue(re.search(code, finding["code"]), report)
                self.assertTrue(re.search(reason, finding["clue"] or ""), report)

    def check_marked_lines(self, builder, variable, reasons):
        for name, reason in reasons.items():
            with self.subTest(name):
                finding, report = self.first_finding(builder, **{variable: name})
                self.assertTrue(name in finding["code"].partition("#")[2], report)
                self.assertTrue(re.search(reason, finding["clue"] or ""), report)

    def test_mistakes_in_a_builder_with_a_greedy_packer(self):
        self.check_marked_lines(PACKED, "SLIP", SLIPS)

    def test_mistakes_in_a_builder_with_loops(self):
        self.check_marked_lines(LOOPED, "BLUNDER", BLUNDERS)

    def test_each_kind_of_finding_in_the_other_builders(self):
        for mistake in mistakes.all_mistakes():
            if "says" in mistake.words:
                with self.subTest(mistake.name):
                    shape = [] if "scored" in mistake.words else mistakes.SMALL
                    result = mistake.diagnose(["--seed", "1", *shape])
                    self.assertTrue(mistake.is_found(result), result["report"])
                    self.assertLess(result["report"].count("\n"), 30)


if __name__ == "__main__":
    unittest.main()
