"""Whether a URL that the crawl has come upon is to be loaded, or the reason to skip it."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from pagecrawl.coordinator.entry.scope import Scope
from pagecrawl.coordinator.frontier.hosts import Host
from pagecrawl.coordinator.holds import Hold, Release, skip
from pagecrawl.coordinator.hooks import ShouldVisit
from pagecrawl.model.config import Config
from pagecrawl.model.kinds import KINDS, NARROWING_REASONS
from pagecrawl.model.records import Target
from pagecrawl.model.urls import parameters_of, path_of
from pagecrawl.parse.links import PageLinks

# Far above what sites use.
MAX_SEGMENTS = 100
MAX_PARAMETERS = 200

# Spares all other URLs a closer look. It covers the words for editing in parse/action_words.py.
_MAY_EDIT = re.compile("[Ee]dit|earbeit|odifi")

# These refuse one link, not its URL: another link to it may yet be followed.
LINK_REASONS = frozenset({"nofollow", "max-depth", "filtered"})


class Refusal(NamedTuple):
    reason: str
    is_final: bool = True  # whatever other links say of the URL


class Admission:
    """`is_guarded` says whether a request for a URL would carry credentials, and must not act."""

    def __init__(
        self,
        config: Config,
        scope: Scope,
        should_visit: ShouldVisit | None,
        is_guarded: Callable[[str], bool] | None,
    ) -> None:
        self._max_depth = config.max_depth
        self._scope = scope
        # What is no page of this crawl may yet be an asset of one.
        self._link_reasons = LINK_REASONS | KINDS["asset"].waived if config.assets else LINK_REASONS
        self._should_visit = should_visit
        self._is_guarded = is_guarded
        self._spares_forms = not (config.follow_actions or config.folder)
        self._no_trap = list(map(re.compile, [""] if config.ignore_traps else config.no_trap))

    def refusal(self, target: Target) -> Refusal | None:
        kind = KINDS[target.kind]
        # A seed is loaded in spite of what narrows down its site, wherever it redirects.
        waived = kind.waived if target.depth else kind.waived | NARROWING_REASONS
        reason = self._scope.refusal(target.url, waived)
        if reason is None and self.is_action(target.url):
            reason = "action"
        if reason is None and kind.is_page:
            reason = self._page_refusal(target)
        return self.refusal_for(reason) if reason else None

    def refusal_for(self, reason: str) -> Refusal:
        return Refusal(reason, is_final=reason not in self._link_reasons)

    def refusal_on_resume(self, pending: Target) -> Refusal | None:
        """A URL was admitted before, but the limit on depth and the credentials may be new."""
        if KINDS[pending.kind].is_page and self._is_too_deep(pending):
            return Refusal("max-depth", is_final=False)
        return Refusal("action") if pending.referrer and self.is_action(pending.url) else None

    def is_action(self, url: str) -> bool:
        if self._spares_forms and _MAY_EDIT.search(url):
            from pagecrawl.parse.actions import is_edit_form

            if is_edit_form(url):
                return True
        if not (self._is_guarded and self._is_guarded(url)):
            return False
        from pagecrawl.parse.actions import looks_like_an_action

        return looks_like_an_action(url)

    def is_no_trap(self, url: str) -> bool:
        return any(pattern.search(url) for pattern in self._no_trap)

    def _is_too_deep(self, target: Target) -> bool:
        return self._max_depth is not None and target.depth > self._max_depth

    def marked_links(
        self, links: PageLinks, known: set[str]
    ) -> Iterator[tuple[str, Refusal | None]]:
        """The links that a page itself sets apart, each with what that means for it."""
        for href in links.invalid:
            yield href, Refusal("invalid")
        for url in [url for url in links.nofollow if url not in known]:
            reason = self._scope.refusal(url) or ("action" if self.is_action(url) else "nofollow")
            yield url, self.refusal_for(reason)
        for urls, is_final in ((links.confirming, True), (links.posting, False)):
            for url in urls:
                if scope_reason := self._scope.refusal(url):
                    yield url, self.refusal_for(scope_reason)
                elif self._is_guarded and self._is_guarded(url):
                    yield url, Refusal("action", is_final)
                else:
                    yield url, None

    def _page_refusal(self, target: Target) -> str | None:
        if self._is_too_deep(target):
            return "max-depth"
        if self._should_visit and not self._should_visit(target.referrer or "", target.url):
            return "filtered"
        return "trap" if _is_overgrown(target.url) and not self.is_no_trap(target.url) else None


class BarredActions(Hold):
    """Links that turn out to act after an unmarked link to the same URL has queued it."""

    def __init__(self) -> None:
        self.urls: set[str] = set()

    def check(self, target: Target, host: Host | None) -> Release | None:
        if self.urls and target.url in self.urls and target.referrer:
            return Release(ended=[skip(target, "action")])
        return None


def _is_overgrown(url: str) -> bool:
    if len(url) < 2 * MAX_SEGMENTS:
        return False
    return path_of(url).count("/") > MAX_SEGMENTS or len(parameters_of(url)) > MAX_PARAMETERS
