"""The crawler one step at a time, for programs that keep a loop of their own."""

import time
import weakref
from collections.abc import Callable
from typing import Any, Self

from pagecrawl.api.documents import as_step
from pagecrawl.model.config import Config
from pagecrawl.model.records import Visit
from pagecrawl.model.summary import Summary, Tally
from pagecrawl.run.run import Run, is_seed_problem

Step = tuple[str | None, str | None, str | None]


class Crawler:
    """Takes the crawl options as keywords. It writes a crawl file only if `db` names one."""

    def __init__(self, processes: int = 10, **options: Any) -> None:
        self._options = {"processes": processes, **options}
        self._config = Config.from_options(**self._options)
        self._run: Run | None = None
        self._close_run: Callable[[], object] = lambda: None
        self.last_visit: Visit | None = None  # the record behind get_page's latest result

    @property
    def settings(self) -> Config:
        """The options that the next `set_url` will use."""
        return self._config

    @property
    def resumed(self) -> bool:
        """Whether `set_url` took up an earlier run of the crawl file."""
        return self._run is not None and self._run.resumed

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def config(
        self, domain: bool | None = None, noquery: bool | None = None, **options: Any
    ) -> None:
        """Change options, from the next `set_url` on. `domain=False` follows links to any host."""
        options = {**self._options, **options}
        if domain is not None and (not domain or options.get("scope") == "any"):
            options["scope"] = "site" if domain else "any"
        if noquery is not None:
            options["no_query"] = noquery
        self._config = Config.from_options(**options)
        self._options = options

    def set_url(self, url: str) -> None:
        """Start anew from this seed. Results of the previous one are dropped."""
        self.close()
        self._run = Run(url, self._config)
        # Also when the crawler is dropped, or the program ends.
        self._close_run = weakref.finalize(self, self._run.close)

    def get_page(self, timeout: float = 0.05) -> Step | None:
        """(url, page, err); (None, None, None) if none is ready in time; None at the end."""
        run = self._run
        if run is None:
            return None
        give_up = time.monotonic() + timeout
        while not run.over:
            try:
                visit = run.next_visit(max(0.0, give_up - time.monotonic()))
            except BaseException:
                self.close()
                raise
            if visit and (visit.state in ("page", "failed") or is_seed_problem(visit)):
                self.last_visit = visit
                return as_step(visit)
            if not run.over and time.monotonic() >= give_up:
                return None, None, None
        self.close()
        run.conclude()
        return None

    def pause(self) -> None:
        """Commit what has loaded, and leave the time until the next `get_page` out of `seconds`."""
        if self._run and not self._run.over:
            self._run.pause()

    def n_links(self) -> int:
        return self._run.tally.states.total() if self._run else 0

    def summary(self) -> Summary:
        return self._run.summary() if self._run else Tally().summary("finished", 0)

    def close(self) -> None:
        """Let the workers go. A crawl file that is not finished resumes later."""
        self._close_run()
