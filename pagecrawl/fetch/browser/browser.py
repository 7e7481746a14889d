"""A running browser, and the tabs that it lends out."""

import threading

from pagecrawl.fetch.browser.devtools import BrowserGone, CommandFailed, DevTools, Message
from pagecrawl.fetch.browser.interceptor import refuse
from pagecrawl.fetch.browser.process import BrowserProcess
from pagecrawl.fetch.browser.tab import Tab
from pagecrawl.model.errors import PagecrawlError

START_SECONDS = 20.0
PAGES_A_TAB = 30  # then it is replaced, since its process grows by about a megabyte a page


class Browser:
    def __init__(self, program: str, options: list[str], folder: str | None) -> None:
        self._tabs: dict[str, Tab] = {}  # by the id of the main frame
        self._free: list[Tab] = []
        self._lock = threading.Lock()
        self._process = BrowserProcess(program, options, folder)
        self._devtools = DevTools(self._process.commands, self._process.messages, self._on_event)
        try:
            # At the browser and not at each tab, or workers and popups would go unseen.
            self._devtools.call("Fetch.enable", None, START_SECONDS)
        except (BrowserGone, CommandFailed, TimeoutError) as error:
            is_gone = isinstance(error, BrowserGone)
            cause = self._process.last_words() if is_gone else "it does not answer as Chromium does"
            self.close()
            raise PagecrawlError(f"the browser {program} cannot be started: {cause}") from None

    @property
    def is_running(self) -> bool:
        return self._devtools.is_open

    def take_tab(self) -> Tab:
        with self._lock:
            if self._free:
                return self._free.pop()
        tab = Tab(self._devtools)
        self._tabs[tab.frame] = tab
        return tab

    def give_back(self, tab: Tab) -> None:
        if tab.is_sound and tab.pages < PAGES_A_TAB:
            self._free.append(tab)
        else:
            del self._tabs[tab.frame]
            tab.close()

    def close(self) -> None:
        self._process.end()

    def _on_event(self, event: Message) -> None:
        params = event["params"]
        if event["method"] == "Fetch.requestPaused":
            tab = self._tabs.get(params.get("frameId"))
            if interceptor := tab and tab.interceptor:
                interceptor.take(params)
            else:  # of a frame within a page, or of a page that is done
                refuse(self._devtools, params)
        elif event["method"] == "Page.javascriptDialogOpening":
            for tab in self._tabs.copy().values():
                if tab.session == event["sessionId"]:
                    tab.count_dialog()
            leave = params["type"] == "beforeunload"
            self._devtools.send("Page.handleJavaScriptDialog", event["sessionId"], accept=leave)
