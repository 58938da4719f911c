"""The server behind `vliw view`.

It runs `vliw trace` whenever a watched file changes, and serves the page on loopback. The only
other thing it serves is a stream of events, through which the page learns of a new version or of a
failed build. No request ever names a file.
"""

import argparse
import json
import os
import signal
import subprocess
import sys
import tempfile
import threading
import time
import webbrowser
import zlib
from dataclasses import dataclass, replace
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any, Optional

LOOPBACK = "127.0.0.1"
POLL_SECONDS = 0.1
HEARTBEAT_SECONDS = 15
BLANK_PAGE = b'<!doctype html><meta charset="utf-8"><link rel="icon" href="data:,"><body>'


@dataclass(frozen=True)
class Build:
    """The last page that was written, and why a later attempt failed, if one did."""

    page: bytes = BLANK_PAGE
    error: str = ""

    @property
    def version(self) -> str:
        return str(zlib.crc32(self.page))


class Server(ThreadingHTTPServer):
    def __init__(self, port: int, client: str) -> None:
        super().__init__((LOOPBACK, port), Handler)
        self.client = client
        self.build = Build()
        self.changed = threading.Condition()

    def publish(self, build: Build) -> None:
        with self.changed:
            self.build = build
            self.changed.notify_all()

    def wait_for_build(self, known: Optional[Build]) -> Build:
        with self.changed:
            self.changed.wait_for(lambda: self.build is not known, HEARTBEAT_SECONDS)
            return self.build


class Handler(BaseHTTPRequestHandler):
    server: Server

    def do_GET(self) -> None:
        # A web site can point its own name at loopback, but cannot make the browser send ours.
        host = self.headers.get("Host", "").partition(":")[0].lower()
        try:
            if host not in (LOOPBACK, "localhost"):
                self.send_error(HTTPStatus.FORBIDDEN)
            elif self.path == "/":
                self.send_page()
            elif self.path == "/events":
                self.send_events()
            else:
                self.send_error(HTTPStatus.NOT_FOUND)
        except ConnectionError:
            pass  # The page was closed or reloaded.

    def send_head(self, content_type: str) -> None:
        self.send_response(HTTPStatus.OK)
        self.send_header("Content-Type", f"{content_type}; charset=utf-8")
        self.send_header("Cache-Control", "no-store")
        self.send_header("X-Content-Type-Options", "nosniff")
        self.end_headers()

    def send_page(self) -> None:
        build = self.server.build
        client = f'<script type="module" data-version="{build.version}">{self.server.client}'
        self.send_head("text/html")
        self.wfile.write(build.page + f"{client}</script>".encode())

    def send_events(self) -> None:
        self.send_head("text/event-stream")
        build = None
        while True:
            build = self.server.wait_for_build(build)
            status = json.dumps({"version": build.version, "error": build.error})
            self.wfile.write(f"data: {status}\n\n".encode())

    def log_message(self, format: str, *args: Any) -> None:
        pass


def rebuild(command: list[str], last: Build) -> Build:
    """Runs `vliw trace`, which writes a page for a wrong kernel too, but not an unreadable one."""
    with tempfile.TemporaryDirectory(prefix="vliw-view-") as folder:
        page = Path(folder, "page.html")
        result = subprocess.run(
            [*command[:2], "-o", str(page), *command[2:]],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
        )
        print(result.stdout + result.stderr, end="", file=sys.stderr)
        if page.exists():
            return Build(page.read_bytes())
        return replace(last, error=result.stderr or f"vliw ended with status {result.returncode}")


def fingerprint(watched: list[Path]) -> dict[Path, tuple[int, int, int]]:
    """Changes when a watched file does, or a file beside it that it may import."""
    importers = [path for path in watched if path.suffix.lower() in (".py", ".vk")]
    modules = [other for path in importers for other in path.parent.glob(f"*{path.suffix}")]
    stamps = {}
    for path in watched + modules:
        try:
            status = path.stat()
            stamps[path] = (status.st_mtime_ns, status.st_size, status.st_ino)
        except OSError:
            pass  # Editors remove a file for a moment as they save it.
    return stamps


def open_browser(url: str) -> None:
    # With no desktop, webbrowser would start a text browser over this terminal.
    if any(name in os.environ for name in ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER")):
        threading.Thread(target=webbrowser.open, args=[url], daemon=True).start()


def serve(server: Server, command: list[str], watched: list[Path], browse: bool) -> None:
    built = seen = fingerprint(watched)
    server.publish(rebuild(command, server.build))
    threading.Thread(target=server.serve_forever, daemon=True).start()
    url = f"http://{LOOPBACK}:{server.server_port}/"
    print(url, flush=True)
    print("The page follows the file as you save it. Ctrl-C stops.", file=sys.stderr)
    if browse:
        open_browser(url)
    while True:
        time.sleep(POLL_SECONDS)
        before, seen = seen, fingerprint(watched)
        if seen == before and seen != built:  # Changed, and no longer being written.
            built = seen
            server.publish(rebuild(command, server.build))


def main() -> int:
    parser = argparse.ArgumentParser(prog="vliw view")
    parser.add_argument("--port", type=int, default=0)
    parser.add_argument("--no-open", action="store_true")
    parser.add_argument("--client", required=True, help="the script to add to the page")
    parser.add_argument("--watch", type=Path, action="append", required=True)
    parser.add_argument("command", nargs=argparse.REMAINDER, help="vliw trace, without -o")
    options = parser.parse_args()
    try:
        server = Server(options.port, options.client)
    except OSError as error:
        print(f"vliw: cannot listen on port {options.port}: {error.strerror}", file=sys.stderr)
        return 2
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        serve(server, options.command, options.watch, not options.no_open)
    except KeyboardInterrupt:
        pass
    return 0


if __name__ == "__main__":
    sys.exit(main())
