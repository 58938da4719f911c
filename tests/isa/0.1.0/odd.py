# Written by vliw, checksum 8a4bb518
#
import json
from types import SimpleNamespace


class KernelBuilder:
    def __init__(self):
        self.instrs = []

    def debug_info(self):
        return SimpleNamespace(scratch_map=SCRATCH_MAP)

    def build_kernel(self, forest_height, n_nodes, batch_size, rounds):
        self.instrs = list(INSTRS)


SCRATCH_MAP = {
}

INSTRS = [
    {"load": [("const", 0, 4294967295)], "alu": [], "flow": [("add_imm", 1, 0, -4)]},
    {},
    {},
    {},
    {},
    {"debug": [json.loads("[\"comment\", \"</script>\\\"\\\\ \\u00e9 # ;\", {\"a\": [null, true, 1.5]}]"), ("compare", 3, (0, 1, "hash_stage", 2)), ("vcompare", 8, [(1, 0, "val"), (1, 1, "val"), (1, 2, "val"), (1, 3, "val"), (1, 4, "val"), (1, 5, "val"), (1, 6, "val"), (1, 7, "val")]), json.loads("[\"compare\", 3, \"my own key\"]")]},
    {"debug": []},
    {"flow": [("halt",)]},
    {"alu": [json.loads("[\">\", 1, 0, 0]"), json.loads("[\"+\", 1]"), json.loads("[]"), json.loads("[\"+\", \"a\", 0, 0]")], "flow": [("cond_jump_rel", 0, -7)]}
]
