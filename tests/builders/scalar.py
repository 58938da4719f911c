"""An unpacked tree walk: one scalar slot a bundle, with debug slots and pauses."""

from problem import STAGES, Builder


class KernelBuilder(Builder):
    def build_kernel(self, height, nodes, batch, rounds):
        names = "index value node at left right"
        index, value, node, at, left, right = map(self.new, names.split())
        emit, constant = self.emit, self.constant
        emit("flow", "pause")
        for round in range(rounds):
            for walker in range(batch):
                emit("flow", "add_imm", at, constant(7 + nodes), walker)
                emit("load", "load", index, at)
                emit("alu", "+", at, at, constant(batch))
                emit("load", "load", value, at)
                emit("alu", "+", node, index, constant(7))
                emit("load", "load", node, node)
                emit("debug", "compare", node, (round, walker, "node_val"))
                emit("alu", "^", value, value, node)
                for stage, (mix, word, combine, shift, amount) in enumerate(STAGES):
                    emit("alu", mix, left, value, constant(word))
                    emit("alu", shift, right, value, constant(amount))
                    emit("alu", combine, value, left, right)
                    emit("debug", "compare", value, (round, walker, "hash_stage", stage))
                emit("store", "store", at, value)
                emit("alu", "&", left, value, constant(1))
                emit("flow", "select", left, left, constant(2), constant(1))
                emit("alu", "<<", index, index, constant(1))
                emit("alu", "+", index, index, left)
                emit("alu", "<", right, index, constant(nodes))
                emit("alu", "*", index, index, right)
                emit("alu", "-", at, at, constant(batch))
                emit("store", "store", at, index)
        emit("flow", "pause")
