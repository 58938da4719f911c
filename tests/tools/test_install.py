"""What `meson install` gives, used from an empty folder.

It installs the build in VLIW_BUILD, or tests the installation under the prefix VLIW_PREFIX.
"""

import hashlib
import os
import re
import subprocess
import tempfile
import unittest
from pathlib import Path
from unittest import mock

from cli import ROOT, CliTest, view_page

# If the header's digest has changed since a release, raise the version in meson.build too.
INTERFACE = ("libvliw.so.0.2", "1723166e548a")


class InstallTest(CliTest):
    @classmethod
    def setUpClass(cls):
        cls.root = os.environ.get("VLIW_PREFIX")
        if not cls.root:
            folder = tempfile.TemporaryDirectory()
            cls.addClassCleanup(folder.cleanup)
            cls.root = folder.name
            install = ["meson", "install", "--no-rebuild", "--quiet", "--destdir", cls.root]
            subprocess.run([*install, "-C", os.environ["VLIW_BUILD"]], check=True)
        environment = mock.patch.dict(
            os.environ,
            PATH=f"{cls.installed('bin/vliw').parent}:{os.environ['PATH']}",
            LD_LIBRARY_PATH=str(cls.installed("libvliw.so").parent),
            PKG_CONFIG_PATH=str(cls.installed("vliw.pc").parent),
            PKG_CONFIG_SYSROOT_DIR="" if "VLIW_PREFIX" in os.environ else cls.root,
        )
        environment.start()
        cls.addClassCleanup(environment.stop)

    @classmethod
    def installed(cls, name):
        (path,) = Path(cls.root).rglob(name)
        return path

    def test_the_commands_work(self):
        self.shell("vliw gen --height 3 --batch 16 -o k.vasm")
        self.assertIn("correct", self.shell("vliw score k.vasm"))
        self.write("cycles.yaml", "- {program: k.vasm}\n")
        self.assertIn(" ok", self.shell("vliw check --update && vliw check"))
        self.shell("vliw trace k.vasm -o k.html")
        self.assertIn("<canvas", self.read("k.html"))
        self.assertIn("<canvas", view_page("vliw view k.vasm", self.folder))

    def test_the_example_kernels_work(self):
        self.assertIn("correct", self.shell(f"vliw score {self.installed('funnel.vk')}"))
        listed = self.installed("cycles.yaml")
        self.assertIn(" ok", self.shell(f"vliw check {listed} --only 'best-*'"))

    def test_the_c_example_works_and_so_does_the_first_releases(self):
        for example in (self.installed("tour.c"), ROOT / "tests/api/0.1.0/tour.c"):
            self.shell(f"cc -Wall -Werror {example} $(pkg-config --cflags --libs vliw) -o tour")
            tour = self.shell("./tour k.vasm")
            score = self.vliw_json("score", "k.vasm")
            last = self.vliw_json("run", "k.vasm", "--seed", 123)["memory"][-1]
            self.assertRegex(tour, rf"^correct in {score['cycles']} cycles\n.* to {last}\n$")

    def test_the_soname_changes_with_the_interface(self):
        declarations = re.sub(r"//.*|\s", "", self.installed("vliw.h").read_text())
        digest = hashlib.sha256(declarations.encode()).hexdigest()[:12]
        headers = self.shell(f"objdump -p {self.installed('libvliw.so')}")
        soname = re.search(r"SONAME +(\S+)", headers)
        self.assertEqual((soname[1], digest), INTERFACE)

    def test_the_library_exports_its_header_and_no_more(self):
        declared = re.findall(r"(vliw_\w+)\(", self.installed("vliw.h").read_text())
        exported = self.shell(f"nm -D --defined-only -j {self.installed('libvliw.so')}").split()
        self.assertCountEqual(exported, declared)

    def complete(self, line):
        *_, previous, word = words = line.split(" ")
        return self.shell(
            f". {self.installed('vliw.bash')}; COMP_WORDS=({line}); COMP_CWORD={len(words) - 1}; "
            f"_vliw vliw '{word}' '{previous}'; echo ${{COMPREPLY[*]}}"
        ).split()

    def test_completion(self):
        self.assertEqual(self.complete("vliw sc"), ["score"])
        self.assertEqual(self.complete("vliw help tr"), ["trace"])
        self.assertEqual(self.complete("vliw score k.json --contract e"), ["exact"])
        self.assertEqual(self.complete("vliw score k"), [])

    def test_the_man_page_and_completion_know_every_flag(self):
        sections = self.installed("vliw.1").read_text().replace("\\-", "-").split(".SS vliw ")[1:]
        self.assertEqual([section.split()[0] for section in sections], self.commands())
        for command, section in zip(self.commands(), sections):
            flags = self.flags(command)
            self.assertEqual(re.findall(r"(?m)^\.B (?:-\w, )?(--[\w-]+)", section), flags)
            self.assertEqual(self.complete(f"vliw {command} --"), flags)


if __name__ == "__main__":
    unittest.main()
