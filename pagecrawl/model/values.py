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
_FILE_TYPE = r"[\w+-]+(\.[\w+-]+)*|[\w.+-]+/([\w.+-]+|\*)"


class Value(NamedTuple):
    placeholder: str | None  # in --help; None for a switch or a choice
    is_valid: Callable[[Any], object]  # of a value that has been converted
    rule: str  # what it must be
    convert: Callable[[Any], Any] = lambda value: value
    repeats: bool = False
    choices: tuple[str, ...] | None = None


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


def parse_size(value: str | int) -> int:
    """Bytes, from a number or text such as "500k" and "32MiB"."""
    if not isinstance(value, str):
        return value
    match = re.fullmatch(_NUMBER + "([kmg]?)(?:i?b)?", value.strip().lower())
    if not match:
        raise UsageError(f"{value!r} is not a size such as 65536, 500k or 32M")
    return int(float(match[1]) * _BYTES[match[2]])


def count(least: float) -> Value:
    rule = f"a whole number, {least} or more" if least >= 0 else "a whole number"
    return Value("N", lambda value: isinstance(value, int) and value >= least, rule)


def choice(*choices: str) -> Value:
    return Value(None, choices.__contains__, f"one of {', '.join(choices)}", choices=choices)


def text(placeholder: str, convert: Callable[[Any], str] = os.fspath) -> Value:
    return Value(placeholder, lambda value: isinstance(value, str), "text", convert)


def texts(placeholder: str, convert: Callable[[Any], Any] | None = None) -> Value:
    return Value(placeholder, are_texts, "text", convert or _texts, repeats=True)


def pairs(placeholder: str, separator: str, strip: bool = False) -> Value:
    def convert(value: Any) -> tuple[tuple[str, str], ...]:
        items = value.items() if isinstance(value, Mapping) else _as_list(value)
        split = [each.split(separator, 1) if isinstance(each, str) else each for each in items]
        if any(len(pair) != 2 for pair in split):
            raise UsageError(f"expected NAME{separator}VALUE")
        return tuple((str(a).strip(), str(b).strip() if strip else str(b)) for a, b in split)

    return Value(placeholder, lambda value: all(map(are_texts, value)), "pairs", convert, True)


def are_texts(value: object) -> bool:
    return isinstance(value, tuple) and all(isinstance(each, str) for each in value)


def _as_list(value: Any) -> Iterable[Any]:
    return [value] if isinstance(value, str | re.Pattern) else value


def _texts(value: Any) -> tuple[str, ...]:
    values = value.values() if isinstance(value, Mapping) else _as_list(value)
    return tuple(each if isinstance(each, str) else _pattern_as_text(each) for each in values)


def _pattern_as_text(pattern: re.Pattern[str]) -> str:
    letters = {re.I: "i", re.M: "m", re.S: "s", re.X: "x", re.A: "a"}
    flags = "".join(letter for flag, letter in letters.items() if pattern.flags & flag)
    return f"(?{flags}){pattern.pattern}" if flags else pattern.pattern


def _patterns(value: Any) -> tuple[str, ...]:
    for pattern in (patterns := _texts(value)):
        try:
            re.compile(pattern)
        except (re.error, OverflowError, RecursionError) as error:
            raise UsageError(f"{pattern!r} is not a regular expression: {error}") from None
    return patterns


def _file_types(value: str | Iterable[str]) -> tuple[str, ...]:
    """From "pdf, .MD" or a list of such."""
    written = re.split(r"[\s,]+", ",".join(_as_list(value)))
    entries = [each.lower().removeprefix("*.").removeprefix(".") for each in written if each]
    for entry in entries:
        if not re.fullmatch(_FILE_TYPE, entry):
            raise UsageError(f"{entry!r} is not an extension, a media type such as image/*, or all")
    return tuple(entries)


def _is_seconds(value: object) -> bool:
    return isinstance(value, int | float) and 0 <= value < math.inf


def _path_as_text(value: Any) -> Any:
    return os.fspath(value) if isinstance(value, os.PathLike) else value


SWITCH = Value(None, lambda value: isinstance(value, int), "true or false", bool)
DURATION = Value("DURATION", _is_seconds, "a duration", parse_duration)
DEADLINE = Value("S", lambda value: _is_seconds(value) and value, "more than 0", parse_duration)
SIZE = count(1)._replace(placeholder="BYTES", convert=parse_size)
RUNS = count(1)._replace(
    placeholder="N|all",
    convert=lambda value: (
        2**31 if value == "all" else int(value) if isinstance(value, str) else value
    ),
)
PATTERNS = texts("RE", _patterns)
FILE_TYPES = texts("TYPES", _file_types)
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
    lambda value: " ".join(_as_list(value)),
)
CACHE = Value("DIR|URI", lambda value: True, "a folder, a URI or a cache object", _path_as_text)
