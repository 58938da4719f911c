"""Tree walks that use the tricks of fast kernels, in any mix. Nothing here is packed."""

import itertools
from functools import reduce

MASK = 2**32 - 1
TOP = 2**31
C = [0x7ED55D16, 0xC761C23C, 0x165667B1, 0xD3A2646C, 0xFD7046C5, 0xB55A4F09]

HASHES = ["plain", "fused", "deferred", "moved", "complemented"]
PARITIES = ["and", "remainder", "shifts", "or", "compare", "early", "two_bits", "difference"]
INDICES = ["heap", "address", "mirrored", "wrapped", "modulo", "from_top", "gray"]
LOOKUPS = [
    "gather",
    "selects",
    "multiply_adds",
    "masks",
    "polynomial",
    "one_hot",
    "chain",
    "xor_first",
    "both_children",
    "both_hashes",
    "copied_tree",
    "conditional_stores",
    "shifted_stores",
    "branches",
    "jump_table",
]


class Word:
    """A scratch address. Operators emit slots."""

    def __init__(self, kernel, address):
        self.kernel, self.address = kernel, address

    def apply(self, op, other):
        other, result = self.kernel.word(other), self.kernel.fresh()
        self.kernel.emit("alu", op, result.address, self.address, other.address)
        return result


for _name, _op in dict(
    add="+", sub="-", mul="*", xor="^", lshift="<<", rshift=">>", mod="%", lt="<", or_="|", and_="&"
).items():
    setattr(Word, f"__{_name.rstrip('_')}__", lambda self, other, op=_op: self.apply(op, other))


class Kernel:
    KEPT, SCRATCH = 200, 1536

    def __init__(self, height, rounds, batch, hash_, parity, index, lookup, group=2):
        self.height, self.rounds, self.batch = height, rounds, batch
        self.hash, self.parity, self.index, self.lookup = hash_, parity, index, lookup
        self.nodes = 2 ** (height + 1) - 1
        self.spare, self.values = 7 + self.nodes, 7 + self.nodes + batch
        self.defers = hash_ == "deferred"
        self.bundles, self.tables, self.used = [], [], 0
        if lookup == "copied_tree":
            self.mirror_tree()
        for first in range(0, batch, group):
            self.walk(range(first, min(first + group, batch)))
        self.emit("flow", "halt")
        for table in self.tables:
            table()

    def emit(self, engine, *slot):
        self.bundles.append({engine: [list(slot)]})
        return self.bundles[-1][engine][0]

    def fresh(self, length=1):
        if self.used % (self.SCRATCH - self.KEPT) + length > self.SCRATCH - self.KEPT:
            self.used += -self.used % (self.SCRATCH - self.KEPT)
        self.used += length
        return Word(self, self.KEPT + (self.used - length) % (self.SCRATCH - self.KEPT))

    def word(self, value):
        if isinstance(value, Word):
            return value
        word = self.fresh()
        self.emit("load", "const", word.address, value & MASK)
        return word

    def keep(self, address, value):
        self.emit("flow", "add_imm", address, self.word(value).address, 0)
        return Word(self, address)

    def load(self, address):
        address, word = self.word(address), self.fresh()
        self.emit("load", "load", word.address, address.address)
        return word

    def store(self, address, value):
        self.emit("store", "store", self.word(address).address, self.word(value).address)

    def select(self, flag, one, zero):
        one, zero, word = self.word(one), self.word(zero), self.fresh()
        self.emit("flow", "select", word.address, flag.address, one.address, zero.address)
        return word

    def mirror_tree(self):
        """Reverses each depth in place, and encodes it."""
        for depth in range(self.height + 1):
            for offset in range((2**depth + 1) // 2):
                a, b = 6 + 2**depth + offset, 5 + 2 ** (depth + 1) - offset
                x, y = self.load(a) ^ 0x1234, self.load(b) ^ 0x1234
                self.store(a, y)
                self.store(b, x)

    def mix(self, a):
        """The hash, and its parity. A deferred constant is left out of the first."""
        if self.hash == "plain":
            a = (a + C[0]) + (a << 12)
            a = (a ^ C[1]) ^ (a >> 19)
            a = (a + C[2]) + (a << 5)
            y = (a + C[3]) ^ (a << 9)
        else:
            a = a * 4097 + C[0]
            if self.hash == "moved":
                a = a ^ (C[1] ^ C[1] >> 19)
                a = a ^ (a >> 19)
            else:
                a = (a ^ (a >> 19)) ^ C[1]
            if self.hash == "complemented":
                a = a ^ MASK ^ TOP
                left = a * 33 + (33 + TOP - C[2] - C[3] - 1)
                y = (left ^ MASK) ^ (a * (-33 * 512) + (C[2] - 33) * 512)
            else:
                y = (a * 33 + (C[2] + C[3])) ^ (a * (33 * 512) + C[2] * 512)
        a = y * 9 + C[4]
        bare = a ^ (a >> 16)
        value = bare if self.defers else bare ^ C[5]
        if self.parity == "early":
            return value, (y * (9 * 0x80008000) + C[4] * 0x80008000) < TOP
        if self.parity == "two_bits":
            return value, (a & 1) ^ ((a >> 16) & 1) ^ 1
        bit = {
            "and": lambda: value & 1,
            "remainder": lambda: value % 2,
            "shifts": lambda: (value * TOP) >> 31,
            "or": lambda: (value | -2) + 2,
            "compare": lambda: self.word(0) < (value << 31),
            "difference": lambda: value - ((value >> 1) << 1),
        }[self.parity]()
        return value, bit ^ 1 if self.defers else bit

    def address(self, bits):
        """Of the node that these turns lead to."""
        depth = len(bits)
        first = 6 + 2**depth
        if self.index == "address":
            return reduce(lambda at, bit: at * 2 + self.select(bit, -5, -6), bits, self.word(7))
        if self.index == "mirrored":
            offset = reduce(lambda at, bit: at + at + (bit ^ 1), bits, self.word(0))
            return self.word(first + 2**depth - 1) - offset
        if self.index == "from_top":
            path = reduce(lambda at, bit: (at >> 1) | (bit << 31), reversed(bits), self.word(0))
            return (path >> (32 - depth)) + first
        if self.index == "gray":
            path = reduce(lambda at, bit: (at << 1) ^ bit, bits, self.word(0))
            code = path ^ (path >> 1)
            return reduce(lambda at, k: at ^ (at >> k), [1, 2, 4, 8], code) + first
        index = self.word(0)
        for bit in bits:
            index = index * 2 + bit + 1
            if self.index == "wrapped":
                index = index * (index < self.nodes)
            if self.index == "modulo":
                index = index % self.nodes
        return index + 7

    def level(self, depth):
        return [self.load(6 + 2**depth + offset) for offset in range(2**depth)]

    def tree_of(self, pick, words, bits):
        for bit in reversed(bits):
            words = [pick(bit, one, zero) for zero, one in zip(words[::2], words[1::2])]
        return words[0]

    def polynomial(self, bits):
        terms = self.level(len(bits))
        for step in (2**i for i in range(len(bits))):
            terms = [term - terms[i - step] if i & step else term for i, term in enumerate(terms)]
        for i, (k, bit) in itertools.product(range(len(terms)), enumerate(reversed(bits))):
            terms[i] = terms[i] * bit if i >> k & 1 else terms[i]
        return reduce(Word.__add__, terms)

    def by_stores(self, bits):
        left = self.address(bits[:-1] + [self.word(0)])
        if self.lookup == "conditional_stores":
            self.store(self.select(bits[-1], 0, self.spare), self.load(left))
            self.store(self.select(bits[-1], self.spare, 0), self.load(left + 1))
            return self.load(self.spare)
        window, back = self.fresh(8), self.fresh(8)
        self.emit("load", "vload", window.address, (left - 3).address)
        self.emit("store", "vstore", (self.word(self.spare + 1) - bits[-1]).address, window.address)
        self.emit("load", "vload", back.address, self.word(self.spare).address)
        return Word(self, back.address + 4)

    def by_branch(self, value, bits):
        left, result = self.address(bits[:-1] + [self.word(0)]), self.fresh()
        jump = self.emit("flow", "cond_jump", bits[-1].address, None)
        self.keep(result.address, value ^ self.load(left))
        join = len(self.bundles)

        def out_of_line():
            jump[2], self.used = len(self.bundles), result.address - self.KEPT + 1
            self.keep(result.address, self.load(left + 1) ^ value)
            self.emit("flow", "jump", join)

        self.tables.append(out_of_line)
        return result

    def xor_node(self, value, bits):
        depth, way = len(bits), self.lookup
        if way == "copied_tree":
            return value ^ 0x1234 ^ self.load(self.word(11 + 3 * 2**depth) - self.address(bits))
        if depth and way == "both_children":
            left = self.address(bits[:-1] + [self.word(0)])
            return self.select(bits[-1], value ^ self.load(left + 1), self.load(left) ^ value)
        if depth > 2 and way.endswith("stores"):
            return value ^ self.by_stores(bits)
        if depth and way == "branches":
            return self.by_branch(value, bits)
        if depth > 4 or way not in LOOKUPS[1:8]:
            return value ^ self.load(self.address(bits))
        if way == "polynomial":
            return value ^ self.polynomial(bits)
        nodes = self.level(depth)
        if way == "xor_first":
            return self.tree_of(self.select, [value ^ node for node in nodes], bits)
        if way in ("one_hot", "chain"):
            at, node = self.address(bits), self.word(0)
            for offset, other in enumerate(nodes):
                here = at.apply("==", 6 + 2**depth + offset)
                node = node + here * other if way == "one_hot" else self.select(here, other, node)
            return value ^ node
        pick = {
            "selects": self.select,
            "multiply_adds": lambda bit, one, zero: bit * (one - zero) + zero,
            "masks": lambda bit, one, zero: zero ^ ((self.word(0) - bit) & (one ^ zero)),
        }[way]
        return value ^ self.tree_of(pick, nodes, bits)

    def by_table(self, values, paths):
        """One jump for all the walkers. Its entry does their xors and a little more."""
        depth, stride = len(paths[0]), 2 * len(paths) + 2
        level = [self.keep(160 + i, node) for i, node in enumerate(self.level(depth))]
        index = reduce(lambda at, bit: at * 2 + bit, itertools.chain(*paths), self.word(0))
        target, index = self.fresh(), index * stride
        base = self.emit("flow", "add_imm", target.address, index.address, None)
        self.emit("flow", "jump_indirect", target.address)
        join = len(self.bundles)

        def table():
            base[3] = len(self.bundles)
            for offsets in itertools.product(range(2**depth), repeat=len(paths)):
                for value, offset in zip(values, offsets):
                    self.emit("alu", "^", value.address, value.address, level[offset].address)
                    self.bundles.append({})
                self.emit("flow", "jump", join)
                self.bundles.append({})

        self.tables.append(table)
        return values

    def step(self, value, bits):
        if self.lookup != "both_hashes" or not bits:
            return self.mix(self.xor_node(value, bits))
        left = self.address(bits[:-1] + [self.word(0)])
        zero, one = self.mix(value ^ self.load(left)), self.mix(value ^ self.load(left + 1))
        return self.select(bits[-1], one[0], zero[0]), self.select(bits[-1], one[1], zero[1])

    def walk(self, walkers):
        values = [self.keep(20 * i, self.load(self.values + w)) for i, w in enumerate(walkers)]
        paths = [[] for _ in walkers]
        for round_ in range(self.rounds):
            if round_ % (self.height + 1) == 0:
                paths = [[] for _ in walkers]
            if self.defers and round_:
                values = [self.keep(value.address, value ^ C[5]) for value in values]
            jumps = self.lookup == "jump_table" and 0 < len(paths[0]) * len(paths) <= 8
            if jumps:
                values = self.by_table(values, paths)
            for i, bits in enumerate(paths):
                value, bit = self.mix(values[i]) if jumps else self.step(values[i], bits)
                self.keep(20 * i, value)
                paths[i] = bits + [self.keep(20 * i + 1 + len(bits), bit)]
        for walker, value in zip(walkers, values):
            self.store(self.values + walker, value ^ C[5] if self.defers else value)
