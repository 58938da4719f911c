"""vliw check."""

import unittest

from cli import ROOT, CliTest

# With no rounds, a program that leaves memory alone is right.
SHAPE = "height: 1, rounds: 0, batch: 8"


class Check(CliTest):
    def setUp(self):
        super().setUp()
        self.write("k/five.json", [{"alu": []}] * 5)
        self.write("k/vandal.json", [{"store": [["store", 0, 1]], "load": [["const", 0, 1]]}] * 2)

    def listing(self, *entries):
        lines = [f"- {{name: e{i}, {entry}, {SHAPE}}}\n" for i, entry in enumerate(entries)]
        return self.write("k/list.yaml", "".join(lines))

    def test_each_result_and_its_status(self):
        for entry, result, status in [
            ("program: five.json, cycles: 5", "ok", 0),
            ("program: five.json, cycles: 6", "faster", 0),
            ("program: five.json, cycles: 4", "slower", 1),
            ("program: five.json", "new", 1),
            ("program: vandal.json, cycles: 2", "ok", 0),
            ("program: vandal.json, cycles: 2, contract: exact", "wrong", 1),
            ("program: five.json, cycles: 5, max-cycles: 4", "wrong", 1),
            ("program: vandal.json, cycles: 2, machine: {scratch_words: 1}", "wrong", 1),
            ("program: absent.json, cycles: 5", "error", 2),
        ]:
            with self.subTest(entry):
                report = self.vliw_json("check", self.listing(entry), status=status)
                self.assertEqual(report["entries"][0]["result"], result)
                self.assertEqual(report["passed"], status == 0)

    def test_table_tap_and_only(self):
        path = self.listing("program: five.json, cycles: 7", "program: five.json, cycles: 4")
        table = self.vliw("check", path, status=1).stdout
        self.assertRegex(table, r"e0 +values +7 +5 +faster by 2\ne1 +values +4 +5 +slower by 1\n")
        tap = self.vliw("check", path, "--tap", status=1).stdout.splitlines()
        tests = [line for line in tap if not line.startswith("#")]
        self.assertEqual(tests, ["TAP version 13", "1..2", "ok 1 - e0", "not ok 2 - e1"])
        self.assertNotIn("e1", self.vliw("check", path, "--only", "*0").stdout)
        self.vliw("check", path, "--only", "none", status=2)

    def test_update_changes_only_figures_and_never_raises_one(self):
        def listing(lowered, flow, block):
            return (
                "\ufeff# café: cycles: 900\n"
                f"- {{name: é, program: k/five.json, cycles: {lowered}, rounds: 0}}  # note\n"
                "- {name: slow, program: k/five.json, cycles: 4, rounds: 0}\n"
                f"- {{name: flow, program: k/five.json, rounds: 0{flow} }}\n\n"
                f"- name: block\n  program: k/five.json\n  rounds: 0  # none{block}\n"
                "  machine:\n    scratch_words: 8\n"
            ).replace("\n", "\r\n")

        self.write("cycles.yaml", listing(900, "", ""))
        self.vliw("check", status=1)
        self.assertEqual(self.read("cycles.yaml"), listing(900, "", ""))
        self.vliw("check", "--update", status=1)
        self.assertEqual(self.read("cycles.yaml"), listing(5, ", cycles: 5", "\n  cycles: 5"))

    def test_update_keeps_an_edit_made_meanwhile(self):
        self.write("k/edit.py", (
            "class KernelBuilder:\n"
            "    instrs = []\n"
            "    def build_kernel(self, *shape):\n"
            "        open('k/list.yaml', 'a').write('# edited')\n"
        ))
        path = self.listing("program: edit.py, cycles: 9")
        self.assertIn("changed during", self.vliw("check", path, "--update", status=2).stderr)
        self.assertRegex(self.read(path), r"(?s)cycles: 9.*# edited")

    def test_plans_give_what_gen_gives(self):
        self.write("k/plain.yaml", "hash: stages\n")
        shape = ["--height", 2, "--rounds", 3, "--batch", 8, "--effort", 1]
        expected = [self.vliw_json("gen", *shape, *plan)["cycles"]
                    for plan in ([], ["--plan", "k/plain.yaml"])]
        self.assertLess(*expected)
        self.write("k/list.yaml", "".join(
            f"- {{name: e{i}, plan: {plan}, height: 2, rounds: 3, batch: 8, effort: 1}}\n"
            for i, plan in enumerate(["{}", "plain.yaml", "{hash: stages}"])
        ))
        entries = self.vliw_json("check", "k/list.yaml", "--update")["entries"]
        self.assertEqual([entry["cycles"] for entry in entries], expected + expected[1:])
        self.assertEqual(entries[0]["contract"], "exact")

    def test_define_sets_a_parameter(self):
        entry = {"program": str(ROOT / "programs/retrieval/shard.vk")}
        self.write("cycles.yaml", [{**entry, "name": str(n), "define": {"candidates": n}}
                                   for n in (8, 64)])
        few, many = self.vliw_json("check", status=1)["entries"]
        self.assertLess(few["cycles"], many["cycles"])

    def test_a_bad_list_is_refused_with_its_line(self):
        for line, cause in [
            ("- {program: k/five.json, cycle: 5}", "cycles"),
            ("- {program: k/five.json, cycles: 12abc}", "12abc"),
            ("- {name: b, cycles: 5}", "`program` or `plan`"),
            ("- {name: a, program: k/five.json}", "already called 'a'"),
            ("- {program: k/five.json, height: 21}", "20"),
            ("- {program: k/five.json, define: [N]}", "parameters"),
        ]:
            with self.subTest(line):
                self.write("cycles.yaml", f"- {{name: a, program: k/five.json}}\n{line}\n")
                errors = self.vliw("check", status=2).stderr
                self.assertIn("cycles.yaml:2:", errors)
                self.assertIn(cause, errors)
        self.write("cycles.yaml", "# nothing\n")
        self.assertIn("expected a list", self.vliw("check", status=2).stderr)


if __name__ == "__main__":
    unittest.main()
