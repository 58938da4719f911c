"""The top levels come from selects on the path's bits; a list scheduler works from a graph."""
import heapq
from collections import defaultdict
from types import SimpleNamespace

WIDTH = {"alu": 12, "valu": 6, "load": 2, "store": 2, "flow": 1}
HASH = [("+", 0x7ED55D16, "+", "<<", 12), ("^", 0xC761C23C, "^", ">>", 19),
        ("+", 0x165667B1, "+", "<<", 5), ("+", 0xD3A2646C, "^", "<<", 9),
        ("+", 0xFD7046C5, "+", "<<", 3), ("^", 0xB55A4F09, "^", ">>", 16)]
CACHED = 4
LIVE = 4


def span(base):
    return list(range(base, base + 8))


def touches(engine, slot):
    op, dest, *args = slot
    if op == "const":
        return [], [dest]
    if op == "vstore":
        return [dest] + span(args[0]), []
    if op == "vbroadcast":
        return args, span(dest)
    if op == "vload":
        return args, span(dest)
    if op == "vselect":
        return span(args[0]) + span(args[1]) + span(args[2]), span(dest)
    if engine == "valu":
        return [word for arg in args for word in span(arg)], span(dest)
    return args, [dest]


def schedule(ops):
    after, waits = defaultdict(list), [0] * len(ops)
    writer, readers = {}, defaultdict(list)
    for i, op in enumerate(ops):
        reads, writes = touches(*op)
        edges = {(writer[w], 1) for w in reads if w in writer}
        edges |= {(writer[w], 1) for w in writes if w in writer}
        edges |= {(r, 0) for w in writes for r in readers[w]}
        for before, gap in edges:
            after[before].append((i, gap))
        waits[i] = len(edges)
        for w in reads:
            readers[w].append(i)
        for w in writes:
            writer[w], readers[w] = i, []
    earliest, bundles = [0] * len(ops), []
    ready = [i for i in range(len(ops)) if not waits[i]]
    while ready:
        bundle, later = defaultdict(list), []
        while ready:
            i = heapq.heappop(ready)
            engine, slot = ops[i]
            if earliest[i] > len(bundles) or len(bundle[engine]) == WIDTH[engine]:
                later.append(i)
                continue
            bundle[engine].append(slot)
            for j, gap in after[i]:
                earliest[j] = max(earliest[j], len(bundles) + gap)
                waits[j] -= 1
                if not waits[j]:
                    heapq.heappush(ready, j)
        bundles.append(dict(bundle))
        ready = sorted(later)
    return bundles


class KernelBuilder:
    def __init__(self):
        self.ops, self.names, self.top, self.cache = [], {}, 0, {}

    def debug_info(self):
        return SimpleNamespace(scratch_map=self.names)

    def alloc(self, name, size=8):
        self.names[self.top] = (name, size)
        self.top += size
        return self.top - size

    def op(self, engine, slot):
        self.ops.append((engine, slot))

    def scalar(self, n):
        if n not in self.cache:
            self.cache[n] = self.alloc(f"s_{n}", 1)
            self.op("load", ("const", self.cache[n], n))
        return self.cache[n]

    def vector(self, n):
        if ~n not in self.cache:
            self.cache[~n] = self.alloc(f"v_{n}")
            self.op("valu", ("vbroadcast", self.cache[~n], self.scalar(n)))
        return self.cache[~n]

    def pick(self, nodes, bits, temps):
        if len(nodes) == 1:
            return nodes[0]
        half = len(nodes) // 2
        low = self.pick(nodes[:half], bits[1:], temps)
        high = self.pick(nodes[half:], bits[1:], temps[1:])
        self.op("flow", ("vselect", temps[0], bits[0], high, low))
        return temps[0]

    def hash(self, val, t1, t2):
        for op1, c, op2, op3, n in HASH:
            if op2 == "+":
                vec = self.vector
                self.op("valu", ("multiply_add", val, val, vec(1 + (1 << n)), vec(c)))
            else:
                self.op("valu", (op1, t1, val, self.vector(c)))
                for lane in range(8):
                    self.op("alu", (op3, t2 + lane, val + lane, self.scalar(n)))
                self.op("valu", (op2, val, t1, t2))

    def build_kernel(self, height, n_nodes, batch, rounds):
        top = self.alloc("top", 16)
        self.op("load", ("vload", top, self.scalar(7)))
        self.op("load", ("vload", top + 8, self.scalar(15)))
        nodes = [self.alloc(f"node{n}") for n in range(2**CACHED - 1)]
        for n, node in enumerate(nodes):
            self.op("valu", ("vbroadcast", node, top + n))
        sets = [SimpleNamespace(val=self.alloc(f"val{s}"), idx=self.alloc(f"idx{s}"),
                                bits=[self.alloc(f"bit{s}_{d}") for d in range(CACHED - 1)],
                                tmp=[self.alloc(f"tmp{s}_{d}") for d in range(3)])
                for s in range(LIVE)]
        for g in range(batch // 8):
            s, home = sets[g % LIVE], self.scalar(7 + n_nodes + batch + 8 * g)
            self.op("load", ("vload", s.val, home))
            for r in range(rounds):
                depth = r % (height + 1)
                if depth < CACHED:
                    level = nodes[2**depth - 1:2**(depth + 1) - 1]
                    node = self.pick(level, s.bits[:depth], s.tmp)
                else:
                    node = s.tmp[0]
                    self.op("valu", ("+", s.tmp[1], s.idx, self.vector(7 + 2**depth - 1)))
                    for lane in range(8):
                        self.op("load", ("load", node + lane, s.tmp[1] + lane))
                self.op("valu", ("^", s.val, s.val, node))
                self.hash(s.val, s.tmp[0], s.tmp[1])
                bit = s.bits[depth] if depth < CACHED - 1 else s.tmp[2]
                self.op("valu", ("&", bit, s.val, self.vector(1)))
                if depth == 0:
                    self.op("valu", ("+", s.idx, bit, self.vector(0)))
                else:
                    self.op("valu", ("multiply_add", s.idx, s.idx, self.vector(2), bit))
            self.op("store", ("vstore", home, s.val))
        self.instrs = schedule(self.ops)
