"""One method for each phase of a round, over a wave of vectors. A packer closes its bundle at the
first hazard, the top of the tree is blended by differences, and a comparison wraps the index."""
from types import SimpleNamespace

WIDTH = {"alu": 12, "valu": 6, "load": 2, "store": 2, "flow": 1}
ADDENDS = 0x7ED55D16, 0xC761C23C, 0x165667B1, 0xD3A2646C, 0xFD7046C5, 0xB55A4F09
WAVE = 6


class Packer:
    def __init__(self):
        self.done, self.open, self.dirty = [], {}, set()

    def flush(self):
        if self.open:
            self.done.append(self.open)
        self.open, self.dirty = {}, set()

    def push(self, engine, *slot):
        op, *args = slot
        size = 8 if engine == "valu" or op[0] == "v" else 1
        if op == "load_offset":
            args = [args[0] + args[2], args[1] + args[2]]
        touched = {a + i for a in (args[:1] if op == "const" else args) for i in range(size)}
        if touched & self.dirty or len(self.open.get(engine, [])) == WIDTH[engine]:
            self.flush()
        self.open.setdefault(engine, []).append(slot)
        if engine != "store":
            self.dirty |= set(range(args[0], args[0] + size))


class KernelBuilder:
    def __init__(self):
        self.p, self.map, self.free = Packer(), {}, 0

    def debug_info(self):
        return SimpleNamespace(scratch_map=self.map)

    def var(self, name, words=8):
        self.map[self.free] = name, words
        self.free += words
        return self.free - words

    def uniform(self, name, number):
        vector = self.var(name)
        self.p.push("load", "const", vector, number)
        self.p.push("valu", "vbroadcast", vector, vector)
        return vector

    def prologue(self, n_nodes, batch):
        p = self.p
        self.one = self.uniform("one", 1)
        self.two = self.uniform("two", 2)
        self.tree = self.uniform("tree", 7)
        self.limit = self.uniform("limit", n_nodes)
        self.k = [self.uniform(f"k{i}", k) for i, k in enumerate(ADDENDS)]
        self.m = [self.uniform(f"m{n}", n) for n in (4097, 33, 9)]
        self.s = [self.uniform(f"s{n}", n) for n in (19, 9, 16)]
        top, self.root, self.left, self.gap = map(self.var, ("top", "root", "left", "gap"))
        p.push("load", "vload", top, self.tree)
        p.push("alu", "-", top + 3, top + 2, top + 1)
        p.push("valu", "vbroadcast", self.root, top)
        p.push("valu", "vbroadcast", self.left, top + 1)
        p.push("valu", "vbroadcast", self.gap, top + 3)
        self.inputs = self.var("inputs", 1)
        p.push("load", "const", self.inputs, 7 + n_nodes + batch)

    def fetch(self, wave, depth):
        p = self.p
        if depth == 0:
            for w in wave:
                p.push("valu", "^", w.val, w.val, self.root)
            return
        if depth == 1:
            for w in wave:
                p.push("valu", "multiply_add", w.b, w.bit, self.gap, self.left)
        else:
            for w in wave:
                p.push("valu", "+", w.a, w.idx, self.tree)
            for lane in range(8):
                for w in wave:
                    p.push("load", "load_offset", w.b, w.a, lane)
        for w in wave:
            p.push("valu", "^", w.val, w.val, w.b)

    def affine(self, wave, factor, addend):
        for w in wave:
            self.p.push("valu", "multiply_add", w.val, w.val, factor, addend)

    def shuffle(self, wave, mix, constant, shift, amount):
        for w in wave:
            self.p.push("valu", shift, w.a, w.val, amount)
            self.p.push("valu", mix, w.b, w.val, constant)
        for w in wave:
            self.p.push("valu", "^", w.val, w.a, w.b)

    def scramble(self, wave):
        k, m, s = self.k, self.m, self.s
        self.affine(wave, m[0], k[0])
        self.shuffle(wave, "^", k[1], ">>", s[0])
        self.affine(wave, m[1], k[2])
        self.shuffle(wave, "+", k[3], "<<", s[1])
        self.affine(wave, m[2], k[4])
        self.shuffle(wave, "^", k[5], ">>", s[2])

    def descend(self, wave, is_leaf):
        p = self.p
        for w in wave:
            p.push("valu", "&", w.bit, w.val, self.one)
            p.push("valu", "multiply_add", w.idx, w.idx, self.two, self.one)
        for w in wave:
            p.push("valu", "+", w.idx, w.idx, w.bit)
        for w in wave if is_leaf else ():
            p.push("valu", "<", w.a, w.idx, self.limit)
            p.push("valu", "*", w.idx, w.idx, w.a)

    def build_kernel(self, height, n_nodes, batch, rounds):
        p = self.p
        self.prologue(n_nodes, batch)
        sets = [SimpleNamespace(**{n: self.var(f"{n}{i}") for n in "val idx bit a b at".split()})
                for i in range(WAVE)]
        for start in range(0, batch, 8 * WAVE):
            wave = sets[:min(WAVE, (batch - start) // 8)]
            for i, w in enumerate(wave):
                p.push("flow", "add_imm", w.at, self.inputs, start + 8 * i)
                p.push("load", "vload", w.val, w.at)
                p.push("valu", "-", w.idx, w.idx, w.idx)
            for turn in range(rounds):
                depth = turn % (height + 1)
                self.fetch(wave, depth)
                self.scramble(wave)
                self.descend(wave, depth == height)
            for w in wave:
                p.push("store", "vstore", w.at, w.val)
        p.flush()
        self.instrs = p.done
