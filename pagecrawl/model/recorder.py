"""What the coordinator needs of the place where a run is kept. store/writer.py is that place."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from pagecrawl.model.records import Kind, KnownUrl, Response, State, Visit
from pagecrawl.model.summary import RunWarning, Tally

NOISE_NOTE = "noise "  # and a host; `changes` reads these too
HISTORY_NOTE = "history "  # and a URL; a refresh inherits these

# url, state, depth, referrer, kind, sha256, and whether it had no news in a run with a trap
EarlierUrl = tuple[str, State, int, str | None, Kind, bytes | None, bool]


class Recorder:
    """As it stands, it is the recorder of a run that keeps nothing."""

    keeps_anything = False
    resumed = False
    has_earlier_runs = False
    run_number = 1
    seconds_before = 0.0

    def record(self, visit: Visit) -> None:
        """Replace whatever is recorded of the URL."""

    def move(self, url: str, depth: int, referrer: str | None) -> None:
        """A shorter path to a recorded URL was found."""

    def warn(self, warnings: Sequence[RunWarning]) -> None:
        """Replace the run's warnings: those that its counts alone do not show."""

    def note(self, key: str, value: bytes) -> None:
        """Keep what the coordinator has learnt, for when the run is resumed."""

    def commit(self, seconds: float) -> None:
        """Make all of the above last, together."""

    def start_commit(self, seconds: float) -> None:
        """The same, without waiting for the disk. A later call raises if it failed."""

    def close(self, seconds: float, state: str) -> None:
        """Commit, and end the run in this state."""

    def tally(self) -> Tally:
        return Tally()

    def notes(self, prefix: str) -> Iterator[tuple[str, bytes]]:
        """Those whose keys start so, in the order of their keys."""
        return iter(())

    def settings_before(self) -> dict[str, Any]:
        """Those of the command that last worked on a resumed run."""
        return {}

    def known_urls(self) -> Iterator[KnownUrl]:
        return iter(())

    def pages_by_host(self) -> Counter[str]:
        return Counter()

    def stored(self, url: str, with_body: bool = True) -> Visit | None:
        """What this run has committed of a URL."""
        return None

    def latest_pages(self, prefix: str) -> Iterator[Visit]:
        """The committed pages whose URLs start so, with bodies; then those of earlier runs."""
        return iter(())

    def pages_sized(self, prefix: str, sizes: range) -> Iterator[Visit]:
        """The same of this run alone, if their bodies have one of these sizes."""
        return iter(())

    def earlier_note(self, url: str, key: str) -> bytes | None:
        """A note of the run from which `earlier` takes the URL."""
        return None

    def earlier_urls(self) -> Iterator[EarlierUrl]:
        """What earlier runs from the same seeds got an answer for, each URL as it last stood."""
        return iter(())

    def differences_from_before(self) -> list[str]:
        """The seeds and filters in which the run before differed."""
        return []

    def inherit(self, everything: bool) -> bool:
        """Take over the pages' histories; and with `everything` the pages too, if that is sound."""
        return False

    def earlier(self, url: str, with_body: bool = True) -> Response | None:
        """The URL as the latest earlier run that loaded it has it; a page with its body."""
        return None
