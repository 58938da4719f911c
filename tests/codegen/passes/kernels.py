"""Tree walks as a newcomer would write them, at one slot a bundle.

As a take-home file, this builds the vector walk with a fresh scratch word for every result.
"""

import runpy
from pathlib import Path

TESTS = Path(__file__).resolve().parents[2]
STAGES = runpy.run_path(str(TESTS / "builders/problem.py"))["STAGES"]


class Walk:
    """`lanes` is 1 for scalar code or 8 for vectors."""

    def __init__(self, lanes, reuses_scratch=True):
        self.lanes = lanes
        self.engine = "valu" if lanes > 1 else "alu"
        self.prefix = "v" if lanes > 1 else ""
        self.reuses_scratch = reuses_scratch
        self.setup, self.code, self.constants = [], [], {}
        self.top, self.next_temporary = 400, 0

    def emit(self, engine, *slot):
        self.code.append({engine: [list(slot)]})

    def allocate(self, words):
        self.top += words
        return self.top - words

    def make(self, engine, op, *operands):
        result = self.next_temporary if self.reuses_scratch else self.allocate(self.lanes)
        self.next_temporary += self.lanes
        self.emit(engine, op, result, *operands)
        return result

    def compute(self, op, a, b):
        return self.make(self.engine, op, a, b)

    def once(self, engine, op, operand, words=1):
        if (op, operand) not in self.constants:
            self.constants[op, operand] = self.allocate(words)
            self.setup.append({engine: [[op, self.constants[op, operand], operand]]})
        return self.constants[op, operand]

    def word(self, value):
        return self.once("load", "const", value)

    def header(self, index):
        return self.once("load", "load", self.word(index))

    def wide(self, scalar):
        return self.once("valu", "vbroadcast", scalar, 8) if self.lanes > 1 else scalar

    def constant(self, value):
        return self.wide(self.word(value))

    def descend(self, index, value):
        self.next_temporary = 4 * self.lanes
        node = self.compute("+", self.wide(self.header(4)), index)
        for lane in range(self.lanes):
            self.emit("load", "load_offset", node, node, lane)
        value = self.compute("^", value, node)
        for mix, constant, combine, shift, amount in STAGES:
            mixed = self.compute(mix, value, self.constant(constant))
            value = self.compute(combine, mixed, self.compute(shift, value, self.constant(amount)))
        zero, one, two = map(self.constant, range(3))
        is_even = self.compute("==", self.compute("%", value, two), zero)
        child = self.make("flow", self.prefix + "select", is_even, one, two)
        index = self.compute("+", self.compute("*", index, two), child)
        is_inside = self.compute("<", index, self.wide(self.header(1)))
        return self.make("flow", self.prefix + "select", is_inside, index, zero), value

    def places(self, offset):
        """The addresses of the index and value of the walker whose number is in `offset`."""
        self.next_temporary = 0
        return [self.make("alu", "+", self.header(i), offset) for i in (5, 6)]

    def step(self, offset):
        places = self.places(offset)
        state = [self.make("load", self.prefix + "load", place) for place in places]
        for place, result in zip(places, self.descend(*state)):
            self.emit("store", self.prefix + "store", place, result)

    def through_memory(self, rounds, batch):
        """Each round loads and stores every walker."""
        for _ in range(rounds):
            for first in range(0, batch, self.lanes):
                self.step(self.word(first))
        return self.setup + self.code

    def in_scratch(self, rounds, batch):
        """The walkers are loaded once and stored once. Scratch must not be reused."""
        offsets = [self.word(first) for first in range(0, batch, self.lanes)]
        places = [self.places(offset) for offset in offsets]
        states = [[self.make("load", self.prefix + "load", at) for at in pair] for pair in places]
        for _ in range(rounds):
            states = [self.descend(*state) for state in states]
        for pair, state in zip(places, states):
            for place, result in zip(pair, state):
                self.emit("store", self.prefix + "store", place, result)
        return self.setup + self.code

    def looping(self):
        """With the rounds and the batch taken from the header."""
        rounds, first, again = (self.allocate(1) for _ in range(3))
        self.emit("load", "const", first, 0)
        self.step(first)
        for counter, stride, limit, start in ((first, self.lanes, 2, 1), (rounds, 1, 0, 0)):
            self.emit("flow", "add_imm", counter, counter, stride)
            self.emit("alu", "<", again, counter, self.header(limit))
            self.emit("flow", "cond_jump_rel", again, start - len(self.code) - 1)
        return self.setup + self.code


class KernelBuilder:
    def build_kernel(self, forest_height, n_nodes, batch_size, rounds):
        self.instrs = Walk(8, reuses_scratch=False).in_scratch(rounds, batch_size)
