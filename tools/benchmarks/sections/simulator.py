"""The simulator and the scorer against the take-home's."""

import os
import sys
from typing import Iterator

from benchmarks.harness import Bench, against, table

RUNS = 100_000
LOOPS = {"repeated": "repeated", "first": "first run", "decoded": "decoding and first run"}


def rows(bench: Bench) -> Iterator[list[str]]:
    dense = bench.dense()
    kernels = [
        ("dense kernel", dense, bench.checkout(dense), 0),
        ("starter", bench.starter(), bench.checkout(), 1),  # it fails the speed tests
    ]
    for name, kernel, checkout, _ in kernels:
        theirs = bench.upstream_seconds(checkout, "loop")
        for part, job in LOOPS.items():
            yield against(f"Run loop, {name}, {job}", theirs, bench.run_seconds(kernel, part))

    theirs = bench.upstream_seconds(bench.checkout(dense), "input")
    for name, jobs in ("all processors", os.cpu_count()), ("one thread", 1):
        ours = bench.time(bench.vliw, "score", dense, "--runs", RUNS, "--jobs", jobs).seconds / RUNS
        yield against(f"Each input of `score --runs {RUNS}`, {name}", theirs, ours)

    for name, kernel, checkout, status in kernels:
        tests = bench.time(sys.executable, checkout / "tests/submission_tests.py", status=status)
        for job in "score", "score --runs 8":
            ours = bench.time(bench.vliw, *job.split(), kernel).seconds
            yield against(f"Whole `{job}`, {name} as JSON", tests.seconds, ours)
    ours = bench.time(bench.vliw, "score", bench.checkout() / "perf_takehome.py").seconds
    yield against("Whole `score`, starter as Python", tests.seconds, ours)


def measure(bench: Bench) -> None:
    table("Against the take-home's simulator", ["Job", "Upstream", "vliw", "Ratio"], rows(bench))
