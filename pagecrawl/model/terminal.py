"""The terminal: text from a site made safe to print there, the log, and signals."""

import errno
import io
import logging
import os
import re
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

# C0 and C1 controls, what breaks lines or reorders the text around it, and what XML cannot hold.
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def printable(text: object, keep: str = "") -> str:
    """`text` with each control character spelled out, except those in `keep`."""
    return _UNSAFE.sub(
        lambda match: match[0] if match[0] in keep else ascii(match[0])[1:-1], str(text)
    )


def say(message: str) -> None:
    """What a command tells the person who runs it, apart from its data."""
    print(printable(message), file=sys.stderr)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


@contextmanager
def logging_to(show: Callable[[str], object], level: int = logging.INFO) -> Iterator[None]:
    """Within the block, `show` gets each line of the package's log."""

    class Handler(logging.Handler):
        def emit(self, record: logging.LogRecord) -> None:
            show(record.getMessage())

    log, handler = logging.getLogger("pagecrawl"), Handler(level)
    with ExitStack() as stack:
        stack.callback(log.setLevel, log.level)
        stack.callback(log.removeHandler, handler)
        log.setLevel(min(level, log.getEffectiveLevel()))
        log.addHandler(handler)
        yield


def prepare_streams() -> None:
    """No character ends a command. A pipe on Windows gets UTF-8, and not an 8-bit code page."""
    is_utf8 = sys.platform == "win32" and not os.environ.get("PYTHONIOENCODING")
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8" if is_utf8 else None, errors="backslashreplace")


def is_closed_pipe(error: Exception) -> bool:
    """As after `| head`. Windows calls a write to such a pipe an invalid argument."""
    if sys.platform == "win32" and isinstance(error, OSError) and error.errno == errno.EINVAL:
        return error.filename is None and not sys.stdout.seekable()
    return isinstance(error, BrokenPipeError)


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
