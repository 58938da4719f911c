"""Operations are objects, scheduled by the length of the chain behind them. The first levels are
selected with comparisons, and the index lives in memory's own units."""
import heapq
from dataclasses import dataclass, field
from types import SimpleNamespace

CAPACITY = {"alu": 12, "valu": 6, "load": 2, "store": 2, "flow": 1}
HASH = [("+", 0x7ED55D16, "+", "<<", 12), ("^", 0xC761C23C, "^", ">>", 19),
        ("+", 0x165667B1, "+", "<<", 5), ("+", 0xD3A2646C, "^", "<<", 9),
        ("+", 0xFD7046C5, "+", "<<", 3), ("^", 0xB55A4F09, "^", ">>", 16)]
BANKS = 6


@dataclass
class Op:
    engine: str
    slot: tuple
    users: list = field(default_factory=list)
    pending: int = 0
    start: int = 0
    height: int = 0


class Graph:
    def __init__(self):
        self.ops, self.last_write, self.reads_since = [], {}, {}

    def link(self, before, op, delay):
        if before is not None and before is not op:
            before.users.append((op, delay))
            op.pending += 1

    def add(self, engine, slot, ins=(), outs=()):
        op = Op(engine, slot)
        for word in (base + i for base, size in ins for i in range(size)):
            self.link(self.last_write.get(word), op, 1)
            self.reads_since.setdefault(word, []).append(op)
        for word in (base + i for base, size in outs for i in range(size)):
            self.link(self.last_write.get(word), op, 1)
            for reader in self.reads_since.pop(word, []):
                self.link(reader, op, 0)
            self.last_write[word] = op
        self.ops.append(op)

    def bundles(self):
        for op in reversed(self.ops):
            op.height = max([user.height + delay for user, delay in op.users], default=0)
        number = {id(op): i for i, op in enumerate(self.ops)}
        ready = [(-op.height, number[id(op)]) for op in self.ops if not op.pending]
        program = []
        while ready:
            heapq.heapify(ready)
            bundle, rest = {}, []
            while ready:
                key = heapq.heappop(ready)
                op = self.ops[key[1]]
                if op.start > len(program) or len(bundle.get(op.engine, ())) == CAPACITY[op.engine]:
                    rest.append(key)
                    continue
                bundle.setdefault(op.engine, []).append(op.slot)
                for user, delay in op.users:
                    user.start = max(user.start, len(program) + delay)
                    user.pending -= 1
                    if not user.pending:
                        heapq.heappush(ready, (-user.height, number[id(user)]))
            program.append(bundle)
            ready = rest
        return program


class KernelBuilder:
    def __init__(self):
        self.graph, self.table, self.end, self.vectors = Graph(), {}, 0, {}

    def debug_info(self):
        return SimpleNamespace(scratch_map=self.table)

    def reserve(self, name, size=8):
        self.table[self.end] = (name, size)
        self.end += size
        return self.end - size

    def valu(self, op, dest, *sources):
        self.graph.add("valu", (op, dest, *sources), [(s, 8) for s in sources], [(dest, 8)])

    def vselect(self, dest, cond, a, b):
        reads = [(cond, 8), (a, 8), (b, 8)]
        self.graph.add("flow", ("vselect", dest, cond, a, b), reads, [(dest, 8)])

    def spread(self, dest, word):
        self.graph.add("valu", ("vbroadcast", dest, word), [(word, 1)], [(dest, 8)])

    def literal(self, number):
        word = self.reserve(f"n{number}", 1)
        self.graph.add("load", ("const", word, number), outs=[(word, 1)])
        return word

    def vec(self, number):
        if number not in self.vectors:
            self.vectors[number] = self.reserve(f"all{number}")
            self.spread(self.vectors[number], self.literal(number))
        return self.vectors[number]

    def build_kernel(self, height, n_nodes, batch, rounds):
        add, valu, vec = self.graph.add, self.valu, self.vec
        first, base = self.reserve("first"), self.literal(7)
        add("load", ("vload", first, base), [(base, 1)], [(first, 8)])
        cached = [self.reserve(f"node{n}") for n in range(7)]
        for n in range(7):
            self.spread(cached[n], first + n)
        names = "node", "mask", "side"
        banks = [[self.reserve(f"{name}{b}") for name in names] for b in range(BANKS)]
        groups = batch // 8
        values = [self.reserve(f"value{g}") for g in range(groups)]
        places = [self.reserve(f"place{g}") for g in range(groups)]
        homes = [self.literal(7 + n_nodes + batch + g * 8) for g in range(groups)]
        for g in range(groups):
            add("load", ("vload", values[g], homes[g]), [(homes[g], 1)], [(values[g], 8)])
        for rnd in range(rounds):
            level = rnd % (height + 1)
            for g in range(groups):
                value, place = values[g], places[g]
                node, mask, side = banks[g % BANKS]
                if level == 0:
                    source = cached[0]
                elif level <= 2:
                    low = 2**level - 1
                    source = cached[low]
                    for n in range(low + 1, 2 * low + 1):
                        valu("==", mask, place, vec(7 + n))
                        self.vselect(node, mask, cached[n], source)
                        source = node
                else:
                    for lane in range(8):
                        add("load", ("load", node + lane, place + lane), [(place + lane, 1)],
                            [(node + lane, 1)])
                    source = node
                valu("^", value, value, source)
                for op1, const, op2, op3, bits in HASH:
                    if (op1, op2, op3) == ("+", "+", "<<"):
                        valu("multiply_add", value, value, vec((1 << bits) + 1), vec(const))
                        continue
                    valu(op3, side, value, vec(bits))
                    valu(op1, value, value, vec(const))
                    valu(op2, value, value, side)
                if level == height:
                    continue
                valu("&", mask, value, vec(1))
                if level == 0:
                    valu("+", place, mask, vec(8))
                else:
                    self.vselect(side, mask, vec(2**32 - 5), vec(2**32 - 6))
                    valu("multiply_add", place, place, vec(2), side)
        for g in range(groups):
            add("store", ("vstore", homes[g], values[g]), [(homes[g], 1), (values[g], 8)])
        self.instrs = self.graph.bundles()
