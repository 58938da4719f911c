"""vliw analyze, on programs small enough to work out by hand."""

import unittest

from cli import ROOT, CliTest

# With no rounds, a program that leaves memory alone is right.
TRIVIAL = ["--height", 1, "--rounds", 0, "--batch", 8]
KEEP = {"flow": [["trace_write", 0]]}


class Analyze(CliTest):
    def analyze(self, program, *flags, status=0):
        path = self.write("k.json", program)
        return self.vliw_json("analyze", path, *TRIVIAL, "--no-advice", *flags, status=status)

    def test_bounds(self):
        program = [{"valu": [["+", 8 + 8 * i, 0, 0] for i in range(6)]}] * 5
        program += [{"load": [["const", 1, 7]]}, {}, {"debug": [["comment"]]}, {"alu": []}]
        report = self.analyze(program)
        self.assertEqual((report["cycles"], report["bound"], report["binding"]), (7, 5, "valu"))
        bounds = {"alu": 0, "valu": 5, "load": 1, "store": 0, "flow": 0, "arithmetic": 4}
        self.assertEqual(report["bounds"], {**bounds, "critical path": 1})
        self.assertEqual(report["engines"]["valu"]["operations"], {"+": 30})
        self.assertEqual(report["idle"], [{"first_cycle": 5, "last_cycle": 6, "lost": 2}])

    def test_valu_does_not_bind_where_alu_shares_its_work(self):
        def program(op, alu_cycles):
            valu = [[op, 8 + 8 * i] + [0] * (3 if op == "multiply_add" else 2) for i in range(6)]
            alu = [["+", 100 + i, 0, 0] for i in range(12)]
            return [{"valu": valu, "alu": alu * (cycle < alu_cycles)} for cycle in range(100)]

        for op, alu_cycles, expected in [
            ("+", 90, ("arithmetic", 98, 98)),
            ("+", 0, ("valu", 100, 80)),
            ("multiply_add", 0, ("valu", 100, 100)),
        ]:
            report = self.analyze(program(op, alu_cycles))
            self.assertEqual((report["binding"], report["bound"], report["floor"]), expected)

    def test_critical_path_runs_through_memory_and_not_across_lanes(self):
        program = [
            {"load": [["const", 0, 1]]},
            {"store": [["store", 0, 0]]},
            {"load": [["load", 8, 0]]},
            {"valu": [["+", 16, 8, 8]]},
            {"alu": [["+", 1, 17, 17]]},  # lane 1 owes nothing to the load
        ]
        self.assertEqual(self.analyze(program)["bounds"]["critical path"], 4)

    def test_peak_live_words(self):
        program = [
            {"load": [["const", 0, 1], ["const", 1, 2]]},
            {"valu": [["vbroadcast", 8, 0], ["vbroadcast", 16, 0]]},  # the second is dead
            {"valu": [["+", 8, 8, 8]], "alu": [["+", 0, 1, 1]]},
            KEEP,
        ]
        self.assertEqual(self.analyze(program)["peak_live_words"], 9)

    def test_lint(self):
        program = [
            {"valu": [["vbroadcast", 0, 9]], "alu": [["+", 7, 9, 9]]},
            {"load": [["const", -1, 1]], "store": [["store", 0, 0], ["store", 0, 7]]},
            {"flow": [["halt"]]},
            {"flow": [["halt"], ["halt"]]},
        ]
        found = {(item["kind"], item["pc"]) for item in self.analyze(program)["lint"]}
        expected = {("colliding-write", 0), ("colliding-write", 1), ("negative-address", 1)}
        self.assertEqual(found, expected | {("unread-result", 1), ("bad-bundle", 3)})

    def test_a_clean_kernel_fits_a_screen(self):
        kernel = ROOT / "tests/builders/vector.py"
        text = self.vliw("analyze", kernel, "--height", 3, "--rounds", 4, "--batch", 64).stdout
        self.assertIn("correct under the values contract", text)
        self.assertIn("nothing found", text)
        self.assertLessEqual(len(text.splitlines()), 60)

    def test_stages_share_each_cycle(self):
        self.vliw("gen", "--height", 2, "--rounds", 3, "--batch", 16, "--effort", 0, "-o", "k.vasm")
        report = self.vliw_json("analyze", "k.vasm", "--no-advice")
        stages = {stage["name"]: stage for stage in report["stages"]}
        self.assertEqual(max(stages, key=lambda name: stages[name]["cycles"]), "hash")
        self.assertAlmostEqual(sum(s["cycles"] for s in stages.values()), report["cycles"], 2)
        self.assertEqual(stages["store"]["last_cycle"], report["cycles"] - 1)

    def test_cycles_by_line_of_a_builder(self):
        kernel = ROOT / "tests/builders/mistakes.py"
        shape = ["--height", 3, "--rounds", 4, "--batch", 64, "--no-advice"]
        report = self.vliw_json("analyze", kernel, *shape)
        self.assertAlmostEqual(sum(line["cycles"] for line in report["lines"]), report["cycles"], 2)
        [gather] = [line for line in report["lines"] if '"load", "load"' in line["code"]]
        self.assertEqual((gather["file"], gather["slots"]), (str(kernel), 64))
        self.assertIn(gather["code"], kernel.read_text().splitlines()[gather["line"] - 1])
        self.assertIn("self.hash(", max(report["lines"], key=lambda x: x["called_cycles"])["code"])
        unread = report["lint"][0]
        self.assertIn("nothing reads it", unread["code"])
        text = self.vliw("analyze", kernel, *shape).stdout
        self.assertRegex(text, rf"never read\n +at mistakes.py:{unread['line']}\b")
        self.assertRegex(text, r"In calls from\n.*mistakes.py:\d+  self.hash")

    def test_cycles_by_line_of_a_source_and_of_assembly(self):
        report = self.vliw_json("analyze", ROOT / "programs/retrieval/filter.vk", "--no-advice")
        with_line = sum(line["cycles"] for line in report["lines"])
        self.assertAlmostEqual(with_line + report["cycles_without_line"], report["cycles"], 1)
        self.assertGreater(with_line, 0.9 * report["cycles"])
        loop = [{"load": [["const", 0, 99]]}, {"flow": [["add_imm", 0, 0, -1]]}]
        self.write("k.json", [*loop, {"flow": [["cond_jump", 0, 1]]}])
        self.vliw("convert", "k.json", "-o", "k.vasm")
        lines = self.vliw_json("analyze", "k.vasm", *TRIVIAL)["lines"]
        self.assertEqual([line["cycles"] for line in lines], [1, 99, 99])
        self.assertIn("add_imm", lines[1]["code"])

    def test_a_run_too_long_to_record_is_counted_whole(self):
        trips = 40_000
        busy = {"valu": [["+", 8 + 8 * i, 8, 8] for i in range(6)]}
        body = [busy] * 4 + [{"flow": [["add_imm", 0, 0, -1]]}, {"flow": [["cond_jump", 0, 1]]}]
        report = self.analyze([{"load": [["const", 0, 2 * trips]]}, *body])
        self.assertEqual(report["engines"]["valu"]["slots"], 48 * trips)
        self.assertAlmostEqual(report["engines"]["valu"]["utilisation"], 4 / 6, 3)

    def test_advice_can_be_left_out(self):
        self.assertNotIn("advice", self.analyze([KEEP]))
        self.assertEqual(self.vliw_json("analyze", "k.json", *TRIVIAL)["advice"], [])

    def test_a_fault_still_gets_an_analysis(self):
        report = self.analyze([KEEP, {"alu": [["%", 0, 0, 0]]}], status=1)
        self.assertEqual((report["cycles"], report["correct"]), (1, False))

    def test_an_empty_program(self):
        self.assertEqual(self.analyze([])["bound"], 0)
        self.assertIn("No slot ran", self.vliw("analyze", "k.json", *TRIVIAL).stdout)

    def test_stalls_and_placements(self):
        # One 12-byte bundle, run ten times, straddles two 16-byte blocks at some offsets.
        loop = {"alu": [["-", 0, 0, 1], ["+", 2, 2, 1]], "flow": [["cond_jump", 0, 1]]}
        program = [{"load": [["const", 0, 9], ["const", 1, 1]]}, loop]
        machine = self.write("m.yaml", "fetch: {block_bytes: 16, slot_bytes: 4}")
        report = self.analyze(program, "--machine", machine, "--placements")
        self.assertEqual((report["cycles"], report["fetch_stalls"]), (20, 9))
        self.assertEqual(report["placements"], [20] * 8 + [11] * 5 + [21] * 3)
        text = self.vliw("analyze", "k.json", *TRIVIAL, "--machine", machine, "--placements").stdout
        self.assertRegex(text, r"8-12 +11  best")
        self.assertIn("fetch", self.vliw("analyze", "k.json", "--placements", status=2).stderr)


if __name__ == "__main__":
    unittest.main()
