# Written by vliw, checksum 99b4f34d
#
# Adds four words.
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
    0: ("i", 1),
    1: ("one", 1),
    2: ("count", 1),
    3: ("word", 1),
    4: ("sum", 1),
    5: ("more", 1),
}

INSTRS = [
    {"load": [("const", 1, 1), ("const", 2, 4)]},
    {"load": [("load", 3, 0)], "alu": [("+", 0, 0, 1)]},
    {"alu": [("+", 4, 4, 3), ("<", 5, 0, 2)]},
    {"flow": [("cond_jump", 5, 1)]},
    {"flow": [("jump", 10)]},
    {},
    {},
    {},
    {},
    {},
    {"store": [("store", 2, 4)]},
    {"flow": [("trace_write", 4)]}
]
