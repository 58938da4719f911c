"""Runs the commands that the manual shows. docs/install.md gives the rules."""

import re
import shutil
import subprocess
import unittest

from cli import ROOT, CliTest, view_page
from pages import PAGES, blocks, prose

FILE_HEADING = re.compile(r"(?://|#|;) ([\w-]+\.\w+)\n")


def steps(language, text):
    """Each command of a block, with the lines that it is shown to print."""
    text = text.replace("\\\n", "")
    if language == "sh":
        return [(line, []) for line in text.splitlines() if line and line[0] != "#"]
    shown = [step.splitlines() for step in re.split(r"(?m)^\$ ", text)[1:]]
    return [(command, output) for command, *output in shown]


class PageTest(CliTest):
    def furnish(self):
        """Give the folder what a reader has: a take-home, kernels, and the project's own files."""
        shutil.copytree(ROOT / "tests/explain/kernels", self.folder, dirs_exist_ok=True)
        (self.folder / "vector.py").rename(self.folder / "perf_takehome.py")
        for name in ("examples", "programs", "tests/explain/kernels"):
            shutil.copytree(ROOT / name, self.folder / name)
        self.vliw("convert", "perf_takehome.py", "-o", "kernel.json")
        shutil.copy(self.folder / "kernel.json", self.folder / "best.json")

    def follow(self, command, shown):
        if command.startswith("vliw view"):
            self.assertIn("<canvas", view_page(command, self.folder))
            return
        result = self.run_shell(command, stderr=subprocess.STDOUT)
        is_to_fail = any(re.search(r"^vliw: |\.vk:\d|wrong|[Ff]ault", line) for line in shown)
        self.assertIn(result.returncode, (1, 2) if is_to_fail else (0,), result.stdout)
        for line in filter(None, shown):
            pattern = ".*".join(map(re.escape, line.split("...")))
            self.assertRegex(result.stdout, f"(?m)^{pattern}$")

    def check_names(self, text):
        """A command that is not run must at least exist, and so must its flags."""
        for command, rest in re.findall(r"(?:^|[`/ ])vliw ([a-z]+)\b([^`#&|\n]*)", text, re.M):
            self.assertIn(command, [*self.commands(), "help"])
            for flag in re.findall(r" (--[\w-]+)", rest):
                self.assertIn(flag, self.flags(command))

    def check_page(self, page):
        self.check_names("\n".join(re.findall(r"`[^`\n]*`", prose(page))))
        for (language, *options), text in (block for block in blocks(page) if block[0]):
            if heading := FILE_HEADING.match(text):
                self.write(heading[1], text)
            elif "skip" in options:
                self.check_names(text)
            elif language in ("sh", "console"):
                if not (self.folder / "programs").exists():
                    self.furnish()
                for command, shown in steps(language, text):
                    with self.subTest(command):
                        self.follow(command, shown)

    def test_every_command_is_listed(self):
        listed = re.findall(r"(?m)^\| `vliw (\w+)", (ROOT / "docs/commands.md").read_text())
        self.assertEqual(listed, self.commands())

    def test_links_lead_somewhere(self):
        for page in PAGES:
            for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose(page)):
                target = page.parent / name if name else page
                with self.subTest(f"{page.name}: {name}#{anchor}"):
                    self.assertTrue(target.exists())
                    headings = re.findall(r"(?m)^#+ (.*)", prose(target)) if anchor else [""]
                    anchors = [re.sub(r"[^\w -]", "", h).lower() for h in headings]
                    self.assertIn(anchor, [text.replace(" ", "-") for text in anchors])


for each in PAGES:
    setattr(PageTest, f"test_{each.stem}", lambda self, page=each: self.check_page(page))

if __name__ == "__main__":
    unittest.main()
