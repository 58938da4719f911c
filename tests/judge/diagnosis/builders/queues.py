"""Each vector of walkers has a list of steps, and a cycle takes the next step of each that fits.
The second level is selected, and a walker keeps the address of its node."""
from types import SimpleNamespace

V = 8
UNITS = {"alu": 12, "valu": 6, "load": 2, "store": 2, "flow": 1}
AFFINE = {0: (12, 0x7ED55D16), 2: (5, 0x165667B1), 4: (3, 0xFD7046C5)}
MIXED = {1: ("^", 0xC761C23C, ">>", 19), 3: ("+", 0xD3A2646C, "<<", 9),
         5: ("^", 0xB55A4F09, ">>", 16)}


def interleave(chains):
    """A step is the slots of one engine that may share a cycle. The next starts a cycle later."""
    bundles = []
    while chains:
        bundle = {}
        for chain in chains:
            engine, slots = chain[0]
            taken = bundle.setdefault(engine, [])
            room = UNITS[engine] - len(taken)
            taken += slots[:room]
            if len(slots) > room:
                chain[0] = engine, slots[room:]
            else:
                chain.pop(0)
        bundles.append({engine: slots for engine, slots in bundle.items() if slots})
        chains = [chain for chain in chains if chain]
    return bundles


class KernelBuilder:
    def __init__(self):
        self.layout, self.next, self.scalars, self.splats = {}, 0, [], []

    def debug_info(self):
        return SimpleNamespace(scratch_map=self.layout)

    def room(self, name, size=V):
        self.layout[self.next] = (name, size)
        self.next += size
        return self.next - size

    def scalar(self, name, value):
        cell = self.room(name, 1)
        self.scalars.append(("const", cell, value))
        return cell

    def vector(self, name, value):
        cells = self.room(name)
        self.splats.append(("vbroadcast", cells, self.scalar(name + "_", value)))
        return cells

    def chain(self, n, height, rounds):
        c, steps = self.c, []
        x, addr, p, q = (self.room(f"{name}{n}") for name in ("x", "addr", "p", "q"))
        ptr = self.room(f"ptr{n}", 1)
        steps.append(("flow", [("add_imm", ptr, c.values, n * V)]))
        steps.append(("load", [("vload", x, ptr)]))
        level = 0
        for remaining in range(rounds, 0, -1):
            if level >= 2:
                steps.append(("load", [("load", p + i, addr + i) for i in range(V)]))
            elif level == 1:
                steps.append(("flow", [("vselect", p, q, c.second, c.first)]))
            steps.append(("valu", [("^", x, x, p if level else c.root)]))
            for stage in range(6):
                if stage in AFFINE:
                    steps.append(("valu", [("multiply_add", x, x, c.mul[stage], c.add[stage])]))
                    continue
                mix, _, shift, _ = MIXED[stage]
                steps.append(("valu", [(mix, p, x, c.add[stage]),
                                       (shift, q, x, c.amount[stage])]))
                steps.append(("valu", [("^", x, p, q)]))
            level = 0 if level == height else level + 1
            if level and remaining > 1:
                work = [("&", q, x, c.one)]
                if level > 1:
                    work.append(("multiply_add", addr, addr, c.two, c.minus_six))
                steps.append(("valu", work))
                steps.append(("valu", [("+", addr, addr if level > 1 else c.eight, q)]))
        steps.append(("store", [("vstore", ptr, x)]))
        return steps

    def build_kernel(self, height, n_nodes, batch, rounds):
        c = self.c = SimpleNamespace(mul={}, add={}, amount={})
        c.values = self.scalar("values", 7 + n_nodes + batch)
        c.one, c.two = self.vector("one", 1), self.vector("two", 2)
        c.eight = self.vector("eight", 8)
        c.minus_six = self.vector("minus_six", 2**32 - 6)
        for stage, (bits, addend) in AFFINE.items():
            c.mul[stage] = self.vector(f"mul{stage}", 2**bits + 1)
            c.add[stage] = self.vector(f"add{stage}", addend)
        for stage, (_, constant, _, bits) in MIXED.items():
            c.add[stage] = self.vector(f"add{stage}", constant)
            c.amount[stage] = self.vector(f"amount{stage}", bits)
        nodes, tree = self.room("nodes"), self.scalar("tree", 7)
        c.root, c.first, c.second = self.room("root"), self.room("first"), self.room("second")
        self.splats.append(("vbroadcast", c.root, nodes))
        self.splats.append(("vbroadcast", c.first, nodes + 1))
        self.splats.append(("vbroadcast", c.second, nodes + 2))
        setup = [("load", self.scalars), ("load", [("vload", nodes, tree)]), ("valu", self.splats)]
        self.instrs = interleave([setup])
        self.instrs += interleave([self.chain(n, height, rounds) for n in range(batch // V)])
