"""The Cranfield collection: 1,400 abstracts, 225 questions and Cyril Cleverdon's team's judgments.

It is read from a checkout of github.com/oussbenk/cranfield-trec-dataset.
"""

import math
import re
import sqlite3
from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import closing
from html import escape
from pathlib import Path
from statistics import fmean
from typing import NamedTuple, Self

from lxml import etree

from bench.sites import FolderSite
from pagecrawl.model.errors import PagecrawlError


class Cranfield(NamedTuple):
    documents: dict[int, tuple[str, str]]  # the title and the text
    questions: list[tuple[str, set[int]]]  # each with the documents that answer it

    @classmethod
    def read(cls, folder: Path) -> Self:
        try:
            documents = etree.fromstring(
                b"<all>%b</all>" % (folder / "cran.all.1400.xml").read_bytes()
            )
            questions = etree.fromstring((folder / "cran.qry.xml").read_bytes())
            judgments = (folder / "cranqrel.trec.txt").read_text().splitlines()
        except OSError as error:
            raise PagecrawlError(f"{folder} does not hold Cranfield: {error}") from None
        answers = defaultdict(set)  # by a question's position in its file, not by its <num>
        for question, _, document, grade in map(str.split, filter(None, judgments)):
            if int(grade) > 0:
                answers[int(question)].add(int(document))
        return cls(
            {
                int(each.findtext("docno")): (each.findtext("title"), each.findtext("text"))
                for each in documents
            },
            [
                (" ".join(each.findtext("title").split()), answers[position])
                for position, each in enumerate(questions, 1)
            ],
        )

    def site(self) -> FolderSite:
        """A page for each abstract, and an index whose links say nothing of them."""
        pages = {
            f"/{number}.html": f"<title>{escape(title)}</title><p>{escape(text)}</p>"
            for number, (title, text) in self.documents.items()
        }
        links = "".join(f'<a href="{path}"></a>' for path in pages)
        pages["/index.html"] = f'<meta name="robots" content="noindex">{links}'
        return FolderSite({path: ("text/html", page.encode()) for path, page in pages.items()})

    def ndcg(self, search: Callable[[str], Sequence[int]]) -> float:
        """The mean nDCG@10 of a search that gives the numbers of documents."""
        gains = [1 / math.log2(rank + 2) for rank in range(10)]
        return fmean(
            sum(
                gain for gain, each in zip(gains, search(question), strict=False) if each in answers
            )
            / sum(gains[: len(answers)])
            for question, answers in self.questions
        )

    def ndcg_of_fts5(self) -> float:
        """Of plain FTS5 with Porter stems: any word, by BM25."""
        with closing(sqlite3.connect(":memory:")) as db:
            db.execute("CREATE VIRTUAL TABLE plain USING fts5 (title, text, tokenize = porter)")
            rows = [(number, *fields) for number, fields in self.documents.items()]
            db.executemany("INSERT INTO plain (rowid, title, text) VALUES (?,?,?)", rows)

            def search(question: str) -> list[int]:
                words = " OR ".join(f'"{word}"' for word in re.findall(r"\w+", question))
                query = "SELECT rowid FROM plain(?) ORDER BY rank LIMIT 10"
                return [number for (number,) in db.execute(query, (words,))]

            return self.ndcg(search)
