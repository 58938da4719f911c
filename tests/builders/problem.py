"""Stands where the take-home's problem.py does, with what the builders beside it share."""

from types import SimpleNamespace

SLOTS = {"alu": 12, "valu": 6, "load": 2, "store": 2, "flow": 1}
STAGES = [
    ("+", 0x7ED55D16, "+", "<<", 12),
    ("^", 0xC761C23C, "^", ">>", 19),
    ("+", 0x165667B1, "+", "<<", 5),
    ("+", 0xD3A2646C, "^", "<<", 9),
    ("+", 0xFD7046C5, "+", "<<", 3),
    ("^", 0xB55A4F09, "^", ">>", 16),
]


class Builder:
    def __init__(self):
        self.instrs = []
        self.names = {}
        self.top = 0
        self.constants = {}

    def debug_info(self):
        return SimpleNamespace(scratch_map=self.names)

    def new(self, name, length=1):
        self.names[self.top] = (name, length)
        self.top += length
        return self.top - length

    def emit(self, engine, *slot):
        self.instrs.append({engine: [slot]})

    def constant(self, value):
        if value not in self.constants:
            self.constants[value] = self.new(f"c{value:x}")
            self.emit("load", "const", self.constants[value], value)
        return self.constants[value]
