"""A tree walk as people first pack it: vectors, gathers, and each slot as early as it can go."""

from collections import defaultdict

from problem import SLOTS, STAGES, Builder


class KernelBuilder(Builder):
    def __init__(self):
        super().__init__()
        self.readable = defaultdict(int)
        self.writable = defaultdict(int)
        self.vectors = {}

    def emit(self, engine, op, first, *rest):
        def words(address, wide):
            return range(address, address + (8 if wide else 1))

        wide_sources = engine == "valu" and op != "vbroadcast" or op == "vstore"
        reads = [] if op == "const" else [word for a in rest for word in words(a, wide_sources)]
        writes = words(first, engine == "valu" or op == "vload")
        if engine == "store":
            reads, writes = reads + [first], []
        cycle = max(self.readable[word] for word in [*reads, *writes])
        cycle = max([cycle] + [self.writable[word] for word in writes])
        while cycle < len(self.instrs) and len(self.instrs[cycle].get(engine, ())) == SLOTS[engine]:
            cycle += 1
        if cycle == len(self.instrs):
            self.instrs.append({})
        self.instrs[cycle].setdefault(engine, []).append((op, first, *rest))
        for word in reads:
            self.writable[word] = max(self.writable[word], cycle)
        for word in writes:
            self.readable[word] = cycle + 1

    def vector(self, value):
        if value not in self.vectors:
            self.vectors[value] = self.new(f"v{value:x}", 8)
            self.emit("valu", "vbroadcast", self.vectors[value], self.constant(value))
        return self.vectors[value]

    def walk_round(self, value, at, left, right, wraps, last):
        emit, vector = self.emit, self.vector
        for lane in range(8):
            emit("load", "load", left + lane, at + lane)
        emit("valu", "^", value, value, left)
        for mix, word, combine, shift, amount in STAGES:
            emit("valu", mix, left, value, vector(word))
            emit("valu", shift, right, value, vector(amount))
            emit("valu", combine, value, left, right)
        if last:
            return
        if wraps:
            emit("valu", "vbroadcast", at, self.constant(7))
        else:
            emit("valu", "&", left, value, vector(1))
            emit("valu", "multiply_add", at, at, vector(2), left)
            emit("valu", "-", at, at, vector(6))

    def build_kernel(self, height, nodes, batch, rounds):
        groups = [
            [self.new(f"{name}{group}", 8) for name in ("value", "at", "left", "right")]
            for group in range(batch // 8)
        ]
        homes = [self.constant(7 + nodes + batch + 8 * group) for group in range(len(groups))]
        for (value, at, _, _), home in zip(groups, homes):
            self.emit("load", "vload", value, home)
            self.emit("valu", "vbroadcast", at, self.constant(7))
        for round in range(rounds):
            for group in groups:
                self.walk_round(*group, round % (height + 1) == height, round == rounds - 1)
        for (value, *_), home in zip(groups, homes):
            self.emit("store", "vstore", home, value)
