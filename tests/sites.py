"""A small real site on loopback, which keeps its own log."""

import logging
import re
import threading
import time
from typing import NamedTuple

from pytest_httpserver import HTTPServer
from werkzeug import Response

logging.getLogger("werkzeug").setLevel(logging.ERROR)


class Hit(NamedTuple):
    path: str  # with the query, as requested
    method: str
    headers: dict
    time: float
    at_once: int  # requests being answered, this one included


class QuickServer(HTTPServer):
    def thread_target(self):
        self.server.serve_forever(poll_interval=0.01)


def html(*links, title="", body=""):
    anchors = "".join(f'<a href="{link}">{link}</a> ' for link in links)
    return f"<!doctype html><html><head><title>{title}</title></head><body>{body}{anchors}"


class Site:
    def __init__(self, host="127.0.0.1", ssl_context=None, latency=0.0):
        self.log = []
        self.latency = latency
        self.fallback = lambda request: Response("not found", 404)
        self._handlers = {}
        self._at_once = 0
        self._lock = threading.Lock()
        self._server = QuickServer(host=host, ssl_context=ssl_context, threaded=True)
        self._server.expect_request(re.compile(".*")).respond_with_handler(self._answer)
        self._server.start()
        self.origin = f"{'https' if ssl_context else 'http'}://{host}:{self._server.port}"

    def url(self, path="/"):
        return self.origin + path

    def handle(self, path, handler):
        """Answer `path` with `handler(request)`, which returns a werkzeug Response."""
        self._handlers[path] = handler
        return self.url(path)

    def serve(self, path, body="", status=200, headers=None, content_type="text/html"):
        return self.handle(
            path, lambda request: Response(body, status, headers, content_type=content_type)
        )

    def page(self, path, *links, title="", body=""):
        return self.serve(path, html(*links, title=title, body=body))

    def redirect(self, path, target, status=302):
        return self.serve(path, status=status, headers={"Location": target})

    def robots(self, text):
        return self.serve("/robots.txt", text, content_type="text/plain")

    def remove(self, path):
        del self._handlers[path]

    def requested(self):
        """The paths asked for, in order, without robots.txt."""
        return [hit.path for hit in self.log if hit.path != "/robots.txt"]

    def stop(self):
        if self._server.is_running():
            self._server.stop()

    def _answer(self, request):
        path = request.environ["RAW_URI"]
        with self._lock:
            self._at_once += 1
            headers = dict(request.headers)
            self.log.append(Hit(path, request.method, headers, time.monotonic(), self._at_once))
        try:
            time.sleep(self.latency)
            return self._handlers.get(path, self.fallback)(request)
        finally:
            with self._lock:
                self._at_once -= 1
