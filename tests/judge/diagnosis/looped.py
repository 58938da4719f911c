"""A walk in two real loops, one slot to a bundle, with heap indices that start at 1.

BLUNDER=name in the environment makes one mistake. The guilty line is marked with it.
"""
import os

BLUNDER = os.environ.get("BLUNDER")


def pick(name, wrong, right):
    return wrong if name == BLUNDER else right


class KernelBuilder:
    def __init__(self):
        self.instrs, self.top = [], 0

    def debug_info(self):
        return None

    def words(self, count):
        self.top += count
        return self.top - count

    def do(self, engine, *slot):
        self.instrs.append({engine: [slot]})

    def word(self, number):
        at = self.words(1)
        self.do("load", "const", at, number % 2**32)
        return at

    def splat(self, number):
        at = self.words(8)
        self.do("valu", "vbroadcast", at, self.word(number))
        return at

    def build_kernel(self, forest_height, n_nodes, batch_size, rounds):
        do, splat = self.do, self.splat
        x, heap, t, u, node = (self.words(8) for _ in range(5))
        count, more = self.words(1), self.words(1)
        one, two, last = splat(1), splat(2), splat(n_nodes + 1)
        tree = splat(pick("zero-based", 7, 6))  # zero-based
        m0, a0, x1, s1 = splat(4097), splat(0x7ED55D16), splat(0xC761C23C), splat(19)
        m2, a2, a3, s3 = splat(33), splat(0x165667B1), splat(0xD3A2646C), splat(9)
        m4, a4, x5 = splat(9), splat(0xFD7046C5), splat(0xB55A4F09)
        s5 = splat(pick("wrong-shift", 15, 16))  # wrong-shift
        first = 7 + n_nodes + pick("indices-for-values", 0, batch_size)
        at, end = self.word(first), self.word(first + batch_size)
        limit = self.word(rounds - pick("round-short", 1, 0))  # round-short

        group = len(self.instrs)
        do("load", "vload", x, at)  # indices-for-values
        do("valu", "|", heap, one, one)
        do("load", "const", count, 0)
        step = len(self.instrs)
        do("valu", "+", t, heap, tree)
        for lane in range(8):
            do("load", "load", node + lane, t + pick("same-lane", 0, lane))  # same-lane
        do("valu", "^", x, x, node)
        do("valu", "multiply_add", x, x, *pick("factor-last", (a0, m0), (m0, a0)))  # factor-last
        do("valu", ">>", t, x, s1)
        do("valu", "^", x, x, x1)
        do("valu", "^", x, x, t)
        do("valu", "multiply_add", x, x, m2, pick("pasted-constant", a0, a2))  # pasted-constant
        do("valu", "<<", t, x, s3)
        do("valu", "+", x, x, a3)
        do("valu", pick("add-for-xor", "+", "^"), x, x, t)  # add-for-xor
        do("valu", "multiply_add", x, x, m4, a4)
        do("valu", ">>", t, x, s5)
        do("valu", "^", x, x, x5)
        do("valu", "^", x, x, t)
        do("valu", "&", u, pick("stale-parity", t, x), one)  # stale-parity
        do("valu", "multiply_add", heap, heap, two, u)
        do("valu", "<", u, heap, last)
        do("flow", "vselect", heap, u, heap, one)
        do("flow", "add_imm", count, count, 1)
        do("alu", "<", more, count, limit)
        do("flow", "cond_jump", more, step)
        do("store", "vstore", at, x)
        do("flow", "add_imm", at, at, pick("word-stride", 1, 8))  # word-stride
        do("alu", "<", more, at, end)
        do("flow", "cond_jump", more, group)
