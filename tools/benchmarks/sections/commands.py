"""Every command on a usual input, and on one ten times its size."""

import json
import subprocess
import time
import urllib.request
from pathlib import Path
from typing import Iterator

from benchmarks.harness import ROOT, Bench, Timing, duration, ratio, table

BATCH = 256
UNPACKED = ROOT / "tests/builders/scalar.py"


def wrong_copy(kernel: Path) -> Path:
    """The kernel with its last xor turned into an or."""
    path = kernel.with_name(f"wrong-{kernel.name}")
    head, _, tail = kernel.read_bytes().rpartition(b'"^"')
    path.write_bytes(head + b'"|"' + tail)
    return path


def time_view(bench: Bench, *arguments: object) -> Timing:
    """From the start of the server to the end of its first page."""
    start = time.perf_counter()
    command = [str(word) for word in (bench.vliw, "view", "--no-open", *arguments)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        try:
            assert server.stdout
            address = next(w for w in server.stdout.readline().split() if w.startswith(b"http"))
            direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
            with direct.open(address.decode()) as page:
                page.read()
            return Timing(time.perf_counter() - start, 0, "")
        finally:
            server.terminate()


def timings(bench: Bench, scale: int) -> Iterator[tuple[str, Timing]]:
    batch = BATCH * scale
    shape = ["--batch", batch]
    eight = ["--runs", 8]

    def vliw(*arguments: object, status: int = 0, output: str = "") -> Timing:
        flags = ["-o", output] if output else []
        return bench.time(bench.vliw, *arguments, *flags, status=status, fresh=output)

    yield "`gen`", vliw("gen", *shape, output=f"dense{scale}.vasm")
    assembly = bench.folder / f"dense{scale}.vasm"
    dense = bench.made(f"dense{scale}.json", "convert", assembly)
    unpacked = bench.made(f"unpacked{scale}.json", "convert", UNPACKED, *shape)
    memory = bench.folder / f"memory{scale}.json"
    nodes = 2047
    header = [16, nodes, batch, 10, 7, 7 + nodes, 7 + nodes + batch]
    memory.write_text(json.dumps(header + [1] * nodes + [0] * batch + list(range(batch))))
    listing = bench.folder / f"list{scale}.yaml"
    listing.write_text(f"- {{program: {assembly.name}, batch: {batch}, runs: 8, cycles: 99999}}\n")

    yield "`gen walk.vk`", vliw("gen", ROOT / "programs/treewalk/walk.vk", *shape, output="o.vasm")
    yield "`tune`, briefly", vliw("tune", *shape, "--candidates", 4, "--effort", 5, output="o.vasm")
    yield "`score`, with its proof", vliw("score", dense)
    yield "`score`, unpacked, with its proof", vliw("score", unpacked)
    yield "`score --runs 8`, JSON", vliw("score", dense, *eight)
    yield "`score --runs 8`, assembly", vliw("score", assembly, *eight)
    yield "`score --runs 8`, unpacked JSON", vliw("score", unpacked, *eight)
    yield "`score --runs 8`, unpacked Python", vliw("score", UNPACKED, *shape, *eight)
    yield "`score --runs 8 --debug`, unpacked", vliw("score", unpacked, *eight, "--debug")
    yield "`score`, wrong result", vliw("score", wrong_copy(dense), *shape, status=1)
    yield "`run`", vliw("run", dense, "--memory", memory)
    yield "`check`, with `runs: 8`", vliw("check", listing)
    yield "`analyze`", vliw("analyze", assembly)
    yield "`analyze`, unpacked", vliw("analyze", unpacked, *shape)
    for extension in "json", "html", "svg":
        yield f"`trace` to .{extension}", vliw("trace", assembly, output=f"o.{extension}")
    yield "`view`, to the first page", time_view(bench, assembly)
    yield "`pack`", vliw("pack", assembly, output="o.vasm")
    yield "`pack`, unpacked", vliw("pack", unpacked, *shape, output="o.vasm")
    yield "`convert` to .vasm", vliw("convert", dense, output="o.vasm")
    yield "`convert` to .py", vliw("convert", assembly, output="o.py")


def cell(timing: Timing) -> str:
    return duration(timing.seconds) + (f", {timing.megabytes:.0f} MB" if timing.megabytes else "")


def measure(bench: Bench) -> None:
    rows = (
        [name, cell(usual), cell(large), ratio(large.seconds, usual.seconds)]
        for (name, usual), (_, large) in zip(timings(bench, 1), timings(bench, 10))
    )
    table("Every command", ["Command", f"Batch {BATCH}", f"Batch {10 * BATCH}", "Growth"], rows)
