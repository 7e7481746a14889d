"""What a command tells the person who runs it, apart from its data."""

import sys

from pagecrawl.model.terminal import printable


def say(message: str) -> None:
    print(printable(message), file=sys.stderr)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
