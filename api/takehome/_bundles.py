"""A builder's bundles as JSON, whatever they hold.

The runner and the Python package both use this file.
"""

import itertools
import json
import math
import operator
import sys
from collections.abc import Iterable, Mapping, Sized
from typing import Any, Optional

MAX_DEPTH = 48  # safely below the JSON reader's limit
MAX_ITEMS = 4097  # of an iterator, which may be endless: one more than a bundle may have slots
MAX_VALUES = 1 << 16  # in one slot, where shared parts could multiply beyond measure
MAX_TEXT = 1000
MAX_BITS = 4096  # Python refuses to print a much longer integer
SLOT_DEPTH = 2  # inside a bundle and an engine's list

TO_SQUARE = bytes.maketrans(b"{}", b"[]")
NOT_BRACKETS = bytes(set(range(256)) - set(b"[]{}"))


def is_shallow(text: str) -> bool:
    brackets = text.encode().translate(TO_SQUARE, NOT_BRACKETS)
    for _ in range(MAX_DEPTH):
        brackets = brackets.replace(b"[]", b"")
    return not brackets


def plain_json(value: Any) -> Optional[str]:
    """The fast way, for lists, dicts, strings and integers, NumPy's among them."""
    limit = sys.getrecursionlimit()
    # Some builders raise it so far that a list which holds itself would overflow the stack.
    careful = limit > 10_000
    try:
        text = json.dumps(
            value,
            default=operator.index,
            allow_nan=False,
            check_circular=careful,
            separators=(",", ":"),
        )
    except Exception:
        return None
    return text if is_shallow(text) else None


def described(value: Any) -> str:
    try:
        return (value if isinstance(value, str) else repr(value))[:MAX_TEXT]
    except Exception:
        return f"<{type(value).__name__}>"


class Tamer:
    """Copies a bundle, with text in place of whatever JSON cannot hold."""

    def __init__(self) -> None:
        self.around: list[int] = []  # the ids of the open containers
        self.values = 0

    def tame(self, value: Any) -> Any:
        self.values = self.values + 1 if len(self.around) > SLOT_DEPTH else 0
        if isinstance(value, float):
            return value if math.isfinite(value) else repr(value)
        if value is None or isinstance(value, (str, bool)):
            return value
        if id(value) in self.around or len(self.around) == MAX_DEPTH or self.values > MAX_VALUES:
            return "..."
        self.around.append(id(value))
        try:
            return self.convert(value)
        except Exception:
            return described(value)
        finally:
            self.around.pop()

    def convert(self, value: Any) -> Any:
        if isinstance(value, Mapping):
            return {described(key): self.tame(item) for key, item in value.items()}
        if isinstance(value, Iterable):
            return [self.tame(item) for item in itertools.islice(value, MAX_ITEMS)]
        number = operator.index(value)
        if number.bit_length() <= MAX_BITS:
            return number
        return (1 if number > 0 else -1) * (abs(number) % 2**64 + 2**64)  # the same word


def bundle_json(bundle: Any) -> str:
    return plain_json(bundle) or json.dumps(Tamer().tame(bundle))


def as_list(instrs: Any) -> Any:
    """The bundles in order. Upstream needs only a length and an index."""
    if isinstance(instrs, Mapping) and all(pc in instrs for pc in range(len(instrs))):
        return [instrs[pc] for pc in range(len(instrs))]
    is_series = isinstance(instrs, Iterable) and not isinstance(instrs, (list, str, Mapping))
    return list(instrs) if is_series else instrs


def find_iterator(bundles: list[Any]) -> Optional[str]:
    """Why upstream cannot run the bundles, if they hold something that can be read only once."""
    for pc, bundle in enumerate(bundles):
        for engine, slots in bundle.items() if isinstance(bundle, Mapping) else ():
            if engine == "debug" or not isinstance(slots, Iterable):
                continue
            if not isinstance(slots, Sized):
                return f"instrs[{pc}][{engine!r}] is an iterator, not a list"
            if any(isinstance(slot, Iterable) and not isinstance(slot, Sized) for slot in slots):
                return f"a slot in instrs[{pc}][{engine!r}] is an iterator, not a tuple"
    return None
