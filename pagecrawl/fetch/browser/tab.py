"""One tab, which shows page after page. It shares neither cookies nor a process with another."""

import json
from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from typing import Any

from pagecrawl.fetch.browser.cookies import from_browser, to_browser
from pagecrawl.fetch.browser.devtools import CommandFailed, DevTools, Message
from pagecrawl.fetch.browser.interceptor import Interceptor
from pagecrawl.model.records import Cookie

COMMAND_SECONDS = 10.0  # for what the browser does by itself, and no page can hold up
MAX_DIALOGS = 20  # of a page; then each further one ends the script that opened it
WIDTH, HEIGHT = 1280, 1024  # as pages see it
PAINTED = 64  # pixels a side; painting them all would be a quarter of the work
_SCRIPTS = ("activity", "leads", "rows", "exploring", "controls", "snapshot", "interface")


class Tab:
    def __init__(self, devtools: DevTools) -> None:
        self.devtools = devtools
        self.interceptor: Interceptor | None = None  # of the page that it shows
        self.pages = 0
        self.dialogs = 0  # of the page that it shows
        self.is_sound = True  # ready for another page
        self._cookies: frozenset[Cookie] = frozenset()  # as last read
        self._context = self._of_browser("Target.createBrowserContext")
        self._of_browser("Browser.setDownloadBehavior", behavior="deny", **self._context)
        target = self._of_browser(
            "Target.createTarget", url="about:blank", width=PAINTED, height=PAINTED, **self._context
        )
        self.frame: str = target["targetId"]
        attached = self._of_browser("Target.attachToTarget", flatten=True, **target)
        self.session: str = attached["sessionId"]
        self._call(
            "Emulation.setDeviceMetricsOverride",
            width=WIDTH,
            height=HEIGHT,
            deviceScaleFactor=1,
            mobile=False,
            dontSetVisibleSize=True,
        )
        self._call("Page.enable")
        self._call("Page.addScriptToEvaluateOnNewDocument", source=_page_script())

    def open(self, url: str, interceptor: Interceptor) -> None:
        """Returns once the page has begun to load. The tab is not sound again until `leave`."""
        self.is_sound = False
        if self.pages and "#" in url:  # a change of the fragment alone would load nothing
            self._call("Page.navigate", url="about:blank")
        self.pages += 1
        self.dialogs = 0
        self.interceptor = interceptor
        if error := self._call("Page.navigate", url=url).get("errorText"):
            raise CommandFailed(f"the browser would not show it ({error})")

    def ask(self, function: str, seconds: float, *arguments: object) -> Any:
        """Call a function of scripts/interface.js."""
        answer = self.devtools.call(
            "Runtime.evaluate",
            self.session,
            seconds,
            expression=f"__pagecrawl.{function}(...{json.dumps(arguments)})",
            awaitPromise=True,
            returnByValue=True,
        )
        if details := answer.get("exceptionDetails"):
            thrown = details.get("exception", {})
            said = str(thrown.get("description") or thrown.get("value") or details["text"])
            raise CommandFailed(said.partition("\n")[0][:200])
        return answer["result"].get("value")

    def count_dialog(self) -> None:
        """A script may ask until it gets an answer that it never will."""
        self.dialogs += 1
        if self.dialogs > MAX_DIALOGS:
            self.devtools.send("Runtime.terminateExecution", self.session)

    def stop_scripts(self) -> None:
        """Break into whatever is running, and let nothing more of the page's own start."""
        self.devtools.send("Emulation.setScriptExecutionDisabled", self.session, value=True)
        self.devtools.send("Runtime.terminateExecution", self.session)

    def leave(self) -> None:
        self.devtools.send("Runtime.evaluate", self.session, expression="__pagecrawl.leave()")
        self.is_sound = True

    def set_cookies(self, cookies: Sequence[Cookie]) -> frozenset[Cookie]:
        """Replace all that it has. Returns them as the browser has taken them."""
        if frozenset(cookies) == self._cookies:
            return self._cookies
        self.devtools.send("Storage.clearCookies", None, **self._context)
        for cookie in cookies:  # one by one, since the browser refuses a list for one bad member
            fields = [to_browser(cookie)]
            self.devtools.send("Storage.setCookies", None, cookies=fields, **self._context)
        return self.cookies()

    def cookies(self) -> frozenset[Cookie]:
        found = self._of_browser("Storage.getCookies", **self._context)["cookies"]
        self._cookies = frozenset(map(from_browser, found))
        return self._cookies

    def close(self) -> None:
        self.devtools.send("Target.disposeBrowserContext", None, **self._context)

    def _call(self, method: str, **params: Any) -> Message:
        return self.devtools.call(method, self.session, COMMAND_SECONDS, **params)

    def _of_browser(self, method: str, **params: Any) -> Message:
        return self.devtools.call(method, None, COMMAND_SECONDS, **params)


@cache
def _page_script() -> str:
    """The scripts share one scope, which the page cannot see into."""
    folder = files("pagecrawl.fetch.browser") / "scripts"
    sources = "\n".join((folder / f"{name}.js").read_text("utf-8") for name in _SCRIPTS)
    return f"if (window === top) (() => {{\n'use strict';\n{sources}\n}})()"
