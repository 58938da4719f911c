"""Results recorded from the take-home's simulator."""

import json
import unittest

from cli import ROOT, CliTest


class Conformance(CliTest):
    def check_case(self, case):
        expect = case["expect"]
        result = self.vliw_json(
            "run", self.write("program.json", case["program"]),
            "--memory", self.write("memory.json", case["memory"]),
            status=1 if "fault" in expect else 0,
        )
        if "fault" in expect:
            self.assertEqual({key: result["fault"][key] for key in ("cycle", "pc")},
                             expect["fault"])
            return
        result["scratch"] = {str(at): word for at, word in enumerate(result["scratch"]) if word}
        self.assertEqual({key: result[key] for key in expect}, expect)

    def check_file(self, name, count):
        lines = (ROOT / "tests/sim/conformance" / name).read_text().splitlines()
        self.assertEqual(len(lines), count)
        for case in map(json.loads, lines):
            with self.subTest(case["name"]):
                self.check_case(case)

    def test_corners(self):
        self.check_file("corners.jsonl", 37)

    def test_random_programs(self):
        self.check_file("random.jsonl", 60)


if __name__ == "__main__":
    unittest.main()
