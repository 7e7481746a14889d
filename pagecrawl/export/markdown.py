"""A folder with a Markdown file for each page."""

import json
import os
import re
import unicodedata
from collections.abc import Iterable
from hashlib import sha256
from urllib.parse import unquote

from pagecrawl.content.page import Page
from pagecrawl.content.text import Cleaner
from pagecrawl.errors import PagecrawlError
from pagecrawl.output import open_output
from pagecrawl.terminal import printable

MAX_WORDS_SIZE = 100  # bytes; leaves room for the folder within Windows' 260 characters
DIGEST_LENGTH = 16


def file_name(url: str) -> str:
    """The URL's words for people, and its digest to keep names distinct.

    With no dot or slash in the words, and the digest after them, a name can neither leave the
    folder nor be one that Windows reserves; nor does it depend on case to differ from another.
    """
    address = unicodedata.normalize("NFKC", unquote(url.partition("://")[2])).lower()
    words = "-".join(re.findall(r"[^\W_]+", re.sub(r"\.html?$", "", address)))
    words = words.encode()[:MAX_WORDS_SIZE].decode(errors="ignore").rstrip("-")
    return f"{words}-{sha256(url.encode()).hexdigest()[:DIGEST_LENGTH]}.md"


def document(cleaner: Cleaner, page: Page) -> tuple[str, bytes]:
    """A page's file name and content, which opens with YAML front matter."""
    facts = {
        "url": page.url,
        "title": printable(page.title),
        "lang": page.lang and printable(page.lang),
        "fetched_at": page.fetched_at.isoformat(timespec="seconds"),
    }
    front = "".join(
        f"{name}: {json.dumps(value, ensure_ascii=False)}\n" for name, value in facts.items()
    )
    return file_name(page.url), f"---\n{front}---\n\n{cleaner.markdown(page)}".encode()


def write_folder(folder: str, documents: Iterable[tuple[str, bytes]]) -> None:
    try:
        os.makedirs(folder, exist_ok=True)
    except OSError as error:
        raise PagecrawlError(f"cannot make the folder {folder}: {error.strerror}") from None
    for name, content in documents:
        with open_output(os.path.join(folder, name)) as file:
            file.write(content)
