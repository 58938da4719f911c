"""Sources on the command line: parameters, imports, and files as people save them."""

import unittest

from cli import CliTest

SQUARES = """param n = 8;
input word x[n] = random(); // each is squared
output word y[n];
void main() {
\tunroll (i = 0; i < n; i++) /* one by one */ y[i] = x[i] * x[i];
}
"""


class SourceTest(CliTest):
    def refusal(self, *arguments):
        return self.vliw("score", *arguments, status=2).stderr

    def test_runs_on_a_given_memory(self):
        self.write("squares.vk", SQUARES)
        self.write("memory.json", [3, 70000, 0, 0])
        result = self.vliw_json("run", "squares.vk", "-D", "n=2", "--memory", "memory.json")
        self.assertEqual(result["memory"], [3, 70000, 9, 70000**2 % 2**32])

    def test_saved_on_windows(self):
        self.write("plain.vk", SQUARES)
        self.write("é x.VK", "\ufeff" + SQUARES.replace("\n", "\r\n").rstrip())
        runs = [self.vliw_json("run", name, "--seed", 1) for name in ("plain.vk", "é x.VK")]
        self.assertEqual(runs[0], runs[1])

    def test_bad_parameters(self):
        self.write("squares.vk", SQUARES)
        self.assertIn("no param 'N'; it has n", self.refusal("squares.vk", "-D", "N=4"))
        self.assertIn("no param 'batch'", self.refusal("squares.vk", "--batch", 4))
        self.assertIn("must be from 0 to", self.refusal("squares.vk", "-D", "n=-1"))

    def test_imports(self):
        self.write(
            "lib/a.vk", 'import twice from "b.vk"; word four(word x) { return twice(twice(x)); }'
        )
        self.write("lib/b.vk", "input word own[4]; word twice(word x) { return 2 * x; }")
        self.write(
            "k.vk",
            "word twice(word x) { return x; }\n"
            'import four from "lib/a.vk"; output word y; void main() { y = four(twice(3)); }',
        )
        self.assertEqual(self.vliw_json("run", "k.vk")["memory"], [12])

    def test_bad_imports(self):
        self.write("lib.vk", "param n = 2; const m = n + 1; word f() { return m; }")
        self.write("leaky.vk", "word f() { return secret; }")
        for text, message in [
            ('import f from "lib.vk";', "uses 'n' of its own file"),
            ('import g from "lib.vk";', "no function 'g'"),
            ('const secret = 1; import f from "leaky.vk";', "leaky.vk:1:19: unknown name"),
            ('import f from "k.vk";', "circle"),
        ]:
            self.assertIn(message, self.refusal(self.write("k.vk", text)))

    def test_a_failing_setup_is_reported(self):
        self.write("k.vk", "output word y[2]; void setup() { y[2 + y[0]] = 1; } void main() {}")
        for command in ("score", "run", "analyze"):
            self.assertIn("past the end", self.vliw(command, "k.vk", status=2).stderr)


if __name__ == "__main__":
    unittest.main()
