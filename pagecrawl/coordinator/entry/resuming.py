"""What a resumed run takes up again: what is pending, and what its options newly allow."""

import json
from collections.abc import Iterator
from typing import Any

from pagecrawl.model.config import RENDER_MODES, Config
from pagecrawl.model.reasons import REASONS, is_transient
from pagecrawl.model.recorder import Recorder
from pagecrawl.model.records import Target
from pagecrawl.model.summary import RunWarning

_OPTIONS_NOTE = "options"
_UNRENDERED = {"render": "never", "click": None, "wait_for": None}
_SELECTORS = (("--click", "click"), ("--wait-for", "wait_for"))
_DENIALS = (401, 403, 407)


class Resumption:
    def __init__(self, config: Config, recorder: Recorder, has_credentials: bool) -> None:
        self._config = config
        self._recorder = recorder
        self._now = json.loads(json.dumps(config.public_settings()))
        self._now["credentials"] = has_credentials
        noted = recorder.noted(_OPTIONS_NOTE)
        before = json.loads(noted) if noted else recorder.settings_before
        # A run of the first release has no word on rendering, since it did none.
        self._before: dict[str, Any] = self._now | (before and _UNRENDERED | dict(before))
        self._lifted = set[str]().union(
            (name for name, why in REASONS.items() if any(map(self._changed, why.lifted_by))),
            ("max-pages-per-host",) if config.resume else (),
            ("trap", "duplicate"),  # what was learnt of them is kept, and decides again
        )
        # Stored pages may have links, or lie on shorter paths, that nobody looked for.
        depth_is_new = self._before["max_depth"] is None and config.max_depth is not None
        self.rereads_pages = depth_is_new or any(
            map(self._added, ("text_links", "assets", "credentials"))
        )
        self.wants_sitemaps = self._added("sitemap")
        self.looks_at_pages = self.rereads_pages or self.wants_sitemaps

    def reconsiders(self, target: Target, reason: str | None, status: int | None) -> bool:
        """Whether a URL that was skipped or failed so goes through admission again."""
        if reason == "max-depth":
            return self._config.max_depth is None or target.depth <= self._config.max_depth
        if reason in self._lifted:
            return True
        if status in _DENIALS:
            return self._changed("user_agent") or bool(self._now["credentials"])
        return self._config.resume and is_transient(reason, status)

    def warnings(self) -> Iterator[RunWarning]:
        late = ["credentials"] if self._added("credentials") else []
        if RENDER_MODES.index(self._now["render"]) > RENDER_MODES.index(self._before["render"]):
            late.append(f"--render {self._now['render']}")
        late += [flag for flag, name in _SELECTORS if self._now[name] and self._changed(name)]
        if not late:
            return
        message = (
            f"Some pages were loaded without {' and '.join(late)}, and may show more than is"
            " stored; that needs a new run (leave out --resume, or add --restart)."
        )
        yield RunWarning(code="needs-new-run", message=message)

    def done(self) -> None:
        """All that the options open is pending now, and commits with this note."""
        # What the first pages lacked, they lack for good.
        options = self._now | {name: self._before[name] for name in ("credentials", *_UNRENDERED)}
        self._recorder.note(_OPTIONS_NOTE, json.dumps(options).encode())

    def _changed(self, name: str) -> bool:
        return bool(self._now[name] != self._before[name])

    def _added(self, name: str) -> bool:
        return bool(self._now[name] and not self._before[name])
