"""Makes the mistakes that builders/NAME.txt lists for builders/NAME.py, and judges each diagnosis.

    mistakes.py [-q] [-v] [--scored] [--seed N] [BUILDER[:MISTAKE]...]

A mistake is a paragraph: its name, and then lines that start with a word.

    - OLD       text of the builder, in which \\n is a line break
    + NEW       what takes its place. The lines that it is on are guilty
    at TEXT     so are the lines that hold this, since a changed line may make no slot itself
    order       the scheduler is guilty, and the finding must be a missed dependency
    says REGEX  the reason that must be given. test_mistakes.py tries the mistakes that have one
    scored      it does so at the scored shape, and not at a small one
"""

import argparse
import json
import re
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[2]))
from cli import VLIW  # noqa: E402

BUILDERS = Path(__file__).with_name("builders")
SMALL = ["--height", "5", "--rounds", "9", "--batch", "64"]
ORDER = "too early|too late|in the same cycle"


@dataclass
class Mistake:
    name: str
    source: str
    guilty: set
    words: dict

    def diagnose(self, flags):
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "kernel.py")
            path.write_text(self.source)
            command = [VLIW, "score", path, "--json", "--max-cycles", "2000000", *flags]
            result = subprocess.run(command, capture_output=True, text=True)
        assert result.stdout, f"{self.name}: {result.stderr}"
        return json.loads(result.stdout)

    def is_found(self, result):
        first = (result.get("suspects") or [{}])[0]
        clue = first.get("clue") or ""
        lines = {first.get("line"), first.get("caller", {}).get("line")}
        is_placed = re.search(ORDER, clue) if "order" in self.words else lines & self.guilty
        return bool(is_placed and clue and re.search(self.words.get("says", [""])[0], clue))


def make(builder, paragraph):
    name, *lines = paragraph.splitlines()
    words, source = {}, builder.read_text()
    for line in lines:
        word, _, text = line.partition(" ")
        words.setdefault(word, []).append(text if word == "says" else text.replace("\\n", "\n"))
    for old, new in zip(words["-"], words["+"]):
        assert source.count(old) == 1, f"{builder.name}, {name}: {old!r} must be there once"
        source = source.replace(old, "\n".join(part and part + "\0" for part in new.split("\n")))
    marks = ["\0", *words.get("at", [])]
    numbered = enumerate(source.splitlines(), 1)
    guilty = {number for number, line in numbered if any(mark in line for mark in marks)}
    return Mistake(f"{builder.stem}:{name}", source.replace("\0", ""), guilty, words)


def all_mistakes():
    for table in sorted(BUILDERS.glob("*.txt")):
        for paragraph in table.read_text().split("\n\n"):
            yield make(table.with_suffix(".py"), paragraph)


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("names", nargs="*")
    parser.add_argument("-v", action="store_true", help="print the report of each miss")
    parser.add_argument("-q", action="store_true", help="list only the misses")
    parser.add_argument("--scored", action="store_true", help="at the scored shape")
    parser.add_argument("--seed", default="1")
    options = parser.parse_args()
    found = tried = 0
    for mistake in all_mistakes():
        if options.names and not {mistake.name, mistake.name.split(":")[0]} & {*options.names}:
            continue
        result = mistake.diagnose(["--seed", options.seed, *([] if options.scored else SMALL)])
        if "suspects" not in result:
            print(f"{mistake.name} is harmless here")
            continue
        is_found, first = mistake.is_found(result), (result["suspects"] or [{}])[0]
        found, tried = found + is_found, tried + 1
        if not is_found or not options.q:
            print("found" if is_found else "MISSED", mistake.name, f"at line {first.get('line')}:",
                  first.get("clue"))
        if options.v and (not is_found or mistake.name in options.names):
            print(result["report"])
    print(f"{found} of {tried}")


if __name__ == "__main__":
    main()
