"""The manual's cycle figures are those of programs/cycles.yaml. docs/install.md gives the rules."""

import json
import re
import shlex
import unittest

from cli import ROOT, CliTest
from pages import PAGES, prose

LIST = ROOT / "programs/cycles.yaml"
TAKE_HOME = {147734, 18532, 2164, 1790, 1579, 1548, 1487, 1363}  # its starter and its marks
NUMBER = r"(?<![\w.,])[1-9](?:\d{0,2}(?:,\d{3})+|\d{2,})(?![\w%]|\.\d)"
EXEMPT = "<!-- unguarded"


def claims(text):
    """Each cycle figure of a page, with the row or paragraph that it stands in."""
    is_exempt = False
    for paragraph in re.split(r"\n\s*\n", text.strip()):
        rows = [line for line in paragraph.splitlines() if line.startswith("|")]
        if rows and not is_exempt and EXEMPT not in paragraph.split("|")[0]:
            heads = rows[0].lower().split("|")
            for row in (row for row in rows[2:] if EXEMPT not in row):
                for head, cell in zip(heads, row.split("|")):
                    first = "cycles" in head and re.match(rf"[\s*\[]*({NUMBER})", cell)
                    figures = [first[1]] if first else re.findall(rf"({NUMBER})\** cycles", cell)
                    yield from ((figure, row) for figure in figures)
        elif not rows and EXEMPT not in paragraph:
            for figure in re.findall(rf"({NUMBER})\**[\s-]cycle", paragraph):
                yield figure, paragraph
        is_exempt = paragraph.startswith(EXEMPT) and paragraph.endswith("-->")


def disagreements(text, figures):
    for figure, context in claims(text):
        named = {figures[name] for name in re.findall(r"`([^`]+)`", context) if name in figures}
        if int(figure.replace(",", "")) not in (named or set(figures.values())) | TAKE_HOME:
            yield f"{figure} in: {context}"


class FigureTest(CliTest):
    def test_the_list_is_exact_and_the_manual_agrees(self):
        result = self.run_shell(shlex.join(["vliw", "check", "--json", str(LIST)]))
        self.assertTrue(result.stdout, result.stderr)
        entries = json.loads(result.stdout)["entries"]
        figures = {entry["name"]: entry.get("listed") for entry in entries}
        stale = [f"{LIST.name}: {entry}" for entry in entries if entry["result"] != "ok"]
        stale += [f"{p.name}: {d}" for p in PAGES for d in disagreements(prose(p), figures)]
        self.assertEqual(len(stale), 0, "\n" + "\n".join(stale))

    def test_a_stale_figure_is_noticed(self):
        table = "| Entry | Cycles | Bound |\n|---|---|---|\n"
        for text, count in [
            ("It takes 1,000 cycles, not 147,734 cycles.", 0),
            ("It takes **1,001**\ncycles.", 1),
            ("A 901-cycle kernel.", 1),
            ("`a` takes 900 cycles.", 1),
            ("It takes 1,001 cycles. <!-- unguarded: theirs -->", 0),
            (table + "| `a` | 1,000 | 999 |\n| `b` | 1,000 | 1 |\n| c | **901** | 1 |", 2),
            ("<!-- unguarded: theirs -->\n\n" + table + "| c | 901 | 1 |", 0),
        ]:
            self.assertEqual(len(list(disagreements(text, {"a": 1000, "b": 900}))), count, text)


if __name__ == "__main__":
    unittest.main()
