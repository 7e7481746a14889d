"""Serves one of the built sites that need JavaScript, on a free port of loopback.

Their folder holds sites/NAME, and expected.json, which gives each page's path and a marker that
its text must hold. As a program, with the arguments FOLDER NAME, this prints the site's URL.
"""

import json
import mimetypes
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any, Self

LATENCY = 0.02
LONG_POLL_SECONDS = 20
_SINGLE_PAGE_APPS = ("react", "lit", "scroll", "poll")
_CACHED = (".js", ".css", ".woff", ".woff2", ".png", ".svg")


class ScriptSite:
    """It is served within a `with` block."""

    def __init__(self, folder: Path, name: str) -> None:
        expected = json.loads((folder / "expected.json").read_text())[name]
        self.markers: dict[str, str] = expected["pages"]
        self._root = folder / "sites" / name
        self._is_single_page = name in _SINGLE_PAGE_APPS

    def __enter__(self) -> Self:
        self._server = _Server(self)
        self.origin = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.05,), daemon=True).start()
        return self

    def __exit__(self, *exception: object) -> None:
        self._server.shutdown()
        self._server.server_close()

    def file_for(self, path: str) -> Path | None:
        if path == "/hold":
            time.sleep(LONG_POLL_SECONDS)
            path = "/api/status.json"
        file = self._root / ("photo.png" if path.startswith("/img/") else path.lstrip("/"))
        if file.is_dir():
            file /= "index.html"
        elif self._is_single_page and not file.suffix:
            file = self._root / "index.html"
        return file if ".." not in path and file.is_file() else None


class _Server(ThreadingHTTPServer):
    request_queue_size = 256

    def __init__(self, site: ScriptSite) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.site = site

    def handle_error(self, *details: Any) -> None:
        """Crawlers hang up on long polls."""


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: _Server

    def do_GET(self) -> None:
        time.sleep(LATENCY)
        file = self.server.site.file_for(self.path.partition("?")[0])
        body = file.read_bytes() if file else b"not found"
        self.send_response(200 if file else 404)
        self.send_header("Content-Type", (file and mimetypes.guess_type(file)[0]) or "text/plain")
        self.send_header("Content-Length", str(len(body)))
        is_cached = file and file.suffix in _CACHED
        self.send_header("Cache-Control", "max-age=86400" if is_cached else "no-cache")
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *details: Any) -> None:
        pass


if __name__ == "__main__":
    with ScriptSite(Path(sys.argv[1]), sys.argv[2]) as served:
        print(served.origin + "/", flush=True)
        threading.Event().wait()
