"""What the sections of tools/bench share: timing a process, sample kernels, and tables."""

import shutil
import subprocess
import sys
import time
import urllib.request
from dataclasses import dataclass, replace
from operator import attrgetter
from pathlib import Path
from typing import Callable, Iterable, Optional, Sequence

ROOT = Path(__file__).resolve().parents[2]
TIME_UPSTREAM = Path(__file__).with_name("time_upstream.py")
ENOUGH_SECONDS = 6  # a slow command is not repeated once it has taken this long in all


class Skip(Exception):
    """A section cannot run here."""


@dataclass
class Timing:
    seconds: float
    megabytes: float  # peak resident
    output: str


@dataclass
class Job:
    """A named `vliw` command line."""

    name: str
    arguments: Sequence[object]
    output: str = ""  # a file for `-o`
    status: int = 0

    def given(self, *flags: object) -> "Job":
        return replace(self, arguments=[*self.arguments, *flags])


class Bench:
    """Commands run in `folder`, which is temporary and shared by the sections."""

    def __init__(self, build: Path, upstream: Optional[Path], folder: Path, repeats: int,
                 baseline: Optional[Path]) -> None:
        self.build = build.resolve()
        self.vliw = self.build / "tools" / "vliw"
        self.maker = baseline or self.vliw  # of inputs, as a later release reads an earlier one's
        self.upstream = upstream.resolve() if upstream else None
        self.folder = folder
        self.repeats = repeats

    def run(self, *command: object, status: int = 0) -> Timing:
        words = [str(word) for word in command]
        figures = self.folder / "figures"
        timer = self.build / "tools/benchmarks/time_command"
        result = subprocess.run([timer, figures, *words], cwd=self.folder, capture_output=True,
                                text=True)
        if result.returncode != status:
            sys.exit(f"{' '.join(words)}: status {result.returncode}\n{result.stderr}")
        seconds, kilobytes = map(float, figures.read_text().split())
        return Timing(seconds, kilobytes / 1024, result.stdout)

    def run_view(self, *command: object) -> Timing:
        """From the start of the server to the end of its first page."""
        start = time.perf_counter()
        words = [str(word) for word in (*command, "--no-open")]
        with subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
            try:
                assert server.stdout
                address = next(w for w in server.stdout.readline().split() if w.startswith(b"http"))
                direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
                with direct.open(address.decode()) as page:
                    page.read()
                return Timing(time.perf_counter() - start, 0, "")
            finally:
                server.terminate()

    def run_job(self, vliw: Path, job: Job) -> Timing:
        if job.arguments[0] == "view":
            return self.run_view(vliw, *job.arguments)
        if job.output:
            self.remove(job.output)
        flags = ["-o", job.output] if job.output else []
        return self.run(vliw, *job.arguments, *flags, status=job.status)

    def remove(self, name: str) -> None:
        """Before a timed run writes the file, as replacing one makes some file systems flush it."""
        (self.folder / name).unlink(missing_ok=True)

    def quickest(self, *runs: Callable[[], Timing]) -> list[Timing]:
        """The quickest of several timings of each. They take turns, so as to share any noise."""
        turns: list[list[Timing]] = []
        spent = 0.0
        while len(turns) < self.repeats and spent < ENOUGH_SECONDS:
            turns.append([run() for run in runs])
            spent += min(timing.seconds for timing in turns[-1])
        return [min(timings, key=attrgetter("seconds")) for timings in zip(*turns)]

    def time(self, *command: object, status: int = 0, fresh: str = "") -> Timing:
        """`fresh` is a file that the command writes."""
        def once() -> Timing:
            if fresh:
                self.remove(fresh)
            return self.run(*command, status=status)

        return self.quickest(once)[0]

    def time_job(self, job: Job) -> Timing:
        return self.quickest(lambda: self.run_job(self.vliw, job))[0]

    def made(self, name: str, *arguments: object) -> Path:
        """The file that `vliw ARGUMENTS -o NAME` writes, made once."""
        path = self.folder / name
        if not path.exists():
            self.run(self.maker, *arguments, "-o", path)
        return path

    def dense(self) -> Path:
        """A fully packed kernel for the scored shape, as JSON."""
        return self.made("dense.json", "gen")

    def starter(self) -> Path:
        """The take-home's starter kernel, as JSON."""
        return self.made("starter.json", "convert", self.checkout() / "perf_takehome.py")

    def checkout(self, kernel: Optional[Path] = None) -> Path:
        """A copy of the take-home, with `kernel` as its perf_takehome.py if one is given."""
        if not self.upstream:
            raise Skip("it needs the path of a checkout of the take-home")
        copy = self.folder / f"takehome-{kernel.stem if kernel else 'unchanged'}"
        if not copy.exists():
            shutil.copytree(self.upstream, copy, ignore=shutil.ignore_patterns(".git"))
            if kernel:
                self.run(self.vliw, "convert", kernel, "-o", copy / "perf_takehome.py", "--force")
        return copy

    def run_seconds(self, program: Path, part: str) -> float:
        """How long one run of a loaded program takes; see time_run.c."""
        def once() -> float:
            self.remove("perfetto.json")
            return float(self.run(self.build / "tools/benchmarks/time_run", program, part).output)

        return min(once() for _ in range(self.repeats))

    def upstream_seconds(self, checkout: Path, part: str) -> float:
        """How long a part of the take-home's own harness takes; see time_upstream.py."""
        return float(self.run(sys.executable, TIME_UPSTREAM, checkout, part, self.repeats).output)


def duration(seconds: float) -> str:
    for unit, scale in ("s", 1), ("ms", 1e3):
        if seconds * scale >= 0.9995:
            return f"{seconds * scale:.3g} {unit}"
    return f"{seconds * 1e6:.3g} us"


def ratio(larger: float, smaller: float) -> str:
    return f"{larger / smaller:,.{0 if larger >= 20 * smaller else 1}f}x"


def against(job: str, theirs: float, ours: float) -> list[str]:
    """A row that sets our time beside upstream's."""
    return [job, duration(theirs), duration(ours), ratio(theirs, ours)]


def table(title: str, headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print a Markdown table, a row at a time as they are measured."""
    for number, row in enumerate(rows):
        if number == 0:
            print(f"\n### {title}\n\n| {' | '.join(headings)} |\n{'|---' * len(headings)}|")
        print(f"| {' | '.join(map(str, row))} |", flush=True)
