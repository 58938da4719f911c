"""What a program says of itself, values that upstream never looks at, and Python literals."""

import itertools
import json
import os
import pprint
import resource
import unittest
from collections import defaultdict

from cli import CliTest
from samples import WALK

NO_PYTHON = {**os.environ, "VLIW_PYTHON": "absent-python"}
SKIP_ONE = {"flow": [["jump", 2]]}
HALT = {"flow": [["halt"]]}


class FormatTest(CliTest):
    def convert(self, name, output, *flags):
        self.vliw("convert", name, "-o", output, "--force", *flags, env=NO_PYTHON)
        return self.read(output)

    def bundles(self, name):
        return json.loads(self.convert(name, "out.json"))


class Directives(FormatTest):
    def test_they_survive_any_chain_of_formats(self):
        for start in ["", " start=any"]:
            source = WALK.replace("batch=1", f"batch=1{start}\n.contract values")
            head = f".shape height=1 rounds=1 batch=1{start}\n.contract values\n"
            for chain in itertools.product([".json", ".py"], repeat=2):
                name = self.write("k.vasm", source)
                for step, extension in enumerate(chain):
                    self.convert(name, name := f"{step}{extension}")
                self.assertIn(head, self.convert(name, "last.vasm"))
                self.assertEqual(self.bundles("last.vasm"), self.bundles("k.vasm"))
                self.assertEqual(self.vliw_json("score", name, env=NO_PYTHON)["cycles"], 35)

    def test_json_holds_them_in_debug_slots_of_the_first_bundle(self):
        note = ["vliw", ".contract exact"]
        for first, written in [
            ("{}", {"debug": [note]}),
            ("flow pause", {"flow": [["pause"]], "debug": [note]}),
            ('{ debug ["x"]\n alu }', {"debug": [["x"], note], "alu": []}),
        ]:
            self.write("k.vasm", f".contract exact\n{first}\nflow halt")
            self.assertEqual(json.dumps(self.bundles("k.vasm")), json.dumps([written, HALT]))
            self.assertEqual(self.convert("out.json", "a.vasm"), self.convert("k.vasm", "b.vasm"))

    def test_any_other_such_slot_is_only_a_note(self):
        notes = [["vliw", ".shape height=99"], ["vliw", ".skip 3"], ["vliw", ".contract exact", 1]]
        program = [{"debug": notes}, {"debug": [["vliw", ".contract exact"]]}]
        self.assertEqual(self.bundles(self.write("k.json", program)), program)

    def test_an_edited_python_file_keeps_them(self):
        text = self.convert(self.write("k.vasm", ".shape batch=8\n.contract indices\n{}"), "k.py")
        self.vliw("convert", self.write("edited.py", text + "# mine\n"), "-o", "k2.vasm")
        self.assertIn("batch=8\n.contract indices", self.read("k2.vasm"))
        for name in "k.py", "edited.py":
            self.assertIn("batch 8", self.vliw("run", name, "--batch", 9, status=2).stderr)

    def test_a_forged_checksum_does_not_hide_code(self):
        text = self.convert(self.write("k.vasm", "flow halt"), "k.py")
        for old, new in [("list(INSTRS)", "INSTRS * 2"), ("\n]\n", "\n] * 2\n"),
                         ("#\n", "#\n# \rlist = lambda x: x * 2\n")]:
            rest, checksum = text[text.index("\n"):].replace(old, new), 0x811C9DC5
            for byte in rest.replace("\r", "").encode():
                checksum = (checksum ^ byte) * 0x01000193 % 2**32
            self.write("forged.py", f"# Written by vliw, checksum {checksum:08x}{rest}")
            self.vliw("convert", "forged.py", "-o", "out.json")
            self.assertEqual(json.loads(self.read("out.json")), [HALT, HALT])


class Strays(FormatTest):
    STRAYS = [
        (None, "expected a bundle"), (7, "expected a bundle"), ("hole", "expected a bundle"),
        (["alu", [{}]], "expected a bundle"), ({"alu": None}, "expected a list of slots"),
        ({"load": {"a": []}}, "expected a list of slots"), ({"alu": ["+", 1]}, "expected a slot"),
        ({"vlau": [["+", 0, 0, 0]], "alu": []}, "did you mean 'valu'"),
    ]

    def test_anything_may_stand_in_a_bundle_that_is_not_reached(self):
        for stray, _ in self.STRAYS:
            name = self.write("k.json", [SKIP_ONE, stray, HALT])
            for output in ["k.vasm", "k.py", "k2.json"]:
                self.assertEqual(self.vliw_json("run", name)["cycles"], 2, (stray, name))
                self.convert(name, name := output)

    def test_reaching_it_is_a_fault(self):
        for stray, reason in self.STRAYS:
            result = self.vliw("run", self.write("k.json", [SKIP_ONE, HALT, stray]), status=1)
            self.assertRegex(result.stdout + result.stderr, f"pc 2.*{reason}")

    def test_anything_may_stand_under_debug(self):
        values = ["text", None, 1.5, {"a": [1]}]
        program = [{"debug": value} for value in values] + [{"debug": values, **HALT}]
        notes = [["comment", value] for value in values]
        self.assertEqual(self.bundles(self.write("k.json", program)),
                         [{"debug": [note]} for note in notes] + [{"debug": notes, **HALT}])

    def test_numbers_that_only_python_writes_in_json(self):
        self.write("k.json", [{"debug": [["x", float("nan"), float("-inf"), True, None]]}])
        self.assertEqual(self.bundles("k.json"), [{"debug": [["x", "nan", "-inf", True, None]]}])


class Literals(FormatTest):
    PROGRAM = [
        {"load": [("const", 0, 4294967295), ("const", 1, True)], "alu": []},
        {},
        {"debug": [("compare", 0, (0, 1, "val")),
                   ("comment", "it's \"é\" \\ \n \x00 \U0001F600 # " * 8, None, -1.5e-07, ())]},
        {"flow": [("halt",)]},
    ]

    def test_however_python_printed_it(self):
        expected = json.dumps(json.loads(json.dumps(self.PROGRAM).replace("true", "1")))
        pretty = pprint.pformat(self.PROGRAM, width=40, sort_dicts=False)
        for text, extension in itertools.product([
            repr(self.PROGRAM), ascii(self.PROGRAM), repr(tuple(self.PROGRAM)), pretty,
            repr([defaultdict(list, bundle) for bundle in self.PROGRAM]),
            "\ufeff# made by me\r\ninstrs = " + pretty.replace("\n", "  # note\r\n"),
        ], [".py", ".json", ".TXT"]):
            with self.subTest(text=text[:40], extension=extension):
                name = self.write("k" + extension, text)
                self.assertEqual(json.dumps(self.bundles(name)), expected)

    def test_however_it_was_typed(self):
        numbers = ["0xFF_FF", "0o17", "0B11", "1_000", "+3", "-0x1", "(4)", "0x1234567890ABCDEF01"]
        slots = "".join(f"('const', 0, {number},)," for number in numbers)
        self.assertEqual(self.bundles(self.write("k.py", f"[{{'load': [{slots}],}},]")),
                         [{"load": [["const", 0, eval(number) % 2**32] for number in numbers]}])
        self.write("k.py", r"[{'debug': [('x', {1: .5, (2, 'a'): {3}}, 1., b'\101\d')]}]")
        self.assertEqual(self.bundles("k.py"),
                         [{"debug": [["x", {"1": 0.5, '[2, "a"]': [3]}, 1.0, "A\\d"]]}])

    def test_it_is_never_run(self):
        for name in ["k.py", "k.json", "k.txt"]:
            self.write(name, "[{'alu': []},\n {'alu': open('ran', 'w')}]")
            errors = self.vliw("run", name, status=2).stderr
            self.assertIn(f"{name}:2:10: not a Python literal", errors)
            self.assertFalse((self.folder / "ran").exists())

    def test_errors_have_a_place_and_a_cause(self):
        for text, message in [
            ("[{'alu': []}\n{}]", ":2:1: not a Python literal: expected a comma"),
            ("[{'alu: []}]", "this string does not end"),
            ("[{}]\n[{}]", ":2:1: not a Python literal: expected the end"),
            ("[{},\n{'flow': [('halt')]}]", ":2:17: in instrs[1], expected a slot"),
            ("[" * 100000, "nested deeper than the limit of 64"),
        ]:
            self.assertIn(message, self.vliw("run", self.write("k.py", text), status=2).stderr)


class Text(FormatTest):
    def test_json_is_utf8_whatever_a_name_holds(self):
        for bad in [b"\xed\xa0\x80", b"\xc0\xaf", b"\xe0\x80\xaf", b"\xf4\x90\x80\x80", b"\xe2"]:
            name = self.write(os.fsdecode("é".encode() + bad + b".vasm"), WALK)
            self.vliw("trace", name, "-o", "trace.json", errors="replace")
            self.assertIn("é" + "?" * len(bad), self.read("trace.json"))

    def test_yaml_that_readers_disagree_on_is_refused(self):
        for content, message in [
            ('"scratch_words\\0x": 16', ":1:1: this text holds a zero character"),
            ("scratch_words: 02000", ":1:16: a leading zero"),
        ]:
            run = ["run", self.write("k.json", []), "--machine", self.write("m.yaml", content)]
            self.assertIn(message, self.vliw(*run, status=2).stderr)


class Large(FormatTest):
    """The largest batch takes 4.7 million slots, and 306 MB as assembly."""

    def test_a_program_of_that_size_passes_through_every_format(self):
        def cap():
            resource.setrlimit(resource.RLIMIT_AS, (1536 << 20, 1536 << 20))

        slot = "    alu + s1000, s1001, s1002".ljust(48) + '@ g1 r1 "hash"\n'
        with open(self.folder / "0.vasm", "w") as file:
            file.writelines(itertools.repeat("{\n" + slot * 12 + "}\n", 400_000))
        for name, output in [("0.vasm", "1.py"), ("1.py", "2.json")]:
            self.vliw("convert", name, "-o", output, preexec_fn=cap, env=NO_PYTHON)
        self.assertEqual(self.vliw_json("run", "2.json", preexec_fn=cap)["cycles"], 400_000)


if __name__ == "__main__":
    unittest.main()
