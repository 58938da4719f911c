"""A type's name says which type it is."""

import re
import unittest
from collections import defaultdict

from cli import ROOT
from test_includes import ALLOWED

# The last line of a struct, a short typedef, and a function type.
DEFINITION = re.compile(r"^\} (\w+);|^typedef [^;({\n]*?(\w+);|^typedef .*?(\w+)\([^)]*\);", re.M)


class NameTest(unittest.TestCase):
    def test_no_two_types_share_a_name(self):
        homes = defaultdict(set)
        for path in (path for folder in ALLOWED for path in (ROOT / folder).rglob("*.[ch]")):
            for names in DEFINITION.findall(path.read_text()):
                homes["".join(names)].add(str(path.relative_to(ROOT)))
        self.assertIn("isa/program.h", homes["Bundle"])
        self.assertEqual({name: files for name, files in homes.items() if len(files) > 1}, {})


if __name__ == "__main__":
    unittest.main()
