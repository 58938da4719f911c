"""The simulator and the scorer against the take-home's."""

import os
import sys
from pathlib import Path
from typing import Iterator

from benchmarks.harness import Bench, Job, against, table

RUNS = 100_000
LOOPS = {"repeated": "repeated", "first": "first run", "decoded": "decoding and first run"}


def input_jobs(bench: Bench) -> Iterator[Job]:
    for name, threads in ("all processors", os.cpu_count()), ("one thread", 1):
        yield Job(f"`score --runs {RUNS}`, {name}",
                  ["score", bench.dense(), "--runs", RUNS, "--jobs", threads])


def score_jobs(name: str, kernel: Path) -> Iterator[Job]:
    for command in "score", "score --runs 8":
        yield Job(f"Whole `{command}`, {name} as JSON", [*command.split(), kernel])


def python_job(bench: Bench) -> Job:
    return Job("Whole `score`, starter as Python", ["score", bench.checkout() / "perf_takehome.py"])


def jobs(bench: Bench) -> Iterator[Job]:
    yield from input_jobs(bench)
    yield from score_jobs("starter", bench.starter())
    yield python_job(bench)


def rows(bench: Bench) -> Iterator[list[str]]:
    dense = bench.dense()
    kernels = [
        ("dense kernel", dense, bench.checkout(dense), 0),
        ("starter", bench.starter(), bench.checkout(), 1),  # it fails the speed tests
    ]
    for name, kernel, checkout, _ in kernels:
        theirs = bench.upstream_seconds(checkout, "loop")
        for part, kind in LOOPS.items():
            yield against(f"Run loop, {name}, {kind}", theirs, bench.run_seconds(kernel, part))

    theirs = bench.upstream_seconds(bench.checkout(dense), "input")
    for job in input_jobs(bench):
        yield against(f"Each input of {job.name}", theirs, bench.time_job(job).seconds / RUNS)

    for name, kernel, checkout, status in kernels:
        tests = bench.time(sys.executable, checkout / "tests/submission_tests.py", status=status)
        for job in score_jobs(name, kernel):
            yield against(job.name, tests.seconds, bench.time_job(job).seconds)
    job = python_job(bench)
    yield against(job.name, tests.seconds, bench.time_job(job).seconds)


def measure(bench: Bench) -> None:
    table("Against the take-home's simulator", ["Job", "Upstream", "vliw", "Ratio"], rows(bench))
