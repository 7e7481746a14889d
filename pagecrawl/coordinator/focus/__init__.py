"""A crawl that loads the most promising links first: --about, and the library's `priority`.

Only the order changes. A crawl that has neither imports no more of this package.
"""

from collections.abc import Callable
from typing import TYPE_CHECKING

from pagecrawl.coordinator.hooks import Priority
from pagecrawl.model.config import Config
from pagecrawl.model.recorder import Recorder

if TYPE_CHECKING:
    from pagecrawl.coordinator.focus.ranks import Ranks

_NOTE = "about"


def ranks_for(
    config: Config,
    priority: Priority | None,
    recorder: Recorder,
    wanted: Callable[[str], str | None],
) -> "Ranks | None":
    """A resumed run keeps its subject, unless it is given another order."""
    about = config.about
    if about is not None:
        recorder.note(_NOTE, about.encode(errors="replace"))
    elif recorder.resumed and config.order == "random":
        about = recorder.noted(_NOTE).decode()
    if not (about or priority):
        return None
    from pagecrawl.coordinator.focus.ranks import ByFunction, Ranks
    from pagecrawl.coordinator.focus.subject import Subject

    ranks = Ranks(
        ByFunction(priority) if priority else Subject(about or ""), wanted, config.renders
    )
    ranks.restore(recorder)
    return ranks
