"""Slips on the command line that would otherwise be taken for seeds, and end in a DNS error."""

import os
import shlex
from collections.abc import Iterable, Sequence

from pagecrawl.model.errors import UsageError

_PRIVATE_DOMAINS = {"localhost", "local", "internal", "lan", "test", "example", "invalid"}
_DOMAINS_THAT_ARE_EXTENSIONS = (".md", ".mov", ".py", ".sh", ".zip")
_ADVICE = {
    (".warc", ".warc.gz"): "a WARC archive: use `pagecrawl import {} --db DB`",
    (".crawl", ".db", ".sqlite"): "a crawl file: use `pagecrawl status {}`, or export or search it",
    (".toml",): "a job file: use `pagecrawl --config {}`",
    (".html", ".htm", ".xhtml"): "a page: give the folder that holds it, as ./FOLDER",
}
_MAGIC_NUMBERS = {b"WARC/": ".warc", b"SQLite format 3": ".crawl"}


def catch_misspelt_command(argv: Sequence[str], commands: Iterable[str]) -> None:
    """Else "serch example.org.crawl words" would be three seeds."""
    if argv[0] not in commands and argv[0].isalpha() and argv[1:] and os.path.isfile(argv[1]):
        from difflib import get_close_matches

        for name in get_close_matches(argv[0], commands, 1):
            raise UsageError(f"there is no command {argv[0]}: did you mean {name}?")


def catch_file_as_seed(seeds: Iterable[str]) -> None:
    for seed in seeds:
        if os.path.isfile(seed) and not _starts_with_host(seed):
            raise UsageError(f"{seed} is not a URL but {_advice_on(seed)}")


def _starts_with_host(text: str) -> bool:
    """A file may well be named after its site, and must not keep that site from being crawled."""
    from publicsuffixlist import PublicSuffixList

    host, slash, _ = text.lower().partition("/")
    name, _, port = host.partition(":")
    if name.startswith(".") or (not slash and name.endswith(_DOMAINS_THAT_ARE_EXTENSIONS)):
        return False
    if port.isdigit() or (name.count(".") == 3 and name.replace(".", "").isdigit()):
        return True
    if "." not in name:
        return name == "localhost"
    is_public = PublicSuffixList(accept_unknown=False).publicsuffix(name) is not None
    return is_public or name.rpartition(".")[2] in _PRIVATE_DOMAINS


def _advice_on(path: str) -> str:
    with open(path, "rb") as file:
        head = file.read(16)
    by_content = (suffix for magic, suffix in _MAGIC_NUMBERS.items() if head.startswith(magic))
    name = next(by_content, path.lower())
    advice = next(
        (text for suffixes, text in _ADVICE.items() if name.endswith(suffixes)),
        "a file: use `pagecrawl --seeds {}` if it lists URLs, or put http:// before a host's name",
    )
    return advice.format(shlex.quote(path))
