"""What the coordinator needs of the place where a run is kept. store/writer.py is that place."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from pagecrawl.model.records import Kind, KnownUrl, Response, State, Visit
from pagecrawl.model.summary import RunWarning, Tally

NOISE_NOTE = "noise "  # and a host; `changes` reads these too
HISTORY_NOTE = "history "  # and a URL; a refresh inherits these

# url, state, depth, referrer, kind, sha256, and whether it had no news in a run with a trap
EarlierUrl = tuple[str, State, int, str | None, Kind, bytes | None, bool]


class Past:
    """The runs before this one. As it stands, there are none."""

    exists = False
    differences: Sequence[str] = ()  # the seeds and filters in which the last of them differed

    def response(self, url: str, with_body: bool = True) -> Response | None:
        """The URL as the latest run that loaded it has it; a page with its body."""
        return None

    def note(self, url: str, key: str) -> bytes | None:
        """A note of that same run."""
        return None

    def urls(self) -> Iterable[EarlierUrl]:
        """What runs from the same seeds got an answer for, each URL as it last stood."""
        return ()


class Recorder:
    """As it stands, it is the recorder of a run that keeps nothing."""

    keeps_anything = False
    resumed = False
    run_number = 1
    seconds_before = 0.0
    settings_before: Mapping[str, Any] = {}  # of the command that last worked on a resumed run
    past = Past()

    def record(self, visit: Visit) -> None:
        """Replace whatever is recorded of the URL."""

    def move(self, url: str, depth: int, referrer: str | None) -> None:
        """A shorter path to a recorded URL was found."""

    def warn(self, warnings: Sequence[RunWarning]) -> None:
        """Replace the run's warnings: those that its counts alone do not show."""

    def note(self, key: str, value: bytes) -> None:
        """Keep what the coordinator has learnt, for when the run is resumed."""

    def commit(self, seconds: float, wait: bool = True) -> None:
        """Make all of the above last, together. Without `wait`, a later call raises a failure."""

    def close(self, seconds: float, state: str) -> None:
        """Commit, and end the run in this state."""

    def tally(self) -> Tally:
        return Tally()

    def notes(self, prefix: str) -> Iterator[tuple[str, bytes]]:
        """Those whose keys start so, in the order of their keys."""
        return iter(())

    def noted(self, key: str, default: bytes = b"") -> bytes:
        return dict(self.notes(key)).get(key, default)

    def known_urls(self) -> Iterator[KnownUrl]:
        return iter(())

    def stored(self, url: str, with_body: bool = True) -> Visit | None:
        """What this run has committed of a URL."""
        return None

    def pages(self, prefix: str, sizes: range | None = None) -> Iterator[Visit]:
        """Committed pages whose URLs start so, with bodies.

        All of this run that have one of `sizes`; or else the latest few of each run.
        """
        return iter(())

    def inherit(self, everything: bool) -> bool:
        """Take over the pages' histories; and with `everything` the pages too, if that is sound."""
        return False
