"""The tables of docs/pack.md and docs/passes.md are true.

VLIW_UPDATE=1 rewrites them, but only where no figure rises; VLIW_UPDATE=raise allows that too.
"""

import os
import re
import unittest

from cli import ROOT, CliTest
from styles import STYLES

HERE = ROOT / "tests/codegen/passes"
SHORTEST_FULL_WALK = 256  # walkers; with fewer, the start and the end weigh too much
PLAIN_WALK, HAND_MADE_WALK = 910, 930  # cycles that no update may pass


def figures(page):
    return [int(cell.replace(",", "")) for cell in re.findall(r"\| ([\d,]+) (?=\|)", page)]


class Results(CliTest):
    def check_table(self, name, row, measure):
        path = ROOT / "docs" / name
        page = path.read_text()
        measured, count = re.subn(rf"(?m)^\| {row} \|.*$", measure, page)
        self.assertGreater(count, 0)
        has_risen = any(new > old for new, old in zip(figures(measured), figures(page)))
        wanted = "raise" if has_risen else "1"
        if os.environ.get("VLIW_UPDATE") in (wanted, "raise"):
            path.write_text(measured)
        else:
            self.maxDiff = None
            self.assertEqual(measured, page, f"set VLIW_UPDATE={wanted} to record the new figures")

    def measure_shape(self, row):
        height, rounds, batch = row.groups()
        shape = ["--height", height, "--rounds", rounds, "--batch", batch]
        packed = self.vliw_json("pack", HERE / "kernels.py", *shape, "-o", "out.vasm")
        report = self.vliw_json("analyze", "out.vasm", "--contract", "exact", "--no-advice")
        cycles, bound = report["cycles"], max(report["bounds"].values())
        if int(batch) >= SHORTEST_FULL_WALK:
            self.assertLessEqual(cycles, 1.05 * bound, row[0])
        return (f"| {height}, {rounds}, {batch} | {packed['before']:,} | {cycles:,} | {bound:,} "
                f"| {cycles / bound - 1:.1%} | {report['floor']:,} |")

    def test_full_batches_pack_to_within_five_percent_of_their_bound(self):
        self.check_table("pack.md", r"(\d+), (\d+), (\d+)", self.measure_shape)

    def pack_walk(self, path, most, *flags, **options):
        packed = self.vliw_json("pack", path, "--contract", "values", "-o", "out.vasm", *flags,
                                **options)
        self.assertLessEqual(packed["cycles"], most)
        self.assertEqual(packed["proof"], "proved")
        return packed

    def measure_builder(self, row):
        packed = self.pack_walk(ROOT / "tests/builders" / row[1], PLAIN_WALK)
        return f"| `{row[1]}` | {row[2]} | {packed['before']:,} | {packed['cycles']:,} |"

    def test_plain_walks_pack_as_the_table_says(self):
        self.check_table("pack.md", r"`(\w+\.py)` \| ([^|]*)", self.measure_builder)

    def test_every_style_of_hand_made_walk_packs_well(self):
        for style in STYLES:
            with self.subTest(style):
                self.pack_walk(HERE / "styles.py", HAND_MADE_WALK, "--effort", 0,
                               env={**os.environ, "STYLE": style})

    def test_a_kernel_that_fills_alu_and_valu_alike_is_seen_through(self):
        self.vliw("gen", "--plan", "{record_levels: 0, groups_in_flight: 32, stagger: 44}",
                  "--contract", "values", "--effort", 0, "-o", "balanced.vasm")
        self.pack_walk("balanced.vasm", HAND_MADE_WALK, "--effort", 0)

    def measure_descent(self, row):
        cycles = [self.vliw_json("gen", ROOT / "programs/descents" / row[1], *flags)["cycles"]
                  for flags in ([], ["--skip", "records"], ["--skip", "plan"])]
        self.assertLess(cycles[0], 0.85 * min(cycles[1:]), row[0])
        return f"| `{row[1]}` | {row[2]} | " + " | ".join(f"{each:,}" for each in cycles) + " |"

    def test_every_descent_gains_from_records(self):
        self.check_table("passes.md", r"`(\w+\.vk)` \| ([^|]*)", self.measure_descent)


if __name__ == "__main__":
    unittest.main()
