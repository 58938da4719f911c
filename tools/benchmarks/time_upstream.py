"""Print the best time in seconds of one part of the take-home's own harness.

usage: time_upstream.py CHECKOUT PART REPEATS, where PART is
  loop    Machine.run alone
  trace   the same with its trace on
  input   drawing one input, running it and checking it, as the submission tests do
"""

import contextlib
import importlib
import io
import os
import sys
import time
from typing import Any, Callable

HEIGHT, ROUNDS, BATCH = 10, 16, 256


def prepare(tests: Any, part: str) -> Callable[[], object]:
    tree = tests.Tree.generate(HEIGHT)
    builder = tests.kernel_builder(HEIGHT, len(tree.values), BATCH, ROUNDS)  # cached from here on
    if part == "input":
        return lambda: tests.do_kernel_test(HEIGHT, ROUNDS, BATCH)
    memory = tests.build_mem_image(tree, tests.Input.generate(tree, BATCH, ROUNDS))
    machine = tests.Machine(memory, builder.instrs, builder.debug_info(), trace=part == "trace")
    machine.enable_pause = machine.enable_debug = False
    return lambda: machine.run()


def seconds(tests: Any, part: str) -> float:
    with contextlib.suppress(FileNotFoundError):
        os.remove("trace.json")  # as for ours: replacing a file makes some file systems flush it
    job = prepare(tests, part)
    with contextlib.redirect_stdout(io.StringIO()):
        start = time.perf_counter()
        job()
        return time.perf_counter() - start


def main(checkout: str, part: str, repeats: str) -> None:
    sys.path.insert(0, f"{checkout}/tests")
    tests = importlib.import_module("submission_tests")
    print(min(seconds(tests, part) for _ in range(int(repeats))))


if __name__ == "__main__":
    main(*sys.argv[1:])
