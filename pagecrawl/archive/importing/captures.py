"""From the records of an archive to the URLs of a run. Of several captures, the best one stays."""

from base64 import b32encode
from datetime import UTC, datetime
from hashlib import sha1
from typing import NamedTuple

from pagecrawl.archive.importing.answers import Answers
from pagecrawl.archive.importing.framing import Damaged, Record
from pagecrawl.archive.importing.pairing import ArchivedRequest, Capture, Pairing
from pagecrawl.coordinator.frontier.retries import failure_of
from pagecrawl.model import spool
from pagecrawl.model.bodies import unpack
from pagecrawl.model.filetypes import is_asset_type
from pagecrawl.model.records import (
    PAGE_TYPES,
    REDIRECT_STATUSES,
    Failure,
    Response,
    Result,
    Target,
    Visit,
)
from pagecrawl.model.urls import canonical, is_web, path_of, redirect_target, resolve
from pagecrawl.parse.links import LinkFinder
from pagecrawl.store.writer import CrawlWriter

CAPTURE_TYPES = ("response", "resource", "revisit")


class _Kept(NamedTuple):
    rank: tuple[bool, bool, float]  # whether it loaded; whether it redirects; when
    depth: int


class Captures:
    def __init__(self, writer: CrawlWriter, answers: Answers) -> None:
        self.held_bytes = 0  # that the writer has been given
        self._writer = writer
        self._answers = answers
        self._finder = LinkFinder()
        self._kept: dict[str, _Kept] = {}
        self._payloads: dict[str, tuple[Response, bool]] = {}  # with noindex; by id, digest, URL
        self._revisits: list[tuple[Target, dict[str, str], Response]] = []
        self._pairing = Pairing(self._take_capture)

    def take(self, record: Record) -> None:
        if record.type == "request":
            self._pairing.add_request(record)
        elif url := captured_url(record):
            result = self._answers.read(url, record)
            try:
                record.block.finish()
                capture = Capture(url, record, result, _date_of(record))
            except Damaged:
                if isinstance(result, Response) and result.spool:
                    spool.discard(result.spool)
                raise
            self._pairing.add_capture(capture)
        else:
            record.block.finish()

    def finish(self) -> None:
        """A revisit may stand before the capture that it refers to, or in another file."""
        self._pairing.finish()
        for target, fields, head in self._revisits:
            if not self._resolve(target, fields, head):
                earlier = self._writer.past.response(target.url)
                if earlier and (head.status == 304 or _has_digest(earlier, fields)):
                    result: Result = earlier._replace(
                        fetched_at=head.fetched_at, source="unchanged"
                    )
                else:
                    message = "a revisit of a capture that is in none of the imported files"
                    result = Failure("protocol", message)
                self._keep(self._visit_of(target, result), head.fetched_at)

    def _take_capture(self, capture: Capture, request: ArchivedRequest) -> None:
        url, record, result, date = capture
        fields, (method, referrer) = record.fields, request
        depth = self._kept[referrer].depth + 1 if referrer in self._kept else 0
        target = Target(url, depth, referrer)
        if method != b"GET":
            self._keep(target.ends("skipped", "not-get"), date)
            return
        if path_of(url) == "/robots.txt":
            self._keep(target.ends("skipped", "robots-file"), date)
            return
        if isinstance(result, Response):
            result = result._replace(fetched_at=date, seconds=0.0)
            if result.status == 304 or (record.type == "revisit" and result.status < 300):
                if not self._resolve(target, fields, result):
                    self._revisits.append((target, fields, result))
                return
        visit = self._visit_of(target, result)
        if (response := visit.response) and response.sha256:
            bodiless = response._replace(packed=None, spool=None)
            payload = bodiless._replace(headers=()), visit.noindex
            keys = url, fields.get("warc-record-id"), fields.get("warc-payload-digest")
            self._payloads.update(dict.fromkeys(filter(None, keys), payload))
            # Also if a later capture is kept in its stead, since a revisit may yet refer to it.
            self._writer.add_body(response)
            self.held_bytes += len(response.packed or b"")
            visit = visit._replace(response=bodiless)
        self._keep(visit, date)

    def _resolve(self, target: Target, fields: dict[str, str], head: Response) -> bool:
        """Keep a revisit with the body of its original, if that has been met."""
        keys = [fields.get("warc-refers-to"), fields.get("warc-payload-digest")]
        if head.status == 304 and not any(keys):
            keys.append(target.url)
        payload = next((self._payloads[key] for key in keys if key in self._payloads), None)
        if payload is None:
            return False
        original, noindex = payload
        if head.status == 304:
            headers = (*head.headers, ("Content-Type", original.content_type))
            head = head._replace(status=200, headers=headers)
        response = original._replace(
            status=head.status, headers=head.headers, fetched_at=head.fetched_at
        )
        self._keep(self._visit_of(target, response)._replace(noindex=noindex), head.fetched_at)
        return True

    def _visit_of(self, target: Target, result: Result) -> Visit:
        if isinstance(result, Failure):
            return target.ends("failed", result.kind, message=result.message)
        if result.status in REDIRECT_STATUSES:
            header = result.header("location")
            location = redirect_target(target.url, header) if header else None
            if location and location != target.url:
                return target.ends("redirect", response=result, location=location)
            message = f"HTTP {result.status} with a Location that leads nowhere else"
            return target.ends("failed", "bad-redirect", message=message, response=result)
        if result.status >= 300:
            message = failure_of(result).message
            return target.ends("failed", "http", message=message, response=result)
        is_large_text = result.content_type == "text/plain" and result.size > spool.MAX_HELD_SIZE
        if result.content_type not in PAGE_TYPES or is_large_text:
            is_asset = is_asset_type(result.content_type)
            return target._replace(kind="asset" if is_asset else "file").ends(
                "file", response=result
            )
        body = unpack(result.packed) if result.packed else b""
        noindex = self._finder.find(target.url, body, result).noindex
        return target.ends("page", response=result, noindex=noindex)

    def _keep(self, visit: Visit, date: float) -> None:
        rank = visit.state in ("page", "file"), visit.state == "redirect", date
        if visit.url not in self._kept or rank >= self._kept[visit.url].rank:
            self._kept[visit.url] = _Kept(rank, visit.depth)
            self._writer.record(visit)


def captured_url(record: Record) -> str | None:
    """None for a record that holds no answer from the web, such as a DNS look-up or a log."""
    if record.type not in CAPTURE_TYPES:
        return None
    written = record.fields.get("warc-target-uri", "")
    url = resolve(None, written)
    if url is None and (is_web(written) or not written):
        raise Damaged
    return canonical(url) if url and is_web(url) else None


def _date_of(record: Record) -> float:
    try:
        date = datetime.fromisoformat(record.fields.get("warc-date", ""))
        return date.replace(tzinfo=date.tzinfo or UTC).timestamp()
    except ValueError:
        raise Damaged from None


def _has_digest(response: Response, fields: dict[str, str]) -> bool:
    if response.packed is None:
        return False
    digest = "sha1:" + b32encode(sha1(unpack(response.packed)).digest()).decode()
    return digest == fields.get("warc-payload-digest")
