"""The server of `vliw view`: what it serves, to whom, and which files it follows."""

import http.client
import json
import socket
import subprocess
import time
import unittest
from urllib.parse import urlsplit

from cli import VLIW, CliTest

BUILDER = """
from parts.part import BUNDLES

class KernelBuilder:
    def build_kernel(self, *shape):
        self.instrs = BUNDLES
"""
FAR_PART = """
import sys
sys.path.append("far")
from far import MORE, SLOT
BUNDLES = [SLOT] * (int(open("count.txt").read()) + MORE)
"""
WRITING_PART = """
import time
with open("made.py", "w") as module:
    module.write("COUNT = 3")
time.sleep(0.2)
from made import COUNT
BUNDLES = [{"flow": [("pause",)]}] * COUNT
"""
IMPORTER = """
import twice from "../lib/twice.vk";
input word number[1];
output word result[1];
void main() { result[0] = twice(number[0]); }
"""
PATIENCE_SECONDS = 100


class View(CliTest):
    def serve(self, *arguments):
        self.server = subprocess.Popen(
            [VLIW, "view", "--no-open", *arguments],
            cwd=self.folder,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            encoding="utf-8",
        )
        self.addCleanup(self.server.communicate)
        self.addCleanup(self.server.terminate)
        self.address = urlsplit(self.server.stdout.readline().strip())

    def get(self, path, **headers):
        connection = http.client.HTTPConnection(self.address.netloc, timeout=PATIENCE_SECONDS)
        connection.request("GET", path, headers=headers)
        return connection.getresponse()

    def wait_for(self, is_awaited):
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not is_awaited(status := json.load(self.get("/status"))):
            self.assertLess(time.monotonic(), deadline, status)
            time.sleep(0.02)
        return status

    def wait_for_cycles(self, cycles):
        wanted = b'"cycles":%d,"firstCycle"' % cycles
        self.wait_for(lambda status: status["seconds"] is None and wanted in self.get("/").read())

    def test_it_serves_the_page_on_loopback_and_nothing_else(self):
        self.write("json.py", "raise SystemExit('a module in this folder was imported')")
        self.serve("--rounds", "0", "--", self.write("-k e.vasm", "flow halt\n"))
        self.assertEqual(self.address.hostname, "127.0.0.1")
        self.assertIn(b'"name":"-k e.vasm","workload":"height 10, 0 rounds', self.get("/").read())
        for path in ("/json.py", "/../json.py", "/page.html", "/status/"):
            self.assertEqual(self.get(path).status, 404, path)
        self.assertEqual(self.get("/", Host="elsewhere.example").status, 403)
        self.assertEqual(self.get("/status", Host="localhost.example:80").status, 403)
        self.server.terminate()
        self.assertEqual(self.server.wait(), 0)

    def test_it_starts_on_a_broken_program(self):
        self.serve(self.write("<k>.vasm", "alu frobnicate\n"))
        self.assertIn("k>.vasm:1", self.wait_for(lambda status: status["error"])["error"])
        self.assertIn(b"<h1>&lt;k&gt;.vasm</h1>", self.get("/").read())

    def test_it_follows_a_module_that_fails_or_is_missing(self):
        self.serve(self.write("kernel.py", BUILDER), "--rounds", "0")
        self.wait_for(lambda status: "No module named" in status["error"])
        self.write("parts/part.py", "raise ValueError('not written yet')")
        self.wait_for(lambda status: "not written yet" in status["error"])
        self.write("parts/part.py", "BUNDLES = [{'flow': [('pause',)]}] * 3")
        self.wait_for_cycles(3)

    def test_it_follows_a_module_that_never_finishes_its_first_build(self):
        self.write("parts/part.py", "open('started', 'w').close()\nwhile True: pass")
        self.serve(self.write("kernel.py", BUILDER), "--rounds", "0")
        self.wait_for(lambda status: (self.folder / "started").exists())
        self.write("parts/part.py", "BUNDLES = [{'flow': [('pause',)]}] * 3")
        self.wait_for_cycles(3)

    def test_it_follows_data_and_modules_from_anywhere(self):
        self.write("count.txt", "3")
        self.write("far/far.py", "SLOT = {'flow': [('pause',)]}\nMORE = 0")
        self.write("near/parts/part.py", FAR_PART)
        self.serve(self.write("near/kernel.py", BUILDER), "--rounds", "0")
        self.wait_for_cycles(3)
        self.write("count.txt", "4")
        self.wait_for_cycles(4)
        self.write("far/far.py", "SLOT = {'flow': [('pause',)]}\nMORE = 1")
        self.wait_for_cycles(5)

    def test_a_builder_may_write_a_module_on_every_run(self):
        self.write("parts/part.py", WRITING_PART)
        self.serve(self.write("kernel.py", BUILDER), "--rounds", "0")
        self.wait_for_cycles(3)

    def test_it_follows_an_import_of_a_source(self):
        self.write("lib/twice.vk", "word twice(word x) { return x + x; }")
        self.serve(self.write("src/k.vk", IMPORTER))
        first = self.wait_for(lambda status: status["seconds"] is None)
        self.assertEqual(first["error"], "")
        self.write("lib/twice.vk", "word twice(word x) { return x + ; }")
        self.wait_for(lambda status: "twice.vk:1" in status["error"])
        self.write("lib/twice.vk", "word twice(word x) { return x * x + x; }")
        self.wait_for(lambda status: status["version"] != first["version"])

    def test_a_missing_program_is_refused(self):
        self.assertIn("missing.py", self.vliw("view", "missing.py", status=2).stderr)

    def test_a_port_in_use_is_refused(self):
        with socket.create_server(("127.0.0.1", 0)) as taken:
            port = taken.getsockname()[1]
            result = self.vliw("view", self.write("k.json", []), "--port", port, status=2)
        self.assertIn(f"port {port}", result.stderr)


if __name__ == "__main__":
    unittest.main()
