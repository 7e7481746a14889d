"""Chromium as a reader has it: with its own network, which here ends at loopback."""

import os
import signal
import subprocess
import threading
from base64 import b64decode
from contextlib import suppress
from typing import NamedTuple

from pagecrawl.fetch.browser.devtools import DevTools
from tests.optional import chromium

OPTIONS = (
    *("--headless", "--remote-debugging-pipe", "--no-sandbox", "--disable-gpu", "--no-first-run"),
    *("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--no-proxy-server"),
    *("--disable-background-networking", "--disable-dev-shm-usage", "--window-size=1280,900"),
)
AT_REST = """(async () => {
  await document.fonts.ready;
  document.getAnimations().forEach(animation => animation.finish());
  return document.body.innerText;
})()"""


class View(NamedTuple):
    text: str
    screenshot: bytes
    served: set[str]  # the URLs that were answered with a success
    failed: set[str]


class Viewer:
    def __init__(self, profile):
        launch = ["/bin/sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1', "sh"]
        self._process = subprocess.Popen(
            [*launch, chromium(), *OPTIONS, f"--user-data-dir={profile}"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            start_new_session=True,
        )
        self._events, self._news = [], threading.Condition()
        self._tools = DevTools(self._process.stdin, self._process.stdout, self._hear)

    def close(self):
        with suppress(ProcessLookupError):
            os.killpg(self._process.pid, signal.SIGKILL)
        self._process.wait()

    def view(self, url, ends_at=""):
        """Once the network is idle on a page whose URL ends so."""
        tab = self._tools.call("Target.createTarget", None, 60, url="about:blank")
        session = self._tools.call("Target.attachToTarget", None, 60, flatten=True, **tab)[
            "sessionId"
        ]

        def call(method, **params):
            return self._tools.call(method, session, 60, **params)

        def heard(method):
            mine = (event for event in self._events if event.get("sessionId") == session)
            return [event["params"] for event in mine if event["method"] == method]

        def is_idle():
            frames = [each["frame"] for each in heard("Page.frameNavigated")]
            loads = {each["loaderId"] for each in frames if each["url"].endswith(ends_at)}
            stages = heard("Page.lifecycleEvent")
            return any(
                each["name"] == "networkIdle" and each["loaderId"] in loads for each in stages
            )

        call("Network.enable"), call("Page.enable")
        call("Network.setCacheDisabled", cacheDisabled=True)
        call("Page.setLifecycleEventsEnabled", enabled=True)
        call("Page.navigate", url=url)
        with self._news:
            assert self._news.wait_for(is_idle, 60), f"{url} never came to rest at {ends_at}"
        text = call("Runtime.evaluate", expression=AT_REST, awaitPromise=True)["result"]["value"]
        screenshot = b64decode(call("Page.captureScreenshot")["data"])
        urls = {
            each["requestId"]: each["request"]["url"] for each in heard("Network.requestWillBeSent")
        }
        answers = heard("Network.responseReceived")
        failed = {each["requestId"] for each in answers if each["response"]["status"] >= 400}
        failed |= {each["requestId"] for each in heard("Network.loadingFailed")}
        served = {each["response"]["url"] for each in answers if each["requestId"] not in failed}
        self._tools.call("Target.closeTarget", None, 60, **tab)
        return View(text, screenshot, served, {urls[each] for each in failed if each in urls})

    def _hear(self, event):
        with self._news:
            self._events.append(event)
            self._news.notify_all()
