"""Walls and soft 404s: a success that is not the page.

While the site is asked about a repeated answer, the URLs that give it wait here. If it is no page,
those that were recorded with it before are taken back.
"""

import logging
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, islice, repeat
from math import inf

from pagecrawl.coordinator.holds import KEPT, Hold, Release, probe, skip
from pagecrawl.coordinator.holds.answers import MANY, Answer, Answers, signature_of, without_body
from pagecrawl.coordinator.holds.questions import Question
from pagecrawl.coordinator.outcomes.outcome import Arrival, Outcome
from pagecrawl.html.fingerprint import gist_of_title, is_blank, source_of
from pagecrawl.model.kinds import KINDS
from pagecrawl.model.recorder import Recorder
from pagecrawl.model.records import HTML_TYPES, Failure, Response, Target, Visit
from pagecrawl.model.urls import host_of, origin_of, path_of

ASK_AGAIN_FACTOR = 4  # a login form may be some pages' true answer, and become a wall later
LINKED_PAGES = 10  # after so many pages with links, and no other, a last one without is odd
CANDIDATES = 20  # looked at in search of a good page
SIZE_TOLERANCE = 256  # bytes, and a twentieth: an answer may name its own URL
WALL = Failure("wall", "the site gives one answer in place of its pages, such as a refusal")
_NOT_FOUND = "the site also gives this answer for a URL that cannot exist"
_PASSWORD_FIELD = re.compile(rb"""type\s*=\s*["']?password""", re.I)

log = logging.getLogger(__name__)


@dataclass
class _Ending:
    """How a host's answers end, for a wall that only its last few URLs met."""

    url: str = ""
    redirected_from: str | None = None
    answer: Answer | None = None
    linked_pages: float = 0  # that link to their host
    is_dead_end: bool = False

    def note(self, origin: str, target: Target, outcome: Outcome, answer: Answer | None) -> None:
        self.url, self.answer = target.url, answer
        self.redirected_from = target.referrer if target.redirects else None
        response = outcome.visit and outcome.visit.response
        if outcome.links and response and response.content_type in HTML_TYPES:
            was_dead_end = self.is_dead_end
            self.is_dead_end = not any(map(str.startswith, outcome.links.urls, repeat(origin)))
            if not self.is_dead_end:
                self.linked_pages += -inf if was_dead_end else 1


class Walls(Hold):
    """`may_load` is robots.txt's word, and `log_in` is given if the crawl can do that again."""

    def __init__(
        self,
        renders: bool,
        folder_url: str | None,
        recorder: Recorder,
        may_load: Callable[[Target], bool],
        is_no_trap: Callable[[str], bool],
        log_in: Callable[[], None] | None,
        clock: Callable[[], float],
    ) -> None:
        self._renders = renders
        self._folder = (folder_url,) if folder_url else ()  # its files are what they are
        self._recorder = recorder
        self._may_load = may_load
        self._is_no_trap = is_no_trap
        self._log_in = log_in
        self._logged_in_at: Answer | None = None  # the wall, until a URL behind it has loaded
        self._clock = clock
        self._answers = Answers()
        self._questions: dict[str, Question] = {}  # by the name that their probes bear
        self._detours: set[str] = set()  # where walls redirect to
        self._endings = defaultdict[str, _Ending](_Ending)

    def answered(self, arrival: Arrival) -> Release | None:
        target, _, result, job = arrival
        if target.kind == "probe" and (question := self._questions.get(str(target.referrer))):
            question.results[target.url] = result
            return self._decide(question) if question.results.keys() == question.urls else KEPT
        if isinstance(result, Failure) or target.answer or not KINDS[target.kind].has_links:
            return None
        if target.url.startswith(self._folder) or "#" in target.url:  # a route is no request
            return None
        if (answer := self._answers.hear(target, result, job.sent_at if job else inf)) is None:
            return None
        if question := self._questions.get(_name_of(answer)):
            question.held.append(arrival)
            return KEPT
        is_due = answer.verdict != "wall" and answer.weight() >= answer.weight_to_ask
        if is_due and answer.is_repeated and not is_blank(result):
            return self._ask(answer, target.url, result, [arrival])
        return None if answer.verdict in (None, "page") else self._turn_down(answer, [arrival])

    def settled(self, target: Target, outcome: Outcome) -> Release | None:
        visit = outcome.visit
        is_answer = visit and visit.response and visit.state != "failed"
        answer = self._answers.record(visit) if visit and is_answer else None
        for retracted in outcome.retracted:  # also by `redirects`, which may ask the URL again
            self._answers.strike_out(retracted.url)
        if not (visit and is_answer) or target in outcome.again:
            return None
        if answer and answer.verdict not in (None, "page"):  # it came before the verdict
            return Release(ended=list(self._retract(answer, visit)))
        if (wall := self._logged_in_at) and wall.lifted_at < inf and visit.url in wall.urls:
            self._logged_in_at = wall if answer and answer.signature == wall.signature else None
        if self._detours and (ended := self._drop_detour(visit)):
            return Release(ended=ended)
        if visit.location or outcome.links:
            origin = origin_of(visit.url)
            self._endings[origin].note(origin, target, outcome, answer)
        return None

    def is_waiting(self) -> bool:
        return bool(self._endings)

    def when_idle(self, may_ask: bool) -> Release:
        while may_ask and self._endings:
            _, ending = self._endings.popitem()
            detour = [_Ending(ending.redirected_from)] if ending.redirected_from else []
            for each in (*detour, ending):
                if release := self._ask_about_ending(each):
                    return release
        self._endings.clear()
        return KEPT

    def _ask_about_ending(self, ending: _Ending) -> Release | None:
        url, answer = ending.url, ending.answer
        unjudged = len(answer.urls) - answer.urls_judged if answer else 1
        is_odd = ending.is_dead_end and ending.linked_pages >= LINKED_PAGES
        is_repeated = answer is not None and answer.is_repeated and unjudged >= MANY
        has_cause = is_odd or is_repeated or self._recorder.past.exists
        if not (has_cause and unjudged) or url.startswith(self._folder) or "#" in url:
            return None
        visit = self._answers.recent.get(url) or self._recorder.stored(url)
        if not (visit and visit.state in ("page", "redirect") and (last := visit.response)):
            return None
        if is_odd or (is_repeated and not is_blank(last)) or self._was_another_page(url, last):
            answer = self._answers.add(visit.target(), last, -inf)
            if answer and answer.verdict in (None, "page"):
                answer.add(url, visit)
                return self._ask(answer, url, last, [])
        return None

    def _was_another_page(self, url: str, now: Response) -> bool:
        before = self._recorder.past.response(url) if now.source != "unchanged" else None
        if not before or before.sha256 == now.sha256:
            return False
        old, new = source_of(before), source_of(now)
        has_lost_links = 2 * new.count(b"<a ") < old.count(b"<a ")
        return has_lost_links or gist_of_title(old, url) != gist_of_title(new, url)

    def _ask(self, answer: Answer, url: str, response: Response, held: list[Arrival]) -> Release:
        good = list(self._good_pages(answer, url))
        question = Question(answer, url, response, good, self._may_load)
        question.held, self._questions[_name_of(answer)] = held, question
        if not question.urls:
            return self._decide(question)
        return Release([probe(each, _name_of(answer)) for each in sorted(question.urls)])

    def _good_pages(self, answer: Answer, url: str) -> Iterator[str]:
        """The latest page that was like no other, and the page that first led to the answer."""
        origin, referrer = origin_of(url) + "/", answer.first.referrer or ""
        # If the URL and another were equal before, as shells are, a new design changes both.
        known = answer.signature, signature_of(url, self._recorder.past.response(url))

        def is_good(visit: Visit) -> bool:
            like = self._answers.of(visit.url, visit.response)
            is_unique = visit.url not in answer.urls and (like is None or len(like.urls) == 1)
            is_unique &= visit.url.partition("?")[0] != answer.signature[1]
            return is_unique and signature_of(visit.url, visit.response) not in (*known, None)

        def first_good(visits: Iterable[Visit | None]) -> Iterator[str]:
            pages = (x for x in visits if x and x.state == "page" and x.url.startswith(origin))
            return islice((x.url for x in islice(pages, CANDIDATES) if is_good(x)), 1)

        recent = self._answers.recent
        yield from [*first_good(reversed(recent.values()))] or first_good(
            self._recorder.pages(origin)
        )
        yield from first_good([recent.get(referrer) or self._recorder.stored(referrer)])

    def _decide(self, question: Question) -> Release:
        answer = question.answer
        del self._questions[_name_of(answer)]
        verdict = question.verdict(self._renders)
        is_new = verdict not in ("page", answer.verdict)
        answer.verdict = verdict if is_new else answer.verdict or "page"
        answer.weight_to_ask = ASK_AGAIN_FACTOR * answer.weight()
        answer.urls_judged = len(answer.urls)
        if answer.verdict == "page":
            return Release(arrivals=question.held)
        recorded = self._recorded(question) if is_new else ()
        earlier = [each for visit in recorded for each in self._retract(answer, visit)]
        if verdict == "wall":
            self._meet_wall(question)
            if isinstance(location := answer.signature[1], str):
                self._detours.add(location)
                earlier += chain(*map(self._drop_detour, list(self._answers.recent.values())))
        release = self._turn_down(answer, question.held)
        return release._replace(ended=[*earlier, *release.ended])

    def _turn_down(self, answer: Answer, arrivals: list[Arrival]) -> Release:
        passed, ended = [], []
        for arrival in arrivals:
            target, _, response, _ = arrival
            if answer.verdict == "wall":
                self._answers.strike_out(target.url, answer)
                passed.append(arrival._replace(result=WALL))
            elif self._may_be_missing(target):
                self._answers.strike_out(target.url, answer)
                ended.append(_as_not_found(target, target.ends("failed", response=response)))
            else:
                passed.append(arrival)
        return Release(arrivals=passed, ended=ended)

    def _recorded(self, question: Question) -> list[Visit]:
        """All that is recorded with the answer, also long ago or before a resume."""
        answer, host = question.answer, host_of(question.url)
        found = {visit.url: visit for visit in answer.urls.values() if visit}
        size = question.response.size
        sizes = range(size - size // 20 - SIZE_TOLERANCE, size + size // 20 + SIZE_TOLERANCE)
        self._answers.false_sizes.setdefault(host, []).append(sizes)
        stored = self._recorder.pages(origin_of(question.url) + "/", sizes)
        for visit in chain(self._answers.recent.values(), stored):
            is_candidate = visit.url not in found and host_of(visit.url) == host
            if is_candidate and signature_of(visit.url, visit.response) == answer.signature:
                found[visit.url] = without_body(visit)
        return list(found.values())

    def _retract(self, answer: Answer, visit: Visit) -> Iterator[tuple[Target, Outcome]]:
        target = visit.target()
        if answer.verdict == "wall":
            self._answers.strike_out(visit.url, answer)
            yield target, Outcome(retracted=[visit], again=[target])
        elif self._may_be_missing(target):
            self._answers.strike_out(visit.url, answer)
            yield target, Outcome(retracted=[visit])
            yield _as_not_found(target, visit)

    def _may_be_missing(self, target: Target) -> bool:
        """Some sites answer with their front page, which is no less a page for that."""
        is_exempt = path_of(target.url) == "/" or self._is_no_trap(target.url)
        return target.kind == "page" and not is_exempt

    def _drop_detour(self, visit: Visit) -> list[tuple[Target, Outcome]]:
        """The page to which a wall redirects is the wall too."""
        if visit.state != "page" or visit.url.partition("?")[0] not in self._detours:
            return []
        self._answers.strike_out(visit.url)
        target = visit.target()
        return [(target, Outcome(retracted=[visit])), skip(target, "wall", WALL.message)]

    def _meet_wall(self, question: Question) -> None:
        url, response = question.url, question.response
        log.info("%s gives one answer in place of its pages, as at %s", host_of(url), url)
        if self._log_in and self._logged_in_at is None:
            self._log_in()
            self._logged_in_at = question.answer
            # The login form is some URLs' true answer, so it has to be asked about anew.
            if response.packed is None or _PASSWORD_FIELD.search(source_of(response)):
                question.answer.lifted_at = self._clock()


def _as_not_found(target: Target, visit: Visit) -> tuple[Target, Outcome]:
    response = without_body(visit).response
    return target, Outcome(target.ends("failed", "soft-404", message=_NOT_FOUND, response=response))


def _name_of(answer: Answer) -> str:
    return f"answer {id(answer)}"
