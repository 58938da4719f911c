"""The stored kernels are what the generator makes."""

import shlex
import unittest

from cli import ROOT, CliTest


class Stored(CliTest):
    def test_each_comes_back_from_its_heading(self):
        for contract in "values", "indices", "exact":
            stored = (ROOT / "programs" / "treewalk" / f"{contract}.vasm").read_text()
            self.vliw(*shlex.split(stored.splitlines()[0])[2:], "-o", f"{contract}.vasm")
            self.assertTrue(self.read(f"{contract}.vasm") == stored, f"{contract}.vasm differs")


if __name__ == "__main__":
    unittest.main()
