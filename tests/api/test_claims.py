"""A file is held to what it says of itself, and a verdict claims no more than was checked."""

import json
import unittest

from cli import ROOT, CliTest
from samples import WALK

BUILDERS = ROOT / "tests/builders"
SMALL = ["--height", 2, "--rounds", 2, "--batch", 8]
GATHER = """\
load const 0, 8
valu vbroadcast 8, 0
load const 0, 255
valu vbroadcast 32, 0
load const 1, 0
load vload 16, 1
valu & 16, 16, 32
valu + 16, 16, 8
""" + "".join(f"load load_offset 24, 16, {lane}\n" for lane in range(8)) + "store vstore 1, 24\n"


class Assumptions(CliTest):
    def test_a_program_packed_on_one_image_is_right_on_others(self):
        self.write("gather.vasm", GATHER)
        self.write("small.json", [0, 1] * 4 + [100, 101])
        self.vliw("pack", "gather.vasm", "--memory", "small.json", "-o", "packed.vasm")
        proof = self.vliw("prove", "gather.vasm", "--against=packed.vasm", "--memory=small.json")
        self.assertIn("on which gather.vasm does not fault", proof.stdout)
        for size in (4, 8, 256):
            image = self.write("large.json", [5 * i % size for i in range(8)] + [*range(100, 356)])
            original, packed = (self.vliw_json("run", name, "--memory", image)["memory"]
                                for name in ("gather.vasm", "packed.vasm"))
            self.assertEqual(packed, original)

    def start_image(self):
        self.write("halt.json", [])
        return self.vliw_json("run", "halt.json", *SMALL)["memory"]

    def test_an_image_that_breaks_them_is_refused_in_every_format(self):
        good = self.start_image()
        broken = {"header": [3, *good[1:]], "walker 2": [*good[:16], 1, *good[17:]],
                  "words": good[:-1]}
        for extension in ("vasm", "json", "py"):
            self.vliw("gen", *SMALL, "--effort", 0, "-o", f"made.{extension}")
            self.vliw("pack", BUILDERS / "looped.py", *SMALL, "-o", f"packed.{extension}")
            for name in (f"made.{extension}", f"packed.{extension}"):
                self.vliw("run", name, "--memory", self.write("image.json", good))
                for cause, image in broken.items():
                    with self.subTest((name, cause)):
                        flags = [name, "--memory", self.write("image.json", image)]
                        self.assertIn(cause, self.vliw("run", *flags, status=2).stderr)
                self.vliw("trace", *flags, "-o", "t.svg", status=2)
                self.vliw("pack", *flags, "-o", "again.json", status=2)
                self.vliw("run", name, "--batch", 16, status=2)
                self.vliw("convert", name, "--batch", 16, "-o", "other.vasm", status=2)

    def test_a_general_program_assumes_nothing(self):
        self.vliw("convert", BUILDERS / "looped.py", *SMALL, "-o", "k.vasm")
        good = self.start_image()
        self.vliw("run", "k.vasm", "--memory", self.write("i.json", [*good[:16], 1, *good[17:]]))


class Shapes(CliTest):
    def setUp(self):
        super().setUp()
        self.write("tiny.vasm", WALK)

    def test_each_headline_names_a_shape_that_is_not_scored(self):
        for command in (["score"], ["prove"], ["analyze"], ["trace", "-o", "t.svg"],
                        ["pack", "-o", "p.vasm"], ["score", "--rows"]):
            headline = self.vliw(*command, "tiny.vasm").stdout.splitlines()[0]
            self.assertRegex(headline, "height 1, 1 rounds?, batch 1")
        scored = self.vliw("score", ROOT / "programs/treewalk/values.vasm", "--runs", 1).stdout
        self.assertNotIn("height", scored.splitlines()[0])

    def test_a_figure_is_tied_to_its_shape(self):
        listed = "- {program: tiny.vasm, cycles: 1000}\n"
        self.write("cycles.yaml", listed)
        (entry,) = self.vliw_json("check", "--update", status=1)["entries"]
        self.assertEqual(entry["result"], "wrong")
        self.assertIn("the figure is for height 10", entry["reason"])
        self.assertEqual(self.read("cycles.yaml"), listed)

    def test_update_records_the_shape_with_the_figure(self):
        shape = "height: 1, rounds: 1, batch: 1"
        for before, after in [
            ("- {program: tiny.vasm}", f"- {{program: tiny.vasm, {shape}, cycles: 35}}"),
            ("- {cycles: 35, program: tiny.vasm}",
             f"- {{cycles: 35, program: tiny.vasm, {shape}}}"),
            ("- program: tiny.vasm\r\n  batch: 1  # one\r\n",
             "- program: tiny.vasm\r\n  batch: 1  # one\r\n"
             "  height: 1\r\n  rounds: 1\r\n  cycles: 35\r\n"),
        ]:
            self.write("cycles.yaml", before)
            self.vliw("check", "--update")
            self.assertEqual(self.read("cycles.yaml"), after)
            self.vliw("check")


class Contracts(CliTest):
    def test_a_false_claim_is_wrong(self):
        self.write("k.vasm", ".contract exact\n" + WALK)
        self.assertEqual(self.vliw_json("score", "k.vasm", status=1)["contract"], "exact")
        self.vliw("prove", "k.vasm", status=1)
        self.write("cycles.yaml", "- {program: k.vasm, height: 1, rounds: 1, batch: 1, cycles: 35}")
        self.vliw("check", status=1)
        self.vliw("score", "k.vasm", "--contract", "values")

    def test_convert_records_only_a_true_claim(self):
        self.write("k.vasm", WALK)
        refusal = self.vliw("convert", "k.vasm", "--contract", "exact", "-o", "no.vasm", status=1)
        self.assertIn("does not meet the exact contract", refusal.stderr)
        self.assertFalse((self.folder / "no.vasm").exists())
        self.vliw("convert", "k.vasm", "--contract", "values", "-o", "yes.vasm")
        self.assertIn(".contract values", self.read("yes.vasm"))


class Verdicts(CliTest):
    def test_pack_opens_with_a_wrong_result(self):
        self.write("k.vasm", WALK.replace("0x165667B1", "1"))
        self.assertIn("is wrong", self.vliw("pack", "k.vasm", "-o", "p.vasm").stdout.split("\n")[0])
        self.assertFalse(self.vliw_json("pack", "k.vasm", "-o", "p.vasm")["correct"])
        self.assertNotIn("never slower", self.vliw("pack", "--help").stdout)

    def test_debug_checks_do_not_pass_above_a_fault(self):
        for ending in ("", "flow pause\n"):
            self.write("k.vasm", "flow pause\n" + WALK + ending + "alu // k, k, 99")
            self.assertNotIn("passed", self.vliw("score", "k.vasm", "--debug", status=1).stdout)
            checks = self.vliw_json("score", "k.vasm", "--debug", status=1)["debug"]
            self.assertFalse(checks["passed"])

    def test_no_marks_for_a_file_that_the_take_home_fails(self):
        self.vliw("convert", ROOT / "programs/treewalk/values.vasm", "-o", "k.json")
        self.write("bare.py", "import json\nclass KernelBuilder:\n    def build_kernel(self, *_):\n"
                              "        self.instrs = json.load(open('k.json'))\n")
        self.assertEqual(len(self.vliw_json("score", "k.json", "--runs", 1)["marks_passed"]), 7)
        for name, cause in [("bare.py", "debug_info"), (BUILDERS / "lazy_slots.py", "iterator")]:
            self.assertEqual(self.vliw_json("score", name, "--runs", 1)["marks_passed"], [])
            self.assertRegex(self.vliw("score", name, "--runs", 1).stdout, f"marks +none.*{cause}")

    def test_reports_name_the_builder_and_its_randomness(self):
        other = BUILDERS / "other_class.py"
        self.assertRegex(self.vliw("run", other, *SMALL).stderr, "KernelBuilder.*ShortBuilder")
        chosen = self.vliw_json("score", other, "--builder", "ShortBuilder", "--runs", 1)
        self.assertEqual((chosen["builder"], chosen["cycles"]), ("ShortBuilder", 82961))
        self.write("cycles.yaml", json.dumps([
            {"program": str(other), "builder": "ShortBuilder", "runs": 1, "cycles": 82961}]))
        self.assertEqual(self.vliw_json("check")["entries"][0]["result"], "ok")
        self.assertIn("random", self.vliw("score", BUILDERS / "draws_random.py", *SMALL).stderr)


if __name__ == "__main__":
    unittest.main()
