"""A render job: from a page as its server sent it to the page as a browser has it."""

import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from hashlib import sha256
from html import unescape
from time import monotonic

from pagecrawl.fetch.browser import cookies
from pagecrawl.fetch.browser.browser import Browser
from pagecrawl.fetch.browser.devtools import BrowserGone, CommandFailed
from pagecrawl.fetch.browser.finding import find_browser
from pagecrawl.fetch.browser.interceptor import Interceptor, Patience
from pagecrawl.fetch.browser.memorycache import MemoryCache
from pagecrawl.fetch.browser.process import browser_options
from pagecrawl.fetch.browser.resources import Load, ResourceLoader
from pagecrawl.fetch.browser.settling import Settling
from pagecrawl.fetch.browser.tab import MAX_DIALOGS, Tab
from pagecrawl.html.charset import to_utf8
from pagecrawl.html.prose import runs_of_text
from pagecrawl.model.bodies import pack, unpack
from pagecrawl.model.config import Config
from pagecrawl.model.errors import PagecrawlError
from pagecrawl.model.records import Browsing, Failure, Rendering, RenderOrder, Response, Result
from pagecrawl.model.terminal import printable
from pagecrawl.model.urls import host_of, is_web

IDLE_SECONDS = 30.0  # then the browser is closed, until another page needs it
SNAPSHOT_SECONDS = 10.0
MAX_ADDED_WORDS = 300

_WORD = re.compile(r"\w*[^\W\d]\w*")


class Renderer:
    """For any number of threads, each of which gets a tab. `load` makes the browser's requests."""

    def __init__(self, config: Config, load: Load, folder: str | None = None) -> None:
        self._config = config
        self._options = browser_options(config.user_agent, config.assets)
        self._load = load
        self._folder = folder
        self._memory_cache = MemoryCache()
        self._patience = Patience(config.timeout)
        self._browser: Browser | None = None
        self._users = 0
        self._idle_timer: threading.Timer | None = None
        self._is_closed = False
        self._lock = threading.Lock()

    def render(self, url: str, order: RenderOrder) -> Result:
        """The order's page with its `browsing`, and with its `rendering` unless that failed."""
        if not is_web(url):
            return Failure("protocol", "not a valid http or https URL")
        try:
            with self._running_browser() as browser:
                return self._render_in(browser, url, order)
        except BrowserGone:
            # Any of its tabs may be to blame. The coordinator finds out which, as for a worker.
            return Failure("worker-lost", "the browser died each time that it had this page")
        except (PagecrawlError, OSError) as error:
            return Failure("browser", str(error))

    def close(self) -> None:
        with self._lock:
            self._is_closed = True
            self._close_browser()

    def _render_in(self, browser: Browser, url: str, order: RenderOrder) -> Response:
        start = monotonic()
        for _ in range(2):  # the fault may be one that an earlier page left in the tab
            try:
                tab = browser.take_tab()
            except (CommandFailed, TimeoutError):
                self._discard(browser)
                raise BrowserGone from None
            try:
                return self._show(tab, url, order, start)
            except CommandFailed as error:
                cause = str(error)
            except TimeoutError:
                cause = "the tab stopped answering"
            finally:
                browser.give_back(tab)
            if monotonic() > start + self._config.timeout:
                break
        return order.page._replace(browsing=Browsing("render-failed", cause))

    def _show(self, tab: Tab, url: str, order: RenderOrder, start: float) -> Response:
        config = self._config
        resources = ResourceLoader(url, order, self._load, self._memory_cache, config)
        interceptor = Interceptor(
            tab.devtools, url, order, resources, not config.no_cookies, config.assets
        )

        def deadline() -> float:
            return start + config.timeout + min(resources.seconds_delayed, order.delay_allowance)

        settling = Settling(tab, interceptor, self._patience, config, deadline)
        try:
            cookies_before = tab.set_cookies(order.grant.cookies)
            tab.open(url, interceptor)
            unsettled = settling.run()
            if is_nagging := tab.dialogs > MAX_DIALOGS:
                unsettled = "a script kept opening dialogs, and was ended"
            if is_stopped := settling.ran_out_of_time or is_nagging:
                tab.stop_scripts()
            html = tab.ask("snapshot", SNAPSHOT_SECONDS, config.max_size, config.assets)
            control = None
            with suppress(CommandFailed):  # a hint is not worth the page
                control = tab.ask("unpressedControl", SNAPSHOT_SECONDS, config.click)
            new_cookies = cookies.changes(cookies_before, tab.cookies())
        finally:
            tab.interceptor = None
            resources.end()
        if not is_stopped:
            tab.leave()
        body = html.encode(errors="replace") if isinstance(html, str) else None
        if body is None or len(body) > config.max_size:
            cause = f"rendered, it is over {config.max_size:,} bytes long (--max-size)"
            return order.page._replace(browsing=Browsing("render-failed", cause, new_cookies))
        loaded = resources.loaded.copy()
        browsing = Browsing(
            *_flaw(url, unsettled, resources.lacks.copy(), settling),
            cookies=new_cookies,
            resources=tuple(loaded),
            data=tuple(each for each, is_data in loaded.items() if is_data),
            added_words=_added_words(order.page, body) if config.render == "auto" else (),
            slow_down=resources.slow_down,
            control=control and (_shown(control[0], 200), _shown(control[1], 40)),
        )
        rendering = Rendering(pack(body), sha256(body).digest(), len(body), not unsettled)
        return order.page._replace(rendering=rendering, browsing=browsing)

    @contextmanager
    def _running_browser(self) -> Iterator[Browser]:
        with self._lock:
            if self._is_closed:
                raise BrowserGone
            if not (self._browser and self._browser.is_running):
                self._close_browser()
                program = find_browser(self._config.browser)
                self._browser = Browser(program, self._options, self._folder)
            browser = self._browser
            self._users += 1
        try:
            yield browser
        finally:
            with self._lock:
                self._users -= 1
                if not self._users and self._browser:
                    self._start_idle_timer()

    def _start_idle_timer(self) -> None:
        if self._idle_timer:
            self._idle_timer.cancel()
        self._idle_timer = threading.Timer(IDLE_SECONDS, self._close_if_idle)
        self._idle_timer.daemon = True
        self._idle_timer.start()

    def _close_if_idle(self) -> None:
        with self._lock:
            if not self._users:
                self._close_browser()

    def _discard(self, browser: Browser) -> None:
        with self._lock:
            if self._browser is browser:
                self._close_browser()

    def _close_browser(self) -> None:
        if self._idle_timer:
            self._idle_timer.cancel()
        if self._browser:
            self._browser.close()
            self._browser = None


def _flaw(
    url: str, unsettled: str | None, lacks: dict[str, str], settling: Settling
) -> tuple[str | None, str | None]:
    if unsettled:
        return "unsettled", f"kept as it stood: {unsettled}"
    # Other hosts' counters and adverts often fail, and a page that has its text can do without.
    for lacking, cause in lacks.items():
        if settling.is_thin or host_of(lacking) == host_of(url):
            return "render-incomplete", f"rendered without {lacking.partition('?')[0]}: {cause}"
    if settling.is_thin and settling.tried_socket:
        return "render-incomplete", "it has next to no text, and tried to open a WebSocket"
    return None, None


def _shown(text: object, most: int) -> str:
    return printable(str(text)[:most].encode(errors="replace").decode())


def _added_words(page: Response, rendered: bytes) -> tuple[str, ...]:
    source = to_utf8(unpack(page.packed or b""), page.encoding)
    return tuple(sorted(_words(rendered) - _words(source))[:MAX_ADDED_WORDS])


def _words(page: bytes) -> set[str]:
    text = unescape(b" ".join(runs_of_text(page)).decode(errors="replace"))
    return set(_WORD.findall(text.lower()))
