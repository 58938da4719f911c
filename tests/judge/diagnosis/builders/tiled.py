"""The starter's helpers, one flat list of slots, and tiles of groups by rounds. Pointers come from
the header, and some vector work is spelt out on alu."""
from collections import defaultdict
from types import SimpleNamespace

VLEN = 8
LIMITS = {"alu": 12, "valu": 6, "load": 2, "store": 2, "flow": 1}
HASH_STAGES = [("+", 0x7ED55D16, "+", "<<", 12), ("^", 0xC761C23C, "^", ">>", 19),
               ("+", 0x165667B1, "+", "<<", 5), ("+", 0xD3A2646C, "^", "<<", 9),
               ("+", 0xFD7046C5, "+", "<<", 3), ("^", 0xB55A4F09, "^", ">>", 16)]
GROUP_TILE, ROUND_TILE = 5, 4


def vec(base):
    return list(range(base, base + VLEN))


def slot_rw(engine, slot):
    op = slot[0]
    if engine == "alu":
        return [slot[2], slot[3]], [slot[1]]
    if op == "const":
        return [], [slot[1]]
    if op in ("load", "add_imm"):
        return [slot[2]], [slot[1]]
    if op in ("vload", "vbroadcast"):
        return [slot[2]], vec(slot[1])
    if op == "vstore":
        return [slot[1]] + vec(slot[2]), []
    return [word for source in slot[2:] for word in vec(source)], vec(slot[1])


def schedule(slots):
    cycles, written, read = [], defaultdict(lambda: -1), defaultdict(lambda: -1)
    for engine, slot in slots:
        reads, writes = slot_rw(engine, slot)
        earliest = 0
        for word in reads:
            earliest = max(earliest, written[word] + 1)
        for word in writes:
            earliest = max(earliest, written[word] + 1, read[word])
        while True:
            while len(cycles) <= earliest:
                cycles.append({})
            if len(cycles[earliest].get(engine, [])) < LIMITS[engine]:
                break
            earliest += 1
        cycles[earliest].setdefault(engine, []).append(slot)
        for word in reads:
            read[word] = max(read[word], earliest)
        for word in writes:
            written[word] = earliest
    return cycles


class KernelBuilder:
    def __init__(self):
        self.slots, self.scratch_debug, self.scratch_ptr = [], {}, 0
        self.const_map, self.vconst_map = {}, {}

    def debug_info(self):
        return SimpleNamespace(scratch_map=self.scratch_debug)

    def alloc_scratch(self, name=None, length=1):
        addr = self.scratch_ptr
        if name is not None:
            self.scratch_debug[addr] = (name, length)
        self.scratch_ptr += length
        return addr

    def scratch_const(self, val):
        if val not in self.const_map:
            self.const_map[val] = self.alloc_scratch()
            self.slots.append(("load", ("const", self.const_map[val], val)))
        return self.const_map[val]

    def scratch_vconst(self, val):
        if val not in self.vconst_map:
            scalar = self.scratch_const(val)
            self.vconst_map[val] = self.alloc_scratch(None, VLEN)
            self.slots.append(("valu", ("vbroadcast", self.vconst_map[val], scalar)))
        return self.vconst_map[val]

    def build_hash(self, val, tmp1, tmp2):
        out, const = [], self.scratch_vconst
        for op1, val1, op2, op3, val3 in HASH_STAGES:
            if op1 == "+" and op2 == "+":
                mul = const(1 + (1 << val3))
                out.append(("valu", ("multiply_add", val, val, mul, const(val1))))
            else:
                out.append(("valu", (op1, tmp1, val, const(val1))))
                out.append(("valu", (op3, tmp2, val, const(val3))))
                out.append(("valu", (op2, val, tmp1, tmp2)))
        return out

    def build_kernel(self, forest_height, n_nodes, batch_size, rounds):
        slots, addr = self.slots, self.alloc_scratch("tmp_addr")
        forest_p, values_p = self.alloc_scratch("forest_p"), self.alloc_scratch("values_p")
        slots.append(("load", ("load", forest_p, self.scratch_const(4))))
        slots.append(("load", ("load", values_p, self.scratch_const(6))))
        one, two, three = (self.scratch_vconst(n) for n in (1, 2, 3))
        nodes, word = [], self.alloc_scratch("tmp_word")
        for n in range(7):
            nodes.append(self.alloc_scratch(f"v_node_{n}", VLEN))
            slots.append(("flow", ("add_imm", addr, forest_p, n)))
            slots.append(("load", ("load", word, addr)))
            slots.append(("valu", ("vbroadcast", nodes[n], word)))
        blocks = batch_size // VLEN
        idx_base = self.alloc_scratch("idx", batch_size)
        val_base = self.alloc_scratch("val", batch_size)
        offset = self.alloc_scratch("offset")
        for block in range(blocks):
            slots.append(("alu", ("+", addr, values_p, offset)))
            slots.append(("load", ("vload", val_base + block * VLEN, addr)))
            slots.append(("alu", ("+", offset, offset, self.scratch_const(VLEN))))
        contexts = [{key: self.alloc_scratch(f"{key}_{i}", VLEN) for key in ("node", "t1", "t2")}
                    for i in range(GROUP_TILE)]

        def walk(ctx, idx, val, level):
            node, t1, t2 = ctx["node"], ctx["t1"], ctx["t2"]
            if level == 0:
                node = nodes[0]
            elif level == 1:
                slots.append(("valu", ("&", t1, idx, one)))
                slots.append(("flow", ("vselect", node, t1, nodes[1], nodes[2])))
            elif level == 2:
                slots.append(("valu", ("-", t1, idx, three)))
                slots.append(("valu", ("&", t2, t1, one)))
                slots.append(("valu", ("&", node, t1, two)))
                slots.append(("flow", ("vselect", t1, t2, nodes[4], nodes[3])))
                slots.append(("flow", ("vselect", t2, t2, nodes[6], nodes[5])))
                slots.append(("flow", ("vselect", node, node, t2, t1)))
            else:
                for lane in range(VLEN):
                    slots.append(("alu", ("+", t1 + lane, forest_p, idx + lane)))
                for lane in range(VLEN):
                    slots.append(("load", ("load", node + lane, t1 + lane)))
            for lane in range(VLEN):
                slots.append(("alu", ("^", val + lane, val + lane, node + lane)))
            slots.extend(self.build_hash(val, t1, t2))
            if level == forest_height:
                slots.append(("valu", ("vbroadcast", idx, self.scratch_const(0))))
                return
            for lane in range(VLEN):
                slots.append(("alu", ("%", t1 + lane, val + lane, self.scratch_const(2))))
                slots.append(("alu", ("+", t2 + lane, t1 + lane, self.scratch_const(1))))
            slots.append(("valu", ("multiply_add", idx, idx, two, t2)))

        for first_block in range(0, blocks, GROUP_TILE):
            for first_round in range(0, rounds, ROUND_TILE):
                for block in range(first_block, min(first_block + GROUP_TILE, blocks)):
                    for rnd in range(first_round, min(first_round + ROUND_TILE, rounds)):
                        idx, val = idx_base + block * VLEN, val_base + block * VLEN
                        walk(contexts[block - first_block], idx, val, rnd % (forest_height + 1))
        for block in range(blocks):
            slots.append(("flow", ("add_imm", addr, values_p, block * VLEN)))
            slots.append(("store", ("vstore", addr, val_base + block * VLEN)))
        self.instrs = schedule(slots)
