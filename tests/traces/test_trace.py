"""`vliw trace`: the Perfetto and SVG formats, the page's data, and what the command refuses."""

import json
import os
import re
import unittest
from xml.etree import ElementTree

from cli import ROOT, CliTest

SQUARES = ROOT / "tests" / "traces" / "squares.vasm"
HOSTILE = '</script>"'
SVG = "{http://www.w3.org/2000/svg}"

# Counts to 300,000, two slots a turn, then divides by zero: more than a page holds.
LATE_FAULT = """
{ load const s1 1
  load const s0 300000 }
again: { alu - s0 s0 s1
         flow cond_jump s0 again }
alu // s2 s1 s3
"""


class TraceTest(CliTest):
    def setUp(self):
        super().setUp()
        self.write("memory.json", list(range(16)))

    def trace(self, output, *arguments, status=0):
        self.vliw("trace", *arguments, "--memory", "memory.json", "-o", output, status=status)
        return self.read(output)

    def events(self, *arguments, **options):
        return json.loads(self.trace("t.json", *arguments, **options))["traceEvents"]

    def kernels(self, *arguments, **options):
        return page_data(self.trace("t.html", *arguments, **options))


def page_data(page, name="kernels"):
    return json.loads(re.search(f'id="{name}">(.*?)</script>', page, re.S)[1])


def tracks(events, process=1):
    """Each named track's slices that have a length, as (name, start) pairs."""
    ours = [event for event in events if event["pid"] == process]
    names = {e["tid"]: e["args"]["name"] for e in ours if e["name"] == "thread_name"}
    return {
        name: [(e["name"], e["ts"]) for e in ours if e["tid"] == thread and e.get("dur")]
        for thread, name in names.items()
    }


class Perfetto(TraceTest):
    def test_every_slot_has_a_track(self):
        found = tracks(self.events(SQUARES))
        limits = {"alu": 12, "valu": 6, "load": 2, "store": 2, "flow": 1}
        slots = [f"{engine}-{i}" for engine, limit in limits.items() for i in range(limit)]
        self.assertEqual(list(found), ["cycle", *slots])
        self.assertEqual(found["load-0"], [("const", 0), ("vload", 1), ("load", 4)])
        self.assertEqual(found["load-1"], [("vload", 0)])
        self.assertEqual(found["store-0"], [("vstore", 2), ("vstore", 3)])

    def test_the_sample_is_what_it_writes(self):
        sample = (ROOT / "traces" / "sample.json").read_text()
        self.assertEqual(self.trace("t.json", SQUARES), sample)

    def test_slots_carry_their_text_and_origin(self):
        arguments = [event.get("args") for event in self.events(SQUARES)]
        square = {"slot": "* late, late, late", "pc": 2, "group": 1, "round": 1}
        self.assertIn({**square, "purpose": "square"}, arguments)
        self.assertIn({"slot": f"load {HOSTILE}, back", "pc": 4, "purpose": "<b>&check"}, arguments)

    def test_counters_follow_the_slots_in_use(self):
        counters = [e for e in self.events(SQUARES) if e["ph"] == "C" and e["name"] == "load"]
        steps = [(e["ts"], e["args"]["slots"]) for e in counters]
        self.assertEqual(steps, [(0, 2), (1, 1), (2, 0), (4, 1), (5, 0)])

    def test_scratch_tracks_on_request(self):
        self.assertEqual(tracks(self.events(SQUARES), process=2), {})
        found = tracks(self.events(SQUARES, "--scratch"), process=2)
        self.assertEqual(found[HOSTILE], [("64", 4)])
        self.assertEqual(
            found["early[0]"], [("0, 1, 2, 3, 4, 5, 6, 7", 0), ("0, 1, 4, 9, 16, 25, 36, 49", 1)]
        )

    def test_flows_on_request_pass_through_memory(self):
        events = self.events(SQUARES, "--flows")
        starts = {e["id"]: e["ts"] for e in events if e["ph"] == "s"}
        into_load = {starts[e["id"]] for e in events if e["ph"] == "f" and e["ts"] == 4}
        self.assertEqual(into_load, {0, 3})

    def test_a_fault_is_marked(self):
        program = self.write("bad.vasm", "load const s0 99\nload load s1 s0\n")
        [mark] = [e for e in self.events(program, status=1) if e["ph"] == "i"]
        self.assertEqual((mark["name"], mark["ts"]), ("fault", 1))
        self.assertIn("99", mark["args"]["report"])

    def test_fetch_stalls_have_a_track(self):
        machine = self.write("m.yaml", "fetch: {block_bytes: 4, slot_bytes: 4}\n")
        events = self.events(SQUARES, "--machine", machine)
        self.assertEqual([(e["ts"], e["dur"]) for e in events if e["name"] == "stall"], [(6, 4)])


class Svg(TraceTest):
    def texts(self, *arguments):
        root = ElementTree.fromstring(self.trace("t.svg", *arguments))
        return ["".join(text.itertext()) for text in root.iter(SVG + "text")]

    def test_it_gives_cycles_and_utilisation(self):
        texts = self.texts(SQUARES)
        self.assertEqual(texts[0], "squares.vasm: 6 cycles, unchecked")
        self.assertEqual(texts[texts.index("load") + 1], "33.3%")

    def test_the_curve_follows_the_slots_in_use(self):
        root = ElementTree.fromstring(self.trace("t.svg", SQUARES))
        load = list(root.iter(SVG + "path"))[2].get("d")
        self.assertEqual(re.findall(r"v(-?\d+)", load), ["-18", "9", "9", "-9", "9"])

    def test_the_axis_can_be_lengthened(self):
        self.assertIn("800", self.texts(SQUARES, "--axis", 1000))

    def test_any_file_name_stays_text(self):
        name = os.fsdecode(b'<script>&"\x01\xff\xc3\xa9.vasm')
        self.write(name, SQUARES.read_text())
        self.vliw("trace", name, "--memory", "memory.json", "-o", "t.svg", errors="replace")
        title = ElementTree.fromstring(self.read("t.svg")).find(f".//{SVG}tspan")
        self.assertEqual(title.text, '<script>&" ?é.vasm: 6 cycles')


class Page(TraceTest):
    def test_a_long_run_is_shown_from_before_its_fault(self):
        [kernel] = self.kernels(self.write("late.vasm", LATE_FAULT), status=1)
        self.assertGreater(kernel["firstCycle"], 0)
        self.assertEqual(kernel["firstCycle"] + kernel["trouble"]["cycle"], 300002)

    def test_a_late_start_keeps_what_scratch_held(self):
        [kernel] = self.kernels(SQUARES, "--from", 4)
        self.assertEqual((kernel["firstCycle"], kernel["shown"]), (4, 2))
        self.assertIn([1, 8, 0], page_data(self.read("t.html"), "details-0")["initial"])

    def test_a_huge_source_is_left_out(self):
        for size, files in ((100, [{"name": "k.vasm", "lines": 2}]), (1 << 24, [])):
            [kernel] = self.kernels(self.write("k.vasm", "flow halt\n#" + " " * size))
            self.assertEqual(kernel["files"], files)
            self.assertLess(len(self.read("t.html")), 1 << 20)

    def test_huge_tags_are_left_out(self):
        [kernel] = self.kernels(self.write("k.vasm", "alu + s0 s0 s0 @ g2147483647 r1\n"))
        self.assertEqual((kernel["events"]["group"], kernel["events"]["round"]), ([], [2]))


class Verdicts(CliTest):
    RARELY_WRONG = (ROOT / "tests" / "builders" / "rarely_wrong.py", "--rounds", 2)

    def test_every_format_shows_the_input_that_the_prover_found(self):
        for output in ("t.html", "t.json", "t.svg"):
            result = self.vliw("trace", *self.RARELY_WRONG, "-o", output, status=1)
            self.assertIn("but not with an input that the prover found", result.stdout)
            self.assertIn("wrong", self.read(output))
        self.assertIn(0x2BADF00D, page_data(self.read("t.html"), "details-0")["values"])

    def test_a_number_of_runs_takes_the_place_of_a_proof(self):
        result = self.vliw("trace", *self.RARELY_WRONG, "--runs", 3, "-o", "t.svg")
        self.assertIn("right on 3 inputs", result.stdout)

    def test_a_saved_counterexample_is_judged(self):
        self.vliw("prove", *self.RARELY_WRONG, "--save", "bad.json", status=1)
        command = ["trace", *self.RARELY_WRONG, "--memory", "bad.json", "-o", "t.svg"]
        self.assertIn("Wrong in values", self.vliw(*command, status=1).stdout)
        self.write("bad.json", json.loads(self.read("bad.json")) + [0])
        self.assertIn("unchecked", self.vliw(*command).stdout)


class Files(TraceTest):
    def test_every_format_is_utf8_whatever_the_file_is_called(self):
        for name in (b"\xed\xa0\x80", b"\xc0\xaf", b"\xf4\x90\x80\x80", b"\xef\xbf\xbf"):
            program = self.write(os.fsdecode(name + b".vasm"), "load const s0 99\nload load s1 s0")
            for output, parse in (
                ("t.html", page_data), ("t.json", json.loads), ("t.svg", ElementTree.fromstring)
            ):
                with self.subTest(name=name, output=output):
                    command = ["trace", program, "--memory", "memory.json", "-o", output]
                    self.vliw(*command, status=1, errors="replace")
                    parse(self.read(output))

    def test_the_files_that_were_read_are_listed_after_a_failure_too(self):
        self.write("lib/part.py", "raise ValueError")
        self.write("k.py", "import lib.part")
        self.vliw("trace", "k.py", "--list-files", "read.txt", "-o", "t.html", status=2)
        names = {os.path.basename(path) for path in self.read("read.txt").splitlines()}
        self.assertEqual(names, {"k.py", "part.py"})


class Refusals(TraceTest):
    def test_an_unknown_format(self):
        self.assertIn(".html", self.vliw("trace", SQUARES, "-o", "t.png", status=2).stderr)

    def test_replacing_an_input(self):
        self.write("kernel.json", [])
        os.symlink("kernel.json", self.folder / "link.json")
        for output in ("kernel.json", "link.json", "memory.json"):
            before = self.read(output)
            self.assertEqual(self.trace(output, "kernel.json", status=2), before)

    def test_a_start_past_the_end(self):
        result = self.vliw("trace", SQUARES, "--from", 6, "-o", "t.svg", status=2)
        self.assertIn("6 cycles", result.stderr)

    def test_an_unreadable_program_leaves_the_old_trace(self):
        self.write("t.html", "old")
        self.assertEqual(self.trace("t.html", SQUARES, "missing.vasm", status=2), "old")


if __name__ == "__main__":
    unittest.main()
