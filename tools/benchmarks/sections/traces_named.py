"""A Perfetto trace with scratch tracks, which upstream writes for whatever scratch has names."""

from benchmarks.harness import Bench, duration, ratio, table

VLEN = 8
SCRATCH_WORDS = 1536


def measure(bench: Bench) -> None:
    names = [f".scratch v{at} {at} {VLEN}\n" for at in range(0, SCRATCH_WORDS, VLEN)]
    program = bench.folder / "named.vasm"
    program.write_text("".join(names) + bench.made("dense.vasm", "gen").read_text())
    theirs = bench.upstream_seconds(bench.checkout(program), "trace")
    output = "named.json"
    ours = bench.time(bench.vliw, "trace", program, "--scratch", "-o", output, fresh=output).seconds
    table("Writing a Perfetto trace with scratch tracks",
          ["Program", "Upstream, traced", "Whole `trace --scratch`", "Ratio"],
          [["Dense kernel, all scratch named", duration(theirs), duration(ours),
            ratio(theirs, ours)]])
