"""Temporaries come from a pool, values carry the hash's last constant, and slots go early."""
from collections import Counter
from types import SimpleNamespace

LIMIT = {"alu": 12, "valu": 6, "load": 2, "store": 2, "flow": 1}
LAST = 0xB55A4F09


class Packer:
    def __init__(self):
        self.bundles, self.written, self.read = [], Counter(), Counter()

    def put(self, engine, slot, reads, writes):
        t = max([self.written[w] for w in reads] + [0])
        t = max([t] + [self.written[w] for w in writes])
        t = max([t] + [self.read[w] for w in writes])
        while t < len(self.bundles) and len(self.bundles[t].get(engine, [])) >= LIMIT[engine]:
            t += 1
        self.bundles += [{} for _ in range(t + 1 - len(self.bundles))]
        self.bundles[t].setdefault(engine, []).append(slot)
        for w in reads:
            self.read[w] = max(self.read[w], t)
        for w in writes:
            self.written[w] = t + 1


def words(*vectors):
    return [v + i for v in vectors for i in range(8)]


class KernelBuilder:
    def __init__(self):
        self.packer, self.names, self.top, self.consts = Packer(), {}, 0, {}
        self.pool = [self.alloc(f"t{i}") for i in range(24)]

    def debug_info(self):
        return SimpleNamespace(scratch_map=self.names)

    def alloc(self, name, size=8):
        self.names[self.top] = (name, size)
        self.top += size
        return self.top - size

    def temp(self):
        self.pool.append(self.pool.pop(0))
        return self.pool[-1]

    def v(self, op, dest, *args):
        self.packer.put("valu", (op, dest, *args), words(*args), words(dest))
        return dest

    def const(self, n):
        word = self.alloc(f"c{n:x}", 1)
        self.packer.put("load", ("const", word, n), [], [word])
        return word

    def broadcast(self, name, word):
        vector = self.alloc(name)
        self.packer.put("valu", ("vbroadcast", vector, word), [word], words(vector))
        return vector

    def k(self, n):
        if n not in self.consts:
            self.consts[n] = self.broadcast(f"k{n:x}", self.const(n % 2**32))
        return self.consts[n]

    def fetch(self, address):
        node = self.temp()
        for i in range(8):
            self.packer.put("load", ("load", node + i, address + i), [address + i], [node + i])
        return node

    def hash(self, x):
        v, k, temp = self.v, self.k, self.temp
        v("multiply_add", x, x, k(4097), k(0x7ED55D16))
        high = v(">>", temp(), x, k(19))
        v("^", x, x, k(0xC761C23C))
        v("^", x, x, high)
        left = v("multiply_add", temp(), x, k(33), k(0x165667B1 + 0xD3A2646C))
        right = v("multiply_add", temp(), x, k(33 << 9), k(0x165667B1 << 9))
        v("^", x, left, right)
        v("multiply_add", x, x, k(9), k(0xFD7046C5))
        v("^", x, x, v(">>", temp(), x, k(16)))

    def build_kernel(self, height, n_nodes, batch, rounds):
        v, k, put = self.v, self.k, self.packer.put
        top = self.alloc("top")
        start = self.const(7)
        put("load", ("vload", top, start), [start], words(top))
        raw_root = self.broadcast("raw_root", top)
        root = v("^", self.alloc("root"), raw_root, k(LAST))
        first = v("^", self.alloc("first"), self.broadcast("n1", top + 1), k(LAST))
        second = v("^", self.alloc("second"), self.broadcast("n2", top + 2), k(LAST))
        delta = v("-", self.alloc("delta"), first, second)
        groups = range(batch // 8)
        xs, ps = ([self.alloc(f"{name}{g}") for g in groups] for name in "xp")
        homes = [self.const(7 + n_nodes + batch + 8 * g) for g in groups]
        for x, home in zip(xs, homes):
            put("load", ("vload", x, home), [home], words(x))
        for r in range(rounds):
            level = r % (height + 1)
            for x, p in zip(xs, ps):
                if level == 0:
                    v("^", x, x, root if r else raw_root)
                elif level == 1:
                    v("^", x, x, v("multiply_add", self.temp(), p, delta, second))
                    v("-", p, k(9), p)
                else:
                    node = self.fetch(p)
                    v("^", node, node, k(LAST))
                    v("^", x, x, node)
                self.hash(x)
                if level == 0:
                    v("&", p, x, k(1))
                elif level < height:
                    even = v("&", self.temp(), x, k(1))
                    v("multiply_add", p, p, k(2), k(-5))
                    v("-", p, p, even)
        for x, home in zip(xs, homes):
            v("^", x, x, k(LAST))
            put("store", ("vstore", home, x), [home, *words(x)], [])
        self.instrs = self.packer.bundles
