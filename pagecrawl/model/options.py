"""How an option is declared, once, for the command line, job files and the library's keywords."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields
from enum import Flag, auto
from functools import cache
from typing import Any, NamedTuple, Self

from pagecrawl.model.errors import UsageError
from pagecrawl.model.values import SWITCH, Value


class Use(Flag):
    """The first few are the groups of --help, of which each command takes those that it needs."""

    SEEDS = auto()
    SPEED = auto()
    SCOPE = auto()
    POLITENESS = auto()
    REACHING = auto()
    RENDERING = auto()
    FILE = auto()
    CACHE = auto()
    PAGES = auto()
    TEXT = auto()
    OUTPUT = auto()

    POSITIONAL = auto()
    REQUIRED = auto()
    COMMON = auto()  # listed first
    SECRET = auto()  # may hold a password, so it is never printed or stored
    TRAVELS = auto()  # to a cluster's nodes; it must name no file
    IDENTITY = auto()  # with another value it is another crawl, which cannot be resumed
    CHECKS = auto()  # a link check takes it from its crawl
    ONCE = auto()  # `update` does not take it from the crawl before
    MANY_PAGES = auto()  # has its default where one document is loaded


class Option(NamedTuple):
    value: Value
    help: str = ""  # without one, no user sets it
    default: Any = None  # as a user would write it
    excludes: tuple[str, ...] = ()
    needs: str | None = None
    use: Use = Use(0)

    def unset(self) -> Any:
        """What it is unless it is given."""
        if self.default is not None:
            return self.value.convert(self.default)
        return () if self.value.repeats else False if self.value is SWITCH else None


def option(use: Use, value: Value, help: str = "", default: Any = None, **rules: Any) -> Any:
    """A field of an `Options` class."""
    declared = Option(value, help, default, use=use, **rules)
    return field(default=declared.unset(), repr=Use.SECRET not in use, metadata={Option: declared})


@dataclass(frozen=True, kw_only=True)
class Options:
    """A subclass declares each of its fields with `option`."""

    @classmethod
    @cache
    def declared(cls) -> dict[str, Option]:
        return {each.name: each.metadata[Option] for each in fields(cls) if each.metadata}

    @classmethod
    def from_options(cls, **options: Any) -> Self:
        """Take options as people write them: "5m", one pattern or many, None for the default."""
        for name in options.keys() - cls.declared():
            raise UsageError(f"unknown option {name!r}")
        return cls.among(options)

    @classmethod
    def among(cls, given: Mapping[str, Any]) -> Self:
        """The same, passing over the options of others."""
        return cls(
            **{
                name: declared.value.read(given[name], flag(name))
                for name, declared in cls.declared().items()
                if given.get(name) is not None
            }
        )

    def __post_init__(self) -> None:
        options = self.declared()
        refuse_rivals(options, self.is_set)
        for name in filter(self.is_set, options):
            options[name].value.check(getattr(self, name), flag(name))
            if (needs := options[name].needs) and not self.is_set(needs):
                choices = (options[needs].value.choices or ("", ""))[1:]
                wanted = " or ".join(f"{flag(needs)} {each}".strip() for each in choices)
                raise UsageError(f"{flag(name)} needs {wanted}")

    def is_set(self, name: str) -> bool:
        return bool(getattr(self, name) != getattr(type(self), name))


def refuse_rivals(options: Mapping[str, Option], is_set: Callable[[str], object]) -> None:
    for name in filter(is_set, options):
        for rival in filter(is_set, options[name].excludes):
            raise UsageError(f"{flag(name)} and {flag(rival)} exclude each other")


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")
