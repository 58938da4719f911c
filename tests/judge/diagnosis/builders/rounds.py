"""One loop over the rounds, whose body holds every group and is scheduled in levels. The walkers
stay in scratch, the step is as the reference writes it, and indices are stored too."""
from types import SimpleNamespace

LIMITS = {"alu": 12, "valu": 6, "load": 2, "store": 2, "flow": 1}
HASH_STAGES = [("+", 0x7ED55D16, "+", "<<", 12), ("^", 0xC761C23C, "^", ">>", 19),
               ("+", 0x165667B1, "+", "<<", 5), ("+", 0xD3A2646C, "^", "<<", 9),
               ("+", 0xFD7046C5, "+", "<<", 3), ("^", 0xB55A4F09, "^", ">>", 16)]
N_TEMPS = 8


def footprint(engine, slot):
    """Returns the words read and the words written."""
    def wide(addresses):
        return {a + lane for a in addresses for lane in range(8)}
    name = slot[0]
    if name == "vstore":
        return {slot[1]} | wide(slot[2:]), set()
    if name in ("vload", "vbroadcast"):
        return {slot[2]}, wide(slot[1:2])
    if name == "load_offset":
        return {slot[2] + slot[3]}, {slot[1] + slot[3]}
    if name == "const":
        return set(), {slot[1]}
    if engine == "valu" or name == "vselect":
        return wide(slot[2:]), wide(slot[1:2])
    return set(slot[2:]), {slot[1]}


class KernelBuilder:
    def __init__(self):
        self.instrs, self.pending, self.scratch_debug, self.scratch_ptr = [], [], {}, 0

    def debug_info(self):
        return SimpleNamespace(scratch_map=self.scratch_debug)

    def alloc(self, name, length=1):
        self.scratch_debug[self.scratch_ptr] = (name, length)
        self.scratch_ptr += length
        return self.scratch_ptr - length

    def add(self, engine, slot):
        self.pending.append((engine, slot))

    def barrier(self):
        start, after_write, after_read = len(self.instrs), {}, {}
        for engine, slot in self.pending:
            reads, writes = footprint(engine, slot)
            bounds = [after_write.get(a, start) for a in reads | writes]
            bounds += [after_read.get(a, start) for a in writes]
            t = max(bounds)
            while t < len(self.instrs) and len(self.instrs[t].get(engine, [])) >= LIMITS[engine]:
                t += 1
            if t == len(self.instrs):
                self.instrs.append({})
            self.instrs[t].setdefault(engine, []).append(slot)
            after_write.update(dict.fromkeys(writes, t + 1))
            after_read.update({a: max(t, after_read.get(a, 0)) for a in reads})
        self.pending = []

    def const(self, name, value):
        addr = self.alloc(name)
        self.add("load", ("const", addr, value))
        return addr

    def vconst(self, name, value):
        addr = self.alloc(name, 8)
        self.add("valu", ("vbroadcast", addr, self.const(name + "_s", value)))
        return addr

    def build_kernel(self, forest_height, n_nodes, batch_size, rounds):
        n_vec = batch_size // 8
        v_zero = self.vconst("v_zero", 0)
        v_one = self.vconst("v_one", 1)
        v_two = self.vconst("v_two", 2)
        v_n_nodes = self.vconst("v_n_nodes", n_nodes)
        v_forest = self.vconst("v_forest", 7)
        stages = []
        for hi, (op1, val1, op2, op3, val3) in enumerate(HASH_STAGES):
            c1 = self.vconst(f"c1_{hi}", val1)
            c3 = self.vconst(f"c3_{hi}", val3)
            stages.append((op1, c1, op2, op3, c3))
        idx = [self.alloc(f"idx{j}", 8) for j in range(n_vec)]
        val = [self.alloc(f"val{j}", 8) for j in range(n_vec)]
        tmp = [[self.alloc(f"tmp{k}_{j}", 8) for k in range(3)] for j in range(N_TEMPS)]
        batch = self.const("batch", batch_size)
        idx_ptr = [self.const(f"idx_ptr{j}", 7 + n_nodes + j * 8) for j in range(n_vec)]
        val_ptr = [self.alloc(f"val_ptr{j}") for j in range(n_vec)]
        for j in range(n_vec):
            self.add("alu", ("+", val_ptr[j], idx_ptr[j], batch))
            self.add("load", ("vload", idx[j], idx_ptr[j]))
            self.add("load", ("vload", val[j], val_ptr[j]))
        counter, cond = self.const("counter", 0), self.alloc("cond")
        limit = self.const("limit", rounds)
        one = self.const("one", 1)
        self.barrier()

        loop_start = len(self.instrs)
        for j in range(n_vec):
            t0, t1, t2 = tmp[j % N_TEMPS]
            self.add("valu", ("+", t0, v_forest, idx[j]))
            for lane in range(8):
                self.add("load", ("load_offset", t1, t0, lane))
            self.add("valu", ("^", val[j], val[j], t1))
            for op1, c1, op2, op3, c3 in stages:
                self.add("valu", (op1, t0, val[j], c1))
                self.add("valu", (op3, t1, val[j], c3))
                self.add("valu", (op2, val[j], t0, t1))
            self.add("valu", ("%", t0, val[j], v_two))
            self.add("valu", ("==", t0, t0, v_zero))
            self.add("flow", ("vselect", t2, t0, v_one, v_two))
            self.add("valu", ("*", idx[j], idx[j], v_two))
            self.add("valu", ("+", idx[j], idx[j], t2))
            self.add("valu", ("<", t0, idx[j], v_n_nodes))
            self.add("flow", ("vselect", idx[j], t0, idx[j], v_zero))
        self.add("alu", ("+", counter, counter, one))
        self.add("alu", ("<", cond, counter, limit))
        self.barrier()
        self.instrs.append({"flow": [("cond_jump", cond, loop_start)]})

        for j in range(n_vec):
            self.add("store", ("vstore", idx_ptr[j], idx[j]))
            self.add("store", ("vstore", val_ptr[j], val[j]))
        self.barrier()
