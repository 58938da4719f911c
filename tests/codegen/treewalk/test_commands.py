"""vliw gen and vliw tune, as users run them."""

import json
import os
import shlex
import shutil
import signal
import subprocess
import unittest

from cli import ROOT, VLIW, CliTest

SMALL = ["--height", 9, "--rounds", 12, "--batch", 44]

OLDER_PLAN = (
    "{hash: fused, deferred_constant: true, select_depths: 3, record_levels: 3, "
    "deepest_records_in: values, other_records_in: tree, address_shortcuts: true, "
    "paired_broadcasts: true, scattered_records: 0, early_records: 0, flow_relief: 0, "
    "scalar_offload: true, groups_in_flight: 32, stagger: 49, immediates: 17, "
    "load_immediates: 21, memory_broadcasts: 14}"
)


def command_in(text):
    """The arguments of the command that heads a kernel."""
    return shlex.split(text[text.index("vliw gen"):].splitlines()[0])[1:]


class Gen(CliTest):
    def test_the_kernel_is_the_same_at_any_jobs(self):
        for jobs in 1, 2, 5:
            self.vliw("gen", *SMALL, "--effort", 2, "--jobs", jobs, "-o", f"{jobs}.vasm")
        self.assertEqual(self.read("1.vasm"), self.read("2.vasm"))
        self.assertEqual(self.read("1.vasm"), self.read("5.vasm"))

    def test_the_heading_makes_the_kernel_again(self):
        self.vliw("gen", *SMALL, "--effort", 1, "--seed", 7, "-o", "first.vasm")
        self.vliw(*command_in(self.read("first.vasm")), "-o", "again.vasm")
        self.assertEqual(self.read("first.vasm"), self.read("again.vasm"))

    def test_the_default_contract_keeps_every_word(self):
        made = self.vliw_json("gen", *SMALL, "--effort", 0, "-o", "k.json")
        scored = self.vliw_json("score", "k.json", *SMALL, "--contract", "exact", "--wide")
        self.assertEqual((made["contract"], made["cycles"]), ("exact", scored["cycles"]))

    def test_a_printed_plan_is_a_plan_file(self):
        flags = ["gen", *SMALL, "--effort", 0]
        printed = self.vliw(*flags, "--show-plan").stdout
        self.assertIn("bounds in cycles", printed)
        self.write("plan.yaml", printed)
        self.assertEqual(self.vliw(*flags, "--plan", "plan.yaml", "--show-plan").stdout, printed)

    def test_a_plan_fixes_only_what_it_names(self):
        plan = self.vliw_json("gen", *SMALL, "--effort", 0, "--plan", "{select_depths: 2}")["plan"]
        self.assertEqual((plan["select_depths"], plan["hash"]), (2, "fused"))

    def test_a_whole_plan_from_an_older_release_uses_no_newer_method(self):
        plan = self.vliw_json("gen", "--effort", 0, "--plan", OLDER_PLAN)["plan"]
        newer = ["picked_pointers", "picked_children", "select_broadcasts", "constant_search"]
        self.assertEqual([plan[key] for key in newer], [0, 0, 0, False])

    def test_a_retired_key_is_read_as_its_successor(self):
        for retired, successor in [("flow_relief", "arithmetic_steps")]:
            flags = [*SMALL, "--effort", 0, "--plan", f"{{{retired}: 5}}"]
            plan = self.vliw_json("gen", *flags)["plan"]
            self.assertEqual((plan[successor], retired in plan), (5, False))
            both = self.vliw("gen", "--plan", f"{{{retired}: 5, {successor}: 5}}", status=2)
            self.assertIn(f"an older name of {successor}", both.stderr)

    def test_bad_plans_are_refused_with_their_place(self):
        for plan, message in [
            ("hash: fused\nstager: 3\n", "plan.yaml:2:1: unknown key 'stager'"),
            ("stagger: 12abc\n", "plan.yaml:1:10"),
            ("groups_in_flight: 0\n", "at least one group"),
            ("select_depths: 3\nrecord_levels: 5\n", "deeper than the 11 depths"),
            ("select_depths: 3\nrecord_levels: 4\ndeepest_records_in: indices\n", "no room"),
        ]:
            result = self.vliw("gen", "--plan", self.write("plan.yaml", plan), status=2)
            self.assertIn(message, result.stderr)

    def test_what_cannot_be_made_is_refused_with_the_reason(self):
        too_large = self.vliw("gen", "--batch", 65536, "--rounds", 256, status=2)
        self.assertIn("at most 1,048,576", too_large.stderr)
        for machine, message in [
            ("scratch_words: 64", "scratch is too small"),
            ("slots: {store: 0}", "needs store slots"),
        ]:
            result = self.vliw("gen", "--machine", self.write("m.yaml", machine), status=2)
            self.assertIn(message, result.stderr)

    def test_indices_lent_after_their_group_has_finished_are_put_back(self):
        shape = ["--height", 2, "--rounds", 3, "--batch", 23]
        plan = "{select_depths: 3, other_records_in: indices, arithmetic_steps: 7, stagger: 15, "
        plan += "memory_broadcasts: 2, groups_in_flight: 3}"
        self.vliw("gen", *shape, "--effort", 0, "--plan", plan, "-o", "k.vasm")
        self.assertTrue(self.vliw_json("score", "k.vasm", "--contract", "exact")["correct"])

    def test_no_rounds_take_no_cycles(self):
        self.assertEqual(self.vliw_json("gen", "--rounds", 0)["cycles"], 0)

    def test_the_stored_kernels_are_right_on_wide_inputs(self):
        for contract in "values", "indices", "exact":
            path = ROOT / "programs" / "treewalk" / f"{contract}.vasm"
            score = self.vliw_json("score", path, "--contract", contract, "--wide", "--runs", 1000)
            self.assertTrue(score["correct"])


class Tune(CliTest):
    FLAGS = ["tune", "--height", 4, "--rounds", 6, "--batch", 24, "--effort", 0]

    def test_the_best_kernel_is_written_with_its_command(self):
        result = self.vliw_json(*self.FLAGS, "--candidates", 6, "-o", "best.vasm")
        self.assertEqual(sorted(result["candidates"]), list(range(6)))
        self.vliw(*command_in(result["command"]), "-o", "again.vasm")
        self.assertEqual(self.read("best.vasm"), self.read("again.vasm"))

    def test_a_search_goes_on_from_its_state(self):
        flags = [*self.FLAGS, "--state", "state.yaml"]
        first = self.vliw_json(*flags, "--candidates", 3)
        second = self.vliw_json(*flags, "--candidates", 8)
        self.assertEqual(sorted(second["candidates"]), [3, 4, 5, 6, 7])
        self.assertLessEqual(second["cycles"], first["cycles"])
        self.assertIn("another search", self.vliw(*flags, "--seed", 9, status=2).stderr)

    def test_an_older_state_with_a_whole_plan_goes_on(self):
        job = "contract exact, height 10, rounds 16, batch 256, slots 12 6 2 2 1, scratch 1536, "
        job += f"seed 0, effort 0, shard 1/1, plan {OLDER_PLAN}"
        state = f"job: '{job}'\nnext: 1\nunfinished: []\ncycles: 890\ncandidate: 0\neffort: 0\n"
        flags = ["--plan", OLDER_PLAN, "--effort", 0, "--state", self.write("state.yaml", state)]
        self.assertEqual(self.vliw_json("tune", *flags, "--candidates", 2)["candidates"], [1])

    def test_an_older_state_of_a_source_goes_on(self):
        source = ROOT / "programs" / "descents" / "search.vk"
        flags = ["tune", source, "--effort", 0, "--state", "state.yaml", "--plan"]
        self.vliw(*flags, "{record_steps: 2, paired_picks: true}", "--candidates", 1)
        plans = (
            "base {undo_lookups: true, select_entries: 8, record_steps: 2, largest_table: 96, "
            "paired_picks: true, anchored_addresses: true, chains_at_once: 0}, "
            "fixed {undo_lookups: false, select_entries: 0, record_steps: 1, largest_table: 0, "
            "paired_picks: true, anchored_addresses: false, chains_at_once: 0}, "
        )
        state = self.read("state.yaml").replace("{record_steps: 2, paired_picks: true}", "{}")
        self.write("state.yaml", state.replace(", contract ", f", {plans}contract "))
        self.assertIn("another search", self.vliw(*flags, "{record_steps: 2}", status=2).stderr)
        more = self.vliw_json(*flags, "{paired_picks: true, record_steps: 2}", "--candidates", 2)
        self.assertEqual(more["candidates"], [1])

    def test_a_faster_kernel_in_the_output_is_kept(self):
        self.vliw(*self.FLAGS, "--candidates", 1, "-o", "best.vasm")
        fast = self.read("best.vasm")
        slow = [*self.FLAGS, "--candidates", 1, "--plan", "{hash: stages}", "-o", "best.vasm"]
        self.vliw(*slow)
        self.assertEqual(self.read("best.vasm"), fast)
        self.vliw(*slow, "--force")
        self.assertNotEqual(self.read("best.vasm"), fast)

    def test_ctrl_c_keeps_the_best_and_loses_no_candidate(self):
        flags = [*self.FLAGS, "--state", "state.yaml", "-o", "best.vasm"]
        with subprocess.Popen(
            [VLIW, *map(str, flags), "--json"],
            cwd=self.folder,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
        ) as search:
            search.stderr.readline()
            search.send_signal(signal.SIGINT)
            before = json.loads(search.communicate()[0])
        self.assertEqual(search.returncode, 0)
        self.assertEqual(self.vliw_json("score", "best.vasm")["cycles"], before["cycles"])
        count = max(before["candidates"], default=0) + 80
        after = self.vliw_json(*flags, "--candidates", count)
        self.assertEqual(sorted(before["candidates"] + after["candidates"]), list(range(count)))

    def test_shards_under_gnu_parallel_lose_and_repeat_nothing(self):
        self.assertTrue(shutil.which("parallel"), "GNU parallel is not installed")
        flags = [*self.FLAGS, "--candidates", 11, "--shard", "{}/3", "--json"]
        lines = subprocess.check_output(
            ["parallel", "--will-cite", "--quote", VLIW, *map(str, flags), ":::", "1", "2", "3"],
            cwd=self.folder,
            stderr=subprocess.DEVNULL,
            env={**os.environ, "PARALLEL_HOME": str(self.folder)},
        ).splitlines()
        shards = [json.loads(line) for line in lines]
        tried = [number for shard in shards for number in shard["candidates"]]
        self.assertEqual(sorted(tried), list(range(11)))
        whole = self.vliw_json(*self.FLAGS, "--candidates", 11)
        self.assertEqual(min(shard["cycles"] for shard in shards), whole["cycles"])

    def test_a_bad_shard_is_refused(self):
        for shard in "0/3", "4/3", "2", "1/x":
            self.assertIn("I/N", self.vliw("tune", "--shard", shard, status=2).stderr)


if __name__ == "__main__":
    unittest.main()
