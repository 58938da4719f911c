"""Real loops: rounds outside and pairs of groups inside, with the walkers in memory."""
from types import SimpleNamespace

STAGES = [("+", 0x7ED55D16, "+", "<<", 12), ("^", 0xC761C23C, "^", ">>", 19),
          ("+", 0x165667B1, "+", "<<", 5), ("+", 0xD3A2646C, "^", "<<", 9),
          ("+", 0xFD7046C5, "+", "<<", 3), ("^", 0xB55A4F09, "^", ">>", 16)]
BOTH = range(2)


class KernelBuilder:
    def __init__(self):
        self.instrs, self.names, self.top = [], {}, 0

    def debug_info(self):
        return SimpleNamespace(scratch_map=self.names)

    def new(self, name, size=1):
        self.names[self.top] = (name, size)
        self.top += size
        return self.top - size

    def cycle(self, **engines):
        self.instrs.append(engines)

    def spread(self, number):
        word, vector = self.new(f"c{number:x}"), self.new(f"v{number:x}", 8)
        self.cycle(load=[("const", word, number)])
        self.cycle(valu=[("vbroadcast", vector, word)])
        return vector

    def build_kernel(self, *shape):
        cycle, header = self.cycle, self.new("header", 8)
        zero, r, i, more = (self.new(name) for name in ("zero", "r", "i", "more"))
        nodes, tree = self.new("nodes", 8), self.new("tree", 8)
        idx, val, x, y = ([self.new(f"{n}{h}", 8) for h in BOTH] for n in ("idx", "val", "x", "y"))
        pi, pv = ([self.new(f"{n}{h}") for h in BOTH] for n in ("pi", "pv"))
        one, two = self.spread(1), self.spread(2)
        stages = [(a, self.spread(c), b, s, self.spread(n)) for a, c, b, s, n in STAGES]
        cycle(load=[("vload", header, zero)])
        cycle(valu=[("vbroadcast", nodes, header + 1)])
        cycle(valu=[("vbroadcast", tree, header + 4)])
        outer = len(self.instrs)
        cycle(load=[("const", i, 0)])
        inner = len(self.instrs)
        cycle(alu=[("+", pi[0], header + 5, i),
                   ("+", pv[0], header + 6, i)])
        cycle(flow=[("add_imm", pi[1], pi[0], 8)])
        cycle(flow=[("add_imm", pv[1], pv[0], 8)])
        cycle(load=[("vload", idx[h], pi[h]) for h in BOTH])
        cycle(load=[("vload", val[h], pv[h]) for h in BOTH],
              valu=[("+", x[h], idx[h], tree) for h in BOTH])
        for lane in range(8):
            cycle(load=[("load", y[h] + lane, x[h] + lane) for h in BOTH])
        cycle(valu=[("^", val[h], val[h], y[h]) for h in BOTH])
        for first, constant, join, shift, amount in stages:
            cycle(valu=[(first, x[h], val[h], constant) for h in BOTH]
                  + [(shift, y[h], val[h], amount) for h in BOTH])
            cycle(valu=[(join, val[h], x[h], y[h]) for h in BOTH])
        cycle(valu=[("&", x[h], val[h], one) for h in BOTH]
              + [("multiply_add", idx[h], idx[h], two, one) for h in BOTH])
        cycle(valu=[("+", idx[h], idx[h], x[h]) for h in BOTH])
        cycle(valu=[("<", y[h], idx[h], nodes) for h in BOTH])
        cycle(valu=[("*", idx[h], idx[h], y[h]) for h in BOTH])
        cycle(store=[("vstore", pv[h], val[h]) for h in BOTH],
              flow=[("add_imm", i, i, 16)])
        cycle(store=[("vstore", pi[h], idx[h]) for h in BOTH],
              alu=[("<", more, i, header + 2)])
        cycle(flow=[("cond_jump", more, inner)])
        cycle(flow=[("add_imm", r, r, 1)])
        cycle(alu=[("<", more, r, header)])
        cycle(flow=[("cond_jump", more, outer)])
