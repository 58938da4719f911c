"""The commands of `vliw` as functions."""

import array
import json
import operator
import os
import sys
from collections.abc import Iterable, Mapping
from typing import Any, Optional, Protocol, Union

from . import _bundles, _core, _lines
from ._errors import InvalidError
from ._results import Analysis, Page, Proof, Score

Bundle = dict[str, list[tuple[Any, ...]]]


class Builder(Protocol):
    """A KernelBuilder that has built its kernel."""

    @property
    def instrs(self) -> Any:
        """The bundles."""


Program = Union[Iterable[Any], Builder, str, "os.PathLike[str]"]

# The keywords of each job.
TARGET = "height rounds batch contract machine jobs"
PROGRAM = f"{TARGET} define reference builder timeout max_cycles"
INPUT = f"{PROGRAM} seed wide"
COMPILING = "effort seed plan skip"
KEYWORDS = {
    "load": PROGRAM,
    "first_fit": "machine",
    "score": f"{INPUT} runs debug",
    "prove": f"{PROGRAM} wide effort memory",
    "analyze": f"{INPUT} lint placements",
    "pack": f"{PROGRAM} {COMPILING} memory keep_loops up_to",
    "generate": f"{TARGET} {COMPILING}",
    "page": f"{INPUT} memory",
    "perfetto": f"{INPUT} memory",
}

wants_lines = False


def record_lines(on: bool = True) -> None:
    """From now on, remember the line of Python that makes each slot, and name it in reports.

    Call it before building. It turns tracemalloc on, which slows all Python code a few times over.
    """
    global wants_lines
    if on != wants_lines:
        (_lines.start if on else _lines.stop)()
    wants_lines = on


def encoded(text: str) -> bytes:
    return text.replace("\0", " ").encode(errors="replace")


def with_lines(bundles: list[Any], info: Any) -> "_core.Program":
    names = _bundles.scratch_names(info) if info else []
    finder = _lines.Finder()
    origins = array.array("I", finder.origins(bundles) if wants_lines else ())
    return (
        bundles,
        [(address, length, encoded(name)) for address, length, name in names],
        [(encoded(path), encoded(text)) for path, text in finder.sources],
        origins.tobytes(),
    )


def is_slot_pair(item: Any) -> bool:
    return isinstance(item, (tuple, list)) and len(item) == 2 and isinstance(item[0], str)


def prepared(program: Any) -> "_core.Program":
    if isinstance(program, (str, os.PathLike)):
        return os.fsencode(program)
    info = None
    if hasattr(program, "instrs"):
        info = program.debug_info() if hasattr(program, "debug_info") else None
        program = program.instrs
    bundles = _bundles.as_list(program)
    if not isinstance(bundles, list):
        raise TypeError(
            f"expected a list of bundles, a builder or a path, not {type(program).__name__}"
        )
    return with_lines(bundles, info)


def flags_of(keyword: str, value: Any) -> list["_core.Flag"]:
    name = keyword.replace("_", "-")
    if isinstance(value, (str, os.PathLike)):
        return [(name, os.fsencode(value), False)]
    if name == "memory":
        try:
            return [(name, array.array("I", iter(value)).tobytes(), True)]
        except OverflowError:
            raise InvalidError("a word of memory must be from 0 to 4294967295") from None
    if name == "define":
        pairs = (
            [f"{key}={number}" for key, number in value.items()]
            if isinstance(value, Mapping)
            else value
        )
        return [flag for pair in pairs for flag in flags_of(name, str(pair))]
    if name == "skip":
        return flags_of(name, ",".join(value))
    if name in ("machine", "plan") and isinstance(value, Mapping):
        return [(name, json.dumps(dict(value), default=operator.index).encode(), True)]
    if not hasattr(value, "__index__"):
        raise TypeError(f"{keyword} cannot be a {type(value).__name__}")
    return [(name, b"%d" % operator.index(value), False)]


def check_keywords(name: str, flags: dict[str, Any]) -> None:
    keywords = KEYWORDS[name].split()
    for keyword in flags:
        if keyword not in keywords:
            known = ", ".join(sorted(keywords))
            raise TypeError(f"there is no keyword {keyword!r} here; there are {known}")


def those_for(name: str, flags: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in flags.items() if key in KEYWORDS[name].split()}


def run_job(
    name: str, programs: tuple["_core.Program", ...], flags: dict[str, Any]
) -> "_core.Outcome":
    check_keywords(name, flags)
    given = [
        flag for key, value in flags.items() if value is not None for flag in flags_of(key, value)
    ]
    return _core.job(name, programs, given, os.fsencode(sys.executable or ""))


def score(instrs: Program, **flags: Any) -> Score:
    """A kernel's cycles, and whether it is right. A wrong or faulting kernel is a result too.

    `instrs` is a list of bundles, a KernelBuilder that has built its kernel, or a file's path.
    With `runs=8` it tries eight inputs, as the take-home does; without, it also tries a proof.
    Other keywords: height, rounds, batch, contract, seed, wide, max_cycles, debug, machine,
    reference, define, builder, timeout and jobs.
    """
    return Score(run_job("score", (prepared(instrs),), flags))


def prove(instrs: Program, against: Optional[Program] = None, **flags: Any) -> Proof:
    """Whether a kernel is right on every input; or, with `against`, whether two programs agree.

    Keywords: effort, memory, and those of `score` but for seed, runs and debug.
    """
    programs = [instrs] if against is None else [instrs, against]
    return Proof(run_job("prove", tuple(map(prepared, programs)), flags))


def analyze(instrs: Program, *, no_advice: bool = False, **flags: Any) -> Analysis:
    """Where a kernel's cycles go, and what might save some.

    Keywords: no_advice, lint, placements, and those of `score` but for runs and debug.
    """
    return Analysis(run_job("analyze", (prepared(instrs),), flags), not no_advice)


def is_whole(pairs: list[Any], program: "_core.Program", flags: dict[str, Any]) -> bool:
    """Whether a flat list is known to be all of its program."""
    if flags.get("memory") is not None:
        return True
    if any(engine == "flow" and "jump" in str(slot) for engine, slot in pairs):
        return True  # its targets count from the start of the program
    trial = {**those_for("score", flags), "contract": "values", "runs": 2, "seed": 0}
    return Score(run_job("score", (program,), trial)).correct


def pack(instrs: Program, *, keep_scratch: Optional[bool] = None, **flags: Any) -> list[Bundle]:
    """A whole program, optimised, scheduled and given new scratch addresses.

    `instrs` may also be a flat list of (engine, slot), to be done one after another. One that is
    not a right kernel by itself may be part of a program, so it is only scheduled: it keeps its
    addresses, and leaves scratch as the list would. `keep_scratch` makes that choice for you.
    Other keywords: contract, effort, keep_loops, memory, plan, seed, skip, up_to, and those that
    say what the program is for: height, rounds, batch, machine, reference and define.
    """
    check_keywords("pack", flags)
    items = None if isinstance(instrs, (str, os.PathLike)) else _bundles.as_list(instrs)
    if isinstance(items, list):
        instrs = [{item[0]: [item[1]]} if is_slot_pair(item) else item for item in items]
    program = prepared(instrs)
    if keep_scratch is None and isinstance(items, list) and all(map(is_slot_pair, items)):
        keep_scratch = not is_whole(items, program, flags)
    name = "first_fit" if keep_scratch else "pack"
    return _core.bundles(run_job(name, (program,), those_for(name, flags)))


def generate(**flags: Any) -> list[Bundle]:
    """The tree-walk kernel for a shape and a machine. The same keywords give the same kernel.

    Keywords: height, rounds, batch, contract, machine, plan, effort, seed and jobs.
    """
    return _core.bundles(run_job("generate", (), flags))


def load(path: Union[str, "os.PathLike[str]"], **flags: Any) -> list[Bundle]:
    """The bundles of a .json, .vasm, .vk or .py file. Loading a .py file may run its code.

    Keywords: height, rounds, batch, contract, machine, define, builder and timeout.
    """
    return _core.bundles(run_job("load", (os.fsencode(path),), flags))


def view(instrs: Program, other: Optional[Program] = None, **flags: Any) -> Page:
    """One run, or two side by side, in the trace viewer.

    Keywords: memory, and those of `score` but for runs and debug.
    """
    programs = [instrs] if other is None else [instrs, other]
    return Page(_core.print(run_job("page", tuple(map(prepared, programs)), flags), False))
