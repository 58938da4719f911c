"""The table of docs/pack.md is what pack does. With VLIW_UPDATE=1, this rewrites the table."""

import os
import re
import unittest

from cli import ROOT, CliTest

PAGE = ROOT / "docs/pack.md"
ROW = re.compile(r"(?m)^\| (\d+), (\d+), (\d+) \|.*$")
SHORTEST_FULL_WALK = 256  # walkers; with fewer, the start and the end weigh too much


class Results(CliTest):
    def measure(self, row):
        height, rounds, batch = row.groups()
        shape = ["--height", height, "--rounds", rounds, "--batch", batch]
        packed = self.vliw_json("pack", ROOT / "tests/codegen/passes/kernels.py", *shape, "-o", "out.vasm")
        report = self.vliw_json("analyze", "out.vasm", "--contract", "exact")
        cycles, bound = report["cycles"], max(report["bounds"].values())
        if int(batch) >= SHORTEST_FULL_WALK:
            self.assertLessEqual(cycles, 1.05 * bound, row[0])
        return (f"| {height}, {rounds}, {batch} | {packed['before']:,} | {cycles:,} | {bound:,} "
                f"| {cycles / bound - 1:.1%} | {report['floor']:,} |")

    def test_the_table_is_true_and_full_batches_are_within_five_percent(self):
        page = PAGE.read_text()
        measured, count = ROW.subn(self.measure, page)
        self.assertGreater(count, 0)
        if os.environ.get("VLIW_UPDATE"):
            PAGE.write_text(measured)
        else:
            self.maxDiff = None
            self.assertEqual(measured, page, "set VLIW_UPDATE=1 to record the new figures")


if __name__ == "__main__":
    unittest.main()
