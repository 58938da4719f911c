"""Grown from the scalar walk: four groups at a time, stage by stage, packed greedily in order."""
from types import SimpleNamespace

VLEN, UNROLL = 8, 4
LIMITS = {"alu": 12, "valu": 6, "load": 2, "store": 2, "flow": 1}
HASH_STAGES = [("+", 0x7ED55D16, "+", "<<", 12), ("^", 0xC761C23C, "^", ">>", 19),
               ("+", 0x165667B1, "+", "<<", 5), ("+", 0xD3A2646C, "^", "<<", 9),
               ("+", 0xFD7046C5, "+", "<<", 3), ("^", 0xB55A4F09, "^", ">>", 16)]


class KernelBuilder:
    def __init__(self):
        self.instrs, self.scratch, self.scratch_debug, self.const_map = [], {}, {}, {}
        self.scratch_ptr = 0

    def debug_info(self):
        return SimpleNamespace(scratch_map=self.scratch_debug)

    def add(self, engine, slot):
        self.instrs.append({engine: [slot]})

    def add_all(self, engine, slots):
        for start in range(0, len(slots), LIMITS[engine]):
            self.instrs.append({engine: slots[start:start + LIMITS[engine]]})

    def alloc_scratch(self, name, length=1):
        addr = self.scratch[name] = self.scratch_ptr
        self.scratch_debug[addr] = (name, length)
        self.scratch_ptr += length
        return addr

    def scratch_const(self, val):
        if val not in self.const_map:
            self.const_map[val] = self.alloc_scratch(f"const_{val}")
            self.add("load", ("const", self.const_map[val], val))
        return self.const_map[val]

    def vec_const(self, val):
        addr = self.alloc_scratch(f"vconst_{val}", VLEN)
        self.add("valu", ("vbroadcast", addr, self.scratch_const(val)))
        return addr

    def build_kernel(self, forest_height, n_nodes, batch_size, rounds):
        tmp = self.alloc_scratch("tmp")
        header = ["rounds", "n_nodes", "batch_size", "height", "forest_p", "indices_p", "values_p"]
        for i, name in enumerate(header):
            self.add("load", ("const", tmp, i))
            self.add("load", ("load", self.alloc_scratch(name), tmp))
        v_zero = self.vec_const(0)
        v_one = self.vec_const(1)
        v_two = self.vec_const(2)
        v_nodes = self.alloc_scratch("v_nodes", VLEN)
        self.add("valu", ("vbroadcast", v_nodes, self.scratch["n_nodes"]))
        consts = [(self.vec_const(c), self.vec_const(n)) for _, c, _, _, n in HASH_STAGES]
        us = range(UNROLL)
        idx = [self.alloc_scratch(f"idx_{u}", VLEN) for u in us]
        val = [self.alloc_scratch(f"val_{u}", VLEN) for u in us]
        node = [self.alloc_scratch(f"node_{u}", VLEN) for u in us]
        t1 = [self.alloc_scratch(f"t1_{u}", VLEN) for u in us]
        t2 = [self.alloc_scratch(f"t2_{u}", VLEN) for u in us]
        addrs = [self.alloc_scratch(f"addrs_{u}", VLEN) for u in us]
        p_idx = [self.alloc_scratch(f"p_idx_{u}") for u in us]
        p_val = [self.alloc_scratch(f"p_val_{u}") for u in us]
        forest, indices, values = (self.scratch[n] for n in header[4:])
        self.add("flow", ("pause",))
        for base in range(0, batch_size, VLEN * UNROLL):
            offsets = [self.scratch_const(base + u * VLEN) for u in us]
            self.add_all("alu", [("+", p_idx[u], indices, offsets[u]) for u in us])
            self.add_all("alu", [("+", p_val[u], values, offsets[u]) for u in us])
            self.add_all("load", [("vload", idx[u], p_idx[u]) for u in us])
            self.add_all("load", [("vload", val[u], p_val[u]) for u in us])
            for r in range(rounds):
                sums = [("+", addrs[u] + j, forest, idx[u] + j) for u in us for j in range(VLEN)]
                self.add_all("alu", sums)
                loads = [("load", node[u] + j, addrs[u] + j) for u in us for j in range(VLEN)]
                self.add_all("load", loads)
                self.add_all("valu", [("^", val[u], val[u], node[u]) for u in us])
                for (op1, _, op2, op3, _), (c1, c3) in zip(HASH_STAGES, consts):
                    terms = [(op1, t1[u], val[u], c1) for u in us]
                    terms += [(op3, t2[u], val[u], c3) for u in us]
                    self.add_all("valu", terms)
                    self.add_all("valu", [(op2, val[u], t1[u], t2[u]) for u in us])
                self.add_all("valu", [("%", t1[u], val[u], v_two) for u in us])
                self.add_all("valu", [("==", t1[u], t1[u], v_zero) for u in us])
                self.add_all("flow", [("vselect", t2[u], t1[u], v_one, v_two) for u in us])
                self.add_all("valu", [("multiply_add", idx[u], idx[u], v_two, t2[u]) for u in us])
                if r % (forest_height + 1) == forest_height:
                    self.add_all("valu", [("<", t1[u], idx[u], v_nodes) for u in us])
                    self.add_all("flow", [("vselect", idx[u], t1[u], idx[u], v_zero) for u in us])
            self.add_all("store", [("vstore", p_idx[u], idx[u]) for u in us])
            self.add_all("store", [("vstore", p_val[u], val[u]) for u in us])
        self.add("flow", ("pause",))
