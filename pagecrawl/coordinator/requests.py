"""The request that goes out for a URL: its cookies, credentials and conditions."""

from typing import Protocol

from pagecrawl.config import Config
from pagecrawl.coordinator.holds import Hold
from pagecrawl.coordinator.outcome import Arrival
from pagecrawl.coordinator.toload import Job
from pagecrawl.kinds import KINDS, wants_body
from pagecrawl.recorder import Recorder
from pagecrawl.records import Grant, Headers, RenderOrder, Request, Response, Target

_CONDITIONS = (("etag", "If-None-Match"), ("last-modified", "If-Modified-Since"))


class Session(Protocol):
    def headers_for(self, url: str) -> Headers: ...

    def for_browser(self, url: str) -> Grant: ...

    def has_any_credentials(self) -> bool: ...

    def has_credentials(self, url: str) -> bool: ...

    def remember(self, url: str, response: Response) -> None: ...


class Requests(Hold):
    def __init__(self, config: Config, session: Session, recorder: Recorder) -> None:
        self._config = config
        self._session = session
        self._recorder = recorder

    def answered(self, arrival: Arrival) -> None:
        if isinstance(arrival.result, Response):
            self._session.remember(arrival.target.url, arrival.result)

    def for_job(self, job: Job) -> list[Request]:
        if page := job.targets[0].answer:
            return [self._for_browser(job, page)]
        return [self._for_target(target, job.host is None) for target in job.targets]

    def _for_browser(self, job: Job, page: Response) -> Request:
        assert job.host and page.trimmed
        url, kind = job.targets[0].url, job.targets[0].kind
        grant = self._session.for_browser(url)
        guards_actions = grant.is_signed_in and not self._config.follow_actions
        order = RenderOrder(page, grant, guards_actions, job.at_once, job.host.gap())
        return Request(url, kind, render=order)

    def _for_target(self, target: Target, from_cache: bool) -> Request:
        url = target.url.partition("#")[0]  # a route means nothing to the server
        headers = self._session.headers_for(url)
        request = Request(url, target.kind, headers, from_cache)
        if not (self._config.refresh and KINDS[target.kind].loads_as):
            return request
        earlier = self._recorder.earlier(target.url)
        if not (earlier and wants_body(request, earlier.content_type, self._config)):
            return request
        conditions = tuple(
            (condition, value)
            for validator, condition in _CONDITIONS
            if (value := earlier.header(validator)) and value.isprintable()
        )
        return (
            request._replace(headers=headers + conditions, stored=earlier)
            if conditions
            else request
        )
