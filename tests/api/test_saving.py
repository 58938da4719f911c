"""No command loses a file."""

import os
import subprocess
import unittest

from cli import ROOT, VLIW, CliTest
from samples import SUM

SMALL = ["--height", 2, "--rounds", 2, "--batch", 8]
GEN = ["gen", *SMALL, "--effort", 0]
TUNE = ["tune", *SMALL, "--effort", 0, "--candidates", 1]
SOURCE = "input word x[8] = random();\noutput word y[8];\nvoid main() { y[0:8] = x[0:8] + 1; }\n"
BUILDER = """\
import helper

class KernelBuilder:
    def build_kernel(self, *shape):
        self.instrs = [{"load": [("const", 0, helper.read())]}]
"""
HELPER = "import json\n\ndef read():\n    return json.load(open('data.json'))[0]\n"


class SavingTest(CliTest):
    def setUp(self):
        super().setUp()
        self.write("mine.py", BUILDER)
        self.write("helper.py", HELPER)
        self.write("data.json", [1])
        self.write("sum.vasm", SUM)
        self.write("memory.json", [1, 2, 3, 4, 0])
        self.write("add.vk", SOURCE)

    def contents(self):
        return {path.name: path.read_bytes() for path in self.folder.iterdir() if path.is_file()}

    def refuse(self, *command):
        before = self.contents()
        with self.subTest(command):
            message = self.vliw(*command, status=2).stderr
            self.assertEqual(self.contents(), before)
            return message


class Guard(SavingTest):
    def test_no_command_replaces_an_input(self):
        self.write("k.json", [{"flow": [["halt"]]}])
        self.write("machine.json", {"scratch_words": 2000})
        self.write("plan.json", {"stagger": 1})
        for command in [
            ["run", "mine.py", "--save", "mine.py"],
            ["run", "mine.py", "--save", "data.json"],
            ["run", "k.json", "--save", "./k.json"],
            ["run", "sum.vasm", "--memory", "memory.json", "--save", "memory.json"],
            ["pack", "sum.vasm", "--memory", "memory.json", "-o", "sum.vasm"],
            ["pack", "sum.vasm", "--memory", "memory.json", "-o", "memory.json"],
            ["convert", "sum.vasm", "-o", "sum.vasm"],
            ["convert", "mine.py", "-o", "data.json"],
            ["trace", "sum.vasm", "k.json", "-o", "k.json"],
            ["trace", "k.json", "--machine", "machine.json", "-o", "machine.json"],
            ["prove", "k.json", "--save", "k.json"],
            [*GEN, "--machine", "machine.json", "-o", "machine.json"],
            [*GEN, "--plan", "plan.json", "-o", "plan.json"],
            [*TUNE, "--plan", "plan.json", "--state", "plan.json"],
        ]:
            self.assertRegex(self.refuse(*command), "is an input.*--force")

    def test_an_input_is_known_under_any_name(self):
        (self.folder / "soft.json").symlink_to("memory.json")
        os.link(self.folder / "memory.json", self.folder / "hard.json")
        for name in ("soft.json", "hard.json", self.folder / "memory.json"):
            self.refuse("run", "sum.vasm", "--memory", "memory.json", "--save", name)

    def test_code_is_judged_by_the_real_file(self):
        self.write("copy.json", BUILDER)
        self.write("notes.txt", SOURCE)
        for number, target in enumerate(["mine.py", "add.vk", "copy.json", "notes.txt"]):
            for command, extension in [
                ([*GEN, "-o"], "json"), ([*GEN, "-o"], "py"), ([*TUNE, "-o"], "vasm"),
                (["trace", "sum.vasm", "-o"], "html"), (["run", "sum.vasm", "--save"], "out"),
                ([*TUNE, "--state"], "yaml"),
            ]:
                link = self.folder / f"link{number}.{extension}"
                link.symlink_to(target)
                self.assertIn("--force", self.refuse(*command, link.name))

    def test_an_image_replaces_no_file_of_another_format(self):
        self.write("cycles.yaml", "- {program: sum.vasm}\n")
        self.write("other.vasm", SUM)
        for name in ("cycles.yaml", "other.vasm", "add.vk", "helper.py"):
            self.refuse("run", "sum.vasm", "--memory", "memory.json", "--save", name)

    def test_our_own_outputs_are_replaced(self):
        for command in ([*GEN, "-o", "k.py"], [*GEN, "-o", "k.vasm"], [*GEN, "-o", "k.json"],
                        ["convert", "mine.py", "-o", "c.vasm"], ["gen", "add.vk", "-o", "a.vasm"],
                        ["trace", "mine.py", "-o", "t.html"], ["trace", "add.vk", "-o", "t.json"],
                        ["run", "sum.vasm", "--save", "end.json"]):
            for _ in range(2):
                self.vliw(*command, status=int(command[:2] == ["trace", "mine.py"]))

    def test_force_replaces_an_input(self):
        self.vliw("run", "sum.vasm", "--memory", "memory.json", "--save", "memory.json", "--force")
        self.assertEqual(self.read("memory.json"), "[1,2,3,4,10]\n")

    def test_two_outputs_cannot_share_a_file(self):
        (self.folder / "link.json").symlink_to("z.json")
        for state in ("z.json", "./z.json", "link.json"):
            self.assertIn("two outputs", self.refuse(*TUNE, "--state", state, "-o", "z.json"))
        self.refuse(*TUNE, "--state", "z.json", "-o", "z.json", "--force")

    def test_a_dangling_link_is_followed(self):
        (self.folder / "deep").mkdir()
        (self.folder / "deep/middle.json").symlink_to("real.json")
        (self.folder / "link.json").symlink_to("deep/middle.json")
        self.vliw("convert", "sum.vasm", "-o", "link.json")
        self.assertTrue((self.folder / "link.json").is_symlink())
        self.assertIn("cond_jump", self.read("deep/real.json"))

    def test_a_circle_of_links_is_left_alone(self):
        (self.folder / "a.json").symlink_to("b.json")
        (self.folder / "b.json").symlink_to("a.json")
        self.refuse("convert", "sum.vasm", "-o", "a.json")
        self.assertTrue(all((self.folder / name).is_symlink() for name in ("a.json", "b.json")))


class TuneKeeps(SavingTest):
    SLOW = ["--plan", "{hash: stages}"]

    def keeps(self, name, *flags):
        before = self.read(name)
        output = self.vliw(*TUNE, "-o", name, *flags).stdout
        self.assertEqual(self.read(name), before)
        return output

    def test_a_faster_kernel_under_a_weaker_contract(self):
        for name in ("best.vasm", "best.json", "best.py"):
            self.vliw(*GEN, "--contract", "values", "-o", name)
            self.keeps(name, *self.SLOW)

    def test_a_slower_kernel_under_a_stronger_contract(self):
        self.vliw(*GEN, *self.SLOW, "-o", "best.vasm")
        self.assertIn("stronger contract exact", self.keeps("best.vasm", "--contract", "values"))

    def test_a_kernel_for_another_shape_or_machine(self):
        self.write("best.vasm", (ROOT / "programs/treewalk/values.vasm").read_text())
        self.assertIn("height 10", self.keeps("best.vasm"))
        self.write("narrow.yaml", "slots: {alu: 1, valu: 1}")
        self.vliw(*GEN, "--machine", "narrow.yaml", "-o", "narrow.vasm")
        self.assertIn("another machine", self.keeps("narrow.vasm"))

    def test_another_program_altogether(self):
        self.assertIn("another workload", self.keeps("sum.vasm"))
        self.refuse(*TUNE, "-o", self.write("typo.vasm", SUM.replace("alu +", "alu plus")))

    def test_a_beaten_kernel_gives_way(self):
        slow = self.vliw_json(*GEN, *self.SLOW, "--contract", "values", "-o", "best.vasm")
        fast = self.vliw_json(*TUNE, "-o", "best.vasm")
        self.assertLess(fast["cycles"], slow["cycles"])
        self.assertEqual(self.vliw_json("score", "best.vasm")["cycles"], fast["cycles"])

    def test_a_better_kernel_that_arrives_during_the_search(self):
        self.vliw(*GEN, "-o", "better.vasm")
        # The search waits for its state, which it reads after it first looks at its output.
        os.mkfifo(self.folder / "state.yaml")
        self.vliw(*TUNE, *self.SLOW, "--state", "saved.yaml")
        command = [VLIW, *map(str, TUNE), *self.SLOW, "--state", "state.yaml", "-o", "best.vasm"]
        with subprocess.Popen(command, cwd=self.folder, stdout=subprocess.DEVNULL) as search:
            with open(self.folder / "state.yaml", "w") as pipe:
                self.write("best.vasm", self.read("better.vasm"))
                (self.folder / "state.yaml").unlink()
                pipe.write(self.read("saved.yaml"))
        self.assertEqual(search.returncode, 0)
        self.assertEqual(self.read("best.vasm"), self.read("better.vasm"))


if __name__ == "__main__":
    unittest.main()
