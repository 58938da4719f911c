"""Input past a limit of docs/limits.md is refused, within a gigabyte and ten seconds of work."""

import re
import resource
import unittest

from cli import ROOT, CliTest

MEGABYTE = 1 << 20
MAIN = "output word y; void main() {%s}"


def cap():
    resource.setrlimit(resource.RLIMIT_AS, (1024 * MEGABYTE, 1024 * MEGABYTE))
    resource.setrlimit(resource.RLIMIT_CPU, (10, 10))


def numbered(form, count):
    return "".join(form.replace("#", str(i)) for i in range(count))


class LimitTest(CliTest):
    def refuse(self, command, limit, status=2):
        """The message must name the limit, and so must the page."""
        with self.subTest(command):
            result = self.vliw(*command.split(), status=status, preexec_fn=cap)
            page = (ROOT / "docs/limits.md").read_text()
            for text in (result.stdout + result.stderr, page):
                self.assertIn(str(limit), re.findall(r"\d+", text.replace(",", "")))

    def refuse_file(self, name, text, limit, command="run"):
        self.refuse(f"{command} {self.write(name, text)}", limit)

    def test_endless_files(self):
        self.write("k.vasm", "flow halt")
        for name in ("zero.json", "zero.vasm", "zero.vk", "zero.yaml"):
            (self.folder / name).symlink_to("/dev/zero")
        for command in ("run zero.json", "run zero.vasm", "run zero.vk", "check zero.yaml",
                        "run k.vasm --memory zero.json", "run k.vasm --machine zero.yaml",
                        "gen --plan zero.yaml"):
            result = self.vliw(*command.split(), status=2, preexec_fn=cap)
            self.assertIn("larger than the limit", result.stderr)

    def test_programs(self):
        most = 1 << 22
        self.refuse_file("bundles.json", "[" + "{}," * most + "{}]", most)
        self.refuse_file("skip.vasm", ".skip 4000000\n" * 1000, most)
        self.refuse_file("slots.vasm", ("{\n" + "flow halt\n" * 4096 + "}\n") * 2049, most * 2)
        self.refuse_file("wide.vasm", "{\n" + "flow halt\n" * 4097 + "}", 4096)
        self.refuse_file("labels.vasm", numbered("l#:\n", MEGABYTE + 1), MEGABYTE)
        self.refuse_file("deep.json", '[{"debug": [' + "[" * MEGABYTE, 64)
        self.refuse_file("k.vasm", "alu + 0 0 0\n" * (most // 2 + 1), most // 2, "pack -o o.json")

    def test_machines_and_shapes(self):
        run = f"run {self.write('k.vasm', 'flow halt')}"
        self.refuse_file("memory.json", "[" + "0," * (1 << 24) + "0]", 1 << 24, f"{run} --memory")
        for name, text, limit in [
            ("deep.yaml", "[" * 100000, 32),
            ("keys.yaml", numbered("k#: 1\n", 50000), 1024),
            ("scratch.yaml", "scratch_words: 4000000000", 1 << 24),
            ("slots.yaml", "slots: {alu: 65}", 64),
        ]:
            self.refuse_file(name, text, limit, f"{run} --machine")
        for flag, limit in [("height", 20), ("rounds", 256), ("batch", 65536)]:
            self.refuse(f"{run} --{flag} {limit + 1}", limit)
        self.refuse("gen --batch 65536 --rounds 256", 1 << 20)

    def test_runs(self):
        self.write("spin.vasm", "top: flow jump top")
        for command in ("run", "score", "analyze"):
            self.refuse(f"{command} spin.vasm", 10000000, status=1)
        self.write("trace.vasm", "top: flow trace_write 0\nflow jump top")
        self.refuse("run trace.vasm --json --max-cycles 1000000000", 1 << 24, status=1)

    def test_sources(self):
        calls = "".join(f"word f{i + 1}(word x) {{ return f{i}(f{i}(~x)); }}" for i in range(39))
        for name, text, limit in [
            ("nested.vk", MAIN % ("y = " + "(" * 100000), 400),
            ("blocks.vk", MAIN % ("{" * 100000), 400),
            ("chain.vk", MAIN % ("y = y" + "+y" * 100000 + ";"), 400),
            ("arrays.vk", numbered("input word a#;", 65), 64),
            ("memory.vk", "input word a[65536][65536];", 1 << 24),
            ("locals.vk", MAIN % "word a[60000], b[60000];", 65536),
            ("unroll.vk", MAIN % "unroll (i = 0; 1; i++) y += i;", 2000000),
            ("calls.vk", "word f0(word x) { return x; }" + calls + MAIN % "y = f39(y);", 2000000),
            ("spin.vk", "void setup() { while (1) {} }" + MAIN % "", 200000000),
            ("circle.vk", 'import f from "circle.vk";', 64),
        ]:
            self.refuse_file(name, text, limit)


if __name__ == "__main__":
    unittest.main()
