"""A builder's bundles and names, whatever they hold, in forms that the library reads.

The runner and the Python package both use this file.
"""

import contextlib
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
MAX_SCRATCH_WORDS = 1 << 24
SLOT_DEPTH = 2  # inside a bundle and an engine's list

TO_SQUARE = bytes.maketrans(b"{}", b"[]")
NOT_BRACKETS = bytes(set(range(256)) - set(b"[]{}"))


def is_shallow(text: str) -> bool:
    brackets = text.encode().translate(TO_SQUARE, NOT_BRACKETS)
    for _ in range(MAX_DEPTH):
        if not (brackets := brackets.replace(b"[]", b"")):
            return True
    return False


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

    def __init__(self, reads_iterators: bool) -> None:
        self.reads_iterators = reads_iterators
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
        is_series = isinstance(value, Iterable)
        if is_series and (self.reads_iterators or hasattr(value, "__len__")):
            return [self.tame(item) for item in itertools.islice(value, MAX_ITEMS)]
        number = operator.index(value)
        if number.bit_length() <= MAX_BITS:
            return number
        return (1 if number > 0 else -1) * (abs(number) % 2**64 + 2**64)  # the same word


def bundle_json(bundle: Any, reads_iterators: bool = True) -> str:
    return plain_json(bundle) or json.dumps(Tamer(reads_iterators).tame(bundle))


def lone_bundle_json(bundle: Any) -> str:
    """A program of one bundle. It is its owner's still, so no iterator in it is used up."""
    return f"[{bundle_json(bundle, reads_iterators=False)}]"


def slot_from_json(text: str) -> Any:
    """With tuples for lists, since debug keys must be hashable."""

    def frozen(value: Any) -> Any:
        return tuple(map(frozen, value)) if isinstance(value, list) else value

    return frozen(json.loads(text))


def scratch_names(info: Any) -> list[tuple[int, int, str]]:
    """Address, length and name, by rising address. Upstream's tests never look at a DebugInfo, so
    it may be anything."""
    names = {}
    with contextlib.suppress(Exception):
        for address, entry in info.scratch_map.items():
            with contextlib.suppress(Exception):
                name, length = entry
                names[operator.index(address)] = int(length), " ".join(str(name).split())
    return [
        (address, length, name)
        for address, (length, name) in sorted(names.items())
        if name and 0 <= address < address + length <= MAX_SCRATCH_WORDS
    ]


def as_list(instrs: Any) -> Any:
    """The bundles in order. Upstream needs only a length and an index."""
    if isinstance(instrs, Mapping) and all(pc in instrs for pc in range(len(instrs))):
        return [instrs[pc] for pc in range(len(instrs))]
    is_series = isinstance(instrs, Iterable) and not isinstance(instrs, (list, str, Mapping))
    return list(instrs) if is_series else instrs


def find_iterator(bundles: list[Any], first_pc: int = 0) -> Optional[str]:
    """Why upstream cannot run the bundles, if they hold something that can be read only once."""
    for pc, bundle in enumerate(bundles, first_pc):
        for engine, slots in bundle.items() if isinstance(bundle, Mapping) else ():
            if engine == "debug" or not isinstance(slots, Iterable):
                continue
            if not isinstance(slots, Sized):
                return f"instrs[{pc}][{engine!r}] is an iterator, not a list"
            if any(isinstance(slot, Iterable) and not isinstance(slot, Sized) for slot in slots):
                return f"a slot in instrs[{pc}][{engine!r}] is an iterator, not a tuple"
    return None
