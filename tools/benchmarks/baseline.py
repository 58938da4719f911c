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
    off: Sequence[object]  # the flags that leave it out, if any can
    sign: tuple[str, str]  # a command, and a flag that has been in its help for as long


PROVES = "trace", "--runs"
EXTRAS = {
    "score": Extra("proof", ["--runs", 8], PROVES),
    "trace": Extra("proof", ["--runs", 1], PROVES),
    "view": Extra("proof", ["--runs", 1], PROVES),
    "analyze": Extra("advice", ["--no-advice"], ("analyze", "--no-advice")),
}
# A wrong builder is run a second time, to find the line that made each slot.
LINES = Extra("source lines", [], ("trace", "--list-files"))


def extra_work(bench: Bench, baseline: Path, job: Job) -> Optional[Extra]:
    """What the job does here and not in the baseline."""
    extra = EXTRAS.get(str(job.arguments[0]))
    if job.status:
        extra = LINES if str(job.arguments[1]).endswith(".py") else None
    if not extra or (extra.off and extra.off[0] in job.arguments):
        return None
    command, flag = extra.sign
    return None if flag in bench.run(baseline, command, "--help").output else extra


def rows(bench: Bench, baseline: Path, job: Job) -> Iterator[list[str]]:
    extra = extra_work(bench, baseline, job)
    forms = {f"more: {extra.name}" if extra else "the same": job}
    if extra and extra.off:
        forms = {f"the same: no {extra.name}": job.given(*extra.off), **forms}
    theirs, *ours = bench.quickest(partial(bench.run_job, baseline, job),
                                   *(partial(bench.run_job, bench.vliw, f) for f in forms.values()))
    for work, timing in zip(forms, ours):
        yield [job.name, work, duration(theirs.seconds), duration(timing.seconds),
               f"{timing.seconds / theirs.seconds:.2f}"]


def compare(bench: Bench, baseline: Path, section: str, jobs: Iterable[Job]) -> None:
    table(f"Against the baseline: {section}", ["Job", "Work", "Baseline", "This build", "Ratio"],
          (row for job in jobs for row in rows(bench, baseline, job)))
