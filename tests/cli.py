"""What the command-line tests share. VLIW names the program under test."""

import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
VLIW = os.path.abspath(os.environ.get("VLIW", ROOT / "build" / "tools" / "vliw"))


class CliTest(unittest.TestCase):
    """Each test runs in an empty folder of its own, `self.folder`."""

    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def write(self, name, content):
        """Write bytes or text as they are, and anything else as JSON. Return the name."""
        if not isinstance(content, (str, bytes)):
            content = json.dumps(content)
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return name

    def read(self, name):
        return (self.folder / name).read_bytes().decode()

    def vliw(self, *arguments, status=0, **options):
        """Run vliw and check its exit status. Options go to subprocess.run."""
        result = subprocess.run(
            [VLIW, *map(str, arguments)],
            **{"cwd": self.folder, "capture_output": True, "encoding": "utf-8", **options},
        )
        self.assertEqual(result.returncode, status, f"{result.stdout}\n{result.stderr}")
        return result

    def vliw_json(self, *arguments, **options):
        return json.loads(self.vliw(*arguments, "--json", **options).stdout)
