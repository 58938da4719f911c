"""Every fourth group runs on alu, a lane at a time. Indices start at 1 and count the other way,
values carry the hash's last constant, and the nodes of three levels are ready in scratch."""
from types import SimpleNamespace

PER_CYCLE = {"alu": 12, "valu": 6, "load": 2, "store": 2, "flow": 1}
LAST = 0xB55A4F09
IN_FLIGHT = 8


class Timeline:
    def __init__(self):
        self.rows, self.ready, self.busy = [], {}, {}

    def place(self, engine, slot, src, dst):
        at = max([self.ready.get(w, 0) for w in src + dst] + [self.busy.get(w, 0) for w in dst])
        while at < len(self.rows) and len(self.rows[at].get(engine, ())) >= PER_CYCLE[engine]:
            at += 1
        self.rows += [{} for _ in range(at + 1 - len(self.rows))]
        self.rows[at].setdefault(engine, []).append(slot)
        for w in src:
            self.busy[w] = max(self.busy.get(w, 0), at)
        for w in dst:
            self.ready[w] = at + 1


def eight(*bases):
    return [base + i for base in bases for i in range(8)]


class KernelBuilder:
    def __init__(self):
        self.line, self.symbols, self.brk, self.pool = Timeline(), {}, 0, {}

    def debug_info(self):
        return SimpleNamespace(scratch_map=self.symbols)

    def take(self, name, n=8):
        self.symbols[self.brk] = (name, n)
        self.brk += n
        return self.brk - n

    def lit(self, n):
        at = self.take(f"lit{n:x}", 1)
        self.line.place("load", ("const", at, n % 2**32), [], [at])
        return at

    def cast(self, name, word):
        at = self.take(name)
        self.line.place("valu", ("vbroadcast", at, word), [word], eight(at))
        return at

    def k(self, n):
        if n not in self.pool:
            self.pool[n] = self.cast(f"k{n:x}", self.lit(n))
        return self.pool[n]

    def op(self, on_alu, op, d, a, b):
        if not on_alu:
            return self.line.place("valu", (op, d, a, b), eight(a, b), eight(d))
        for i in range(8):
            self.line.place("alu", (op, d + i, a + i, b + i), [a + i, b + i], [d + i])

    def fma(self, d, a, b, c):
        self.line.place("valu", ("multiply_add", d, a, b, c), eight(a, b, c), eight(d))

    def pick(self, d, cond, yes, no):
        self.line.place("flow", ("vselect", d, cond, yes, no), eight(cond, yes, no), eight(d))

    def step(self, g, level, is_first, is_last, height):
        op, k, alu = self.op, self.k, g.number % 4 == 3
        if level == 0:
            op(alu, "^", g.v, g.v, self.plain_root if is_first else self.nodes[0])
        elif level == 1:
            self.pick(g.t, g.b0, self.nodes[1], self.nodes[2])
            op(alu, "^", g.v, g.v, g.t)
        elif level == 2:
            self.pick(g.t, g.b1, self.nodes[3], self.nodes[4])
            self.pick(g.u, g.b1, self.nodes[5], self.nodes[6])
            self.pick(g.t, g.b0, g.t, g.u)
            op(alu, "^", g.v, g.v, g.t)
        else:
            op(alu, "-", g.u, k(5 + 3 * 2**level), g.i)
            for j in range(8):
                self.line.place("load", ("load", g.t + j, g.u + j), [g.u + j], [g.t + j])
            op(alu, "^", g.v, g.v, k(LAST))
            op(alu, "^", g.v, g.v, g.t)
        self.fma(g.v, g.v, k(4097), k(0x7ED55D16))
        op(alu, ">>", g.t, g.v, k(19))
        op(alu, "^", g.v, g.v, k(0xC761C23C))
        op(alu, "^", g.v, g.v, g.t)
        self.fma(g.t, g.v, k(33), k(0x165667B1 + 0xD3A2646C))
        self.fma(g.u, g.v, k(33 << 9), k(0x165667B1 << 9))
        op(alu, "^", g.v, g.t, g.u)
        self.fma(g.v, g.v, k(9), k(0xFD7046C5))
        op(alu, ">>", g.t, g.v, k(16))
        op(alu, "^", g.v, g.v, g.t)
        if is_last:
            op(alu, "^", g.v, g.v, k(LAST))
        elif level < height:
            bit = [g.b0, g.b1, g.t][min(level, 2)]
            op(alu, "&", bit, g.v, k(1))
            self.fma(g.i, g.i if level else k(1), k(2), bit)

    def build_kernel(self, height, n_nodes, batch, rounds):
        place, top, tree = self.line.place, self.take("top"), self.lit(7)
        place("load", ("vload", top, tree), [tree], eight(top))
        self.plain_root = self.cast("plain_root", top)
        self.op(False, "^", top, top, self.k(LAST))
        self.nodes = [self.cast(f"node{n}", top + n) for n in range(7)]
        parts = "v", "i", "t", "u", "b0", "b1"
        lanes = [{p: self.take(f"{p}_{n}") for p in parts} for n in range(IN_FLIGHT)]
        for number in range(batch // 8):
            g = SimpleNamespace(number=number, **lanes[number % IN_FLIGHT])
            home = self.lit(7 + n_nodes + batch + 8 * number)
            place("load", ("vload", g.v, home), [home], eight(g.v))
            for r in range(rounds):
                self.step(g, r % (height + 1), r == 0, r == rounds - 1, height)
            place("store", ("vstore", home, g.v), [home] + eight(g.v), [])
        self.instrs = self.line.rows
