"""`--config FILE`: a TOML file's settings, turned into the command line that they stand for.

All that is known of an option comes from its command's parser, so a new one needs no work here.
"""

import argparse
import os
import re
import tomllib
from collections.abc import Callable, Collection, Iterator
from difflib import get_close_matches
from functools import cache
from pathlib import Path
from typing import Any

from pagecrawl.model.config import OPTIONS
from pagecrawl.model.errors import UsageError
from pagecrawl.parse.textfile import read_lines, require_utf8

Parser = argparse.ArgumentParser
Settings = dict[str, list[str]]  # by argparse's dest: the arguments that set it

# Options that cannot be given together, though argparse does not know it.
_RIVALS = [
    *({"sequential", other} for other in ("processes", "broker")),
    *({"no_store", other} for other in ("db", "every", "refresh", "resume")),
    *({name, other} for name, declared in OPTIONS.items() for other in declared.excludes),
]
# What an option's placeholder in --help says about its value.
_TAKES_NUMBER = re.compile(r"\b(?:N|S|SECONDS|DURATION|BYTES|CODES?|STATUS(?:ES)?)\b")
_TAKES_COMMAS = re.compile(r",|CODES|FIELDS|NAMES|STATUSES|TYPES")
_TAKES_PAIR = re.compile(r"NAME(: |=)")


def read_job(
    path: str, command: str, commands: Collection[str], parser_of: Callable[[str], Parser]
) -> Settings:
    """The file's settings for one command. All of it is checked, so that no fault shows late."""
    parser_of = cache(parser_of)
    document, parser = _load(path), parser_of(command)
    tables = {name: document.pop(name) for name in commands if _is_table(document.get(name))}
    shared: Settings = {}
    for key, value in document.items():
        if _action_for(parser, key, value):
            shared |= _settings(parser, {key: value}, path)
        elif not any(_action_for(parser_of(name), key, value) for name in commands):
            known = [each for name in commands for each in _keys(parser_of(name))]
            if _is_table(value):
                raise UsageError(f"{path}: unknown table [{key}]{_nearest(key, commands)}")
            raise UsageError(f"{path}: unknown key {key!r}{_nearest(key, known)}")
    own: Settings = {}
    for name, table in tables.items():
        if isinstance(table, list):
            raise UsageError(f"{path}: write [{name}] once, and use a second file for another")
        settings = _settings(parser_of(name), table, f"{path}, [{name}]")
        own = settings if name == command else own
    return _not_overruled(parser, shared, own) | own


def merged(
    settings: Settings,
    argv: list[str],
    parser: Parser,
    parse: Callable[[Parser, list[str]], argparse.Namespace],
) -> list[str]:
    """`argv`, with the settings that it does not overrule. This spoils `parser`."""
    choices = {action.dest: action.choices for action in _positionals(parser)}
    given = _given(parser, argv, parse)
    words = [word for dest in choices for word in given.pop(dest, None) or ()]
    kept = _not_overruled(parser, settings, given)
    before, after = [], []
    for number, (dest, allowed) in enumerate(choices.items(), 1):
        from_file = kept.pop(dest, [])
        if not words:
            after += from_file
        elif not from_file or number == len(choices) or _is_own(words[0], allowed):
            words = words[1:]
        else:
            before += from_file
    options = [argument for arguments in kept.values() for argument in arguments]
    return [*options, *before, *argv, *after]


def _is_own(word: str, choices: Any) -> bool:
    """Whether a word is a first positional argument, such as the crawl file, or a later one."""
    return word in choices if choices else os.path.isfile(word) or word.endswith(".crawl")


def _given(
    parser: Parser, argv: list[str], parse: Callable[[Parser, list[str]], argparse.Namespace]
) -> dict[str, Any]:
    """What the command line itself sets: it is parsed with no defaults and nothing required."""
    for action in parser._actions:
        action.default, action.required = None, False
    for action in _positionals(parser):
        action.nargs, action.choices, action.type = "*", None, None
    parser._defaults.clear()
    return {dest: value for dest, value in vars(parse(parser, argv)).items() if value is not None}


def _not_overruled(parser: Parser, settings: Settings, winners: dict[str, Any]) -> Settings:
    groups = parser._mutually_exclusive_groups
    rivals = [*_RIVALS, *({action.dest for action in group._group_actions} for group in groups)]
    # A switch that is set to false overrules itself, but no rival.
    active = {dest for dest, value in winners.items() if value != []}
    overruled = set(winners).union(*(group for group in rivals if group & active))
    return {dest: arguments for dest, arguments in settings.items() if dest not in overruled}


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


def _settings(parser: Parser, table: dict[str, Any], place: str) -> Settings:
    settings: Settings = {}
    for key, value in table.items():
        action = _action_for(parser, key, value)
        if action is None:
            raise UsageError(f"{place}: unknown key {key!r}{_nearest(key, _keys(parser))}")
        if action.dest in settings:
            raise UsageError(f"{place}: {key} is set twice, under two spellings")
        try:
            settings[action.dest] = _arguments(action, value)
        except UsageError as error:
            raise UsageError(f"{place}: {key} {error}") from None
    return settings


def _positionals(parser: Parser) -> list[argparse.Action]:
    return [action for action in parser._actions if not action.option_strings]


def _keys(parser: Parser) -> dict[str, argparse.Action]:
    keys = {action.dest.replace("_", "-"): action for action in _positionals(parser)}
    for action in parser._actions:
        keys |= {name[2:]: action for name in action.option_strings if name.startswith("--")}
    return {key: action for key, action in keys.items() if key not in ("help", "config")}


def _action_for(parser: Parser, key: str, value: Any) -> argparse.Action | None:
    keys = _keys(parser)
    if key == "seeds" and (isinstance(value, list) or "://" in str(value)):
        key = "seed"  # the URLs themselves, where --seeds takes a file of them
    return keys.get(key.replace("_", "-"))


def _arguments(action: argparse.Action, value: Any) -> list[str]:
    flag = max(action.option_strings, key=len, default=None)
    if action.nargs == 0:
        if not isinstance(value, bool):
            raise UsageError("must be true or false, without quotes")
        return [str(flag)] if value else []
    return [f"{flag}={text}" if flag else text for text in _texts(action, value)]


def _texts(action: argparse.Action, value: Any) -> Iterator[str]:
    placeholder = str(action.metavar)
    repeats = isinstance(action, argparse._AppendAction) or action.nargs in ("*", "+")
    if isinstance(value, dict) and repeats and (pair := _TAKES_PAIR.search(placeholder)):
        value = [f"{name}{pair[1]}{_text(action, each)}" for name, each in value.items()]
    if isinstance(value, list) and repeats:
        yield from (_text(action, each) for each in value)
    elif isinstance(value, list) and _TAKES_COMMAS.search(placeholder):
        yield ",".join(_text(action, each) for each in value)
    else:
        yield _text(action, value)


def _text(action: argparse.Action, value: Any) -> str:
    """No message quotes the value, which may be a password."""
    types: list[type]
    if action.type is int:
        types, wanted = [int], "a whole number, without quotes"
    elif action.type is float or _TAKES_NUMBER.search(str(action.metavar)):
        types, wanted = [int, float, str], "a number, or text in quotes"
    else:
        types, wanted = [str], "text in quotes"
    if type(value) not in types or "\0" in str(value):
        raise UsageError(f"must be {wanted}")
    if action.choices and value not in action.choices:
        raise UsageError(f"must be one of {', '.join(map(str, action.choices))}")
    return str(value)


def _nearest(key: str, known: Collection[str]) -> str:
    [nearest] = get_close_matches(key.lower().replace("_", "-"), known, 1, cutoff=0)
    return f"; the nearest valid one is {nearest!r}"
