"""The line that a builder's slot is traced to, however it is made, and that tracing is harmless."""

import json
import re
import unittest

from cli import CliTest

# Each slot sets a constant to the number of the line that should be blamed for it.
WAYS = '''from __future__ import annotations
import dataclasses
import inspect

@dataclasses.dataclass
class Pair:
    both: tuple[int, ("a", "b")]

class KernelBuilder:
    def emit(self, engine, *slot):
        """A docstring."""
        self.instrs.append({engine: [slot]})

    def build_kernel(self, *shape):
        self.instrs, op = [], "const"
        slots = [("const", 0, 16)]
        slots.append([op, 0, 17])
        slots.append((op,) + (0, 18))
        slots.append(tuple(part for part in iter([op, 0, 19])))
        whole = ("load", op, 0, 21)
        slots.append(whole[1:])
        slots += [(op, lane, 22) for lane in range(2)]
        self.instrs += [{"load": [slot]} for slot in slots]
        self.emit("load", op, 0, 24)
        self.emit("load", "const", 0, 25)
        marks = inspect.sys.modules["_marks"]
        dropped = sum(len((op, 0, i)) for i in range(100))
        marks.sweep()
        assert dropped and len(marks.made) < 50
        assert Pair.__annotations__["both"] == "tuple[int, ('a', 'b')]"
        assert self.emit.__doc__ == "A docstring."
        assert "vliw" not in inspect.getsource(self.emit) + " ".join(globals())
        assert (op, 1) in [("const", 1)] and {(1, 2): 3}[1, 2] == 3
'''

SHIPS_ITS_CODE = """
def slot(op):
    return (op, 0, 1)

class KernelBuilder:
    def build_kernel(self, *shape):
        elsewhere = type(slot)(slot.__code__, {"__builtins__": {}})
        self.instrs = [{"load": [elsewhere("const")]}]
"""


class Marks(CliTest):
    def details(self, source):
        self.write("none.json", [])
        self.vliw("trace", self.write("k.py", source), "--memory", "none.json", "-o", "t.html")
        return json.loads(re.search(r'id="details-0">(.*?)</script>', self.read("t.html"))[1])

    def test_each_way_to_make_a_slot_has_its_line(self):
        details = self.details(WAYS)
        self.assertEqual(details["line"], [16, 17, 18, 19, 21, 22, 22, 24, 25])
        self.assertEqual(details["values"], details["line"])

    def test_code_that_cannot_be_marked_goes_without_lines(self):
        details = self.details(SHIPS_ITS_CODE)
        self.assertEqual((details["values"], details["line"]), ([1], []))


if __name__ == "__main__":
    unittest.main()
