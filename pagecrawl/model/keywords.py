"""A command's options as a program gives them: as keywords, and one value where many may be."""

import inspect
import re
from collections.abc import Callable, Iterable
from typing import Any, TypeVar

from pagecrawl.model.errors import UsageError

Made = TypeVar("Made")


def call(make: Callable[..., Made], *first: object, **options: object) -> Made:
    """None stands for the default. A parameter whose default is () is handed a list of texts."""
    parameters = inspect.signature(make).parameters
    for name in options:
        if name not in list(parameters)[len(first) :]:
            raise UsageError(f"unknown option {name!r}")
    given = {
        name: texts(value) if parameters[name].default == () else value
        for name, value in options.items()
        if value is not None
    }
    return make(*first, **given)


def take(options: dict[str, Any], make: Callable[..., Made], *first: object) -> Made:
    """As `call`, with those of the options that `make` knows, which leave `options`."""
    names = options.keys() & inspect.signature(make).parameters
    return call(make, *first, **{name: options.pop(name) for name in names})


def texts(value: object) -> list[str]:
    is_many = isinstance(value, Iterable) and not isinstance(value, str)
    return [_text(each) for each in value] if is_many else [_text(value)]  # type: ignore[attr-defined]


def words(value: object) -> list[str]:
    """Also "a,b" and "a b" are two."""
    return re.findall(r"[^\s,]+", ",".join(texts(value)))


def _text(value: object) -> str:
    if not isinstance(value, re.Pattern):
        return str(value)
    flags = "".join(name for name in "aimsx" if value.flags & getattr(re, name.upper()))
    return f"(?{flags}){value.pattern}" if flags else str(value.pattern)
