"""Run a take-home file's KernelBuilder and hand its program to vliw.

Arguments: FILE "HEIGHT NODES BATCH ROUNDS". The reply goes to descriptor 3, so the builder is
free to print. On success it is a line "ADDRESS LENGTH NAME" for each scratch name, and then the
bundles as JSON. On failure the status is 1 and the reply is a one-line reason.
"""

import faulthandler
import fcntl
import gc
import importlib.machinery
import importlib.util
import json
import math
import operator
import os
import signal
import sys
import traceback
from typing import Any, Iterable, Mapping, NoReturn

REPLY = 3
LIFELINE = 4


class Unusable(Exception):
    """The file ran, but is not a take-home file."""


def die_with_parent() -> None:
    """vliw holds the other end of the lifeline. When that closes, SIGIO ends our whole group."""
    fcntl.fcntl(LIFELINE, fcntl.F_SETOWN, -os.getpid())
    fcntl.fcntl(LIFELINE, fcntl.F_SETFL, os.O_ASYNC)


def keep_reply_private() -> None:
    """A worker process that kept the reply open would keep vliw waiting for its end."""
    os.set_inheritable(REPLY, False)
    null = os.open(os.devnull, os.O_WRONLY)
    os.register_at_fork(after_in_child=lambda: os.dup2(null, REPLY))


def import_file(path: str) -> Any:
    name = os.path.splitext(os.path.basename(path))[0]
    loader = importlib.machinery.SourceFileLoader(name, path)
    spec = importlib.util.spec_from_loader(name, loader)
    assert spec
    module = importlib.util.module_from_spec(spec)
    sys.modules.setdefault(name, module)
    sys.path.insert(0, os.path.dirname(path))
    # Never from a .pyc, which cannot tell two edits in one second apart.
    exec(compile(loader.get_data(path), path, "exec"), vars(module))
    return module


def plain(value: Any) -> Any:
    """What JSON holds for a value that it does not know, such as a NumPy integer or a range."""
    try:
        return operator.index(value)
    except TypeError:
        if isinstance(value, Mapping):
            return dict(value)
        return list(value) if isinstance(value, Iterable) else repr(value)


def tamed(value: Any) -> Any:
    """The value without what json refuses and a debug slot may hold: odd keys, inf and nan."""
    if isinstance(value, Mapping):
        return {str(key): tamed(item) for key, item in value.items()}
    if isinstance(value, (list, tuple)):
        return [tamed(item) for item in value]
    if isinstance(value, float):
        return value if math.isfinite(value) else repr(value)
    return value if isinstance(value, (int, str)) or value is None else tamed(plain(value))


def as_json(instrs: Any) -> str:
    try:
        return json.dumps(
            instrs, default=plain, allow_nan=False, check_circular=False, separators=(",", ":")
        )
    except (TypeError, ValueError):
        return json.dumps(tamed(instrs))  # Many times slower, so only when needed.


def name_lines(builder: Any) -> str:
    if not hasattr(builder, "debug_info"):
        return ""
    names = getattr(builder.debug_info(), "scratch_map", {})
    return "".join(
        f"{int(address)} {int(length)} {' '.join(str(name).split())}\n"
        for address, (name, length) in sorted(names.items())
    )


def build(path: str, shape: list[int]) -> str:
    module = import_file(path)
    if not hasattr(module, "KernelBuilder"):
        raise Unusable("it defines no KernelBuilder")
    builder = module.KernelBuilder()
    builder.build_kernel(*shape)
    if not hasattr(builder, "instrs"):
        raise Unusable("its KernelBuilder has no list called instrs")
    return name_lines(builder) + as_json(builder.instrs)


def show_traceback(error: BaseException) -> str:
    """Print the builder's traceback without our own frames, and return a summary."""
    frames = error.__traceback__
    while frames and frames.tb_frame.f_globals is globals():
        frames = frames.tb_next
    traceback.print_exception(type(error), error, frames)
    if isinstance(error, ModuleNotFoundError) and error.name == "problem":
        return "it imports problem.py, which must be in the same folder"
    return "the builder failed: " + " ".join(f"{type(error).__name__}: {error}".split())


def finish(status: int, reply: str) -> NoReturn:
    for stream in sys.stdout, sys.stderr:
        if stream and not stream.closed:
            stream.flush()
    with open(REPLY, "wb", closefd=False) as pipe:
        pipe.write(reply.encode(errors="replace"))
    os._exit(status)  # Freeing a large program takes as long as building it.


def main() -> NoReturn:
    die_with_parent()
    keep_reply_private()
    faulthandler.enable()
    faulthandler.register(signal.SIGTERM, chain=True)  # At the time limit, show where it was.
    gc.set_threshold(1_000_000)  # Builders make many small objects and few cycles.
    path, shape = os.path.abspath(sys.argv[1]), [int(word) for word in sys.argv[2].split()]
    sys.argv = [path]
    sys.stdout = sys.stderr  # The same file already; now prints and tracebacks keep their order.
    try:
        reply = build(path, shape)
    except Unusable as error:
        finish(1, str(error))
    except BaseException as error:
        finish(1, show_traceback(error))
    finish(0, reply)


if __name__ == "__main__":
    main()
