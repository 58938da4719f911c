"""Includes point one way."""

import re
import unittest
from graphlib import TopologicalSorter

from cli import ROOT

# What each folder may include besides itself.
BASE = {"support", "isa"}
LIBRARY = BASE | {"language", "sim", "judge", "codegen", "traces"}
ALLOWED = {
    "support": set(),
    "isa": {"support"},
    "language": BASE,
    "sim": BASE,
    "judge": BASE | {"language", "sim"},
    "codegen": BASE | {"language"},
    "traces": BASE | {"sim"},
    "api": LIBRARY,
    "tools": LIBRARY | {"api"},
}
INCLUDES = {
    path.relative_to(ROOT): re.findall(r'(?m)^\s*#\s*include\s*"(.*)"', path.read_text())
    for folder in ALLOWED
    for path in (ROOT / folder).rglob("*.[ch]")
}


class IncludeTest(unittest.TestCase):
    def test_a_folder_includes_only_lower_ones(self):
        self.assertEqual({path.parts[0] for path in INCLUDES}, set(ALLOWED))
        for path, headers in INCLUDES.items():
            for header in headers:
                own, other = path.parts[0], header.split("/")[0]
                with self.subTest(f"{path} includes {header}"):
                    self.assertTrue((ROOT / header).is_file() and ".." not in header)
                    self.assertTrue(own == other or other in ALLOWED[own])

    def test_no_front_end_or_pass_is_known_to_the_back_end(self):
        for path in (ROOT / "codegen/backend").glob("*.[ch]"):
            for header in INCLUDES[path.relative_to(ROOT)]:
                self.assertNotRegex(header, "^(codegen/(front|passes)|language)/", path)

    def test_the_command_line_goes_through_the_jobs(self):
        for path in (ROOT / "tools/cli").glob("*.[ch]"):
            for header in INCLUDES[path.relative_to(ROOT)]:
                self.assertRegex(header, "^(api|support|tools/cli)/", path)

    def test_no_header_includes_itself_through_others(self):
        TopologicalSorter({str(path): headers for path, headers in INCLUDES.items()}).prepare()

    def test_the_public_header_stands_alone(self):
        self.assertEqual(INCLUDES[(ROOT / "api/vliw.h").relative_to(ROOT)], [])


if __name__ == "__main__":
    unittest.main()
