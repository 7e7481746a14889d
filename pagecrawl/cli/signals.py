"""Signal handlers that last for a block."""

import signal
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


def exit_status_after(number: int) -> int:
    return 128 + number
