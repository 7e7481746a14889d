"""A Tk window that drives a crawler. Nothing outside this package imports tkinter."""

import gc
import sys
from collections.abc import Callable

from pagecrawl.gui.crawlers import Stepwise, adapter_for
from pagecrawl.model.errors import PagecrawlError

# The window gives up the GIL at every call into Tk, and waits this long for a busy crawl.
SWITCH_SECONDS = 0.0005


def crawling(crawler: Stepwise, seed: str = "", db_for: Callable[[str], str] | None = None) -> None:
    """Show the window until it is closed. `db_for(seed)` names the crawl file of each address."""
    try:
        import tkinter
    except ImportError:
        raise PagecrawlError(
            "the window needs tkinter, which this Python lacks (on Debian: apt install python3-tk)"
        ) from None
    from pagecrawl.gui.window import Window

    try:
        window = Window(adapter_for(crawler, db_for), seed)
    except tkinter.TclError as error:
        raise PagecrawlError(f"the window cannot be opened: {error}") from None
    usual = sys.getswitchinterval()
    sys.setswitchinterval(SWITCH_SECONDS)
    try:
        window.mainloop()
    finally:
        sys.setswitchinterval(usual)
        window.close()
        del window
        gc.collect()  # Tcl aborts the process if another thread happens to free its interpreter
