"""The types of options' values: how people may write one, and which are valid."""

import math
import os
import re
from collections.abc import Callable, Iterable, Mapping
from datetime import timedelta
from typing import Any, NamedTuple

from pagecrawl.model.errors import UsageError

_SECONDS = {"": 1, "ms": 0.001, "s": 1, "m": 60, "h": 3600, "d": 86400, "w": 604800}
_BYTES = {"": 1, "k": 2**10, "m": 2**20, "g": 2**30}
_NUMBER = r"(\d+\.?\d*|\.\d+)\s*"


class Value(NamedTuple):
    shown: str  # in --help
    is_valid: Callable[[Any], object]  # of a value that has been converted
    rule: str  # what it must be
    convert: Callable[[Any], Any] = lambda value: value
    repeats: bool = False
    choices: tuple[str, ...] | None = None
    from_text: Callable[[str], Any] = str  # what the command line does before `convert`

    def read(self, written: Any, name: str) -> Any:
        """Converted and checked. Errors call it `name`, and quote nothing that may be secret."""
        try:
            value = self.convert(written)
        except UsageError as error:
            raise UsageError(f"{name}: {error}") from None
        except (OverflowError, TypeError, ValueError):
            raise UsageError(f"{name} must be {self.rule}") from None
        self.check(value, name)
        return value

    def check(self, value: Any, name: str) -> None:
        if not self.is_valid(value):
            raise UsageError(f"{name} must be {self.rule}")


def parse_duration(value: str | float | timedelta) -> float:
    """Seconds, from a number, a timedelta or text such as "90", "1.5h" and "30d"."""
    if isinstance(value, timedelta):
        value = value.total_seconds()
    elif isinstance(value, str):
        match = re.fullmatch(_NUMBER + "(ms|[smhdw]?)", value.strip().lower())
        if not match:
            raise UsageError(f"{value!r} is not a duration such as 0.5, 90s, 15m, 1h or 30d")
        value = float(match[1]) * _SECONDS[match[2]]
    if not 0 <= value < math.inf:
        raise UsageError(f"{value} is not a duration")
    return float(value)


def parse_size(value: str | float) -> int:
    """Bytes, from a number or text such as "500k" and "32MiB"."""
    if not isinstance(value, str):
        return int(value) if isinstance(value, float) else value
    match = re.fullmatch(_NUMBER + "([kmg]?)(?:i?b)?", value.strip().lower())
    if not match:
        raise UsageError(f"{value!r} is not a size such as 65536, 500k or 32M")
    return int(float(match[1]) * _BYTES[match[2]])


def count(least: float) -> Value:
    rule = f"a whole number, {least} or more" if least >= 0 else "a whole number"
    return Value("N", lambda value: type(value) is int and value >= least, rule, from_text=int)


def choice(*choices: str) -> Value:
    shown, rule = f"{{{','.join(choices)}}}", f"one of {', '.join(choices)}"
    return Value(shown, choices.__contains__, rule, choices=choices)


def text(shown: str, convert: Callable[[Any], str] = os.fspath) -> Value:
    return Value(shown, _is_text, "text", convert)


def texts(shown: str, check: Callable[[str], object] = str) -> Value:
    """One or many. `check` may refuse one with a UsageError."""

    def convert(value: Any) -> tuple[str, ...]:
        given = value.values() if isinstance(value, Mapping) else as_list(value)
        for each in (converted := tuple(map(_as_text, given))):
            check(each)
        return converted

    return Value(shown, are_texts, "text", convert, repeats=True)


def listed(shown: str, pattern: str, what: str) -> Value:
    """Words in any case, also as "a,b", each of which must match the pattern."""

    def convert(value: Any) -> tuple[str, ...]:
        for word in words(value):
            if not re.fullmatch(pattern, word.lower()):
                raise UsageError(f"{word!r} is not {what}")
        return tuple(map(str.lower, words(value)))

    return Value(shown, are_texts, "text", convert, repeats=True)


def pairs(shown: str, separator: str, strip: bool = False) -> Value:
    def convert(value: Any) -> tuple[tuple[str, str], ...]:
        items = value.items() if isinstance(value, Mapping) else as_list(value)
        split = [each.split(separator, 1) if isinstance(each, str) else each for each in items]
        if any(len(pair) != 2 for pair in split):
            raise UsageError(f"expected NAME{separator}VALUE")
        return tuple((str(a).strip(), str(b).strip() if strip else str(b)) for a, b in split)

    return Value(shown, lambda value: all(map(are_texts, value)), "pairs", convert, True)


def are_texts(value: object) -> bool:
    return isinstance(value, tuple) and all(isinstance(each, str) for each in value)


def as_list(value: Any) -> Iterable[Any]:
    return value if isinstance(value, Iterable) and not isinstance(value, str) else [value]


def words(value: object) -> list[str]:
    """Of one value or many; "a,b" and "a b" are two."""
    return re.findall(r"[^\s,]+", ",".join(map(str, as_list(value))))


def _is_text(value: object) -> bool:
    return isinstance(value, str) and "\0" not in value


def _as_text(value: Any) -> str:
    if not isinstance(value, re.Pattern):
        return str(os.fspath(value))
    flags = "".join(letter for letter in "imsxa" if value.flags & getattr(re, letter.upper()))
    return f"(?{flags}){value.pattern}" if flags else str(value.pattern)


def _check_pattern(pattern: str) -> None:
    try:
        re.compile(pattern)
    except (re.error, OverflowError, RecursionError) as error:
        raise UsageError(f"{pattern!r} is not a regular expression: {error}") from None


def _is_seconds(value: object) -> bool:
    return isinstance(value, int | float) and 0 <= value < math.inf


SWITCH = Value(
    "",
    lambda value: isinstance(value, int),
    "true or false",
    lambda value: value if isinstance(value, str) else bool(value),  # "false" is not true
)
DURATION = Value("DURATION", _is_seconds, "a duration", parse_duration)
DEADLINE = Value("S", lambda value: _is_seconds(value) and value, "more than 0", parse_duration)
SIZE = count(1)._replace(shown="BYTES", convert=parse_size, from_text=str)
RUNS = count(1)._replace(
    shown="N|all",
    from_text=str,
    convert=lambda value: (
        2**31 if value == "all" else int(value) if isinstance(value, str) else value
    ),
)
RUN = count(1)._replace(shown="RUN")
PATTERNS = texts("RE", _check_pattern)
_TYPES = listed(
    "TYPES",
    r"(\*?\.)?[\w+-]+(\.[\w+-]+)*|[\w.+-]+/([\w.+-]+|\*)",
    "an extension, a media type such as image/*, or all",
)
FILE_TYPES = _TYPES._replace(
    convert=lambda value: tuple(each.lstrip("*.") for each in _TYPES.convert(value))
)
CREDENTIALS = Value(
    "USER:PASSWORD",
    lambda value: ":" in value,
    "USER:PASSWORD",
    lambda value: value if isinstance(value, str) else ":".join(value),
)
WORDS = Value(
    "WORDS",
    lambda value: not value or any(map(str.isalnum, value)),
    "at least one word to look for",
    lambda value: " ".join(as_list(value)),
)
CACHE = Value(
    "DIR|URI",
    lambda value: not isinstance(value, int | float | list),
    "a folder, a URI or a cache object",
    lambda value: os.fspath(value) if isinstance(value, os.PathLike) else value,
)
