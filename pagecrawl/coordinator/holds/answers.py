"""Which URLs of a host have given one and the same answer."""

from collections import Counter, OrderedDict
from dataclasses import dataclass, field
from math import inf
from typing import Any, Literal

from pagecrawl.html.fingerprint import MAX_SIZE, gists_of_page, source_of
from pagecrawl.model.bodies import unpack
from pagecrawl.model.records import TAG_SEPARATOR, Response, Result, Target, Visit
from pagecrawl.model.urls import host_of, redirect_target

MANY = 3  # different paths
VARIANTS_A_PATH = 12  # URLs that differ only in their query are often copies, so they count less
MAX_TEXT_SIZE = 2048  # of a plain-text answer that may be no page
REMEMBERED_BODIES, REMEMBERED_LOOKS = 128, 20_000
READINGS_IN_VAIN = 16  # of bodies with one look, after which a closer likeness is needed
READINGS_IN_VAIN_A_HOST = 1000  # the same over all its looks, as where many titles recur
LATEST_SIZES = 8
_DETOURS = (302, 303, 307)

# The number of tags and the gist of the text; or 0 and where a temporary redirect leads.
Signature = tuple[int, int | str]
Verdict = Literal["wall", "soft-404", "page"]


def signature_of(url: str, result: Result | None) -> Signature | None:
    return _read(url, result)[0]


def _read(url: str, result: Result | None) -> tuple[Signature | None, int]:
    """With a hash of the details that a signature leaves out."""
    if isinstance(result, Response) and result.status in _DETOURS:
        location = redirect_target(url, result.header("location") or "") or url
        return None if location == url else (0, location.partition("?")[0]), 0
    if not isinstance(result, Response) or result.packed is None or result.size > MAX_SIZE:
        return None, 0
    source = source_of(result)
    gist, details = gists_of_page(source, result.content_type, url)
    return (source.count(b"<"), gist), details


@dataclass(eq=False)
class Answer:
    signature: Signature
    first: Target
    verdict: Verdict | None = None
    urls: dict[str, Visit | None] = field(default_factory=dict)  # with what is recorded of each
    paths: set[str] = field(default_factory=set)
    details: Counter[int] = field(default_factory=Counter)
    is_repeated: bool = False  # to the last detail, unlike "Page 1", "Page 2" and so on
    weight_to_ask: float = MANY
    urls_judged: int = 0
    lifted_at: float = inf  # by a new login

    def add(self, url: str, visit: Visit | None = None) -> None:
        self.urls[url] = without_body(visit) if visit else None
        self.paths.add(url.partition("?")[0])

    def weight(self) -> float:
        return len(self.paths) + (len(self.urls) - len(self.paths)) / VARIANTS_A_PATH


class Answers:
    """A body is read only if an earlier one had its *look*: title, number of links and of tags."""

    def __init__(self) -> None:
        self.recent = OrderedDict[str, Visit]()  # the latest that were recorded
        self._first_bodies = OrderedDict[int, tuple[Target, Response]]()
        self._looks = OrderedDict[int, int]()  # with the readings in vain
        self._in_vain = Counter[str]()  # by host
        self._latest_sizes = OrderedDict[int, tuple[int, ...]]()  # by look
        self.false_sizes: dict[str, list[range]] = {}  # by host; bodies of these sizes are all read
        self._answers = OrderedDict[tuple[str, Signature], Answer]()
        self._unrecorded: dict[str, Answer] = {}
        self._redirects: dict[str, Answer] = {}

    def hear(self, target: Target, response: Response, sent_at: float) -> Answer | None:
        """None for an answer that looks like no other, as nearly all do."""
        if target.kind == "probe":
            return self.of(target.url, response)
        host = host_of(target.url)
        if host in self.false_sizes and any(response.size in x for x in self.false_sizes[host]):
            return self.add(target, response, sent_at)
        if (look := _look_of(host, target.url, response)) is None:
            return None
        if self._is_first(look, target, response):
            return None
        if first := self._first_bodies.pop(look, None):
            self._is_first(_with_tags(look, first[1]), *first)
        look = _with_tags(look, response)
        is_template = self._looks.get(look, 0) >= READINGS_IN_VAIN
        needs_size = self._in_vain[host] >= READINGS_IN_VAIN_A_HOST and not is_template
        if needs_size and not self._repeats_size(look, response.size):
            return None
        for likeness in (response.size, response.sha256):
            if self._looks.get(look, 0) >= READINGS_IN_VAIN:
                look = hash((look, likeness))
        if self._is_first(look, target, response):
            return None
        if first := self._first_bodies.pop(look, None):
            self.add(*first, -inf)
        answer = self.add(target, response, sent_at)
        is_in_vain = not (answer and answer.is_repeated)
        self._looks[look] = self._looks.get(look, 0) + 1 if is_in_vain else 0
        self._in_vain[host] += is_in_vain and not is_template
        return answer

    def add(self, target: Target, response: Response, sent_at: float) -> Answer | None:
        signature, details = _read(target.url, response)
        if signature is None:
            return None
        key = host_of(target.url), signature
        answer = self._answers.pop(key, None)
        if answer is None or sent_at > answer.lifted_at:
            answer = Answer(signature, target)
        _remember(self._answers, key, answer, REMEMBERED_LOOKS)
        answer.details[details] += target.url not in answer.urls
        answer.is_repeated |= answer.details[details] >= MANY
        visit = self.recent.get(target.url) if sent_at == -inf else None
        answer.add(target.url, visit)
        if visit is None:
            self._unrecorded[target.url] = answer
        return answer

    def record(self, visit: Visit) -> Answer | None:
        """Returns the answer that the URL gave, if it looks like another."""
        if answer := self._unrecorded.pop(visit.url, None):
            answer.add(visit.url, visit)
            if visit.location:
                self._redirects[visit.url] = answer
        if visit.response and visit.response.size <= MAX_SIZE:
            _remember(self.recent, visit.url, visit, REMEMBERED_BODIES)
        return answer

    def strike_out(self, url: str, answer: Answer | None = None) -> None:
        """The URL is not recorded with its answer, or is so no longer."""
        if answer := self._redirects.pop(url, answer):
            answer.add(url)
        self._unrecorded.pop(url, None)
        self.recent.pop(url, None)

    def of(self, url: str, result: Result | None) -> Answer | None:
        signature = signature_of(url, result)
        return self._answers.get((host_of(url), signature)) if signature else None

    def _repeats_size(self, look: int, size: int) -> bool:
        """As a false answer soon does, and pages that only share a title seldom do."""
        sizes = self._latest_sizes.get(look, ())
        _remember(self._latest_sizes, look, (size, *sizes)[:LATEST_SIZES], REMEMBERED_LOOKS)
        return size in sizes

    def _is_first(self, look: int, target: Target, response: Response) -> bool:
        if is_first := look not in self._looks:
            _remember(self._looks, look, 0, REMEMBERED_LOOKS)
            _remember(self._first_bodies, look, (target, response), REMEMBERED_BODIES)
        return is_first


def without_body(visit: Visit) -> Visit:
    response = visit.response and visit.response._replace(packed=None, sha256=None, trimmed=None)
    return visit._replace(response=response)


def _look_of(host: str, url: str, response: Response) -> int | None:
    if trimmed := response.trimmed:
        most = MAX_TEXT_SIZE if response.content_type == "text/plain" else MAX_SIZE
        look = host, trimmed.title, trimmed.link_tags.count(TAG_SEPARATOR)
        return hash(look) if response.size <= most else None
    return hash((host, signature_of(url, response))) if response.status in _DETOURS else None


def _with_tags(look: int, response: Response) -> int:
    return hash((look, unpack(response.packed).count(b"<") if response.packed else 0))


def _remember(latest: OrderedDict[Any, Any], key: object, value: object, most: int) -> None:
    latest[key] = value
    if len(latest) > most:
        latest.popitem(last=False)
