"""Print, as JSON, the median seconds that upstream and the package take for each job.

usage: time_package.py CHECKOUT PACKAGE_FOLDER KERNEL.json REPEATS

Each call gets a kernel of its own, made of new objects and with its slots in another order.
"""

import importlib
import json
import statistics
import sys
import time
from pathlib import Path
from typing import Any, Callable

HEIGHT, ROUNDS, BATCH, RUNS = 10, 16, 256, 8
Kernel = list[dict[str, list[tuple[Any, ...]]]]


def fresh(text: str, number: int) -> Kernel:
    """The kernel with each engine's slots rotated, which changes nothing that it computes."""
    return [
        {
            sys.intern(engine): [
                (sys.intern(op), *operands)
                for op, *operands in (rotated(slots, number) if engine != "store" else slots)
            ]
            for engine, slots in bundle.items()
        }
        for bundle in json.loads(text)
    ]


def rotated(slots: list[Any], distance: int) -> list[Any]:
    distance %= len(slots) or 1
    return slots[distance:] + slots[:distance]


def main(checkout: str, package: str, path: str, repeats: str) -> None:
    sys.path[:0] = [f"{checkout}/tests", package]
    upstream, vliw = map(importlib.import_module, ["frozen_problem", "vliw"])
    text, numbers = Path(path).read_text(), iter(range(sys.maxsize))

    def draw() -> Any:
        tree = upstream.Tree.generate(HEIGHT)
        return upstream.build_mem_image(tree, upstream.Input.generate(tree, BATCH, ROUNDS))

    def run(module: Any, kernel: Kernel, memory: list[int]) -> Any:
        machine = module.Machine(memory, kernel, None)
        machine.enable_pause = machine.enable_debug = False
        machine.run()
        return machine.mem

    def check_upstream(kernel: Kernel) -> bool:
        memory = draw()
        found = run(upstream, kernel, memory)
        *_, expected = upstream.reference_kernel2(memory)
        return bool(found[-BATCH:] == expected[-BATCH:])

    def seconds(job: Callable[[Kernel], object]) -> float:
        kernel = fresh(text, next(numbers))
        start = time.perf_counter()
        succeeded = job(kernel)
        end = time.perf_counter()
        assert succeeded
        return end - start

    def medians(*jobs: Callable[[Kernel], object]) -> list[float]:
        rounds = [[seconds(job) for job in jobs] for _ in range(2 * int(repeats) + 1)]
        return [statistics.median(times) for times in zip(*rounds)]

    memory = draw()
    figures = {
        "`Machine(...)` and `run()`": medians(
            lambda kernel: run(upstream, kernel, memory), lambda kernel: run(vliw, kernel, memory)
        ),
        f"`score(instrs, runs={RUNS})`": medians(
            lambda kernel: all(check_upstream(kernel) for _ in range(RUNS)),
            lambda kernel: vliw.score(kernel, runs=RUNS).correct,
        ),
    }
    print(json.dumps(figures))


if __name__ == "__main__":
    main(*sys.argv[1:])
