"""vliw score and vliw run."""

import re
import unittest

from cli import CliTest
from samples import SUM, WALK

# Spends a cycle more when the walker's first value is odd.
UNEVEN = WALK.replace("alu ^ value, value, t\n", """\
load const k, 1
alu & k, k, value
alu == k, k, s9
flow cond_jump_rel k, 1
alu
alu ^ value, value, t
""", 1)


def with_ending(*lines):
    return WALK + "\n".join(lines)


class Score(CliTest):
    def score(self, text, *flags, **options):
        return self.vliw_json("score", self.write("k.vasm", text), *flags, **options)

    def test_each_contract_asks_for_more(self):
        result = self.score(WALK)
        self.assertEqual((result["cycles"], result["correct"], result["contract"], result["runs"]),
                         (35, True, "values", 8))
        self.assertEqual(result["matched"],
                         {"header": True, "tree": True, "indices": False, "values": True})
        self.assertEqual(self.score(WALK, "--contract", "indices", status=1)["wrong"]["address"],
                         10)
        indexed = with_ending("load const k, 1", "alu & t, value, k", "alu + t, t, k",
                              "load const p, 10", "store store p, t\n")
        self.score(indexed, "--contract", "exact", "--wide", "--runs", 100)
        spoilt = indexed + "load const p, 8\nstore store p, p"
        self.score(spoilt, "--contract", "indices")
        self.assertFalse(self.score(spoilt, "--contract", "exact", status=1)["matched"]["tree"])

    def test_the_reference_never_sees_what_the_kernel_did(self):
        no_rounds = ".shape height=1 rounds=1 batch=1\nstore store s0, s0"
        self.assertFalse(self.score(no_rounds, status=1)["correct"])

    def test_wide_inputs_catch_a_kernel_that_counts_on_30_bits(self):
        masked = WALK.replace("alu ^ value, value, t\n", "alu ^ value, value, t\n"
                              "load const k, 0x3FFFFFFF\nalu & value, value, k\n", 1)
        self.score(masked, "--runs", 64)
        self.assertTrue(self.score(masked, "--runs", 64, "--wide", status=1)["wide"])

    def test_the_worst_run_is_reported_and_can_be_replayed(self):
        result = self.score(UNEVEN, "--runs", 100)
        self.assertEqual((result["fewest_cycles"], result["cycles"]), (39, 40))
        self.assertEqual(self.score(UNEVEN, "--runs", 1, "--seed", result["seed"])["cycles"], 40)

    def test_the_first_wrong_input_is_found_at_any_number_of_jobs(self):
        rarely_wrong = with_ending("load const k, 4095", "alu & t, value, k", "alu == t, t, k",
                                   "alu + value, value, t", "store store p, value")
        results = [self.score(rarely_wrong, "--seed", 1, "--runs", 50000, "--jobs", jobs, status=1)
                   for jobs in (1, 3)]
        self.assertEqual(results[0], results[1])
        self.assertEqual(results[0]["runs"], results[0]["seed"])
        self.assertEqual(results[0]["wrong"]["expected"] & 4095, 4095)
        self.score(rarely_wrong, "--seed", 1, "--runs", results[0]["runs"] - 1)

    def test_inputs_are_fresh_by_default(self):
        self.assertNotEqual(self.score(WALK)["seed"], self.score(WALK)["seed"])

    def test_flags_outrank_the_files_shape(self):
        self.assertEqual(self.score(WALK, "--rounds", 2, status=1)["rounds"], 2)

    def test_the_report(self):
        text = self.vliw("score", self.write("k.vasm", WALK), "--seed", 5).stdout
        self.assertIn("k.vasm: 35 cycles, correct (contract: values)", text)
        self.assertIn("--seed 5", text)
        self.assertIn("indices (not required)", text)
        self.assertRegex(text, r"load +█+░+ +22\.9%")
        self.assertNotIn("\x1b", text)
        self.assertNotIn("marks", text)

    def test_a_fault_is_located(self):
        fault = self.score(with_ending("{ alu + t, t, t\nalu // t, t, s9 }"), status=1)["fault"]
        self.assertEqual(fault, {"cycle": 35, "pc": 35, "engine": "alu", "slot": 1, "scratch": 9,
                                 "message": "division by zero", "file": "k.vasm", "line": 44,
                                 "code": "alu // t, t, s9 }"})


class Run(CliTest):
    def setUp(self):
        super().setUp()
        self.sum = ["run", self.write("sum.vasm", SUM),
                    "--memory", self.write("m.json", [1, 2, 3, 4, 0])]

    def fault(self, program, *flags):
        return self.vliw_json("run", self.write("p.json", program), "--memory", "m.json", *flags,
                              status=1)["fault"]

    def test_results(self):
        text = self.vliw(*self.sum, "--save", "end.json").stdout
        self.assertEqual(text, "16 cycles\n  memory[4] = 10\n  trace[0] = 10\n")
        self.assertEqual(self.read("end.json"), "[1,2,3,4,10]\n")

    def logged(self, *flags):
        lines = re.findall(r"(?m)^ +\d.*", self.vliw(*self.sum, *flags).stdout)
        return [" ".join(line.split()) for line in lines]

    def test_log(self):
        self.assertEqual(self.logged("--log", "3..4"), [
            "3 3 flow cond_jump more, 1", "4 1 load load word, i = 2 from m1 at line 7",
            "4 1 alu + i, i, one = 2"])
        self.vliw(*self.sum, "--log", "4..3", status=2)

    def test_a_source_prints(self):
        self.write("k.vk", 'output word y;\nvoid main() { print("before", y); y += 1; }')
        flags = ["run", "k.vk", "--memory", self.write("one.json", [41])]
        self.assertEqual(self.vliw(*flags).stderr, "k.vk:2: before 41\n")
        self.assertEqual(self.vliw_json(*flags)["printed"], "k.vk:2: before 41\n")

    def test_watch(self):
        self.assertEqual([line.split()[-1] for line in self.logged("--watch", "sum")],
                         ["1", "3", "6", "10"])
        self.assertEqual(self.logged("--watch", "m4", "--watch", "s1"), [
            "0 0 load const one, 1 = 1", "14 10 store store count, sum = 10 to m4"])
        self.assertIn("did you mean 'count'",
                      self.vliw(*self.sum, "--watch", "cuont", status=2).stderr)

    def test_an_endless_loop_is_stopped(self):
        fault = self.fault([{"alu": []}, {"flow": [["jump", 0]]}], "--max-cycles", 1001)
        self.assertEqual((fault["cycle"], fault["pc"]), (1001, 1))
        self.assertEqual(self.vliw_json(*self.sum, "--max-cycles", 16)["cycles"], 16)

    def test_a_loop_over_free_bundles_is_stopped(self):
        spin = self.write("spin.vasm", ".skip 100000\nflow jump 0")
        fault = self.vliw_json("run", spin, "--max-cycles", 1000, status=1)["fault"]
        self.assertIn("4,195,304 free bundles", fault["message"])
        self.assertEqual((fault["cycle"], fault["pc"]), (41, 95304))

    def test_the_machine_file_sets_limits(self):
        machine = self.write("machine.yaml", "slots: {load: 1}")
        fault = self.vliw_json(*self.sum, "--machine", machine, status=1)["fault"]
        self.assertIn("2 load slots, but the machine has 1", fault["message"])

    def test_a_loops_speed_depends_on_where_it_lies(self):
        def cycles(offset):
            fetch = f"fetch: {{block_bytes: 8, slot_bytes: 4, offset: {offset}}}"
            return self.vliw_json(*self.sum, "--machine", self.write("f.yaml", fetch))["cycles"]
        self.assertEqual((cycles(0), cycles(6)), (16, 19))

    def test_negative_scratch_addresses_wrap(self):
        program = [{"load": [["const", -1, 7], ["load_offset", -9, 0, 1]]},
                   {"valu": [["+", 0, -8, -8]]}]
        result = self.vliw_json("run", self.write("p.json", program), "--memory", "m.json")
        self.assertEqual(result["scratch"][:8], [2, 0, 0, 0, 0, 0, 0, 14])

    def test_pythons_other_accidents_are_refused_by_name(self):
        for bundle in [{"valu": [["vbroadcast", -3, 0]]},
                       {"load": [["const", -1, 1], ["const", 1535, 2]]},
                       {"flow": [["jump", -1]]},
                       {"flow": [["select", 0, 0, 9999, 0]]},
                       {"load": [["const", 0, 1.5]]}]:
            with self.subTest(bundle):
                self.assertIn("upstream tolerates", self.fault([bundle])["message"])
        self.write("m.json", [2**32])
        self.assertIn("upstream tolerates", self.vliw(*self.sum, status=2).stderr)

    def test_huge_operands_do_not_wrap_into_range(self):
        for slot in [["const", 2**32, 1], ["const", 2**64, 1], ["load_offset", 0, 0, 2**32]]:
            self.fault([{"load": [slot]}])
        program = [{"load": [["const", 0, 10**30]], "flow": [["jump", 2**32]]}]
        result = self.vliw_json("run", self.write("p.json", program), "--memory", "m.json")
        self.assertEqual((result["cycles"], result["scratch"][0]), (1, 10**30 % 2**32))


if __name__ == "__main__":
    unittest.main()
