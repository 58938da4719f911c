"""What the jobs return."""

import html
import json
import threading
from typing import Any, Optional

from . import _core

PAGE_HEIGHT_PIXELS = 640


class Members(dict[str, Any]):
    """A JSON object, whose members are attributes too."""

    def __getattr__(self, name: str) -> Any:
        try:
            return self[name]
        except KeyError:
            raise AttributeError(name) from None


class Result:
    """Its attributes are the members of the command's --json, and str() is the command's text.

    What takes work to find out, such as why a kernel is wrong, is found when it is first asked for.
    """

    _optional: tuple[str, ...] = ()  # members that are None where the JSON leaves them out

    def __init__(self, outcome: "_core.Outcome") -> None:
        self._outcome = outcome
        self._members: Optional[Members] = None
        self._text: Optional[str] = None
        vars(self).update(_core.figures(outcome))

    def _print(self, as_json: bool) -> str:
        return _core.print(self._outcome, as_json)

    def as_dict(self) -> dict[str, Any]:
        """All the members."""
        members = self._members or json.loads(self._print(True), object_hook=Members)
        self._members = members
        return members

    def __getattr__(self, name: str) -> Any:
        if not name.startswith("_") and (name in self.as_dict() or name in self._optional):
            return self.as_dict().get(name)
        raise AttributeError(f"{type(self).__name__} has no member {name!r}")

    def __getitem__(self, name: str) -> Any:
        return self.as_dict()[name]

    def __dir__(self) -> list[str]:
        return sorted({*super().__dir__(), *self.as_dict(), *self._optional})

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Result) and self.as_dict() == other.as_dict()

    def __str__(self) -> str:
        if self._text is None:
            self._text = self._print(False).rstrip("\n")
        return self._text

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {str(self).partition(chr(10))[0]}>"

    def __getstate__(self) -> dict[str, Any]:
        return {"_members": self.as_dict(), "_text": str(self)}

    def _repr_html_(self) -> str:
        headline, _, rest = html.escape(str(self)).partition("\n")
        return (
            f'<div class="vliw"><p><strong>{headline}</strong></p>'
            f'<pre style="line-height: 1.25; overflow-x: auto">{rest}</pre></div>'
        )


class Score(Result):
    """A kernel's cycles, whether it is right, and if not why."""

    _optional = ("fault", "wrong", "counterexample")
    cycles: int
    correct: bool
    proof: str
    """proved, refuted, unknown or skipped"""


class Proof(Result):
    """Whether a kernel is right on every input, or two programs always agree."""

    _optional = ("counterexample",)
    verdict: str
    """proved, refuted or unknown"""
    counterexample: Optional[list[int]]


class Analysis(Result):
    """Where the cycles of one run go, and what might save some.

    `advice` and `outlook` take a hundred times as long as the rest, and so wait to be asked for.
    """

    cycles: int
    bound: int

    def __init__(self, outcome: "_core.Outcome", wants_advice: bool = True) -> None:
        super().__init__(outcome)
        self._wants_advice = wants_advice
        self._lock = threading.Lock()
        vars(self).update(json.loads(_core.print(outcome, True), object_hook=Members))

    def _print(self, as_json: bool) -> str:
        with self._lock:
            if self._wants_advice:
                _core.advise(self._outcome)
            return super()._print(as_json)


class Page:
    """The trace viewer. A notebook shows it, and `html` is a file that needs nothing else."""

    def __init__(self, text: str) -> None:
        self.html = text

    def _repr_html_(self) -> str:
        return (
            f'<iframe sandbox="allow-scripts" title="vliw trace" srcdoc="{html.escape(self.html)}" '
            f'style="width: 100%; height: {PAGE_HEIGHT_PIXELS}px; border: 0"></iframe>'
        )
