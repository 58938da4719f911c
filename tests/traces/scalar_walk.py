"""A tree walk with one slot to a cycle, which keeps its indices and values in memory."""

STAGES = [
    ("+", 0x7ED55D16, "+", "<<", 12),
    ("^", 0xC761C23C, "^", ">>", 19),
    ("+", 0x165667B1, "+", "<<", 5),
    ("+", 0xD3A2646C, "^", "<<", 9),
    ("+", 0xFD7046C5, "+", "<<", 3),
    ("^", 0xB55A4F09, "^", ">>", 16),
]
TREE = 7
INDEX, VALUE, NODE, ADDRESS, LEFT, RIGHT, FIRST_CONSTANT = range(7)


class KernelBuilder:
    def constant(self, number):
        if number not in self.constants:
            self.constants[number] = FIRST_CONSTANT + len(self.constants)
            self.setup.append({"load": [("const", self.constants[number], number)]})
        return self.constants[number]

    def visit(self, walker, nodes, batch):
        k = self.constant
        yield "alu", ("+", ADDRESS, k(TREE + nodes), k(walker))
        yield "load", ("load", INDEX, ADDRESS)
        yield "alu", ("+", ADDRESS, k(TREE + nodes + batch), k(walker))
        yield "load", ("load", VALUE, ADDRESS)
        yield "alu", ("+", ADDRESS, k(TREE), INDEX)
        yield "load", ("load", NODE, ADDRESS)
        yield "alu", ("^", VALUE, VALUE, NODE)
        for mix, constant, join, shift, amount in STAGES:
            yield "alu", (mix, LEFT, VALUE, k(constant))
            yield "alu", (shift, RIGHT, VALUE, k(amount))
            yield "alu", (join, VALUE, LEFT, RIGHT)
        yield "alu", ("%", LEFT, VALUE, k(2))
        yield "flow", ("select", RIGHT, LEFT, k(2), k(1))
        yield "alu", ("*", INDEX, INDEX, k(2))
        yield "alu", ("+", INDEX, INDEX, RIGHT)
        yield "alu", ("<", LEFT, INDEX, k(nodes))
        yield "flow", ("select", INDEX, LEFT, INDEX, k(0))
        yield "alu", ("+", ADDRESS, k(TREE + nodes), k(walker))
        yield "store", ("store", ADDRESS, INDEX)
        yield "alu", ("+", ADDRESS, k(TREE + nodes + batch), k(walker))
        yield "store", ("store", ADDRESS, VALUE)

    def build_kernel(self, height, nodes, batch, rounds):
        self.constants, self.setup = {}, []
        walkers = [*range(batch)] * rounds
        slots = [slot for walker in walkers for slot in self.visit(walker, nodes, batch)]
        self.instrs = self.setup + [{engine: [slot]} for engine, slot in slots]
