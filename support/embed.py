#!/usr/bin/env python3
"""Build step: write a C file that holds text files, as declared in support/embed.h.

usage: embed.py SYMBOL OUTPUT.c FILE...
"""

import json
import sys
from pathlib import Path


def main(symbol: str, output: str, *files: str) -> None:
    paths = [Path(file) for file in files]
    lines = ['#include "support/embed.h"']
    for number, path in enumerate(paths):
        # Not a string literal: C11 promises only 4095 characters of one.
        data = ",".join(map(str, path.read_bytes() + b"\0"))
        lines.append(f"static const unsigned char text{number}[] = {{{data}}};")
    lines.append(f"const EmbeddedFile {symbol}[] = {{")
    for number, path in enumerate(paths):
        lines.append(f"    {{{json.dumps(path.name)}, (const char *)text{number}}},")
    lines.append("    {0, 0},\n};\n")
    Path(output).write_text("\n".join(lines), encoding="utf-8")


if __name__ == "__main__":
    main(*sys.argv[1:])
