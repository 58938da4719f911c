"""The server behind `vliw view`.

It runs `vliw trace` whenever a file that the last build read changes, and serves the page on
loopback. The only other thing it serves is the build's status, through which the page learns of a
new version or of a failure. No request ever names a file.
"""

import argparse
import html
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
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import Any, Iterator, NamedTuple, Optional

LOOPBACK = "127.0.0.1"
POLL_SECONDS = 0.05
# A browser that comes sooner than this after the start gets the first page, with no notice before.
FIRST_BUILD_SECONDS = 0.5
# The end of what a build prints holds its traceback.
KEPT_OUTPUT_BYTES = 1 << 16
# Files are stamped from a coarser clock than the one that we read.
CLOCK_SLACK_NS = 20_000_000
# Of a builder's folder, which may be a whole home; more would make every poll slow.
MOST_FOLDERS, MOST_NEIGHBOURS = 100, 500


@dataclass(frozen=True)
class Status:
    """The last page that was written, and what has become of the builds since."""

    page: bytes
    version: int = 0
    building_since: Optional[float] = None
    error: str = ""
    output: str = ""

    def as_json(self) -> str:
        since = self.building_since
        seconds = None if since is None else int(time.monotonic() - since)
        members = {"seconds": seconds, "error": self.error, "output": self.output}
        return json.dumps({"version": str(self.version), **members})


class Server(ThreadingHTTPServer):
    request_queue_size = 64  # Every open tab asks at the same moment.

    def __init__(self, port: int, client: str, first_page: str) -> None:
        super().__init__((LOOPBACK, port), Handler)
        self.client = client
        self.status = Status(first_page.encode(errors="replace"), building_since=time.monotonic())
        self.has_built = threading.Event()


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
            elif self.path == "/status":
                self.send("application/json", self.server.status.as_json().encode())
            else:
                self.send_error(HTTPStatus.NOT_FOUND)
        except ConnectionError:
            pass  # The page was closed or reloaded.

    def send(self, content_type: str, body: bytes) -> None:
        self.send_response(HTTPStatus.OK)
        self.send_header("Content-Type", f"{content_type}; charset=utf-8")
        self.send_header("Content-Length", str(len(body)))
        self.send_header("Cache-Control", "no-store")
        self.send_header("X-Content-Type-Options", "nosniff")
        self.end_headers()
        self.wfile.write(body)

    def send_page(self) -> None:
        # Only a browser will come back for the real page.
        is_browser = "text/html" in self.headers.get("Accept", "")
        self.server.has_built.wait(FIRST_BUILD_SECONDS if is_browser else None)
        status = self.server.status
        script = f'<script type="module" data-status="{html.escape(status.as_json())}">'
        self.send("text/html", status.page + f"{script}{self.server.client}</script>".encode())

    def log_message(self, format: str, *args: Any) -> None:
        pass


class Build:
    """One run of `vliw trace`, which writes a page for a wrong kernel but not an unreadable one."""

    def __init__(self, command: list[str], folder: Path) -> None:
        self.page, self.listing = folder / "page.html", folder / "files.txt"
        for path in folder.iterdir():
            path.unlink()
        self.printed = b""
        self.process = subprocess.Popen(
            [*command[:2], "-o", str(self.page), "--list-files", str(self.listing), *command[2:]],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
        )
        self.reader = threading.Thread(target=self.pass_output_on, daemon=True)
        self.reader.start()

    def pass_output_on(self) -> None:
        assert self.process.stdout
        with self.process.stdout as pipe:
            while chunk := os.read(pipe.fileno(), KEPT_OUTPUT_BYTES):
                self.printed = (self.printed + chunk)[-KEPT_OUTPUT_BYTES:]
                os.write(sys.stderr.fileno(), chunk)

    def has_ended(self, seconds: float) -> bool:
        # The output ends with the process, unless the builder left a process of its own behind.
        self.reader.join(seconds)
        if not self.reader.is_alive():
            self.process.wait()
        return self.process.poll() is not None

    def stop(self) -> None:
        self.process.kill()  # A builder's process ends with its parent.
        self.process.wait()

    def files_read(self) -> list[Path]:
        listing = self.listing.read_bytes() if self.listing.exists() else b""
        return [Path(os.fsdecode(line)) for line in listing.splitlines()]

    def outcome(self, last: Status) -> Status:
        if self.page.exists():
            page = self.page.read_bytes()
            return Status(page, zlib.crc32(page))
        self.reader.join(POLL_SECONDS)
        printed = self.printed.decode(errors="replace")
        output, found, error = f"\n{printed}".rpartition("\nvliw: ")
        if not found:
            output, error = printed, f"vliw ended with status {self.process.returncode}"
        return replace(last, building_since=None, error=error.rstrip(), output=output.strip("\n"))


class Stamp(NamedTuple):
    changed_ns: int
    modified_ns: int
    size: int
    inode: int


def stamp(path: Path) -> Optional[Stamp]:
    try:
        status = path.stat()
    except OSError:
        return None  # Editors remove a file for a moment as they save it.
    return Stamp(status.st_ctime_ns, status.st_mtime_ns, status.st_size, status.st_ino)


def neighbours(program: Path) -> Iterator[Path]:
    """The files that a program might import: those of its kind, in its folder and below."""
    suffix = program.suffix.lower()
    walk = os.walk(program.parent) if suffix in (".py", ".vk") else iter(())
    for folder, subfolders, names in islice(walk, MOST_FOLDERS):
        subfolders[:] = [name for name in subfolders if not name.startswith((".", "__"))]
        yield from (Path(folder, name) for name in names if name.lower().endswith(suffix))


@lru_cache(maxsize=4 * MOST_NEIGHBOURS)
def checksum(path: Path, version: Optional[Stamp]) -> Optional[int]:
    try:
        return zlib.crc32(path.read_bytes()) if path.is_file() else None
    except OSError:
        return None


class Watcher:
    """Tells when a build is out of date."""

    def __init__(self, named: list[Path]) -> None:
        self.named = named
        self.read: list[Path] = []
        self.start_build()

    def stamps(self) -> dict[Path, Optional[Stamp]]:
        return {path: stamp(path) for path in self.named + self.read}

    def checksums(self) -> dict[Path, Optional[int]]:
        paths = [path for name in self.named for path in islice(neighbours(name), MOST_NEIGHBOURS)]
        return {path: checksum(path, stamp(path)) for path in paths}

    def start_build(self) -> None:
        self.started_ns = time.time_ns()
        self.built = self.stamps()
        self.seen = dict(self.built)
        self.neighbours = self.checksums()

    def note_files(self, read: list[Path], is_complete: bool) -> None:
        self.read = read if is_complete else [*{*read, *self.read}]
        during = range(self.started_ns - CLOCK_SLACK_NS, time.time_ns())
        self.built = {
            # A file that we only now hear of may have been saved after the build had read it.
            path: self.built.get(path, None if now and now.changed_ns in during else now)
            for path, now in self.stamps().items()
        }

    def has_changed(self) -> bool:
        """Whether a file differs from what the build began with, and is no longer being written."""
        before, self.seen = self.seen, self.stamps()
        return self.seen == before and self.seen != self.built

    def has_neighbour_changed(self) -> bool:
        """A build that is stuck or has failed may have stopped short of naming all that it needs.

        These are told apart by their contents, because a builder may write one on every run.
        """
        return self.checksums() != self.neighbours


def follow(server: Server, command: list[str], watcher: Watcher, folder: Path) -> None:
    """Builds, until a save makes that pointless, and again."""
    while True:
        watcher.start_build()
        server.status = Status(server.status.page, server.status.version, time.monotonic())
        build = Build(command, folder)
        try:
            while not build.has_ended(POLL_SECONDS):
                if watcher.has_changed() or watcher.has_neighbour_changed():
                    break
            else:
                server.status = build.outcome(server.status)
                server.has_built.set()
                is_built = not server.status.error
                watcher.note_files(build.files_read(), is_complete=is_built)
                while not watcher.has_changed():
                    if not is_built and watcher.has_neighbour_changed():
                        break
                    time.sleep(POLL_SECONDS)
        finally:
            build.stop()


def open_browser(url: str) -> None:
    # With no desktop, webbrowser would start a text browser over this terminal.
    has_desktop = any(name in os.environ for name in ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER"))
    if has_desktop or sys.platform == "darwin":
        threading.Thread(target=webbrowser.open, args=[url], daemon=True).start()


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="vliw view")
    parser.add_argument("--port", type=int, default=0)
    parser.add_argument("--no-open", action="store_true")
    parser.add_argument("--client", required=True, help="the script to add to every page")
    parser.add_argument("--waiting", required=True, help="the page to show until there is one")
    parser.add_argument("--style", required=True, help="that page's style sheet")
    parser.add_argument("--watch", type=Path, action="append", required=True)
    parser.add_argument("command", nargs=argparse.REMAINDER, help="vliw trace, without -o")
    return parser.parse_args()


def main() -> int:
    options = parse_options()
    waiting = options.waiting.replace("@style@", options.style)
    waiting = waiting.replace("@name@", html.escape(options.watch[0].name))
    try:
        server = Server(options.port, options.client, waiting)
    except OSError as error:
        print(f"vliw: cannot listen on port {options.port}: {error.strerror}", file=sys.stderr)
        return 2
    for stop in signal.SIGTERM, signal.SIGHUP:
        signal.signal(stop, signal.default_int_handler)
    try:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://{LOOPBACK}:{server.server_port}/"
        print(url, flush=True)
        print("The page follows the file as you save it. Ctrl-C stops.", file=sys.stderr)
        if not options.no_open:
            open_browser(url)
        with tempfile.TemporaryDirectory(prefix="vliw-view-") as folder:
            follow(server, options.command, Watcher(options.watch), Path(folder))
    except KeyboardInterrupt:
        pass
    return 0


if __name__ == "__main__":
    sys.exit(main())
