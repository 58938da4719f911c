"""A simulator, scorer, prover and compiler for the machine of Anthropic's performance take-home.

    >>> import vliw
    >>> instrs = vliw.generate(height=3, rounds=4, batch=16)
    >>> vliw.score(instrs).correct
    True

Programs are the take-home's own lists of bundles, and keywords are named like the flags of the
`vliw` command. Calls release the GIL and answer Ctrl-C.
"""

from ._core import version as __version__
from ._errors import BuilderError, Error, Fault, FileError, InvalidError, WrongError
from ._jobs import analyze, generate, load, pack, prove, record_lines, score, view
from ._machine import Core, CoreState, DebugInfo, Machine
from ._results import Analysis, Page, Proof, Result, Score

__all__ = [
    "Analysis",
    "BuilderError",
    "Core",
    "CoreState",
    "DebugInfo",
    "Error",
    "Fault",
    "FileError",
    "InvalidError",
    "Machine",
    "Page",
    "Proof",
    "Result",
    "Score",
    "WrongError",
    "__version__",
    "analyze",
    "generate",
    "load",
    "pack",
    "prove",
    "record_lines",
    "score",
    "view",
]
