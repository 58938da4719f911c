"""Expressions with overloaded operators. Each result takes the next register of a ring, and a
bundle is filled from a window of the slots that wait. The first two levels are selected."""
from types import SimpleNamespace

ROOM = {"alu": 12, "valu": 6, "load": 2, "store": 2, "flow": 1}
RING, WINDOW, TOGETHER = 24, 48, 2


class Vec:
    def __init__(self, owner, at):
        self.owner, self.at = owner, at

    def __add__(self, other):
        return self.owner.binary("+", self, other)

    def __xor__(self, other):
        return self.owner.binary("^", self, other)

    def __and__(self, other):
        return self.owner.binary("&", self, other)

    def __lshift__(self, other):
        return self.owner.binary("<<", self, other)

    def __rshift__(self, other):
        return self.owner.binary(">>", self, other)


def span(at):
    return set(range(at, at + 8))


def fill(waiting):
    program = []
    while waiting:
        bundle, rest, made, wanted = {}, [], set(), set()
        for entry in waiting[:WINDOW]:
            engine, slot, reads, writes = entry
            is_free = not reads & made and not writes & (made | wanted)
            if is_free and len(bundle.get(engine, ())) < ROOM[engine]:
                bundle.setdefault(engine, []).append(slot)
            else:
                rest.append(entry)
                wanted |= reads
            made |= writes
        program.append(bundle)
        waiting[:WINDOW] = rest
    return program


class KernelBuilder:
    def __init__(self):
        self.todo, self.where, self.size, self.cache, self.turn = [], {}, 0, {}, 0
        self.ring = [self.space(f"r{n}") for n in range(RING)]

    def debug_info(self):
        return SimpleNamespace(scratch_map=self.where)

    def space(self, name, length=8):
        self.where[self.size] = (name, length)
        self.size += length
        return self.size - length

    def temp(self):
        self.turn += 1
        return Vec(self, self.ring[self.turn % RING])

    def number(self, n):
        at = self.space(f"n{n}", 1)
        self.todo.append(("load", ("const", at, n), set(), {at}))
        return at

    def everywhere(self, word, name):
        at = self.space(name)
        self.todo.append(("valu", ("vbroadcast", at, word), {word}, span(at)))
        return Vec(self, at)

    def lift(self, x):
        if not isinstance(x, Vec) and x not in self.cache:
            self.cache[x] = self.everywhere(self.number(x), f"all{x}")
        return x if isinstance(x, Vec) else self.cache[x]

    def apply(self, engine, op, into, inputs):
        into, inputs = into or self.temp(), [self.lift(x).at for x in inputs]
        reads = set().union(*map(span, inputs))
        self.todo.append((engine, (op, into.at, *inputs), reads, span(into.at)))
        return into

    def binary(self, op, a, b):
        return self.apply("valu", op, None, [a, b])

    def gather(self, address):
        out = self.temp()
        for i in range(8):
            slot = ("load", out.at + i, address.at + i)
            self.todo.append(("load", slot, {slot[2]}, {slot[1]}))
        return out

    def myhash(self, a, into):
        a = self.apply("valu", "multiply_add", None, [a, 4097, 0x7ED55D16])
        a = (a ^ 0xC761C23C) ^ (a >> 19)
        a = self.apply("valu", "multiply_add", None, [a, 33, 0x165667B1])
        a = (a + 0xD3A2646C) ^ (a << 9)
        a = self.apply("valu", "multiply_add", None, [a, 9, 0xFD7046C5])
        return self.apply("valu", "^", into, [a ^ 0xB55A4F09, a >> 16])

    def build_kernel(self, height, n_nodes, batch, rounds):
        top, tree = self.space("top"), self.number(7)
        self.todo.append(("load", ("vload", top, tree), {tree}, span(top)))
        root = self.everywhere(top, "root")
        left = self.everywhere(top + 1, "left")
        right = self.everywhere(top + 2, "right")
        state = [[Vec(self, self.space(f"{n}{k}")) for n in "vp"] for k in range(TOGETHER)]
        for first in range(0, batch, 8 * TOGETHER):
            homes = [self.number(7 + n_nodes + batch + first + 8 * k) for k in range(TOGETHER)]
            for (v, _), home in zip(state, homes):
                self.todo.append(("load", ("vload", v.at, home), {home}, span(v.at)))
            for r in range(rounds):
                depth = r % (height + 1)
                for v, path in state:
                    if depth == 0:
                        node = root
                    elif depth == 1:
                        node = self.apply("flow", "vselect", None, [path, right, left])
                    else:
                        node = self.gather(path + (7 + 2**depth - 1))
                    self.myhash(v ^ node, v)
                    if depth == 0:
                        self.apply("valu", "&", path, [v, 1])
                    elif depth < height:
                        self.apply("valu", "multiply_add", path, [path, 2, v & 1])
            for (v, _), home in zip(state, homes):
                self.todo.append(("store", ("vstore", home, v.at), {home} | span(v.at), set()))
        self.instrs = fill(self.todo)
