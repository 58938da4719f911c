"""Tree walks optimised by hand, in the ways that people do it.

As a take-home file, this builds the style that STYLE in the environment names.
"""

import os
import runpy
from dataclasses import dataclass
from pathlib import Path

STAGES = runpy.run_path(str(Path(__file__).resolve().parents[2] / "builders/problem.py"))["STAGES"]
LAST_CONSTANT = STAGES[-1][1]
WORD = 2**32


@dataclass
class Style:
    position: str = "index"  # or "from-one", "address", "or" or "choice"
    top: str = "saved-bits"  # or "index-bits", "differences", "one-hot", "masks" or "interpolated"
    top_depths: int = 4
    extra_groups: int = 0  # that choose at one more depth
    defers_constant: bool = False
    copy: str = ""  # where depths 4 to 7 are stored with that constant: "in-place" or "reversed"
    scalar_every: int = 0  # plain vector operation is done on alu
    scalar_addresses: bool = False
    tests_wrap: bool = False
    children: str = ""  # both are read before the hash, by "loads" or "vloads"
    scalar_groups: int = 0  # that do all their arithmetic on alu
    through_memory: bool = False  # values are stored and loaded again in every round


STYLES = {
    "saved-bits": Style(),
    "index-bits": Style(top="index-bits", tests_wrap=True, scalar_addresses=True),
    "differences": Style(position="address", top="differences", scalar_every=4),
    "one-hot": Style(position="from-one", top="one-hot", top_depths=3, scalar_every=3),
    "masks": Style(position="or", top="masks", extra_groups=9),
    "interpolated": Style(position="choice", top="interpolated", top_depths=3,
                          scalar_addresses=True),
    "deferred": Style(position="address", defers_constant=True, extra_groups=14, scalar_every=5),
    "encoded": Style(position="from-one", top="differences", defers_constant=True, copy="in-place"),
    "mirrored": Style(position="address", defers_constant=True, copy="reversed", scalar_every=2),
    "both-children": Style(children="loads", top_depths=3, defers_constant=True),
    "child-pairs": Style(children="vloads", position="address"),
    "scalar-groups": Style(scalar_groups=6, top="differences", through_memory=True),
}


class Walk:
    """Every result has a fresh address, and every slot its own bundle."""

    def __init__(self, style, height, nodes, batch):
        self.style, self.height, self.nodes, self.batch = style, height, nodes, batch
        self.code, self.made, self.top, self.plain_ops = [], {}, 1, 0
        self.is_scalar = False

    def emit(self, engine, *slot):
        self.code.append({engine: [slot]})

    def fresh(self):
        self.top += 8
        return self.top - 8

    def make(self, engine, op, *operands):
        result = self.fresh()
        self.emit(engine, op, result, *operands)
        return result

    def once(self, *slot):
        if slot not in self.made:
            self.made[slot] = self.make(*slot)
        return self.made[slot]

    def word(self, number):
        return self.once("flow", "add_imm", 0, number % WORD)

    def splat(self, word):
        return self.once("valu", "vbroadcast", word)

    def vector(self, number):
        return self.splat(self.word(number))

    def op(self, name, a, b, on_alu=False):
        self.plain_ops += 1
        every = self.style.scalar_every
        if not (on_alu or self.is_scalar or every and self.plain_ops % every == 0):
            return self.make("valu", name, a, b)
        result = self.fresh()
        for lane in range(8):
            self.emit("alu", name, result + lane, a + lane, b + lane)
        return result

    def madd(self, a, b, c):
        if self.is_scalar:
            return self.op("+", self.op("*", a, b), c)
        return self.make("valu", "multiply_add", a, b, c)

    def select(self, test, a, b):
        return self.make("flow", "vselect", test, a, b)

    def tree_words(self, first, is_encoded):
        words = self.once("load", "vload", self.word(7 + first))
        return self.once("valu", "^", words, self.vector(LAST_CONSTANT)) if is_encoded else words

    def node(self, index, is_encoded):
        return self.tree_words(index - index % 8, is_encoded) + index % 8

    def tree(self, entries, bits):
        if not bits:
            return self.splat(entries[0])
        if len(bits) == 1 and self.style.top == "differences":
            difference = self.once("alu", "-", entries[1], entries[0])
            return self.madd(bits[0], self.splat(difference), self.splat(entries[0]))
        clear, set_ = self.tree(entries[::2], bits[:-1]), self.tree(entries[1::2], bits[:-1])
        if self.style.top == "masks":
            mask = self.op("-", self.vector(0), bits[-1])
            return self.op("^", clear, self.op("&", self.op("^", clear, set_), mask))
        if self.style.top == "interpolated":
            return self.madd(bits[-1], self.op("-", set_, clear), clear)
        return self.select(bits[-1], set_, clear)

    def origin(self):
        """What the position exceeds the index by."""
        return {"from-one": 1, "or": 1, "address": 7}.get(self.style.position, 0)

    def choose(self, walker, depth, is_encoded):
        first = 2**depth - 1
        entries = [self.node(first + i, is_encoded) for i in range(2**depth)]
        if self.style.top == "one-hot":
            chosen = self.splat(entries[0])
            for i in range(1, 2**depth):
                is_it = self.op("==", walker["position"], self.vector(first + i + self.origin()))
                chosen = self.select(is_it, self.splat(entries[i]), chosen)
            return chosen
        if self.style.top == "index-bits":
            offset = self.op("-", walker["position"], self.vector(first + self.origin()))
            bits = [self.op("&", offset, self.vector(1 << i)) for i in reversed(range(depth))]
            return self.tree(entries, bits)
        return self.tree(entries[::-1] if self.style.defers_constant else entries, walker["bits"])

    def is_copied(self, depth):
        return bool(self.style.copy) and 4 <= depth <= min(7, self.height)

    def copy_tree(self):
        for first in (15 + at for at in range(0, 240, 8) if 15 + at < self.nodes):
            words, to = self.tree_words(first, True), 7 + first
            if self.style.copy == "reversed":
                forward, words, to = words, self.fresh(), self.mirror() - first - 7
                for lane in range(8):
                    self.emit("alu", "|", words + lane, forward + 7 - lane, forward + 7 - lane)
            self.emit("store", "vstore", self.word(to), words)

    def mirror(self):
        """A node's index plus the address of its reversed copy, among the indices."""
        return 7 + self.nodes + 254

    def gather(self, walker, depth):
        address, nodes = walker["position"], self.fresh()
        if self.is_copied(depth) and self.style.copy == "reversed":
            address = self.op("-", self.vector(self.mirror() + self.origin()), address)
        elif self.origin() != 7:
            address = self.op("+", address, self.vector(7 - self.origin()),
                              self.style.scalar_addresses)
        for lane in range(8):
            self.emit("load", "load_offset", nodes, address, lane)
        if self.style.defers_constant and not self.is_copied(depth):
            return self.op("^", nodes, self.vector(LAST_CONSTANT))
        return nodes

    def gather_children(self, walker, depth):
        """From the position of the round before."""
        left = self.madd(walker["parent"], self.vector(2), self.vector(1 - self.origin()))
        if self.style.children == "loads":
            both = [self.gather({"position": at}, depth)
                    for at in (left, self.op("+", left, self.vector(1)))]
        else:
            both = [self.fresh(), self.fresh()]
            for lane in range(8):
                pair = self.make("load", "vload", left + lane)
                for side in range(2):
                    self.emit("flow", "add_imm", both[side] + lane, pair + side, 0)
        return self.select(walker["bits"][-1], *both[::1 if self.style.defers_constant else -1])

    def hash(self, value):
        for stage in STAGES:
            mix, constant, combine, shift, amount = stage
            if combine == "+":
                value = self.madd(value, self.vector(2**amount + 1), self.vector(constant))
                continue
            is_left_out = stage is STAGES[-1] and self.style.defers_constant
            mixed = value if is_left_out else self.op(mix, value, self.vector(constant))
            value = self.op(combine, mixed, self.op(shift, value, self.vector(amount)))
        return value

    def descend(self, walker):
        bit, position = self.op("&", walker["value"], self.vector(1)), walker["position"]
        walker["bits"].append(bit)
        left, two = 1 - self.origin(), self.vector(2)
        if self.style.position == "or":
            return self.op("|", self.op("<<", position, self.vector(1)), bit)
        if self.style.position == "choice":
            children = [self.madd(position, two, self.vector(nth)) for nth in (2, 1)]
            return self.select(bit, *children)
        if self.style.defers_constant:
            step = self.select(bit, self.vector(left), self.vector(left + 1))
            return self.madd(position, two, step)
        return self.op("+", self.madd(position, two, self.vector(left)), bit)

    def step(self, walker, group, turn):
        depth = turn % (self.height + 1)
        self.is_scalar = group < self.style.scalar_groups
        if self.style.through_memory:
            self.emit("store", "vstore", walker["place"], walker["value"])
            walker["value"] = self.make("load", "vload", walker["place"])
        if depth < self.style.top_depths + (group < self.style.extra_groups):
            nodes = self.choose(walker, depth, self.style.defers_constant and turn > 0)
        elif self.style.children:
            nodes = self.gather_children(walker, depth)
        else:
            nodes = self.gather(walker, depth)
        walker["parent"] = walker["position"]
        walker["value"] = self.hash(self.op("^", walker["value"], nodes))
        position = self.descend(walker)
        if self.style.tests_wrap:
            position = self.op("*", position, self.op("<", position, self.vector(self.nodes)))
        elif depth == self.height:
            position = self.vector(self.origin())
        walker.update(position=position, bits=walker["bits"] if depth < self.height else [])

    def build(self, rounds):
        header = self.make("load", "vload", 0)
        places = [self.make("flow", "add_imm", header + 6, first)
                  for first in range(0, self.batch, 8)]
        walkers = [{"value": self.make("load", "vload", place), "bits": [], "place": place,
                    "position": self.vector(self.origin())} for place in places]
        for first in range(0, 32, 8):  # before the copy may overwrite them
            self.tree_words(first, False)
        if self.style.copy:
            self.copy_tree()
        steps = [(turn, group) for turn in range(rounds) for group in range(len(walkers))]
        for turn, group in sorted(steps, key=lambda step: step[0] + step[1] / 2):
            self.step(walkers[group], group, turn)
        for place, walker in zip(places, walkers):
            value = walker["value"]
            if self.style.defers_constant:
                value = self.op("^", value, self.vector(LAST_CONSTANT))
            self.emit("store", "vstore", place, value)
        return self.code


class KernelBuilder:
    def build_kernel(self, forest_height, n_nodes, batch_size, rounds):
        style = STYLES[os.environ["STYLE"]]
        self.instrs = Walk(style, forest_height, n_nodes, batch_size).build(rounds)
