# Written by vliw, checksum e6c02619
#
# vliw gen --contract indices --height 2 --rounds 2 --batch 8 --seed 0 --effort 1 --plan '{hash: fused, deferred_constant: true, select_depths: 2, record_levels: 0, deepest_records_in: values, other_records_in: tree, address_shortcuts: false, paired_broadcasts: false, scattered_records: 0, early_records: 0, flow_relief: 3, scalar_offload: true, groups_in_flight: 1, stagger: 180, immediates: 19, load_immediates: 4, memory_broadcasts: 0}'
# Contract: indices
import json
from types import SimpleNamespace


class KernelBuilder:
    def __init__(self):
        self.instrs = []

    def debug_info(self):
        return SimpleNamespace(scratch_map=SCRATCH_MAP)

    def build_kernel(self, forest_height, n_nodes, batch_size, rounds):
        if (forest_height, rounds, batch_size) != (2, 2, 8):
            raise ValueError("this kernel is for --height 2 --rounds 2 --batch 8")
        self.instrs = list(INSTRS)


SCRATCH_MAP = {
}

INSTRS = [
    {"valu": [("==", 8, 0, 0)], "load": [("vload", 0, 128), ("const", 16, 4097)], "flow": [("add_imm", 17, 128, 33)]},
    {"valu": [("vbroadcast", 32, 7), ("vbroadcast", 48, 16), ("vbroadcast", 16, 17)], "load": [("const", 0, 2127912214), ("vload", 24, 6)], "flow": [("add_imm", 1, 128, -369570787)]},
    {"valu": [("vbroadcast", 88, 0), ("^", 32, 24, 32), ("vbroadcast", 24, 1)], "load": [("const", 0, 19), ("const", 1, 3345072700)], "flow": [("add_imm", 2, 128, 16896)]},
    {"valu": [("vbroadcast", 96, 0), ("vbroadcast", 104, 1), ("multiply_add", 40, 32, 48, 88), ("vbroadcast", 32, 2)], "flow": [("add_imm", 0, 128, -1395695104)]},
    {"valu": [(">>", 40, 40, 96), ("^", 64, 40, 104), ("vbroadcast", 56, 0)], "flow": [("add_imm", 0, 128, 9)]},
    {"valu": [("^", 64, 64, 40), ("vbroadcast", 40, 0)], "flow": [("add_imm", 0, 128, -42973499)]},
    {"valu": [("multiply_add", 72, 64, 16, 24), ("multiply_add", 80, 64, 32, 56), ("vbroadcast", 64, 0)], "flow": [("add_imm", 0, 128, 16)]},
    {"valu": [("^", 80, 72, 80), ("vbroadcast", 72, 0)], "flow": [("add_imm", 0, 128, 6)]},
    {"valu": [("multiply_add", 120, 80, 40, 64), ("vbroadcast", 112, 0)], "load": [("vload", 80, 0)], "flow": [("add_imm", 0, 128, -1252372727)]},
    {"alu": [("^", 0, 83, 0), ("^", 1, 82, 0)], "valu": [(">>", 128, 120, 72), ("vbroadcast", 80, 0)], "flow": [("add_imm", 2, 128, -2)]},
    {"alu": [("-", 0, 1, 0)], "valu": [("^", 120, 120, 128), ("vbroadcast", 128, 0), ("vbroadcast", 136, 2)]},
    {"valu": [("&", 144, 120, 8), ("vbroadcast", 152, 0)]},
    {"valu": [("multiply_add", 128, 144, 152, 128), ("multiply_add", 112, 144, 136, 112)]},
    {"valu": [("^", 120, 120, 128)]},
    {"valu": [("multiply_add", 48, 120, 48, 88)]},
    {"valu": [(">>", 48, 48, 96), ("^", 88, 48, 104)]},
    {"valu": [("^", 48, 88, 48)]},
    {"valu": [("multiply_add", 16, 48, 16, 24), ("multiply_add", 24, 48, 32, 56)]},
    {"valu": [("^", 16, 16, 24)]},
    {"valu": [("multiply_add", 16, 16, 40, 64)]},
    {"valu": [(">>", 24, 16, 72)]},
    {"valu": [("^", 16, 16, 24)]},
    {"valu": [("&", 15, 16, 8), ("^", 7, 16, 80)]},
    {"valu": [("-", 7, 112, 15)], "store": [("vstore", 6, 7)]},
    {"store": [("vstore", 5, 7)]}
]
