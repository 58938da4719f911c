"""Runs the commands that the manual shows. docs/architecture.md gives the rules."""

import functools
import re
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

from cli import ROOT, VLIW, CliTest, view_page
from pages import PAGES, blocks, prose

FAILURE = re.compile(r"^vliw: |\.vk:\d+:\d|wrong|refuted|[Ff]ault")
FILE_HEADING = re.compile(r"(?://|#|;) ([\w-]+\.\w+)\n")


@functools.cache
def generated_kernel():
    with tempfile.NamedTemporaryFile(suffix=".json") as file:
        subprocess.run([VLIW, "gen", "--effort=0", "-o", file.name], check=True)
        return Path(file.name).read_bytes()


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
        shutil.copytree(ROOT / "tests/builders", self.folder, dirs_exist_ok=True)
        (self.folder / "vector.py").rename(self.folder / "perf_takehome.py")
        for name in ("examples", "programs", "tests/builders"):
            shutil.copytree(ROOT / name, self.folder / name)
        for name in ("kernel.json", "best.json"):
            self.write(name, generated_kernel())
        for _, text in (block for page in PAGES for block in blocks(page)):
            self.save(text)

    def save(self, text):
        heading = FILE_HEADING.match(text)
        return heading and self.write(heading[1], text)

    def follow(self, command, shown):
        if command.startswith("vliw view"):
            self.assertIn("<canvas", view_page(command, self.folder))
            return
        result = self.run_shell(command, stderr=subprocess.STDOUT)
        is_to_fail = any(map(FAILURE.search, shown))
        self.assertIn(result.returncode, (1, 2) if is_to_fail else (0,), result.stdout)
        for line in filter(None, shown):
            pattern = ".*".join(map(re.escape, line.split("...")))
            is_printed = re.search(f"(?m)^{pattern}$", result.stdout)
            self.assertTrue(is_printed, f"the page shows\n{line}\nbut it prints\n{result.stdout}")

    def check_names(self, text):
        """A command that is not run must at least exist, and so must its flags."""
        for command, rest in re.findall(r"(?:^|[`/ ])vliw ([a-z]+)\b([^`#&|\n]*)", text, re.M):
            self.assertIn(command, [*self.commands(), "help"])
            for flag in re.findall(r" (--[\w-]+)", rest):
                self.assertIn(flag, self.flags(command))

    def check_page(self, page):
        self.furnish()
        self.check_names("\n".join(re.findall(r"`[^`\n]*`", prose(page))))
        for (language, *options), text in (block for block in blocks(page) if block[0]):
            if self.save(text):
                continue
            if "skip" in options:
                self.check_names(text)
            elif language in ("sh", "console"):
                for command, shown in steps(language, text):
                    with self.subTest(command):
                        self.follow(command, shown)

    def test_every_command_is_listed(self):
        listed = re.findall(r"(?m)^\| `vliw (\w+)", (ROOT / "docs/install.md").read_text())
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
