from collections.abc import Callable
from typing import Any, NewType

version: str

# A finished job, with its programs and its report.
Outcome = NewType("Outcome", object)
# A path; or bundles, scratch names, source files, and Finder.origins as 32-bit words.
Program = bytes | tuple[list[Any], list[tuple[int, int, bytes]], list[tuple[bytes, bytes]], bytes]
# A setting's name and value, and whether that is a file's content in place of its path.
Flag = tuple[str, bytes, bool]
# The kind, the message, the engine, the slot's place among that engine's or -1, the lane or -1.
FaultParts = tuple[str, str, str | None, int, int]


def job(name: str, programs: tuple[Program, ...], flags: list[Flag], python: bytes, /) -> Outcome:
    """Do one of load, first_fit, score, prove, analyze, pack, generate, page and perfetto."""


def print(outcome: Outcome, as_json: bool, /) -> str:
    """The report. The text of a page or perfetto job is its picture."""


def advise(outcome: Outcome, /) -> None:
    """Add the advice to an analysis. No other thread may be using it."""


def figures(outcome: Outcome, /) -> dict[str, Any]:
    """Those of the report's members that cost nothing to work out."""


def bundles(outcome: Outcome, /) -> list[dict[str, list[tuple[Any, ...]]]]:
    """The program that the job made or loaded."""


def run(
    program: list[Any],
    memory: list[int],
    scratch: list[int],
    trace: list[int],
    slots: tuple[int, ...],
    pc: int,
    place: list[int],
    heeds_pauses: bool,
    observer: Callable[[int], None] | None,
    observes_all: bool,
    /,
) -> bool | FaultParts:
    """Run from `pc`, changing the lists, and return whether it paused, or the fault.

    `place` gets the pc and the cycles taken, even after an exception. The observer is called before
    each bundle that may compare, or before all, with its pc and with `scratch` up to date.
    """
