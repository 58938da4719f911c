"""Every command on a usual input, and on one ten times its size."""

import json
import shutil
from dataclasses import replace
from pathlib import Path
from typing import Iterator

from benchmarks.harness import ROOT, Bench, Job, Timing, duration, ratio, table

BATCHES = 256, 2560
UNPACKED = ROOT / "tests/builders/scalar.py"


def wrong_copy(bench: Bench, kernel: Path) -> Path:
    """The kernel with its last xor turned into an or."""
    path = bench.folder / f"wrong-{kernel.name}"
    head, _, tail = kernel.read_bytes().rpartition(b'"^"')
    path.write_bytes(head + b'"|"' + tail)
    return path


def jobs_at(bench: Bench, batch: int) -> Iterator[Job]:
    shape = ["--batch", batch]
    eight = ["--runs", 8]
    assembly = bench.made(f"dense{batch}.vasm", "gen", *shape)
    dense = bench.made(f"dense{batch}.json", "convert", assembly)
    unpacked = bench.made(f"unpacked{batch}.json", "convert", UNPACKED, *shape)
    shutil.copy(UNPACKED.with_name("problem.py"), bench.folder)  # for its wrong copy
    memory = bench.folder / f"memory{batch}.json"
    nodes = 2047
    header = [16, nodes, batch, 10, 7, 7 + nodes, 7 + nodes + batch]
    memory.write_text(json.dumps(header + [1] * nodes + [0] * batch + list(range(batch))))
    listing = bench.folder / f"list{batch}.yaml"
    listing.write_text(f"- {{program: {assembly.name}, batch: {batch}, runs: 8, cycles: 99999}}\n")

    yield Job("`gen`", ["gen", *shape], "o.vasm")
    yield Job("`gen walk.vk`", ["gen", ROOT / "programs/treewalk/walk.vk", *shape], "o.vasm")
    yield Job("`tune`, briefly", ["tune", *shape, "--candidates", 4, "--effort", 5], "o.vasm")
    yield Job("`score`", ["score", dense, *shape])
    yield Job("`score`, unpacked", ["score", unpacked, *shape])
    yield Job("`score --runs 8`, JSON", ["score", dense, *shape, *eight])
    yield Job("`score --runs 8`, assembly", ["score", assembly, *eight])
    yield Job("`score --runs 8`, unpacked JSON", ["score", unpacked, *shape, *eight])
    yield Job("`score --runs 8`, unpacked Python", ["score", UNPACKED, *shape, *eight])
    yield Job("`score --runs 8 --debug`, unpacked", ["score", unpacked, *shape, *eight, "--debug"])
    yield Job("`score`, wrong result", ["score", wrong_copy(bench, dense), *shape], status=1)
    yield Job("`score`, wrong Python", ["score", wrong_copy(bench, UNPACKED), *shape], status=1)
    yield Job("`run`", ["run", dense, "--memory", memory])
    yield Job("`check`, with `runs: 8`", ["check", listing])
    yield Job("`analyze`", ["analyze", assembly])
    yield Job("`analyze`, unpacked", ["analyze", unpacked, *shape])
    for extension in "json", "html", "svg":
        yield Job(f"`trace` to .{extension}", ["trace", assembly], f"o.{extension}")
    yield Job("`view`, to the first page", ["view", assembly])
    yield Job("`pack`", ["pack", assembly], "o.vasm")
    yield Job("`pack`, unpacked", ["pack", unpacked, *shape], "o.vasm")
    yield Job("`convert` to .vasm", ["convert", dense], "o.vasm")
    yield Job("`convert` to .py", ["convert", assembly], "o.py")


def jobs(bench: Bench) -> Iterator[Job]:
    for batch in BATCHES:
        for job in jobs_at(bench, batch):
            yield replace(job, name=f"{job.name}, batch {batch}")


def cell(timing: Timing) -> str:
    return duration(timing.seconds) + (f", {timing.megabytes:.0f} MB" if timing.megabytes else "")


def rows(bench: Bench) -> Iterator[list[str]]:
    for sizes in zip(*(jobs_at(bench, batch) for batch in BATCHES)):
        usual, large = map(bench.time_job, sizes)
        yield [sizes[0].name, cell(usual), cell(large), ratio(large.seconds, usual.seconds)]


def measure(bench: Bench) -> None:
    headings = ["Command", *(f"Batch {batch}" for batch in BATCHES), "Growth"]
    table("Every command", headings, rows(bench))
