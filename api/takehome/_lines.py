"""The line of Python that made each slot, as _marks.py or tracemalloc remembers it.

The runner uses the first. The Python package meets code that is already loaded, and so needs the
second. Every run of the runner loads this file, so slow imports wait until they are needed.
"""

import gc
import os
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Optional

FRAMES = 4  # a line and its caller, and room for the library's frames between them
MAX_SOURCE_BYTES = 4 << 20  # a larger file was not written by hand
UNKNOWN = (0, 0)

Frames = Sequence[Any]  # each has a filename and a lineno; the outermost comes first
FramesOf = Callable[[Any], Optional[Frames]]


def start() -> None:
    import tracemalloc

    tracemalloc.start(FRAMES)
    gc.collect()  # Empties the lists of spare tuples, which were made before tracing began.


def stop() -> None:
    import tracemalloc

    tracemalloc.stop()


def is_users(path: str) -> bool:
    """Whether the path names a file that is no part of Python or of an installed package."""
    foreign = (os.path.dirname(os.__file__) + os.sep, "/proc/", "/sys/")
    return not path.startswith(foreign) and "-packages" + os.sep not in path


def is_constant(frames: Frames) -> bool:
    """Whether the object was made when its module was compiled, and so by no line."""
    return str(frames[-1].filename).startswith("<frozen importlib")


class Finder:
    """Numbers lines through the files in `sources`, one after another, as isa/origin.h does."""

    def __init__(self) -> None:
        self.sources: list[tuple[str, str]] = []  # path and text
        self.line_count = 0
        self.files: dict[str, range] = {}
        self.known: dict[Optional[Frames], tuple[int, int]] = {None: UNKNOWN}

    def lines_of(self, path: str) -> range:
        if path not in self.files:
            import linecache

            lines = linecache.getlines(path) if is_users(path) else []
            text = "".join(lines)
            count = len(lines) if len(text) <= MAX_SOURCE_BYTES else 0
            self.files[path] = range(self.line_count + 1, self.line_count + 1 + count)
            self.line_count += count
            if count:
                self.sources.append((path, text))
        return self.files[path]

    def place(self, frames: Frames) -> tuple[int, int]:
        if is_constant(frames):
            return UNKNOWN
        lines = [
            self.lines_of(frame.filename)[frame.lineno - 1]
            for frame in reversed(frames)
            if 0 < frame.lineno <= len(self.lines_of(frame.filename))
        ]
        # A comprehension is a frame of its own, on its caller's line.
        lines = [*dict.fromkeys(lines), 0, 0]
        return lines[0], lines[1]

    def origin(self, frames_of: FramesOf, *holders: Any) -> tuple[int, int]:
        """The line and the caller of the first that has any."""
        for holder in holders:
            frames = frames_of(holder)
            found = self.known.get(frames)
            if found is None and frames:
                found = self.known[frames] = self.place(frames)
            if found and found != UNKNOWN:
                return found
        return UNKNOWN

    def origins(self, bundles: list[Any]) -> list[int]:
        """For each bundle the number of its slots, then a line, a caller and a serial for each."""
        from tracemalloc import get_object_traceback

        numbers: list[int] = []
        for bundle in bundles:
            start = len(numbers)
            numbers.append(0)
            for slots in bundle.values() if isinstance(bundle, (dict, Mapping)) else ():
                for slot in slots if isinstance(slots, (list, tuple)) else ():
                    numbers += *self.origin(get_object_traceback, slot, slots, bundle), 0
            numbers[start] = (len(numbers) - start) // 3
        return numbers


def describe(slot: Any) -> list[str]:
    """Lines that say where a slot was made; none unless tracemalloc saw that."""
    import linecache
    import tracemalloc

    frames = tracemalloc.get_object_traceback(slot)
    if not frames or is_constant(frames):
        return []
    own = [frame for frame in reversed(frames) if is_users(frame.filename)][:2]
    places = " from ".join(f"{os.path.basename(frame.filename)}:{frame.lineno}" for frame in own)
    code = linecache.getline(own[0].filename, own[0].lineno).strip() if own else ""
    return [f"at {places}", f"  {code}"][: bool(own) + bool(code)]
