"""The request that goes out for a URL: its cookies, credentials and conditions."""

from operator import eq
from typing import Protocol

from pagecrawl.coordinator.frontier.toload import Job
from pagecrawl.coordinator.holds import Hold
from pagecrawl.coordinator.outcomes.outcome import Arrival
from pagecrawl.coordinator.validators import Validators
from pagecrawl.model.config import Config
from pagecrawl.model.kinds import KINDS
from pagecrawl.model.recorder import Recorder
from pagecrawl.model.records import Grant, Headers, RenderOrder, Request, Response, Target
from pagecrawl.model.urls import origin_of


class Session(Protocol):
    def headers_for(self, url: str) -> Headers: ...

    def for_browser(self, url: str) -> Grant: ...

    def identity(self) -> str: ...

    def has_any_credentials(self) -> bool: ...

    def has_credentials(self, url: str) -> bool: ...

    def remember(self, url: str, response: Response) -> None: ...


class Requests(Hold):
    def __init__(self, config: Config, session: Session, recorder: Recorder) -> None:
        self._config = config
        self._session = session
        self._guards_actions = session.has_any_credentials() and not config.follow_actions
        self._validators = Validators(config, recorder, session.identity)

    def answered(self, arrival: Arrival) -> None:
        if isinstance(arrival.result, Response):
            self._session.remember(arrival.target.url, arrival.result)

    def for_job(self, job: Job) -> list[Request]:
        if page := job.targets[0].answer:
            return [self._for_browser(job, page)]
        requests = [self._for_target(target, job.host is None) for target in job.targets]
        if job.keep_alive:
            return requests
        origins = [origin_of(request.url) for request in requests]
        is_reused = map(eq, origins, [*origins[1:], None])
        return [each._replace(keep_alive=next(is_reused)) for each in requests]

    def _for_browser(self, job: Job, page: Response) -> Request:
        assert job.host and page.trimmed
        url, kind = job.targets[0].url, job.targets[0].kind
        grant = self._session.for_browser(url)
        guards_actions = grant.is_signed_in and self._guards_actions
        order = RenderOrder(page, grant, guards_actions, job.at_once, job.host.gap())
        return Request(url, kind, render=order, heeds_labels=self._guards_actions)

    def _for_target(self, target: Target, from_cache: bool) -> Request:
        url = target.url.partition("#")[0]  # a route means nothing to the server
        headers = self._session.headers_for(url)
        request = Request(url, target.kind, headers, from_cache, heeds_labels=self._guards_actions)
        if self._config.refresh and KINDS[target.kind].loads_as:
            return self._validators.added_to(request, target.url)
        return request
