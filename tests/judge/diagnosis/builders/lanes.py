"""No vector arithmetic: twelve walkers at a time, one on each alu slot, and a bundle to a step.
The loop over the rounds is real, and the batch is unrolled."""
from types import SimpleNamespace

PIPE = [("+", 0x7ED55D16, "+", "<<", 12), ("^", 0xC761C23C, "^", ">>", 19),
        ("+", 0x165667B1, "+", "<<", 5), ("+", 0xD3A2646C, "^", "<<", 9),
        ("+", 0xFD7046C5, "+", "<<", 3), ("^", 0xB55A4F09, "^", ">>", 16)]
PORTS = {"alu": 12, "load": 2, "store": 2, "flow": 1}


class KernelBuilder:
    def __init__(self):
        self.instrs, self.cells, self.count, self.seen = [], {}, 0, {}

    def debug_info(self):
        return SimpleNamespace(scratch_map=self.cells)

    def array(self, name, n):
        self.cells[self.count] = (name, n)
        self.count += n
        return range(self.count - n, self.count)

    def burst(self, engine, slots):
        step = PORTS[engine]
        self.instrs += [{engine: slots[at:at + step]} for at in range(0, len(slots), step)]

    def number(self, value):
        if value not in self.seen:
            self.seen[value] = self.array(f"is{value}", 1)[0]
            self.burst("load", [("const", self.seen[value], value)])
        return self.seen[value]

    def build_kernel(self, height, n_nodes, batch, rounds):
        burst, number = self.burst, self.number
        val, idx = self.array("val", batch), self.array("idx", batch)
        a, b = self.array("a", 12), self.array("b", 12)
        ptr, todo = self.array("ptr", batch // 8), self.array("todo", 1)[0]
        one, two = number(1), number(2)
        tree = number(7)
        size = number(n_nodes)
        keys = [number(stage[1]) for stage in PIPE]
        counts = [number(stage[4]) for stage in PIPE]
        burst("load", [("const", p, 7 + n_nodes + batch + 8 * i) for i, p in enumerate(ptr)])
        burst("load", [("vload", val[8 * i], p) for i, p in enumerate(ptr)])
        burst("load", [("const", todo, rounds)])
        top = len(self.instrs)
        for first in range(0, batch, 12):
            team = list(zip(val[first:first + 12], idx[first:first + 12], a, b))
            burst("alu", [("+", x, i, tree) for v, i, x, y in team])
            burst("load", [("load", y, x) for v, i, x, y in team])
            burst("alu", [("^", v, v, y) for v, i, x, y in team])
            for (mix, _, join, shift, _), key, count in zip(PIPE, keys, counts):
                burst("alu", [(shift, x, v, count) for v, i, x, y in team])
                burst("alu", [(mix, v, v, key) for v, i, x, y in team])
                burst("alu", [(join, v, v, x) for v, i, x, y in team])
            burst("alu", [("&", x, v, one) for v, i, x, y in team])
            burst("alu", [("*", i, i, two) for v, i, x, y in team])
            burst("alu", [("+", x, x, one) for v, i, x, y in team])
            burst("alu", [("+", i, i, x) for v, i, x, y in team])
            burst("alu", [("<", y, i, size) for v, i, x, y in team])
            burst("alu", [("*", i, i, y) for v, i, x, y in team])
        burst("flow", [("add_imm", todo, todo, 2**32 - 1)])
        burst("flow", [("cond_jump", todo, top)])
        burst("store", [("vstore", p, val[8 * i]) for i, p in enumerate(ptr)])
