"""Signal handlers that last for a block."""

import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager


@contextmanager
def handling(handler: Callable[[int], None], *numbers: int) -> Iterator[None]:
    with ExitStack() as stack:
        if threading.current_thread() is threading.main_thread():  # no other may set a handler
            for number in numbers:
                before = signal.signal(number, lambda received, frame: handler(received))
                stack.callback(signal.signal, number, before)
        yield


def termination_signals() -> list[int]:
    """SIGTERM, and the SIGHUP of a closed terminal unless nohup has it ignored."""
    if sys.platform == "win32" or signal.getsignal(signal.SIGHUP) == signal.SIG_IGN:
        return [signal.SIGTERM]
    return [signal.SIGTERM, signal.SIGHUP]


def exit_status_after(number: int) -> int:
    return 128 + number
