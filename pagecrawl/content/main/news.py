"""What a newsroom sets into a story, and is no part of it."""

import re
from itertools import compress

from pagecrawl.content.blocks import Block, Box
from pagecrawl.content.main.names import name_of, words_in

MAX_INSERT_BLOCKS = 6
MAX_LABEL_LENGTH = 100
MAX_APPEAL_LENGTH = 300
MAX_SHARE = 0.3  # of the text: with more, the captions are the story

_INSERT_WORDS = frozenset({"<aside>", "<figcaption>", "caption", "credit", "author", "byline"})
_STRUCTURES = frozenset({"blockquote", "dl", "li", "pre", "table"})
_SENTENCE_ENDS = (".", "?", "!", ":", '"', "”", "。")
_ADVERT = re.compile(
    r"advertisement|anzeige|werbung|publicité|publicidade?|pubblicità|реклама", re.I
)
_APPEAL = re.compile(
    r"\W*(?:read (?:more|also|next)|also read|related\b|see also|sign up|subscribe|follow us"
    r"|lesen sie auch|mehr zum thema|à? ?lire aussi|lee también|leia também|leggi anche"
    r"|читайте также)",
    re.I,
)


def drop_inserts(blocks: list[Block], chosen: list[bool]) -> None:
    """Captions, bylines, authors' boxes, labels of adverts, and pointers to other stories."""
    inserts, has_begun = [], False
    for index in compress(range(len(blocks)), chosen):
        block, text = blocks[index], blocks[index].text
        if block.heading == 1:
            continue
        is_plain = not block.heading and _STRUCTURES.isdisjoint(block.box.path[-3:])
        has_begun |= not block.heading and len(text) >= MAX_LABEL_LENGTH
        is_label = is_plain and not has_begun and not text.endswith(_SENTENCE_ENDS)
        is_appeal = block.links and len(text) < MAX_APPEAL_LENGTH and _APPEAL.match(text)
        if is_label or is_appeal or _ADVERT.fullmatch(text) or _is_in_insert(block.box):
            inserts.append(index)
    length = sum(len(block.text) for block in compress(blocks, chosen))
    if sum(len(blocks[index].text) for index in inserts) <= MAX_SHARE * length:
        for index in inserts:
            chosen[index] = False


def _is_in_insert(box: Box) -> bool:
    while box.parent and box.end - box.start <= MAX_INSERT_BLOCKS:
        if box.path[-1] in ("article", "main", "table"):
            break
        if not _INSERT_WORDS.isdisjoint(words_in(name_of(box))):
            return True
        box = box.parent
    return False
