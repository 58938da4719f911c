"""Time and memory to load and run a program of a million bundles."""

from benchmarks.harness import Bench, duration, table

BUNDLES = 1_000_000


def measure(bench: Bench) -> None:
    program = bench.folder / "million.json"
    with program.open("w") as file:
        for pc in range(BUNDLES):
            file.write(f'{", " if pc else "["}{{"alu": [["+", {pc % 1500}, 1, 2]], ')
            file.write(f'"load": [["const", 1535, {pc}]]}}')
        file.write("]")
    memory = bench.folder / "memory.json"
    memory.write_text("[0]")
    rows = []
    for path in program, bench.made("million.vasm", "convert", program):
        timing = bench.time(bench.vliw, "run", path, "--memory", memory)
        size = f"{path.stat().st_size / 1e6:.0f} MB"
        rows.append([path.suffix, size, duration(timing.seconds), f"{timing.megabytes:.0f} MB"])
    table("`run` on a million bundles of two slots", ["Format", "File", "Time", "Memory"], rows)
