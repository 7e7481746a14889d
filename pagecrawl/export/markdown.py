"""A folder with a Markdown file for each page."""

import json
import re
import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from hashlib import sha256
from pathlib import Path
from urllib.parse import unquote

from pagecrawl.content.page import Page
from pagecrawl.content.text import Cleaner
from pagecrawl.model.output import make_folder, remove_dead_drafts, replacing
from pagecrawl.model.urls import is_web, site_of
from pagecrawl.selection.pages import ExportedPages, is_loaded, row_of
from pagecrawl.selection.pruning import gone_among

MAX_WORDS_SIZE = 100  # bytes; leaves room for the folder within Windows' 260 characters
DIGEST_LENGTH = 16
FRONT_MATTER = ("url", "title", "lang", "fetched_at")

# JSON is YAML, but for these characters.
_NOT_YAML = re.compile("[\x7f-\x9f\u2028\u2029\ufffe\uffff]")


def file_name(url: str) -> str:
    """The URL's words for people, and its digest to keep names distinct.

    With no dot or slash in the words, and the digest after them, a name can neither leave the
    folder nor be one that Windows reserves; nor does it depend on case to differ from another.
    """
    address = unicodedata.normalize("NFKC", unquote(url.partition("://")[2])).lower()
    words = "-".join(re.findall(r"[^\W_]+", re.sub(r"\.html?$", "", address)))
    words = words.encode()[:MAX_WORDS_SIZE].decode(errors="ignore").rstrip("-")
    return f"{words}-{sha256(url.encode()).hexdigest()[:DIGEST_LENGTH]}.md"


def write_folder(pages: ExportedPages) -> None:
    folder = str(pages.path)
    make_folder(folder)
    remove_dead_drafts(folder)
    # The folder itself tells what has changed, however many runs ago it was written.
    fields = [name for name in pages.options.columns(FRONT_MATTER) if name != "markdown"]
    exported = set()
    for url, content in pages.map_text(partial(_document, fields), is_loaded):
        exported.add(url)
        path = Path(folder, file_name(url))
        if (
            pages.options.changed
            and path.is_file()
            and _undated(path.read_bytes()) == _undated(content)
        ):
            pages.unchanged += 1
        else:
            with replacing(path, path) as file:
                file.write(content)
    if pages.options.prune:
        # The folder may hold other crawls too, whose sites this run does not know.
        sites = {site_of(visit.url) for visit in pages.reader.visits("page")}
        held = (url for url in _urls_in(folder) if site_of(url) in sites)
        for url in gone_among(held, pages.selection, exported):
            Path(folder, file_name(url)).unlink(missing_ok=True)
            pages.pruned += 1


def _urls_in(folder: str) -> Iterator[str]:
    """Those of the files that an export wrote."""
    for path in Path(folder).glob("*-" + "[0-9a-f]" * DIGEST_LENGTH + ".md"):
        with suppress(OSError, ValueError), path.open(encoding="utf-8") as file:
            file.readline()
            url = str(json.loads(file.readline().removeprefix("url:")))
            if is_web(url) and file_name(url) == path.name:
                yield url


def _undated(content: bytes) -> bytes:
    return re.sub(rb"\nfetched_at: .*", b"", content, count=1)


def _document(fields: Sequence[str], cleaner: Cleaner, page: Page) -> tuple[str, bytes]:
    """A page's URL and its file's content, which opens with YAML front matter."""
    front = "".join(
        f"{name}: {_NOT_YAML.sub(_escaped, json.dumps(value, ensure_ascii=False))}\n"
        for name, value in row_of(fields, cleaner, page).items()
    )
    return page.url, f"---\n{front}---\n\n{cleaner.markdown(page)}".encode()


def _escaped(match: re.Match[str]) -> str:
    return f"\\u{ord(match[0]):04x}"
