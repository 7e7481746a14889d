"""The development split of WCXB, a public set of pages with their main text, and its measure.

The set is not part of the project. docs/text.rst says where it comes from.
"""

import gzip
import json
import re
from collections import Counter
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

from publicsuffixlist import PublicSuffixList

from pagecrawl.model.errors import PagecrawlError

HELD_OUT_SHARE = 0.3  # of the domains: never trained or tuned on


class Example(NamedTuple):
    path: Path
    url: str
    page_type: str
    text: str
    lot: float  # from 0 to 1, and the same for all pages of a domain
    headline: str | None
    author: str | None
    published: str | None

    @property
    def is_held_out(self) -> bool:
        return self.lot < HELD_OUT_SHARE

    def html(self) -> bytes:
        return gzip.decompress(self.path.read_bytes())


class Score(NamedTuple):
    precision: float
    recall: float
    f1: float


def read_examples(folder: Path) -> list[Example]:
    """`folder` is the split's, or the one above it."""
    split = folder / "dev" if (folder / "dev").is_dir() else folder
    suffixes = PublicSuffixList()
    examples = []
    for path in sorted(split.glob("ground-truth/*.json")):
        record = json.loads(path.read_bytes())
        url = record.get("url") or ""
        host = urlsplit(url).hostname or path.stem
        digest = sha256((suffixes.privatesuffix(host) or host).encode()).digest()
        page_type = (record.get("_internal") or {}).get("page_type") or "article"
        if isinstance(page_type, dict):
            page_type = page_type.get("primary", "article")
        examples.append(
            Example(
                split / "html" / f"{path.stem}.html.gz",
                url,
                "collection" if page_type == "category" else page_type,
                record["ground_truth"].get("main_content") or "",
                int.from_bytes(digest[:4]) / 2**32,
                *map(record["ground_truth"].get, ("title", "author", "publish_date")),
            )
        )
    if not examples:
        raise PagecrawlError(f"{folder} does not hold WCXB's dev/ground-truth and dev/html")
    return examples


def words_of(text: str) -> list[str]:
    return re.findall(r"\w+", text.lower())


def score(found: str, wanted: str) -> Score:
    """Over the two texts as bags of words."""
    ours, theirs = Counter(words_of(found)), Counter(words_of(wanted))
    if not (shared := (ours & theirs).total()):
        return Score(*[float(ours == theirs)] * 3)
    precision, recall = shared / ours.total(), shared / theirs.total()
    return Score(precision, recall, 2 * precision * recall / (precision + recall))
