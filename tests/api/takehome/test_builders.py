"""Reading take-home files."""

import fcntl
import os
import signal
import subprocess
import time
import unittest

from cli import ROOT, VLIW, CliTest

SCALAR = ROOT / "tests/builders/scalar.py"
SMALL = ["--height", 2, "--rounds", 4, "--batch", 8]


def builder(*body, top=""):
    lines = "".join(f"        {line}\n" for line in body)
    return (
        f"{top}\nclass KernelBuilder:\n"
        f"    def build_kernel(self, height, nodes, batch, rounds):\n{lines}"
    )


class Python(CliTest):
    def converted(self, source, *flags, name="k.py"):
        self.vliw("convert", self.write(name, source), "-o", "out.json", *flags)
        return "".join(self.read("out.json").split())

    def failure(self, source, *flags):
        return self.vliw("score", self.write("k.py", source), *flags, status=2).stderr

    def test_scores_from_another_folder_and_keeps_names(self):
        self.assertTrue(self.vliw_json("score", SCALAR, *SMALL, "--contract", "exact")["correct"])
        self.vliw("convert", SCALAR, *SMALL, "-o", "k.vasm")
        self.assertIn("value, value, node", self.read("k.vasm"))

    def test_shape_reaches_the_builder_in_order(self):
        source = builder(
            "sizes = height, nodes, batch, rounds",
            "self.instrs = [{'load': [('const', *pair)]} for pair in enumerate(sizes)]",
        )
        run = self.vliw_json("run", self.write("k.py", source), *SMALL)
        self.assertEqual(run["scratch"][:4], [2, 7, 8, 4])

    def test_printing_stays_out_of_the_results(self):
        source = builder("print('x' * 100000)", "os.write(1, b'raw')", "self.instrs = []",
                         top="import os")
        result = self.vliw("score", self.write("k.py", source), "--rounds", 0, "--json")
        self.assertTrue(result.stdout.startswith("{"))
        self.assertIn("raw", result.stderr)

    def test_values_that_json_does_not_know(self):
        source = builder(
            "self.instrs = [{'load': (s for s in [('const', True, Seven())])}]",
            top="class Seven:\n    def __index__(self):\n        return 7",
        )
        self.assertEqual(self.converted(source), '[{"load":[["const",1,7]]}]')

    def test_files_as_people_save_them(self):
        source = builder("self.instrs = [{}]  # é", top="if __name__ == '__main__':\n    1 / 0")
        saved = b"\xef\xbb\xbf" + source.replace("\n", "\r\n").encode()
        self.write("json.py", "raise SystemExit('the current folder is not on the path')")
        self.assertEqual(self.converted(saved, name="my é/-K.PY"), "[{}]")
        self.assertEqual(os.listdir(self.folder / "my é"), ["-K.PY"])

    def test_traceback_is_the_builders_own(self):
        errors = self.failure(builder("assert batch < 0, 'Out of scratch'"))
        self.assertRegex(errors, r'Traceback.*\n  File ".*k.py", line 4, in build_kernel')
        self.assertIn("k.py: the builder failed: AssertionError: Out of scratch", errors)

    def test_each_failure_names_its_cause(self):
        for source, cause in [
            ("x = 1", "defines no KernelBuilder"),
            ("import problem", "problem.py, which must be in the same folder"),
            ("def f(:", "SyntaxError"),
            (builder("pass"), "no list called instrs"),
            (builder("raise SystemExit(0)"), "SystemExit"),
            (builder("os._exit(0)", top="import os"), "before the builder had finished"),
            (builder("os.kill(os.getpid(), 9)", top="import os"), "was killed"),
            (builder("self.instrs = [3]"), "instrs as JSON"),
        ]:
            with self.subTest(cause):
                self.assertIn(cause, self.failure(source))
        self.assertIn("No such file", self.vliw("score", "absent.py", status=2).stderr)
        without = {**os.environ, "VLIW_PYTHON": "absent-python"}
        self.assertIn("cannot start", self.vliw("score", SCALAR, status=2, env=without).stderr)

    def test_a_host_that_ignores_sigchld_learns_the_cause(self):
        def ignore():
            signal.signal(signal.SIGCHLD, signal.SIG_IGN)

        for body, cause in [
            ("assert os.system('exit 3') == 0, 'it saw the status'", "Error: it saw the status"),
            ("os._exit(0)", "before the builder had finished"),
        ]:
            name = self.write("k.py", builder(body, top="import os"))
            self.assertIn(cause, self.vliw("score", name, status=2, preexec_fn=ignore).stderr)

    def test_odd_files_that_upstream_runs(self):
        for name, cycles in [("table_hole", 82964), ("debug_text", 82962), ("odd_names", 82962)]:
            score = self.vliw_json("score", SCALAR.with_stem(name), "--runs", 1)
            self.assertEqual(score["cycles"], cycles, name)

    def test_nothing_in_a_debug_slot_stops_a_file(self):
        top = "\n".join([
            "import functools, itertools, sys",
            "class Mute:\n def __repr__(self): 1 / 0",
            "circle = []; circle += [circle] * 9",
            "deep = functools.reduce(lambda inner, _: [inner], range(100), [])",
            "shared = functools.reduce(lambda inner, _: [inner, inner, Mute()], range(99), [])",
        ])
        for value in ["Mute()", "circle", "deep", "shared", "itertools.count()", "range(10**12)",
                      "10**9999", "'\\ud800\\0'", "{b'': 1}",
                      "(sys.setrecursionlimit(10**7), circle)"]:
            with self.subTest(value):
                source = builder(f"v = {value}",
                                 "self.instrs = [{'debug': [('x', v), v]}, {'alu': []}]", top=top)
                self.assertEqual(self.vliw_json("run", self.write("k.py", source))["cycles"], 1)

    def test_a_lambdas_arguments_come_from_the_line_that_calls(self):
        source = builder("emit = lambda engine, *slot: {engine: [slot]}",
                         "self.instrs = [emit('load', 'const', 9999, 0)]")
        fault = self.vliw_json("score", self.write("k.py", source), status=1)["fault"]
        self.assertEqual(fault["line"], 5)

    def test_functions_that_only_pass_their_parameters_on_are_skipped(self):
        top = "\n".join([
            "def emit(engine, *slot): return {engine: [slot]}",
            "def load(op, at, number): return emit('load', op, at, number)",
            "def const(at, number): return load('const', at, number)",
            "def backwards(number, at): return const(at, number)",
        ])
        for call, line in ("const(9999, 0)", 7), ("backwards(0, 9999)", 4):
            source = self.write("k.py", builder(f"self.instrs = [{call}]", top=top))
            self.assertEqual(self.vliw_json("score", source, status=1)["fault"]["line"], line)

    def test_time_limit_shows_where_it_was(self):
        errors = self.failure(builder("time.sleep(60)", top="import time"), "--timeout", 1)
        self.assertIn("line 4 in build_kernel", errors)
        self.assertIn("did not finish in 1 s", errors)

    HOLD_LOCK = "lock = open('lock', 'w'); fcntl.flock(lock, fcntl.LOCK_EX)"

    def assert_lock_comes_free(self):
        start = time.monotonic()
        with open(self.folder / "lock") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
        self.assertLess(time.monotonic() - start, 30)

    def test_a_builders_children_end_with_it(self):
        source = builder(self.HOLD_LOCK, "os.fork() or time.sleep(60)", "self.instrs = []",
                         top="import fcntl, os, time")
        self.assertEqual(self.converted(source, "--timeout", 30), "[]")
        self.assert_lock_comes_free()

    def test_the_builder_ends_with_vliw(self):
        source = builder(self.HOLD_LOCK, "print(flush=True)", "time.sleep(60)",
                         top="import fcntl, time")
        command = [VLIW, "score", self.write("k.py", source)]
        with subprocess.Popen(command, cwd=self.folder, stderr=subprocess.PIPE) as process:
            process.stderr.readline()
            process.kill()
        self.assert_lock_comes_free()


if __name__ == "__main__":
    unittest.main()
