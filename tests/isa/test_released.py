"""Files of every kind, as release 0.1.0 wrote them, still open whole.

The files in 0.1.0/ came from that release's own commands. Never write them again with a later one.
"""

import json
import os
import re
import shutil
import unittest

from cli import ROOT, CliTest

SHAPE = ["--height", 2, "--rounds", 2, "--batch", 8]
SEARCH = [*SHAPE, "--contract", "indices", "--effort", 1]
NO_PYTHON = {**os.environ, "VLIW_PYTHON": "absent-python"}


class Released(CliTest):
    def setUp(self):
        super().setUp()
        shutil.copytree(ROOT / "tests/isa/0.1.0", self.folder, dirs_exist_ok=True)

    def converted(self, name, extension):
        self.vliw("convert", name, "-o", f"out{extension}", "--force", env=NO_PYTHON)
        return self.read(f"out{extension}")

    def test_kernels_score_as_they_did(self):
        for name, flags in [("walk.vasm", []), ("walk.py", []), ("walk.json", SHAPE)]:
            with self.subTest(name):
                score = self.vliw_json("score", name, *flags, "--contract", "indices")
                self.assertEqual((score["cycles"], score["correct"]), (25, True))

    def test_programs_lose_nothing(self):
        for name in ["walk.vasm", "sum.vasm", "odd.vasm"]:
            self.assertEqual(self.converted(name, ".vasm"), self.read(name))
        for name in ["odd.json", "odd.vasm", "odd.py"]:
            self.assertEqual(self.converted(name, ".json"), self.read("odd.json"))
        self.assertEqual(self.converted("walk.json", ".json"), self.read("walk.json"))
        for name in ["walk", "sum"]:
            untagged = re.sub(" +@.*", "", self.read(f"{name}.vasm"))
            self.assertEqual(self.converted(f"{name}.py", ".vasm"), untagged)

    def test_its_python_is_still_ours_to_replace(self):
        self.vliw("convert", "sum.vasm", "-o", "odd.py")

    def test_an_image_and_a_machine(self):
        run = self.vliw_json("run", "sum.py", "--memory", "image.json", "--machine", "machine.yaml")
        self.assertEqual((run["cycles"], run["memory"]), (16, [1, 2, 3, 4, 10]))

    def test_a_source(self):
        sizes = ["-D", "height=2", "-D", "rounds=2", "-D", "batch=8"]
        self.assertTrue(self.vliw_json("score", "walk.vk", *sizes)["correct"])

    def test_a_plan_keeps_each_choice(self):
        made = self.vliw_json("gen", *SEARCH, "--plan", "plan.yaml")
        self.assertTrue(made["correct"])
        for key, value in re.findall(r"(?m)^(\w+): (.*)$", self.read("plan.yaml")):
            key = {"flow_relief": "arithmetic_steps"}.get(key, key)
            self.assertEqual(json.dumps(made["plan"][key]).strip('"'), value, key)

    def test_a_regression_list(self):
        table = self.vliw("check", "list.yaml").stdout
        self.assertEqual(len(re.findall(r"(?m)^\w+ +\w+ +25 ", table)), 4)

    def test_a_search_goes_on_from_its_state(self):
        search = self.vliw_json("tune", *SEARCH, "--state", "state.yaml", "--candidates", 5)
        self.assertEqual(search["candidates"], [3, 4])
        self.assertLessEqual(search["cycles"], 25)


if __name__ == "__main__":
    unittest.main()
