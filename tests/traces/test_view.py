"""The server of `vliw view`: what it serves, and to whom. test_page.js covers reloading."""

import http.client
import socket
import subprocess
import unittest
from urllib.parse import urlsplit

from cli import VLIW, CliTest

BUILDER = """
from part import BUNDLES

class KernelBuilder:
    def build_kernel(self, *shape):
        self.instrs = BUNDLES
"""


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
        connection = http.client.HTTPConnection(self.address.netloc, timeout=60)
        self.addCleanup(connection.close)
        connection.request("GET", path, headers=headers)
        return connection.getresponse()

    def test_it_serves_the_page_on_loopback_and_nothing_else(self):
        self.write("json.py", "raise SystemExit('a module in this folder was imported')")
        self.serve("--rounds", "0", "--", self.write("-k e.vasm", "flow halt\n"))
        self.assertEqual(self.address.hostname, "127.0.0.1")
        self.assertIn(b'"name":"-k e.vasm","workload":"height 10, 0 rounds', self.get("/").read())
        for path in ("/json.py", "/../json.py", "/page.html", "/events/"):
            self.assertEqual(self.get(path).status, 404, path)
        self.assertEqual(self.get("/", Host="elsewhere.example").status, 403)
        self.assertEqual(self.get("/events", Host="localhost.example:80").status, 403)
        self.server.terminate()
        self.assertEqual(self.server.wait(), 0)

    def test_it_starts_on_a_broken_program(self):
        self.serve(self.write("k.vasm", "alu frobnicate\n"))
        self.assertIn(b"k.vasm:1", self.get("/events").readline())

    def test_it_follows_a_module_that_the_builder_imports(self):
        self.write("part.py", "raise ValueError('not written yet')")
        self.serve(self.write("kernel.py", BUILDER), "--rounds", "0")
        events = self.get("/events")
        self.assertIn(b"not written yet", events.readline())
        self.write("part.py", "BUNDLES = [{'flow': [('pause',)]}] * 3")
        self.assertIn(b'"error": ""', events.readline() + events.readline())
        self.assertIn(b'"cycles":3,', self.get("/").read())

    def test_a_missing_program_is_refused(self):
        self.assertIn("missing.py", self.vliw("view", "missing.py", status=2).stderr)

    def test_a_port_in_use_is_refused(self):
        with socket.create_server(("127.0.0.1", 0)) as taken:
            port = taken.getsockname()[1]
            result = self.vliw("view", self.write("k.json", []), "--port", port, status=2)
        self.assertIn(f"port {port}", result.stderr)


if __name__ == "__main__":
    unittest.main()
