"""The request that goes out for a job: its cookies, credentials and conditions."""

from typing import Protocol

from pagecrawl.config import Config
from pagecrawl.coordinator.frontier import Batch
from pagecrawl.coordinator.ledger import Recorder
from pagecrawl.records import Headers, Job, Request, Response

_CONDITIONS = (("etag", "If-None-Match"), ("last-modified", "If-Modified-Since"))


class Session(Protocol):
    def headers_for(self, url: str) -> Headers: ...

    def remember(self, url: str, response: Response) -> None: ...


class Requests:
    def __init__(self, config: Config, session: Session, recorder: Recorder) -> None:
        self._refresh = config.refresh
        self._session = session
        self._recorder = recorder

    def for_batch(self, batch: Batch) -> list[Request]:
        return [
            Request(job.url, job.kind, self.headers_for(job), batch.from_cache)
            for job in batch.jobs
        ]

    def headers_for(self, job: Job) -> Headers:
        headers = self._session.headers_for(job.url)
        if self._refresh and (earlier := self._recorder.earlier(job.url, body=False)):
            for validator, condition in _CONDITIONS:
                if (value := earlier.header(validator)) and value.isprintable():
                    headers += ((condition, value),)
        return headers

    def unchanged_page(self, job: Job, not_modified: Response) -> Response | None:
        """The stored page that a 304 stands for."""
        earlier = self._recorder.earlier(job.url, body=True) if self._refresh else None
        return earlier and earlier._replace(
            fetched_at=not_modified.fetched_at, seconds=not_modified.seconds, source="unchanged"
        )
