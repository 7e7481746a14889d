"""Asking a site what a repeated answer is.

It is a *wall* if a page that was good gives it too, or if those URLs give it no longer. It is a
*soft 404* if a URL that cannot exist gives it.
"""

import re
from collections.abc import Callable, Sequence
from random import SystemRandom
from string import ascii_lowercase

from pagecrawl.coordinator.holds.answers import MANY, Answer, Verdict, signature_of
from pagecrawl.coordinator.outcomes.outcome import Arrival
from pagecrawl.html.fingerprint import fingerprint, lines_of, noise_between, source_of
from pagecrawl.html.prose import SCRIPT
from pagecrawl.model.records import REDIRECT_STATUSES, Response, Result, Target
from pagecrawl.model.urls import origin_of, path_of

_LAST_NAME = re.compile(r"[^/]*?(/|\.[a-z]{2,5}|)$")


class Question:
    """`url` has just given the answer, as `response`. The pages of `good` gave another."""

    def __init__(
        self,
        answer: Answer,
        url: str,
        response: Response,
        good: Sequence[str],
        may_load: Callable[[Target], bool],
    ) -> None:
        self.answer = answer
        self.url = url
        self.response = response
        self.held: list[Arrival] = []
        self.results: dict[str, Result] = {}
        self._good = good
        location = answer.signature[1]
        self._is_redirect = isinstance(location, str)
        self._control = location if isinstance(location, str) else _impossible_beside(url)
        # One shell may stand for every page of a site, and is in doubt only beside other pages.
        is_shell = response.trimmed and response.trimmed.is_shell
        self._suspects = [url, *list(answer.urls)[-MANY:-1]] if good or not is_shell else []
        self.urls = {*good, *self._suspects}
        is_at_hand = origin_of(self._control) == origin_of(url)
        if is_at_hand and not is_shell and may_load(Target(self._control)):
            self.urls.add(self._control)

    def verdict(self, renders: bool) -> Verdict:
        """Once there is a result for each of `urls`."""
        control = self.results.get(self._control)
        if self._is_wall(control):
            return "wall"
        return "soft-404" if self._is_not_found(control, renders) else "page"

    def _is_wall(self, control: Result | None) -> bool:
        if self._is_redirect and getattr(control, "status", None) in REDIRECT_STATUSES:
            return False  # a gate, which sets a cookie and sends the visitor back
        signature = self.answer.signature
        now = {url: signature_of(url, result) for url, result in self.results.items()}
        tags_now = {other[0] for url in self._suspects if (other := now[url])}
        return bool(tags_now - {0, signature[0]}) or signature in map(now.get, self._good)

    def _is_not_found(self, missing: Result | None, renders: bool) -> bool:
        if self._is_redirect or not (isinstance(missing, Response) and missing.trimmed):
            return False
        # A shell may have some text too, such as a menu.
        is_front_page = origin_of(self.url) + "/" in self.answer.paths
        if (renders or is_front_page) and SCRIPT.search(source_of(missing)):
            return False
        # With no page that loads, this may as well be a wall before the whole site.
        has_page = is_front_page or any(signature_of(url, self.results[url]) for url in self._good)
        if not has_page or signature_of(self._control, missing) != self.answer.signature:
            return False
        # A signature ignores numbers and pictures, which may be all that real pages differ by.
        lines = {
            url: lines_of(source_of(result), result.content_type)
            for url in (self._control, *self._suspects)
            if isinstance(result := self.results[url], Response)
        }
        first = lines_of(source_of(self.response), self.response.content_type)
        noise, echo = noise_between(first, lines.get(self.url, first)), "/".join(lines)
        return len({fingerprint(each, echo, noise).whole for each in lines.values()}) == 1


def _impossible_beside(url: str) -> str:
    """With the same ending, since a server may treat /a/, /a.html and /a differently."""
    name = "".join(SystemRandom().choices(ascii_lowercase, k=12))
    return origin_of(url) + "/" + _LAST_NAME.sub(rf"x{name}\1", path_of(url)[1:], count=1)
