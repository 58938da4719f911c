"""The simulator and the scorer against the take-home's."""

import os
import sys
from typing import Iterator

from benchmarks.harness import Bench, duration, ratio, table

RUNS = 100_000


def rows(bench: Bench) -> Iterator[list[str]]:
    def row(job: str, theirs: float, ours: float) -> list[str]:
        return [job, duration(theirs), duration(ours), ratio(theirs, ours)]

    dense = bench.dense()
    kernels = [
        ("dense kernel", dense, bench.checkout(dense), 0),
        ("starter", bench.starter(), bench.checkout(), 1),  # it fails the speed tests
    ]
    for name, kernel, checkout, _ in kernels:
        ours = float(bench.run(bench.build / "tools/benchmarks/time_loop", kernel).output)
        yield row(f"Run loop, {name}", bench.upstream_seconds(checkout, "loop"), ours)

    theirs = bench.upstream_seconds(bench.checkout(dense), "input")
    for name, jobs in ("all processors", os.cpu_count()), ("one thread", 1):
        ours = bench.time(bench.vliw, "score", dense, "--runs", RUNS, "--jobs", jobs).seconds / RUNS
        yield row(f"Each input of `score --runs {RUNS}`, {name}", theirs, ours)

    for name, kernel, checkout, status in kernels:
        tests = bench.time(sys.executable, checkout / "tests/submission_tests.py", status=status)
        ours = bench.time(bench.vliw, "score", kernel).seconds
        yield row(f"Whole `score`, {name} as JSON", tests.seconds, ours)
    ours = bench.time(bench.vliw, "score", bench.checkout() / "perf_takehome.py").seconds
    yield row("Whole `score`, starter as Python", tests.seconds, ours)


def measure(bench: Bench) -> None:
    table("Against the take-home's simulator", ["Job", "Upstream", "vliw", "Ratio"], rows(bench))
