"""Standard output and error, and text from a site made safe to print there."""

import errno
import io
import os
import re
import sys

# C0 and C1 controls, and the characters that break lines or reorder the text around them.
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: object, keep: str = "") -> str:
    """`text` with each control character spelled out, except those in `keep`."""
    return _UNSAFE.sub(
        lambda match: match[0] if match[0] in keep else ascii(match[0])[1:-1], str(text)
    )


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
