"""Writing traces, and how quickly the viewer's page draws."""

import json
import shutil
import sys
from pathlib import Path
from typing import Iterator

from benchmarks.harness import ROOT, TIME_UPSTREAM, Bench, Job, Skip, against, table

SCRATCH_WORDS, VLEN = 1536, 8


def named_dense(bench: Bench) -> Path:
    """The dense kernel with its scratch named, as a builder's is. Each name gets a track."""
    path = bench.folder / "named.vasm"
    names = "".join(f".scratch v{at} {at} {VLEN}\n" for at in range(0, SCRATCH_WORDS, VLEN))
    path.write_text(names + bench.made("unnamed.vasm", "convert", bench.dense()).read_text())
    return path


def traced(bench: Bench) -> Iterator[tuple[str, Path, Job]]:
    """Each kernel's name, its file and the job of tracing it."""
    starter = bench.made("starter.vasm", "convert", bench.checkout() / "perf_takehome.py")
    for name, program, has_names in [
        ("dense kernel", bench.dense(), False),
        ("dense kernel, scratch named", named_dense(bench), True),
        ("starter", starter, True),
    ]:
        flags = ["--scratch"] * has_names
        yield name, program, Job(f"`trace` to .json, {name}", ["trace", program, *flags], "t.json")


def jobs(bench: Bench) -> Iterator[Job]:
    return (job for _, _, job in traced(bench))


def perfetto_rows(bench: Bench) -> Iterator[list[str]]:
    for name, program, job in traced(bench):
        checkout = bench.checkout(None if name == "starter" else program)
        yield against(f"Traced run, {name}", bench.upstream_seconds(checkout, "trace"),
                      bench.run_seconds(program, "trace"))
        theirs = bench.time(sys.executable, TIME_UPSTREAM, checkout, "trace", 1, fresh="trace.json")
        ours = bench.time_job(job.given("--runs", 1))  # as upstream checks one input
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
