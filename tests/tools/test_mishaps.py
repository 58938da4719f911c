"""A full disk, a closed pipe and Ctrl-C leave no half-written file, and damage no existing one."""

import os
import resource
import signal
import subprocess
import unittest

from cli import ROOT, VLIW, CliTest

SMALL = "--height 2 --rounds 2 --batch 8"
WRITERS = [
    f"gen {SMALL} --effort 0 -o out.py --force",
    f"tune {SMALL} --effort 0 --candidates 1 -o out.vasm --force",
    f"tune {SMALL} --effort 0 --candidates 1 --state new.yaml",
    "pack k.vasm -o out.json",
    "convert k.vasm -o out.json",
    "trace k.vasm -o out.html",
    "trace k.vasm -o out.json",
    "trace k.vasm -o out.svg",
    "check --update",
]
# Says that it has started, and then waits to be stopped.
SLOW_BUILDER = "import time; print('started', flush=True); time.sleep(600)"


class MishapTest(CliTest):
    def setUp(self):
        super().setUp()
        self.write("k.vasm", (ROOT / "tests/traces/squares.vasm").read_text())
        self.write("cycles.yaml", "- {name: a, plan: {}, height: 1, rounds: 1, batch: 8}\n")
        self.write("slow.py", SLOW_BUILDER)
        for extension in ("py", "vasm", "json", "html", "svg"):
            self.write(f"out.{extension}", "the old contents")
        self.before = self.contents()

    def contents(self):
        return {path.name: path.read_bytes() for path in self.folder.iterdir()}

    def test_a_full_disk(self):
        def fill():
            resource.setrlimit(resource.RLIMIT_FSIZE, (20, 20))

        for command in WRITERS:
            with self.subTest(command):
                result = self.vliw(*command.split(), status=2, preexec_fn=fill)
                self.assertIn("cannot write", result.stderr)
                self.assertEqual(self.contents(), self.before)

    def test_a_missing_folder(self):
        for command in WRITERS[:-1]:
            command = command.replace("out.", "no/out.").replace("new.", "no/new.")
            self.assertIn("cannot write no/", self.vliw(*command.split(), status=2).stderr)

    def test_a_closed_pipe_ends_a_command_quietly(self):
        reader, writer = os.pipe()
        os.close(reader)
        self.addCleanup(os.close, writer)
        for command in ("run k.vasm --json", "analyze k.vasm", "score k.vasm", "check"):
            result = self.vliw(*command.split(), status=-signal.SIGPIPE, capture_output=False,
                               stdout=writer, stderr=subprocess.PIPE)
            self.assertEqual(result.stderr, "")
        self.assertEqual(self.contents(), self.before)

    def interrupt(self, command):
        """Press Ctrl-C at the first line on stderr, and wait until no process holds that open."""
        with subprocess.Popen(
            [VLIW, *command.split()], cwd=self.folder,
            stdout=subprocess.DEVNULL, stderr=subprocess.PIPE,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        ) as process:
            process.stderr.readline()
            process.send_signal(signal.SIGINT)
            process.communicate(timeout=100)
            return process.returncode

    def test_ctrl_c_ends_the_builder_too(self):
        for command in ("convert slow.py -o out.json", "trace slow.py -o new.html"):
            self.assertEqual(self.interrupt(command), -signal.SIGINT)
            self.assertEqual(self.contents(), self.before)

    def test_ctrl_c_leaves_tunes_best(self):
        self.assertEqual(self.interrupt(f"tune {SMALL} --effort 1 --seconds 600 -o new.vasm"), 0)
        self.vliw("score", "new.vasm", "--contract", "exact")
        self.assertEqual(set(self.contents()), {*self.before, "new.vasm"})


if __name__ == "__main__":
    unittest.main()
