"""One word at a time and one slot to a bundle, with the walkers in memory."""
from types import SimpleNamespace

HASH = [
    ("+", 0x7ED55D16, "+", "<<", 12),
    ("^", 0xC761C23C, "^", ">>", 19),
    ("+", 0x165667B1, "+", "<<", 5),
    ("+", 0xD3A2646C, "^", "<<", 9),
    ("+", 0xFD7046C5, "+", "<<", 3),
    ("^", 0xB55A4F09, "^", ">>", 16),
]


class KernelBuilder:
    def __init__(self):
        self.instrs, self.names, self.numbers = [], {}, {}

    def debug_info(self):
        return SimpleNamespace(scratch_map=self.names)

    def register(self, name):
        self.names[len(self.names)] = (name, 1)
        return len(self.names) - 1

    def number(self, value):
        if value not in self.numbers:
            self.numbers[value] = self.register(f"k{value}")
            self.instrs.append({"load": [("const", self.numbers[value], value)]})
        return self.numbers[value]

    def mix(self, val, a, b):
        code = []
        for first, constant, join, shift, amount in HASH:
            code.append(("alu", (first, a, val, self.number(constant))))
            code.append(("alu", (shift, b, val, self.number(amount))))
            code.append(("alu", (join, val, a, b)))
        return code

    def build_kernel(self, height, n_nodes, batch, rounds):
        a, b, idx, val, node, at = map(self.register, "a b idx val node at".split())
        nodes, tree, indices, values = map(self.register, "nodes tree indices values".split())
        zero, one, two = self.number(0), self.number(1), self.number(2)
        code = []
        code.append(("load", ("load", nodes, one)))
        code.append(("load", ("load", tree, self.number(4))))
        code.append(("load", ("load", indices, self.number(5))))
        code.append(("load", ("load", values, self.number(6))))
        for _ in range(rounds):
            for i in range(batch):
                code.append(("alu", ("+", at, indices, self.number(i))))
                code.append(("load", ("load", idx, at)))
                code.append(("alu", ("+", at, values, self.number(i))))
                code.append(("load", ("load", val, at)))
                code.append(("alu", ("+", b, tree, idx)))
                code.append(("load", ("load", node, b)))
                code.append(("alu", ("^", val, val, node)))
                code += self.mix(val, a, b)
                code.append(("store", ("store", at, val)))
                code.append(("alu", ("%", a, val, two)))
                code.append(("alu", ("==", a, a, zero)))
                code.append(("flow", ("select", b, a, one, two)))
                code.append(("alu", ("<<", idx, idx, one)))
                code.append(("alu", ("+", idx, idx, b)))
                code.append(("alu", ("<", a, idx, nodes)))
                code.append(("flow", ("select", idx, a, idx, zero)))
                code.append(("alu", ("+", a, indices, self.number(i))))
                code.append(("store", ("store", a, idx)))
        self.instrs += [{engine: [slot]} for engine, slot in code]
