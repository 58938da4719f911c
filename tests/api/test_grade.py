"""Scoring many programs at once."""

import json
import os
import unittest

from cli import ROOT, CliTest
from samples import WALK

PROGRAMS = {
    "right.vasm": ("correct", WALK),
    "wrong.vasm": ("wrong", WALK.replace("0x165667B1", "1")),
    "faults.vasm": ("fault", WALK + "alu // k, k, 99"),
    "raises.py": ("builder-failed", "print('forged  1  correct')\nraise KeyError('x')"),
    "broken.json": ("invalid", "[{"),
}


class Grade(CliTest):
    def setUp(self):
        super().setUp()
        for name, (_, text) in PROGRAMS.items():
            self.write(name, text)

    def test_each_program_gets_one_line_in_order(self):
        expected = [(name, verdict) for name, (verdict, _) in PROGRAMS.items()]
        command = ["score", *PROGRAMS, "--jobs", 3]
        output = self.vliw(*command, "--json", status=1).stdout
        lines = [json.loads(line) for line in output.splitlines()]
        self.assertEqual([(line["program"], line["verdict"]) for line in lines], expected)
        self.assertEqual([line["correct"] for line in lines], [True] + [False] * 4)
        rows = [row.split() for row in self.vliw(*command, status=1).stdout.splitlines()]
        self.assertEqual([(row[0], row[2].rstrip(";")) for row in rows], expected)
        self.assertEqual(rows[0][1], "35")

    def test_a_slow_builder_keeps_its_place(self):
        self.write("slow.py", "import time; time.sleep(600)")
        rows = self.vliw("score", "slow.py", "right.vasm", "--timeout", 1, "--jobs", 2, status=1)
        self.assertRegex(rows.stdout, r"^slow.py +- +timeout.*\nright.vasm +35 +correct")

    def test_the_operators_errors_are_no_verdicts(self):
        result = self.vliw("score", "absent.py", "right.vasm", "absent.json", status=2)
        self.assertEqual([row.split()[0] for row in result.stdout.splitlines()], ["right.vasm"])
        self.assertEqual(result.stderr.count("absent"), 2)
        no_python = {**os.environ, "VLIW_PYTHON": "absent"}
        result = self.vliw("score", "raises.py", "--rows", status=2, env=no_python)
        self.assertEqual(result.stdout, "")
        self.write("bad.vk", "void main(")
        self.assertEqual(
            self.vliw("score", *PROGRAMS, "--reference", "bad.vk", status=2).stdout, "")

    def test_all_right_is_success(self):
        self.write("a\nb.vasm", WALK)
        self.assertEqual(len(self.vliw("score", "right.vasm", "a\nb.vasm").stdout.splitlines()), 2)

    def test_a_wrong_builder_is_traced_to_its_line(self):
        mistakes = ROOT / "tests/builders/mistakes.py"
        environment = {**os.environ, "MISTAKE": "swapped-store"}
        fault = self.vliw_json("score", mistakes, status=1, env=environment)["fault"]
        self.assertIn("swapped-store", mistakes.read_text().splitlines()[fault["line"] - 1])


if __name__ == "__main__":
    unittest.main()
