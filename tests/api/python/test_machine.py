"""vliw.Machine, in place of the take-home's class."""

import contextlib
import enum
import io
import json
import os
import pickle
import random
import signal
import threading
import unittest

import draw
import vliw
from cli import ROOT, CliTest

PAUSE = {"flow": [("pause",)]}
SPIN = [{"alu": [("+", 0, 0, 0)], "flow": [("jump", 0)]}]


def const(address, value):
    return {"load": [("const", address, value)]}


def machine(program, memory=draw.MEMORY, names=None, **more):
    return vliw.Machine(memory, program, vliw.DebugInfo(names or {}), **more)


def state(ran):
    core = ran.cores[0]
    return ran.cycle, core.pc, core.state, list(ran.mem), list(core.scratch), list(core.trace_buf)


class Conformance(unittest.TestCase):
    def check_case(self, case, is_stepped):
        ran, expect = machine(case["program"], case["memory"]), case["expect"]
        ran.enable_pause = ran.enable_debug = False
        ran.prints, ran.print_step = is_stepped, lambda *_: None
        if "fault" in expect:
            with self.assertRaises(vliw.Fault) as caught:
                ran.run()
            fault = caught.exception
            self.assertEqual({"cycle": fault.cycle, "pc": fault.pc}, expect["fault"])
            return
        ran.run()
        core = ran.cores[0]
        scratch = {str(at): word for at, word in enumerate(core.scratch) if word}
        found = {"cycles": ran.cycle, "memory": ran.mem, "trace": core.trace_buf}
        self.assertEqual({**found, "scratch": scratch}, expect)

    def test_results_recorded_from_upstream(self):
        folder = ROOT / "tests/sim/conformance"
        lines = ((folder / "corners.jsonl").read_text() + (folder / "random.jsonl").read_text())
        for case in map(json.loads, lines.splitlines()):
            with self.subTest(case["name"]):
                self.check_case(case, is_stepped=False)
                self.check_case(case, is_stepped=True)

    def history(self, seed, is_stepped):
        ran, states = machine(draw.program(random.Random(seed)), value_trace={"zero": 0}), []
        ran.enable_debug = seed % 2 == 0
        ran.prints, ran.print_step = is_stepped, lambda *_: None
        try:
            while ran.cores[0].state != vliw.CoreState.STOPPED:
                ran.run()
                states.append(state(ran))
        except vliw.Fault as fault:
            states.append((type(fault), vars(fault), state(ran)))
        return states

    def test_the_fast_and_the_stepped_run_agree_at_each_pause_and_fault(self):
        for seed in range(1500):
            self.assertEqual(self.history(seed, False), self.history(seed, True), seed)


class Behaviour(CliTest):
    def test_state_can_be_read_and_changed_at_a_pause(self):
        for loop in [], [{"flow": [("cond_jump", 9, 0)]}]:
            program = [const(0, 2), PAUSE, {"load": [("load", 1, 0)]}, const(2, 5), *loop, PAUSE]
            memory = [0, 0, 0, 0]
            ran = machine(program, memory)
            ran.run()
            core = ran.cores[0]
            self.assertEqual((ran.cycle, core.pc, core.state.name), (2, 2, "PAUSED"))
            core.scratch[0], ran.mem[3], program[3] = 3, 77, const(2, 6)
            ran.run()
            self.assertEqual((core.scratch[:3], core.state.name), ([3, 77, 6], "PAUSED"))
            ran.run()
            ran.run()
            self.assertEqual((ran.cycle, core.state.name), (len(program), "STOPPED"))
            self.assertEqual(memory, [0, 0, 0, 0])

    def test_its_states_equal_the_take_homes(self):
        theirs = enum.Enum("CoreState", "RUNNING PAUSED STOPPED")
        self.assertTrue(theirs.PAUSED == vliw.CoreState.PAUSED != theirs.RUNNING)

    def test_compares_take_any_key_from_a_trace_that_fills_later(self):
        trace = {}
        compares = [("compare", 0, "mine"), ("vcompare", 0, ["mine"] + [(1, "x")] * 7)]
        program = [const(0, 4), {"debug": compares, **const(0, 9)}]
        ran = machine(program, value_trace=trace)
        trace.update({"mine": 4, (1, "x"): 0})
        ran.run()
        trace[1, "x"] = 1
        with self.assertRaisesRegex(AssertionError, r"cycle 1, pc 1, debug slot 1: \[4, 0, "):
            machine(program, value_trace=trace).run()
        self.assertRaisesRegex(KeyError, "no 'mine'", machine(program).run)

    def test_faults_are_located_and_of_upstreams_types(self):
        for bundle, kind, message in [
            ({"flow": [("halt",)] * 2}, AssertionError, ", flow slot 1: the bundle has 2"),
            ({"valu": [("//", 0, 0, 0)]}, ZeroDivisionError, ", valu slot 0, lane 1: division"),
            ({"load": [("load", 1, 0)]}, IndexError, ", load slot 0: memory address 999 "),
            ({"alu": [("+", 1536, 0, 0)]}, IndexError, ", alu slot 0: scratch address 1536"),
            ({"alu": [("+", 2**70, 0, 0)]}, IndexError, ", alu slot 0: operand 1 is far"),
            ({"alu": [(">", 0, 0, 0)]}, NotImplementedError, ", alu slot 0: unknown"),
            ({"alu": [("+", 0, 0)]}, TypeError, ", alu slot 0: '+' takes 3"),
            ({"load": [("const", 0)]}, NotImplementedError, ", load slot 0: 'const' takes 2"),
            ({"alu": [("+", 0, "a", 0)]}, TypeError, ", alu slot 0: operand 2 is not"),
            ({"alu": iter([])}, TypeError, ": expected a list of slots"),
            ({"vlau": []}, KeyError, ": unknown engine 'vlau'; did you mean 'valu'?"),
            (None, AttributeError, ": expected a bundle"),
            ({"flow": [("jump", -1)]}, vliw.Fault, ", flow slot 0: jump to negative pc -1 (upst"),
        ]:
            ran = machine([{}, const(0, 999), bundle])
            with self.subTest(message), self.assertRaises(kind) as caught:
                ran.run()
            fault = pickle.loads(pickle.dumps(caught.exception))
            self.assertIn("cycle 1, pc 2" + message, str(fault))
            self.assertEqual((fault.cycle, fault.pc, ran.cycle), (1, 2, 1))

    def test_a_fault_lands_none_of_its_bundle(self):
        ran = machine([const(0, 999), {"alu": [("+", 1, 0, 0)], "store": [("store", 0, 0)]}])
        self.assertRaises(IndexError, ran.run)
        self.assertEqual(ran.cores[0].scratch[:2], [999, 0])

    def test_a_fault_names_its_line_once_lines_are_recorded(self):
        self.addCleanup(vliw.record_lines, False)
        vliw.record_lines()
        ran = machine([const(9999, 1)])
        line = const.__code__.co_firstlineno + 1
        self.assertRaisesRegex(IndexError, f"at test_machine.py:{line} from test_mach", ran.run)

    def test_other_machines_and_memories(self):
        ran = machine([{"load": [("const", 1999, 2)] * 3}, {"store": [("store", 1999, 1999)]}],
                      bytearray(3), scratch_size=2000)
        ran.slot_limits = {**ran.slot_limits, "load": 3}
        ran.run()
        self.assertEqual(ran.mem, b"\0\0\2")
        self.assertRaisesRegex(ValueError, r"mem\[1\]", machine([], [0, 2**32]).run)
        self.assertRaises(NotImplementedError, machine, [], n_cores=2)

    def test_prints(self):
        ran = machine([const(3, 7), {}], names={3: ("x", 1)})
        ran.prints = True
        with contextlib.redirect_stdout(io.StringIO()) as output:
            ran.run()
        self.assertIn("{'load': [('const', 'x', 7)]}\n{'x': [7]}\n1 {} {}", output.getvalue())

    def test_trace(self):
        self.addCleanup(os.chdir, os.getcwd())
        os.chdir(self.folder)
        machine([const(3, 7), PAUSE, {"alu": [("^", 0, 3, 3)]}], names={3: ("mine", 1)},
                trace=True).run()
        self.assertIn("mine", self.read("trace.json"))
        trace = json.loads(self.read("trace.json"))
        events = trace["traceEvents"] if isinstance(trace, dict) else trace
        self.assertIn(("^", 2), [(event["name"], event.get("ts")) for event in events])

    def test_an_endless_run_lets_other_threads_work_and_answers_ctrl_c(self):
        for compares in [], [("compare", 0, 0)]:
            ran = machine([{**SPIN[0], "debug": compares}], value_trace={0: 0})
            threading.Timer(0.05, os.kill, (os.getpid(), signal.SIGINT)).start()
            self.assertRaises(KeyboardInterrupt, ran.run)
            self.assertGreater(ran.cycle, 0)


if __name__ == "__main__":
    unittest.main()
