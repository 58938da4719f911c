"""The package's exceptions. All of them pickle, so that they can leave a worker process."""

from typing import Optional


class Error(Exception):
    """A job could not be done. A wrong kernel is a result, not an error."""

    kind = "invalid"
    """invalid, limit, no_fit, file, builder, timeout, wrong or internal"""
    path: Optional[str] = None
    line: Optional[int] = None
    column: Optional[int] = None


class InvalidError(Error, ValueError):
    """The request makes no sense, or is past a limit."""


class FileError(Error, OSError):
    """A file cannot be read, or Python cannot be started."""


class BuilderError(Error):
    """The code of a take-home file failed, or ran out of time."""


class WrongError(Error):
    """The job needs a program that works, and this one faults."""


def from_library(parts: tuple[str, str, str, int, int, Optional[str], Optional[str]]) -> Error:
    kind, message, path, line, column, setting, remedy = parts
    if setting and remedy:
        message += f"; the keyword {setting.replace('-', '_')} {remedy}"
    elif setting:
        message = message.replace(setting, setting.replace("-", "_"), 1)
    types = {
        "file": FileError,
        "builder": BuilderError,
        "timeout": BuilderError,
        "wrong": WrongError,
        "internal": Error,
    }
    error = types.get(kind, InvalidError)(message)
    error.kind, error.path, error.line, error.column = (
        kind,
        path or None,
        line or None,
        column or None,
    )
    return error


class Fault(Exception):
    """Machine.run reached a bundle that cannot run, or a debug compare failed.

    Where upstream would raise too, the exception is also of the type that upstream raises.
    """

    cycle = 0
    pc = 0
    engine: Optional[str] = None
    slot: Optional[int] = None
    """Its place among that engine's slots in the bundle."""
    lane: Optional[int] = None

    def __str__(self) -> str:  # KeyError would put quotes around it
        return str(self.args[0]) if self.args else ""


class AssertionFault(Fault, AssertionError):
    """Too many slots, or a failed compare."""


class AttributeFault(Fault, AttributeError):
    """A bundle that is no dict."""

    __reduce__ = Exception.__reduce__


class IndexFault(Fault, IndexError):
    """An address outside scratch or memory."""


class KeyFault(Fault, KeyError):
    """An unknown engine, or a debug key that the value trace lacks."""


class NotImplementedFault(Fault, NotImplementedError):
    """An unknown operation."""


class TypeFault(Fault, TypeError):
    """A slot, or a list of them, of the wrong form."""


class ZeroDivisionFault(Fault, ZeroDivisionError):
    """A zero divisor."""
