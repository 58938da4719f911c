"""Run a take-home file's builder and hand its program to vliw.

Arguments: FILE "HEIGHT NODES BATCH ROUNDS" CLASS LINES, of which the last two may be empty. The
reply goes to descriptor 3, so the builder is free to print. It is a series of records, each a word,
a space, a count of bytes, a space, those bytes and a zero; reply.c lists the words.
The last is "program" or "failure".
"""

import contextlib
import faulthandler
import fcntl
import gc
import importlib.machinery
import importlib.util
import os
import random
import re
import signal
import sys
from collections.abc import Callable, Sized
from typing import Any, NoReturn

import _bundles
import _lines

REPLY = 3
LIFELINE = 4
BUNDLES_AT_ONCE = 256  # as JSON, whose pieces then stay in the cache
RANDOM_SEED = "vliw builder"  # text, so that it is the state of no numbered seed of the inputs


class Unusable(Exception):
    """The file ran, but is not a take-home file."""


def send_bytes(word: str, *parts: bytes) -> None:
    with open(REPLY, "wb", closefd=False) as pipe:
        pipe.writelines([f"{word} {sum(map(len, parts))} ".encode(), *parts, b"\0"])


def send(word: str, text: str = "") -> None:
    text = text.replace("\0", " ")
    try:
        send_bytes(word, os.fsencode(text))
    except UnicodeError:
        send_bytes(word, text.encode(errors="replace"))


def die_with_parent() -> None:
    """vliw holds the other end of the lifeline. When that closes, SIGIO ends our whole group."""
    if sys.platform != "linux":  # Elsewhere the signal is ignored unless it is handled.
        signal.signal(signal.SIGIO, lambda *_: os.killpg(0, signal.SIGKILL))
    fcntl.fcntl(LIFELINE, fcntl.F_SETOWN, -os.getpid())
    fcntl.fcntl(LIFELINE, fcntl.F_SETFL, os.O_ASYNC)


def keep_reply_private() -> None:
    """A worker process that kept the reply open would keep vliw waiting for its end."""
    os.set_inheritable(REPLY, False)
    null = os.open(os.devnull, os.O_WRONLY)
    os.register_at_fork(after_in_child=lambda: os.dup2(null, REPLY))


class FileWatch:
    """Reports each file as it is opened, so that a build which dies has told of them too."""

    def __init__(self) -> None:
        self.told: set[tuple[str, str]] = set()
        self.is_on = True

        # Python calls a bare function much faster than a method, and calls this one very often.
        def notice(event: str, arguments: tuple[Any, ...]) -> None:
            if event == "open":
                self.tell("wrote" if arguments[2] & os.O_ACCMODE else "read", arguments[0])
            elif event == "os.rename":
                self.tell("wrote", arguments[1])

        sys.addaudithook(notice)

    def tell(self, word: str, name: Any) -> None:
        if not self.is_on or isinstance(name, int):
            return
        with contextlib.suppress(OSError, ValueError, TypeError):
            path = os.path.abspath(os.fsdecode(name))
            if path.endswith(".pyc") and "__pycache__" in path:
                path = importlib.util.source_from_cache(path)
            is_new = (word, path) not in self.told and _lines.is_users(path)
            if is_new and (word == "wrote" or os.path.isfile(path)):
                self.told.add((word, path))
                send(word, path)


class FixedRandom:
    """Stands in for the system's entropy in the random module, and notes whether it was used."""

    def __init__(self) -> None:
        self.seed_generator = random.Random.seed
        self.seeds_given = 0
        self.was_drawn = False
        random.seed(RANDOM_SEED)
        self.start: Any = random.getstate()  # None once the builder has chosen a seed
        self.seed_shared = random.seed
        setattr(random, "seed", self.reseed_shared)
        setattr(random.Random, "seed", lambda *given, **named: self.reseed(*given, **named))
        os.register_at_fork(
            after_in_parent=self.next_seed,
            after_in_child=lambda: self.seed_shared(self.next_seed()),
        )

    def next_seed(self) -> str:
        self.seeds_given += 1
        return f"{RANDOM_SEED} {self.seeds_given}"

    def chosen(self, seed: Any) -> Any:
        frame = sys._getframe()
        while frame.f_back and frame.f_code.co_filename in ("<vliw>", random.__file__):
            frame = frame.f_back
        if seed is not None or not _lines.is_users(frame.f_code.co_filename):
            return seed  # The names of temporary files, for one, should stay unpredictable.
        self.was_drawn = True
        return self.next_seed()

    def reseed(self, generator: random.Random, a: Any = None, version: int = 2) -> None:
        self.seed_generator(generator, self.chosen(a), version)

    def reseed_shared(self, a: Any = None, version: int = 2) -> None:
        self.was_drawn, self.start = self.drew(), None
        self.seed_shared(self.chosen(a), version)

    def drew(self) -> bool:
        return self.was_drawn or self.start not in (None, random.getstate())


def import_file(path: str, marks: Any) -> Any:
    name = os.path.splitext(os.path.basename(path))[0]
    loader = importlib.machinery.SourceFileLoader(name, path)
    spec = importlib.util.spec_from_loader(name, loader)
    assert spec
    module = importlib.util.module_from_spec(spec)
    sys.modules.setdefault(name, module)
    sys.path.insert(0, os.path.dirname(path))
    # Never from a .pyc, which cannot tell two edits in one second apart.
    text = loader.get_data(path)
    code = marks.compile_marked(text, path) if marks else compile(text, path, "exec")
    exec(code, vars(module))
    return module


def choose_class(module: Any, asked: str) -> Any:
    members = dict(vars(module))
    builders = [
        name
        for name, value in members.items()
        if isinstance(value, type) and hasattr(value, "build_kernel")
    ]
    own = [name for name in builders if members[name].__module__ == module.__name__] or builders
    is_alone = len({members[name] for name in own}) == 1
    is_clear = is_alone and not asked and not hasattr(module, "KernelBuilder")
    name = own[0] if is_clear else asked or "KernelBuilder"
    chosen = getattr(module, name, None)
    others = [other for other in builders if members[other] is not chosen]
    for other in others:
        send("other", other)
    if not callable(chosen):
        choice = f"; its builders are {', '.join(others)}" if others else ""
        raise Unusable(f"it defines no {name}{choice}")
    send("class", name)
    if not hasattr(module, "KernelBuilder"):
        send("upstream", f"its builder is called {name}, not KernelBuilder")
    elif chosen is not module.KernelBuilder:
        send("upstream", f"they build with KernelBuilder, not {name}")
    return chosen


def debug_info(builder: Any) -> Any:
    if not hasattr(builder, "debug_info"):
        send("upstream", f"its {type(builder).__name__} has no debug_info")
        return None
    try:
        return builder.debug_info()
    except Exception as error:
        send("upstream", f"its debug_info raises {summary(error)}")
        return None


def send_lines(marks: Any, path: str, bundles: list[Any]) -> None:
    finder = _lines.Finder()
    finder.lines_of(path)
    for word, numbers in marks.records(finder, bundles).items():
        send_bytes(word, numbers)
    for name, text in finder.sources:
        send("source", name)
        send("text", text)


def careful_json(bundles: list[Any], first_pc: int) -> str:
    failure = _bundles.find_iterator(bundles, first_pc)
    if failure:
        send("upstream", failure)
    return f"[{','.join(map(_bundles.bundle_json, bundles))}]"


def program_json(bundles: Any) -> list[bytes]:
    if not isinstance(bundles, list) or not bundles:
        return [_bundles.bundle_json(bundles).encode()]
    parts = []
    for pc in range(0, len(bundles), BUNDLES_AT_ONCE):
        end = pc + BUNDLES_AT_ONCE
        some = bundles[pc:end]
        text = _bundles.plain_json(some) or careful_json(some, pc)
        parts += [b"," if pc else b"[", text[1:-1].encode()]
    return [*parts, b"]"]


def own_shape(builder: Any) -> list[int]:
    """A file that vliw wrote keeps its directives, and so its shape, when it is edited."""
    shape = []
    for directive in getattr(builder, "vliw_directives", ()):
        send("directive", directive)
        if found := re.match(r"\.shape height=(\d+) rounds=(\d+) batch=(\d+)", directive):
            height, rounds, batch = map(int, found.groups())
            shape = [height, 2 ** (height + 1) - 1, batch, rounds]
    return shape


def build(path: str, shape: list[int], class_name: str, wants_lines: bool) -> list[bytes]:
    marks = sys.modules["_marks"] if wants_lines else None
    watch, entropy = FileWatch(), FixedRandom()
    if marks:
        marks.start()
    builder = choose_class(import_file(path, marks), class_name)()
    builder.build_kernel(*(own_shape(builder) or shape))
    if not hasattr(builder, "instrs"):
        raise Unusable(f"its {type(builder).__name__} has no list called instrs")
    names = _bundles.scratch_names(debug_info(builder))
    send("names", "".join(f"{address} {length} {name}\n" for address, length, name in names))
    instrs = builder.instrs
    if not isinstance(instrs, Sized) or not hasattr(instrs, "__getitem__"):
        send("upstream", f"its instrs is a {type(instrs).__name__}, not a list")
    bundles = _bundles.as_list(instrs)
    watch.is_on = False
    gc.disable()
    if marks and isinstance(bundles, list):
        send_lines(marks, path, bundles)
    parts = program_json(bundles)
    if entropy.drew():
        send("random")
    return parts


def summary(error: BaseException) -> str:
    return " ".join(f"{type(error).__name__}: {error}".split())


def show_traceback(error: BaseException) -> str:
    """Print the builder's traceback without our own frames, and return a summary."""
    import traceback  # slow to import, and seldom needed

    frames = error.__traceback__
    while frames and frames.tb_frame.f_code.co_filename == "<vliw>":
        frames = frames.tb_next
    traceback.print_exception(type(error), error, frames)
    if isinstance(error, ModuleNotFoundError) and error.name == "problem":
        return "it imports problem.py, which must be in the same folder"
    return f"the builder failed: {summary(error)}"


def finish(send_last: Callable[[], None]) -> NoReturn:
    for stream in sys.stdout, sys.stderr:
        with contextlib.suppress(Exception):
            stream.flush()
    send_last()
    os._exit(0)  # Freeing a large program takes as long as building it.


def main() -> NoReturn:
    die_with_parent()
    keep_reply_private()
    faulthandler.enable()
    faulthandler.register(signal.SIGTERM, chain=True)  # At the time limit, show where it was.
    gc.set_threshold(2_000_000)  # Builders make many small objects and few cycles.
    file, sizes, class_name, lines = sys.argv[1:]
    path, shape = os.path.abspath(file), [int(word) for word in sizes.split()]
    sys.argv = [path]
    sys.stdout = sys.stderr  # The same file already; now prints and tracebacks keep their order.
    try:
        parts = build(path, shape, class_name, bool(lines))
    except BaseException as error:
        reason = str(error) if isinstance(error, Unusable) else show_traceback(error)
        finish(lambda: send("failure", reason))
    finish(lambda: send_bytes("program", *parts))


if __name__ == "__main__":
    main()
