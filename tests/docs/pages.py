"""The manual's pages, split into code blocks and the rest."""

import re

from cli import ROOT

PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])
FENCE = re.compile(r"^```(.*?)\n(.*?)^```$", re.M | re.S)


def blocks(page):
    """Each code block, as the words after its opening fence and its text."""
    return [(info.split(), text) for info, text in FENCE.findall(page.read_text())]


def prose(page):
    return FENCE.sub("", page.read_text())
