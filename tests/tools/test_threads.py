"""Every command that starts threads gives what one thread gives. tools/test runs it under TSan."""

import unittest

from cli import ROOT, CliTest

SMALL = "--height 4 --rounds 6 --batch 32"  # the walkers end below the root
LIST = f"""
- {{name: generated, plan: {{}}, height: 3, rounds: 3, batch: 16, effort: 1}}
- {{name: values, plan: {{}}, height: 2, rounds: 4, batch: 9, effort: 1, contract: values}}
- {{name: source, program: "{ROOT}/programs/retrieval/shard.vk"}}
- {{name: builder, program: "{ROOT}/tests/builders/vector.py", rounds: 2, batch: 32}}
"""


class ThreadTest(CliTest):
    def same(self, command, status=0):
        one, many = (
            self.vliw_json(*command.split(), "--jobs", jobs, status=status) for jobs in (1, 4)
        )
        self.assertEqual(one, many)

    def test_gen_score_and_pack(self):
        self.same(f"gen {SMALL} --contract values --effort 1 -o k.vasm")
        self.same("score k.vasm --seed 1 --runs 3000")
        self.same("score k.vasm --seed 1 --runs 3000 --contract exact", status=1)
        self.same("pack k.vasm -o packed.json")

    def test_tune(self):
        for jobs in (1, 4):
            self.shell(f"vliw tune {SMALL} --candidates 6 --effort 1 -j {jobs} -o {jobs}.json")
        self.assertEqual(self.read("1.json"), self.read("4.json"))

    def test_a_source(self):
        self.write("k.vk", "input word x[64] = random(); output word y;"
                           "void main() { for (word i = 0; i < 64; i++) if (x[i] & 1) y++; }")
        self.same("score k.vk --seed 1 --runs 500")

    def test_a_source_that_is_planned(self):
        self.same(f"gen {ROOT}/programs/descents/search.vk -D queries=32 --effort 0")

    def test_a_source_that_fails_on_some_inputs(self):
        self.write("k.vk", "input word x = random(50); output word y;"
                           "void setup() { y = 1 / (x ^ 1); } void main() { y = 1 / x; }")
        result = self.vliw("score", "k.vk", "--seed", 1, "--runs", 5000, "--jobs", 4, status=2)
        self.assertIn("k.vk:1:", result.stderr)

    def test_check(self):
        self.write("cycles.yaml", LIST)
        self.vliw("check", "--update", "--jobs", 4)
        self.assertEqual(self.vliw("check", "--jobs", 1).stdout.count("  ok"), 4)


if __name__ == "__main__":
    unittest.main()
