"""Writing traces, and how quickly the viewer's page draws."""

import json
import shutil
import sys
from pathlib import Path
from typing import Iterator

from benchmarks.harness import ROOT, TIME_UPSTREAM, Bench, Skip, against, table

SCRATCH_WORDS, VLEN = 1536, 8


def named_dense(bench: Bench) -> Path:
    """The dense kernel with its scratch named, as a builder's is. Each name gets a track."""
    path = bench.folder / "named.vasm"
    names = "".join(f".scratch v{at} {at} {VLEN}\n" for at in range(0, SCRATCH_WORDS, VLEN))
    path.write_text(names + bench.made("unnamed.vasm", "convert", bench.dense()).read_text())
    return path


def perfetto_rows(bench: Bench) -> Iterator[list[str]]:
    dense, named, unchanged = bench.dense(), named_dense(bench), bench.checkout()
    starter = bench.made("starter.vasm", "convert", unchanged / "perf_takehome.py")
    for name, program, checkout, has_names in [
        ("dense kernel", dense, bench.checkout(dense), False),
        ("dense kernel, scratch named", named, bench.checkout(named), True),
        ("starter", starter, unchanged, True),
    ]:
        yield against(f"Traced run, {name}", bench.upstream_seconds(checkout, "trace"),
                      bench.run_seconds(program, "trace"))
        theirs = bench.time(sys.executable, TIME_UPSTREAM, checkout, "trace", 1, fresh="trace.json")
        flags = ["--scratch"] * has_names
        flags += ["--runs", "1"]  # as upstream checks one input
        ours = bench.time(bench.vliw, "trace", program, *flags, "-o", "t.json", fresh="t.json")
        yield against(f"Whole process, {name}", theirs.seconds, ours.seconds)


def page_row(bench: Bench, name: str, kernel: str) -> list[str]:
    program = bench.made("dense.vasm", "gen") if kernel == "dense" else bench.starter()
    page = bench.made(f"{kernel}.html", "trace", program)
    drawn = json.loads(bench.run("node", ROOT / "tests/traces/bench.js", page).output)
    return [name, f"{drawn['bytes'] / 1e6:.2f} MB", f"{drawn['paint_ms']} ms",
            f"{drawn['frame_ms']} ms"]


def measure(bench: Bench) -> None:
    kernels = [("Dense kernel", "dense"), ("Starter", "starter")]
    table("Writing a Perfetto trace", ["Job", "Upstream", "vliw", "Ratio"], perfetto_rows(bench))
    if not shutil.which("node") or not (ROOT / "tests/traces/node_modules").exists():
        raise Skip("the viewer's timings need node and `npm ci`, which tools/test sets up")
    table("The viewer's page", ["Program", "Size", "First paint", "Slowest frame"],
          (page_row(bench, *kernel) for kernel in kernels))
