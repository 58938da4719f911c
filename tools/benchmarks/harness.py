"""What the sections of tools/bench share: timing a process, sample kernels, and tables."""

import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Iterable, Optional, Sequence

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


class Bench:
    """Commands run in `folder`, which is temporary and shared by the sections."""

    def __init__(self, build: Path, upstream: Optional[Path], folder: Path, repeats: int) -> None:
        self.build = build.resolve()
        self.vliw = self.build / "tools" / "vliw"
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

    def time(self, *command: object, status: int = 0, fresh: str = "") -> Timing:
        """The quickest of several runs. The file `fresh` is removed before each, since replacing
        a file makes some file systems flush it."""
        timings: list[Timing] = []
        while len(timings) < self.repeats and sum(t.seconds for t in timings) < ENOUGH_SECONDS:
            if fresh:
                (self.folder / fresh).unlink(missing_ok=True)
            timings.append(self.run(*command, status=status))
        return min(timings, key=lambda timing: timing.seconds)

    def made(self, name: str, *arguments: object) -> Path:
        """The file that `vliw ARGUMENTS -o NAME` writes, made once."""
        path = self.folder / name
        if not path.exists():
            self.run(self.vliw, *arguments, "-o", path)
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
            (self.folder / "perfetto.json").unlink(missing_ok=True)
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
