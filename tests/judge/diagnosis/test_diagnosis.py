"""What score says of a kernel that faults, is wrong or fails its debug checks."""

import json
import unittest

from cli import ROOT, CliTest

KERNELS = ROOT / "tests/builders"
SHAPE = ["--height", 3, "--rounds", 3, "--batch", 16]


def slots(program, engine, op):
    return [
        (pc, slot)
        for pc, bundle in enumerate(program)
        for slot in bundle.get(engine, [])
        if slot[0] == op
    ]


class Diagnosis(CliTest):
    def kernel(self, name):
        self.vliw("convert", KERNELS / name, *SHAPE, "-o", "k.json")
        return json.loads(self.read("k.json"))

    def score(self, program, *flags, status=1):
        path = self.write("k.json", program)
        result = self.vliw("score", path, *SHAPE, "--seed", 1, *flags, status=status)
        self.assertLess(len(result.stdout.splitlines()), 40)
        return result.stdout

    def test_a_fault_names_the_word_and_its_writer(self):
        path = self.write("k.py", (
            "import types\n"
            "class KernelBuilder:\n"
            "    def debug_info(self):\n"
            "        return types.SimpleNamespace(scratch_map={8: ('divisor', 8)})\n"
            "    def build_kernel(self, *shape):\n"
            "        self.instrs = [{'load': [('const', 0, 5)]}, {'valu': [('vbroadcast', 8, 0)]},"
            "  {}, {'alu': [('+', 1, 0, 0), ('-', 11, 0, 0)]}, {'valu': [('//', 16, 8, 8)]}]\n"
        ))
        text = self.vliw("score", path, status=1).stdout
        self.assertIn("cycle 3, pc 4, valu slot 0, lane 3: division by zero", text)
        self.assertIn("divisor[3] holds 0, written by\n  cycle 2, pc 3, alu slot 1: - divisor[3]",
                      text)

    def test_an_endless_loop_names_its_jump(self):
        text = self.score([{"alu": []}, {"alu": []}, {"flow": [["jump", 1]]}], "--max-cycles", 99)
        self.assertIn("the loop that ends at pc 2: jump 1", text)

    def test_the_last_right_value_and_its_reader(self):
        program = self.kernel("scalar.py")
        pc, slot = slots(program, "alu", ">>")[2 * (16 + 5)]  # round 1, walker 5, stage 1
        slot[0] = "<<"
        text = self.score(program)
        self.assertIn("Wrong in values, 1 of 16: walker 5.", text)
        self.assertIn("right up to round 1, hash stage 0: walker 5", text)
        self.assertRegex(text, rf"and read by\n.*\n  cycle \d+, pc {pc}, alu slot 0: <<")
        report = json.loads(self.score(program, "--json"))
        self.assertEqual(report["suspects"][0]["pc"], pc)
        self.assertEqual([w["walker"] for w in report["wrong_walkers"]], [5])

    def test_a_read_in_the_cycle_of_its_write(self):
        for op, number in ("^", 42), ("&", 3):
            with self.subTest(op):
                program = self.kernel("scalar.py")
                pc, slot = slots(program, "alu", op)[number]
                reader = next(i for i in range(pc + 1, len(program)) if "debug" not in program[i])
                for engine, moved in program[reader].items():
                    program[pc].setdefault(engine, []).extend(moved)
                program[reader] = {}
                self.assertRegex(
                    self.score(program),
                    rf"likeliest first:\n.*pc {pc},.*\n.*in the same cycle as alu slot 0 writes it",
                )

    def test_a_slip_in_the_builder_that_spoils_every_walker(self):
        self.write("problem.py", (KERNELS / "problem.py").read_text())
        for right, wrong, culprit in [
            ("vector(amount)", "vector(amount + (amount == 9))", "const ca, 10"),
            ("vector(6)", "vector(7)", "- at0, at0, v7"),
            ("value, value, left)", "value, value, right)", r"\^ value., value., right"),
        ]:
            with self.subTest(wrong):
                self.write("k.py", (KERNELS / "vector.py").read_text().replace(right, wrong))
                text = self.vliw("score", "k.py", "--seed", 1, status=1).stdout
                self.assertIn("256 of 256: walkers 0-255", text)
                self.assertRegex(text.partition("likeliest first:")[2], culprit)

    def test_a_result_that_is_never_stored(self):
        program = self.kernel("vector.py")
        pc, slot = slots(program, "store", "vstore")[-1]
        program[pc]["store"].remove(slot)
        text = self.score(program)
        self.assertIn("right up to round 2, hash stage 5: walkers 8-15", text)
        self.assertIn("never written", text)
        self.assertIn("nothing read it", text)

    def test_other_regions_are_named_under_their_contract(self):
        text = self.score(self.kernel("vector.py"), "--contract", "indices")
        self.assertIn("Wrong in indices, 16 of 16: walkers 0-15.", text)

    def test_debug_checks_compares(self):
        program = self.kernel("scalar.py")
        self.assertIn("336 compared words, 2 of 2 pauses", self.score(program, "--debug", status=0))
        pc, slot = slots(program, "debug", "compare")[9]
        slot[1] += 1
        self.score(program, status=0)
        self.assertRegex(self.score(program, "--debug"), rf"pc {pc}, debug slot 0: compare\n  ! ")

    def test_debug_marks_the_bad_lanes(self):
        keys = [[0, walker, "val"] for walker in (0, 1, 9, 3, 4, 5, 6, 99)]
        program = [
            {"load": [["const", 0, 7 + 15 + 16]]},
            {"load": [["vload", 8, 0]]},
            {"debug": [["vcompare", 8, keys]]},
        ]
        text = self.score(program, "--debug")
        marked = [line.split(":")[0] for line in text.splitlines() if line.startswith("  ! ")]
        self.assertEqual(marked, ["  ! lane 2", "  ! lane 7"])
        self.assertIn("written by\n  cycle 1, pc 1, load slot 0: vload", text)

    def test_debug_matches_pauses_with_the_reference(self):
        program = self.kernel("scalar.py")
        self.assertIn("at the first pause", self.score(program[1:], "--debug"))
        self.assertIn("at the second pause", self.score(program[:1] + program, "--debug"))


if __name__ == "__main__":
    unittest.main()
