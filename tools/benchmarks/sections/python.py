"""The Python package against the take-home's harness, in one process."""

import json
import sys
from pathlib import Path

from benchmarks.harness import Bench, Skip, against, table

TIME_PACKAGE = Path(__file__).parents[1] / "time_package.py"


def measure(bench: Bench) -> None:
    package = bench.build / "api/python"
    if not (package / "vliw/_core.abi3.so").exists():
        raise Skip("the build has no Python package")
    timing = bench.run(sys.executable, TIME_PACKAGE, bench.checkout(), package, bench.dense(),
                       bench.repeats)
    rows = (against(job, *seconds) for job, seconds in json.loads(timing.output).items())
    table("From Python, on a dense kernel that the process has not seen",
          ["Job", "Upstream", "vliw", "Ratio"], rows)
