"""What the command-line tests share. VLIW names the program under test."""

import json
import os
import re
import subprocess
import tempfile
import unittest
import urllib.request
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
VLIW = os.path.abspath(os.environ.get("VLIW", ROOT / "build" / "tools" / "vliw"))
os.environ["PATH"] = os.path.dirname(VLIW) + os.pathsep + os.environ["PATH"]


def view_page(command, folder):
    """Start a `vliw view` command line, fetch its page, and stop it."""
    shell = ["bash", "-c", "exec " + command.replace("vliw view", "vliw view --no-open")]
    with subprocess.Popen(shell, cwd=folder, stdout=subprocess.PIPE, text=True) as server:
        try:
            address = re.search(r"http://\S+", server.stdout.readline())[0]
            direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
            with direct.open(address, timeout=60) as page:
                return page.read().decode()
        finally:
            server.terminate()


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

    def run_shell(self, line, stderr=subprocess.PIPE):
        """Run a line of bash, in which `vliw` is the program under test."""
        return subprocess.run(
            ["bash", "-c", line],
            cwd=self.folder, stdout=subprocess.PIPE, stderr=stderr, encoding="utf-8",
        )

    def shell(self, line):
        """The output of a line that must succeed."""
        result = self.run_shell(line)
        self.assertEqual(result.returncode, 0, f"{line}\n{result.stdout}\n{result.stderr}")
        return result.stdout

    def commands(self):
        return re.findall(r"(?m)^  (\w+)  +[A-Z]", self.vliw("--help").stdout)

    def flags(self, command):
        return re.findall(r"(?m)^  (?:-\w,|   ) (--[\w-]+)", self.vliw(command, "--help").stdout)
