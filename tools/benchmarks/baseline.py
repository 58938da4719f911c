"""This build against another `vliw`, on the same command lines and inputs."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Iterable, Iterator, Optional, Sequence

from benchmarks.harness import Bench, Job, duration, table


@dataclass
class Extra:
    """Work that a command does by default, and that an earlier release may not have."""

    name: str
    off: Sequence[object]  # the flags that leave it out
    sign: str  # a command whose help names the first of those only in a release that has it


EXTRAS = {
    "score": Extra("proof", ["--runs", 8], "trace"),
    "trace": Extra("proof", ["--runs", 1], "trace"),
    "view": Extra("proof", ["--runs", 1], "view"),
    "analyze": Extra("advice", ["--no-advice"], "analyze"),
}


def extra_work(bench: Bench, baseline: Path, job: Job) -> Optional[Extra]:
    """What the job does here and not in the baseline. A wrong kernel gets neither kind."""
    extra = EXTRAS.get(str(job.arguments[0]))
    if not extra or job.status or extra.off[0] in job.arguments:
        return None
    return None if str(extra.off[0]) in bench.run(baseline, extra.sign, "--help").output else extra


def rows(bench: Bench, baseline: Path, job: Job) -> Iterator[list[str]]:
    extra = extra_work(bench, baseline, job)
    forms = {"the same": job}
    if extra:
        forms = {f"the same: no {extra.name}": job.given(*extra.off), f"more: {extra.name}": job}
    theirs, *ours = bench.quickest(partial(bench.run_job, baseline, job),
                                   *(partial(bench.run_job, bench.vliw, f) for f in forms.values()))
    for work, timing in zip(forms, ours):
        yield [job.name, work, duration(theirs.seconds), duration(timing.seconds),
               f"{timing.seconds / theirs.seconds:.2f}"]


def compare(bench: Bench, baseline: Path, section: str, jobs: Iterable[Job]) -> None:
    table(f"Against the baseline: {section}", ["Job", "Work", "Baseline", "This build", "Ratio"],
          (row for job in jobs for row in rows(bench, baseline, job)))
