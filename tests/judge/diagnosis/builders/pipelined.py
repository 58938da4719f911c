"""Bundles packed by hand: while one group is hashed, the next one's nodes are gathered."""
from types import SimpleNamespace

LANES = 8
ADDS = [0x7ED55D16, 0xC761C23C, 0x165667B1, 0xD3A2646C, 0xFD7046C5, 0xB55A4F09]


class KernelBuilder:
    def __init__(self):
        self.instrs, self.names, self.top = [], {}, 0

    def debug_info(self):
        return SimpleNamespace(scratch_map=self.names)

    def alloc(self, name, size=LANES):
        self.names[self.top] = (name, size)
        self.top += size
        return self.top - size

    def splat(self, number):
        vector = self.alloc(f"v{number:x}")
        self.instrs.append({"load": [("const", self.word, number)]})
        self.instrs.append({"valu": [("vbroadcast", vector, self.word)]})
        return vector

    def gather(self, group):
        node, addr = self.node[group % 2], self.addr[group]
        return [("load_offset", node, addr, lane) for lane in range(LANES)]

    def steps(self, group, is_leaf):
        v, addr, t, u, k = self.val[group], self.addr[group], self.t, self.u, self.k
        yield [("^", v, v, self.node[group % 2])]
        yield [("multiply_add", v, v, self.m4097, k[0])]
        yield [("^", t, v, k[1]),
               (">>", u, v, self.s19)]
        yield [("^", v, t, u)]
        yield [("multiply_add", v, v, self.m33, k[2])]
        yield [("+", t, v, k[3]),
               ("<<", u, v, self.nine)]
        yield [("^", v, u, t)]
        yield [("multiply_add", v, v, self.nine, k[4])]
        yield [("^", t, v, k[5]),
               (">>", u, v, self.s16)]
        yield [("^", v, t, u)]  # the hash is done
        if is_leaf:
            yield [("|", addr, self.root, self.root)]
        else:
            yield [("&", t, v, self.one),
                   ("multiply_add", addr, addr, self.two, self.bias)]
            yield [("+", addr, addr, t)]

    def build_kernel(self, height, n_nodes, batch, rounds):
        groups = batch // LANES
        self.word, pointer = self.alloc("word", 1), self.alloc("pointer", 1)
        self.node = [self.alloc("node_a"), self.alloc("node_b")]
        self.t = self.alloc("t")
        self.u = self.alloc("u")
        self.val = [self.alloc(f"val{g}") for g in range(groups)]
        self.addr = [self.alloc(f"addr{g}") for g in range(groups)]
        self.k = [self.splat(number) for number in ADDS]
        self.one, self.two, self.nine = self.splat(1), self.splat(2), self.splat(9)
        self.m4097, self.m33 = self.splat(4097), self.splat(33)
        self.s19, self.s16 = self.splat(19), self.splat(16)
        self.root = self.splat(7)
        self.bias = self.splat(2**32 - 6)
        self.instrs.append({"load": [("const", pointer, 7 + n_nodes + batch)]})
        for g in range(groups):
            self.instrs.append({"load": [("vload", self.val[g], pointer)],
                                "valu": [("|", self.addr[g], self.root, self.root)],
                                "flow": [("add_imm", pointer, pointer, LANES)]})
        work = [(r, g) for r in range(rounds) for g in range(groups)]
        self.instrs += [{"load": [slot]} for slot in self.gather(0)]
        for at, (r, g) in enumerate(work):
            loads = self.gather(work[at + 1][1]) if at + 1 < len(work) else []
            for slots in self.steps(g, r % (height + 1) == height):
                self.instrs.append({"valu": slots, "load": loads[:2]})
                loads = loads[2:]
        for g in reversed(range(groups)):
            self.instrs.append({"flow": [("add_imm", pointer, pointer, -LANES)]})
            self.instrs.append({"store": [("vstore", pointer, self.val[g])]})
