"""A vector walk that reads the header, keeps its walkers in memory, and packs greedily.

SLIP=name in the environment makes one mistake. The line that makes the bad slots is marked with it.
"""
import os
from types import SimpleNamespace

SLIP = os.environ.get("SLIP")
LIMITS = dict(alu=12, valu=6, load=2, store=2, flow=1)
HASH = [("+", 0x7ED55D16, "+", "<<", 12), ("^", 0xC761C23C, "^", ">>", 19),
        ("+", 0x165667B1, "+", "<<", 5), ("+", 0xD3A2646C, "^", "<<", 9),
        ("+", 0xFD7046C5, "+", "<<", 3), ("^", 0xB55A4F09, "^", ">>", 16)]
if SLIP == "shift-direction":
    HASH[3] = ("+", 0xD3A2646C, "^", ">>", 9)
if SLIP == "mistyped-constant":
    HASH[2] = ("+", 0x165657B1, "+", "<<", 5)


def vec(start):
    return set(range(start, start + 8))


def footprint(engine, slot):
    """What the slot reads and what it writes. All of memory is one word, "memory"."""
    op, first, *rest = slot
    memory = set() if SLIP == "memory-order" else {"memory"}
    if op == "const":
        return set(), {first}
    if op == "load_offset":
        return set() if SLIP == "gather-order" else {rest[0] + rest[1]}, {first + rest[1]}
    if op in ("vload", "vbroadcast"):
        return {*rest, *(memory if op == "vload" else ())}, vec(first)
    if op == "vstore":
        return {first, *vec(rest[0])}, memory
    if engine in ("alu", "load"):
        return set(rest), {first}
    return set().union(*map(vec, rest)), vec(first)


def pack(slots):
    """Each slot joins the open bundle, unless it conflicts with it."""
    bundles, written = [{}], set()
    for engine, slot in slots:
        reads, writes = footprint(engine, slot)
        if (reads | writes) & written or len(bundles[-1].get(engine, [])) == LIMITS[engine]:
            bundles.append({})
            written = set()
        bundles[-1].setdefault(engine, []).append(slot)
        written |= writes
    return bundles


class KernelBuilder:
    def __init__(self):
        self.slots, self.scratch, self.next = [], {}, 0

    def debug_info(self):
        return SimpleNamespace(scratch_map=self.scratch)

    def alloc(self, name, length=8):
        self.scratch[self.next] = name, length
        self.next += length
        return self.next - length

    def scalar(self, number):
        word = self.alloc(f"k_{number}", 1)
        self.slots.append(("load", ("const", word, number)))
        return word

    def spread(self, name, word):
        vector = self.alloc(name)
        self.slots.append(("valu", ("vbroadcast", vector, word)))
        return vector

    def build_kernel(self, forest_height, n_nodes, batch_size, rounds):
        add = self.slots.append
        header = self.alloc("header")
        add(("load", ("vload", header, self.scalar(0))))
        nodes, forest = self.spread("nodes", header + 1), self.spread("forest", header + 4)
        values = self.spread("values", header + 6)
        zero, one, two = (self.spread(f"v_{n}", self.scalar(n)) for n in range(3))
        plain_two = self.scalar(2)
        stages = []
        for i, (op1, number, op2, op3, places) in enumerate(HASH):
            constant = self.spread(f"add{i}", self.scalar(number))  # mistyped-constant
            stages.append((op1, op2, op3, constant, self.spread(f"by{i}", self.scalar(places))))
        offsets = [self.scalar(first) for first in range(0, batch_size, 8)]
        idx, val, node, tmp, aux = map(self.alloc, ["idx", "val", "node", "tmp", "aux"])
        p_idx, p_val = self.alloc("p_idx", 1), self.alloc("p_val", 1)

        base = values if SLIP == "wrong-base" else forest
        lanes = 7 if SLIP == "missing-lane" else 8
        engine = "alu" if SLIP == "wrong-engine" else "valu"
        left = val if SLIP == "in-place" else tmp
        even = one if SLIP == "odd-for-even" else zero
        factor = plain_two if SLIP == "no-broadcast" else two
        compared = (nodes, idx) if SLIP == "wrap-test" else (idx, nodes)
        index_home = p_val if SLIP == "wrong-pointer" else p_idx
        for offset in offsets:
            add(("alu", ("+", p_idx, header + 5, offset)))
            add(("alu", ("+", p_val, header + 6, offset)))
            for _ in range(rounds):
                add(("load", ("vload", idx, p_idx)))  # memory-order
                add(("load", ("vload", val, p_val)))  # memory-order
                add(("valu", ("+", tmp, idx, base)))  # wrong-base, gather-order
                for lane in range(lanes):
                    add(("load", ("load_offset", node, tmp, lane)))  # missing-lane, gather-order
                add((engine, ("^", val, val, node)))  # wrong-engine
                for op1, op2, op3, constant, amount in stages:
                    add(("valu", (op1, left, val, constant)))  # in-place
                    add(("valu", (op3, aux, val, amount)))  # shift-direction, in-place
                    add(("valu", (op2, val, left, aux)))
                add(("valu", ("%", tmp, val, two)))
                add(("valu", ("==", tmp, tmp, even)))  # odd-for-even
                add(("flow", ("vselect", aux, tmp, one, two)))  # odd-for-even
                add(("valu", ("*", idx, idx, factor)))  # no-broadcast
                add(("valu", ("+", idx, idx, aux)))
                add(("valu", ("<", tmp, *compared)))  # wrap-test
                add(("flow", ("vselect", idx, tmp, idx, zero)))
                add(("store", ("vstore", p_val, val)))  # memory-order
                add(("store", ("vstore", index_home, idx)))  # wrong-pointer, memory-order
        self.instrs = pack(self.slots)
