"""Each group is a stream of steps, and the streams take turns. Indices start at 1, and the top
three levels are blended arithmetically."""
from types import SimpleNamespace

ROOM = {"alu": 12, "valu": 6, "load": 2, "store": 2, "flow": 1}
STREAMS = 4


class KernelBuilder:
    def __init__(self):
        self.instrs, self.map, self.free, self.known = [], {}, 0, {}

    def debug_info(self):
        return SimpleNamespace(scratch_map=self.map)

    def take(self, name, n=8):
        self.map[self.free] = name, n
        self.free += n
        return self.free - n

    def now(self, engine, *slot):
        self.instrs.append({engine: [slot]})

    def fill(self, name, word):
        vector = self.take(name)
        self.now("valu", "vbroadcast", vector, word)
        return vector

    def c(self, n):
        if n not in self.known:
            self.now("load", "const", self.tmp, n)
            self.known[n] = self.fill(f"c{n:x}", self.tmp)
        return self.known[n]

    def tree_word(self, n):
        self.now("load", "const", self.tmp, 7 + n)
        self.now("load", "load", self.tmp, self.tmp)
        return self.fill(f"tree{n}", self.tmp)

    def node(self, depth, s):
        c, tree = self.c, self.tree
        if depth == 1:
            yield "valu", ("&", s.a, s.pos, c(1))
            yield "flow", ("vselect", s.n, s.a, tree[2], tree[1])
        elif depth == 2:
            yield "valu", ("&", s.a, s.pos, c(1))
            yield "valu", ("multiply_add", s.n, s.a, self.step34, tree[3])
            yield "valu", ("multiply_add", s.b, s.a, self.step56, tree[5])
            yield "valu", ("&", s.a, s.pos, c(2))
            yield "flow", ("vselect", s.n, s.a, s.b, s.n)
        else:
            yield "valu", ("+", s.a, s.pos, c(6))
            for k in range(8):
                yield "load", ("load_offset", s.n, s.a, k)

    def walk(self, s, address, height, rounds):
        c = self.c
        yield "load", ("const", s.at, address)
        yield "load", ("vload", s.v, s.at)
        for r in range(rounds):
            depth = r % (height + 1)
            if depth:
                yield from self.node(depth, s)
            yield "valu", ("^", s.v, s.v, s.n if depth else self.tree[0])
            for factor, add, fold, shift in ((4097, 0x7ED55D16, 0xC761C23C, 19),
                                             (9, 0xFD7046C5, 0xB55A4F09, 16)):
                yield "valu", ("multiply_add", s.v, s.v, c(factor), c(add))
                yield "valu", (">>", s.a, s.v, c(shift))
                yield "valu", ("^", s.b, s.v, c(fold))
                yield "valu", ("^", s.v, s.a, s.b)
                if shift == 19:
                    yield "valu", ("multiply_add", s.v, s.v, c(33), c(0x165667B1))
                    yield "valu", ("*", s.a, s.v, c(512))
                    yield "valu", ("+", s.b, s.v, c(0xD3A2646C))
                    yield "valu", ("^", s.v, s.b, s.a)
            if depth < height and r + 1 < rounds:
                yield "valu", ("&", s.a, s.v, c(1))
                yield "valu", ("multiply_add", s.pos, s.pos if depth else c(1), c(2), s.a)
        yield "store", ("vstore", s.at, s.v)

    def build_kernel(self, height, n_nodes, batch, rounds):
        self.tmp = self.take("tmp", 1)
        tree = self.tree = [self.tree_word(n) for n in range(7)]
        self.step34, self.step56 = self.take("step34"), self.take("step56")
        self.now("valu", "-", self.step34, tree[4], tree[3])
        self.now("valu", "-", self.step56, tree[6], tree[5])
        states = [SimpleNamespace(at=self.take(f"at{i}", 1), v=self.take(f"v{i}"),
                                  pos=self.take(f"pos{i}"), n=self.take(f"n{i}"),
                                  a=self.take(f"a{i}"), b=self.take(f"b{i}"))
                  for i in range(STREAMS)]
        queues = [[] for _ in states]
        for g in range(batch // 8):
            first = 7 + n_nodes + batch + 8 * g
            queues[g % STREAMS] += self.walk(states[g % STREAMS], first, height, rounds)
        while any(queues):
            bundle = {}
            for queue in queues:
                if queue and len(bundle.get(queue[0][0], [])) < ROOM[queue[0][0]]:
                    engine, slot = queue.pop(0)
                    bundle.setdefault(engine, []).append(slot)
            self.instrs.append(bundle)
