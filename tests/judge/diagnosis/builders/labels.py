"""A small assembler with labels. The program loops over chunks of two vectors and then over
rounds, takes its sizes from the header, and keeps each node's address in place of its index."""
from types import SimpleNamespace

STEPS = [(0x7ED55D16, "+", "<<", 12, "+"), (0xC761C23C, "^", ">>", 19, "^"),
         (0x165667B1, "+", "<<", 5, "+"), (0xD3A2646C, "+", "<<", 9, "^"),
         (0xFD7046C5, "+", "<<", 3, "+"), (0xB55A4F09, "^", ">>", 16, "^")]
WAYS = 2


class KernelBuilder:
    def __init__(self):
        self.instrs, self.labels, self.names, self.used = [], {}, {}, 0

    def debug_info(self):
        return SimpleNamespace(scratch_map=self.names)

    def reg(self, name, size=1):
        self.names[self.used] = (name, size)
        self.used += size
        return self.used - size

    def label(self, name):
        self.labels[name] = len(self.instrs)

    def issue(self, **engines):
        self.instrs.append(engines)

    def imm(self, number):
        where = self.reg(f"i{number:x}")
        self.issue(load=[("const", where, number)])
        return where

    def wide(self, name, scalar):
        where = self.reg(name, 8)
        self.issue(valu=[("vbroadcast", where, scalar)])
        return where

    def build_kernel(self, forest_height, n_nodes, batch_size, rounds):
        issue, ways = self.issue, range(WAYS)
        head = self.reg("head", 8)
        issue(load=[("vload", head, self.imm(0))])
        n_rounds, batch, tree_p, idx_p, val_p = head, head + 2, head + 4, head + 5, head + 6
        left, more, end, bias = (self.reg(name) for name in ("left", "more", "end", "bias"))
        one, eight, stride = self.imm(1), self.imm(8), self.imm(8 * WAYS)
        issue(alu=[("+", end, val_p, batch),
                   ("-", bias, one, tree_p)])
        v_root, v_past = self.wide("v_root", tree_p), self.wide("v_past", idx_p)
        v_bias = self.wide("v_bias", bias)
        v_one = self.wide("v_one", one)
        v_two = self.wide("v_two", self.imm(2))
        keys = [self.wide(f"key{n}", self.imm(step[0])) for n, step in enumerate(STEPS)]
        bits = [self.wide(f"bits{n}", self.imm(step[3])) for n, step in enumerate(STEPS)]
        val, pos, x, y = ([self.reg(f"{n}{w}", 8) for w in ways] for n in ("val", "pos", "x", "y"))
        ptr = [val_p, self.reg("second")]

        self.label("chunk")
        issue(alu=[("+", ptr[1], ptr[0], eight),
                   ("*", left, n_rounds, one)],
              valu=[("|", pos[w], v_root, v_root) for w in ways])
        issue(load=[("vload", val[w], ptr[w]) for w in ways])

        self.label("round")
        for w in ways:
            for lane in range(0, 8, 2):
                issue(load=[("load", x[w] + lane, pos[w] + lane),
                            ("load", x[w] + lane + 1, pos[w] + lane + 1)])
        issue(valu=[("^", val[w], val[w], x[w]) for w in ways])
        for n, (_, first, shift, _, last) in enumerate(STEPS):
            halves = [(first, x[w], val[w], keys[n]) for w in ways]
            halves += [(shift, y[w], val[w], bits[n]) for w in ways]
            issue(valu=halves)
            issue(valu=[(last, val[w], x[w], y[w]) for w in ways])
        odd = [("&", x[w], val[w], v_one) for w in ways]
        doubled = [("multiply_add", pos[w], pos[w], v_two, v_bias) for w in ways]
        issue(valu=odd + doubled)
        issue(valu=[("+", pos[w], pos[w], x[w]) for w in ways])
        issue(valu=[("<", y[w], pos[w], v_past) for w in ways],
              alu=[("-", left, left, one)])
        for w in ways:
            issue(flow=[("vselect", pos[w], y[w], pos[w], v_root)])
        issue(flow=[("cond_jump", left, self.labels["round"])])

        issue(store=[("vstore", ptr[w], val[w]) for w in ways],
              alu=[("+", ptr[0], ptr[0], stride)])
        issue(alu=[("<", more, ptr[0], end)])
        issue(flow=[("cond_jump", more, self.labels["chunk"])])
