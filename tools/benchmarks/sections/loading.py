"""Time and memory to load and run a program of a million bundles."""

from pathlib import Path
from typing import Iterator

from benchmarks.harness import Bench, Job, duration, table

BUNDLES = 1_000_000


def programs(bench: Bench) -> list[Path]:
    program = bench.folder / "million.json"
    with program.open("w") as file:
        for pc in range(BUNDLES):
            file.write(f'{", " if pc else "["}{{"alu": [["+", {pc % 1500}, 1, 2]], ')
            file.write(f'"load": [["const", 1535, {pc}]]}}')
        file.write("]")
    return [program, bench.made("million.vasm", "convert", program)]


def run_job(bench: Bench, program: Path) -> Job:
    memory = bench.folder / "memory.json"
    memory.write_text("[0]")
    return Job(f"`run`, a million bundles of {program.suffix}",
               ["run", program, "--memory", memory])


def jobs(bench: Bench) -> Iterator[Job]:
    return (run_job(bench, program) for program in programs(bench))


def measure(bench: Bench) -> None:
    rows = []
    for path in programs(bench):
        timing = bench.time_job(run_job(bench, path))
        size = f"{path.stat().st_size / 1e6:.0f} MB"
        rows.append([path.suffix, size, duration(timing.seconds), f"{timing.megabytes:.0f} MB"])
    table("`run` on a million bundles of two slots", ["Format", "File", "Time", "Memory"], rows)
