#!/usr/bin/env python3
"""Measure the retrieval kernels, and rewrite their tables, pictures and regression entries.

Usage: programs/retrieval/measure.py [PATH OF VLIW]
"""

import itertools
import json
import math
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
IMAGES = ROOT / "docs" / "images"
BLOCK_BYTES, SLOT_BYTES = 64, 4

Row = list[object]


class Meter:
    """Runs vliw, and keeps a regression entry for each cycle count that it is asked for."""

    def __init__(self, vliw: str, folder: Path) -> None:
        self.vliw = vliw
        self.folder = folder
        self.entries: list[str] = []

    def call(self, command: str, kernel: str, defines: dict[str, int], *flags: object) -> str:
        line = [self.vliw, command, HERE / f"{kernel}.vk", "--contract", "exact", *flags]
        line += [f"-D{name}={value}" for name, value in defines.items()]
        return subprocess.check_output(list(map(str, line)), encoding="utf-8")

    def machine_flags(self, machine: str) -> list[object]:
        path = self.folder / "machine.yaml"
        path.write_text(machine)
        return ["--machine", path] if machine else []

    def analyze(self, name: str, machine: str = "", **defines: int) -> Any:
        """The name starts with the kernel's."""
        kernel = name.split("-")[0]
        flags = self.machine_flags(machine) + ["--placements"] * bool(machine)
        report = json.loads(self.call("analyze", kernel, defines, "--seed", 1, "--json", *flags))
        keys = [f"name: {name}", f"program: retrieval/{kernel}.vk"]
        if defines:
            keys.append("define: " + json.dumps(defines).replace('"', ""))
        if machine:
            keys.append(f"machine: {machine}")
        keys += ["contract: exact", "seed: 1", "runs: 1", f"cycles: {report['cycles']}"]
        self.entries.append("- {" + ", ".join(keys) + "}")
        return report

    def words(self, kernel: str, **defines: int) -> dict[str, int]:
        """The first word of each array, after a run."""
        listing = self.folder / "kernel.vasm"
        self.call("convert", kernel, defines, "-o", listing)
        memory = json.loads(self.call("run", kernel, defines, "--seed", 1, "--json"))["memory"]
        layout = re.findall(r"^# memory (\d+)\.\.\d+: (\w+)$", listing.read_text(), re.M)
        return {array: memory[int(start)] for start, array in layout}


def table(heads: str, rows: list[Row]) -> str:
    def line(cells: Row) -> str:
        return "| " + " | ".join(f"{c:,}" if isinstance(c, int) else str(c) for c in cells) + " |"

    return "\n".join([f"| {heads} |", "|" + "---|" * len(rows[0]), *map(line, rows)])


def engine_bound(report: Any) -> str:
    bounds: dict[str, int] = report["bounds"]
    name = max((name for name in bounds if name != "critical path"), key=bounds.__getitem__)
    return f"{bounds[name]:,} ({name})"


def score(meter: Meter) -> str:
    rows: list[Row] = []
    first = 0
    for name, what, step, in_memory in [
        ("two-pass", "1. Gather to memory, then reduce", 1, 0),
        ("fused", "2. Fused: rows stay in scratch", 2, 0),
        ("wide-memory", "3. `vload`, lanes summed through memory", 3, 1),
        ("wide", "3. `vload`, lanes summed by shifts", 3, 0),
        ("packed-memory", "4. Two to a word, through memory", 4, 1),
        ("packed", "4. Two to a word, by shifts", 4, 0),
    ]:
        report = meter.analyze(f"score-{name}", step=step, sum_in_memory=in_memory)
        cycles, engines = report["cycles"], report["engines"]
        first = first or cycles
        loads = engines["load"]["slots"] - engines["load"]["operations"].get("const", 0)
        rows.append([f"`score-{name}`", what, cycles, engine_bound(report), loads,
                     engines["store"]["slots"], f"{first / cycles:.1f}x"])
    return table("Entry | Step | Cycles | Engine bound | Loads | Stores | Speed-up", rows)


def false_positives(meter: Meter) -> str:
    absent, keys, bits = 4000, 512, 4096
    rows: list[Row] = []
    for k in (1, 2, 3, 4, 6, 8):
        words = meter.words("filter", candidates=absent, eligible_percent=0, hashes=k)
        survivors, formula = words["survivor_count"], (1 - math.exp(-k * keys / bits)) ** k
        rows.append([k, survivors, f"{survivors / absent:.2%}", f"{formula:.2%}", words["count"]])
    return table("k | Survivors | Rate | `(1 - e^(-kn/m))^k` | Pass the exact check", rows)


def stage_cycles(report: Any, *names: str) -> list[int]:
    """The stages' shares, with what belongs to none counted to the first."""
    cycles = {stage["name"]: round(stage["cycles"]) for stage in report["stages"]}
    later = [cycles[name] for name in names[1:]]
    return [report["cycles"] - sum(later), *later]


def filter_cycles(meter: Meter) -> str:
    rows: list[Row] = []
    for k in (1, 2, 3):
        report = meter.analyze(f"filter-{k}", hashes=k)
        survivors = meter.words("filter", hashes=k)["survivor_count"]
        stages = stage_cycles(report, "bloom", "exact")
        rows.append([f"`filter-{k}`", k, report["cycles"], *stages, survivors])
    return table("Entry | k | Cycles | Bloom | Exact | Survivors", rows)


def topk(meter: Meter) -> str:
    rows: list[Row] = []
    for order, kind in enumerate(["random", "ascending", "constant"]):
        for count, m in [(1024, 2), (4096, 2), (4096, 3)]:
            name = f"topk-{kind}-{count}-{m}"
            defines = {"candidates": count, "m": m, "order": order}
            cycles = meter.analyze(name, "", **defines)["cycles"]
            partitions = meter.words("topk", **defines)["partitions"]
            rows.append([f"`{name}`", count, m, cycles, f"{cycles / count:.1f}", partitions])
    return table("Entry | N | m | Cycles | For each score | Partitions", rows)


def one_kernel(meter: Meter, name: str) -> str:
    report = meter.analyze(name)
    row: Row = [f"`{name}`", report["cycles"], engine_bound(report)]
    return table("Entry | Cycles | Engine bound", [row])


def funnel(meter: Meter) -> str:
    stages = ["shard", "bloom", "exact", "score", "topk", "merge"]
    report = meter.analyze("funnel")
    meter.call("trace", "funnel", {}, "--seed", 1, "-o", IMAGES / "funnel.svg")
    row: Row = ["`funnel`", report["cycles"], *stage_cycles(report, *stages)]
    return table(" | ".join(["Entry", "Cycles", *stages]), [row])


def fetch_machine(offset: int) -> str:
    return f"{{fetch: {{block_bytes: {BLOCK_BYTES}, slot_bytes: {SLOT_BYTES}, offset: {offset}}}}}"


def find_loop(meter: Meter) -> tuple[int, list[int]]:
    """The byte at which simhash's loop starts, and the bytes of each of its bundles."""
    path = meter.folder / "kernel.json"
    meter.call("convert", "simhash", {}, "-o", path, *meter.machine_flags(fetch_machine(0)))
    bundles = json.loads(path.read_text())
    sizes = [SLOT_BYTES * sum(map(len, bundle.values())) for bundle in bundles]
    for pc, bundle in enumerate(bundles):
        for slot in bundle.get("flow", []):
            if slot[0] == "cond_jump" and slot[2] <= pc:
                head, end = slot[2], pc + 1
                return sum(sizes[:head]), sizes[head:end]
    raise SystemExit("simhash.vk has no loop")


def draw_loop(start: int, sizes: list[int], offsets: list[int]) -> str:
    """The loop's bundles over the blocks that hold them, at each offset."""
    scale, left, pitch = 1.6, 90, 64
    base = (start + min(offsets)) // BLOCK_BYTES * BLOCK_BYTES
    blocks = (start + max(offsets) + sum(sizes) - 1 - base) // BLOCK_BYTES + 1
    width, height = left + blocks * BLOCK_BYTES * scale + 190, pitch * len(offsets) + 36
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width:.0f}" height="{height}"'
        ' font-family="sans-serif" font-size="13" fill="#1f2328">',
        '<rect width="100%" height="100%" fill="#fff"/>',
        f'<text x="{left}" y="20">The loop\'s {len(sizes)} bundles (blue), and the'
        f" {BLOCK_BYTES}-byte blocks that they touch (orange)</text>",
    ]

    def box(byte: int, size: int, y: int, tall: int, colour: str) -> None:
        parts.append(f'<rect x="{left + byte * scale:.1f}" y="{y}" width="{size * scale - 2:.1f}"'
                     f' height="{tall}" fill="{colour}"/>')

    for row, offset in enumerate(offsets):
        y, first = 36 + row * pitch, start + offset - base
        touched = range(first // BLOCK_BYTES, (first + sum(sizes) - 1) // BLOCK_BYTES + 1)
        for block in range(blocks):
            colour = "#fbd9b0" if block in touched else "#eceff3"
            box(block * BLOCK_BYTES, BLOCK_BYTES, y, 48, colour)
        for end, size in zip(itertools.accumulate(sizes), sizes):
            box(first + end - size, size, y + 12, 24, "#3b6ea5")
        parts.append(f'<text x="12" y="{y + 29}">offset {offset}</text>')
        parts.append(f'<text x="{width - 180:.0f}" y="{y + 29}">{len(touched)} blocks:'
                     f" {max(len(touched), len(sizes))} cycles a pass</text>")
    return "\n".join(parts) + "\n</svg>\n"


def placements(meter: Meter) -> str:
    moved: list[int] = meter.analyze("simhash-0", fetch_machine(0))["placements"]
    rows: list[Row] = []
    examples: dict[int, int] = {}
    for cycles, group in itertools.groupby(range(BLOCK_BYTES), key=lambda offset: moved[offset]):
        offsets = list(group)
        offset = offsets[len(offsets) // 2] if offsets[0] else 0
        examples.setdefault(cycles, offset)
        name = f"simhash-{offset}"
        placed = meter.analyze(name, fetch_machine(offset))["cycles"] if offset else cycles
        rows.append([f"`{name}`", placed, f"{offsets[0]} to {offsets[-1]}", cycles])
    (IMAGES / "fetch.svg").write_text(draw_loop(*find_loop(meter), list(examples.values())))
    return table("Entry | Compiled for its offset | Offsets | Compiled for 0, then moved", rows)


def replace(path: Path, opening: str, closing: str, body: str) -> None:
    before, rest = path.read_text().split(opening + "\n")
    path.write_text(f"{before}{opening}\n{body}\n{rest[rest.index(closing):]}")


def main() -> None:
    vliw = sys.argv[1] if len(sys.argv) > 1 else str(ROOT / "build" / "tools" / "vliw")
    with tempfile.TemporaryDirectory() as folder:
        meter = Meter(vliw, Path(folder))
        tables = [
            ("retrieval", "score", score(meter)),
            ("retrieval", "false positives", false_positives(meter)),
            ("retrieval", "filter", filter_cycles(meter)),
            ("retrieval", "topk", topk(meter)),
            ("retrieval", "shard", one_kernel(meter, "shard")),
            ("retrieval", "merge", one_kernel(meter, "merge")),
            ("retrieval", "funnel", funnel(meter)),
            ("fetch", "placements", placements(meter)),
        ]
    for page, name, body in tables:
        replace(ROOT / "docs" / f"{page}.md", f"<!-- {name} -->", "<!-- end -->", f"\n{body}\n")
    replace(ROOT / "programs" / "cycles.yaml", "# From retrieval/measure.py:", "# End.",
            "\n".join(meter.entries))


if __name__ == "__main__":
    main()
