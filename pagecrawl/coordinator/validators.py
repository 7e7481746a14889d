"""On a refresh: which earlier answer a 304 may stand for, and the conditions that ask for one.

A site's validators are often the same for all users and languages, so a 304 vouches for an answer
only if that was asked for in the same way (RFC 9111, 4.1).
"""

import json
from collections.abc import Callable

from pagecrawl.model.config import Config
from pagecrawl.model.kinds import wants_body
from pagecrawl.model.recorder import Recorder
from pagecrawl.model.records import NEGOTIATING_HEADERS, Request

_CONDITIONS = {"etag": "If-None-Match", "last-modified": "If-Modified-Since"}
_ASKER_NOTE = "asker"
_OPTIONS_NOTE = "options"  # all that a run of version 0.1 has


class Validators:
    """`identity` gives what stands for the crawl's credentials, or "" if it has none."""

    def __init__(self, config: Config, recorder: Recorder, identity: Callable[[], str]) -> None:
        self._config = config
        self._recorder = recorder
        given = {name.lower(): value for name, value in config.header}
        self._asker = {name: given.get(name, "") for name in NEGOTIATING_HEADERS}
        self._asker["user-agent"] = given.get("user-agent", config.user_agent)
        self._asker["credentials"] = identity() if recorder.keeps_anything else ""
        noted: dict[str, str | None] = dict(self._asker)
        if recorder.resumed:  # where its parts differ, the run is like no other
            before = recorder.noted(_ASKER_NOTE) or recorder.noted(_OPTIONS_NOTE)
            noted |= dict.fromkeys(self._differences(before))
        recorder.note(_ASKER_NOTE, json.dumps(noted).encode())

    def added_to(self, request: Request, url: str) -> Request:
        """`url` is the page's in the crawl file, with its route if it has one."""
        earlier = self._recorder.past.response(url, with_body=False)
        if not (earlier and any(map(earlier.header, _CONDITIONS))):
            return request
        if not wants_body(request, earlier.content_type, self._config):
            return request
        note = self._recorder.past.note
        differences = self._differences(note(url, _ASKER_NOTE) or note(url, _OPTIONS_NOTE))
        varies_by = earlier.varies_by()
        if not differences.isdisjoint({"credentials", *varies_by}):
            return request
        # Of what is not recorded, only an entity tag can tell: it names the variant.
        is_unsure = "*" in varies_by or ("cookie" in varies_by and request.header("cookie"))
        conditions = tuple(
            (_CONDITIONS[validator], value)
            for validator in (["etag"] if is_unsure else _CONDITIONS)
            if (value := earlier.header(validator)) and value.isprintable()
        )
        if not conditions:
            return request
        stored = self._recorder.past.response(url)
        return request._replace(headers=request.headers + conditions, stored=stored)

    def _differences(self, note: bytes | None) -> set[str]:
        """A run that says nothing of itself counts as one with no credentials and the defaults."""
        noted = json.loads(note or "{}")
        before = {"user-agent": noted.get("user_agent", self._config.user_agent), **noted}
        if before.get("credentials") is False:
            del before["credentials"]
        return {name for name, value in self._asker.items() if value != before.get(name, "")}
