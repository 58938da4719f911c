"""Proofs: how their cost grows, and how it compares with the take-home's sampling."""

import sys
from typing import Iterator

from benchmarks.harness import ROOT, Bench, Timing, against, duration, ratio, table

BATCH = 256
KERNELS = {
    "`gen`'s kernel": ["gen", "--effort", 0],
    "Unpacked scalar kernel": ["convert", ROOT / "tests/builders/scalar.py"],
    "Looped scalar kernel": ["convert", ROOT / "tests/builders/looped.py"],
}


def time_proof(bench: Bench, number: int, making: list[object], batch: int) -> Timing:
    kernel = bench.made(f"proved{number}-{batch}.vasm", *making, "--batch", batch)
    return bench.time(bench.vliw, "prove", kernel, "--batch", batch, "--wide")


def growth(bench: Bench) -> Iterator[list[str]]:
    for number, (name, making) in enumerate(KERNELS.items()):
        usual, large = (time_proof(bench, number, making, BATCH * scale) for scale in (1, 10))
        cells = [f"{duration(t.seconds)}, {t.megabytes:.0f} MB" for t in (usual, large)]
        yield [name, *cells, ratio(large.seconds, usual.seconds)]


def against_sampling(bench: Bench) -> Iterator[list[str]]:
    dense = bench.dense()
    tests = bench.time(sys.executable, bench.checkout(dense) / "tests/submission_tests.py")
    ours = bench.time(bench.vliw, "prove", dense, "--wide")
    yield against("Its tests, and the whole of `prove --wide`", tests.seconds, ours.seconds)


def measure(bench: Bench) -> None:
    batches = [f"Batch {BATCH}", f"Batch {10 * BATCH}"]
    table("The whole of `prove --wide`", ["Program", *batches, "Growth"], growth(bench))
    table("Proving against sampling", ["Job", "Upstream", "vliw", "Ratio"], against_sampling(bench))
