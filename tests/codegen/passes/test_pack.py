"""vliw pack, as a user meets it."""

import json
import re
import unittest

from cli import CliTest
from kernels import Walk

SMALL = ["--height", 3, "--rounds", 5, "--batch", 16]
FIRST_ABSENT_WORD = 7 + 15 + 16 + 16


def slots(*lines):
    return [{engine: [list(slot)]} for engine, *slot in lines]


class Walks(CliTest):
    def pack(self, program, *flags, contract="exact"):
        report = self.vliw_json("pack", self.write("in.json", program), "-o", "out.json", *flags,
                                "--contract", contract, "--effort", 2)
        shape = flags[:6] if "--height" in flags else []
        score = self.vliw_json("score", "out.json", *shape, "--contract", contract)
        self.assertEqual((score["correct"], score["cycles"]), (True, report["cycles"]))
        return report

    def test_a_vector_walk_in_unlimited_scratch_packs_well_with_little_effort(self):
        report = self.pack(Walk(8, reuses_scratch=False).in_scratch(16, 256))
        self.assertLessEqual(report["cycles"], 1100)

    def test_other_shapes_beat_the_bound_that_their_gathers_set(self):
        for height, rounds, batch in (4, 7, 96), (13, 14, 64):
            program = Walk(8).through_memory(rounds, batch)
            report = self.pack(program, "--height", height, "--rounds", rounds, "--batch", batch)
            self.assertLessEqual(report["cycles"], 1.05 * rounds * batch / 2)

    def test_a_scalar_walk_is_vectorised_even_with_walkers_left_over(self):
        shape = ["--height", 5, "--rounds", 8, "--batch", 67]
        program = Walk(1).through_memory(8, 67)
        as_scalars = self.pack(program, *shape, "--skip", "vectorise")["cycles"]
        self.assertLess(self.pack(program, *shape)["cycles"], as_scalars / 3)

    def test_loops_are_unrolled_unless_they_are_to_be_kept(self):
        unrolled = self.pack(Walk(8).looping(), *SMALL)
        self.assertNotIn("jump", self.read("out.json"))
        kept = self.pack(Walk(8).looping(), *SMALL, "--keep-loops")
        self.assertIn("jump", self.read("out.json"))
        self.assertEqual((unrolled["unrolled"], kept["unrolled"]), (True, False))
        self.assertTrue(unrolled["cycles"] < kept["cycles"] < kept["before"])

    def test_only_a_weaker_contract_drops_the_indices(self):
        self.pack(Walk(8).through_memory(5, 16), *SMALL, contract="values")
        self.vliw("score", "out.json", *SMALL, "--contract", "indices", status=1)

    def test_the_result_is_never_slower(self):
        first = self.pack(Walk(8).through_memory(5, 16), *SMALL)
        packed = json.loads(self.read("out.json"))
        again = self.pack(packed, *SMALL, "--skip", "all")
        self.assertLessEqual(again["cycles"], first["cycles"])
        best = [{"load": [["const", 0, 1]]}, {"store": [["store", 0, 0]]}]
        result = self.vliw("pack", self.write("best.json", best), "-o", "out.json")
        self.assertRegex(result.stdout, "(?s)unchanged.*--effort 400")
        self.assertEqual(json.loads(self.read("out.json")), best)

    def test_the_report_and_the_file_say_what_was_assumed(self):
        self.write("in.json", Walk(8).through_memory(5, 16))
        report = self.vliw("pack", "in.json", "-o", "out.vasm", *SMALL).stdout
        self.assertRegex(report, r"(?s)contract: exact.*before.*after.*bound.*height 3, 5 rounds")
        self.vliw("score", "out.vasm")

    def test_a_machine_without_valu_gets_no_multiply_add(self):
        machine = self.write("machine.yaml", "slots: {valu: 0}")
        self.pack(Walk(8).through_memory(5, 16), *SMALL, "--machine", machine)
        self.assertNotIn("valu", self.read("out.json"))

    def test_a_small_scratch_gives_up_the_tables_first(self):
        machine = self.write("machine.yaml", "scratch_words: 256")
        self.pack(Walk(8, reuses_scratch=False).in_scratch(12, 128), "--height", 8, "--rounds", 12,
                  "--batch", 128, "--machine", machine)

    def test_each_independent_chain_becomes_a_group(self):
        self.write("in.json", Walk(8).through_memory(5, 16))
        self.vliw("pack", "in.json", "-o", "out.vasm", *SMALL)
        self.assertEqual(set(re.findall(r"@ g(\d+)", self.read("out.vasm"))), {"0", "1"})

    def test_the_result_does_not_depend_on_the_jobs(self):
        self.write("in.json", Walk(8).through_memory(5, 64))
        for jobs in 1, 2:
            self.vliw("pack", "in.json", "-o", f"{jobs}.json", *SMALL[:4], "--batch", 64,
                      "--jobs", jobs, "--effort", 2)
        self.assertEqual(self.read("1.json"), self.read("2.json"))


class OtherPrograms(CliTest):
    def refuse(self, program, *flags, status=2):
        result = self.vliw("pack", self.write("in.json", program), "-o", "out.json", *flags,
                           status=status)
        self.assertFalse((self.folder / "out.json").exists())
        return result.stderr

    def test_nothing_is_assumed_of_a_program_that_is_no_tree_walk(self):
        program = slots(("load", "load", 1, 0), ("flow", "pause"), ("flow", "coreid", 3),
                        ("debug", "comment", "word 1 gets twice word 0"), ("load", "const", 2, 1),
                        ("alu", "+", 1, 1, 1), ("alu", "+", 1, 1, 3), ("store", "store", 2, 1))
        report = self.vliw("pack", self.write("in.json", program), "-o", "out.json").stdout
        self.assertIn("assumes nothing", report)
        run = self.vliw_json("run", "out.json", "--memory", self.write("memory.json", [21, 0]))
        self.assertEqual((run["memory"], run["cycles"]), ([21, 42], 3))

    def test_a_program_that_faults_is_refused_unless_given_its_own_memory(self):
        program = slots(("load", "const", 1, FIRST_ABSENT_WORD), ("store", "store", 1, 1))
        self.assertRegex(self.refuse(program, *SMALL, status=1), r"(?s)pc 1.*--memory")
        self.vliw("pack", "in.json", "-o", "out.json", *SMALL, "--memory",
                  self.write("memory.json", [0] * 60))

    def test_an_endless_loop_is_refused(self):
        self.refuse(slots(("flow", "jump", 0)), "--max-cycles", 1000, status=1)

    def test_an_endless_loop_that_is_not_entered_is_kept(self):
        program = slots(("load", "load", 1, 0), ("alu", "|", 1, 1, 1), ("flow", "cond_jump", 1, 4),
                        ("flow", "halt"), ("flow", "jump", 5), ("flow", "jump", 4))
        self.vliw("pack", self.write("in.json", program), "-o", "out.json", "--memory",
                  self.write("zero.json", [0]))
        self.vliw("run", "out.json", "--memory", self.write("one.json", [1]), "--max-cycles", 99,
                  status=1)

    def test_unlisted_targets_and_bad_slots_are_refused_with_their_place(self):
        start = ("load", "load", 0, 0)
        self.assertRegex(self.refuse(slots(start, ("flow", "jump_indirect", 0))),
                         "pc 1: .*jump_indirect")
        self.assertRegex(self.refuse(slots(start, ("alu", "**", 0, 0, 0))), r"pc 1: .*\*\*")

    def assert_packs_alike(self, program, images):
        self.write("in.json", program)
        report = self.vliw_json("pack", "in.json", "-o", "out.json", "--memory",
                                self.write("memory.json", images[0]))
        self.assertTrue(report["changed"])
        for image in images:
            self.write("memory.json", image)
            before, after = (self.vliw_json("run", name, "--memory", "memory.json")["memory"]
                             for name in ("in.json", "out.json"))
            self.assertEqual(after, before)

    def test_a_jump_table_is_packed_if_its_index_is_limited(self):
        for op, limit in ("&", 3), ("%", 4), (">>", 30):
            start = [("load", "load", 1, 0), ("load", "const", 2, limit), ("load", "const", 3, 4),
                     ("alu", op, 4, 1, 2), ("alu", "*", 4, 4, 3), ("flow", "add_imm", 4, 4, 15),
                     *[("alu", "|", 4, 4, 4)] * 8, ("flow", "jump_indirect", 4)]
            arms = [bundle for arm in "+*^-" for bundle in
                    [*slots(("load", "const", 5, 77), ("alu", arm, 1, 1, 5), ("flow", "jump", 31)),
                     None]]
            self.assert_packs_alike(slots(*start) + arms + slots(("store", "store", 0, 1)),
                                    [[case * 0x40000001] for case in range(4)])

    def test_a_subroutine_returns_to_each_of_its_callers(self):
        def call(pc):
            return [("load", "const", 9, pc + 2), ("flow", "jump", 8)]
        program = slots(("load", "load", 1, 0), ("flow", "cond_jump", 1, 4), *call(2), *call(4),
                        ("store", "store", 0, 1), ("flow", "halt"),
                        *[("flow", "add_imm", 1, 1, 3)] * 12, ("flow", "jump_indirect", 9))
        self.assert_packs_alike(program, [[5], [0]])

    def test_a_table_that_a_counter_steps_through_is_unrolled(self):
        program = slots(("load", "load", 1, 0), ("load", "const", 2, 2),
                        ("flow", "add_imm", 2, 2, 2), ("flow", "jump_indirect", 2),
                        *[("alu", "*", 1, 1, 1), ("flow", "jump", 2)] * 3, ("store", "store", 0, 1))
        self.assert_packs_alike(program, [[3], [7]])

    def test_loops_over_pointers_are_vectorised_and_stay_right_where_the_arrays_overlap(self):
        count, source, target, i, kept, one, mask, at, value, test = range(10)
        start = [line for word in (count, source, target)
                 for line in [("load", "const", at, word), ("load", "load", word, at)]]
        start += [("load", "const", one, 1), ("load", "const", mask, 15),
                  ("alu", "+", at, source, i), ("load", "load", value, at)]
        end = [("alu", "+", i, i, one), ("alu", "<", test, i, count),
               ("flow", "cond_jump", test, len(start) - 2)]
        append = [("alu", "&", test, value, one), ("flow", "cond_jump_rel", test, 3),
                  ("alu", "+", at, target, kept), ("store", "store", at, value),
                  ("alu", "+", kept, kept, one)]
        tally = [("alu", "&", at, value, mask), ("alu", "+", at, at, target),
                 ("load", "load", value, at), ("alu", "+", value, value, one),
                 ("store", "store", at, value)]
        words = [word * word // 7 for word in range(500)]
        images = [[200, 10, 250, *words], [200, 10, 10, *words], [200, 10, 13, *words],
                  [9, 20, 0, *words], [1, 10, 250, *words]]
        for body in append, tally:
            self.assert_packs_alike(slots(*start, *body, *end), images)
            run = self.vliw_json("run", "out.json", "--memory", self.write("m.json", images[0]))
            self.assertLess(run["cycles"], 1.5 * 200)

    def test_a_nest_may_load_its_limit_from_a_memory_of_unknown_size(self):
        i, one, rest, total, limit, zero = range(6)
        program = slots(("load", "const", one, 1),
                        ("load", "load", rest, i), ("load", "const", total, 0),
                        ("alu", "+", total, total, rest), ("alu", ">>", rest, rest, one),
                        ("flow", "cond_jump", rest, 3), ("alu", "+", i, i, one),
                        ("load", "load", limit, zero), ("alu", "<", limit, i, limit),
                        ("flow", "cond_jump", limit, 1), ("store", "store", zero, total))
        self.assert_packs_alike(program, [[count, *range(999, 1199)] for count in (200, 1, 33)])

    def test_values_that_cannot_fit_are_refused(self):
        words = range(2000, 2040)
        load = [line for word in words for line in [("load", "const", 0, word - 2000),
                                                    ("load", "load", word, 0)]]
        clobber = [("alu", "%", 1, 2000, 0), ("store", "store", 1, 0),
                   ("load", "load", 1, 2), ("flow", "trace_write", 1)]
        jump = [("flow", "cond_jump", 2000, len(load + clobber) + 2), ("flow", "trace_write", 0)]
        use = [("flow", "trace_write", word) for word in words]
        machine = self.write("machine.yaml", "scratch_words: 32")
        for middle in clobber, clobber + jump:
            self.assertRegex(self.refuse(slots(*load, *middle, *use), "--machine", machine),
                             "scratch is too small.* 32")

    def test_bad_flags_are_refused(self):
        self.assertIn("choose from input, fold", self.refuse([], "--dump", "fold,flod"))
        self.assertIn("--contract", self.refuse([], "--memory", self.write("memory.json", []),
                                                "--contract", "values"))
        self.assertIn("-o", self.vliw("pack", "in.json", status=2).stderr)

    def test_any_pass_can_be_dumped(self):
        self.write("in.json", Walk(8).looping())
        dump = self.vliw("pack", "in.json", "-o", "out.json", *SMALL, "--dump", "all").stderr
        choices = self.vliw("pack", "in.json", "-o", "out.json", "--dump", "?", status=2).stderr
        for name in choices.split("choose from ")[1].split(", ")[:-1]:
            self.assertRegex(dump, f"# after {name}\n[a-z]")

    def test_a_small_array_is_read_by_selects_whatever_indexes_it(self):
        self.write("k.vk", """
            input word at[128] = random(3), table[3] = random();
            output word found[128];
            void main() { unroll (i = 0; i < 128; i += 8) found[i:8] = table[at[i:8]]; }""")
        score = self.vliw_json("score", "k.vk")
        self.assertTrue(score["correct"])
        self.assertLess(score["cycles"], 128 / 2)


if __name__ == "__main__":
    unittest.main()
