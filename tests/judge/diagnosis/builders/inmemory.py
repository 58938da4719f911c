"""Walkers live in memory between rounds. Slots are listed as soon as they may run, with memory as
one more word; pauses and debug slots are kept, and the root's round is a special case."""
from types import SimpleNamespace

VLEN = 8
SLOT_LIMITS = {"alu": 12, "valu": 6, "load": 2, "store": 2, "flow": 1, "debug": 64}
HASH_STAGES = [("+", 0x7ED55D16, "+", "<<", 12), ("^", 0xC761C23C, "^", ">>", 19),
               ("+", 0x165667B1, "+", "<<", 5), ("+", 0xD3A2646C, "^", "<<", 9),
               ("+", 0xFD7046C5, "+", "<<", 3), ("^", 0xB55A4F09, "^", ">>", 16)]
UNROLL = 4


class KernelBuilder:
    def __init__(self):
        self.instrs, self.scratch, self.scratch_debug, self.scratch_ptr = [], {}, {}, 0
        self.const_map = {}

    def debug_info(self):
        return SimpleNamespace(scratch_map=self.scratch_debug)

    def add(self, engine, slot):
        self.instrs.append({engine: [slot]})

    def alloc_scratch(self, name=None, length=1):
        addr = self.scratch_ptr
        if name is not None:
            self.scratch[name] = addr
            self.scratch_debug[addr] = (name, length)
        self.scratch_ptr += length
        return addr

    def scratch_const(self, val):
        if val not in self.const_map:
            self.const_map[val] = self.alloc_scratch()
            self.add("load", ("const", self.const_map[val], val))
        return self.const_map[val]

    def broadcast(self, name, src):
        dest = self.alloc_scratch(name, VLEN)
        self.add("valu", ("vbroadcast", dest, src))
        return dest

    def deps(self, engine, slot):
        def v(addr):
            return list(range(addr, addr + VLEN))
        op = slot[0]
        if engine == "debug":
            return v(slot[1]), []
        if engine == "alu":
            return list(slot[2:]), [slot[1]]
        if op == "load":
            return [slot[2]], [slot[1]]
        if op == "vload":
            return [slot[2], "mem"], v(slot[1])
        if op == "vstore":
            return [slot[1], *v(slot[2])], ["mem"]
        return [a for src in slot[2:] for a in v(src)], v(slot[1])

    def build(self, slots):
        bundles, last_write, last_read = [], {}, {}
        for engine, slot in slots:
            reads, writes = self.deps(engine, slot)
            raw = [last_write.get(a, -1) + 1 for a in reads]
            waw = [last_write.get(a, -1) + 1 for a in writes]
            war = [last_read.get(a, 0) for a in writes]
            cycle = max(raw + waw + war)
            bundles += [{} for _ in range(cycle + 1 - len(bundles))]
            while len(bundles[cycle].get(engine, [])) >= SLOT_LIMITS[engine]:
                cycle += 1
                bundles += [{}] if cycle == len(bundles) else []
            bundles[cycle].setdefault(engine, []).append(slot)
            last_write.update((a, cycle) for a in writes)
            last_read.update((a, max(cycle, last_read.get(a, 0))) for a in reads)
        return bundles

    def build_kernel(self, forest_height, n_nodes, batch_size, rounds):
        tmp = self.alloc_scratch("tmp")
        names = "rounds n_nodes batch_size forest_height forest_p indices_p values_p".split()
        for i, name in enumerate(names):
            self.add("load", ("const", tmp, i))
            self.add("load", ("load", self.alloc_scratch(name), tmp))
        s = self.scratch
        self.add("load", ("load", tmp, s["forest_p"]))
        v_root = self.broadcast("v_root", tmp)
        v_zero = self.broadcast("v_zero", self.scratch_const(0))
        v_one = self.broadcast("v_one", self.scratch_const(1))
        v_nodes = self.broadcast("v_nodes", s["n_nodes"])
        v_hash = [(self.broadcast(f"h1_{i}", self.scratch_const(stage[1])),
                   self.broadcast(f"h3_{i}", self.scratch_const(stage[4])))
                  for i, stage in enumerate(HASH_STAGES)]
        self.add("flow", ("pause",))
        regs = [[self.alloc_scratch(f"{n}{u}", VLEN) for n in ("idx", "val", "node", "t1_", "t2_")]
                + [self.alloc_scratch(f"{n}{u}") for n in ("ia", "va")] for u in range(UNROLL)]
        body = []
        for rnd in range(rounds):
            for first in range(0, batch_size, VLEN * UNROLL):
                for u, (idx, val, node, t1, t2, ia, va) in enumerate(regs):
                    offset = self.scratch_const(first + u * VLEN)
                    body.append(("alu", ("+", ia, s["indices_p"], offset)))
                    body.append(("alu", ("+", va, s["values_p"], offset)))
                    body.append(("load", ("vload", idx, ia)))
                    body.append(("load", ("vload", val, va)))
                for u, (idx, val, node, t1, t2, ia, va) in enumerate(regs):
                    if rnd % (forest_height + 1) == 0:
                        body.append(("valu", ("^", val, val, v_root)))
                    else:
                        for vi in range(VLEN):
                            body.append(("alu", ("+", t1 + vi, s["forest_p"], idx + vi)))
                            body.append(("load", ("load", node + vi, t1 + vi)))
                        body.append(("valu", ("^", val, val, node)))
                    for (op1, _, op2, op3, _), (c1, c3) in zip(HASH_STAGES, v_hash):
                        body.append(("valu", (op1, t1, val, c1)))
                        body.append(("valu", (op3, t2, val, c3)))
                        body.append(("valu", (op2, val, t1, t2)))
                    keys = [(rnd, first + u * VLEN + vi, "hashed_val") for vi in range(VLEN)]
                    body.append(("debug", ("vcompare", val, keys)))
                    body.append(("valu", ("&", t1, val, v_one)))
                    body.append(("valu", ("+", t1, t1, v_one)))
                    body.append(("valu", ("<<", idx, idx, v_one)))
                    body.append(("valu", ("+", idx, idx, t1)))
                    body.append(("valu", ("<", t2, idx, v_nodes)))
                    body.append(("flow", ("vselect", idx, t2, idx, v_zero)))
                for idx, val, node, t1, t2, ia, va in regs:
                    body.append(("store", ("vstore", ia, idx)))
                    body.append(("store", ("vstore", va, val)))
        self.instrs.extend(self.build(body))
        self.add("flow", ("pause",))
