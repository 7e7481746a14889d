"""`--config FILE`: a command's options from a TOML file, whose values are as the library's."""

import re
import tomllib
from collections.abc import Callable, Collection, Iterable, Mapping
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from pagecrawl.model.errors import UsageError
from pagecrawl.model.options import Option
from pagecrawl.model.values import SWITCH
from pagecrawl.parse.textfile import read_lines, require_utf8

Declared = Mapping[str, Option]


def read_job(
    path: str, command: str, commands: Collection[str], options_of: Callable[[str], Declared]
) -> dict[str, Any]:
    """The file's settings for one command. All of it is checked, so that no fault shows late."""
    document, options = _load(path), options_of(command)
    tables = {name: document.pop(name) for name in commands if _is_table(document.get(name))}
    for key, value in document.items():
        if not any(_name_of(key, value) in options_of(each) for each in (command, *commands)):
            if _is_table(value):
                raise UsageError(f"{path}: unknown table [{key}]{_nearest(key, commands)}")
            known = (name for each in commands for name in options_of(each))
            raise UsageError(f"{path}: unknown key {key!r}{_nearest(key, known)}")
    shared = {key: value for key, value in document.items() if _name_of(key, value) in options}
    own = {name: _read(options_of(name), tables[name], f"{path}, [{name}]") for name in tables}
    return overruled(_read(options, shared, path), own.get(command, {}), options)


def overruled(losers: dict[str, Any], winners: dict[str, Any], options: Declared) -> dict[str, Any]:
    """Both, less the losers that a winner excludes. A switch that is off excludes nothing."""
    active = [name for name, value in winners.items() if value is not False and value != ()]
    return {
        name: value
        for name, value in losers.items()
        if not any(
            name in options[each].excludes or each in options[name].excludes for each in active
        )
    } | winners


def _load(path: str) -> dict[str, Any]:
    try:
        lines = read_lines(Path(path).expanduser().read_bytes())
    except OSError as error:
        raise UsageError(f"cannot read the job file {path}: {error.strerror}") from None
    for number, line in enumerate(lines, 1):
        require_utf8(re.sub(r"""^\s*#.*|#[^"']*$""", "", line), path, number)
    try:
        return tomllib.loads("\n".join(lines) + "\n")
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        hint = "text needs quotes, and 'single' ones if it holds a backslash"
        raise UsageError(f"{path} is not valid TOML: {error}; {hint}") from None


def _is_table(value: Any) -> bool:
    first = value[0] if isinstance(value, list) and value else value
    return isinstance(first, dict)


def _read(options: Declared, table: Any, place: str) -> dict[str, Any]:
    if isinstance(table, list):
        raise UsageError(f"{place}: write this table once, and use a second file for another")
    settings = {}
    for key, value in table.items():
        if (name := _name_of(key, value)) not in options:
            raise UsageError(f"{place}: unknown key {key!r}{_nearest(key, options)}")
        if name in settings:
            raise UsageError(f"{place}: {key} is set twice, under two spellings")
        wanted = options[name].value
        if isinstance(value, bool) != (wanted is SWITCH):  # Python would take either for the other
            raise UsageError(f"{place}: {key} must be {wanted.rule}")
        settings[name] = wanted.read(value, f"{place}: {key}")
    return settings


def _name_of(key: str, value: Any) -> str:
    if key == "seeds" and (isinstance(value, list) or "://" in str(value)):
        return "seed"  # the URLs themselves, where --seeds takes a file of them
    return key.replace("-", "_")


def _nearest(key: str, known: Iterable[str]) -> str:
    [nearest] = get_close_matches(key.lower().replace("-", "_"), known, 1, cutoff=0)
    return f"; the nearest valid one is {nearest.replace('_', '-')!r}"
