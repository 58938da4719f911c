"""A scalar walk in real loops that count down, and that branches to wrap."""
from types import SimpleNamespace

MIX = [("+", 0x7ED55D16, "+", "<<", 12), ("^", 0xC761C23C, "^", ">>", 19),
       ("+", 0x165667B1, "+", "<<", 5), ("+", 0xD3A2646C, "^", "<<", 9),
       ("+", 0xFD7046C5, "+", "<<", 3), ("^", 0xB55A4F09, "^", ">>", 16)]


class KernelBuilder:
    def __init__(self):
        self.instrs, self.words = [], {}

    def debug_info(self):
        return SimpleNamespace(scratch_map={at: (name, 1) for name, at in self.words.items()})

    def __getitem__(self, name):
        return self.words.setdefault(name, len(self.words))

    def build_kernel(self, *shape):
        r, out = self, self.instrs.append
        for n in [0, 1, 2, 3, 4, 6] + [n for stage in MIX for n in stage[1::3]]:
            out({"load": [("const", r[f"k{n}"], n)]})
        out({"load": [("load", r["rounds"], r["k0"])]})
        out({"load": [("load", r["count"], r["k2"])]})
        out({"load": [("load", r["height"], r["k3"])]})
        out({"load": [("load", r["tree"], r["k4"])]})
        out({"load": [("load", r["at"], r["k6"])]})
        walker = len(self.instrs)
        out({"load": [("load", r["value"], r["at"])]})
        out({"alu": [("+", r["left"], r["rounds"], r["k0"])]})
        restart = len(self.instrs)
        out({"load": [("const", r["index"], 0)]})
        out({"flow": [("add_imm", r["levels"], r["height"], 1)]})
        level = len(self.instrs)
        out({"alu": [("+", r["x"], r["tree"], r["index"])]})
        out({"load": [("load", r["x"], r["x"])]})
        out({"alu": [("^", r["value"], r["value"], r["x"])]})
        for one, constant, two, three, amount in MIX:
            out({"alu": [(one, r["x"], r["value"], r[f"k{constant}"]),
                         (three, r["y"], r["value"], r[f"k{amount}"])]})
            out({"alu": [(two, r["value"], r["x"], r["y"])]})
        out({"alu": [("&", r["x"], r["value"], r["k1"]),
                     ("+", r["index"], r["index"], r["index"]),
                     ("-", r["left"], r["left"], r["k1"]),
                     ("-", r["levels"], r["levels"], r["k1"])]})
        out({"alu": [("+", r["index"], r["index"], r["x"]),
                     ("==", r["y"], r["left"], r["k0"])]})
        out({"flow": [("add_imm", r["index"], r["index"], 1)]})
        out({"flow": [("cond_jump_rel", r["y"], 2)]})
        out({"flow": [("cond_jump", r["levels"], level)]})
        out({"flow": [("jump", restart)]})
        out({"store": [("store", r["at"], r["value"])],
             "alu": [("-", r["count"], r["count"], r["k1"])],
             "flow": [("add_imm", r["at"], r["at"], 1)]})
        out({"flow": [("cond_jump", r["count"], walker)]})
