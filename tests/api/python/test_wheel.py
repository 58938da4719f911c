"""pip builds a wheel from a copy of the checkout. Installed alone, it runs the manual's Python.

It needs pip, venv and meson-python in the Python that runs it, and no network.
"""

import os
import re
import shutil
import subprocess
import sys
import unittest
import zipfile

from cli import ROOT, CliTest

ENVIRONMENT = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
ENVIRONMENT["PATH"] = ENVIRONMENT["PATH"].partition(os.pathsep)[2]  # without the build's command
NOT_COPIED = shutil.ignore_patterns(".git", "build", "build-*", "node_modules", "tests")


class Wheel(CliTest):
    def call(self, *command):
        result = subprocess.run(command, cwd=self.folder, env=ENVIRONMENT, text=True,
                                stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
        self.assertEqual(result.returncode, 0, result.stdout)
        return result.stdout

    def build(self):
        shutil.copytree(ROOT, self.folder / "checkout", symlinks=True, ignore=NOT_COPIED)
        self.call(sys.executable, "-m", "pip", "wheel", "--no-index", "--no-build-isolation",
                  "--no-deps", "--config-settings=setup-args=-Doptimization=0", "./checkout")
        shutil.rmtree(self.folder / "checkout")
        (wheel,) = self.folder.glob("*.whl")
        return wheel

    def test_it_serves_with_the_checkout_gone(self):
        wheel = self.build()
        with zipfile.ZipFile(wheel) as archive:
            self.assertLessEqual({"vliw/_core.abi3.so", "vliw/_core.pyi", "vliw/py.typed"},
                                 set(archive.namelist()))
        self.call(sys.executable, "-m", "venv", "venv")
        self.call("venv/bin/pip", "install", "--no-index", wheel)
        version = self.call("venv/bin/python", "-c", "import vliw; print(vliw.__version__)")
        self.assertEqual(self.call("venv/bin/vliw", "--version"), f"vliw {version}")

        shutil.copytree(ROOT / "tests/builders", self.folder, dirs_exist_ok=True)
        (self.folder / "vector.py").rename(self.folder / "perf_takehome.py")
        for page in "README.md", "docs/python.md":
            examples = re.findall(r"(?ms)^```python\n(.*?)^```", (ROOT / page).read_text())
            self.assertTrue(examples, page)
            for example in examples:
                with self.subTest(example):
                    printed = self.call("venv/bin/python", self.write("example.py", example))
                    for shown in re.findall(r"(?m)^ *print\(.*\)  # (.*)", example):
                        self.assertRegex(printed, ".*".join(map(re.escape, shown.split("..."))))


if __name__ == "__main__":
    unittest.main()
