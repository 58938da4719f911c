"""Many calls with good, malformed and faulting programs neither crash nor grow the process.

VLIW_TEST_CASES=1000000 makes it a million.
"""

import contextlib
import gc
import os
import random
import resource
import sys
import unittest

import draw
import vliw

CALLS = int(os.environ.get("VLIW_TEST_CASES", 30_000))
TINY = {"height": 1, "rounds": 1, "batch": 32, "jobs": 1}
KERNEL = vliw.generate(**TINY, effort=0)


def call(number):
    chance = random.Random(number)
    program = KERNEL if number % 7 == 0 else draw.program(chance)
    with contextlib.suppress(vliw.Fault, vliw.Error):
        if number % 4:
            vliw.Machine(draw.MEMORY, program, scratch_size=128, value_trace={"zero": 0}).run()
        elif number % 100:
            result = vliw.score(program, **TINY, runs=chance.randrange(5))
            return number % 16 or (str(result), result.as_dict())
        else:
            return chance.choice([vliw.prove, vliw.analyze, vliw.pack])(program, **TINY)


def size():
    """Kilobytes at most, Python's blocks, and references to objects that never die."""
    gc.collect()
    shared = [None, True, False, 0, *draw.JUNK, KERNEL, KERNEL[0]]
    kilobytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return kilobytes, sys.getallocatedblocks(), sum(map(sys.getrefcount, shared))


class Soak(unittest.TestCase):
    def test_the_process_does_not_grow(self):
        for number in range(10_000):
            call(number)
        before = size()
        for number in range(CALLS):
            call(number)
        growth = [late - early for early, late in zip(before, size())]
        print(f"{CALLS} calls: kilobytes, blocks and references grew by {growth}")
        self.assertLess(growth[0], 2048)
        self.assertLess(growth[1], 200)
        self.assertLess(abs(growth[2]), 200)


if __name__ == "__main__":
    unittest.main()
