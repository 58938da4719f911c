"""Includes point one way."""

import re
import unittest
from graphlib import TopologicalSorter

from cli import ROOT

# A folder may include itself and those of lower levels.
LEVELS = {
    "support": 0,
    "isa": 1,
    "sim": 2,
    "codegen": 2,
    "programs": 3,
    "traces": 3,
    "api": 4,
    "tools": 4,
}
INCLUDES = {
    path.relative_to(ROOT): re.findall(r'(?m)^\s*#\s*include\s*"(.*)"', path.read_text())
    for folder in LEVELS
    for path in (ROOT / folder).rglob("*.[ch]")
}


class IncludeTest(unittest.TestCase):
    def test_a_folder_includes_only_lower_ones(self):
        self.assertEqual({path.parts[0] for path in INCLUDES}, set(LEVELS))
        for path, headers in INCLUDES.items():
            for header in headers:
                own, other = path.parts[0], header.split("/")[0]
                with self.subTest(f"{path} includes {header}"):
                    self.assertTrue((ROOT / header).is_file() and ".." not in header)
                    self.assertTrue(own == other or LEVELS[other] < LEVELS[own])

    def test_no_subfolder_of_codegen_is_known_to_the_back_end(self):
        for path in (ROOT / "codegen").glob("*.[ch]"):
            for header in INCLUDES[path.relative_to(ROOT)]:
                self.assertNotRegex(header, "^codegen/.*/", path)

    def test_no_header_includes_itself_through_others(self):
        TopologicalSorter({str(path): headers for path, headers in INCLUDES.items()}).prepare()

    def test_the_public_header_stands_alone(self):
        self.assertEqual(INCLUDES[(ROOT / "api/vliw.h").relative_to(ROOT)], [])


if __name__ == "__main__":
    unittest.main()
