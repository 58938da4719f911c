"""Formats, files as people save them, bad input, safe output and the command line itself."""

import json
import os
import re
import resource
import runpy
import unittest

from cli import CliTest
from samples import SUM

ODD = [
    {"load": [["const", 0, 4294967295]], "alu": [], "flow": [["add_imm", 1, 0, -4]]},
    {}, {}, {}, {},
    {"debug": [["comment", "</script>\"\\ é # ;", {"a": [None, True, 1.5]}],
               ["compare", 3, [0, 1, "hash_stage", 2]],
               ["vcompare", 8, [[1, walker, "val"] for walker in range(8)]],
               ["compare", 3, "my own key"]]},
    {"debug": []},
    {"flow": [["halt"]]},
    {"alu": [[">", 1, 0, 0], ["+", 1], [], ["+", "a", 0, 0]], "flow": [["cond_jump_rel", 0, -7]]},
]


class Formats(CliTest):
    def as_json(self, name):
        self.vliw("convert", name, "-o", "out.json")
        return json.dumps(json.loads(self.read("out.json")))

    def test_json_survives_assembly(self):
        self.vliw("convert", self.write("odd.json", ODD), "-o", "odd.vasm")
        self.assertEqual(self.as_json("odd.vasm"), json.dumps(ODD))

    def builder(self, name):
        self.vliw("convert", name, "-o", "k.py")
        return runpy.run_path(str(self.folder / "k.py"))["KernelBuilder"]()

    def test_python_holds_the_same_program(self):
        builder = self.builder(self.write("odd.json", ODD))
        builder.build_kernel(10, 2047, 256, 16)
        self.assertEqual(json.dumps(builder.instrs), json.dumps(ODD))
        self.assertEqual(builder.instrs[5]["debug"][1][2], (0, 1, "hash_stage", 2))

    def test_python_keeps_names_as_text_and_refuses_another_shape(self):
        builder = self.builder(self.write(
            "k.vasm", '# coding: none\n.shape batch=8\n.scratch "a\\"\\n)", 3, 2'))
        self.assertEqual(builder.debug_info().scratch_map, {3: ('a"\n)', 2)})
        builder.build_kernel(10, 2047, 8, 16)
        self.assertRaises(ValueError, builder.build_kernel, 10, 2047, 256, 16)

    def take_home(self, instrs):
        return self.write(
            "k.py", f"class KernelBuilder:\n def build_kernel(self, *_): self.instrs = {instrs}\n"
        )

    def test_a_builders_notes_may_hold_anything(self):
        note = "('note', {(1, 2): range(2)}, float('inf'))"
        self.vliw("convert", self.take_home(f"[{{'debug': [{note}]}}]"), "-o", "k.json")
        self.assertEqual(
            json.loads(self.read("k.json")), [{"debug": [["note", {"(1, 2)": [0, 1]}, "inf"]]}]
        )

    def test_a_builders_malformed_bundle_is_named(self):
        for bundle in ["{'alu': ('+', 1, 2, 3)}", "('alu', ('+', 1, 2, 3))", "{'alu': 1}"]:
            result = self.vliw("run", self.take_home(f"[{{}}, {{}}, {bundle}]"), status=2)
            self.assertIn("in instrs[2], expected a", result.stderr)

    def test_assembly_keeps_names_tags_and_the_header(self):
        source = SUM + '.scratch "sum", 9\n.scratch "s1", 10\n.contract indices\nalu + s9, s10, 4'
        self.vliw("convert", self.write("a.vasm", source), "-o", "b.vasm")
        self.vliw("convert", "b.vasm", "-o", "c.vasm")
        text = self.read("b.vasm")
        self.assertEqual(text, self.read("c.vasm"))
        for part in ["# Adds four words.\n", ".contract indices", '@ g0 r1 l7 "fetch a word"',
                     "flow cond_jump more, L1", ".skip 5", "alu + s9, s10, sum"]:
            self.assertIn(part, text)

    def test_files_as_people_save_them(self):
        clean = self.as_json(self.write("sum.vasm", SUM))
        loud = re.sub(r"\b(load|alu|const|cond_jump|scratch)\b", lambda m: m[0].upper(), SUM)
        for name, text in {
            "crlf.vasm": SUM.replace("\n", "\r\n"),
            "mark.vasm": "\ufeff" + SUM,
            "LOUD.VASM": loud,
            "tabs.vasm": SUM.replace(" ", "\t").replace('"fetch\ta\tword"', ""),
            "my kernels/été.vasm": SUM.replace(",", " ").replace("\n", " \n\n").rstrip(),
            "hex.vasm": SUM.replace("count, 4", "count, 0X4"),
            "mark.JSON": "\ufeff" + json.dumps(json.loads(clean), indent=2).replace("\n", "\r\n"),
        }.items():
            with self.subTest(name):
                self.assertEqual(self.as_json(self.write(name, text)), clean)

    def test_errors_have_a_place_and_a_cause(self):
        for name, content, message in [
            ("a.vasm", "alu + 1 2", "a.vasm:1:10: '+' takes 3 operands"),
            ("a.vasm", "\r\nload cosnt 1 2", ":2:6: unknown operation 'cosnt'; did you mean"),
            ("a.vasm", "flow jump nowhere", ":1:11: 'nowhere' is not a number or a label"),
            ("a.vasm", "a:\na:", ":2:1: 'a' is already defined"),
            ("a.vasm", "load const x, 1", "'x' has not been declared"),
            ("a.vasm", "load const 0, 12abc", ":1:15: expected a whole number"),
            ("a.vasm", ".scratch v, 0, 8\nflow coreid v[8]", "from 0 to 7"),
            ("a.vasm", "{\nalu\n", ":1:1: this bundle has no closing"),
            ("a.vasm", ".shape height=21", "above the limit of 20"),
            ("a.vasm", ".skip 4194304\nalu", ":2:1: more than the limit of 4,194,304 bundles"),
            ("a.vasm", "alu".encode("utf-16"), "UTF-16"),
            ("a.vasm", b"alu\n\0", ":2:1: a zero byte"),
            ("a.json", "", "not valid JSON"),
            ("a.json", '[{"alu": []},\n{"alu": []]', "a.json:2:10: not valid JSON"),
            ("a.json", '[{"alu": ["+", 1, 2, 3]}]', "expected a slot"),
            ("a.json", '[{"alu": [], "alu": []}]', "given twice"),
            ("a.json", '[{"vlau": []}]', "did you mean 'valu'"),
            ("a.json", '[{"debug": ' + "[" * 10000, "nested deeper"),
            ("a.json", [{"debug": [[]] * 5000}], "slots in a bundle"),
            ("a.dat", "[]", "must end in .json"),
        ]:
            with self.subTest(message):
                self.assertIn(message, self.vliw("run", self.write(name, content), status=2).stderr)

    def test_a_no_break_space_is_named(self):
        for command, name, text in [
            ("check", "list.yaml", "- name: a\n  program:\xa0k.vasm\n  cycles: 1"),
            ("gen --plan", "plan.yaml", "hash: fused\nstagger:\xa03\n"),
            ("run", "k.vasm", "flow\xa0halt"),
            ("run", "k.json", "[\xa0]"),
            ("run", "k.vk", "void\xa0main() {}"),
        ]:
            result = self.vliw(*command.split(), self.write(name, text), status=2)
            self.assertIn("no-break space", result.stderr)

    def test_a_file_that_is_too_large_is_not_read(self):
        os.truncate(self.folder / self.write("big.json", ""), 1 << 30)
        self.assertIn("larger than the limit", self.vliw("run", "big.json", status=2).stderr)

    def test_machine_files(self):
        run = ["run", self.write("k.json", []), "--machine", "m.yaml"]
        self.write("m.yaml", "\ufeff# é\r\nScratch_Words: 0x10\r\n\r\nslots:\r\n  alu: 1\r\n")
        self.assertEqual(len(self.vliw_json(*run)["scratch"]), 16)
        for content, message in [
            ("# é\nscratch_words: 12abc", "m.yaml:2:16: expected a whole number"),
            ("slots: {lod: 1}", ":1:9: unknown key 'lod'; did you mean 'load'?"),
            ("slots: {}\nslots: {}", ":2:1: 'slots' is given twice"),
            ("slots:\n\talu: 1", ":2:1: YAML does not allow a tab"),
            ("fetch: {block_bytes: 64}", "'slot_bytes' is missing"),
            ("a: &a [1]\nb: *a", "aliases"),
            ("{}\n---\n{}", "only one document"),
            ("[" * 1000, "nested deeper"),
        ]:
            with self.subTest(message):
                self.write("m.yaml", content)
                self.assertIn(message, self.vliw(*run, status=2).stderr)


class Outputs(CliTest):
    def convert(self, name, *flags, **options):
        return self.vliw("convert", self.write("sum.vasm", SUM), "-o", name, *flags, **options)

    def test_only_our_own_unedited_python_is_replaced(self):
        self.convert("k.py")
        self.convert("k.py")
        for mine in ["print('my work')\n", self.read("k.py") + "# my edit\n"]:
            self.assertIn("--force", self.convert(self.write("k.py", mine), status=2).stderr)
            self.assertEqual(self.read("k.py"), mine)
        self.convert("k.py", "--force")
        self.assertNotIn("my edit", self.read("k.py"))

    def test_a_write_that_fails_part_way_changes_nothing(self):
        self.convert(self.write("k.json", "old"), status=2,
                     preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100)))
        self.assertEqual(self.read("k.json"), "old")
        self.assertEqual(sorted(os.listdir(self.folder)), ["k.json", "sum.vasm"])

    def test_links_and_permissions_are_kept(self):
        (self.folder / self.write("real.json", "old")).chmod(0o600)
        (self.folder / "link.json").symlink_to("real.json")
        self.convert("link.json")
        self.assertIn("cond_jump", self.read("real.json"))
        self.assertEqual((self.folder / "real.json").stat().st_mode & 0o777, 0o600)

    def test_unwritable_places(self):
        self.assertIn("cannot write no/k.json", self.convert("no/k.json", status=2).stderr)
        with open("/dev/full", "w") as full:
            self.vliw("--help", status=2, capture_output=False, stdout=full, stderr=full)


class CommandLine(CliTest):
    def test_every_command_has_help_with_an_example(self):
        commands = self.commands()
        self.assertLessEqual({"score", "run", "convert"}, set(commands))
        for command in commands:
            self.assertRegex(self.vliw(command, "--help").stdout, f"Example:\n  vliw {command}")

    def test_version(self):
        self.assertRegex(self.vliw("--version").stdout, r"^vliw \d+\.\d+\.\d+\n$")

    def test_mistakes(self):
        for arguments, message in [
            ("", "Usage"),
            ("scroe", "did you mean 'score'?"),
            ("score", "usage: vliw score PROGRAM"),
            ("run a.json b.json", "unexpected argument 'b.json'"),
            ("score a.json --hieght=3", "did you mean '--height'?"),
            ("score a.json -x", "unknown flag '-x'"),
            ("score a.json --runs", "--runs needs a value"),
            ("score a.json --runs 1e5", "--runs needs a whole number"),
            ("score a.json --json=yes", "--json takes no value"),
            ("score a.json --contract value", "did you mean 'values'?"),
            ("score a.json", "cannot read a.json"),
        ]:
            with self.subTest(arguments):
                result = self.vliw(*arguments.split(), status=2)
                self.assertIn(message, result.stderr)
                self.assertEqual(result.stdout, "")


if __name__ == "__main__":
    unittest.main()
