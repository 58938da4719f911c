"""Writing traces, and how quickly the viewer's page draws."""

import json
import shutil

from benchmarks.harness import ROOT, Bench, Skip, duration, ratio, table


def perfetto_row(bench: Bench, name: str, kernel: str) -> list[str]:
    program = bench.dense() if kernel == "dense" else bench.starter()
    checkout = bench.checkout(program) if kernel == "dense" else bench.checkout()
    theirs = bench.upstream_seconds(checkout, "trace")
    ours = bench.time(bench.vliw, "trace", program, "-o", "perfetto.json", fresh="perfetto.json")
    return [name, duration(theirs), duration(ours.seconds), ratio(theirs, ours.seconds)]


def page_row(bench: Bench, name: str, kernel: str) -> list[str]:
    program = bench.made("dense.vasm", "gen") if kernel == "dense" else bench.starter()
    page = bench.made(f"{kernel}.html", "trace", program)
    drawn = json.loads(bench.run("node", ROOT / "tests/viewer/bench.js", page).output)
    return [name, f"{drawn['bytes'] / 1e6:.2f} MB", f"{drawn['paint_ms']} ms",
            f"{drawn['frame_ms']} ms"]


def measure(bench: Bench) -> None:
    kernels = [("Dense kernel", "dense"), ("Starter", "starter")]
    table("Writing a Perfetto trace", ["Program", "Upstream, traced", "Whole `trace`", "Ratio"],
          (perfetto_row(bench, *kernel) for kernel in kernels))
    if not shutil.which("node") or not (ROOT / "node_modules").exists():
        raise Skip("the viewer's timings need node and `npm ci`, which tools/test sets up")
    table("The viewer's page", ["Program", "Size", "First paint", "Slowest frame"],
          (page_row(bench, *kernel) for kernel in kernels))
