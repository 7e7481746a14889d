"""What an export is asked for."""

from collections.abc import Sequence
from dataclasses import dataclass

from pagecrawl.content.text import Cleaner
from pagecrawl.model.errors import UsageError
from pagecrawl.selection.fields import COLUMNS, EXTRA_FIELDS

DEFAULT_CHUNK_SIZE = 2000
MIN_CHUNK_SIZE = 20

ROW_FORMATS = ("jsonl", "json", "csv", "parquet", "chunks")
FOLDER_FORMATS = ("markdown", "mirror")

# The options that only some formats take.
_FORMATS_TAKING = {
    "base_url": ("sitemap",),
    "chunk_size": ("chunks",),
    "fields": (*ROW_FORMATS, "markdown"),
    "no_link_urls": (*ROW_FORMATS, "markdown"),
    "prune": (*FOLDER_FORMATS, *ROW_FORMATS),
    "since": (*ROW_FORMATS, "urls", "warc", "sitemap"),
}


@dataclass(frozen=True)
class ExportOptions:
    format: str = "jsonl"
    path: str | None = None  # None is standard output; for Markdown and a mirror, a folder
    keep: Sequence[str] = ()
    drop: Sequence[str] = ()
    full_text: bool = False
    dedupe: bool = False
    base_url: str | None = None  # where the parts of a split sitemap will be served
    comments: bool = False
    fields: Sequence[str] = ()  # beside those that the format always has
    chunk_size: int | None = None  # in characters
    changed: bool = False
    since: int | None = None  # a run
    prune: bool = False
    no_link_urls: bool = False  # in Markdown, a link is its text alone

    def __post_init__(self) -> None:
        Cleaner(self.keep, self.drop)  # names a bad selector before any work starts
        if self.format == "markdown" and self.path is None:
            raise UsageError("Markdown is a file for each page: name their folder with -o")
        if self.format == "mirror" and self.path is None:
            raise UsageError("a mirror is a folder: name it with -o")
        if self.format == "mirror" and (self.dedupe or self.keep or self.drop):
            raise UsageError("a mirror keeps pages whole: leave out --dedupe, --keep and --drop")
        for name, formats in _FORMATS_TAKING.items():
            if getattr(self, name) and self.format not in formats:
                option = "--" + name.replace("_", "-")
                raise UsageError(f"{option} is only for --format {', '.join(formats)}")
        if self.since is not None and not self.changed:
            raise UsageError("--since needs --changed")
        if self.prune and self.format in ROW_FORMATS and not self.changed:
            raise UsageError("--prune needs --changed, or --format markdown or mirror")
        for name in self.fields:
            if name not in (*COLUMNS, *EXTRA_FIELDS):
                raise UsageError(f"{name!r} is not a field; choose from {', '.join(EXTRA_FIELDS)}")
        if self.chunk_size is not None and self.chunk_size < MIN_CHUNK_SIZE:
            raise UsageError(f"--chunk-size must be at least {MIN_CHUNK_SIZE}")

    def columns(self, usual: Sequence[str]) -> list[str]:
        return list(dict.fromkeys((*usual, *self.fields)))
