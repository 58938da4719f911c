"""The package's functions, against the command."""

import html
import json
import os
import pickle
import random
import runpy
import signal
import sys
import threading
import unittest
from concurrent.futures import ThreadPoolExecutor
from unittest import mock

import draw
import vliw
from cli import ROOT, CliTest

SMALL = {"height": 2, "rounds": 4, "batch": 8}
FLAGS = [f"--{name}={value}" for name, value in SMALL.items()]
BUILDERS = ROOT / "tests/builders"
SPIN = [{"flow": [("jump", 0)]}]
sys.path.append(str(BUILDERS))


def built(name="vector.py"):
    builder = runpy.run_path(str(BUILDERS / name))["KernelBuilder"]()
    builder.build_kernel(2, 7, 8, 4)
    return builder


def spoilt():
    return [bundle for bundle in built().instrs if "store" not in bundle]


class Jobs(CliTest):
    def test_results_have_the_members_of_the_commands_json(self):
        for job in vliw.score, vliw.prove, vliw.analyze:
            for instrs in built().instrs, spoilt():
                with self.subTest(job.__name__):
                    seed = {} if job is vliw.prove else {"seed": 5}
                    result = job(instrs, **SMALL, **seed)
                    line = [job.__name__, self.write("instrs.json", instrs), *FLAGS]
                    line += ["--seed=5"] * len(seed)
                    printed = self.run_shell(f"vliw {' '.join(line)} --json").stdout
                    members = json.loads(printed.replace("instrs.json", "instrs"))
                    self.assertEqual({name: getattr(result, name) for name in members}, members)

    def test_verdicts(self):
        right, wrong = built(), spoilt()
        self.assertEqual(vliw.score(right, **SMALL).proof, "proved")
        self.assertEqual(vliw.score(right, **SMALL, runs=8).proof, "skipped")
        self.assertIsNone(vliw.score(right, **SMALL).fault)
        self.assertFalse(vliw.score(wrong, **SMALL).correct)
        self.assertEqual(vliw.score([{}, None]).fault.pc, 1)
        self.assertEqual(len(vliw.prove(wrong, **SMALL).counterexample), 30)
        self.assertEqual(vliw.prove(right, against=wrong, **SMALL).verdict, "refuted")

    def test_advice_can_be_left_out(self):
        self.assertIsInstance(vliw.analyze(built(), **SMALL).advice, list)
        self.assertNotIn("advice", vliw.analyze(built(), **SMALL, no_advice=True).as_dict())

    def test_results_pickle_and_show_as_a_page(self):
        for job in vliw.score, vliw.prove, vliw.analyze:
            result = job([{"alu": [("<script>",)]}], **SMALL)
            copy = pickle.loads(pickle.dumps(result))
            self.assertEqual((copy, str(copy)), (result, str(result)))
            self.assertIn(html.escape(str(result).splitlines()[-1]), copy._repr_html_())
            self.assertNotIn("<script>", copy._repr_html_())
            self.assertFalse(hasattr(copy, "absent"))
        page = pickle.loads(pickle.dumps(vliw.view(built(), **SMALL)))
        self.assertIn("<canvas", page.html)
        self.assertIn("&lt;canvas", page._repr_html_())

    def test_generate_is_the_commands_kernel_and_knows_its_shape(self):
        instrs = vliw.generate(**SMALL, contract="values", effort=1, plan={"stagger": 30})
        self.vliw("gen", *FLAGS, "--contract=values", "--effort=1", "--plan={stagger: 30}",
                  "-o", "k.json")
        self.assertEqual(json.dumps(instrs), json.dumps(json.loads(self.read("k.json"))))
        self.assertEqual(vliw.load(self.folder / "k.json"), instrs)
        self.assertEqual((vliw.score(instrs).batch, vliw.score(instrs).correct), (8, True))

    def test_pack_takes_bundles_or_a_flat_list(self):
        instrs = built().instrs
        flat = [(engine, slot) for bundle in instrs for engine in bundle for slot in bundle[engine]]
        for given in instrs, flat, iter(flat):
            score = vliw.score(vliw.pack(given, **SMALL, effort=1), **SMALL)
            self.assertTrue(score.correct)
            self.assertLess(score.cycles, len(instrs) * 0.7)

    def test_a_part_of_a_program_keeps_its_scratch(self):
        def history(program, scratch):
            machine, states = vliw.Machine(list(range(64)), program), []
            core = machine.cores[0]
            core.scratch[:len(scratch)] = scratch
            while core.state != vliw.CoreState.STOPPED:
                machine.run()
                states.append((core.scratch[:], machine.mem[:], core.trace_buf[:]))
            return states

        compared = 0
        for seed in range(400):
            chance = random.Random(seed)
            engines = chance.choices(list(draw.LIMITS), k=12)
            flat = [(engine, draw.slot(chance, engine)) for engine in engines]
            scratch = [chance.randrange(1, 20) for _ in range(40)]
            try:
                expected = history([{engine: [slot]} for engine, slot in flat], scratch)
            except vliw.Fault:
                continue
            self.assertEqual(history(vliw.pack(flat), scratch), expected, seed)
            compared += 1
        self.assertGreater(compared, 100)
        sums = [("alu", ("+", at, at, 99)) for at in range(30)] + [("alu", ("-", 99, 99, 99))]
        self.assertEqual([len(bundle["alu"]) for bundle in vliw.pack(sums)], [12, 12, 7])

    def test_each_flag_that_makes_sense_is_a_keyword(self):
        elsewhere = set("help json output force save rows dump show_plan against no_advice".split())
        for command, job in [("score", "score"), ("prove", "prove"), ("analyze", "analyze"),
                             ("pack", "pack"), ("gen", "generate")]:
            flags = {flag[2:].replace("-", "_") for flag in self.flags(command)} - elsewhere
            self.assertLessEqual(flags - {"define"}, set(vliw._jobs.KEYWORDS[job].split()), command)

    def test_pack_on_a_memory_of_ones_own(self):
        flat = [("load", ("const", 0, 0)), ("load", ("const", 1, 1)), ("load", ("load", 2, 0)),
                ("alu", ("*", 2, 2, 2)), ("store", ("store", 1, 2))]
        machine = vliw.Machine([9, 0], vliw.pack(flat, memory=[3, 0]))
        machine.run()
        self.assertEqual(machine.mem, [9, 81])
        self.assertLess(machine.cycle, 5)

    def test_keywords(self):
        wide = [{"load": [("const", 0, 0)] * 3}]
        self.assertIsNotNone(vliw.score(wide).fault)
        file = self.folder / self.write("m.yaml", "slots: {load: 3}")
        for machine in {"slots": {"load": 3}}, file:
            self.assertIsNone(vliw.score(wide, machine=machine, seed=None).fault)
        walk = ROOT / "programs/treewalk/walk.vk"
        self.assertTrue(vliw.score(built(), reference=walk, define=SMALL).correct)
        self.assertEqual(vliw.score(SPIN, max_cycles=50).cycles, 50)
        compare = [{}, {"debug": [("compare", 0, (0, 0, "val"))]}]
        self.assertIn("pc 1", vliw.score(compare, debug=True).debug.report)

    def test_errors(self):
        builder = self.folder / self.write("k.py", "raise KeyError")
        for call, kind, message in [
            (lambda: vliw.score([], hieght=3), TypeError, "no keyword 'hieght'"),
            (lambda: vliw.score([], runs=1.5), TypeError, "runs cannot be a float"),
            (lambda: vliw.score(7), TypeError, "expected a list of bundles"),
            (lambda: vliw.score([], height=21), ValueError, "^height.* 20"),
            (lambda: vliw.score([], max_cycles=0), ValueError, "^max_cycles"),
            (lambda: vliw.generate(contract="value"), ValueError, "did you mean 'values'"),
            (lambda: vliw.pack([], memory=[-1]), ValueError, "from 0 to 4294967295"),
            (lambda: vliw.pack([{"alu": [("//", 0, 0, 0)]}]), vliw.WrongError, "pc 0"),
            (lambda: vliw.pack([("alu", ("+", 0))]), ValueError, "slot 0: '\\+' takes 3"),
            (lambda: vliw.load("absent.json"), OSError, "absent.json"),
            (lambda: vliw.score(builder), vliw.BuilderError, "KeyError"),
        ]:
            with self.subTest(message):
                self.assertRaisesRegex(kind, message, call)
        with self.assertRaises(vliw.Error) as caught:
            vliw.load(self.folder / self.write("k.vasm", "\nalu + 1"))
        error = pickle.loads(pickle.dumps(caught.exception))
        self.assertEqual((error.line, os.path.basename(error.path)), (2, "k.vasm"))

    def test_reports_name_lines_and_scratch(self):
        self.addCleanup(vliw.record_lines, False)
        vliw.record_lines()
        builder = built()
        builder.emit("load", "load", 0, builder.constant(12345))
        line = sys._getframe().f_lineno - 1
        score = vliw.score(builder, **SMALL)
        self.assertEqual((score.fault.caller.file, score.fault.caller.line), (__file__, line))
        self.assertIn("c3039", str(score))

    def test_a_file_is_built_by_this_python_and_its_lines_are_found(self):
        source = ("import sys\nclass KernelBuilder:\n def build_kernel(self, *_):\n"
                  "  self.instrs = [{'alu': [(sys.executable, 0, 0, 0)]}]")
        with mock.patch.dict(os.environ, PATH=""):
            result = vliw.score(self.folder / self.write("k.py", source))
        self.assertEqual(result.fault.line, 4)
        self.assertIn(sys.executable, str(result))

    def test_threads_share_the_package(self):
        instrs = built().instrs
        with ThreadPoolExecutor(4) as pool:
            scores = pool.map(lambda seed: vliw.score(instrs, **SMALL, seed=seed), range(40))
        self.assertEqual({(score.cycles, score.correct) for score in scores}, {(len(instrs), True)})

    def test_long_jobs_let_other_threads_work_and_answer_ctrl_c(self):
        sleeper = self.folder / self.write("k.py", "import time\ntime.sleep(600)")
        for number, call in enumerate([
            lambda: vliw.score(built(), **SMALL, runs=2**32 - 1),
            lambda: vliw.score(SPIN, max_cycles=2**60),
            lambda: vliw.analyze(SPIN, max_cycles=2**60),
            lambda: vliw.score(sleeper, timeout=600),
            lambda: vliw.generate(effort=2**20),
        ]):
            with self.subTest(number):
                threading.Timer(0.1, os.kill, (os.getpid(), signal.SIGINT)).start()
                self.assertRaises(KeyboardInterrupt, call)


if __name__ == "__main__":
    unittest.main()
